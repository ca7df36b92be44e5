"""Rounds, records and what `run` prints."""

import fcntl
import json
import os
import pty
import resource
import subprocess
import uuid

from tests.cli.site import TEAMS, benchmark, column, gpu, wait_for


def test_a_record_joins_request_description_result_and_place(site):
    site.add("omp-clang-cpu", [["result", {"tuning": {"teams": 3}, "size": 1, "round": 9}]])
    place = {"node": "n1", "pod": "p1", "image": "i:1", "site": "lab"}
    env = {f"OFFBENCH_{key.upper()}": value for key, value in place.items()}
    label = 'a "b", $(c) é'
    site.run(
        "alpha", "--kernel=two", "--size=2^33", "--repetitions=4", f"--label=n={label}", env=env
    )
    [record], [start] = site.records(), site.starts()
    work = {"benchmark": "alpha", "variant": "tuned", "precision": "f64", "size": 2**33}
    work |= {"params": {"memory": "explicit"}, "ranks": 1}
    sampling = {"seconds": 0.2, "repetitions": 4, "profiled": False}
    assert start["request"] == work | sampling | {"kernels": ["two"], "device": 0, "energy": 1}
    assert "OFFBENCH_TOKEN" not in start["env"] and start["session"] == os.getsid(0)
    expected = work | {"schema": 1, "round": 1, "status": "ok", "kernel": "two", "value": 100}
    expected |= {"unit": "GB/s", "model": "omp", "compiler": "clang 1.0", "flags": "-O3"}
    expected |= {"device": "Test CPU", "device_kind": "cpu", "tuning": {"teams": 3}}
    expected |= {"benchmark_version": 1, "kernel_revision": "abc", "labels": {"n": label}}
    assert record.items() >= expected.items()
    assert record["env"].items() >= (place | {"driver": "1.0", "host": os.uname().nodename}).items()
    version = f"offbench {record['env']['version']} ({record['env']['revision']})\n"
    assert site.offbench("--version").stdout == version
    assert uuid.UUID(record["id"]) != uuid.UUID(record["run"])


def test_five_rounds_give_a_verdict_and_the_rest_a_summary(pair):
    suite = pair.suite("benchmarks: [alpha, {benchmark: beta, model: host, variant: tuned}]")
    done = pair.offbench("run", *suite)
    records = pair.records()
    assert len(set(column(records, "id"))) == len(records) == 25
    assert len(set(column(records, "run"))) == 1
    assert column(records, "round") == [round for round in range(1, 6) for _ in range(5)]
    comparison, summary = done.stdout.split("beta")
    assert "0.8" in comparison and "slower" in comparison
    assert "three" in summary and "two" not in summary
    assert "round 5 of 5" in done.stderr and "\r" not in done.stderr


def test_models_stay_adjacent_in_a_seeded_random_order(pair):
    def order(seed):
        (pair.bin / "starts").unlink(missing_ok=True)
        pair.run("alpha", "--size=1,2", f"--seed={seed}", rounds=4)
        assert [start["request"]["size"] for start in pair.starts()] == [1, 1, 2, 2] * 4
        return column(pair.starts(), "worker")

    first = order(1)
    assert all(a != b for a, b in zip(first[::2], first[1::2], strict=True))
    assert len(set(first[::2])) == 2
    assert order(1) == first != order(2)


def test_machine_formats_hold_nothing_else(site):
    noise = [["stdout", "banner\n"], ["stderr", "{ no newline"], ["results"]]
    site.add("host-gcc-cpu", noise).add("omp-clang-cpu", noise, value=50.0)
    done = site.run("alpha", "--format=json")
    assert {row["ratio"] for row in json.loads(done.stdout)} == {0.5}
    assert "host-gcc-cpu: banner\n" in done.stderr and "host-gcc-cpu: { no newline\n" in done.stderr
    printed = site.run("alpha", "--output=-").stdout.splitlines()
    assert column(map(json.loads, printed), "status") == ["ok"] * 4


