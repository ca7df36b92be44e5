"""The real OpenMP runtimes of clang and GCC, on a stand-in for NVIDIA's driver. Its kernels do
nothing, so their checks fail, but it shows what the runtimes ask of a GPU."""

import json
import re
from dataclasses import dataclass

import pytest

from tests.gpu.support import require_cuda, short_name, standins
from tests.gpu.test_identity import A100, H200, uuid
from tests.programs import read_lines, run
from tests.workers import describe, start, worker

CLANG, UNIFIED, GCC = (worker(f"omp-{it}-nvidia") for it in ("clang", "clangusm", "gcc"))
CARDS = [(H200[0], byte, byte, byte, *H200[4:]) for byte in (1, 2, 3, 4)]
each_clang = pytest.mark.parametrize("program", [CLANG, UNIFIED], ids=short_name)
each_runtime = pytest.mark.parametrize("program", [CLANG, GCC], ids=short_name)


def driver(*cards, **more):
    require_cuda()
    return standins(*cards) | {"STANDIN_NOTES": "1"} | more


@dataclass
class Trace:
    record: dict
    calls: list

    def of(self, kind):
        return [tuple(map(int, call[1:])) for call in self.calls if call[0] == kind]


@pytest.fixture
def trace(tmp_path):
    def traced(program, cards=CARDS, expect=3, env=None, **request):
        defaults = {"benchmark": "stream", "kernels": ["triad"], "variant": "plain", "size": 50000}
        request = defaults | {"precision": "f64", "seconds": 0.001, "repetitions": 1} | request
        if program == UNIFIED:  # whose first kernel would have to write to the host's memory
            request["params"], expect = {"memory": "system"}, 4
        channel = tmp_path / "channel"
        channel.write_text("")
        env = driver(*cards) | (env or {})
        done = start(program, "run", request, channel, expect=expect, env=env)
        record = {key: value for line in read_lines(channel) for key, value in line.items()}
        return Trace(record, [it.split() for it in re.findall("driver: (.*)", done.stderr)])

    return traced


@each_clang
def test_describing_opens_no_card_and_needs_only_the_drivers_versioned_name(program):
    done = run(program, "describe", env=driver(A100, H200, CUDA_VISIBLE_DEVICES="1,0"))
    assert [it["name"] for it in json.loads(done.stdout)["devices"]] == [H200[0], A100[0]]
    assert done.stderr == ""


@pytest.mark.parametrize("program", [CLANG, UNIFIED, GCC], ids=short_name)
def test_a_job_opens_its_own_card_once_and_no_other(trace, program):
    ran = trace(program, device=2)
    assert ran.of("context") == [(2,)]
    assert {card for card, _, _ in ran.of("launch")} == {2}
    assert program == UNIFIED or ran.record["device_uuid"] == uuid("GPU", 3)


def test_only_a_tuned_record_names_its_kernels_techniques(trace):
    request = {"benchmark": "nbody", "kernels": ["nbody"], "size": 100}
    assert trace(CLANG, variant="tuned", **request).record["techniques"] == "hardware-atomics"
    assert "techniques" not in trace(CLANG, variant="plain", **request).record
    assert "techniques" not in trace(GCC, variant="tuned", **request).record


def test_each_rank_opens_only_its_own_card(trace):
    ran = trace(CLANG, device=1, ranks=2)
    assert sorted(ran.of("context")) == [(1,), (2,)]
    assert "gpu_aware_mpi" not in ran.record["resources"]
    aware = trace(CLANG, ranks=2, env={"OFFBENCH_GPU_AWARE_MPI": "1"})
    assert aware.record["resources"]["gpu_aware_mpi"]


def test_a_job_with_two_cards_launches_on_both(trace):
    ran = trace(CLANG, benchmark="pi", kernels=["pi"], device=3, params={"devices": 2})
    assert set(ran.of("context")) == {(3,), (0,)}
    assert {card for card, _, _ in ran.of("launch")[-2:]} == {0, 3}


@each_clang
def test_a_card_without_code_is_refused_and_does_not_bar_the_others(trace, program):
    cards = [("NVIDIA B200", 9, 9, 9, 180, 148, 100), H200]
    assert "NVIDIA_ARCHS" in trace(program, cards, expect=4).record["reason"]
    assert trace(program, cards, device=1).of("context") == [(1,)]


def test_unified_shared_memory_refuses_a_card_that_cannot_read_the_host():
    assert "HMM" in describe(UNIFIED, env=driver(A100))["unavailable"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("OMP_TARGET_OFFLOAD", "DISABLED"), ("OMP_NUM_TEAMS", "8"), ("OMP_TEAMS_THREAD_LIMIT", "32")],
)
def test_a_variable_that_would_falsify_the_record_is_refused(name, value):
    assert name in run(CLANG, "check", env=driver(A100) | {name: value}, expect=4).stderr


@each_runtime
@pytest.mark.parametrize("variant", ["plain", "tuned"])
@pytest.mark.parametrize("threads", [32, 256])
def test_a_launch_has_the_shape_that_was_asked_for(trace, program, variant, threads):
    ran = trace(program, variant=variant, params={"teams": 7, "threads": threads})
    assert set(ran.of("launch")[1:]) == {(0, 7, threads)}


@pytest.mark.parametrize(("program", "registers", "most"), [(CLANG, 128, 512), (GCC, 255, 256)])
def test_no_team_is_asked_for_that_the_runtime_would_shrink(trace, program, registers, most):
    env = {"STANDIN_REGISTERS": str(registers)}
    ran = trace(program, variant="tuned", env=env, params={"teams": 7})
    assert ran.record["tuning"]["threads"] == ran.of("launch")[-1][2] <= most
    refused = trace(program, expect=4, variant="tuned", params={"threads": 2 * most})
    assert f"at most {most} threads" in refused.record["reason"]


@each_runtime
def test_a_copy_has_ended_before_the_next_kernel_is_timed(trace, program):
    calls = trace(program, kernels=["nstream"]).calls
    after = [calls[at + 1] for at, call in enumerate(calls) if call == ["copy", str(8 * 50000)]]
    assert len(after) > 3
    assert all(call == ["wait"] for call in after)


@each_runtime
def test_the_host_side_of_every_benchmark_runs_to_its_end(program):
    request = {"benchmark": ["stream", "pi", "jacobi", "nbody", "peak", "launch", "transfer"]}
    done = start(program, "check", request, expect=3, env=driver(*CARDS[:2]))
    assert re.search(r"^\d+ right, \d+ wrong$", done.stdout, re.MULTILINE)
