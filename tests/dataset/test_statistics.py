"""The views' figures, against NumPy, SciPy and simulated data whose truth is known."""

import random

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.dataset.records import new_id, omp, report, rounds, study

figures = st.floats(1e-6, 1e9)
VIEWS = ["summary", "compare", "portability", "p3", "scaling", "history"]


@settings(max_examples=40)
@given(st.lists(figures, min_size=2, max_size=40), st.sampled_from(["GB/s", "us"]))
def test_summary_agrees_with_numpy(values, unit):
    (row,) = report(rounds(values, unit=unit), "summary")
    q1, median, q3 = numpy.percentile(values, [25, 50, 75])
    assert row["n"] == len(values)
    assert [row["q1"], row["median"], row["q3"]] == pytest.approx([q1, median, q3], rel=1e-12)
    assert row["spread"] == pytest.approx((q3 - q1) / median, rel=1e-9, abs=1e-12)
    assert row["best"] == (max if unit == "GB/s" else min)(values)


def estimate_location(samples):
    """The formulas of docs/views.md along the last axis: estimate, variance, degrees of freedom."""
    count = samples.shape[-1]
    trimmed_count, inlier_count = (count + 1) // 4, count - count // 5
    median = numpy.median(samples, axis=-1, keepdims=True)
    radius = 3 * numpy.sort(abs(samples - median))[..., count // 2, None]
    clamped = numpy.clip(samples, median - radius, median + radius)
    estimate = numpy.sort(clamped)[..., trimmed_count : count - trimmed_count].mean(-1)
    deviations = numpy.sort(abs(samples - estimate[..., None]))
    capped = numpy.minimum(deviations, 2 * deviations[..., inlier_count - 1, None])
    return estimate, 1.4**2 * (capped**2).sum(-1) / (count - 1) / count, inlier_count - 1


def compute_interval(samples):
    """The estimate and the half-width."""
    estimate, variance, freedom = estimate_location(samples)
    return estimate, stats.t.ppf(0.975, freedom) * numpy.sqrt(variance)


def test_compare_agrees_with_the_documented_formulas_at_every_count_of_rounds():
    chance = numpy.random.default_rng(1)
    records, logs = [], {}
    for count in [*range(5, 45), 100, 1000]:
        native, other = numpy.exp(5 + 0.1 * chance.standard_t(2, (2, count)))
        records += rounds(native, size=count) + omp(other, size=count)
        logs[count] = numpy.log(other / native)
    rows = report(records, "compare", "kernel=triad")
    assert [row["n"] for row in rows] == list(logs)
    for row in rows:
        estimate, half_width = compute_interval(logs[row["size"]])
        actual = [row["ratio"], row["ratio_low"], row["ratio_high"], row["margin"] + 1]
        expected = [estimate, estimate - half_width, estimate + half_width, half_width]
        assert actual == pytest.approx(numpy.exp(expected), rel=1e-7)


def test_history_agrees_with_welchs_interval():
    chance = numpy.random.default_rng(2)
    before, after = chance.lognormal(5, 0.01, 9), chance.lognormal(4.8, 0.05, 6)
    later = rounds(after, run=new_id(), time="2026-04-01T00:00:00Z")
    _, row = report(rounds(before) + later, "history")
    sides = [estimate_location(numpy.log(side)) for side in (after, before)]
    estimates, variances, freedoms = numpy.transpose(sides)
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    change = estimates[0] - estimates[1]
    bounds = stats.t.interval(0.95, int(freedom), change, variances.sum() ** 0.5)
    assert [row["ratio_low"], row["ratio_high"]] == pytest.approx(numpy.exp(bounds), rel=1e-7)


def add_stalls(chance, shape):
    return chance.normal(size=shape) - (chance.random(shape) < 0.1) * chance.uniform(10, 200, shape)


# The logarithm of one side's speed, in units of the noise level.
NOISES = {
    "normal": lambda chance, shape: chance.normal(size=shape),
    "uniform": lambda chance, shape: chance.uniform(-1.7, 1.7, shape),
    "slowdowns": lambda chance, shape: -chance.exponential(size=shape),
    "heavy tails": lambda chance, shape: chance.standard_t(2, shape).clip(-500, 500),
    "stalls": add_stalls,
}


def simulate_compare(noise, level, true_ratio, trial_count=1000):
    """The rows for five rounds in which the machine's speed also varies."""
    chance, records = numpy.random.default_rng(3), []
    for trial in range(trial_count):
        machine = chance.lognormal(5, 0.5, 5)
        native, other = machine * numpy.exp(level * NOISES[noise](chance, (2, 5)))
        records += rounds(native, size=trial) + omp(true_ratio * other, size=trial)
    return report(records, "compare", "kernel=triad")


def get_share(rows, *verdicts):
    return sum(row["verdict"] in verdicts for row in rows) / len(rows)


@pytest.mark.parametrize("noise", ["normal", "heavy tails", "stalls"])
def test_a_model_against_itself_gets_a_verdict_in_at_most_5_percent_of_rows(noise):
    assert get_share(simulate_compare(noise, 0.02, 1), "faster", "slower") <= 0.05


@pytest.mark.parametrize(("true_ratio", "verdict"), [(0.9, "slower"), (1.1, "faster")])
def test_five_rounds_find_a_10_percent_difference_nine_times_in_ten(true_ratio, verdict):
    assert get_share(simulate_compare("normal", 0.02, true_ratio, 500), verdict) >= 0.9


@pytest.mark.parametrize("noise", NOISES)
def test_intervals_keep_their_coverage_when_a_run_stops_as_soon_as_they_are_narrow(noise):
    chance, trial_count = numpy.random.default_rng(7), 4000
    errors = numpy.subtract(*NOISES[noise](chance, (2, trial_count, 30)))
    intervals = [compute_interval(errors[:, :count]) for count in range(5, 31)]
    estimates, half_widths = numpy.transpose(intervals, (1, 0, 2))
    missed = abs(estimates) > half_widths
    assert missed.mean(1).max() <= 0.05
    for level in (0.005, 0.01, 0.02, 0.03, 0.05):
        is_final = level * half_widths <= 0.02
        is_final[-1] = True
        assert missed[is_final.argmax(0), range(trial_count)].mean() <= 0.05


@pytest.mark.parametrize("view", ["compare", "history"])
def test_one_bad_round_in_five_moves_a_ratio_by_under_5_percent(view):
    chance, records, trial_count = numpy.random.default_rng(8), [], 200
    later = {"run": new_id(), "time": "2026-04-01T00:00:00Z"}
    for trial in range(trial_count):
        values = chance.lognormal(5, 0.02, (2, 5))
        for size in (2 * trial, 2 * trial + 1):
            records += rounds(values[0], size=size)
            records += omp(values[1] / 2, size=size, **later if view == "history" else {})
            values[chance.integers(2), chance.integers(5)] *= 10 ** chance.uniform(-4, 4)
    if view == "history":
        records = [each | {"model": "cuda", "compiler": "nvcc 12.4"} for each in records]
    ratios = [row["ratio"] for row in report(records, view, "kernel=triad") if row["ratio"]]
    clean, disturbed = numpy.reshape(ratios, (trial_count, 2)).T
    assert abs(disturbed / clean - 1).max() < 0.05


def simulate_history(round_level, run_level, run_count, step=1.0):
    """The rows after the first run of 100 lines, in which each run is `step` times the last."""
    chance, records = numpy.random.default_rng(9), []
    for index in range(run_count):
        run = {"run": new_id(), "time": f"2026-04-{index + 1:02}T00:00:00Z"}
        for size in range(100):
            noise = run_level * chance.normal() + round_level * chance.normal(size=5)
            records += rounds(100 * step**index * numpy.exp(noise), size=size, **run)
    return [row for row in report(records, "history") if row["ratio"]]


@pytest.mark.parametrize(
    ("round_level", "run_level", "run_count"),
    [(0.02, 0, 2), (0.1, 0.1, 2), (0.01, 0.1, 14)],
    ids=["idle", "busy", "load changes between runs"],
)
def test_identical_runs_get_a_verdict_in_at_most_5_percent_of_rows(
    round_level, run_level, run_count
):
    rows = simulate_history(round_level, run_level, run_count)
    assert get_share(rows, "faster", "slower") <= 0.05


def test_history_finds_a_10_percent_regression_nine_times_in_ten():
    assert get_share(simulate_history(0.015, 0, 2, step=0.9), "slower") >= 0.9


def test_two_equal_native_builds_do_not_bias_the_ratio_as_a_choice_per_round_would():
    chance = numpy.random.default_rng(4)
    first, second, other = chance.lognormal(5, 0.1, (3, 2000))
    records = rounds(first) + rounds(second, compiler="nvcc 13.0") + omp(other)
    (row,) = report(records, "compare", "kernel=triad")
    assert stats.gmean(other / numpy.maximum(first, second)) < 0.96
    assert row["ratio"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("view", VIEWS)
def test_order_and_repeats_of_the_input_change_nothing(view):
    records = study(seed=5)
    shuffled = random.Random(6).sample(records + records[:50], len(records) + 50)
    assert report(shuffled, view, format="csv") == report(records, view, format="csv")
