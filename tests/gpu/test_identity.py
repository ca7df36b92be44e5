"""The resolvers, against stand-in drivers that are built on the vendors' headers."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.gpu.support import GPU_TESTS, GPU_WORKERS, NO_GPUS, require_cuda, short_name, standins
from tests.programs import run
from tests.workers import describe

GIB = 1 << 30

# Name, the card's UUID, its own UUID, bus, GiB, multiprocessors, architecture.
A100 = ("NVIDIA A100-SXM4-40GB", 0xA1, 0xA1, 0x3B, 40, 108, 80)
H200 = ("NVIDIA H200", 0x20, 0x20, 0xCA, 140, 132, 90)
# Name, UUID, bus, GiB, compute units, chip, architecture.
MI210S = [("AMD Instinct MI210", f"GPU-{i:016x}", i, 64, 104, 0x740F, "gfx90a") for i in range(4)]


def resolve(target, *gpus, expect=0, **env):
    if target == "nvidia":
        require_cuda()
    done = run(GPU_TESTS / f"identify-{target}", env=standins(*gpus) | env, expect=expect)
    return done.stderr if expect else json.loads(done.stdout)


def uuid(prefix, byte):
    return "-".join([prefix, *(f"{byte:02x}" * bytes for bytes in (4, 2, 2, 2, 6))])


def test_an_nvidia_card():
    a100, h200 = resolve("nvidia", A100, H200)
    assert a100.pop("driver").startswith("CUDA 12.4")
    assert a100 == {
        "name": "NVIDIA A100-SXM4-40GB",
        "uuid": uuid("GPU", 0xA1),
        "bus_id": "0000:3b:00.0",
        "is_gpu": True,
        "reads_system_memory": False,
        "memory": 40 * GIB,
        "free": 20 * GIB,
        "multiprocessors": 108,
        "warp": 32,
    }
    assert h200["reads_system_memory"]


@pytest.mark.parametrize(
    ("given_name", "name"),
    [
        ("NVIDIA A100-SXM4-40GB MIG 3g.20gb", "NVIDIA A100-SXM4-40GB MIG 3g.20gb"),
        ("NVIDIA A100-SXM4-40GB", "NVIDIA A100-SXM4-40GB MIG 42sm.20gb"),
    ],
)
def test_a_mig_slice_never_reads_as_its_card(given_name, name):
    (device,) = resolve("nvidia", (given_name, 0xA1, 0x51, 0x3B, 20, 42, 80))
    assert (device["name"], device["uuid"]) == (name, uuid("MIG", 0x51))


def test_an_nvidia_card_without_a_name():
    assert resolve("nvidia", ("", *H200[1:]))[0]["name"] == "NVIDIA sm_90 with 132 SMs"


def test_reordered_nvidia_cards():
    devices = resolve("nvidia", A100, H200, CUDA_VISIBLE_DEVICES="1,0")
    assert [(it["name"], it["free"]) for it in devices] == [
        (H200[0], 70 * GIB),
        (A100[0], 20 * GIB),
    ]


def test_why_there_is_no_nvidia_card():
    assert "--gpus all" in resolve("nvidia", expect=4)
    assert 'CUDA_VISIBLE_DEVICES=""' in resolve("nvidia", A100, expect=4, CUDA_VISIBLE_DEVICES="")
    assert "driver mismatch" in resolve("nvidia", A100, expect=4, STANDIN_MISMATCH="1")


def test_an_amd_card():
    (device,) = resolve("amd", MI210S[3])
    assert device.pop("driver").startswith("HSA 1.2.3")
    assert device == {
        "name": "AMD Instinct MI210",
        "uuid": "GPU-0000000000000003",
        "bus_id": "0003:03:02.1",
        "is_gpu": True,
        "reads_system_memory": False,
        "memory": 64 * GIB,
        "free": 64 * GIB,
        "multiprocessors": 104,
        "warp": 64,
    }
    (device,) = resolve("amd", MI210S[3], HSA_XNACK="1")
    assert device["reads_system_memory"] and "XNACK" in device["driver"]


@pytest.mark.parametrize(
    ("given_name", "units", "chip", "name"),
    [
        ("", 104, 0x740F, "AMD Instinct MI210"),
        ("AMD Radeon Graphics", 304, 0x74A1, "AMD Instinct MI300X"),
        ("AMD Instinct MI300X", 38, 0x74A1, "AMD Instinct MI300X partition of 38 CUs"),
        ("AMD Instinct MI250X/MI250", 110, 0x740C, "AMD Instinct MI250X"),
        ("AMD Instinct MI250X / MI250", 104, 0x740C, "AMD Instinct MI250"),
        ("", 304, 0x74A5, "AMD Instinct MI325X"),
        ("", 304, 0x74A9, "AMD Instinct MI300X HF"),
        ("AMD Instinct MI300X VF", 38, 0x74B5, "AMD Instinct MI300X VF partition of 38 CUs"),
        ("", 256, 0x75A0, "AMD Instinct MI350X"),
        ("", 32, 0x75A3, "AMD Instinct MI355X partition of 32 CUs"),
        ("", 60, 0x1234, "AMD gfx90a (chip 1234) with 60 CUs"),
    ],
)
def test_amd_names(given_name, units, chip, name):
    (device,) = resolve("amd", (given_name, "GPU-XX", 1, 64, units, chip, "gfx90a"))
    assert (device["name"], device["uuid"]) == (name, "")


def test_why_there_is_no_amd_card():
    assert "--device /dev/kfd" in resolve("amd", expect=4)
    assert 'HIP_VISIBLE_DEVICES="7"' in resolve("amd", *MI210S, expect=4, HIP_VISIBLE_DEVICES="7")
    assert "AMD_ARCHS" in resolve("amd", MI210S[0], (*MI210S[1][:-1], "gfx803"), expect=4)


def visible_amd_cards(**lists):
    env = standins(*MI210S) | {f"{name}_VISIBLE_DEVICES": it for name, it in lists.items()}
    done = run(GPU_TESTS / "identify-amd", env=env, expect=None)
    assert done.returncode in (0, 4)
    return [int(it["uuid"][4:], 16) for it in json.loads(done.stdout or "[]")]


@pytest.mark.parametrize(
    ("lists", "cards"),
    [
        ({"ROCR": "3,1"}, [3, 1]),
        ({"HIP": "2,0"}, [2, 0]),
        ({"CUDA": "3"}, [3]),
        ({"HIP": "1", "CUDA": "2"}, [1]),
        ({"ROCR": "3,2,1", "HIP": "2,0"}, [1, 3]),
        ({"ROCR": "2,3", "CUDA": "2,3"}, []),
        ({"HIP": f"{MI210S[2][1]},0"}, [2, 0]),
        ({"ROCR": f"0,{MI210S[2][1]}", "HIP": MI210S[2][1]}, [2]),
        ({"ROCR": "0", "HIP": MI210S[2][1]}, []),
        ({"HIP": "1, 1,2"}, [1, 2]),
        ({"HIP": "1,x,2"}, [1]),
        ({"HIP": "1," + "9" * 5000}, [1]),
        ({"HIP": ""}, []),
    ],
)
def test_every_model_sees_the_amd_cards_that_hip_would(lists, cards):
    assert visible_amd_cards(**lists) == cards


def listed(entries, among, repeats_end_it):
    kept = []
    for entry in entries:
        if not 0 <= entry < len(among) or (repeats_end_it and among[entry] in kept):
            break
        kept += [among[entry]] * (among[entry] not in kept)
    return kept


entries = st.lists(st.integers(-1, 5), max_size=5)


@settings(max_examples=150)
@given(for_hsa=entries, for_hip=entries)
@example(for_hsa=[4, 0], for_hip=[1])
def test_no_amd_card_is_shown_that_either_list_leaves_out(for_hsa, for_hip):
    shown = visible_amd_cards(ROCR=",".join(map(str, for_hsa)), HIP=",".join(map(str, for_hip)))
    assert set(shown) <= {for_hsa[at] for at in for_hip if 0 <= at < len(for_hsa)}
    if max(for_hsa, default=0) < len(MI210S):
        assert shown == listed(for_hip, listed(for_hsa, range(4), True), False)


@pytest.mark.parametrize("worker", GPU_WORKERS, ids=short_name)
def test_a_gpu_worker_without_a_gpu_exits_4_and_says_why(worker):
    description = describe(worker, env=NO_GPUS)
    assert description["devices"] == []
    done = run(worker, "check", env=NO_GPUS, expect=4)
    assert (done.stdout, done.stderr.strip()) == ("", description["unavailable"])
    assert "NVIDIA" in done.stderr or "AMD" in done.stderr
