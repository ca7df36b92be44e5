"""`offbench gpu-check`, on fake workers."""

import json
import os

import pytest

from tests.cli.site import ALPHA, benchmark, column, gpu
from tests.programs import read_lines, run

STREAM = benchmark("stream", ["copy", "triad", "dot"], precisions=["f64", "f32"])
NEEDS_RANKS = benchmark("comm", ["halo"], min_ranks=2)
GPUS = [gpu(0, "GPU-a"), gpu(1, "GPU-b")]
CUDA, OMP = "cuda-nvcc13-nvidia", "omp-clang-nvidia"
STREAM_SIZE, HUGE_SIZE = 2**27, 2**31 + 11
WRONG_RESULT = ["send", {"kernel": "dot", "status": "failed", "reason": "got 1, expected 2"}]


def add_worker(site, name, *on_run, **script):
    script = {"devices": GPUS, "benchmarks": [STREAM, ALPHA, NEEDS_RANKS]} | script
    site.add(name, *on_run, **script)


@pytest.fixture
def machine(site):
    add_worker(site, CUDA, value=100.0)
    add_worker(site, OMP, value=80.0)
    site.add("host-gcc-cpu")
    site.add_vendor_program(copy=200, dot=400)
    return site


def get_entries(site, kind, **fields):
    """The entries of one kind in the output file, or with None its records."""
    lines = read_lines(site.folder / "gpu-check.jsonl")
    expected = fields | {"gpu_check": kind}
    return [line for line in lines if all(line.get(key) == expected[key] for key in expected)]


def get_timed_benchmarks(site, model):
    return set(column(get_entries(site, None, model=model, status="ok"), "benchmark"))


def test_it_checks_and_times_every_gpu_worker_beside_the_vendors_primitives(machine):
    done = machine.offbench("gpu-check")
    checks = column(get_entries(machine, "check"), "worker", "benchmark", "status", "passed")
    assert sorted(checks) == [(w, b, "ok", 1) for w in (CUDA, OMP) for b in ("alpha", "stream")]
    assert column(get_entries(machine, None, model="omp", kernel="dot"), "size", "precision") == [
        (STREAM_SIZE, "f64"),
        (STREAM_SIZE, "f32"),
        (HUGE_SIZE, "f32"),
    ]
    assert column(get_entries(machine, "ratio", worker=OMP), "primitive", "ratio") == [
        ("memcpy", 0.4),
        ("sum", 0.2),
    ]
    assert [OMP, "tuned", "80", "400", "0.2"] in [
        [word.rstrip("0").rstrip(".") if "." in word else word for word in line.split()]
        for line in done.stdout.splitlines()
    ]
    assert (machine.folder / "vendor-arguments").read_text() == f"{STREAM_SIZE} 0\n"
    assert column(get_entries(machine, "end"), "exit_code") == [0]
    assert "gpu-check passed" in done.stderr


def test_report_reads_the_file_without_complaint(machine):
    machine.offbench("gpu-check")
    done = machine.offbench("report", "gpu-check.jsonl", "--format=json")
    assert done.stderr == ""
    rows = [row for row in json.loads(done.stdout) if row["model"] == "omp"]
    assert {row["benchmark"] for row in rows} == {"stream", "alpha"}
    assert column(rows, "ratio") == pytest.approx([0.8] * len(rows))


def test_the_program_name_selects_the_command(machine):
    link = machine.bin / "offbench-gpu-check"
    link.symlink_to("offbench")
    run(link, "alpha", "--output", "named.jsonl", cwd=machine.folder)
    assert read_lines(machine.folder / "named.jsonl")[-1]["exit_code"] == 0


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([WRONG_RESULT, ["exit", 3]], "stream dot tuned size=3: got 1, expected 2"),
        ([WRONG_RESULT], "got 1, expected 2"),
        ([["signal", "SIGSEGV"]], "stream tuned size=3: was killed by signal 11"),
        ([["send", {"status": "failed", "reason": "bad launch"}], ["exit", 3]], "bad launch"),
        ([["stdout", "ok stream dot\n1 right, 0 wrong\n"]], "without checking a kernel"),
        ([["send", {"kernel": "dot", "status": "ok"}], ["write", "{\n"]], "not a JSON object"),
    ],
)
def test_a_failed_check_stops_only_that_workers_timing_of_that_benchmark(machine, steps, reason):
    add_worker(machine, OMP, on_check={"stream": steps})
    done = machine.offbench("gpu-check", expect=3)
    (entry,) = get_entries(machine, "check", status="failed")
    assert entry["worker"] == OMP
    assert reason in entry["reason"]
    assert reason in done.stdout
    assert get_timed_benchmarks(machine, "omp") == {"alpha"}
    assert get_timed_benchmarks(machine, "cuda") == {"alpha", "stream"}


def test_a_crash_while_timing_fails_and_the_rest_is_timed(machine):
    add_worker(machine, OMP, [["signal", "SIGSEGV"]], [["results"]])
    assert "gpu-check FAILED" in machine.offbench("gpu-check", expect=3).stderr
    assert column(get_entries(machine, "timing", worker=OMP), "status") == ["failed"] + ["ok"] * 3


def test_a_worker_that_cannot_describe_itself_fails(machine):
    add_worker(machine, "omp-gcc-nvidia", on_describe=[["signal", "SIGSEGV"]])
    machine.offbench("gpu-check", "alpha", expect=3)
    assert column(get_entries(machine, "worker", status="failed"), "worker") == ["omp-gcc-nvidia"]
    assert get_timed_benchmarks(machine, "omp") == {"alpha"}


