import json

import pytest

from tests.cli.site import ALPHA, CPU, benchmark, gpu
from tests.programs import BIN, read_lines


def findings(site, expect=0, env=None):
    env = {"PATH": str(site.bin)} | (env or {})
    done = site.offbench("doctor", "--format=json", expect=expect, env=env)
    return {row["name"]: row for row in json.loads(done.stdout)}, done.stderr


def test_it_shows_what_is_there_and_advises_on_the_rest(site):
    site.add("cuda-nvcc-nvidia", devices=[gpu(0, "GPU-a", driver="580.65")])
    site.add("omp-clang-nvidia", devices=[], says={"unavailable": "no code for this card"})
    for name in "omp-clang-amd", "omp-usm-amd":
        site.add(name, devices=[], says={"unavailable": "no /dev/kfd; pass it in"})
    (site.bin / "hipcc").touch(0o755)
    rows, said = findings(site)
    assert rows["cuda for nvidia"]["found"] == "nvcc 1.0"
    assert (rows["NVIDIA driver"]["found"], rows["nvidia 0"]["found"]) == ("580.65", "Test GPU")
    assert rows["omp-clang-nvidia"]["advice"] == "no code for this card"
    assert rows["amd"]["advice"] == "no /dev/kfd; pass it in"
    assert rows["hip for amd"]["found"] == str(site.bin / "hipcc")
    assert "HIPCC" in rows["hip for amd"]["advice"]
    assert "--launcher" in rows["launcher"]["advice"]
    assert all((row["state"] == "ok") == (not row["advice"]) for row in rows.values())
    assert "will measure cuda on a GPU" in said
    assert "no omp worker can run on nvidia" in said


def test_a_card_without_a_driver_is_told_from_no_card(site):
    site.add("omp-clang-cpu", devices=[CPU | {"index": index} for index in range(4)])
    rows, said = findings(site)
    assert "shows no NVIDIA GPU" in rows["NVIDIA driver"]["advice"]
    assert [name for name in rows if name.startswith("cpu")] == ["cpu 0"]
    assert "will measure omp on the CPU" in said
    machine = site.make_sysroot(pci={"0000:97:00.0": (0x10DE, 0x030200)})
    rows, said = findings(site, expect=4, env=machine)
    assert "has 1 NVIDIA GPU(s), but there is no /dev/nvidia0" in rows["NVIDIA driver"]["advice"]
    assert "shows no AMD GPU" in rows["AMD driver"]["advice"]
    assert "no worker can use it" in said


def test_each_worker_runs_one_checked_kernel_on_its_device(site):
    stream = benchmark("stream", ["copy", "dot"])
    site.add("omp-clang-nvidia", devices=[gpu(0, "GPU-a")], benchmarks=[ALPHA, stream])
    rows, _ = findings(site.add("host-gcc-cpu"))
    assert rows["omp-clang-nvidia"]["found"] == "stream copy passed on Test GPU"
    assert rows["host-gcc-cpu"]["found"] == "alpha one passed on Test CPU"
    request = {"benchmark": "stream", "kernels": ["copy"], "variant": "tuned", "precision": "f64"}
    assert read_lines(site.bin / "checks")[1]["request"] == request | {"size": 1000, "device": 0}


@pytest.mark.parametrize(
    ("steps", "state", "cause"),
    [
        ([["send", {"kernel": "one", "status": "failed", "reason": "got 1"}]], "failed", "got 1"),
        ([["send", {"status": "skipped", "reason": "no code"}], ["exit", 4]], "missing", "no code"),
        ([["stderr", "bad image\noffload failed\n"], ["signal", "SIGKILL"]], "failed", "bad image"),
    ],
)
def test_a_worker_that_sees_a_gpu_and_cannot_use_it_is_named_with_the_cause(
    pair, steps, state, cause
):
    pair.add("omp-clang-nvidia", devices=[gpu(0, "GPU-a")], on_check={"alpha": steps})
    rows, said = findings(pair, expect=4)
    assert rows["omp-clang-nvidia"]["state"] == state
    assert cause in rows["omp-clang-nvidia"]["advice"]
    assert "will measure" not in said
    pair.add("cuda-nvcc-nvidia", devices=[gpu(0, "GPU-a")])
    assert "will measure cuda on a GPU" in findings(pair, expect=3 if state == "failed" else 0)[1]


def test_it_still_advises_when_nothing_can_run(site):
    assert "CC=" in findings(site, expect=4)[0]["host for cpu"]["advice"]
    site.add("host-gcc-cpu", on_describe=[["stderr", "libx.so is missing"], ["exit", 127]])
    assert "libx.so is missing" in findings(site, expect=4)[0]["cpu"]["advice"]


def test_a_real_worker_passes(site):
    (site.bin / "offbench-worker-host-gcc-cpu").symlink_to(BIN / "offbench-worker-host-gcc-cpu")
    assert findings(site)[0]["host-gcc-cpu"]["found"].startswith("stream copy passed on ")
