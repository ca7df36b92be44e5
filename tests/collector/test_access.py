"""Tokens, TLS, options and limits."""

import http.client
import json
import ssl

import pytest

from tests.collector.service import PROGRAM, READ_TOKEN, TOKEN, TOKENS, Collector
from tests.dataset.records import failure, lines, record, retraction
from tests.programs import run


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Collector(tmp_path_factory.mktemp("data")) as collector:
        yield collector
        assert collector.records() == []


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], TOKEN + "x", TOKEN * 2, " "])
def test_only_the_exact_token_is_taken(shared, token):
    assert shared.ask("GET", "/api/v1/summary", token=token).status == 401
    assert shared.ask("POST", "/api/v1/records", lines([record()] * 999), token).status == 401


def test_with_no_token_given_it_makes_a_private_one_and_keeps_it(tmp_path):
    with Collector(tmp_path, env={}) as collector:
        token = (tmp_path / "token").read_text().strip()
        assert str(tmp_path / "token") in collector.log and token not in collector.log
        assert len(token) == 64 and (tmp_path / "token").stat().st_mode & 0o077 == 0
        assert collector.ask("GET", "/api/v1/summary", token=None).status == 401
    with Collector(tmp_path, env={}) as collector:
        assert collector.ask("GET", "/api/v1/summary", token=token).status == 200


def test_a_token_file_comes_before_the_environment(tmp_path):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    with Collector(tmp_path, "--token-file", tmp_path / "secret") as collector:
        assert collector.ask("GET", "/api/v1/summary", token="from-file").status == 200
        assert collector.ask("GET", "/api/v1/summary", token=TOKEN).status == 401


def test_public_reading_allows_no_writing(tmp_path):
    with Collector(tmp_path, "--public-read") as collector:
        assert collector.ask("GET", "/api/v1/records", token=None).status == 200
        assert collector.ask("POST", "/api/v1/records", lines([record()]), None).status == 401


def test_tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"),
        *("-out", certificate, "-keyout", key),
    )
    with Collector(tmp_path, "--tls-cert", certificate, "--tls-key", key) as collector:
        trusting = ssl.create_default_context(cafile=certificate)
        collector.connect = lambda: http.client.HTTPSConnection(
            "127.0.0.1", collector.port, context=trusting
        )
        records = [record() for _ in range(500)]
        assert collector.url.startswith("https://") and collector.post(records)["stored"] == 500
        assert collector.records() == records
        assert collector.get("backup").body.startswith(b"SQLite")


@pytest.mark.parametrize(
    ("options", "env", "cause"),
    [
        (["--listen", "8080"], {}, "HOST:PORT"),
        (["--listen", "127.0.0.1:99999"], {}, "HOST:PORT"),
        (["--token", "secret"], {}, "--token"),
        (["--token-file", "/dev/null"], {}, "/dev/null: a token is"),
        (["--tls-key", "/dev/null"], {}, "go together"),
        (["--tls-key", "/dev/null", "--tls-cert", "/dev/null"], {}, "PEM"),
        ([], {"OFFBENCH_READ_TOKEN": TOKEN}, "must differ"),
    ],
)
def test_wrong_options_name_their_fault(tmp_path, options, env, cause):
    arguments = ["--data", tmp_path, "--listen", "127.0.0.1:0", *options]
    assert cause in run(PROGRAM, *arguments, env=TOKENS | env, expect=2, timeout=60).stderr


def test_a_port_in_use_is_exit_4(shared, tmp_path):
    address = f"127.0.0.1:{shared.port}"
    assert "in use" in run(PROGRAM, "--data", tmp_path, "--listen", address, expect=4).stderr


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


