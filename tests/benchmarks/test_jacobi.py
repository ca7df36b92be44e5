import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.faults import changed_worker, faulty_worker
from tests.workers import check, measure, worker

HOST, OMP = worker("host-gcc-cpu"), worker("omp-clang-cpu")
JACOBI = {"benchmark": "jacobi", "kernels": ["jacobi"], "repetitions": 1}


def jacobi(program=HOST, **request):
    return measure(program, **JACOBI | request)[0]


def starting_grid(size):
    """The documented start, computed apart from the product."""
    phase = np.arange(size + 2, dtype=np.uint32) % 127
    bits = phase[:, None] * np.uint32(127) + phase + np.uint32(0x9E3779B9)
    bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B)
    bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35)
    return 1 + ((bits ^ bits >> 16) >> 12) / 2**20


def changes(size):
    grid = starting_grid(size)
    while True:
        mean = (grid[1:-1, :-2] + grid[1:-1, 2:] + grid[:-2, 1:-1] + grid[2:, 1:-1]) / 4
        yield np.abs(mean - grid[1:-1, 1:-1]).max()
        grid[1:-1, 1:-1] = mean


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(("variant", "every"), [("plain", 1), ("tuned", 16)])
def test_a_tolerance_stops_at_the_first_norm_below_it(variant, every, ranks):
    sweeps, change = next(
        (sweep, change)
        for sweep, change in enumerate(changes(50), 1)
        if change <= 0.01 and sweep % every == 0
    )
    params = {"sweeps": 100_000, "tolerance": 0.01}
    record = jacobi(OMP, size=50, variant=variant, ranks=ranks, params=params)
    details = record["details"]
    assert (details["sweeps"], details["converged"]) == (sweeps, True)
    assert details["change"] == pytest.approx(change, rel=1e-13)
    assert details["seconds_to_solution"] == pytest.approx(record["samples"][0], abs=1e-9)
    assert record["work"]["items"] == 50 * 50 * sweeps


def test_a_limit_reached_first_is_no_solution():
    details = jacobi(size=50, params={"sweeps": 7, "tolerance": 1e-9})["details"]
    assert (details["sweeps"], details["converged"], details["seconds_to_solution"]) == (
        7,
        False,
        None,
    )


@settings(max_examples=25)
@given(size=st.integers(1, 900), sweeps=st.integers(1, 40), threads=st.integers(1, 4))
def test_any_size_and_sweep_count_is_right(size, sweeps, threads):
    params = {"sweeps": sweeps, "threads": threads}
    assert ", 0 wrong" in check(HOST, benchmark="jacobi", size=size, variant="tuned", params=params)


@settings(max_examples=8)
@given(size=st.integers(250, 700), sweeps=st.integers(60, 300))
def test_a_reference_that_grows_in_stages_is_right(size, sweeps):
    details = jacobi(size=size, variant="tuned", params={"sweeps": sweeps}, seconds=1e-6)["details"]
    assert (details["check"], details["sweeps"]) == ("exact", sweeps)


FAULTS = {
    "skips a point": ("host.c", "int64_t j = 0;", "int64_t j = i == 400;", "plain"),
    "is a sweep short": (
        "solver.c",
        ".sweeps = step.sweeps,",
        ".sweeps = (step.sweeps + 1) / 2,",
        "tuned",
    ),
    "lets the boundary move": ("cpu_tuned.h", "band->column == 0", "false", "tuned"),
    "understates the change": (
        "host.c",
        "*pass->change = largest",
        "*pass->change = largest / 2",
        "plain",
    ),
    "stops early": ("solver.c", "solver->change <= solver->tolerance", "true", "tuned"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_sweep_fails(tmp_path, fault):
    file, right, wrong, variant = FAULTS[fault]
    program = faulty_worker(tmp_path, "jacobi", file, right, wrong)
    assert "check failed" in jacobi(program, size=700, variant=variant, expect=3)["reason"]


def test_a_corrupted_halo_fails(tmp_path):
    flip = "if (outgoing && ranks.rank == 1) data[8 * 40 + 5] ^= 64; if (outgoing)\n"
    program = faulty_worker(tmp_path, "jacobi", "bench/harness/exchange.c", "if (outgoing)\n", flip)
    for variant in ("plain", "tuned"):
        record = jacobi(program, size=90, variant=variant, ranks=2, expect=3)
        assert "check failed on rank" in record["reason"]


def test_a_run_too_long_for_the_reference_is_replayed(tmp_path):
    program = faulty_worker(tmp_path, "jacobi", "jacobi.c", "BUDGET = 1e10", "BUDGET = 1e6")
    details = jacobi(program, size=100, variant="tuned", params={"sweeps": 501})["details"]
    assert (details["check"], details["sweeps"]) == ("replay", 501)
    wrong = {
        "BUDGET = 1e10": "BUDGET = 1e6",
        "affordable, launch)": "affordable, launch); solver->sweeps++",
    }
    program = changed_worker(tmp_path, "jacobi", "jacobi.c", wrong)
    assert jacobi(program, size=100, params={"sweeps": 501}, expect=3)["status"] == "failed"


def test_more_ranks_than_rows_is_an_error():
    assert "2 rows among 3 ranks" in jacobi(size=2, ranks=3, expect=2)["reason"]


@pytest.mark.parametrize(
    ("program", "path"), [(HOST, "host"), (OMP, "staged")], ids=["host", "omp"]
)
def test_a_record_says_where_the_time_and_the_halos_went(program, path):
    record = jacobi(program, size=200, ranks=2)
    phases = record["phases"]
    assert record["details"]["mpi_buffers"] == path
    assert min(phases["compute"], phases["communication"], phases["reduction"]) > 0
    assert (phases["copy"] > 0) == (path == "staged")
    assert sum(phases.values()) <= record["samples"][0] + 1e-9
