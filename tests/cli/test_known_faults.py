"""Faults that other benchmark tools have had, tried through the real programs from end to end."""

import csv
import json
import re
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.benchmarks.faults import changed_worker
from tests.cli.manual import section
from tests.cli.server import Handler, lines, record
from tests.cli.site import column
from tests.programs import offbench, read_lines
from tests.workers import describe, measure, worker

HOST, OMP = worker("host-gcc-cpu"), worker("omp-clang-cpu")
ONCE = "--target=cpu", "--rounds=1", "--repetitions=1", "--energy=0"
LONG_DOT = {"kernels": ["dot"], "precision": "f32", "size": 2**28, "repetitions": 1}
LARGEST_CACHE = 256 << 20  # the MI300X's


def measured(*options, expect=0):
    done = offbench("run", *ONCE, *options, "--output=-", expect=expect)
    return [json.loads(line) for line in done.stdout.splitlines()]


def needs_memory(gigabytes):
    free = int(re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())[1])
    return pytest.mark.skipif(free < gigabytes * 1e6, reason=f"needs {gigabytes} GB of free memory")


@pytest.mark.parametrize(
    ("program", "variant", "threads"),
    [(HOST, "plain", 3), (HOST, "tuned", 1), (OMP, "plain", 2)],
    ids=["plain-3", "tuned-1", "omp"],
)
def test_a_long_f32_dot_passes_on_any_threads(program, variant, threads):
    (result,) = measure(program, variant=variant, params={"threads": threads}, **LONG_DOT)
    assert result["status"] == "ok"


def test_a_long_f32_dot_fails_without_one_small_block(tmp_path):
    skip = {"for (int64_t i = 0;": "for (int64_t i = 32;"}
    program = changed_worker(tmp_path, "stream", "host.c", skip, bits=32)
    assert "check failed" in measure(program, expect=3, **LONG_DOT)[0]["reason"]


@needs_memory(14)
def test_offloaded_arrays_past_4_gib_are_right():
    size = 2**29 + 1001
    (result,) = measure(OMP, size=size, repetitions=1)
    assert (result["status"], result["work"]["bytes"]) == ("ok", 24 * size)


def test_every_benchmark_refuses_an_impossible_size():
    for name in column(describe(OMP)["benchmarks"], "name"):
        options = "--model=omp", "--compiler=clang", "--timeout=30"
        records = measured(name, f"--size={2**62}", *options, expect=4)
        assert set(column(records, "status", "value")) == {("skipped", None)}, name


def test_small_and_prime_sizes_give_figures():
    names, sizes = ("stream", "pi", "jacobi", "nbody", "launch"), (1, 3, 1000, 1009)
    records = measured(*names, "--model=omp", "--compiler=clang", "--size=1,3,1000,1009")
    assert set(column(records, "benchmark", "size")) == {(n, s) for n in names for s in sizes}
    assert all(each["value"] > 0 for each in records)


def test_every_command_s_machine_formats_parse_strictly(pair):
    pair.add("host-gcc-cpu", [["stdout", "A runtime's banner\n"], ["results"]])
    pair.run("alpha", rounds=5)
    views = [line.split()[0] for line in section(offbench("report", "--help").stdout, "Views")]
    commands = [("list", topic) for topic in ("benchmarks", "models", "devices", "suites")]
    commands += [("doctor",), ("run", "alpha", "--dry-run"), ("run", "beta", "--rounds=1")]
    commands += [("plan", "--list"), ("plan", "--cpu=Rome 64", "--gpu=V100")]
    commands += [("report", pair.output, "--view", view) for view in views if view != "regression"]
    commands += [("report", pair.output, "--baseline", pair.output)]
    for command in commands:
        # A file that is its own baseline has no new run to judge.
        exit_code = 4 if "--baseline" in command else 0
        rows = json.loads(pair.offbench(*command, "--format=json", expect=exit_code).stdout)
        text = pair.offbench(*command, "--format=csv", expect=exit_code).stdout
        header, *table = csv.reader(text.splitlines(keepends=True), strict=True)
        assert [len(row) for row in table] == [len(header)] * len(rows), command


@pytest.mark.parametrize("chosen", [("stream", "jacobi"), ("--suite=standard",)])
def test_default_arrays_exceed_the_cache(chosen):
    jobs = json.loads(offbench("run", *chosen, "--dry-run", "--format=json").stdout)
    for name, dimensions in (("stream", 1), ("jacobi", 2)):
        own = [job for job in jobs if job["benchmark"] == name]
        arrays = [job["size"] ** dimensions * int(job["precision"][1:]) // 8 for job in own]
        assert min(arrays) >= LARGEST_CACHE


def test_the_memory_mode_is_recorded_and_keeps_figures_apart():
    options = "stream", "--kernel=triad", "--variant=plain", "--size=1000", "--model=omp"
    records = measured(*options) + measured(*options, "--set=memory=managed,system")
    done = offbench("report", "-", "--view=summary", "--format=json", input=lines(records))
    rows = json.loads(done.stdout)
    assert len(rows) == len(records)
    assert set(column(rows, "params")) == {f"memory={m}" for m in ("explicit", "managed", "system")}


def test_a_run_that_meets_only_429_keeps_its_records_for_later(pair, server):
    server.lasting_fault = (429, "")
    pair.run("alpha", "--collector", server.url, "--retry-for=0.5", expect=5)
    assert len(server.requests) > 2 and not server.records
    server.lasting_fault = None
    pair.offbench("upload", pair.output, "--collector", server.url)
    assert list(server.records.values()) == pair.records()


def stored(collector):
    done = offbench("report", "--collector", collector, "--view=summary", "--format=json")
    return sum(column(json.loads(done.stdout), "n"))


def test_a_reply_that_the_collector_lost_stores_one_record(server, collector):
    class Forgetful(Handler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = urllib.request.Request(collector + self.path, body, dict(self.headers))
            with urllib.request.urlopen(request) as reply:
                server.requests.append(json.load(reply))
            if len(server.requests) > 1:
                self.answer(200, server.requests[-1])

    server.RequestHandlerClass = Forgetful
    offbench("upload", "-", "--collector", server.url, input=lines([record()]))
    assert column(server.requests, "stored", "duplicates") == [(1, 0), (0, 1)]
    assert stored(collector) == 1


def test_like_runs_at_once_each_leave_their_record(pair, collector):
    options = "alpha", "--kernel=one", "--model=omp", "--seed=1", "--collector", collector
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: pair.run(*options), range(6)))
    assert len(read_lines(pair.output)) == stored(collector) == 6


def test_every_benchmark_s_unit_has_its_direction_and_no_other_is_guessed():
    kernels = [kernel for each in describe(OMP)["benchmarks"] for kernel in each["kernels"]]
    for unit in set(column(kernels, "unit")):
        both = lines([record(unit=unit), record(unit=unit, model="omp", value=50.0)])
        rows = json.loads(offbench("report", "-", "--format=json", input=both).stdout)
        assert rows[0]["ratio"] == pytest.approx(0.5 if unit.endswith("/s") else 2), unit
    said = offbench("report", "-", input=lines([record(unit="laps/s")]), expect=2).stderr
    assert "better" in said
