"""Portability, scaling, history and regression."""

import csv
import io

import pytest

from tests.dataset.records import failure, new_id, omp, record, report, retraction, rounds

STEADY = [100, 100.5, 99.5, 100.2, 99.8]


def platforms(unit="GB/s"):
    speeds = {"A": {"cuda": 100, "omp": 50, "acc": 80}, "B": {"hip": 40, "omp": 50, "acc": 10}}
    return [
        record(device=device, model=model, unit=unit, value=speed if unit == "GB/s" else 1 / speed)
        for device, models in speeds.items()
        for model, speed in models.items()
    ]


def measures(records, *settings):
    return {row["model"]: row["portability"] for row in report(records, "portability", *settings)}


@pytest.mark.parametrize("unit", ["GB/s", "s"])
def test_portability_is_the_harmonic_mean_of_efficiency(unit):
    expected = {"omp": 2 / (2 + 1), "acc": 2 / (1.25 + 5), "cuda": 0, "hip": 0}
    assert measures(platforms(unit)) == pytest.approx(expected)


def test_portability_is_over_the_chosen_devices():
    assert measures(platforms(), "device=A") == pytest.approx({"cuda": 1, "omp": 0.5, "acc": 0.8})
    assert measures(platforms(), "device=A", "model=omp") == {"omp": 0.5}
    (row,) = report(platforms(), "portability", "device=A", "device=C", "model=omp")
    assert (row["portability"], row["unsupported"]) == (0, "C")


def test_portability_takes_a_models_best_build_on_like_resources():
    records = [record(), *omp([50]), *omp([75], compiler="gcc 14"), failure(model="acc")]
    records += [record(model="kokkos", value=10, resources={"threads": 1})]
    assert measures(records) == {"cuda": 1, "omp": 0.75, "acc": 0, "kokkos": 0}


def test_p3_has_the_columns_that_p3_analysis_reads():
    rows = list(csv.reader(io.StringIO(report(platforms(), "p3", format="csv"))))
    assert rows[0] == ["problem", "platform", "application", "fom"]
    assert len({row[0] for row in rows[1:]}) == 1
    assert [row[1:] for row in rows if row[2] == "cuda"] == [
        ["A", "cuda", "100"],
        ["B", "cuda", ""],
    ]


def on_ranks(ranks, side, value, **fields):
    shared = {"ranks": ranks, "resources": {"devices": ranks}, "work": {"items": side * side}}
    return record(**shared | fields, size=side, value=value)


def scaled(records, *columns, where=()):
    rows = report(records, "scaling", *where)
    return {(row["ranks"], row["size"]): [row[column] for column in columns] for row in rows}


def test_strong_scaling_is_against_the_fewest_processors_at_that_size():
    records = [on_ranks(2, 1000, 10), on_ranks(8, 1000, 30), on_ranks(4, 7, 1)]
    columns = ["strong_speedup", "strong_efficiency", "strong_base"]
    expected = {(2, 1000): [1, 1, 2], (8, 1000): [3, 0.75, 2], (4, 7): [None] * 3}
    assert scaled(records, *columns) == expected
    assert scaled(records, *columns, where=["ranks=8"]) == {(8, 1000): [3, 0.75, 2]}


@pytest.mark.parametrize("unit", ["GLUP/s", "s"])
def test_weak_scaling_matches_work_per_processor_not_size(unit):
    rates = {(1, 1000): 10, (2, 1414): 18, (2, 2000): 19}
    records = [
        on_ranks(ranks, side, rate if unit != "s" else side * side / rate, unit=unit)
        for (ranks, side), rate in rates.items()
    ]
    found = scaled(records, "weak_speedup", "weak_efficiency")
    assert found[2, 1414] == pytest.approx([1.8, 0.9])
    assert found[2, 2000] == [None, None]


def test_more_ranks_on_the_same_hardware_are_not_more_processors():
    cpu = {"device_kind": "cpu", "device": "EPYC"}
    records = [
        on_ranks(1, 9, 10, **cpu, resources={"threads": 4}),
        on_ranks(4, 9, 9, **cpu, resources={"threads": 1}),
        on_ranks(1, 8, 10),
        on_ranks(2, 8, 11, resources={"devices": 1, "ranks_per_device": 2}),
    ]
    found = scaled(records, "processors", "strong_efficiency")
    assert (found[4, 9], found[2, 8]) == ([4, 0.9], [1, 1.1])


def test_shares_of_the_time_to_solution():
    phases = {"compute": 1.25, "communication": 0.5, "reduction": 0.25}
    timed = {"unit": "GLUP/s", "work": {"items": 8e9}}
    records = [
        on_ranks(1, 10, 2, **timed),
        on_ranks(2, 10, 4, **timed, phases=phases, jit={"cold_seconds": 6}),
    ]
    columns = "seconds", "communication_share", "reduction_share", "jit_share"
    expected = {(1, 10): [4, None, None, None], (2, 10): [2, 0.25, 0.125, 0.75]}
    assert scaled(records, *columns) == expected


def test_the_crossover_is_where_communication_equals_compute():
    def sweep(sides):
        """Compute grows with the area and communication with the side: they meet at 500."""
        phases = [{"compute": side**2 / 1e6, "communication": side * 500 / 1e6} for side in sides]
        records = [on_ranks(2, side, 1, phases=p) for side, p in zip(sides, phases, strict=True)]
        return {size for (size,) in scaled(records, "crossover_size").values()}

    assert sweep([64, 256, 1024, 4096]) == {500}
    assert sweep([1024, 4096]) == sweep([64, 256]) == {None}


