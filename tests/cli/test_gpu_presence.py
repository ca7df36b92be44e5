"""A run uses the CPU only on request or where there is no GPU, and names a model that it lacks."""

import pytest

from tests.cli.site import column, gpu

NVIDIA, AMD, AMD_CHIPSET, INTEL, ASPEED = 0x10DE, 0x1002, 0x1022, 0x8086, 0x1A03
VGA, CONTROLLER_3D, DISPLAY, ACCELERATOR = 0x030000, 0x030200, 0x038000, 0x120000
AUDIO, USB, BRIDGE = 0x040300, 0x0C0330, 0x068000
H100 = {"0000:97:00.0": (NVIDIA, CONTROLLER_3D)}
RADEON = {"0000:03:00.0": (AMD, VGA), "0000:03:00.1": (AMD, AUDIO)}
RYZEN = {"0000:c1:00.0": (AMD, VGA), "0000:c1:00.3": (AMD_CHIPSET, USB)}
NODES = ["dev/nvidiactl", "dev/nvidia3"]
SLURM = {"SLURM_JOB_ID": "7"}
POD = {"KUBERNETES_SERVICE_HOST": "kubernetes"}
GPUS = [gpu(0, "GPU-a")]

# Files, PCI devices, environment, and the evidence that offbench names.
WITH_GPU = {
    "no driver": ([], H100, {}, "the PCI bus has 1 NVIDIA GPU(s)"),
    "device node": (NODES, {}, {}, "/dev/nvidia3 exists"),
    "hidden from CUDA": (NODES, H100, {"CUDA_VISIBLE_DEVICES": ""}, "/dev/nvidia3"),
    "WSL": (["dev/dxg", "usr/lib/wsl/lib/libcuda.so.1"], {}, {}, "/dev/dxg"),
    "MI210": ([], {"0000:43:00.0": (AMD, DISPLAY)}, {}, "1 AMD GPU"),
    "MI300": ([], {"0000:01:00.0": (AMD, ACCELERATOR)}, {}, "1 AMD GPU"),
    "discrete beside integrated": (["dev/kfd"], RADEON | RYZEN, {}, "/dev/kfd"),
    "Intel Max": ([], {"0000:29:00.0": (INTEL, DISPLAY)}, {}, "1 Intel GPU"),
    "container without --gpus": ([".dockerenv"], H100, {}, "1 NVIDIA GPU"),
    "container": ([], {}, {"NVIDIA_VISIBLE_DEVICES": "all"}, "NVIDIA_VISIBLE_DEVICES=all"),
    "GPU pod": (NODES, H100, POD, "/dev/nvidia3"),
    "Slurm list": ([], {}, SLURM | {"SLURM_JOB_GPUS": "0"}, "SLURM_JOB_GPUS=0"),
    "Slurm count": ([], {}, SLURM | {"SLURM_GPUS_ON_NODE": "10"}, "SLURM_GPUS_ON_NODE=10"),
    "Slurm type": ([], {}, SLURM | {"SLURM_GPUS": "a100:2"}, "SLURM_GPUS=a100:2"),
    "PBS": ([], {}, {"PBS_JOBID": "7", "CUDA_VISIBLE_DEVICES": "GPU-a"}, "DEVICES=GPU-a"),
}
WITHOUT_GPU = {
    "nothing": ([], {}, {}),
    "server console": ([], {"0000:02:00.0": (ASPEED, VGA), "0000:05:00.0": (NVIDIA, BRIDGE)}, {}),
    "Intel laptop": ([], {"0000:00:02.0": (INTEL, VGA), "0000:00:0b.0": (INTEL, ACCELERATOR)}, {}),
    "AMD laptop": (["dev/kfd"], RYZEN, {}),
    "older AMD laptop": (["dev/kfd"], {"0000:00:01.0": (AMD, VGA)}, {}),
    "WSL laptop": (["dev/dxg"], {}, {}),
    "variable in a profile": ([], {}, {"CUDA_VISIBLE_DEVICES": "0"}),
    "container without workers for it": ([".dockerenv"], RADEON, {}),
    "CPU pod": (["dev/nvidiactl"], H100, POD | {"NVIDIA_VISIBLE_DEVICES": "void"}),
    "Slurm CPU job": (NODES, H100, SLURM),
    "Slurm CPU job, stated": (
        NODES,
        H100,
        SLURM | {"CUDA_VISIBLE_DEVICES": "NoDevFiles", "SLURM_GPUS_ON_NODE": "0"},
    ),
}


