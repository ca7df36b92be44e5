"""Kokkos, RAJA and OCCA on the CPU. Only Kokkos is packaged; the others need their *_ROOT."""

import json
import re

import pytest

from tests.benchmarks.test_checks import checked_benchmarks
from tests.programs import BIN, BUILD, ROOT, offbench, run
from tests.workers import check, describe, measure

BENCHMARKS = {"stream", "pi", "jacobi", "nbody"}
each_model = pytest.mark.parametrize("model", ["kokkos", "raja", "occa"])


def cpu_worker(model):
    found = sorted(BIN.glob(f"offbench-worker-{model}-*-cpu"))
    if not found and model != "kokkos":
        pytest.skip(f"{model} is not packaged: build with {model.upper()}_ROOT")
    return found[0]


@each_model
@pytest.mark.parametrize("ranks", [2, 3])
def test_every_kernel_is_right_over_ranks(model, ranks):
    assert checked_benchmarks(check(cpu_worker(model), ranks=ranks)) >= BENCHMARKS


@each_model
@pytest.mark.parametrize(
    "work",
    [
        {"benchmark": "stream", "kernels": ["dot"], "size": 100_003},
        {"benchmark": "pi", "size": 100_003},
    ],
    ids=lambda work: work["benchmark"],
)
def test_a_sum_of_several_runs_is_right(model, work):
    assert ", 0 wrong" in check(cpu_worker(model), variant="plain", **work)


@each_model
def test_a_record_names_the_library_and_the_threads_that_really_ran(model):
    worker = cpu_worker(model)
    threads = {"serial": 1, "openmp": 3}[describe(worker)["backend"]]
    (record,) = measure(worker, env={"OMP_NUM_THREADS": "3"})
    assert re.fullmatch(rf"{model} \d+\.\d+\.\d+", record["env"]["runtime"], re.I)
    assert (record["device_kind"], record["resources"]["threads"]) == ("cpu", threads)


@each_model
def test_a_shape_that_would_be_ignored_is_refused(model):
    (record,) = measure(cpu_worker(model), params={"teams": 2}, expect=2)
    assert "teams" in record["reason"]


def kokkos_ratios(output, *options, env=None):
    small = "stream", "--kernel=triad", "--variant=plain", "--size=1000", "--repetitions=3"
    models = "--model=host,kokkos", "--target=cpu", "--rounds=1", "--output", output
    offbench("run", *small, *models, *options, env=env)
    rows = json.loads(offbench("report", output, "--view=compare", "--format=json").stdout)
    return [row["ratio"] for row in rows if row["kernel"] == "triad" and row["ratio"]]


def test_a_serial_back_end_is_compared_only_with_one_thread(tmp_path):
    is_threaded = describe(cpu_worker("kokkos"))["backend"] == "openmp"
    assert len(kokkos_ratios(tmp_path / "two", env={"OMP_NUM_THREADS": "2"})) == is_threaded
    assert len(kokkos_ratios(tmp_path / "one", "--set=threads=1")) == 1


@pytest.mark.parametrize("variant", ["plain", "tuned"])
def test_occa_times_its_jit_apart_and_writes_only_to_its_cache(variant, tmp_path):
    env = {"HOME": "/dev/null", "TMPDIR": str(tmp_path), "OCCA_CACHE_DIR": "", "OCCA_CXX": "false"}
    env["OCCA_DIR"] = "/nonexistent"  # as when OCCA's source has been deleted
    (record,) = measure(cpu_worker("occa"), kernels=["dot"], variant=variant, env=env)
    assert 0 < record["jit"]["cached_seconds"] < record["jit"]["cold_seconds"]
    assert min(record["samples"]) < record["jit"]["cold_seconds"] < record["first_run_seconds"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("folder", ["/dev/null/cache", "/tmp/two words"])
def test_occa_says_when_it_has_nowhere_for_a_cache(folder):
    (record,) = measure(cpu_worker("occa"), env={"OCCA_CACHE_DIR": folder}, expect=4)
    assert folder in record["reason"]


def make_workers(*settings, **options):
    arguments = "-C", ROOT, "-n", f"BUILD={BUILD}/tests/settings", "workers", "WORKERS="
    return run("make", *arguments, *settings, env={"MAKEFLAGS": ""}, **options)


def test_make_says_which_libraries_are_absent():
    said = make_workers("KOKKOS_ROOT=", "RAJA_ROOT=", "OCCA_ROOT=").stdout
    assert set(re.findall(r"no installed copy \((\w+)_ROOT\)", said)) == {"KOKKOS", "RAJA", "OCCA"}


def test_make_refuses_a_folder_without_the_library(tmp_path):
    assert "RAJA_ROOT: there is no" in make_workers(f"RAJA_ROOT={tmp_path}", expect=2).stderr
