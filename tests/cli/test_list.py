"""`list`."""

import csv
import json

from tests.cli.site import ALPHA, MEMORY, TEAMS, column, gpu, two_sockets
from tests.programs import ROOT


def rows(site, topic, **options):
    return json.loads(site.offbench("list", topic, "--format=json", **options).stdout)


def test_benchmarks_join_what_the_workers_offer(pair):
    narrow = [MEMORY | {"choices": ["system"]}, TEAMS | {"max": 1}]
    pair.add("omp-usm-cpu", benchmarks=[ALPHA | {"params": narrow}])
    values = {(row["benchmark"], row["setting"]): row["values"] for row in rows(pair, "benchmarks")}
    assert values["alpha", "set memory"] == "explicit, managed, system"
    assert values["alpha", "set teams"] == "whole numbers 1 to 4096"
    assert values["alpha", "model"] == "host, omp"
    assert values["beta", "set share"] == "auto, 0 to 1"
    assert "The beta test" in pair.offbench("list").stdout


def test_models_say_why_they_cannot_run(pair):
    pair.add("cuda-nvcc-nvidia", devices=[], says={"unavailable": 'no "driver", sorry'})
    table = csv.DictReader(pair.offbench("list", "models", "--format=csv").stdout.splitlines())
    assert column(table, "model", "unavailable") == [
        ("cuda", 'no "driver", sorry'),
        ("host", ""),
        ("omp", ""),
    ]
    assert "sorry" in pair.offbench("list", "models").stdout
    pair.offbench("list", "things", expect=2)


def test_devices_show_the_topology_and_each_gpu_s_place(pair):
    (pair.folder / "machine.xml").write_text(two_sockets())
    devices = [gpu(0, "GPU-a", bus_id="0000:97:00.0"), gpu(1, "GPU-b", bus_id="0000:01:00.0")]
    pair.add("cuda-nvcc-nvidia", devices=devices)
    cpu, near, unknown = rows(pair, "devices", env={"HWLOC_XMLFILE": "machine.xml"})
    assert column([cpu], "sockets", "cores", "smt", "numa_domains") == [(2, 4, 2, 2)]
    assert column([near, unknown], "device", "near_socket", "near_numa", "near_cpus") == [
        (0, 1, "1", "4-7"),
        (1, None, None, None),
    ]


def test_every_shipped_suite_is_built_in_and_documented(site):
    suites = rows(site, "suites")
    assert column(suites, "suite") == sorted(p.stem for p in ROOT.glob("bench/suites/*.yaml"))
    assert all(column(suites, "description"))
    page = (ROOT / "docs/suites.md").read_text()
    assert [row["suite"] for row in suites if f"`{row['suite']}`" not in page] == []
