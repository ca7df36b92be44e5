"""A damaged, deleted or replaced store is noticed, and never yields wrong data."""

import contextlib
import http.client
import json
import random
import shutil
import signal
import sqlite3

import pytest

from tests.collector.service import PROGRAM, Collector
from tests.collector.test_durability import altered, wait_until
from tests.dataset.records import lines, new_id, record, report, rounds, study

PAGE_BYTES = 4096
STUDY = study(seed=3, runs=2)


def create_store(directory, records=STUDY):
    with Collector(directory, program=PROGRAM) as collector:
        collector.post(records)
    return directory / "offbench.sqlite"


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def zero_page_of(path, text):
    """Returns what the page held. An earlier match can be a leftover in the tree's root."""
    content = path.read_bytes()
    offset = content.rindex(text.encode()) // PAGE_BYTES * PAGE_BYTES
    overwrite(path, offset, bytes(PAGE_BYTES))
    return content[offset : offset + PAGE_BYTES]


def salvage(collector):
    return [json.loads(line) for line in collector.get("salvage").body.splitlines()]


def assert_refuses_as_damaged(collector, cause="the store is damaged"):
    for path in ("/readyz", *(f"/api/v1/{name}" for name in ("backup", "records", "summary"))):
        answer = collector.ask("GET", path)
        assert answer.status == 503 and cause in answer.json["error"], path
    assert cause in collector.post([record()], expect=503)["error"]
    assert collector.metric("offbench_store_intact") == 0
    assert collector.ask("GET", "/healthz").status == 200


