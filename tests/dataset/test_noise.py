"""Outliers, disturbed rounds and noisy rows."""

import pytest

from tests.dataset.records import OMP, omp, record, report, rounds

NATIVE = [100, 101, 99, 102, 98]
HALF = [50.2, 50.4, 49.6, 51.1, 48.9]


def compare(records):
    (row,) = report(records, "compare", "kernel=triad")
    return row


def test_a_stalled_native_round_changes_neither_ratio_nor_verdict():
    row = compare(rounds([*NATIVE[:4], 0.03]) + omp(HALF))
    assert (row["ratio"], row["verdict"]) == (pytest.approx(0.5, rel=0.01), "slower")


@pytest.mark.parametrize("compiler", ["nvcc 11.8", "nvcc 13.0"])
@pytest.mark.parametrize("slow_round_count", [1, 5])
def test_a_stalled_round_does_not_choose_the_baseline(compiler, slow_round_count):
    fast = rounds([0.001, 71, 72, 73, 71.7])
    slow = rounds([18.7] * slow_round_count, compiler=compiler)
    row = compare(fast + slow + omp([0.001, *HALF[1:]]))
    assert row["baseline_compiler"] == "nvcc 12.4"


def test_a_stalled_round_does_not_move_portability():
    rows = report(rounds([100] * 4 + [1e-3]) + omp([50] * 4 + [1e5]), "portability")
    assert {row["model"]: row["portability"] for row in rows} == {"cuda": 1, "omp": 0.5}


@pytest.mark.parametrize(
    "evidence",
    [{"disturbed": "cpu contention"}, {"env": record()["env"] | {"cpu_throttled": True}}],
)
@pytest.mark.parametrize("side", ["cuda", "omp"])
def test_disturbed_rounds_are_left_out_even_as_a_majority(evidence, side):
    clean = rounds(NATIVE) + omp(HALF)
    extra = [record(round=index, **build) for index in range(6, 13) for build in ({}, OMP)]
    extra = [each | evidence | {"value": 1} if each["model"] == side else each for each in extra]
    assert compare(clean + extra) == compare(clean) | {"disturbed": 7}
    for view in ("summary", "history", "efficiency", "scaling"):
        (expected,) = report(clean, view, f"model={side}")
        assert report(clean + extra, view, f"model={side}") == [expected | {"disturbed": 7}]


@pytest.mark.parametrize("undisturbed_count", [0, 4])
def test_too_few_undisturbed_rounds_give_a_ratio_and_no_verdict(undisturbed_count):
    records = omp(HALF)
    for each in records[undisturbed_count:]:
        each["disturbed"] = "gpu shared"
    row = compare(rounds(NATIVE) + records)
    assert (row["ratio"], row["paired"]) == (pytest.approx(0.5, rel=0.01), True)
    assert (row["n"], row["disturbed"]) == (undisturbed_count, 5 - undisturbed_count)
    assert (row["verdict"], row["margin"], row["caveat"]) == (None, None, "disturbed")


@pytest.mark.parametrize(
    ("throttled_count", "speed", "disturbed_count"),
    [(2, 0.5, 2), (2, 0.99, 0), (6, 0.5, 0), (7, 1, 0)],
    ids=["slowdown", "brief power cap", "power cap after a cool start", "constant power cap"],
)
def test_gpu_throttling_is_a_disturbance_only_if_rare_and_slow(
    throttled_count, speed, disturbed_count
):
    native = rounds([100] * 7, env={"throttled": False})
    for each in native[:throttled_count]:
        each.update(value=100 * speed, env={"throttled": True})
    row = compare(native + omp([50] * 7))
    assert (row["disturbed"], row["n"]) == (disturbed_count, 7 - disturbed_count)


@pytest.mark.parametrize(
    ("values", "verdict", "caveat", "cell"),
    [
        ([100, 100, 100, 101, 99], "not distinguishable", None, "  not distinguishable"),
        ([80, 90, 100, 110, 120], None, "noisy", "  noisy"),
        ([8, 9, 10, 11, 12], "slower", "noisy", "  slower, noisy"),
    ],
)
def test_a_noisy_row_says_so(values, verdict, caveat, cell):
    records = rounds(NATIVE) + omp(values)
    row = compare(records)
    assert (row["verdict"], row["caveat"]) == (verdict, caveat)
    assert report(records, "compare", format="table").rstrip().endswith(cell)
