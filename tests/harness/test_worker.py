import os
import re
import statistics
import subprocess
from pathlib import Path

import pytest

from tests.benchmarks.faults import changed_worker
from tests.workers import check, describe, measure, worker

HOST, OMP = worker("host-gcc-cpu"), worker("omp-clang-cpu")
CPUS = sorted(os.sched_getaffinity(0))
each_model = pytest.mark.parametrize("program", [HOST, OMP], ids=["host", "omp"])


def under_limits(cpus=None, memory=None):
    """A command prefix under which the cgroup files, of either version, show these limits."""
    files = {}
    if cpus:
        quota = int(cpus * 100000)
        files |= {"cpu.max": f"{quota} 100000", "cpu/cpu.cfs_quota_us": quota}
        files |= {"cpu/cpu.cfs_period_us": 100000}
    if memory:
        files |= {"memory.max": memory, "memory/memory.limit_in_bytes": memory}
    writes = "".join(f"echo {text} >{name}; " for name, text in files.items())
    script = (
        f'mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir cpu memory; {writes}"$@"'
    )
    return ("unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh")


@each_model
def test_the_figure_is_the_work_over_the_median_sample(program):
    (record,) = measure(program, size=100_000, repetitions=7)
    assert len(record["samples"]) == 7
    assert record["device_kind"] == "cpu"
    expected = 24 * 100_000 / statistics.median(record["samples"]) / 1e9
    assert record["value"] == pytest.approx(expected, rel=1e-3)


@each_model
def test_an_empty_thread_count_is_unset(program, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    (empty,), (unset,) = measure(program, env={"OMP_NUM_THREADS": ""}), measure(program)
    assert (empty["status"], empty["resources"]) == ("ok", unset["resources"])


def test_a_busy_loop_on_the_workers_cpu_marks_the_record():
    pinned = ("taskset", "-c", str(CPUS[-1]))
    with subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"]) as busy_loop:
        try:
            (record,) = measure(HOST, before=pinned, size=2**21, repetitions=100)
        finally:
            busy_loop.kill()
    assert record["disturbed"].startswith("cpu ")
    assert record["lost_cpu_share"] > 0.25


@each_model
def test_threads_follow_affinity_and_are_then_pinned(program):
    (record,) = measure(program, before=("taskset", "-c", CPUS[-1]))
    assert record["resources"] == {"nodes": 1, "threads": 1}
    assert record["tuning"]["pinned"]


@each_model
def test_threads_follow_a_quota_and_are_then_not_pinned(program):
    (record,) = measure(program, before=under_limits(cpus=min(1.5, len(CPUS) - 0.5)))
    assert record["resources"] == {"nodes": 1, "threads": 1}
    assert not record["tuning"]["pinned"]


@each_model
@pytest.mark.parametrize("variant", ["plain", "tuned"])
def test_no_team_is_larger_than_the_record_says(program, variant):
    shown = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "team of %N"}
    request = {"benchmark": "stream", "size": 1000, "variant": variant, "params": {"threads": 1}}
    assert set(re.findall(r"team of (\d+)", check(program, env=shown, **request))) <= {"1"}


def test_more_threads_than_cpus_is_recorded():
    (record,) = measure(HOST, env={"OMP_NUM_THREADS": str(len(CPUS) + 1)})
    assert record["resources"] == {"nodes": 1, "threads": len(CPUS) + 1, "oversubscribed": True}
    assert not record["tuning"]["pinned"]


def test_ranks_divide_the_cores():
    cores = measure(HOST)[0]["resources"]["threads"]
    (record,) = measure(HOST, ranks=2, kernels=["dot"])
    assert record["resources"]["threads"] == max(1, cores // 2)
    assert "MPI" in record["env"]["mpi"]
    assert record["phases"]["reduction"] > 0


@each_model
def test_ranks_that_the_runtime_would_pin_to_one_core_are_refused(program):
    (record,) = measure(program, ranks=2, env={"OMP_PLACES": "cores"}, expect=4)
    assert "same core" in record["reason"]


def test_disabled_offload_is_no_device():
    disabled = {"OMP_TARGET_OFFLOAD": "DISABLED"}
    assert describe(OMP, env=disabled)["devices"] == []
    (record,) = measure(OMP, env=disabled, expect=4)
    assert record["status"] == "skipped"
    assert "OMP_TARGET_OFFLOAD" in record["reason"]


@pytest.mark.parametrize("size", [2**40, 2**63 - 1])
def test_an_impossible_size_is_refused_by_every_benchmark_that_stores_it(size):
    for benchmark, kernel in (("stream", "triad"), ("jacobi", "jacobi")):
        (record,) = measure(HOST, benchmark=benchmark, kernels=[kernel], size=size, expect=4)
        assert re.search(r"needs \S+ GB of host memory, and \S+ GB is free", record["reason"])


def test_a_container_memory_limit_counts():
    (record,) = measure(HOST, size=2**25, before=under_limits(memory=500_000_000), expect=4)
    assert "0.5 GB is free" in record["reason"]


@pytest.mark.parametrize(
    "wrong",
    [{"params": {"team": 2}}, {"params": {"memory": "shared"}}, {"size": 0}, {"kernels": ["tri"]}],
)
def test_a_wrong_request_exits_2(wrong):
    assert measure(HOST, expect=2, **wrong)[0]["reason"]


def free_bytes():
    return 1024 * int(re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())[1])


@pytest.mark.skipif(free_bytes() < 18e9, reason="needs 18 GB of free memory")
def test_sizes_past_two_to_the_31(tmp_path):
    """With b and c as one array, so that it fits a small machine."""
    shared = {
        "3.0 * sizeof(real)": "2.0 * sizeof(real)",
        "stream->c = job_buffer(job, job->memory, bytes)": "stream->c = stream->b",
        ">> (32 - INPUT_BITS)": "% (1U << INPUT_BITS)",
    }
    program = changed_worker(tmp_path, "stream", "stream.c", shared, bits=32, optimise="-O3")
    request = {"size": 2**31 + 1001, "precision": "f32", "repetitions": 1}
    records = measure(program, variant="tuned", kernels=["triad", "dot"], **request)
    records += measure(program, variant="plain", kernels=["dot"], **request)
    assert [record["status"] for record in records] == ["ok"] * 3
