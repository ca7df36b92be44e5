"""Finishing a run that was stopped."""

import json
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli.site import column, gpu, wait_for

RESUME = "--resume", "results.jsonl"
IDENTITY = "run", "round", "size", "model", "kernel"


def keep_lines(site, count, rest=""):
    kept = site.output.read_text().splitlines(keepends=True)[:count]
    site.output.write_text("".join(kept) + rest)


def test_after_sigterm_the_file_alone_is_enough(pair):
    pair.add("omp-clang-cpu", [["results"]], [["result"], ["hang"]], [["results"]])
    suite = pair.suite("rounds: 3\nbenchmarks: [alpha]")
    process = pair.start(*suite, "--size=7", "--label=a=b,c", "--set=teams=2", *RESUME)
    process.terminate()
    process.communicate()
    pair.offbench("run", *RESUME)
    records = pair.records()
    assert len(set(column(records, *IDENTITY))) == len(records) == 12
    assert len(set(column(records, "run", "status", "size"))) == 1
    assert column(records, "labels") == [{"a": "b,c"}] * 12
    assert sum(start["request"]["kernels"] == ["two"] for start in pair.starts()) == 1


@settings(max_examples=4)
@given(st.integers(1, 16))
def test_from_any_point_it_ends_as_an_unbroken_run_would(pair, saved):
    pair.output.unlink(missing_ok=True)
    pair.run("alpha", "--size=1,2", *RESUME, rounds=2)
    unbroken = column(pair.records(), *IDENTITY)
    keep_lines(pair, saved, rest='{"schema": 1, "id')
    pair.run("alpha", "--size=1,2", *RESUME, rounds=2)
    whole = [line for line in pair.output.read_text().splitlines() if line.endswith("}")]
    assert column(map(json.loads, whole), *IDENTITY) == unbroken


def test_a_round_begun_on_another_gpu_is_replaced(site):
    def install(uuid):
        for name in "cuda-nvcc-nvidia", "omp-clang-nvidia":
            site.add(name, devices=[gpu(0, uuid)])

    install("GPU-a")
    site.offbench("run", "alpha", "--kernel=one")
    keep_lines(site, 3)
    install("GPU-b")
    [row, *_] = json.loads(site.offbench("run", *RESUME, "--format=json").stdout)
    assert Counter(column(site.records(), "round", "device_uuid")) == {
        (1, "GPU-a"): 2,
        (2, "GPU-a"): 1,
    } | {(round, "GPU-b"): 2 for round in range(3, 7)}
    assert row["verdict"] == "not distinguishable"
    assert "0 job(s) to go" in site.offbench("run", *RESUME).stderr


def test_other_work_is_another_run_and_rounds_can_be_added(pair):
    pair.run("alpha", *RESUME)
    assert "starting one" in pair.run("alpha", "--size=5", *RESUME).stderr
    pair.run("alpha", *RESUME, rounds=2)
    assert sorted(Counter(column(pair.records(), "run")).values()) == [4, 8]
    pair.add("omp-clang-cpu", says={"flags": "-O0"})
    assert "other settings, workers or devices" in pair.run(*RESUME, expect=2).stderr


def test_earlier_failures_still_count_and_everything_is_delivered(site, server):
    site.add("host-gcc-cpu", [["exit", 1]], [["results"]]).run("alpha", expect=3)
    site.run(*RESUME, "--collector", server.url, rounds=2, expect=3)
    assert list(server.records.values()) == site.records() and len(server.records) == 4


def test_a_retracted_or_absent_run_is_not_continued(pair):
    assert "no run to finish" in pair.run(*RESUME, "--dry-run", expect=None).stderr
    pair.run("alpha")
    pair.offbench("retract", pair.records()[0]["run"], pair.output, "--reason=noisy")
    pair.run("alpha", *RESUME)
    assert len(set(column(pair.records(), "run"))) == 2


def test_a_file_cannot_name_a_command_to_run(pair):
    pair.run("alpha")
    pair.output.write_text(pair.output.read_text().replace('"--rounds=1"', '"--wrap=false"'))
    assert "--wrap" in pair.offbench("run", *RESUME, expect=2).stderr


def test_concurrent_resumes_measure_each_round_once(pair):
    command = [pair.program, "run", "alpha", "--rounds=3", *RESUME]
    processes = [subprocess.Popen(command, cwd=pair.folder) for _ in range(3)]
    assert 0 in [process.wait() for process in processes]
    records = pair.records()
    assert len(set(column(records, *IDENTITY))) == len(records) == 12
    assert not list(pair.folder.glob(".*lock"))


def test_a_run_in_progress_is_not_resumed_but_other_work_is(site):
    site.add("host-gcc-cpu", [["result"], ["hang"]], [["results"]])
    process = site.start("alpha", "--rounds=1")
    wait_for(site.output.read_text)
    (site.folder / "link.jsonl").symlink_to(site.output)
    assert "another offbench process" in site.run("--resume=link.jsonl", expect=2).stderr
    site.run("beta", *RESUME)
    process.kill()
    process.communicate()
    site.run("alpha", *RESUME)
    assert sorted(column(site.records(), "kernel")) == ["one", "three", "three", "two"]
    next(site.folder.glob(".offbench-channel-*")).unlink()


@pytest.mark.parametrize(
    "steps",
    [
        [["signal", "SIGKILL"]],
        [["signal", "SIGTERM"]],
        [["exit", 137]],
        [["write", '{"ker'], ["stderr", "write: No space left on device\nbye\n"], ["exit", 3]],
        [["send", {"status": "failed", "reason": "a.vtk: Disk quota exceeded"}], ["exit", 3]],
    ],
)
def test_a_kill_or_a_full_disk_is_retried(pair, steps):
    pair.add("omp-clang-cpu", [["result"], *steps], [["results"]], value=80.0)
    pair.run("alpha", expect=3)
    rows = json.loads(pair.run(*RESUME, "--format=json").stdout)
    assert column(rows, "kernel", "ratio")[:2] == [("one", 0.8), ("two", 0.8)]
    assert column(pair.records()[4:], "round", "model", "kernel") == [(1, "omp", "two")]
    assert "0 job(s) to go" in pair.run(*RESUME).stderr


def test_a_retry_that_is_killed_again_fails_the_run(site):
    site.add("host-gcc-cpu", [["signal", "SIGKILL"]]).run("alpha", expect=3)
    site.run(*RESUME, expect=3)
    assert len(site.starts()) == 2


@pytest.mark.parametrize("step", [["signal", "SIGTRAP"], ["hang"]])
def test_a_crash_or_a_timeout_is_not_retried(site, step):
    site.add("host-gcc-cpu", [step]).run("alpha", "--timeout=0.5", expect=3)
    assert "0 job(s) to go" in site.run(*RESUME, expect=3).stderr
