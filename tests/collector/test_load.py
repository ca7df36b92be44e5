"""Slow clients and large queries take nothing from the others."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.collector.service import PROGRAM, TOKEN, Collector, measure_html_report, peak_megabytes
from tests.dataset.records import lines, new_id, record
from tests.programs import offbench

MAX_CONNECTIONS, MAX_AUTHORISED_REQUESTS = 320, 256


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


@pytest.fixture
def release_collector(tmp_path, stack):
    """Built without sanitizers, and with no idle timeout to make room for a test."""
    return stack.enter_context(Collector(tmp_path, "--idle-seconds", "600", program=PROGRAM))


def start_upload(collector, stack, length, token=TOKEN):
    """Returns a socket whose request has been admitted, and whose body is yet to be sent."""
    connection = stack.enter_context(collector.socket())
    headers = f"Authorization: Bearer {token}\r\nContent-Length: {length}\r\nExpect: 100-continue"
    connection.sendall(f"POST /api/v1/records HTTP/1.1\r\nHost: a\r\n{headers}\r\n\r\n".encode())
    assert b" 100 " in connection.recv(100)
    return connection


def test_unfinished_uploads_hold_no_memory_and_block_no_other(release_collector, stack):
    body = lines([record()]).encode().ljust(8 * 2**20)
    stalled = [start_upload(release_collector, stack, len(body)) for _ in range(8)]
    for connection in stalled:
        connection.sendall(body[:-1])
    assert release_collector.post([record() for _ in range(500)])["stored"] == 500
    assert peak_megabytes(release_collector.process) < 40
    for connection in stalled:
        connection.sendall(body[-1:])
        assert b" 200 " in connection.recv(100)
    assert len(release_collector.records()) == 501


@pytest.mark.parametrize(
    "start",
    [
        b"",
        b"GET /healthz HT",
        b"POST /api/v1/records HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{",
    ],
)
def test_connections_without_a_token_are_evicted_oldest_first(release_collector, stack, start):
    body = lines([record()]).encode()
    upload = start_upload(release_collector, stack, len(body))
    slow = [stack.enter_context(release_collector.socket()) for _ in range(MAX_CONNECTIONS - 2)]
    for connection in slow:
        connection.sendall(start)
    for _ in range(100):
        stack.enter_context(release_collector.socket())
    assert release_collector.ask("GET", "/healthz").status == 200
    with contextlib.suppress(ConnectionResetError):
        assert slow[0].recv(1) == b""
    upload.sendall(body)
    assert b" 200 " in upload.recv(100)


def test_probes_pass_while_authorised_requests_are_at_their_limit(release_collector, stack):
    for _ in range(MAX_AUTHORISED_REQUESTS):
        start_upload(release_collector, stack, 1000)
    assert "limit of 256" in release_collector.post([record()], expect=503)["error"]
    assert release_collector.ask("GET", "/healthz").status == 200


def test_memory_does_not_grow_with_concurrent_views(release_collector):
    release_collector.post([record(flags=f"-O3 -DUNROLL={n}") for n in range(4000)])
    before = peak_megabytes(release_collector.process)
    with ThreadPoolExecutor(16) as pool:
        bodies = set(pool.map(lambda _: release_collector.get("summary").body, range(16)))
    assert len(json.loads(bodies.pop())) == 4000 and not bodies
    assert peak_megabytes(release_collector.process) < before + 20


def test_a_large_html_report_is_the_same_from_a_file_and_takes_little_memory(release_collector):
    records = [record(flags=f"-O3 -DN={n} " + "x" * 2000, run=new_id()) for n in range(2500)]
    release_collector.post(records)
    megabytes, page = measure_html_report(release_collector)
    assert len(page) > 20e6 and megabytes < 50
    assert page.decode() == offbench("report", "-", "--format=html", input=lines(records)).stdout
