"""The process of a Kubernetes Job's pod, which without a spool has the only copy of its records."""

import contextlib
import os
import subprocess

import pytest

from tests.cli.site import wait_for
from tests.programs import ROOT, read_lines


@contextlib.contextmanager
def start_waiting_job(site, server):
    server.lasting_fault = (503, "")
    env = {"PATH": f"{site.bin}:{os.environ['PATH']}", "OFFBENCH_RESULTS": str(site.folder)}
    command = [ROOT / "containers/bin/offbench-job", "alpha", "--rounds=1", "--retry-for=0"]
    log = site.folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*command, "--collector", server.url],
            env=os.environ | env | {"OFFBENCH_JOB": "job"},
            stdout=output,
            stderr=output,
        ) as job,
    ):
        try:
            wait_for(lambda: "stays until they are delivered" in log.read_text())
            yield job
        finally:
            job.terminate()


@pytest.mark.parametrize(("steps", "expected_status"), [([["results"]], 0), ([["exit", 1]], 3)])
def test_a_job_finishes_only_after_delivery(site, server, steps, expected_status):
    with start_waiting_job(site.add("host-gcc-cpu", steps), server) as job:
        server.lasting_fault = None
        assert job.wait(60) == expected_status
    assert list(server.records.values()) == read_lines(site.folder / "job.jsonl") != []


def test_a_job_evicted_before_delivery_asks_for_another_pod(site, server):
    with start_waiting_job(site.add("host-gcc-cpu", [["results"]]), server) as job:
        job.terminate()
        assert job.wait(60) == 75
