"""The whole path, on the workers that run on a CPU."""

import json

import pytest

from tests.cli.site import column
from tests.programs import BIN, ROOT, TEST_BIN, offbench, read_lines

SMALL = "stream", "--target=cpu", "--variant=tuned", "--kernel=triad", "--repetitions=3"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "results.jsonl"


def test_a_run_reaches_the_collector_s_comparison(output, collector):
    options = "--model=host,omp", "--size=100_003", "--max-rounds=5", "--output", output
    options += "--collector", collector
    printed = offbench("run", *SMALL, *options).stdout
    assert printed == offbench("report", "--collector", collector).stdout
    rows = json.loads(offbench("report", output, "--kernel=triad", "--format=json").stdout)
    rows = [row for row in rows if row["model"] == "omp" and row["kernel"] == "triad"]
    assert rows and all(row["ratio"] > 0 for row in rows)
    assert all(row["verdict"] or row["caveat"] in ("noisy", "disturbed") for row in rows)
    assert {len(record["samples"]) for record in read_lines(output)} == {3}


def test_ranks_give_one_record(output):
    offbench(
        "run", *SMALL, "--model=host", "--size=1000", "--ranks=3", "--rounds=1", "--output", output
    )
    records = read_lines(output)
    assert len(set(column(records, "compiler"))) == len(records)
    assert all(record["ranks"] == 3 and record["env"]["mpi"] for record in records)


def test_an_impossible_size_is_skipped_with_no_figure(output):
    done = offbench("run", *SMALL, "--size=2^50", "--rounds=1", "--output", output, expect=4)
    assert "needs" in done.stderr and not done.stdout
    assert set(column(read_lines(output), "status", "value", "size")) == {("skipped", None, 2**50)}


def test_disabled_offload_exits_4_with_no_figure(output):
    env = {"OMP_TARGET_OFFLOAD": "DISABLED"}
    offbench("run", *SMALL, "--model=omp", "--rounds=1", "--output", output, env=env, expect=4)
    assert not output.exists() or not any(column(read_lines(output), "value"))


@pytest.mark.parametrize(
    "suite", sorted(ROOT.glob("bench/suites/*.yaml")), ids=lambda path: path.stem
)
def test_shipped_suites_pass_as_a_user_s_would(site, suite):
    """A file is vetted, so a typing error shows. The emulated worker has a GPU's choices."""
    for worker in *BIN.glob("offbench-worker-*"), *TEST_BIN.glob("gpu/offbench-worker-cuda-*"):
        (site.bin / worker.name).symlink_to(worker)
    options = "--target=cpu", "--model=omp", "--suite"
    assert site.matrix(*options, suite.stem) == site.matrix(*options, suite) != []


def test_with_no_arguments_it_runs_quick():
    assert (
        offbench("run", "--dry-run").stdout == offbench("run", "--suite=quick", "--dry-run").stdout
    )