def test_a_workers_escape_codes_do_not_reach_the_terminal(site):
    site.add("host-gcc-cpu", [["stdout", "\x1b]0;title\x07\n"], ["results"]])
    stderr = site.run("alpha").stderr
    assert "title" in stderr and "\x1b" not in stderr and "\x07" not in stderr


def test_a_terminal_shows_progress(pair):
    screen, terminal = pty.openpty()
    command = [pair.program, "run", "alpha", "--rounds=1"]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, cwd=pair.folder, env=env, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    while b"record(s)" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"\r\x1b[Kround 1 of 1, job 2 of 2, about 0:" in shown


def test_a_line_cut_by_a_crash_is_closed(pair):
    pair.output.write_text('{"schema": 1, "id": "3f')
    pair.run("alpha")
    cut, *rest = pair.output.read_text().splitlines()
    assert cut == '{"schema": 1, "id": "3f' and len(list(map(json.loads, rest))) == 4
    assert "results.jsonl:1: " in pair.offbench("report", pair.output).stderr


def test_runs_append_to_one_file_under_its_lock(site):
    site.add("host-gcc-cpu", [["result", {"samples": [1 / 3] * 1000}], ["results"]])
    command = [site.program, "run", "alpha", "--rounds=3"]
    with site.output.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        runs = [subprocess.Popen(command, cwd=site.folder) for _ in range(3)]
        wait_for(
            lambda: (
                (site.bin / "starts").exists()
                and (site.bin / "starts").read_text().count("\n") == 3
            )
        )
        assert site.output.read_text() == ""
    assert [run.wait() for run in runs] == [0] * 3
    assert len(set(column(site.records(), "id"))) == 18


def test_a_full_disk_ends_the_run_and_loses_nothing(pair):
    done = pair.run("alpha", "--output=/dev/full", expect=2)
    assert "No space left" in done.stderr and len(pair.starts()) == 1
    assert sum(line.startswith("{") for line in done.stdout.splitlines()) == 2


def test_a_file_size_limit_is_an_error_and_no_crash(site):
    site.add("host-gcc-cpu").output.write_text("\n" * 100_000)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_100, 100_100))

    assert "File too large" in site.run("alpha", expect=2, preexec_fn=limit).stderr


def test_a_wrapper_profiles_one_round_that_enters_no_view(pair):
    wrapper = "env 'PROFILE=a {job}'"
    pair.offbench("run", "alpha", "--wrap", wrapper)
    starts = pair.starts()
    assert column(column(starts, "request"), "profiled", "repetitions") == [(True, 10)] * 2
    assert "a alpha-tuned-host-gcc-cpu-0-1" in column(column(starts, "env"), "PROFILE")
    assert column(pair.records(), "wrapper") == [wrapper] * 4
    assert (
        json.loads(pair.offbench("report", pair.output, "--view=summary", "--format=json").stdout)
        == []
    )
    assert "'no-profiler'" in pair.run("alpha", "--wrap=no-profiler -x", expect=4).stderr


def test_a_decimal_comma_in_the_locale_changes_nothing(pair):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", pair.folder / "de"], check=True)
    env = {"LOCPATH": str(pair.folder), "LC_ALL": "de"}
    assert "0.8" in pair.run("beta", "--seconds=0.5", "--set=share=0.25", env=env).stdout
    assert column(pair.records(), "params") == [{"share": 0.25}] * 4


def test_threads_that_are_set_for_a_cpu_beat_the_environment_s(site):
    threaded = [benchmark("gamma", ["one"], params=[TEAMS | {"name": "threads"}])]
    site.add("omp-clang-cpu", benchmarks=threaded)
    site.add("omp-clang-nvidia", benchmarks=threaded, devices=[gpu(0, "GPU-0")])
    for target in ("cpu", "nvidia"):
        site.run("gamma", "--set=threads=64", "--target", target, env={"OMP_NUM_THREADS": "1"})
    assert [start["env"].get("OMP_NUM_THREADS") for start in site.starts()] == [None, "1"]
