"""Workers that go wrong, and runs that are stopped. `site` checks what is left behind."""

import contextlib
import os
import signal
import subprocess

import pytest

from tests.cli.site import column, wait_for


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([["stderr", "bad \xff pointer\n--\n"], ["signal", "SIGTRAP"]], "bad \ufffd pointer"),
        ([["signal", "SIGKILL"]], "signal 9 (Killed), perhaps out of memory"),
        ([["exit", 1]], "exited with code 1"),
        ([["fork"], ["exit", 0]], "ended without a result"),
        ([["write", "\0junk\n[1]\n"]], "not a JSON object"),
        ([["write", '{"kernel": "two", "status": "ok", "value": 1']], "not a JSON object"),
        ([["write", "x" * 1000, 70_000], ["hang"]], "wrote too much"),
        ([["result", {"kernel": "one"}]], "not awaited: one"),
        ([["result", {"value": -1}]], "invalid result: value"),
        ([["result", {"value": None}]], "invalid result: value"),
        ([["send", {"resources": 3}], ["result"]], "invalid result: resources"),
        ([["result", {"status": "failed", "reason": "element 7"}], ["exit", 3]], "element 7"),
        ([["send", {"status": "failed", "reason": "a lost device"}], ["exit", 3]], "a lost device"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_gives_a_failed_record_and_the_run_goes_on(site, steps, reason):
    site.add("host-gcc-cpu", [["result"], *steps], [["results"]])
    done = site.run("alpha", rounds=2, expect=3)
    records = site.records()
    assert column(records, "status") == ["ok", "failed", "ok", "ok"]
    assert reason in records[1]["reason"] and records[1]["value"] is None
    assert reason in done.stderr


def test_a_hang_is_ended_even_if_it_ignores_sigterm(site):
    site.add("host-gcc-cpu", [["deaf"], ["fork"], ["hang"]])
    site.run("alpha", "--timeout=1", expect=3)
    assert column(site.records(), "reason") == ["the worker timed out after 1 s"] * 2


def test_a_crash_after_the_last_result_is_not_a_success(site):
    site.add("host-gcc-cpu", [["results"], ["signal", "SIGKILL"]])
    assert "after its last result" in site.run("alpha", expect=3).stderr


def test_what_is_skipped_is_recorded_and_exits_4(pair):
    pair.add(
        "omp-clang-cpu", [["send", {"status": "skipped", "reason": "needs 9 TB"}], ["exit", 4]]
    )
    assert "needs 9 TB" in pair.run("alpha", expect=4).stderr
    outcomes = set(column(pair.records(), "model", "status", "reason"))
    assert outcomes == {("host", "ok", None), ("omp", "skipped", "needs 9 TB")}
    pair.add("host-gcc-cpu", [["exit", 1]]).run("alpha", expect=3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_keeps_what_was_measured(site, number):
    site.add("host-gcc-cpu", [["result"], ["fork"], ["hang"]])
    process = site.start("alpha")
    wait_for(lambda: site.output.read_text())  # saved while the worker still runs
    os.killpg(process.pid, number)
    output, said = process.communicate(timeout=60)
    assert process.returncode == -number
    assert column(site.records(), "kernel", "status") == [("one", "ok")]
    if number == signal.SIGKILL:
        wait_for(lambda: not site.processes())
        next(site.folder.glob(".offbench-channel-*")).unlink()
    else:
        assert "one" in output and "--resume results.jsonl" in said


def test_a_scheduler_that_signals_every_process_causes_no_failed_record(site):
    process = site.add("host-gcc-cpu", [["hang"]]).start("alpha")
    for each in sorted(site.processes(), reverse=True):
        with contextlib.suppress(ProcessLookupError):
            os.kill(each, signal.SIGTERM)
    process.communicate(timeout=60)
    assert site.records() == []


def test_as_process_1_it_still_stops(site):
    prefix = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this kernel allows no PID namespace here")
    site.add("host-gcc-cpu", [["fork"], ["results"]], [["hang"]])
    process = site.start("alpha", prefix=prefix)
    os.killpg(process.pid, signal.SIGTERM)
    process.communicate(timeout=60)
    assert process.returncode == 128 + signal.SIGTERM and len(site.records()) == 2


def test_children_that_it_inherited_are_left_alone(site):
    site.add("host-gcc-cpu", [["fork"], ["results"]])
    script = 'exec "$0" run alpha --rounds 2 2> >(cat >log; echo end >>log)'
    subprocess.run(
        ["bash", "-c", script, site.program], cwd=site.folder, capture_output=True, check=True
    )
    wait_for(lambda: (site.folder / "log").read_text().endswith("0 skipped\nend\n"))


def test_a_reason_past_a_record_s_limit_is_shortened(site):
    site.add("host-gcc-cpu", [["send", {"status": "failed", "reason": "x" * 9000}], ["exit", 3]])
    site.run("alpha", expect=3)
    assert [len(record["reason"]) for record in site.records()] == [1000, 1000]
