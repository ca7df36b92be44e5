"""Starting ranks, with the real mpirun and with a launcher of the user's."""

import os

import pytest

from tests.cli.site import column


def test_more_ranks_than_cores_start_unbound(site):
    cores = sorted(os.sched_getaffinity(0))
    ranks = min(len(cores) + 1, 9)
    site.add("host-gcc-cpu").run("alpha", f"--ranks=2,{ranks}")
    assert {start["env"]["OMPI_COMM_WORLD_SIZE"] for start in site.starts()} == {"2", str(ranks)}
    assert min(column(site.starts(), "cpus")) >= len(cores)
    assert set(column(site.records(), "ranks", "status")) == {(2, "ok"), (ranks, "ok")}


def test_a_named_launcher_gets_the_count_and_a_channel_beside_the_results(site):
    launcher = site.folder / "launch"
    launcher.write_text('#!/bin/sh\nexport GIVEN="$1|$2|$3|$4"\nshift 3\ncd /\nexec "$@"\n')
    launcher.chmod(0o755)
    site.add("host-gcc-cpu")
    site.run("alpha", "--ranks=1,3", "--launcher=./launch 'two words'", "--wrap=env")
    alone, launched = site.starts()
    assert "GIVEN" not in alone["env"] and launched["env"]["GIVEN"] == "two words|-n|3|env"
    assert os.path.dirname(launched["channel"]) == str(site.folder)
    assert "'absent'" in site.run("alpha", "--ranks=2", "--launcher=absent", expect=4).stderr


def test_openmp_s_variables_reach_a_node_that_inherits_none(site):
    site.add("host-gcc-cpu")
    launcher = """--launcher=sh -c 'shift; exec env -i PATH="$PATH" "$@"'"""
    site.run("alpha", "--ranks=2", launcher, env={"OMP_PLACES": "{0}, {1}", "OTHER": "1"})
    (env,) = column(site.starts(), "env")
    assert env["OMP_PLACES"] == "{0}, {1}" and "OTHER" not in env


def test_copies_under_a_launcher_are_warned_of(site):
    site.add("host-gcc-cpu")
    assert "4 copies" in site.run("alpha", env={"OMPI_COMM_WORLD_SIZE": "4"}).stderr


@pytest.mark.parametrize(
    ("others", "limit", "reason"),
    [([["signal", "SIGKILL"]], 60, "signal 9"), ([["deaf"], ["fork"], ["hang"]], 2, "timed out")],
    ids=["dies", "hangs"],
)
def test_a_lost_rank_fails_the_job_and_leaves_no_process(site, others, limit, reason):
    site.add("host-gcc-cpu", [["hang"]], on_other_ranks=others)
    site.run("alpha", "--ranks=2", f"--timeout={limit}", expect=3)
    assert [reason in record["reason"] for record in site.records()] == [True, True]


def test_ranks_that_never_report_point_to_the_launcher(site):
    site.add("host-gcc-cpu", [["exit", 1]])
    assert "same MPI" in site.run("alpha", "--ranks=2", "--launcher=false", expect=3).stderr
    assert "same MPI" not in site.run("alpha", "--ranks=2", expect=3).stderr
