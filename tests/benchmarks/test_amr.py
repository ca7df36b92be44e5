import itertools
import json
import math

import numpy as np
import pytest

from tests.benchmarks.faults import changed_worker
from tests.gpu.support import EMULATED
from tests.programs import TEST_BIN, offbench, read_lines
from tests.workers import check, describe, measure, worker

HOST, OMP = worker("host-gcc-cpu"), worker("omp-clang-cpu")
MODES = ("host", "native", "offload", "symmetric")
ACTIVITIES = ["compute", "transfers", "communication", "regridding", "waiting"]
VARIANTS = ("plain", "tuned")
ROUNDING = 2.0**-53
# The feature moves by two and a half patches, so that every level is both refined and merged.
SIZE, SMALL = 192, {"patch": 8, "width": 0.04, "steps": 56, "particles": 1000}


def amr(program=HOST, size=SIZE, variant="tuned", ranks=1, expect=0, env=None, **params):
    request = {"benchmark": "amr", "kernels": ["amr"], "repetitions": 1, "seconds": 0.001}
    request |= {"size": size, "variant": variant, "ranks": ranks, "params": SMALL | params}
    return measure(program, expect=expect, env=env, **request)[0]


def error(**request):
    return amr(variant="plain", threads=1, particles=0, **request)["details"]["error"]


def saved_field(path, run):
    """The width of the cell that covers each of the finest, and its value."""
    run(env={"OFFBENCH_AMR_FIELD": str(path)})
    side = SMALL["patch"]
    widths, values = np.zeros((SIZE, SIZE)), np.full((SIZE, SIZE), np.nan)
    for patch in np.fromfile(path).reshape(-1, 3 + side * side):
        x, y, width = patch[:3].astype(int)
        square = np.s_[y : y + side * width, x : x + side * width]
        assert not widths[square].any()
        widths[square] = width
        values[square] = np.kron(patch[3:].reshape(side, side), np.ones((width, width)))
    return widths, values


def exact_field(step):
    """The documented solution, computed apart from the product."""
    first = SMALL["width"] * SIZE
    spread = math.sqrt(2 * (first**2 + 2 * 0.1875 / 8 * step))

    def profile(centre):
        edges = [(edge - centre) / spread for edge in range(SIZE + 1)]
        return np.diff([math.erf(edge) for edge in edges]) * first * math.sqrt(math.pi / 2)

    return 1 + np.outer(profile(0.4 * SIZE + 0.1875 * step), profile(0.35 * SIZE + 0.3125 * step))


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    path = tmp_path_factory.mktemp("amr") / "field"
    return saved_field(path, lambda env: amr(variant="plain", threads=1, env=env))


def assert_same_values(values, expected):
    # Compilers fuse operations differently. In each of two runs, a step rounds a cell fewer than
    # 19 times at its size, which is at most 2, and the scheme does not amplify what it is given.
    assert np.abs(values - expected).max() <= 2 * 19 * SMALL["steps"] * 2 * ROUNDING


def assert_same_field(serial, folder, run):
    widths, values = saved_field(folder / "field", run)
    assert np.array_equal(widths, serial[0])
    assert_same_values(values, serial[1])


def test_a_uniform_grid_gives_what_the_scheme_gives_in_fourier_space(tmp_path):
    _, values = saved_field(tmp_path / "field", lambda env: amr(levels=1, env=env))
    x = 2 * np.pi * np.fft.fftfreq(SIZE)[None, :]
    change = -1j * (0.3125 * np.sin(x) + 0.1875 * np.sin(x.T))
    change += 2 * 0.1875 / 8 * (np.cos(x) + np.cos(x.T) - 2)
    growth = (1 + change + change**2 / 2) ** SMALL["steps"]
    assert_same_values(values, np.fft.ifft2(np.fft.fft2(exact_field(0)) * growth).real)


