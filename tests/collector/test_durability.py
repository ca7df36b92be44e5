"""Nothing acknowledged is lost, and nothing is stored in part. KILLS sets the number of kills."""

import collections
import contextlib
import http.client
import json
import os
import random
import select
import signal
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.collector.service import PROGRAM, TOKEN, TOKENS, Collector, peak_megabytes
from tests.dataset.records import RUN, lines, new_id, record, retraction, rounds, study
from tests.programs import run

KILLS = int(os.environ.get("KILLS", 15))
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def send(collector, records):
    """A connection whose upload is under way."""
    connection = collector.connect()
    connection.request("POST", "/api/v1/records", lines(records), AUTHORIZED)
    return connection


def start_refused(folder):
    return run(PROGRAM, "--data", folder, "--listen", "127.0.0.1:0", env=TOKENS, expect=None)


def test_the_same_record_again_stores_nothing(collector):
    first = record()
    assert collector.post([first, first]) == {"stored": 1, "duplicates": 1}
    respelt = json.dumps(first | {"value": 100, "size": 1024.0}, sort_keys=True, indent=2)
    assert collector.post(respelt) == {"stored": 0, "duplicates": 1}
    assert collector.records() == [first]


@pytest.mark.parametrize("stored_before", [True, False])
def test_the_same_id_with_other_content_refuses_the_batch(collector, stored_before):
    first = record()
    if stored_before:
        collector.post([first])
    answer = collector.post([record(), first, first | {"samples": [0.5, 0.25]}], expect=409)
    assert answer["line"] == 3 and first["id"] in answer["error"]
    assert collector.records() == [first] * stored_before


def test_an_answer_waits_for_the_disk_and_waiting_requests_share_a_commit(collector, faults):
    kept = record()
    collector.post([kept])
    (faults / "slow-sync").touch()
    connections = [send(collector, [record()])]
    wait_until((faults / "syncing").exists)
    connections += [send(collector, [record()]) for _ in range(30)]
    connections += [send(collector, [record(), kept | {"value": 1}])]
    assert collector.records() == [kept]
    assert select.select([each.sock for each in connections], [], [], 0.3)[0] == []
    (faults / "slow-sync").unlink()
    assert [each.getresponse().status for each in connections] == [200] * 31 + [409]
    assert len(collector.records()) == 32
    assert collector.metric("offbench_commits_total") < 30


@pytest.mark.parametrize("fault", ["full", "bad-sync"])
def test_a_failing_disk_gives_503_while_reads_go_on_and_then_recovers(collector, faults, fault):
    before, during = rounds([1, 2]), rounds([3, 4, 5])
    collector.post(before)
    (faults / fault).touch()
    answer = collector.ask("POST", "/api/v1/records", lines(during))
    assert (answer.status, answer.headers["Retry-After"]) == (503, "5")
    assert collector.records() == before and collector.get("summary").json[0]["n"] == 2
    assert collector.ask("GET", "/readyz").status == 200
    assert collector.metric("offbench_store_writable") == 0
    (faults / fault).unlink()
    assert collector.post(during)["stored"] == 3
    assert collector.records() == before + during and collector.get("summary").json[0]["n"] == 5
    assert collector.metric("offbench_store_writable") == 1


def test_after_a_kill_it_starts_and_serves_on_a_full_disk(collector, faults):
    records = rounds([1, 2])
    collector.post(records)
    collector.stop(signal.SIGKILL)
    (faults / "full").touch()
    with Collector(collector.folder, env=TOKENS | {"FAULTS": str(faults)}) as again:
        assert again.records() == records


def test_sigterm_lets_an_upload_finish_and_refuses_new_ones(collector, faults):
    records = rounds([1, 2, 3])
    (faults / "slow-sync").touch()
    connection = send(collector, records)
    wait_until((faults / "syncing").exists)
    collector.process.terminate()
    wait_until(lambda: collector.ask("GET", "/readyz").status == 503)
    collector.post([record()], expect=503)
    (faults / "slow-sync").unlink()
    assert connection.getresponse().status == 200
    collector.stop()
    with Collector(collector.folder) as again:
        assert again.records() == records


