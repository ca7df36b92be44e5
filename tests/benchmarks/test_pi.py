import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.faults import changed_worker, faulty_worker
from tests.programs import TEST_BIN
from tests.workers import check, describe, measure, worker

HOST, OMP = worker("host-gcc-cpu"), worker("omp-clang-cpu")
EMULATED = [
    TEST_BIN / f"gpu/offbench-worker-{name}"
    for name in ("cuda-emulated-nvidia", "hip-emulated-amd")
]
OVERLAPS = ["nowait", "thread", "queue"]


def pi(program, **request):
    return measure(program, benchmark="pi", kernels=["pi"], repetitions=3, **request)[0]


PLAIN_LOOP = "i < end; i++)\n        sum += pi_height(i, width);"
FAULTS = {
    "skips one slice": ("host.c", "int64_t i = first;", "int64_t i = first + 1;", "plain"),
    "samples the edges": ("pi.h", "(double)slice + 0.5", "(double)slice", "plain"),
    "counts in 32 bits": ("pi.h", "(double)slice + 0.5", "(double)(uint32_t)slice + 0.5", "plain"),
    "gives NaN": ("host.c", "*result = sum;", '*result = sum + __builtin_nan("");', "tuned"),
    "knows the answer": (
        "host.c",
        "*result = sum;",
        "*result = 3.141592653589793 / slices.width;",
        "tuned",
    ),
    "uses a coarser rule": (
        "host.c",
        PLAIN_LOOP,
        "i < end; i++) if (i % 3 == 1) sum += 3 * pi_height(i, width);",
        "plain",
    ),
    "drops the tail": ("vectors.h", "slices.count ? pi_group(slices, 0) : 0", "0", "tuned"),
    "takes the curve for a line": ("pi.h", "+= 2 * (width) * (width)", "+= 0", "tuned"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_kernel_fails_at_a_size_where_pi_comes_out(tmp_path, fault):
    *change, variant = FAULTS[fault]
    record = pi(faulty_worker(tmp_path, "pi", *change), variant=variant, size=30_000_000, expect=3)
    assert record["status"] == "failed" and "value" not in record


LOST_SLICES = {
    "plain": (10**8, {"sum += pi_height(": "sum += (i != 50000000) * pi_height("}),
    "tuned": (
        2 * 10**9,
        {"const int threads =": "slices.count -= slices.count > 99999; int threads ="},
    ),
}


@pytest.mark.parametrize("variant", LOST_SLICES)
def test_one_lost_slice_within_the_tolerance_fails(tmp_path, variant):
    size, changes = LOST_SLICES[variant]
    program = changed_worker(tmp_path, "pi", "host.c", changes, optimise="-O3")
    request = {"variant": variant, "size": size, "repetitions": 1, "expect": 3}
    (record,) = measure(program, benchmark="pi", kernels=["pi"], **request)
    assert f"summed {size - 1} slices, not {size}" in record["reason"]


def test_a_rank_whose_sum_is_lost_fails(tmp_path):
    program = faulty_worker(tmp_path, "pi", "bench/harness/job.c", "REDUCE_SUM", "REDUCE_MAX")
    assert "check failed" in pi(program, ranks=2, expect=3)["reason"]


@pytest.mark.parametrize("variant", ["plain", "tuned"])
def test_ten_slices_pass_with_the_rule_s_error(variant):
    rule = math.fsum(0.4 / (1 + ((i + 0.5) / 10) ** 2) for i in range(10))
    error = pi(HOST, variant=variant, size=10)["details"]["error"]
    assert error == pytest.approx(rule - math.pi, abs=1e-14)


def test_slices_are_counted_past_32_bits():
    record = pi(HOST, variant="tuned", size=2**32 + 15)
    assert record["work"]["items"] == 2**32 + 15 and abs(record["details"]["error"]) < 1e-11
    assert record["check"] == {"method": "replay", "detects_lost_term": True}


def test_an_absurd_size_is_refused():
    assert "at most" in pi(HOST, size=2**62, expect=2)["reason"]


@settings(max_examples=15)
@given(size=st.integers(1, 3_000_000), threads=st.integers(1, 5))
def test_any_size_is_right(size, threads):
    assert ", 0 wrong" in check(HOST, benchmark="pi", size=size, params={"threads": threads})


def test_only_a_worker_with_devices_offers_to_share():
    def defaults(program):
        (entry,) = (each for each in describe(program)["benchmarks"] if each["name"] == "pi")
        return {param["name"]: param["default"] for param in entry["params"]}

    assert defaults(HOST) == dict.fromkeys(["teams", "threads"])
    assert defaults(OMP) == dict.fromkeys(["teams", "threads", "share", "devices", "overlap"])
    assert "`share`" in pi(HOST, params={"share": 0.5}, expect=2)["reason"]


@pytest.mark.parametrize("overlap", ["nowait", "thread"])
@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_the_devices_get_their_share(overlap, share):
    params = {"share": share, "overlap": overlap, "devices": 3, "threads": 8}
    details = pi(OMP, size=100_000, params=params)["details"]
    assert details["share"] == share
    assert details["cpu_threads"] == (0 if share == 1 else 5)
    assert ("cpu_idle_seconds" in details) == (share < 1)


@pytest.mark.parametrize("overlap", OVERLAPS)
def test_auto_predicts_the_sum_of_the_rates(overlap):
    record = pi(OMP, size=3_000_000, params={"share": "auto", "overlap": overlap, "threads": 2})
    details, samples = record["details"], record["samples"]
    both = details["device_rate"] + details["cpu_rate"]
    assert details["predicted_rate"] == pytest.approx(both)
    assert details["achieved_rate"] == pytest.approx(record["value"])
    spread = (max(samples) - min(samples)) / sorted(samples)[1]
    assert details["spread"] == pytest.approx(spread, rel=1e-3, abs=1e-3)
    for side in ("device", "cpu"):
        assert 0 <= details[f"{side}_idle_seconds"] <= sorted(samples)[1] + 1e-9
    if overlap != "queue":
        assert details["share"] == pytest.approx(details["device_rate"] / both, abs=1e-6)


def test_a_side_with_no_slices_is_idle_throughout():
    record = pi(OMP, size=3_000_000, params={"share": 0})
    assert record["details"]["device_idle_seconds"] > record["details"]["cpu_idle_seconds"]


def test_too_few_threads_for_the_devices_are_raised_and_recorded():
    record = pi(OMP, params={"share": 0.5, "devices": 4}, env={"OMP_NUM_THREADS": "2"})
    assert record["resources"]["threads"] == 5 and record["details"]["cpu_threads"] == 1


def test_what_cannot_be_shared_is_refused():
    assert "own share" in pi(OMP, params={"share": 0.5, "overlap": "queue"}, expect=2)["reason"]
    assert "sees 4" in pi(OMP, params={"devices": 8}, expect=4)["reason"]
    limited = pi(OMP, params={"share": 0.5}, env={"OMP_THREAD_LIMIT": "1"}, expect=4)
    assert "needs 2 threads" in limited["reason"]


@settings(max_examples=12)
@given(
    size=st.integers(1, 100_000),
    share=st.floats(0, 1),
    devices=st.integers(1, 4),
    overlap=st.sampled_from(OVERLAPS),
)
def test_any_split_is_right(size, share, devices, overlap):
    params = {"share": "auto" if overlap == "queue" else share, "devices": devices}
    assert pi(OMP, variant="tuned", size=size, params=params | {"overlap": overlap})["value"] > 0


def test_a_deferred_region_is_right_on_more_ranks_than_divide_the_slices():
    assert pi(OMP, ranks=3, size=1000, params={"share": 0.5})["details"]["share"] == 0.501


@pytest.mark.parametrize("overlap", OVERLAPS)
@pytest.mark.parametrize(
    ("program", "ranks"), [(EMULATED[0], 1), (EMULATED[1], 2)], ids=["cuda", "hip"]
)
def test_streams_on_several_devices_are_right(program, ranks, overlap):
    request = {"size": 50_021, "variant": "tuned", "ranks": ranks}
    params = {"overlap": overlap, "devices": 4 // ranks, "teams": 3}
    assert "1 right, 0 wrong" in check(program, benchmark="pi", params=params, **request)
