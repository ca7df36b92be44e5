"""The energy window and the meters, on a rig that draws 200 W for 7 ms: see rig.c and rig.h."""

import json
import os

import pytest
from pytest import approx

from tests.gpu.support import require_cuda, standins
from tests.programs import TEST_BIN, read_lines, run
from tests.workers import measure

FOLDER = TEST_BIN / "energy"
GPUS = {
    "nvidia": [("NVIDIA H200", bus, bus, bus, 140, 132, 90) for bus in (1, 2, 3)],
    "amd": [
        ("AMD Instinct MI210", f"GPU-{bus:016x}", bus, 64, 104, 0x740F, "gfx90a")
        for bus in (1, 2, 3)
    ],
}
METHODS = {"nvidia": "nvml", "amd": "amd-smi"}
CPUS = sorted(os.sched_getaffinity(0))
either_vendor = pytest.mark.parametrize("target", GPUS)


@pytest.fixture(autouse=True)
def nothing_inherited(monkeypatch):
    for name in list(os.environ):
        if name.endswith("_VISIBLE_DEVICES") or name.startswith("OMP_"):
            monkeypatch.delenv(name)


def with_meters(gpus, state=""):
    env = standins(*gpus)
    libraries = f"{env['LD_LIBRARY_PATH']}:{FOLDER / 'libraries'}"
    return env | {"LD_LIBRARY_PATH": libraries, "STANDIN_METER": state}


def burn(target, state="", gpus=None, env=None, **request):
    if target == "nvidia":
        require_cuda()
    env = with_meters(gpus or GPUS.get(target, []), state) | (env or {})
    request = {"benchmark": "burn", "kernels": ["burn"], "repetitions": 3, "energy": 1} | request
    return measure(FOLDER / f"offbench-worker-cuda-rig-{target}", env=env, **request)[0]


def assert_draws(record, watts):
    assert record["energy"].get("reason") is None
    assert record["energy"]["watts"] == approx(watts, rel=1e-5)
    assert record["energy"]["joules"] == approx(watts * 0.007, rel=1e-5)


def assert_no_energy(record, reason):
    energy = record["energy"]
    assert (energy["joules"], energy["watts"], energy["method"]) == (None, None, None)
    assert reason in energy["reason"]
    assert record["status"] == "ok"


@either_vendor
@pytest.mark.parametrize("state", ["", "wrapping"])
def test_energy_is_that_of_one_repetition(target, state):
    record = burn(target, state)
    assert_draws(record, 200)
    assert record["energy"]["method"] == METHODS[target]
    assert record["energy"]["seconds"] == approx(1, abs=0.01)


def test_the_window_leaves_the_samples_and_their_report_alone():
    without, within = burn("nvidia", energy=0), burn("nvidia")
    assert_no_energy(without, "is off")
    for field in ("value", "samples", "details", "env"):
        assert within[field] == without[field]
    assert_no_energy(burn("nvidia", profiled=True), "is off")


def test_a_short_window_waits_for_the_counter():
    record = burn("nvidia", energy=0.001)
    assert_draws(record, 200)
    assert 0.4 <= record["energy"]["seconds"] <= 0.7


def test_resets_are_not_the_kernels_energy():
    record = burn("nvidia", params={"reset_ms": 13})
    assert_draws(record, 200)
    assert record["energy"]["between_watts"] == approx(80)
    assert_no_energy(burn("nvidia", params={"reset_ms": 93}), "much longer")


def test_a_window_that_is_unlike_the_samples_gives_no_energy():
    assert_no_energy(burn("nvidia", params={"fast_for": 20}), "twice as slowly")


def test_a_wrong_output_in_the_window_gives_no_figure():
    assert burn("nvidia", params={"right_for": 50}, energy=0)["status"] == "ok"
    record = burn("nvidia", params={"right_for": 50}, expect=3)
    assert not {"value", "energy"} & set(record)


@pytest.mark.parametrize(
    ("target", "variable"),
    [("nvidia", "CUDA"), ("amd", "ROCR"), ("amd", "HIP")],
)
def test_the_meter_is_the_running_gpus(target, variable):
    env = {f"{variable}_VISIBLE_DEVICES": "1,0"}
    for device, bus in enumerate([2, 1]):
        record = burn(target, env=env, device=device)
        assert_draws(record, bus * 200)
        assert record["env"]["power_limit"] == bus * 1000


@pytest.mark.parametrize(
    ("target", "gpus", "ranks", "devices", "buses"),
    [
        ("nvidia", 1, 3, 1, [1]),
        ("amd", 2, 3, 1, [1, 2]),
        ("nvidia", 3, 1, 2, [1, 2]),
        ("nvidia", 2, 2, 2, [1, 2]),
    ],
)
def test_each_gpu_counts_once(target, gpus, ranks, devices, buses):
    record = burn(target, gpus=GPUS[target][:gpus], ranks=ranks, params={"devices": devices})
    assert_draws(record, 200 * sum(buses))
    assert record["env"]["clock_mhz"] == 1001


@either_vendor
def test_clocks_limit_and_throttling_need_no_window(target):
    expected = {"clock_mhz": 1001, "memory_clock_mhz": 1215, "power_limit": 1000}
    for state, throttled in [("", False), ("capped", True), ("unsupported", False)]:
        env = burn(target, state, energy=0)["env"]
        assert env.items() >= (expected | {"throttled": throttled}).items()


@either_vendor
def test_throttling_that_starts_in_the_window_is_the_windows(target):
    record = burn(target, "hot", energy=4)
    assert (record["env"]["throttled"], record["env"]["clock_mhz"]) == (False, 1001)
    assert (record["energy"]["throttled"], record["energy"]["clock_mhz"]) == (True, 600)


