"""Every benchmark's CUDA and HIP source, run on the CPU; and proof that the emulation can fail."""

import json

import pytest

from tests import workers
from tests.gpu.support import EMULATED, GPU_TESTS
from tests.programs import ROOT, run

BENCHMARKS = sorted({path.parent.name for path in ROOT.glob("bench/benchmarks/*/gpu*.cu")})

each_model = pytest.mark.parametrize("model", EMULATED)


def check(model, request, env=None):
    """The fields of each line for a kernel that passed, which all must."""
    output = workers.check(EMULATED[model], env=env, **request)
    return [line.split() for line in output.splitlines() if line.startswith("ok ")]


@each_model
@pytest.mark.parametrize("name", BENCHMARKS)
def test_every_kernel_passes_its_own_check(model, name):
    (benchmark,) = [
        it for it in workers.describe(EMULATED[model])["benchmarks"] if it["name"] == name
    ]
    passed = check(model, {"benchmark": name})
    assert {line[2] for line in passed} == {kernel["name"] for kernel in benchmark["kernels"]}
    assert {line[3] for line in passed} == set(benchmark["variants"])
    assert {line[4] for line in passed} == set(benchmark["precisions"])


@each_model
def test_tuned_stream_at_the_edges_of_its_tiles(model):
    for size in (63, 64 * 16 - 1, 64 * 16, 3 * 64 * 16 + 1):
        shape = {"teams": 2, "threads": 64}
        request = {"benchmark": "stream", "variant": "tuned", "size": size, "params": shape}
        assert len(check(model, request)) == 12


def test_kernels_use_system_memory_only_where_the_device_can():
    request = {"benchmark": "stream", "size": 1031, "params": {"memory": "system"}}
    assert check("cuda", request, env={"EMULATE_SYSTEM_MEMORY": "1"})
    run(EMULATED["cuda"], "check", json.dumps(request), expect=2)


def test_stream_over_ranks():
    request = {"benchmark": "stream", "size": 1000, "precision": "f64", "ranks": 3}
    request |= {"kernels": ["triad", "dot"], "params": {"threads": 64}}
    assert len(check("hip", request)) == 4


def test_ranks_share_all_of_their_devices_or_none():
    request = {"benchmark": "pi", "size": 100, "ranks": 2, "params": {"devices": 3}}
    assert "share only some" in workers.check(EMULATED["cuda"], expect=4, **request)


def test_a_mistyped_choice_of_mpi_buffers_is_refused():
    env = {"OFFBENCH_GPU_AWARE_MPI": "yes"}
    assert "must be 0 or 1" in workers.check(EMULATED["cuda"], expect=2, env=env, ranks=2)


def test_an_emulated_run_makes_no_record(tmp_path):
    request = {"benchmark": "stream", "kernels": ["copy"], "variant": "plain", "precision": "f64"}
    request |= {"size": 10, "params": {}, "device": 0, "ranks": 1, "seconds": 0.01}
    channel = tmp_path / "channel"
    channel.touch()
    assert run(EMULATED["cuda"], "run", json.dumps(request), channel, expect=None).returncode != 0
    assert "emulat" in channel.read_text()
    assert '"value"' not in channel.read_text()


def test_a_clock_stopped_before_the_work_is_done_fails():
    done = run(GPU_TESTS / "hasty-worker", "check", '{"benchmark": "stream"}', expect=3)
    assert "the clock was read before the device had done its work" in done.stderr


@each_model
def test_the_reduction_in_every_size_of_block(model):
    run(GPU_TESTS / f"reductions-{model}")


@each_model
def test_the_kernel_without_its_faults_is_right(model):
    run(GPU_TESTS / f"faults-{model}", "none")


FAULTS = {
    "no_barrier_after_write": "since the last barrier",
    "no_barrier_before_rewrite": "since the last barrier",
    "unwritten_shared": "nan",
    "past_shared": "global-buffer-overflow",
    "divergent_barrier": "threads diverge",
    "early_return": "threads diverge",
    "divergent_shuffle": "is at a shuffle",
    "past_buffer": "outside the memory that the runtime allocated",
    "misaligned": "requires 16 byte alignment",
    "host_memory": "outside the memory that the runtime allocated",
    "other_device": "another device's memory",
    "host_reads_device": "SEGV",
    "too_many_threads": "launching pass_on: invalid configuration",
    "no_teams": "launching pass_on: invalid configuration",
    "no_wait": "wrong result",
}


@each_model
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(model, fault):
    options = {"ASAN_OPTIONS": "symbolize=0", "UBSAN_OPTIONS": "symbolize=0"}
    done = run(GPU_TESTS / f"faults-{model}", fault, expect=None, env=options)
    assert done.returncode != 0
    assert FAULTS[fault] in done.stderr
