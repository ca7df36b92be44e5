"""OpenACC and GCC's OpenMP: linked for NVIDIA, with OpenACC's kernels checked on the host."""

import re

import pytest

from tests.benchmarks.test_checks import checked_benchmarks
from tests.frameworks.test_frameworks import BENCHMARKS
from tests.gpu.machine_code import list_binaries, tool
from tests.gpu.support import NO_GPUS, require_cuda, standins
from tests.gpu.test_identity import A100
from tests.programs import TEST_BIN
from tests.workers import check, describe, measure, worker

ACC_ON_HOST = TEST_BIN / "acc-on-host"
each_worker = pytest.mark.parametrize("name", ["acc-gcc-nvidia", "omp-gcc-nvidia"])


def read_kernel_ptx(name):
    """The PTX of the worker's own target regions, by the name of the module that holds it."""
    return {
        path.stem: ptx
        for path in list_binaries(worker(name))
        for ptx in re.findall(rb"// BEGIN PREAMBLE[^\0]*", path.read_bytes())
        if b"$_omp_fn$" in ptx
    }


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_openacc_kernels_are_right_on_the_host(ranks):
    assert checked_benchmarks(check(ACC_ON_HOST, ranks=ranks)) >= BENCHMARKS


def test_openacc_on_the_host_makes_no_record():
    assert "value" not in measure(ACC_ON_HOST, expect=4)[0]


@each_worker
def test_a_worker_holds_ptx_that_nvidias_assembler_takes(name, tmp_path):
    require_cuda()
    (claimed,) = re.findall(r"sm_\d+", describe(worker(name), env=NO_GPUS)["flags"])
    programs = read_kernel_ptx(name)
    assert programs.keys() >= BENCHMARKS
    for kernels in programs.values():
        assert re.search(rf"\.target\s+{claimed}".encode(), kernels)
        (tmp_path / "kernels.ptx").write_bytes(kernels)
        options = "--compile-only", "--opt-level=0", "--gpu-name=sm_80"
        tool("ptxas", *options, "--output-file", tmp_path / "kernels.o", tmp_path / "kernels.ptx")


@each_worker
def test_no_benchmark_shares_a_device_image_with_another(name):
    """The driver gives each kernel of GCC's the registers of the largest one in its image."""
    programs = read_kernel_ptx(name)
    assert [key for key, ptx in programs.items() if b"rsqrt" in ptx or b"sqrt.rn" in ptx] == [
        "nbody"
    ]


@each_worker
def test_a_gpu_that_the_runtime_cannot_use_is_not_replaced_by_the_host(name, tmp_path):
    """The stand-in driver shows a card, but GCC's runtime cannot load its plugin."""
    require_cuda()
    (tmp_path / "libgomp-plugin-nvptx.so.1").touch()
    env = standins(A100) | {"ACC_DEVICE_TYPE": "host"}
    env["LD_LIBRARY_PATH"] += f":{tmp_path}"
    (record,) = measure(worker(name), env=env, expect=4)
    assert record["status"] == "skipped" and "value" not in record