def test_metrics_that_an_amd_gpu_lacks_are_null():
    env = burn("amd", "blank")["env"]
    assert (env["clock_mhz"], env["memory_clock_mhz"], env["throttled"]) == (None, None, None)
    assert env["power_limit"] is None


@either_vendor
@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ("mismatched", "cannot start"),
        ("elsewhere", "GPU"),
        ("unsupported", "energy counter: Not Supported"),
        ("stuck", "hardly moves"),
        ("lost", "could not be read"),
        ("reset", "jumped"),
    ],
)
def test_what_cannot_be_read_is_null_with_the_reason(target, state, reason):
    assert_no_energy(burn(target, state), reason)


def test_a_worker_runs_without_the_library():
    record = burn("nvidia", env=standins(("NVIDIA H200", 1, 1, 0xFE, 140, 132, 90)))
    assert_no_energy(record, "")
    assert record["env"]["power_limit"] is None


@pytest.mark.parametrize(
    ("target", "gpu", "reason"),
    [
        ("nvidia", ("NVIDIA A100-SXM4-40GB", 1, 9, 1, 20, 42, 80), "MIG slice"),
        ("amd", ("AMD Instinct MI300X", "GPU-1", 1, 24, 38, 0x74A1, "gfx90a"), "partition"),
        ("amd", ("AMD Instinct MI250X", "GPU-1", 1, 64, 110, 0x7408, "gfx90a"), "two dies"),
    ],
)
def test_a_part_of_a_card_has_clocks_but_no_energy(target, gpu, reason):
    record = burn(target, gpus=[gpu])
    assert_no_energy(record, reason)
    assert record["env"]["clock_mhz"] == 1001


def machine(root, zones, cores=1, threads=1, unreadable=()):
    """Our CPUs are package 1, as the first of its `cores`. Package 0 is another job's."""
    others = [cpu for cpu in range(1023, 0, -1) if cpu not in CPUS]
    files = {"proc/meminfo": "MemAvailable: 9000000 kB"}
    places = [(cpu, 1, CPUS[0]) for cpu in CPUS] + [(others[0], 0, others[0])]
    for cpu, package, first in places + [(cpu, 1, cpu) for cpu in others[1:cores]]:
        files[f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id"] = package
        files[f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"] = first
    readable = [zone for zone in zones if zone not in unreadable]
    for zone, name in zones.items():
        files[f"sys/class/powercap/{zone}/name"] = name
        files[f"sys/class/powercap/{zone}/max_energy_range_uj"] = 49_999_999
    files |= {f"sys/class/powercap/{zone}/energy_uj": 0 for zone in readable}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{text}\n")
    return {"RIG_ROOT": str(root), "RIG_ZONES": " ".join(readable), "OMP_NUM_THREADS": str(threads)}


PACKAGES = {"intel-rapl:0": "package-0", "intel-rapl:1": "package-1"}
PARTS = {
    "intel-rapl:0:0": "dram",
    "intel-rapl:1:0": "core",
    "intel-rapl:1:1": "dram",
    "intel-rapl:10": "package-10",
    "intel-rapl:10:0": "dram",
    "intel-rapl:2": "psys",
    "intel-rapl-mmio:0": "package-1",
}


@pytest.mark.parametrize(
    ("zones", "watts", "method"),
    [
        (PACKAGES, 200, "powercap:package"),
        (PACKAGES | PARTS, 400, "powercap:package+powercap:dram"),
        ({f"intel-rapl:{die}": f"package-1-die-{die}" for die in (0, 1)}, 400, "powercap:package"),
    ],
)
def test_powercap_counts_the_jobs_package_and_its_memory(tmp_path, zones, watts, method):
    record = burn("cpu", env=machine(tmp_path, zones))
    assert_draws(record, watts)
    assert (record["energy"]["method"], record["env"]["sockets"]) == (method, 1)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"cores": 2}, "all its cores"),
        ({"threads": len(CPUS) + 1}, "all its cores"),
        ({"unreadable": ["intel-rapl:1"]}, "only root"),
        ({"zones": {}}, "no meter"),
    ],
)
def test_a_package_that_is_shared_or_unreadable_gives_no_energy(tmp_path, changes, reason):
    assert_no_energy(burn("cpu", env=machine(tmp_path, **{"zones": PACKAGES} | changes)), reason)


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_ranks_fill_a_package_together_and_count_it_once(tmp_path):
    record = burn("cpu", env=machine(tmp_path, PACKAGES, cores=2), ranks=2)
    assert_draws(record, 200)
    assert record["env"]["sockets"] == 1


def test_work_shared_with_the_cpu_needs_both_meters(tmp_path):
    hybrid = {"device": 1, "params": {"with_host": 1}}
    record = burn("nvidia", env=machine(tmp_path / "own", PACKAGES), **hybrid)
    assert_draws(record, 400 + 200)
    assert record["energy"]["method"] == "nvml+powercap:package"
    shared = machine(tmp_path / "shared", PACKAGES, cores=2)
    assert_no_energy(burn("nvidia", env=shared, **hybrid), "all its cores")


@pytest.mark.parametrize(("options", "joules"), [([], 1.4), (["--energy", "0"], None)])
def test_a_run_reaches_the_efficiency_view(tmp_path, options, joules):
    require_cuda()
    results = tmp_path / "results.jsonl"
    command = ["run", "burn", "--target", "nvidia", "--rounds", 1, "--output", results, *options]
    run(FOLDER / "offbench", *command, env=with_meters(GPUS["nvidia"]))
    assert read_lines(results)[0]["env"]["power_limit"] == 1000
    done = run(FOLDER / "offbench", "report", results, "--view", "efficiency", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (row["joules"], row["share_of_peak"]) == approx((joules, 1000 / 4800))
    assert row["gflops_per_watt"] == approx(joules and 10)
