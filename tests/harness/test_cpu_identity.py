"""The name that the resolver gives a CPU, from topologies in hwloc's XML."""

import json

import pytest

from tests.dataset.records import lines, record
from tests.programs import offbench
from tests.workers import describe, worker


def get_cpu_name(directory, **facts):
    sets = 'cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
    infos = "".join(f'<info name="{name}" value="{value}"/>' for name, value in facts.items())
    topology = directory / "topology.xml"
    topology.write_text(f"""<topology version="2.0">
        <object type="Machine" os_index="0" {sets}>
          <object type="NUMANode" os_index="0" {sets}/>
          <object type="Package" os_index="0" {sets}>{infos}
            <object type="PU" os_index="0" {sets}/>
          </object>
        </object></topology>\n""")
    description = describe(worker("host-gcc-cpu"), env={"HWLOC_XMLFILE": str(topology)})
    return description["devices"][0]["name"]


@pytest.mark.parametrize(
    ("brand", "family", "model"),
    [
        ("AMD EPYC", 25, 1),
        ("AMD EPYC", 26, 2),
        ("Intel(R) Xeon(R) CPU @ 2.200GHz", 6, 85),
        ("QEMU Virtual CPU version 2.5+", 15, 107),
    ],
)
def test_a_brand_without_a_product_number_gets_family_and_model(tmp_path, brand, family, model):
    name = get_cpu_name(tmp_path, CPUModel=brand, CPUFamilyNumber=family, CPUModelNumber=model)
    assert name == f"{brand} (family {family} model {model})"


@pytest.mark.parametrize(
    "brand",
    [
        "AMD EPYC 7702 64-Core Processor",
        "AMD EPYC 7B13 64-Core Processor",
        "AMD EPYC 74F3 24-Core Processor",
        "AMD EPYC 9R14",
        "AMD Instinct MI300A Accelerator",
        "Intel(R) Xeon(R) Platinum 8280 CPU @ 2.70GHz",
        "Intel(R) Xeon(R) CPU E5-2680 v4 @ 2.40GHz",
        "Intel(R) N100",
    ],
)
def test_a_brand_with_a_product_number_is_unchanged(tmp_path, brand):
    assert get_cpu_name(tmp_path, CPUModel=brand, CPUFamilyNumber=25, CPUModelNumber=1) == brand


@pytest.mark.parametrize("facts", [{}, {"CPUModel": "ARMv8 Processor rev 1 (v8l)"}])
def test_an_arm_cpu_is_named_by_implementer_and_part(tmp_path, facts):
    name = get_cpu_name(tmp_path, CPUImplementer="0x41", CPUPart="0xd4f", **facts)
    assert name == "Arm 0x41 part 0xd4f"


def test_a_catalogue_entry_for_a_brand_covers_models_without_their_own(tmp_path):
    catalogue, results = tmp_path / "own.yaml", tmp_path / "results.jsonl"
    catalogue.write_text("""devices:
        - {name: AMD EPYC, kind: cpu, gbs: 200}
        - {name: AMD EPYC (family 26 model 2), kind: cpu, gbs: 600}""")
    names = [f"AMD EPYC (family {numbers})" for numbers in ("25 model 1", "26 model 2")]
    work = {"items": 1e9, "bytes": 24e9, "flops": 2e9}
    fields = {"device_kind": "cpu", "work": work, "env": {"sockets": 1}}
    results.write_text(lines([record(device=name, **fields) for name in names]))
    view = ("--view", "efficiency", "--format", "json", "--catalogue", catalogue)
    rows = json.loads(offbench("report", results, *view).stdout)
    assert {row["device"]: row["peak_gbs"] for row in rows} == {names[0]: 200, names[1]: 600}