@pytest.mark.parametrize("index", [0, len(STUDY) // 2, -1])
def test_a_zeroed_page_is_found_at_start_and_the_other_records_are_salvaged(tmp_path, index):
    page = zero_page_of(create_store(tmp_path), json.dumps(STUDY[index]))
    expected = [each for each in STUDY if json.dumps(each).encode() not in page]
    with Collector(tmp_path) as collector:
        assert_refuses_as_damaged(collector)
        assert salvage(collector) == expected and len(STUDY) - 20 < len(expected) < len(STUDY)
    assert f"left out {len(STUDY) - len(expected)} of {len(STUDY)} lines" in collector.log


@pytest.mark.parametrize("path", ["/readyz", "/api/v1/backup", "/api/v1/records"])
def test_a_page_zeroed_while_the_collector_runs_is_found(tmp_path, path):
    database = create_store(tmp_path)
    with Collector(tmp_path, program=PROGRAM) as collector:
        zero_page_of(database, json.dumps(STUDY[0]))
        if path == "/readyz":
            wait_until(lambda: collector.ask("GET", path).status == 503)
        assert collector.ask("GET", path).status == 503
        assert_refuses_as_damaged(collector)


def test_zeroing_any_page_is_either_reported_or_harmless(tmp_path):
    original = create_store(tmp_path / "original").read_bytes()
    for page in random.Random(1).sample(range(1, len(original) // PAGE_BYTES), 12):
        path = tmp_path / str(page) / "offbench.sqlite"
        path.parent.mkdir()
        path.write_bytes(original)
        overwrite(path, page * PAGE_BYTES, bytes(PAGE_BYTES))
        with Collector(path.parent, program=PROGRAM) as collector:
            if collector.ask("GET", "/readyz").status == 200:
                assert collector.records() == STUDY
                assert collector.get("summary").json == report(STUDY, "summary")
            else:
                assert_refuses_as_damaged(collector)


@pytest.mark.parametrize(
    ("statement", "lost_count"),
    [
        ("UPDATE records SET line = replace(line, '\"size\": ', '\"size\": 1') WHERE seq = 2", 1),
        ("UPDATE records SET digest = digest + 1 WHERE seq = 2", 1),
        ("DELETE FROM records WHERE seq = 2", 1),
        ("DELETE FROM recent WHERE seq = 2", 0),
        ("UPDATE recent SET point = (SELECT point FROM recent WHERE seq = 1) WHERE seq = 2", 0),
        ("UPDATE series SET terms = (SELECT terms FROM series WHERE id = 1) WHERE id = 2", 0),
    ],
)
def test_a_changed_record_or_index_entry_is_found(tmp_path, statement, lost_count):
    records = [record(size=size) for size in (1, 2, 3)]
    create_store(tmp_path, records)
    altered(tmp_path, statement)
    with Collector(tmp_path) as collector:
        assert_refuses_as_damaged(collector)
        assert salvage(collector) == records[:1] + records[1 + lost_count :]


@pytest.mark.parametrize("query", ["", "format=csv", "round=900"])
def test_an_export_fails_at_a_record_that_changed_on_disk(tmp_path, query):
    path = create_store(tmp_path, rounds([1] * 899 + [123456]))
    with Collector(tmp_path, program=PROGRAM) as collector:
        overwrite(path, path.read_bytes().index(b'"value": 123456'), b'"value": 923456')
        with contextlib.suppress(http.client.IncompleteRead):
            assert collector.ask("GET", f"/api/v1/records?{query}").status == 503
        assert_refuses_as_damaged(collector, "line 900")


@pytest.mark.parametrize("name", [".", "offbench.sqlite", "offbench.sqlite-wal"])
def test_nothing_is_acknowledged_after_a_file_is_deleted(collector, name):
    collector.post(STUDY)
    if name == ".":
        shutil.rmtree(collector.folder)
    else:
        (collector.folder / name).unlink()
    collector.post([record()], expect=503)
    assert_refuses_as_damaged(collector, "deleted or replaced")
    assert salvage(collector) == STUDY


@pytest.mark.parametrize("source", ["backup", "stopped store"])
@pytest.mark.parametrize("running", [False, True])
def test_a_file_copied_over_a_store_wins_over_the_stale_log(tmp_path, source, running):
    copy = create_store(tmp_path / "source").read_bytes()
    if source == "backup":
        with Collector(tmp_path / "source", program=PROGRAM) as collector:
            copy = collector.get("backup").body
    with Collector(tmp_path / "data", program=PROGRAM) as collector:
        collector.post(rounds([1] * 30, run=new_id()))
        if not running:
            collector.stop(signal.SIGKILL)
        (collector.folder / "offbench.sqlite").write_bytes(copy)
        if running:
            collector.post([record()], expect=503)
        elif source == "backup":  # as after a crash of version 0.1.0
            (collector.folder / "offbench.sqlite-generation").unlink()
    with Collector(collector.folder) as restored:
        assert restored.records() == STUDY and "offbench.sqlite-wal.stale" in restored.log
        added = record()
        restored.post([added])
        restored.stop(signal.SIGKILL)
    with Collector(collector.folder, program=PROGRAM) as again:
        assert again.records() == [*STUDY, added]


# The tables of version 0.1.0, whose index has no checksums.
RELEASED_TABLES = """
    DROP TABLE checksums; ALTER TABLE recent DROP COLUMN checksum;
    UPDATE recent SET point = substr(point, 1, 64); UPDATE layout SET version = 4;
"""
# One line, with the digest that version 0.1.0 stored for it.
RELEASED_LINE = record(
    id="00000000-0000-4000-8000-000000000001", run="00000000-0000-4000-8000-000000000002"
)
RELEASED_DIGEST = 6900401223694452267


def test_a_store_of_the_released_version_opens_whole_and_is_regrouped(tmp_path):
    records = [RELEASED_LINE, *STUDY]
    path = create_store(tmp_path, records)
    altered(tmp_path, RELEASED_TABLES)
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT digest FROM records").fetchone() == (RELEASED_DIGEST,)
    with Collector(tmp_path) as collector:
        assert collector.get("records").body.decode() == lines(records)
        assert collector.post(records)["stored"] == 0
        for view in ("summary", "compare", "history"):
            assert collector.get(view).json == report(records, view)
