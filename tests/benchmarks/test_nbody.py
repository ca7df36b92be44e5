import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.faults import changed_worker, faulty_worker
from tests.gpu.support import EMULATED
from tests.programs import TEST_BIN
from tests.workers import check, measure, worker

HOST = worker("host-gcc-cpu")


def step(program=HOST, **request):
    defaults = {"benchmark": "nbody", "kernels": ["nbody"], "variant": "tuned", "precision": "f32"}
    (record,) = measure(program, **defaults | {"size": 1001, "repetitions": 1} | request)
    return record


SKIPPED = "(first == 2008 && r < 2 ? 2 : 0)"
# The file, its right and wrong text, the request, and what the reason must name. At 4001 bodies the
# reference covers only a sample, which lacks bodies 2008 and 2009.
FAULTS = {
    "plain skips a column": ("nbody.h", "j = 0;", "j = 1;", {"variant": "plain"}, "force"),
    "plain shifts an index": (
        "host.c",
        "&sum->rows.bodies[i]",
        "&sum->rows.bodies[i - (i == 2008)]",
        {"variant": "plain", "size": 4001},
        "momentum",
    ),
    "tuned skips one pair, which conserves momentum": (
        "host_pairs.h",
        "nbody_force_on(&rows[r], rows, ROWS, softening_squared)",
        f"nbody_force_on(&rows[r], rows + {SKIPPED}, ROWS - {SKIPPED}, softening_squared)",
        {"size": 4001, "params": {"threads": 1}},
        "lattice force of body 2008",
    ),
    "tuned trusts the estimate": (
        "host_root.h",
        "vector error = squared * inverse_squared - 1;",
        "vector error = 0 * squared * inverse_squared;",
        {},
        "force",
    ),
    "tuned keeps the last step's forces": (
        "spread.c",
        "clear(nbody, nbody->forces);",
        "",
        {},
        "nan",
    ),
    "the step skips a body": (
        "host.c",
        "i < step->set.count",
        "i < step->set.count - 1",
        {},
        "velocity of body 1000",
    ),
    "the step drifts before it kicks": (
        "nbody.h",
        "step.interval * velocity.y",
        "step.interval * step.velocities[i].y",
        {},
        "position",
    ),
    "the gather lacks a body": (
        "spread.c",
        "->data, job->size, sizeof",
        "->data, job->size - 1, sizeof",
        {"variant": "plain", "ranks": 3},
        "force",
    ),
    "a block is corrupted on the ring": (
        "spread.c",
        "exchange_finish(ring->exchange);",
        "exchange_finish(ring->exchange); ((real *)ring->visitors[1]->data)[40] += (real)0.01;",
        {"ranks": 3},
        "force",
    ),
    "forces go to the wrong turn's owner": (
        "spread.c",
        "send_forces_home(nbody, turn - 1);",
        "send_forces_home(nbody, 1);",
        {"ranks": 4},
        "force",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_the_check(tmp_path, fault):
    file, right, wrong, request, named = FAULTS[fault]
    program = faulty_worker(tmp_path, "nbody", file, right, wrong, bits=32)
    record = step(program, expect=3, **request)
    assert record["status"] == "failed"
    assert named in record["reason"]
    assert "value" not in record


def test_one_lost_pair_of_a_large_f32_sum_fails(tmp_path):
    """The tolerance for rounding in an f32 sum hides one term from about 20,000 bodies."""
    skipped = "(!tile.row_tile && first == 2008 && r < 2 ? 2 : 0)"
    changes = {"rows, ROWS, softening": f"rows + {skipped}, ROWS - {skipped}, softening"}
    program = changed_worker(tmp_path, "nbody", "host_pairs.h", changes, bits=32, optimise="-O2")
    record = step(program, expect=3, size=40_009, seconds=1e-6, params={"threads": 1})
    assert "lattice force of body 2008" in record["reason"]


def test_bodies_that_outnumber_the_lattice_take_two_passes(tmp_path):
    """With a side of 3, bodies 100 and 127 coincide in the first pass and differ in the second."""
    two_passes = {"REAL_BITS == 32 ? 64 : 2048": "4"}
    program = changed_worker(tmp_path, "nbody", "pair_check.c", two_passes, bits=32)
    assert step(program, size=700, ranks=3)["status"] == "ok"
    # Only the lattice's softening is over 1, so the other checks cannot see this fault.
    skip = "if (softening_squared > 1 && own == columns + 100 && j == 127) continue;"
    omission = {"j < count; j++) {": "j < count; j++) {" + skip}
    program = changed_worker(
        tmp_path, "nbody", "nbody.h", omission, bits=32, other_files={"pair_check.c": two_passes}
    )
    record = step(program, expect=3, variant="plain", size=700)
    assert "lattice force of body 100" in record["reason"]


def test_the_lattice_tolerates_an_approximate_root(tmp_path):
    """A GPU's estimate is within 4 roundings; this one errs by 8 and is used three times."""
    scaled = {"real inverse = 1 /": "real inverse = (1 + (real)0x1p-21) /"}
    program = changed_worker(tmp_path, "nbody", "nbody.h", scaled, bits=32, optimise="-O2")
    assert step(program, variant="plain", size=8_009)["status"] == "ok"


@settings(max_examples=10)
@given(size=st.integers(1, 1500), threads=st.integers(1, 5))
def test_any_size_is_right(size, threads):
    request = {"variant": "tuned", "size": size, "params": {"threads": threads}}
    assert ", 0 wrong" in check(HOST, benchmark="nbody", **request)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_several_of_the_largest_tiles(precision):
    assert step(size=12_007, precision=precision, params={"threads": 1})["status"] == "ok"


def test_openmp_teams_with_more_columns_than_slots():
    request = {"variant": "tuned", "size": 1500, "params": {"threads": 80, "teams": 1}}
    assert ", 0 wrong" in check(TEST_BIN / "omp-gpu-kernels", benchmark="nbody", **request)


@pytest.mark.parametrize(("model", "ranks"), [("hip", 2), ("hip", 3), ("cuda", 4), ("cuda", 7)])
def test_gpu_kernels_over_ranks(model, ranks):
    request = {"precision": "f32", "size": 75, "ranks": ranks, "params": {"threads": 64}}
    assert "2 right, 0 wrong" in check(EMULATED[model], benchmark="nbody", **request)


def test_interactions_are_n_squared_and_flops_are_those_executed():
    plain, tuned = (step(variant=variant, size=100)["work"] for variant in ("plain", "tuned"))
    assert plain["items"] == tuned["items"] == 100**2
    assert (plain["flops"], tuned["flops"]) == (20 * 100**2, 26 * 100 * 99 / 2)


@pytest.mark.parametrize("variant", ["plain", "tuned"])
def test_a_record_over_ranks_splits_the_time(variant):
    record = step(worker("omp-clang-cpu"), variant=variant, ranks=2)
    assert all(record["phases"][phase] > 0 for phase in ("compute", "communication", "copy"))
    assert record["details"]["mpi_buffers"] == "staged"


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"size": 2, "ranks": 3}, "3 ranks cannot share 2 bodies"),
        ({"size": 2**22 + 1}, "at most 4194304 bodies in f32"),
        ({"size": 2**63 - 1, "precision": "f64"}, "at most 2147483647 bodies in f64"),
    ],
)
def test_an_impossible_size_is_refused(request_, reason):
    assert reason in step(expect=2, **request_)["reason"]