class Uploader:
    """Sends batches until the collector dies. The one in doubt is sent again after the restart."""

    def __init__(self, seed):
        self.chance, self.acknowledged, self.pending = random.Random(seed), [], None

    def upload(self, collector, progress):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                if not self.pending:
                    count = self.chance.choice([1, 1, 3, 40])
                    self.pending = rounds([1.0] * count, run=new_id(), samples=None)
                receipt = collector.post(self.pending)
                assert receipt["stored"] in (0, len(self.pending)), "a batch was stored in part"
                self.acknowledged += [each["id"] for each in self.pending]
                self.pending = None
                progress.set()


def test_kills_during_uploads_lose_and_double_nothing(tmp_path):
    chance, uploaders = random.Random(1), [Uploader(seed) for seed in range(6)]
    for _ in range(KILLS):
        with ThreadPoolExecutor(6) as pool, Collector(tmp_path, program=PROGRAM) as collector:
            progress = threading.Event()
            uploads = [pool.submit(each.upload, collector, progress) for each in uploaders]
            assert progress.wait(60)
            time.sleep(chance.uniform(0, 0.05))
            collector.stop(signal.SIGKILL)
            for upload in uploads:
                upload.result()
    with Collector(tmp_path, program=PROGRAM) as collector:
        stored = collections.Counter(each["id"] for each in collector.records())
        assert collector.get("summary").json[0]["n"] == stored.total()
    expected = [id_ for each in uploaders for id_ in each.acknowledged]
    for batch in (each.pending for each in uploaders if each.pending):
        expected += [each["id"] for each in batch] if batch[0]["id"] in stored else []
    assert stored == collections.Counter(expected)


def test_a_second_collector_refuses_the_folder(collector):
    collector.post([record()])
    collector.get("backup")
    second = start_refused(collector.folder)
    assert second.returncode == 4 and "another collector" in second.stderr
    assert collector.post([record()])["stored"] == 1
    assert not list(collector.folder.glob("*-shm")), "shared memory is unsafe over a network"


def altered(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "offbench.sqlite")) as database:
        database.executescript(statement)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 2", "has format 2"), ("PRAGMA application_id = 7", "not an offbench")],
)
def test_a_store_that_is_newer_or_not_ours_is_refused_untouched(collector, statement, cause):
    collector.post([record()])
    collector.stop()
    altered(collector.folder, statement)
    before = {path: path.read_bytes() for path in collector.folder.iterdir()}
    refused = start_refused(collector.folder)
    assert refused.returncode == 2 and cause in refused.stderr
    assert {path: path.read_bytes() for path in collector.folder.iterdir()} == before


def contents(collector):
    return [collector.get(path).body for path in ("records", "summary", "compare", "retractions")]


def test_an_index_of_another_layout_is_rebuilt(collector):
    collector.post(study(seed=1, runs=2))
    before = contents(collector)
    collector.stop()
    altered(collector.folder, "UPDATE layout SET version = 0; DELETE FROM recent")
    with Collector(collector.folder) as again:
        assert contents(again) == before


def test_a_run_is_retracted_and_restored_with_its_records_kept(collector):
    collector.post(rounds([1, 2]) + rounds([9], run=new_id()))

    def change(action, body=None, run=RUN):
        return collector.ask("POST", f"/api/v1/runs/{run}/{action}", body).status

    assert change("retract") == change("retract", "why") == change("retract", run="7") == 400
    assert change("retract", '{"reason": "hot"}', run=new_id()) == 404
    assert change("retract", '{"reason": "hot"}') == change("retract", '{"reason": "hot"}') == 200
    assert collector.get("summary").json[0]["median"] == 9
    assert [(each["run"], each["reason"]) for each in collector.get("retractions").json] == [
        (RUN, "hot")
    ]
    assert [each.get("action") for each in collector.records("value=1")] == [None, "retract"]
    assert [each.get("action") for each in collector.records("value=9")] == [None]
    assert collector.get("records?format=csv").body.count(b",hot\n") == 2
    assert change("restore") == change("restore") == 200
    assert collector.get("summary").json[0]["n"] == 3 and collector.get("retractions").json == []
    assert len(collector.records()) == 5


