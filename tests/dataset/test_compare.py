import math

import pytest

from tests.dataset.records import (
    DECLARED,
    OMP,
    RUN,
    failure,
    new_id,
    omp,
    record,
    report,
    retraction,
    rounds,
)

NATIVE = [100, 101, 99, 102, 98]
HALF = [value / 2 for value in NATIVE]


def compared(records, *settings):
    return report(records, "compare", "kernel=triad", *settings)


@pytest.mark.parametrize(
    ("values", "unit", "ratio", "verdict"),
    [
        (HALF, "GB/s", 0.5, "slower"),
        (HALF, "us", 2, "faster"),
        (NATIVE[::-1], "GB/s", 1, "not distinguishable"),
    ],
)
def test_ratio_is_speed_whatever_the_unit(values, unit, ratio, verdict):
    (row,) = compared(rounds(NATIVE, unit=unit) + omp(values, unit=unit))
    assert (row["ratio"], row["verdict"]) == (pytest.approx(ratio), verdict)
    assert (row["compiler"], row["baseline_compiler"]) == ("clang 19.1", "nvcc 12.4")
    assert row["paired"] and row["n"] == 5 and row["mismatch"] is None


def test_pairing_removes_what_a_round_has_in_common():
    drifting = [100, 150, 70, 200, 120]
    (row,) = compared(rounds(drifting) + omp([0.99 * value for value in drifting]))
    assert row["verdict"] == "slower"


def test_four_rounds_give_no_verdict_however_often_they_are_measured():
    (row,) = compared(rounds(NATIVE[:4]) + omp(HALF[:4]) + omp(HALF[:4]))
    assert row["ratio"] == pytest.approx(0.5)
    assert (row["n"], row["verdict"], row["ratio_low"]) == (4, None, None)
    assert row["caveat"] == "too few rounds"


def test_the_baseline_is_the_fastest_native_build_in_the_same_rounds():
    slow = rounds([80] * 5, compiler="nvcc 11.8")
    elsewhere = rounds([500] * 5, compiler="nvcc 13.0", run=new_id())
    (row,) = compared(slow + rounds(NATIVE) + elsewhere + omp(HALF))
    assert (row["baseline_compiler"], row["baseline_median"]) == ("nvcc 12.4", 100)


@pytest.mark.parametrize("apart", [{"run": new_id()}, {"device_uuid": "GPU-1"}])
def test_a_ratio_across_runs_or_devices_is_unpaired(apart):
    (row,) = compared(rounds(NATIVE) + omp(HALF, **apart))
    assert row["ratio"] == pytest.approx(0.5)
    assert (row["paired"], row["verdict"], row["caveat"]) == (False, None, "unpaired")


def test_cpus_pair_only_on_one_machine():
    def paired(first, second):
        cpu = {"device_kind": "cpu", "device_uuid": None}
        records = rounds(NATIVE, **cpu, model="host", env=first) + omp(HALF, **cpu, env=second)
        return compared(records)[0]["paired"]

    assert not paired({"host": "a"}, {"host": "b"})
    assert paired({"host": "pod-a", "node": "n"}, {"host": "pod-b", "node": "n"})


def test_a_short_native_build_is_the_baseline_only_if_it_won_in_the_same_rounds():
    study, trial = rounds(NATIVE) + omp(HALF), new_id()
    (row,) = compared(study + rounds([105], flags="-O2", run=trial) + omp([50], run=trial))
    assert (row["baseline_flags"], row["n"], row["verdict"]) == ("-O3", 5, "slower")
    (row,) = compared(study + rounds([200] * 4, flags="-O2"))
    assert (row["baseline_flags"], row["n"], row["verdict"]) == ("-O2", 4, None)


UNLIKE = [
    {"benchmark_version": 2},
    {"variant": "plain"},
    {"precision": "f32"},
    {"size": 2048},
    {"params": {"memory": "managed"}},
    {"ranks": 2},
    {"resources": {"devices": 1, "nodes": 1, "ranks_per_device": 2}},
    {"device": "NVIDIA Example MIG 1g.5gb"},
    {"unit": "MB/s"},
]


@pytest.mark.parametrize("change", UNLIKE, ids=lambda change: next(iter(change)))
def test_unlike_is_never_compared(change):
    (row,) = compared(rounds(NATIVE) + omp(HALF, **change))
    assert (row["ratio"], row["caveat"], row["median"]) == (None, "missing baseline", 50)


