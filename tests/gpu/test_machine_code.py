"""What the compilers made of every kernel, for every GPU."""

import re

import pytest

from tests.gpu.machine_code import (
    AMD,
    NVIDIA,
    atomics,
    images,
    list_binaries,
    local_bytes,
    openmp_regions,
    registers,
    wide_accesses,
)
from tests.gpu.support import GPU_WORKERS, NO_GPUS, require_cuda, short_name
from tests.programs import BUILD
from tests.workers import describe
from tests.workers import worker as find_worker

# GCC's workers hold PTX, and a framework's kernels are its own affair: see tests/frameworks.
OPENMP = [worker for worker in GPU_WORKERS if short_name(worker).startswith("omp-clang")]
NATIVE = [worker for worker in GPU_WORKERS if short_name(worker).startswith(("cuda", "hip"))]


def saved_images(worker, folder, holding=b""):
    saved = []
    for index, image in enumerate(images(worker)):
        if holding in image.code:
            saved.append((image.machine, folder / f"{index}.elf"))
            saved[-1][1].write_bytes(image.code)
    assert saved
    return saved


def test_every_gpu_worker_is_built():
    require_cuda()
    assert {short_name(worker) for worker in GPU_WORKERS} >= {
        "cuda-nvcc12-nvidia",
        "cuda-nvcc13-nvidia",
        "hip-hipcc-amd",
        "omp-clang-nvidia",
        "omp-clang-amd",
        "omp-clangusm-nvidia",
        "omp-clangusm-amd",
    }


@pytest.mark.parametrize("worker", OPENMP + NATIVE, ids=short_name)
def test_a_worker_holds_code_for_its_gpus_and_none_for_offload_to_a_cpu(worker):
    found = images(worker)
    assert {image.machine for image in found} == {AMD if worker.name.endswith("amd") else NVIDIA}
    claimed = re.findall(r"sm_\d+|gfx\w+", describe(worker, env=NO_GPUS)["flags"])
    assert claimed
    for architecture in claimed:
        assert any(image.is_for(architecture) for image in found), architecture


@pytest.mark.parametrize("worker", OPENMP + NATIVE, ids=short_name)
def test_no_kernel_spills_or_keeps_an_array_in_local_memory(worker, tmp_path):
    for machine, path in saved_images(worker, tmp_path):
        kernels = local_bytes(machine, path)
        assert kernels
        assert {name: size for name, size in kernels.items() if size} == {}


@pytest.mark.parametrize("worker", NATIVE, ids=short_name)
def test_tuned_stream_has_several_16_byte_loads_in_flight(worker, tmp_path):
    arrays_read = {"0": 1, "1": 1, "2": 2, "3": 2, "5": 3, None: 2}  # by enum stream_kernel
    for machine, path in saved_images(worker, tmp_path, holding=b"stream_arrays"):
        kernels = wide_accesses(machine, path)
        tuned = {name: accesses for name, accesses in kernels.items() if "tuned" in name}
        assert len(tuned) >= len(arrays_read)
        for name, accesses in tuned.items():
            kernel, depth = re.search(r"(?:stream_kernel(\d)E)?Li(\d)E", name).groups()
            loads = arrays_read[kernel] * int(depth)
            assert accesses.count("L") == loads, name
            assert accesses.count("S") == (int(depth) if kernel else 0), name
            assert accesses.startswith("L" * min(loads, 4)), name


@pytest.mark.parametrize("worker", OPENMP, ids=short_name)
def test_no_target_region_is_in_generic_mode(worker, tmp_path):
    """Even one that the optimiser converts changes the code of every reduction in the program."""
    for _, path in saved_images(worker, tmp_path):
        regions = openmp_regions(path)
        assert regions
        assert [name for name, region in regions.items() if not region.is_spmd] == []


def regions_of(worker, benchmark, function=""):
    """Benchmarks' regions have like names, so these are taken from one's objects."""
    objects = (BUILD / "obj" / short_name(worker)).glob(f"*/{benchmark}/omp.c.o")
    pattern = rf"__omp_offloading_\w+?_{function}\w*?_l\d+(?:_\d+)?(?=\0)".encode()
    return {name.decode() for it in objects for name in re.findall(pattern, it.read_bytes())}


@pytest.mark.parametrize("worker", [it for it in OPENMP if "nvidia" in it.name], ids=short_name)
def test_the_largest_team_of_each_region_has_the_registers_that_it_needs(worker, tmp_path):
    """Otherwise LLVM launches a smaller one, and the record would state the larger."""
    largest = dict.fromkeys(regions_of(worker, "*", "tuned"), 512)
    largest |= dict.fromkeys(regions_of(worker, "nbody") | regions_of(worker, "jacobi"), 256)
    for _, path in saved_images(worker, tmp_path):
        used = registers(path)
        for name, region in openmp_regions(path).items():
            assert used[name] * (region.thread_limit or largest.get(name, 1024)) <= 1 << 16, name


@pytest.mark.parametrize(
    ("name", "kernel"), [("hip-hipcc-amd", b"tuned_sum"), ("omp-clang-amd", b"sum_in_strips")]
)
def test_nbody_on_amd_has_hardware_atomics_where_its_records_say_so(name, kernel, tmp_path):
    found = [atomics(path) for _, path in saved_images(find_worker(name), tmp_path, holding=kernel)]
    is_claimed = any(
        b"hardware-atomics" in it.read_bytes() for it in list_binaries(find_worker(name))
    )
    assert is_claimed or name.startswith("omp")
    assert (set.union(*found) == {"add_f32", "add_f64"}) == is_claimed


@pytest.mark.parametrize("worker", OPENMP, ids=short_name)
def test_openmps_tuned_stream_has_several_16_byte_loads_in_flight(worker, tmp_path):
    regions = regions_of(worker, "stream", "tuned")
    for machine, path in saved_images(worker, tmp_path, holding=b"tuned_4_streaming"):
        kernels = wide_accesses(machine, path)
        tuned = {name: kernels[name] for name in regions & kernels.keys()}
        assert len(tuned) == 48  # six kernels, two precisions and four strategies
        for name, accesses in tuned.items():
            assert accesses.startswith("L" * int(re.search(r"tuned_(\d)", name)[1])), name
