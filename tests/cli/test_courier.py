"""The chart's courier, which delivers what Jobs have left in the spool."""

import os
import subprocess

from tests.cli.server import lines, record
from tests.cli.site import wait_for
from tests.programs import BIN, ROOT


def test_a_file_is_tried_until_all_that_is_whole_in_it_is_delivered(server, tmp_path):
    spooled, behind, log = tmp_path / "job.jsonl", tmp_path / "behind", tmp_path / "log"
    spooled.symlink_to(behind)
    behind.mkdir()  # so that reading fails, at first
    (tmp_path / "records").write_text(lines([record(), record()]) + '{"cut sh')
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    command = [ROOT / "containers/bin/offbench-courier", tmp_path, server.url, "0.05"]
    with log.open("w") as errors, subprocess.Popen(command, env=env, stderr=errors) as courier:
        try:
            wait_for(lambda: log.read_text().count("will try") >= 2)
            behind.rmdir()
            (tmp_path / "records").rename(behind)
            wait_for(spooled.with_suffix(".jsonl.sent").exists)
        finally:
            courier.terminate()
    assert len(server.records) == 2