@pytest.mark.parametrize(
    ("change", "groups"),
    [({field: "other"}, 2) for field in ("model", "backend", "compiler", "flags")]
    + [
        ({"kernel_revision": "b2"}, 2),
        ({"runtime_env": {"OMP_WAIT_POLICY": "active"}}, 2),
        ({"runtime_env": {"OMP_NUM_THREADS": "4"}}, 1),
        ({"runtime_env": {"OMP_NUM_THREADS": "4"}, "source": {"command": ["a.out"]}}, 2),
        ({"env": {"driver": "550", "power_limit": 300}}, 2),
        ({"params": {"memory": "explicit", "teams": None}}, 1),
        ({"resources": {"nodes": 1.0, "devices": 1}, "size": 1024.0}, 1),
        ({"tuning": {"teams": 7}, "labels": {"a": "b"}, "device_uuid": "GPU-1"}, 1),
        ({"env": {"driver": "550", "host": "node2", "pod": "p"}, "run": new_id()}, 1),
    ],
)
def test_what_pools(change, groups):
    assert len(report([record(), record(**change)], "summary")) == groups


def test_parameters_that_would_read_alike_do_not_pool():
    records = [record(params={"a": "1 b=2"}), record(params={"a": 1, "b": 2})]
    assert len(report(records, "summary")) == 2


def test_unknown_compilers_pool_only_within_a_run():
    records = rounds([1, 2], compiler=None) + rounds([3], compiler=None, run=new_id())
    assert sorted(row["n"] for row in report(records, "summary")) == [1, 2]


@pytest.mark.parametrize(
    ("device", "kind", "native"),
    [("NVIDIA H200", "gpu", "cuda"), ("AMD Instinct MI210", "gpu", "hip"), ("EPYC", "cpu", "host")],
)
def test_each_device_has_its_native_model(device, kind, native):
    models = ("cuda", "hip", "host", "omp")
    rows = compared(
        [record(model=m, device=device, device_kind=kind, backend=None) for m in models]
    )
    assert {row["model"]: row["baseline_model"] for row in rows} == {
        model: native for model in models if model != native
    }


def test_a_filter_on_the_build_keeps_the_baseline():
    records = rounds(NATIVE) + omp(HALF) + omp(HALF, compiler="gcc 14")
    (row,) = compared(records, "model=omp", "compiler=gcc 14")
    assert row["ratio"] == pytest.approx(0.5)


def test_a_mismatch_is_flagged():
    (row,) = compared(rounds(NATIVE) + omp(HALF, algorithm="loop", fp_policy="fast"))
    assert row["mismatch"] == "algorithm loop against wide; fp_policy fast against strict"


@pytest.mark.parametrize("field", ["driver", "site", "image"])
def test_a_group_says_what_it_spans_and_can_be_split(field):
    records = []
    for value in (300, 400):
        shared = {"run": new_id(), "env": {field: value}}
        records += rounds(NATIVE, **shared) + omp(HALF, **shared)
    (row,) = compared(records)
    assert (row["n"], row[field], row["spans"]) == (10, None, f"{field} 300, 400")
    rows = compared(records, f"split={field}")
    assert [(row["n"], row[field], row["spans"]) for row in rows] == [
        (5, "300", None),
        (5, "400", None),
    ]


def test_different_techniques_are_a_mismatch():
    native = rounds(NATIVE, techniques="warp-shuffle")
    assert compared(native + omp(HALF))[0]["mismatch"] == "techniques none against warp-shuffle"
    assert compared(native + omp(HALF, techniques="warp-shuffle"))[0]["mismatch"] is None


CPU = {"device": "EPYC 7763", "device_kind": "cpu", "device_uuid": None}


@pytest.mark.parametrize("run", [RUN, new_id()], ids=["paired", "unpaired"])
@pytest.mark.parametrize(
    ("compilers", "expected"),
    [
        (["clang 19.1", "clang 21.1", "gcc 16.2"], "clang 19.1"),
        (["clang 21.1", "gcc 16.2"], "clang 21.1"),
        (["gcc 14.2", "gcc 16.2"], "gcc 16.2"),
    ],
)
def test_on_a_cpu_the_baseline_has_the_same_compiler_if_possible(compilers, expected, run):
    records = omp(HALF, **CPU, run=run)
    for speed, compiler in enumerate(compilers, 1):
        records += rounds([100 * speed] * 5, **CPU, model="host", compiler=compiler)
    (row,) = compared(records)
    mismatch = None if expected == "clang 19.1" else f"compiler clang 19.1 against {expected}"
    assert (row["baseline_compiler"], row["mismatch"]) == (expected, mismatch)