def test_the_fine_patches_follow_the_feature(serial, tmp_path):
    at_first, _ = saved_field(tmp_path / "field", lambda env: amr(steps=1, env=env))
    widths, _ = serial
    assert set(np.unique(widths)) == {1, 2, 4}
    assert (widths[exact_field(SMALL["steps"]) > 1.05] == 1).all()
    assert (widths > at_first).any()
    assert (widths < at_first).any()
    for axis in (0, 1):
        assert (np.abs(np.log2(widths / np.roll(widths, 1, axis))) <= 1).all()


def test_mass_is_conserved_to_rounding(serial):
    gained = math.fsum((serial[1] - exact_field(0)).flat)
    assert abs(gained) < 4 * ROUNDING * SIZE**2


@pytest.mark.parametrize("ranks", [1, 3])
def test_mass_and_particles_survive_a_trip_across_the_periodic_edges(ranks):
    details = amr(size=128, steps=460, peclet=32, ranks=ranks, threads=1)["details"]
    assert details["mass_error"] < 16 * ROUNDING
    assert details["error"] < 0.25
    assert (details["migrated_patches"] > 0) == (ranks > 1)


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_the_error_falls_at_second_order(levels):
    errors = [
        error(
            size=SIZE * finer, patch=8 * finer, steps=40 * finer, peclet=16 / finer, levels=levels
        )
        for finer in (1, 2, 4)
    ]
    for coarse, fine in itertools.pairwise(errors):
        assert math.log2(coarse / fine) == pytest.approx(2, abs=0.1)


def test_refinement_beats_the_coarse_grid_and_matches_the_fine_one():
    coarse = error(size=128, levels=1, steps=32, peclet=32)
    refined, fine = (error(size=512, levels=levels, steps=128) for levels in (3, 1))
    assert refined < coarse / 12
    assert refined < 1.02 * fine


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("program", "mode"), [(HOST, "host"), *((OMP, mode) for mode in MODES)])
def test_every_mode_gives_the_same_field(serial, tmp_path, program, mode, variant, threads):
    request = {"mode": mode, "variant": variant, "threads": threads, "batch": 2 * threads - 1}
    assert_same_field(serial, tmp_path, lambda env: amr(program, env=env, **request))


@pytest.mark.parametrize(
    ("program", "mode", "variant", "ranks"),
    [
        (HOST, "host", "tuned", 2),
        (HOST, "host", "plain", 4),
        (OMP, "native", "tuned", 3),
        (OMP, "offload", "tuned", 4),
        (OMP, "symmetric", "plain", 2),
        (OMP, "symmetric", "tuned", 3),
    ],
)
def test_every_number_of_ranks_gives_the_same_field(
    serial, tmp_path, program, mode, variant, ranks
):
    request = {"mode": mode, "variant": variant, "ranks": ranks}
    assert_same_field(serial, tmp_path, lambda env: amr(program, env=env, **request))


@pytest.mark.parametrize(
    ("program", "mode"),
    [
        (EMULATED["cuda"], "native"),
        (EMULATED["cuda"], "symmetric"),
        (EMULATED["hip"], "offload"),
        (TEST_BIN / "omp-gpu-kernels", "native"),
    ],
)
def test_the_kernels_for_gpus_give_the_same_field(serial, tmp_path, program, mode):
    request = {"benchmark": "amr", "variant": "tuned", "size": SIZE}
    request["params"] = SMALL | {"mode": mode, "batch": 50, "teams": 2}
    assert_same_field(serial, tmp_path, lambda env: check(program, env=env, **request))


def test_there_can_be_more_owners_than_patches():
    request = {"size": 24, "patch": 12, "levels": 2, "width": 0.125, "steps": 4, "regrid": 1}
    assert amr(OMP, mode="symmetric", ranks=3, **request)["details"]["patches"] == 4


def switched(name):
    """C that is true in the run that is to have this fault."""
    return f'({{ static int on = -1; on < 0 ? on = !!getenv("FAULT_{name}") : on; }})'