def on_day(day, speed, **fields):
    values = [speed * value for value in STEADY]
    return rounds(values, **{"run": new_id(), "time": f"2026-05-{day:02}T00:00:00Z"} | fields)


def test_history_marks_a_change_with_what_changed():
    newer = {"compiler": "nvcc 12.9", "env": {"driver": "560", "image": "v2"}}
    records = on_day(3, 0.8, **newer) + on_day(1, 1) + on_day(2, 0.99) + on_day(4, 0.9, **newer)
    rows = report(records, "history")
    assert [row["verdict"] for row in rows] == [None, "not distinguishable", "slower", "faster"]
    assert [row["changed"] for row in rows] == [
        None,
        None,
        "compiler nvcc 12.4 -> nvcc 12.9; driver 550 -> 560; image unknown -> v2",
        None,
    ]
    assert report(records, "history", "tolerance=0")[1]["verdict"] == "slower"


def test_builds_that_run_side_by_side_each_keep_their_history():
    records = []
    for day in (1, 2):
        run = new_id()
        for compiler, speed in (("nvcc 12.4", 1), ("nvcc 13.0", 2), ("clang 19", 3)):
            records += on_day(day, speed, run=run, compiler=compiler)
    ratios = [row["ratio"] for row in report(records, "history") if row["ratio"]]
    assert ratios == pytest.approx([1, 1, 1])


def test_a_step_among_steady_runs_is_found():
    records = [each for day in range(1, 9) for each in on_day(day, 1 if day < 6 else 0.9)]
    verdicts = [row["verdict"] for row in report(records, "history")]
    assert verdicts == [None, *["not distinguishable"] * 4, "slower", *["not distinguishable"] * 2]


def make_noisy_run(speed):
    return rounds([speed * value for value in (90, 95, 100, 105, 110)], run=new_id())


@pytest.mark.parametrize(
    ("current", "code", "outcomes"),
    [
        (on_day(2, 0.9, compiler="nvcc 13.0"), 1, ["slower"]),
        (on_day(2, 1.1), 0, ["faster"]),
        (on_day(2, 0.995), 0, ["not distinguishable"]),
        ([failure()], 1, ["failed"]),
        (make_noisy_run(0.1), 1, ["slower"]),
        (make_noisy_run(1.5), 0, ["faster"]),
        (make_noisy_run(0.9), 4, ["noisy"]),
        (on_day(2, 0.099)[:4], 4, ["too few rounds"]),
        (on_day(2, 1, disturbed="gpu shared"), 4, ["disturbed"]),
        (on_day(2, 1, resources={"threads": 2}), 4, ["not measured", "missing baseline"]),
        ([failure(status="skipped")], 4, ["skipped"]),
        ([], 4, ["not measured"]),
    ],
)
def test_a_gate_passes_only_if_it_excludes_a_regression(current, code, outcomes):
    baseline = on_day(1, 1)
    rows = report(baseline + current, "regression", baseline=baseline, expect=code)
    assert [row["verdict"] or row["caveat"] for row in rows] == outcomes
    assert {row["regression"] for row in rows} == {{0: False, 1: True, 4: None}[code]}


def test_a_noisy_row_passes_a_gate_whose_tolerance_covers_the_noise():
    (row,) = report(make_noisy_run(1), "regression", "tolerance=0.3", baseline=on_day(1, 1))
    assert (row["verdict"], row["caveat"], row["regression"]) == (None, "noisy", False)


def test_a_gate_fails_if_its_baseline_is_retracted():
    baseline = on_day(1, 1)
    baseline.append(retraction(baseline[0]["run"]))
    (row,) = report(on_day(2, 1), "regression", baseline=baseline, expect=4)
    assert row["caveat"] == "missing baseline"


def test_a_kernel_that_both_sides_skip_neither_fails_nor_passes_a_gate():
    def skip_dot():
        return [failure(status="skipped", kernel="dot")]

    report(on_day(2, 1) + skip_dot(), "regression", baseline=on_day(1, 1) + skip_dot(), expect=0)
    report(skip_dot(), "regression", baseline=skip_dot(), expect=4)


def make_team_records():
    records = []
    for team, speed in (("a", 1), ("b c", 2), (None, 3)):
        shared = {"run": new_id(), "labels": {"team": team}, "tuning": {"teams": speed}}
        records += rounds([100 * speed] * 5, **shared) + omp([50] * 5, **shared)
    return records


@pytest.mark.parametrize("view", ["summary", "compare", "scaling", "efficiency", "history"])
def test_a_label_splits_groups(view):
    rows = report(make_team_records(), view, "split=labels.team", "model=cuda", "model=omp")
    splits = [row["split"] for row in rows if row["model"] == "omp"]
    assert splits == [None, 'labels.team="b c"', "labels.team=a"]


def test_any_field_splits_groups_and_ratios_are_formed_within_each_part():
    records = make_team_records()
    rows = report(records, "compare", "split=tuning.teams,model,env.host")
    assert {row["split"]: row["ratio"] for row in rows} == pytest.approx(
        {f"env.host=node1 tuning.teams={speed}": 0.5 / speed for speed in (1, 2, 3)}
    )
    assert "labels.team" in report(records, "compare", "split=team", expect=2)
