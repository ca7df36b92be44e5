"""What the GPU tests share."""

from tests.programs import BIN, TEST_BIN, require_conda_package

GPU_TESTS = TEST_BIN / "gpu"
EMULATED = {
    "cuda": GPU_TESTS / "offbench-worker-cuda-emulated-nvidia",
    "hip": GPU_TESTS / "offbench-worker-hip-emulated-amd",
}
GPU_WORKERS = sorted([*BIN.glob("offbench-worker-*-nvidia"), *BIN.glob("offbench-worker-*-amd")])
# Makes the drivers show nothing, even on a machine with GPUs.
NO_GPUS = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}


def require_cuda():
    """NVIDIA's fake driver, most of its workers and the tools that read them need a toolkit."""
    require_conda_package("CUDA", is_present=(BIN / "offbench-worker-cuda-nvcc12-nvidia").exists())


def short_name(worker):
    return worker.name.removeprefix("offbench-worker-")


def standins(*gpus):
    """The environment in which the stand-in drivers show these GPUs, each a tuple of fields."""
    return {
        "LD_LIBRARY_PATH": str(GPU_TESTS / "drivers"),
        "STANDIN_GPUS": ";".join("|".join(map(str, gpu)) for gpu in gpus),
    }