def test_an_export_or_a_backup_reproduces_the_dataset(collector, tmp_path):
    collector.post(study(seed=2, runs=3))
    with Collector(tmp_path / "uploaded") as copy:
        copy.post(collector.get("records").body)
        assert contents(copy) == contents(collector) and copy.get("retractions").json
    (tmp_path / "restored").mkdir()
    (tmp_path / "restored" / "offbench.sqlite").write_bytes(collector.get("backup").body)
    with Collector(tmp_path / "restored") as copy:
        assert contents(copy) == contents(collector)
    assert {path.suffix for path in collector.folder.iterdir()} == {
        ".sqlite",
        ".sqlite-wal",
        ".sqlite-generation",
    }


def test_a_stalled_reader_holds_no_transaction_and_keeps_its_snapshot(tmp_path):
    def bulky():
        return [record(details={"padding": ["x" * 8000] * 25}) for _ in range(30)]

    with Collector(tmp_path, program=PROGRAM) as collector:
        for _ in range(5):
            collector.post(bulky())
        connection = collector.connect()
        connection.request("GET", "/api/v1/records", headers=AUTHORIZED)
        stalled = connection.getresponse()
        for _ in range(15):
            collector.post(bulky())
        # An open transaction would keep all 90 MB in the log, which is otherwise reused.
        assert (tmp_path / "offbench.sqlite-wal").stat().st_size < 50e6
        assert collector.get("summary").json[0]["n"] == 600
        assert stalled.read().count(b"\n") == 150
        assert peak_megabytes(collector.process) < 128


def test_records_are_found_once_before_and_after_they_are_filed(tmp_path):
    batches = [rounds(range(1, 6001), run=new_id(), labels={"batch": i}) for i in range(3)]
    for count, batch in enumerate(batches, 1):
        with Collector(tmp_path, program=PROGRAM) as collector:
            collector.post([retraction(new_id()), *batch])
            (row,) = collector.get("summary").json
            assert (row["n"], row["median"]) == (6000 * count, 3000.5)
            assert len(collector.records(f"labels.batch={count - 1}")) == 6000
            for each in (batches[0][0], batch[-1]):
                assert collector.records(f"id={each['id']}") == [each]
                assert collector.post([each]) == {"stored": 0, "duplicates": 1}
                collector.post([each | {"value": 0.5}], expect=409)


def test_a_view_keeps_its_snapshot_while_its_records_are_filed(tmp_path):
    def batch():
        return [record(size=size, flags="x" * 900) for size in range(4000)]

    with Collector(tmp_path, program=PROGRAM) as collector:
        collector.post(batch())
        connection = collector.connect()
        connection.sock = socket.socket()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.sock.connect(("127.0.0.1", collector.port))
        connection.request("GET", "/api/v1/summary", headers=AUTHORIZED)
        stalled = connection.getresponse()
        collector.post(batch())
        collector.post(batch())
        assert [row["n"] for row in json.load(stalled)] == [1] * 4000


def test_many_large_uploads_and_readers_take_turns_while_clients_hang_up(collector):
    def upload(number):
        records = [record(details={"padding": ["x" * 8000] * 25}) for _ in range(15)]
        if number % 3:
            return collector.post(records)["stored"]
        with collector.socket() as leaving:
            head = f"Authorization: Bearer {TOKEN}\r\nContent-Length: 8000000\r\n\r\n"
            leaving.sendall(f"POST /api/v1/records HTTP/1.1\r\n{head}{lines(records[:1])}".encode())
        return 0

    def abandon(_):
        with contextlib.closing(collector.connect()) as connection:
            connection.request("GET", "/api/v1/records", headers=AUTHORIZED)
            return connection.getresponse().status

    with ThreadPoolExecutor(20) as pool:
        assert sum(pool.map(upload, range(12))) == 120
        assert set(pool.map(abandon, range(40))) == {200}
    assert len(collector.records()) == 120