def test_a_hung_worker_gets_one_share_of_the_limit_until_the_others_have_finished(site):
    hung_worker = "acc-gcc-nvidia"  # it sorts first, so it hangs before any other has started
    benchmarks = [benchmark(name, ["one"]) for name in ("first", "second", "third")]
    hangs = {each["name"]: [["hang"]] for each in benchmarks}
    add_worker(site, hung_worker, benchmarks=benchmarks, on_check=hangs)
    for version in range(7):
        add_worker(site, f"omp-clang{version}-nvidia", benchmarks=benchmarks[:1])
    site.offbench("gpu-check", "--limit=40", expect=3)
    steps = [line for line in read_lines(site.folder / "gpu-check.jsonl") if "worker" in line][8:]
    assert column(steps[1:15], "status") == ["ok"] * 14
    assert column(get_entries(site, "check", worker=hung_worker), "reason") == [
        "first tuned size=3: timed out after 5 s",
        "second tuned size=3: timed out after 5 s",
        "not started, after repeated timeouts",
    ]


def test_steps_past_the_limit_are_not_started_and_fail(machine):
    add_worker(machine, OMP, on_check={"alpha": [["hang"]]}, benchmarks=[ALPHA, STREAM])
    (machine.bin / f"offbench-worker-{CUDA}").unlink()
    machine.offbench("gpu-check", "--limit=6", expect=3)
    (entry,) = get_entries(machine, "check", benchmark="stream")
    assert (entry["status"], entry["reason"]) == ("failed", "not started within --limit")


def test_one_worker_of_each_model_must_run(machine):
    add_worker(machine, "cuda-nvcc14-nvidia", devices=[], says={"unavailable": "driver too old"})
    assert "driver too old" in machine.offbench("gpu-check", "alpha").stdout
    no_code = [["send", {"status": "skipped", "reason": "no code"}], ["exit", 4]]
    add_worker(machine, OMP, on_check={"stream": no_code})
    assert "no omp worker can run here" in machine.offbench("gpu-check", expect=4).stderr
    (machine.bin / f"offbench-worker-{OMP}").unlink()
    assert "no omp worker can run here" in machine.offbench("gpu-check", "alpha", expect=4).stderr


def test_only_the_huge_size_need_not_fit(machine):
    no_room = [["send", {"status": "skipped", "reason": "no room"}], ["exit", 4]]
    add_worker(machine, OMP, [["results"]], [["results"]], no_room)
    machine.offbench("gpu-check", "stream")
    assert set(column(get_entries(machine, None, status="skipped"), "size")) == {HUGE_SIZE}
    machine.offbench("gpu-check", "stream", expect=4)


def test_a_disturbed_measurement_has_no_ratio_to_the_vendors(machine):
    add_worker(machine, OMP, [["send", {"disturbed": "throttled"}], ["results"]])
    machine.offbench("gpu-check", "stream")
    ratios = column(get_entries(machine, "ratio", worker=OMP), "ratio", "disturbed")
    assert ratios == [(None, "throttled")] * 2


def test_a_wrong_vendor_result_fails(machine):
    machine.add_script("offbench-vendor-speed-nvidia", "echo 'wrong sum' >&2; exit 3")
    machine.offbench("gpu-check", "stream", expect=3)
    assert "wrong sum" in get_entries(machine, "vendor")[0]["reason"]
    assert not get_entries(machine, "ratio")


def test_without_a_gpu_it_exits_4_and_saves_each_workers_reason(site):
    add_worker(site.add("host-gcc-cpu"), OMP, devices=[], says={"unavailable": "no driver"})
    assert f"{OMP}: no driver" in site.offbench("gpu-check", expect=4).stderr
    assert column(get_entries(site, "worker"), "worker", "reason") == [(OMP, "no driver")]


def test_options_narrow_the_workers_and_choose_the_device(machine):
    machine.offbench("gpu-check", "alpha", "--compiler=clang", "--device=1")
    assert read_lines(machine.bin / "checks") == [
        {"worker": f"offbench-worker-{OMP}", "request": {"benchmark": "alpha", "device": 1}}
    ]
    assert set(column(get_entries(machine, None), "model", "device_uuid")) == {("omp", "GPU-b")}


def test_the_sanitizer_wraps_the_checks_and_its_findings_fail(machine):
    options = "gpu-check", "--sanitize", "racecheck"
    done = machine.offbench(*options, expect=4, env={"PATH": str(machine.bin)})
    assert "compute-sanitizer on PATH" in done.stderr
    path = {"PATH": f"{machine.bin}:{os.environ['PATH']}"}
    machine.add_script("compute-sanitizer", 'shift 6; exec "$@"')
    machine.offbench(*options, env=path)
    assert len(get_entries(machine, "check", status="ok")) == 4
    assert not get_entries(machine, None)
    machine.add_script("compute-sanitizer", 'echo "hazard under $1 $2"; shift 6; "$@"; exit 3')
    done = machine.offbench(*options, expect=3, env=path)
    assert "hazard under --tool racecheck" in done.stderr
    assert "hazard" in get_entries(machine, "check", status="failed")[0]["stdout"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sanitize"], "--sanitize"),
        (["--sanitize", "x"], "'x' is not memcheck"),
        (["--limit", "1m"], "--limit: '1m'"),
        (["--limit", "0"], "--limit: '0'"),
        (["--device", "0,1"], "--device: gpu-check takes one value"),
        (["x"], "no worker has a benchmark 'x'"),
        (["--output", "absent/file"], "cannot write absent/file"),
    ],
)
def test_wrong_usage(machine, options, message):
    assert message in machine.offbench("gpu-check", *options, expect=2).stderr
