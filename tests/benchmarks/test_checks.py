"""Every benchmark's own check, on every worker that runs without a GPU."""

import re
import shutil
from collections import Counter

import pytest

from tests.programs import BIN, BUILD, TEST_BIN, run
from tests.workers import check, describe, measure, worker

CPU_WORKERS = sorted(BIN.glob("offbench-worker-*-cpu"))


def checked_benchmarks(output):
    return {line.split()[1] for line in output.splitlines() if line.startswith("ok ")}


def assert_all_checked(program, ranks=1):
    expected = {
        benchmark["name"]
        for benchmark in describe(program)["benchmarks"]
        if benchmark["min_ranks"] <= ranks <= (benchmark["max_ranks"] or ranks)
    }
    assert checked_benchmarks(check(program, ranks=ranks)) == expected


CHECK_METHODS = {"amr": "replay", "nbody": "replay", "pi": "tolerance"} | dict.fromkeys(
    ["comm", "jacobi", "launch", "peak", "stream", "transfer"], "exact"
)


def test_every_benchmark_states_that_its_check_detects_a_lost_term():
    program = worker("omp-clang-cpu")
    benchmarks = describe(program)["benchmarks"]
    assert {benchmark["name"] for benchmark in benchmarks} == set(CHECK_METHODS)
    for benchmark in benchmarks:
        name = benchmark["name"]
        request = {
            "benchmark": name,
            "kernels": [kernel["name"] for kernel in benchmark["kernels"]],
            "variant": benchmark["variants"][0],
            "ranks": max(1, benchmark["min_ranks"]),
            "params": {"steps": 2} if name == "amr" else {},
        }
        for record in measure(program, size=256, repetitions=1, **request):
            assert record["check"] == {"method": CHECK_METHODS[name], "detects_lost_term": True}


def test_no_two_target_regions_share_a_name():
    """The linker would keep one of them, and run it for every precision and instruction set."""
    symbols = run("nm", *BUILD.glob("obj/omp-clang-cpu/*/*/omp.c.o")).stdout
    regions = Counter(re.findall(r"__omp_offloading_\w+(?=\.region_id)", symbols))
    assert regions
    assert not [name for name, count in regions.items() if count > 1], "name it with UNIQUE()"


@pytest.mark.parametrize("program", CPU_WORKERS, ids=lambda path: path.name)
def test_every_kernel_is_right_at_awkward_sizes(program):
    assert_all_checked(program)


def test_openmp_kernels_written_for_gpus_are_right():
    assert_all_checked(TEST_BIN / "omp-gpu-kernels")


@pytest.mark.parametrize("ranks", [2, 3, 4, 7])
@pytest.mark.parametrize("name", ["host-gcc-cpu", "omp-clang-cpu"])
def test_every_kernel_is_right_over_ranks(name, ranks):
    assert_all_checked(worker(name), ranks)


@pytest.mark.parametrize("threads", [1, 3, 7])
@pytest.mark.parametrize("name", ["host-gcc-cpu", "omp-clang-cpu"])
def test_every_kernel_is_right_on_any_number_of_threads(name, threads):
    assert ", 0 wrong" in check(worker(name), params={"threads": threads}, variant="tuned")


@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user on x86-64")
@pytest.mark.parametrize(("cpu", "isas"), [("Nehalem", {"sse2"}), ("Haswell", {"sse2", "avx2"})])
def test_one_binary_runs_on_older_processors(cpu, isas):
    request = '{"benchmark": "stream", "size": 1000}'
    output = run("qemu-x86_64", "-cpu", cpu, worker("host-gcc-cpu"), "check", request).stdout
    assert {line.split()[-1] for line in output.splitlines() if line.startswith("ok ")} == isas