def test_a_sweep_of_runtime_variables_compares_like_with_like():
    records = []
    for policy, microseconds in (("active", 5), ("passive", 150)):
        shared = {"unit": "us", "runtime_env": {"OMP_WAIT_POLICY": policy}}
        records += rounds([microseconds] * 5, **shared) + omp([2 * microseconds] * 5, **shared)
    assert [(row["runtime_env"], row["median"], row["ratio"]) for row in compared(records)] == [
        ("OMP_WAIT_POLICY=active", 10, pytest.approx(0.5)),
        ("OMP_WAIT_POLICY=passive", 300, pytest.approx(0.5)),
    ]
    assert len(compared(records, "runtime_env.OMP_WAIT_POLICY=active")) == 1


def test_power_limits_split_groups_and_a_ratio_across_them_is_a_mismatch():
    low, high = ({"run": new_id(), "env": {"power_limit": watts}} for watts in (300, 700))
    rows = compared(rounds(HALF, **low) + omp(HALF, **low) + omp(HALF, **high))
    assert [(row["power_limit"], row["mismatch"]) for row in rows] == [
        ("300", None),
        ("700", "power_limit 700 against 300"),
    ]


def test_a_failure_joins_its_group_although_it_states_no_power_limit():
    limited = {"env": {"power_limit": 700}}
    failures = [failure(**OMP, round=6), failure(**OMP, round=7, resources=record()["resources"])]
    (row,) = compared(rounds(NATIVE, **limited) + omp(HALF, **limited) + failures)
    assert (row["power_limit"], row["n"], row["failed"]) == ("700", 5, 2)


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        ("AMD EPYC", [1, 2]),
        ("Intel(R) Xeon(R) CPU @ 2.20GHz", [1, 2]),
        ("AMD EPYC 7763", [3]),
        ("AMD EPYC (family 25 model 1)", [3]),
    ],
)
def test_cpus_with_a_generic_name_pool_only_within_a_machine(device, expected):
    records = [record(**CPU | {"device": device}, env={"host": host}) for host in "aab"]
    assert sorted(row["n"] for row in report(records, "summary")) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"check": {"method": "unknown"}}, "unknown"),
        ({"source": {"tool": "BabelStream"}}, "unknown"),
        ({"source": {"tool": "BabelStream"}, "check": {"method": "program"}}, None),
        ({}, None),
    ],
)
def test_unknown_validation_is_stated_in_the_views(fields, expected):
    records = rounds(NATIVE, **fields) + omp(HALF)
    for view in ("summary", "compare", "portability", "scaling", "efficiency", "history"):
        assert report(records, view, "kernel=triad")[0]["validation"] == expected
    assert ("validation: unknown" in report(records, "compare", format="table")) == bool(expected)


@pytest.mark.parametrize("is_resumed", [True, False])
def test_an_interrupted_failure_counts_until_its_round_is_measured(is_resumed):
    interrupted = failure(**OMP, interrupted=True, round=5 if is_resumed else 6)
    (row,) = compared([*rounds(NATIVE), *omp(HALF), interrupted])
    assert (row["failed"], row["reason"]) == ((0, None) if is_resumed else (1, "crashed"))


def test_failures_are_counted_beside_their_group_and_give_no_figure():
    records = rounds(NATIVE) + omp(HALF) + [failure(**OMP, round=6)]
    records += [failure(model="acc", status="skipped", reason="no memory")]
    skipped, row = compared(records)
    assert (row["n"], row["failed"], row["reason"], row["median"]) == (5, 1, "crashed", 50)
    assert (skipped["ratio"], skipped["caveat"], skipped["skipped"]) == (None, "skipped", 1)


def test_profiled_records_enter_no_view():
    assert report([record(wrapper="nsys")], "summary") == []


def test_the_latest_retraction_of_a_run_holds():
    records = [retraction(RUN, 2, "restore"), retraction(RUN, 1), record()]
    assert len(report(records, "summary")) == 1
    assert report([retraction(RUN, 3), *records], "summary") == []
    assert report([*records, retraction(RUN, 2)], "summary") == []


