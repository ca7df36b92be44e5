"""The catalogue, the share of peak and the efficiency view."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.collector.service import PROGRAM, Collector
from tests.dataset.records import failure, lines, omp, record, report, rounds
from tests.programs import offbench, run

V100 = "Tesla V100-SXM2-16GB"
XEON = {"device": "Intel(R) Xeon(R) Platinum 8280 CPU @ 2.70GHz", "device_kind": "cpu"}
TRIAD = {"device": V100, "work": {"items": 1e9, "bytes": 24e9, "flops": 2e9}}
NBODY = {"device": V100, "benchmark": "nbody", "unit": "Ginteractions/s"}
NBODY |= {"work": {"items": 1e10, "bytes": 1e7, "flops": 13e10}}


def efficiency(**fields):
    (row,) = report([record(**TRIAD | {"value": 450} | fields)], "efficiency")
    return row


@pytest.mark.parametrize(
    ("device", "peak"),
    [
        ("NVIDIA H200", 4800),
        ("H200", 4800),
        (" nvidia  h200 ", 4800),
        ("NVIDIA GH200 480GB", 4000),
        ("A100-SXM4-40GB", 1555),
        ("AMD Instinct MI250X", 3277 / 2),
        ("AMD Instinct MI250", 3277 / 2),
        ("AMD Instinct MI250X/MI250", 3277 / 2),
        ("AMD Instinct MI250X / MI250", 3277 / 2),
        ("AMD Instinct MI300X VF", 5300),
        ("AMD Instinct MI300X HF", 5300),
        ("NVIDIA H200 NVL", None),
        ("NVIDIA GH200", None),
        ("V100", None),
        ("NVIDIA A100-SXM4-40GB MIG 7g.40gb", None),
        ("AMD Instinct MI300X partition of 38 CUs", None),
    ],
)
def test_names_match_whole(device, peak):
    row = efficiency(device=device)
    assert (row["peak_gbs"], row["share_of_peak"]) == approx((peak, peak and 450 / peak))


@pytest.mark.parametrize(
    ("fields", "share", "bound"),
    [
        ({}, 0.5, "memory"),
        ({"ranks": 4, "resources": {"devices": 2, "ranks_per_device": 2}}, 0.25, "memory"),
        (NBODY | {"value": 300}, 0.5, "compute"),
        (NBODY | {"value": 300, "precision": "f32"}, 3900 / 15700, "compute"),
        (NBODY | {"device": "NVIDIA GH200 480GB"}, None, None),
        ({"benchmark": "transfer", "work": {"bytes": 8e9}}, None, None),
        ({"benchmark": "launch", "unit": "us", "work": {"items": 9, "bytes": 0}}, None, None),
        ({"resources": {"devices": 1, "threads": 8}}, None, None),
        ({"work": None}, None, None),
        ({"work": None, "benchmark": "babelstream", "resources": None}, 0.5, "memory"),
        (XEON | {"value": 141, "env": {"sockets": 2}}, 0.5, "memory"),
        (XEON | {"value": 141}, None, None),
    ],
)
def test_the_share_is_of_the_nearer_roof_of_the_devices_used(fields, share, bound):
    row = efficiency(**fields)
    assert (row["share_of_peak"], row["bound"]) == (approx(share), bound)


def test_a_figure_above_peak_is_flagged_in_the_usual_tables():
    below, above = [800, 810, 820], [800, 810, 901]
    for view in ("summary", "compare", "efficiency"):
        for native, other in [(below, below), (below, above), (above, below)]:
            table = report(rounds(native, **TRIAD) + omp(other, **TRIAD), view, format="table")
            assert ("above the device's peak bandwidth" in table) == (above in (native, other))
    (row,) = report(rounds([601], **NBODY), "summary")
    assert row["above_peak"] == "above the device's peak flops"


def metered(joules, **fields):
    return {"joules": joules, "watts": joules * 20, "method": "nvml"} | fields


def test_work_for_each_joule_and_dollar():
    energies = [metered(8), metered(10, throttled=True), metered(16), {"reason": "lost"}]
    records = [record(**TRIAD, value=480, energy=energy) for energy in energies]
    (row,) = report([*records, failure(**TRIAD)], "efficiency")
    expected = {"n": 4, "energy_n": 3, "joules": 10, "watts": 200, "seconds": 0.05, "throttled": 1}
    expected |= {"work_per_joule": 2.4, "gflops_per_watt": 0.2, "gflops_per_dollar": 40 / 10664}
    expected |= {"gflops": 40, "gbs": 480, "intensity": 1 / 12, "gflops_per_tdp_watt": 40 / 300}
    assert {key: row[key] for key in expected} == approx(expected)
    assert (row["work_unit"], row["energy_method"], row["energy_reason"]) == ("GB/J", "nvml", None)


def test_a_time_counts_items():
    row = efficiency(unit="us", value=5, work={"items": 1000}, energy=metered(0.5))
    assert (row["seconds"], row["work_per_joule"]) == approx((0.005, 2000))
    assert row["work_unit"] == "items/J"


def test_tdp_never_stands_in_for_a_measurement():
    row = efficiency(energy={"joules": None, "watts": None, "reason": "no meter"})
    assert [row[key] for key in ("joules", "watts", "work_per_joule", "gflops_per_watt")] == [
        None
    ] * 4
    assert (row["tdp_watts"], row["energy_reason"]) == (300, "no meter")
    assert "by TDP" in report([record(**TRIAD)], "efficiency", format="table")


anything = st.sampled_from([None, 0, -1, 1e-300, 1e308, 3, "x", True, [], {}])


@settings(max_examples=20)
@given(st.lists(st.tuples(anything, anything, anything, anything), min_size=1, max_size=8))
def test_odd_counts_give_null_or_a_positive_figure(cases):
    records = [
        record(
            device=V100,
            size=size,
            work={"bytes": moved, "flops": flops},
            energy={"joules": joules, "watts": joules, "method": flops},
            resources={"devices": devices},
        )
        for size, (moved, flops, joules, devices) in enumerate(cases)
    ]
    for row in report(records, "efficiency"):
        for key in ("share_of_peak", "joules", "gflops_per_watt", "intensity"):
            assert row[key] is None or row[key] >= 0


OWN = """\ufeffDevices:\r
  - name: v100\r
    price: 5000\r
    tdp_watts: null\r
  - {name: NVIDIA Example, kind: GPU, gbs: 200, gflops_f64: 1e3, source: our own tests}\r
