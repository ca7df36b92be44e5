"""`make config`: a compiler and a toolkit that cannot work together are left out, with a reason."""

import re
import shutil
from pathlib import Path

import pytest

from tests.gpu.support import require_cuda
from tests.programs import ROOT, TEST_BIN, run

CLANG = shutil.which("clang-19")
OFFLOAD_GCC = "/usr/bin/gcc"


@pytest.fixture(scope="module")
def cuda_roots():
    """The toolkits that the build used, by major version."""
    require_cuda()
    directories = map(Path, (TEST_BIN / "gpu/tools").read_text().split())
    return {
        int(re.search(r"release (\d+)", run(directory / "nvcc", "--version").stdout)[1]): (
            directory.parent
        )
        for directory in directories
        if (directory / "nvcc").exists()
    }


@pytest.fixture
def configure(tmp_path):
    """Returns the workers that make would build with these settings, and what it left out."""

    def run_config(*settings):
        arguments = "-s", "-C", ROOT, f"BUILD={tmp_path}/build", "KOKKOS_ROOT=", "config"
        output = run("make", *arguments, *settings, env={"MAKEFLAGS": ""}).stdout
        workers = re.search(r"^Workers:(.*)", output, re.M)[1].split()
        return set(workers), "\n".join(re.findall(r"^Not built: (.*)", output, re.M))

    return run_config


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def wrap_with_version(path, compiler, version):
    """A compiler that claims another version, and so another installation."""
    cases = f"*-dumpversion*) echo {version};; -print-file-name=include) echo {path};;"
    return write_script(path, f'case "$*" in {cases} *) exec {compiler} "$@";; esac')


def test_cuda_13_alone_gives_cuda_and_gccs_omp_but_no_clang_worker_that_cannot_start(
    configure, cuda_roots
):
    workers, omitted = configure("TARGETS=nvidia", f"CLANG={CLANG}", f"CUDA_ROOTS={cuda_roots[13]}")
    assert workers == {"cuda-nvcc13-nvidia", "omp-gcc-nvidia", "acc-gcc-nvidia"}
    assert re.search(r"clang 19\..*cannot load CUDA 13's code", omitted)


def test_an_old_clang_takes_cuda_12_wherever_it_is_listed(configure, cuda_roots):
    roots = f"CUDA_ROOTS={cuda_roots[13]} {cuda_roots[12]}"
    workers, _ = configure("TARGETS=nvidia", f"CLANG={CLANG}", "GCC=", roots)
    assert workers >= {"cuda-nvcc12-nvidia", "cuda-nvcc13-nvidia", "omp-clang-nvidia"}


def test_nvcc_without_a_host_compiler_that_it_accepts_is_left_out(configure, cuda_roots, tmp_path):
    too_new = wrap_with_version(tmp_path / "g++", "/usr/bin/g++ -U__GNUC__ -D__GNUC__=99", "99.1.0")
    settings = "TARGETS=nvidia", f"CLANG={CLANG}", "GCC=", f"CUDA_ROOTS={cuda_roots[12]}"
    workers, omitted = configure(*settings, f"NVCC_CCBIN={too_new}")
    assert workers == {"omp-clang-nvidia", "omp-clangusm-nvidia"}
    assert re.search("no usable host compiler.*unsupported GNU version", omitted)
    assert "cuda-nvcc12-nvidia" in configure(*settings, f"NVCC_CCBIN={too_new} /usr/bin/g++")[0]


def test_device_libraries_that_clang_cannot_read_are_left_out(configure, tmp_path):
    patterns = "*/amdgcn/bitcode", "llvm-*/lib/clang/*/amdgcn/bitcode"
    readable = next(path for pattern in patterns for path in Path("/usr/lib").glob(pattern))
    unreadable = shutil.copytree(readable, tmp_path / "bitcode")
    (unreadable / "ocml.bc").write_bytes(b"BC\xc0\xde from a later LLVM")
    settings = "TARGETS=amd", f"CLANG={CLANG}", "GCC="
    workers, omitted = configure(*settings, f"ROCM_BITCODE={unreadable}")
    assert workers == {"hip-hipcc-amd"}
    assert re.search(rf"with {unreadable}: .*ocml\.bc", omitted)
    assert "omp-clang-amd" in configure(*settings, f"ROCM_BITCODE={unreadable} {readable}")[0]


def test_a_clang_without_a_device_runtime_keeps_its_cpu_workers(configure, cuda_roots, tmp_path):
    refusal = "*offload-arch*) echo 'clang: error: no library libomptarget-nvptx.bc' >&2; exit 1;;"
    clang = write_script(tmp_path / "clang", f'case "$*" in {refusal} esac; exec {CLANG} "$@"')
    workers, omitted = configure(f"CLANG={clang}", "GCC=", f"CUDA_ROOTS={cuda_roots[12]}")
    assert {name for name in workers if name.startswith("omp-clang-")} == {"omp-clang-cpu"}
    assert "no library libomptarget-nvptx.bc" in omitted


def test_each_version_of_a_compiler_gives_workers_and_the_newest_has_the_plain_name(
    configure, tmp_path
):
    clangs = [wrap_with_version(tmp_path / f"clang-{n}", CLANG, f"{n}.1.0") for n in (18, 30)]
    gcc = wrap_with_version(tmp_path / "gcc-30", OFFLOAD_GCC, "30.1.0")
    settings = f"CLANG={CLANG} {clangs[0]} {clangs[1]}", f"GCC={OFFLOAD_GCC} {gcc}", "CUDA_ROOTS="
    workers, omitted = configure("TARGETS=cpu nvidia", *settings)
    major = run(OFFLOAD_GCC, "-dumpversion").stdout.strip()
    assert workers >= {"omp-clang-cpu", "omp-clang19-cpu", "host-clang-cpu", "host-clang19-cpu"}
    assert workers >= {"omp-gcc-nvidia", f"omp-gcc{major}-nvidia", f"acc-gcc{major}-nvidia"}
    assert re.search(r"clang 18\.1\.0.*versions before 19", omitted)


def test_a_gcc_without_an_offload_compiler_says_so(configure, tmp_path):
    hidden = "-print-prog-name=accel/*) echo mkoffload; exit;;"
    gcc = write_script(tmp_path / "gcc", f'case "$1" in {hidden} esac; exec {OFFLOAD_GCC} "$@"')
    workers, omitted = configure("TARGETS=nvidia", f"GCC={gcc}", "CLANG=", "CUDA_ROOTS=")
    assert workers == set()
    assert "no offload compiler for nvptx-none" in omitted


def test_amdclang_is_found_beside_hipcc(configure, tmp_path):
    hipcc = write_script(tmp_path / "rocm/bin/hipcc", "echo 'error: no such GPU' >&2; exit 1")
    write_script(tmp_path / "rocm/bin/amdclang", f'exec {CLANG} -nogpulib -fsyntax-only "$@"')
    workers, omitted = configure("TARGETS=amd", f"HIPCC={hipcc}", "CLANG=", "GCC=")
    assert workers == {"omp-amdclang-amd"}
    assert f"hip from {hipcc}: no such GPU" in omitted


def test_an_old_build_compiler_is_refused_except_by_goals_that_compile_nothing(tmp_path):
    old = write_script(tmp_path / "gcc", "echo __clang__ 15 . 2 . 0")
    make = "make", "-C", ROOT, f"BUILD={tmp_path}/build", f"CC={old}", "TARGETS="
    assert re.search("GCC 16 or later, but .* is GCC 15.2.0", run(*make, expect=2).stderr)
    assert "make config" in run(*make, "help").stdout