BAD_LINES = [
    (400, "schema: 2 is newer", record(schema=2)),
    (400, "id: must be a UUID", record(id="7")),
    (400, "round: must be", record(round=0)),
    (400, "time: must be", record(time="2026-03-14T09:26:53")),
    (400, "status: must be one of ok, failed, skipped", record(status="OK")),
    (400, "size: must be a whole number", record(size=1.5)),
    (400, "device: is missing", record(device="")),
    (400, "value: is missing", record(value=None)),
    (400, "value: must be a number", record(value=-1)),
    (400, "value: must be null", failure(value=3)),
    (400, "reason: is missing", failure(reason=None)),
    (400, 'unit: "furlongs" is not known', record(unit="furlongs")),
    (400, "better: contradicts", record(better="lower")),
    (400, "samples: must be", record(samples=[1, "2"])),
    (400, "sequence: is missing", retraction(record()["run"], None)),
    (400, "not valid JSON", record(value=float("nan"))),
    (400, "duplicate object key", json.dumps(record())[:-1] + ', "value": 1}'),
    (400, "not valid JSON", "[" * 100_000),
    (413, "labels: a: is longer than 8192 bytes", record(labels={"a": "x" * 8193})),
    (413, "nests deeper than 8", record(details=nested(8))),
    (413, "labels: has more than 256", record(labels={str(i): 1 for i in range(257)})),
    (413, "labels: has a name longer", record(labels={"x" * 257: 1})),
    (413, "longer than 262144 bytes", record(samples=[0.125] * 40_000)),
]


@pytest.mark.parametrize(("status", "cause", "bad"), BAD_LINES, ids=[bad[1] for bad in BAD_LINES])
def test_a_bad_line_refuses_its_batch_naming_line_and_field(shared, status, cause, bad):
    text = lines([record()]) + "\r\n" + (bad if isinstance(bad, str) else json.dumps(bad))
    answer = shared.post(text, expect=status)
    assert answer["line"] == 3 and cause in answer["error"]
    assert shared.records() == []


def test_a_record_at_every_limit_is_taken(collector):
    labels = {"x" * 256: "y" * 8192} | {str(i): i for i in range(255)}
    large = record(labels=labels, details=nested(7), unit="furlongs", better="lower", extra=[])
    collector.post("\ufeff" + lines([large]).replace("\n", "\r\n"))
    assert collector.records(f"labels.{'x' * 256}={'y' * 8192}") == [large]


def test_too_many_records_and_none_are_refused(shared):
    assert "at most 10000" in shared.post([retraction(record()["run"])] * 10_001, 413)["error"]
    assert "no record" in shared.post("\n", 400)["error"]


def test_a_long_body_is_refused_before_it_is_sent(shared):
    answer = shared.ask("POST", "/api/v1/records", headers={"Content-Length": str(8 * 2**20 + 1)})
    assert answer.status == 413


def test_a_chunked_body_has_the_same_limit(collector):
    def post(megabytes):
        pieces = [lines([record()]).encode(), *[b" " * 2**20] * megabytes]
        return collector.ask("POST", "/api/v1/records", iter(pieces)).status

    assert [post(8), post(7), post(7), post(7)] == [413, 200, 200, 200]


@pytest.mark.parametrize("query", ["modle=omp", "size=big", "format=xml", "model", "model=a%00b"])
def test_a_bad_query_is_refused(shared, query):
    for path in ("summary", "records"):
        assert shared.ask("GET", f"/api/v1/{path}?{query}", token=READ_TOKEN).status == 400


def test_unknown_paths_and_methods(shared):
    assert "summary, compare" in shared.ask("GET", "/api/v1/sumary").json["error"]
    assert shared.ask("GET", "/api/v2/records").status == 404
    answer = shared.ask("DELETE", "/api/v1/records")
    assert (answer.status, answer.headers["Allow"]) == (405, "GET, POST")


def test_a_silent_connection_is_closed(tmp_path):
    with Collector(tmp_path, "--idle-seconds", "1") as collector, collector.socket() as silent:
        silent.sendall(b"GET /healthz HT")
        assert silent.recv(1) == b""