WITH_GETENV = "#include <stdlib.h>\n#include "
FAULTS = {
    "arithmetic.h": {
        "#include ": WITH_GETENV,
        "return (lost / 4 +": f"if ({switched('unmatched_fluxes')}) return own + "
        "(fine[(2 * n - upper * work.side) * strip.stride] - own) * 4 / 3;\nreturn (lost / 4 +",
        "return half & 1 ?": f"return {switched('lopsided_refinement')} || half & 1 ?",
        "work.share * change": f"({switched('first_order')} ? 1 : work.share) * change + "
        f"({switched('nan')} && at == 999 ? 0.0 / 0.0 : 0)",
        "particle->read_at = work.step;": "particle->read_at = work.step;"
        f"if ({switched('misread')}) particle->reading = 1;",
        "particle->x + AMR_FLOW_X": f"particle->x + ({switched('stuck')} && particle->id == 7 "
        "&& work.step == 3 ? 0 : AMR_FLOW_X)",
        # These are in the patch at the origin, where the timed field is flat.
        "(cell[1] - *cell)": f"(cell[1] - *cell) * !({switched('lost_flux')} "
        "&& work.share < 1 && at == 50)",
        "return work.other[at] +": f"return {switched('skipped_cell')} && at == 18 ? "
        "work.other[at] : work.other[at] +",
        "return old[row * pitch + column];": "return old[row * pitch + column - "
        f"({switched('shifted_remap')} && !slot && row == 2 && column == 2)];",
        "peak = height > peak": f"peak = !({switched('lost_peak_row')} && !row) && height > peak",
        "const int tiles =": f"if ({switched('twin')} && particle->id == 7 && !particle->patch)"
        "((struct amr_particle *)particle)[0] = particle[1];\nconst int tiles =",
    },
    "batches.c": {
        '#include "bench/benchmarks/amr/solver.h"': WITH_GETENV + '"bench/benchmarks/amr/solver.h"',
        "add_neighbour(batch, batch_of": f"{switched('neighbours')} ? (void)0 : "
        "add_neighbour(batch, batch_of",
        "add_read(batch, side->received)": f"{switched('mail')} ? (void)0 : "
        "add_read(batch, side->received)",
        # Made-up times, so long that the real ones do not count.
        "batch->reads = next;": "batch->reads = next;"
        "const int *first = side->first_particle + batch->first_slot;"
        f"batch->seconds[0] = 1e3 * batch->slots * ({switched('slow_rank')} && ranks.rank ? 3 : 1);"
        f"batch->seconds[1] = 1e3 * (first[batch->slots] - *first) * {switched('slow_particles')};",
    },
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return {
        file: changed_worker(
            tmp_path_factory.mktemp("faulty"), "amr", file, changes, optimise="-O0"
        )
        for file, changes in FAULTS.items()
    }


def check_with(program, fault, expect, ranks=1, **params):
    params = {
        "patch": 8,
        "width": 0.05,
        "steps": 64,
        "regrid": 4,
        "threads": 1,
        "batch": 1,
    } | params
    request = {"benchmark": "amr", "variant": "tuned", "size": 256, "ranks": ranks}
    return check(program, expect, {f"FAULT_{fault}": "1"}, params=params, **request)


@pytest.mark.parametrize("file", FAULTS)
def test_the_faulty_workers_pass_without_their_faults(faulty, file):
    assert "1 right" in check_with(faulty[file], "none", 0)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("unmatched_fluxes", "the mass changed"),
        ("lopsided_refinement", "the mass changed"),
        ("first_order", "from the exact solution"),
        ("nan", "the field is inf"),
        ("misread", "wrong reading"),
        ("stuck", "particle 7 is at"),
        ("twin", "particle 7 is lost"),
        ("lost_flux", "a step of a random field"),
        ("skipped_cell", "a step of a random field"),
        ("shifted_remap", "a step of a random field"),
        ("lost_peak_row", "the peak of a random field"),
    ],
)
def test_wrong_arithmetic_fails_the_check(faulty, fault, reason):
    assert reason in check_with(faulty["arithmetic.h"], fault, 3)


# With one thread a rank, the runtime's order does not depend on timing.
@pytest.mark.parametrize(("fault", "ranks"), [("neighbours", 1), ("mail", 2)])
def test_a_missing_dependency_fails_the_check(faulty, fault, ranks):
    output = check_with(faulty["batches.c"], fault, 3, ranks=ranks, balance="patches")
    assert "FAILED amr" in output