def whole_set(without=None):
    """OpenMP at parity, but for a tenth of native on nbody, and a probe that must not count."""
    records = []
    for benchmark, kernel in [*DECLARED, ("launch", "empty")]:
        job = {"benchmark": benchmark, "kernel": kernel}
        ratio = {"nbody": 0.1, "empty": 7}.get(kernel, 1)
        records += rounds(NATIVE, **job) + omp([ratio * value for value in NATIVE], **job)
    return [each for each in records if (each["model"], each["kernel"]) != (without, "nbody")]


def mean(records, *settings):
    (row,) = [row for row in report(records, "compare", *settings) if row["kernel"] == "geomean"]
    return row


def test_the_geometric_mean_is_over_the_declared_kernels():
    row = mean(whole_set())
    assert row["ratio"] == pytest.approx(0.1 ** (1 / 9))
    assert (row["model"], row["variant"], row["verdict"]) == ("omp", "tuned", "slower")
    assert (row["baseline_compiler"], row["paired"], row["spans"]) == ("nvcc 12.4", True, None)
    assert "revisions" in mean(whole_set() + omp(NATIVE, kernel_revision="b2"))["spans"]
    chosen = mean(whole_set(), "mean_of=stream/triad,nbody/nbody")
    assert chosen["ratio"] == pytest.approx(math.sqrt(0.1))


def test_the_geometric_mean_repeats_the_warnings_of_its_kernels():
    assert mean(whole_set())["mismatch"] is None
    row = mean(whole_set() + omp(NATIVE, algorithm="loop", env={"driver": "560"}))
    assert row["mismatch"] == "in stream/triad" and "drivers" in row["spans"]


def test_there_is_no_mean_unless_each_benchmark_was_tried_or_it_is_asked_for():
    some = [each for each in whole_set() if each["benchmark"] != "pi"]
    elsewhere = [record(benchmark="pi", kernel="pi", device="NVIDIA Other")]
    assert "geomean" not in {row["kernel"] for row in report(some + elsewhere, "compare")}
    assert mean(some, "mean_of=pi/pi,stream/dot")["absent"] == "pi/pi"


def test_a_kernel_weighs_the_same_at_any_number_of_sizes():
    more = [each for size in (1, 2) for each in rounds(NATIVE, size=size) + omp(NATIVE, size=size)]
    assert mean(whole_set() + more)["ratio"] == pytest.approx(0.1 ** (1 / 9))


def test_one_stalled_round_does_not_move_the_geometric_mean():
    records = whole_set()
    for each in records:
        each["value"] /= 1000 if (each["model"], each["round"]) == ("cuda", 5) else 1
    row = mean(records)
    assert (row["ratio"], row["verdict"]) == (pytest.approx(0.1 ** (1 / 9)), "slower")


def test_each_power_limit_has_a_mean_that_no_failure_can_improve():
    records = []
    for watts in (300, 700):
        shared = {"run": new_id(), "env": {"power_limit": watts}}
        records += [each | shared for each in whole_set()]

    def get_means(extra):
        rows = report(records + extra, "compare")
        return {row["power_limit"]: row["ratio"] for row in rows if row["kernel"] == "geomean"}

    assert get_means([]) == pytest.approx(dict.fromkeys(["300", "700"], 0.1 ** (1 / 9)))
    assert set(get_means([failure(**OMP, **NBODY)]).values()) == {None}


NBODY = {"benchmark": "nbody", "kernel": "nbody"}


@pytest.mark.parametrize(
    ("without", "extra", "absent"),
    [
        ("omp", [], "nbody/nbody"),
        ("cuda", [], "nbody/nbody"),
        ("omp", [failure(**OMP, **NBODY)], "nbody/nbody (failed)"),
        (None, [failure(**OMP, **NBODY, round=6)], "nbody/nbody (failed)"),
        (None, [failure(**NBODY, compiler="nvcc 13.0")], "nbody/nbody (baseline failed)"),
        (
            None,
            [record(**NBODY, size=9), failure(**OMP, **NBODY, size=9, status="skipped")],
            "nbody/nbody (skipped)",
        ),
    ],
)
def test_no_failure_can_improve_the_geometric_mean(without, extra, absent):
    row = mean(whole_set(without) + extra)
    assert (row["ratio"], row["caveat"], row["absent"]) == (None, "incomplete", absent)