@pytest.fixture
def broken(pair, monkeypatch):
    """CPU workers, and a GPU worker that cannot run."""
    for prefix in ("CUDA", "HIP", "ROCR"):
        monkeypatch.delenv(f"{prefix}_VISIBLE_DEVICES", raising=False)
    return pair.add("omp-clang-nvidia", devices=[], says={"unavailable": "driver too old"})


def get_workers(site, *options, **arguments):
    return sorted(set(column(site.matrix("alpha", *options, **arguments), "worker")))


@pytest.mark.parametrize("machine", WITH_GPU)
def test_a_gpu_that_no_worker_can_use_exits_4(broken, machine):
    files, pci, env, evidence = WITH_GPU[machine]
    done = broken.run("alpha", expect=4, env=broken.make_sysroot(*files, pci=pci) | env)
    assert evidence in done.stderr
    assert "omp-clang-nvidia: driver too old" in done.stderr
    assert not broken.output.exists()


@pytest.mark.parametrize("machine", WITHOUT_GPU)
def test_without_a_gpu_it_falls_back_to_the_cpu(broken, machine):
    files, pci, env = WITHOUT_GPU[machine]
    env = broken.make_sysroot(*files, pci=pci) | env
    assert get_workers(broken, env=env) == ["host-gcc-cpu", "omp-clang-cpu"]


def test_a_gpu_without_any_gpu_worker_exits_4(pair):
    done = pair.run("alpha", expect=4, env=pair.make_sysroot(pci=H100))
    assert "none is installed" in done.stderr


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--target=cpu", ["host-gcc-cpu", "omp-clang-cpu"]),
        ("--model=host", ["host-gcc-cpu"]),
        ("--model=host,omp", ["host-gcc-cpu", "omp-clang-cpu"]),
        ("--compiler=omp-clang-cpu", ["omp-clang-cpu"]),
    ],
)
def test_the_cpu_is_used_on_request(broken, option, expected):
    assert get_workers(broken, option, env=broken.make_sysroot(*NODES)) == expected


@pytest.mark.parametrize("option", ["--model=omp", "--model=cuda,omp", "--compiler=clang"])
def test_a_chosen_model_does_not_move_to_the_cpu_beside_a_usable_gpu(broken, option):
    done = broken.add("cuda-nvcc-nvidia", devices=GPUS).run("alpha", option, expect=4)
    assert "omp-clang-nvidia: driver too old" in done.stderr


def get_warnings(done):
    """The warnings before the first round, and in the last line."""
    lines = done.stderr.splitlines()
    first_round = next(index for index, line in enumerate(lines) if "round 1 of" in line)
    return [
        [line for line in part if "no ratio" in line] for part in (lines[:first_round], lines[-1:])
    ]


def test_a_missing_model_is_named_at_the_start_and_in_the_last_line(broken):
    first, last = get_warnings(broken.add("cuda-nvcc-nvidia", devices=GPUS).run("alpha"))
    assert first == last
    assert "lacks omp on nvidia (omp-clang-nvidia: driver too old)" in last[0]
    first, last = get_warnings(broken.add("omp-gcc-amd", devices=GPUS).run("alpha", "--target=amd"))
    assert first == last
    assert "lacks hip on amd (no worker is installed)" in last[0]


def test_a_model_whose_jobs_were_all_skipped_is_named_in_the_last_line(pair):
    pair.add("cuda-nvcc-nvidia", devices=GPUS).add("omp-clang-nvidia", [["exit", 4]], devices=GPUS)
    first, last = get_warnings(pair.run("alpha", expect=4))
    assert not first
    assert "lacks omp on nvidia (none of its jobs gave a result)" in last[0]


def test_a_complete_run_and_a_cpu_run_have_no_warning(pair):
    pair.add("cuda-nvcc-nvidia", devices=GPUS).add("omp-clang-nvidia", devices=GPUS)
    assert "no ratio" not in pair.run("alpha").stderr
    assert "no ratio" not in pair.run("alpha", "--model=host").stderr
