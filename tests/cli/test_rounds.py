"""Repeating disturbed rounds, and adding rounds while an interval is wide."""

import json
from collections import Counter

import pytest

from tests.cli.site import benchmark, column

CLEAN = [["results"]]
DISTURBED = [["result", {"value": 1, "disturbed": "cpu contention"}], ["results"]]
RESUME = "--resume", "results.jsonl"


def run_rows(site, *arguments, **options):
    rows = json.loads(site.offbench("run", *arguments, "--format=json", **options).stdout)
    return [row for row in rows if row["benchmark"] != "geomean"]


def count_rounds(site, model="host"):
    return Counter(record["kernel"] for record in site.records() if record["model"] == model)


def create_plans(*values):
    """One plan for each start, in which kernel `one` has these values in turn."""
    return [[["result", {"value": value}], ["results"]] for value in values]


@pytest.mark.parametrize("options", [(), ("--rounds=5",)])
def test_a_disturbed_kernel_is_measured_again_in_every_model(pair, options):
    pair.add("omp-clang-cpu", CLEAN, DISTURBED, CLEAN, value=80.0)
    rows = run_rows(pair, "alpha", *options)
    assert count_rounds(pair) == count_rounds(pair, "omp") == {"one": 6, "two": 5}
    assert column(rows, "n", "ratio", "verdict") == [(5, pytest.approx(0.8), "slower")] * 2


def test_a_machine_that_stays_busy_gives_a_ratio_and_no_verdict(pair):
    pair.add("omp-clang-cpu", DISTURBED)
    (row,) = run_rows(pair, "alpha", "--kernel=one")
    assert count_rounds(pair) == {"one": 10}
    assert (row["ratio"], row["verdict"]) == (pytest.approx(0.01), None)


def test_a_run_too_short_for_a_verdict_repeats_nothing(pair):
    pair.add("omp-clang-cpu", DISTURBED)
    assert "2 record(s) were disturbed" in pair.run("alpha", rounds=2).stderr
    assert count_rounds(pair) == {"one": 2, "two": 2}


def test_only_a_wide_interval_gets_more_rounds(pair):
    pair.add("omp-clang-cpu", *create_plans(76, 84, 78, 82, 80), value=80.0)
    rows = run_rows(pair, "alpha")
    assert count_rounds(pair)["two"] == 5 < count_rounds(pair)["one"] < 30
    assert all(row["margin"] <= 0.02 for row in rows)


@pytest.mark.parametrize(
    ("options", "expected"), [((), 30), (("--max-rounds=7",), 7), (("--rounds=6",), 6)]
)
def test_a_noisy_row_stops_at_the_cap_or_the_fixed_count(pair, options, expected):
    pair.add("omp-clang-cpu", *create_plans(*[40, 160] * 15))
    (row,) = run_rows(pair, "alpha", "--kernel=one", *options)
    assert (count_rounds(pair)["one"], row["caveat"]) == (expected, "noisy")


def test_a_job_that_always_fails_is_left_out_of_added_rounds(pair):
    pair.add("omp-clang-cpu", *create_plans(*[40, 160] * 4)).add("omp-gcc-cpu", [["exit", 1]])
    run_rows(pair, "alpha", "--kernel=one", "--max-rounds=7", expect=3)
    starts = Counter(column(pair.starts(), "worker"))
    assert starts == {"host-gcc-cpu": 7, "omp-clang-cpu": 7, "omp-gcc-cpu": 5}


@pytest.mark.parametrize("kept_count", [3, 20, 21, 23])
def test_resume_continues_repeated_and_added_rounds(pair, kept_count):
    noisy = create_plans(*[40, 160] * 10)
    pair.add("omp-clang-cpu", DISTURBED, *noisy)
    run_rows(pair, "alpha", "--max-rounds=8")
    expected = column(pair.records(), "round", "model", "kernel")
    pair.output.write_text("".join(pair.output.read_text().splitlines(True)[:kept_count]))
    run_rows(pair, *RESUME)
    assert sorted(column(pair.records(), "round", "model", "kernel")) == sorted(expected)
    assert "0 job(s) to go" in pair.offbench("run", *RESUME).stderr


def simulate(site, value, sigma, stall_probability=0, row_count=300):
    """The rows of a default run in which each kernel is an independent trial."""
    benchmarks = [benchmark("trials", [f"k{index}" for index in range(row_count)])]
    steps = [["noise", 1, sigma, stall_probability]]
    site.add("host-gcc-cpu", steps, benchmarks=benchmarks)
    site.add("omp-clang-cpu", steps, benchmarks=benchmarks, value=value)
    return run_rows(site, "trials")


@pytest.mark.parametrize(("sigma", "stall_probability"), [(0.015, 0), (0.03, 0.05)])
def test_stopping_early_keeps_false_verdicts_under_5_percent(site, sigma, stall_probability):
    rows = simulate(site, 100.0, sigma, stall_probability)
    assert len(set(column(rows, "n"))) > 5
    assert sum(row["verdict"] in ("faster", "slower") for row in rows) <= 0.05 * len(rows)


def test_a_10_percent_difference_is_found_9_times_in_10(site):
    rows = simulate(site, 90.0, 0.04, 0.02, row_count=100)
    assert column(rows, "verdict").count("slower") >= 90