def test_the_record_accounts_for_the_work_and_the_time():
    record = amr(OMP, levels=1, mode="symmetric", ranks=2)
    details = record["details"]
    assert record["work"]["items"] == SIZE**2 * SMALL["steps"]
    assert details["time_to_solution"] == pytest.approx(record["samples"][0], abs=1e-9)
    assert record["value"] == pytest.approx(record["work"]["items"] / record["samples"][0] / 1e6)
    assert list(details["seconds"]) == ACTIVITIES
    assert min(details["seconds"].values()) > 0
    assert sum(details["seconds"].values()) <= details["time_to_solution"]
    assert 1 <= details["imbalance"] <= 4
    assert 0 < details["device_share"] < 1


@pytest.mark.parametrize("skew", ["slow_rank", "slow_particles"])
def test_the_balancer_evens_out_what_it_measures(faulty, skew):
    def imbalance(balance):
        request = {"ranks": 2, "threads": 1, "steps": 20, "patch": 4, "balance": balance}
        record = amr(faulty["batches.c"], variant="plain", env={f"FAULT_{skew}": "1"}, **request)
        return record["details"]["imbalance"]

    assert imbalance("patches") > 1.4
    assert imbalance("time") < 1.05


def test_the_timeline_has_every_task_and_none_overlap_on_a_thread(tmp_path):
    path = tmp_path / "trace.json"
    request = {"mode": "offload", "ranks": 2, "threads": 2, "batch": 1, "balance": "patches"}
    record = amr(OMP, steps=12, env={"OFFBENCH_AMR_TRACE": str(path)}, **request)
    events = [event for event in json.loads(path.read_text()) if event["ph"] == "X"]
    assert sum(event["name"] == "cells" for event in events) == record["details"]["tasks"]
    assert {event["cat"] for event in events} == set(record["details"]["seconds"]) - {"waiting"}
    assert {event["pid"] for event in events} == {0, 1}
    events.sort(key=lambda event: (event["pid"], event["tid"], event["ts"]))
    for one, other in itertools.pairwise(events):
        if (one["pid"], one["tid"]) == (other["pid"], other["tid"]):
            assert one["ts"] + one["dur"] <= other["ts"] + 1e-3


@pytest.mark.parametrize(("program", "modes"), [(HOST, MODES[:1]), (OMP, MODES)])
def test_a_worker_offers_the_modes_that_it_can_run(program, modes):
    (benchmark,) = [each for each in describe(program)["benchmarks"] if each["name"] == "amr"]
    (mode,) = [param for param in benchmark["params"] if param["name"] == "mode"]
    assert tuple(mode["choices"]) == modes


def test_the_defaults_pair_omp_with_the_native_model(tmp_path):
    results = tmp_path / "results.jsonl"
    chosen = ("--model", "host,omp", "--compiler", "clang", "--target", "cpu", "--variant", "tuned")
    small = ("--size", 256, "--set", "steps=4", "--rounds", 1, "--repetitions", 1)
    offbench("run", "amr", *chosen, *small, "--output", results)
    assert {record["details"]["mode"] for record in read_lines(results)} == {"host", "native"}
    rows = json.loads(offbench("report", results, "--view", "compare", "--format", "json").stdout)
    assert [row["ratio"] > 0 for row in rows if row["benchmark"] == "amr"] == [True]


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"size": 200}, "multiple of 32"),
        ({"size": 2**62}, "at most 32768"),
        ({"size": 32768, "levels": 1}, "could pass 4194304 patches"),
        ({"patch": 6}, "multiple of 4"),
        ({"size": 32}, "must be at least 2"),
        ({"regrid": 11}, "at most 10"),
        ({"env": {"OFFBENCH_AMR_TRACE": "/nonexistent/trace"}}, "OFFBENCH_AMR_TRACE: No such"),
    ],
)
def test_a_senseless_request_is_refused(request_, reason):
    assert reason in amr(expect=2, **request_)["reason"]