"""


def test_a_catalogue_gives_the_same_rows_from_files_and_from_a_collector(tmp_path):
    catalogue, results = tmp_path / "own.yaml", tmp_path / "results.jsonl"
    catalogue.write_text(OWN)
    records = [record(work=TRIAD["work"], energy=metered(0.1)), record(**TRIAD, value=600)]
    results.write_text(lines(records))
    view = ("report", "--view", "efficiency", "--format", "json")
    rows = json.loads(offbench(*view, results, "--catalogue", catalogue).stdout)
    assert [(row["peak_gbs"], row["price"], row["tdp_watts"]) for row in rows] == [
        (200, None, None),
        (900, 5000, None),
    ]
    named = {"OFFBENCH_CATALOGUE": str(catalogue)}
    assert json.loads(offbench(*view, results, env=named).stdout) == rows
    with Collector(tmp_path / "data", "--catalogue", catalogue, program=PROGRAM) as collector:
        collector.post(records)
        assert collector.get("efficiency").json == rows
        refused = offbench(*view, "--collector", collector.url, "--catalogue", catalogue, expect=2)
        assert "its own catalogue" in refused.stderr


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("[{name: V100, price: '10,000'}]", "own.yaml:1: price: expected null, or a number"),
        ("[{name: V100, gbs: 0}]", "gbs: expected"),
        ("[{name: V100, gbs: nan}]", "gbs: expected"),
        ("[{name: V100, dies: 1.5}]", "dies: expected"),
        ("[{name: V100, watts: 3}]", "watts: is not one of"),
        ("[{name: V100, gbs: 3, GBS: 4}]", "gbs: given twice"),
        ("[{name: V100}, {name: Tesla V100-SXM2-16GB}]", "V100: given twice"),
        ("[{name: V1000, price: 3}]", "needs a kind"),
        ("[{name: X, kind: fpga}]", "expected gpu or cpu"),
        ("[{kind: gpu}]", "needs a name"),
        ("[{name: A100 MIG 1g.5gb, kind: gpu}]", "MIG slice has no peak"),
        ("[{name: A, kind: gpu}, {name: B, kind: gpu, driver_names: [a]}]", "a name of A"),
        ("[V100]", "expected 'key: value' pairs"),
        ("V100", "devices: expected a list"),
        ("[" * 50, "nested more than"),
        pytest.param("[]\n" + "#" * 300_000, "larger than 256 KiB", id="large"),
    ],
)
def test_a_wrong_catalogue_is_refused_with_its_line(tmp_path, entries, message):
    (tmp_path / "own.yaml").write_text(f"devices: {entries}\n")
    done = offbench("plan", "--list", "--catalogue", tmp_path / "own.yaml", expect=2)
    assert message in done.stderr


def test_a_missing_catalogue_stops_a_run_and_a_collector_at_the_start(tmp_path):
    env = {"OFFBENCH_CATALOGUE": str(tmp_path / "none.yaml")}
    collector = (PROGRAM, "--data", tmp_path / "data", "--listen", "127.0.0.1:0")
    assert "cannot read the catalogue" in run(*collector, env=env, expect=2).stderr
    assert "cannot read the catalogue" in offbench("run", "--dry-run", env=env, expect=2).stderr
