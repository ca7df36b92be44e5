"""`upload` and `run --collector`, against a collector that misbehaves."""

import ssl
import subprocess

import pytest

from tests.cli.server import Server, lines, record
from tests.cli.site import wait_for
from tests.programs import offbench, run


def upload(url, text=None, *options, **more):
    text = lines([record()]) if text is None else text
    return offbench("upload", "-", "--collector", url, *options, input=text, **more)


def test_batches_are_bounded_and_shrink_for_a_proxy(server):
    records = [record(samples=[0.123456789] * 100) for _ in range(1500)]
    assert "1500 stored" in upload(server.url + "/", lines(records)).stderr
    assert 1 < len(server.requests) < 6
    server.most_bytes = 100_000
    assert "0 stored, 1500 there already" in upload(server.url, lines(records)).stderr
    assert list(server.records.values()) == records


@pytest.mark.parametrize("good", [0, 1, 2, 3])
def test_a_refusal_of_any_batch_ends_the_upload_with_a_true_count(server, good):
    server.faults, server.lasting_fault = [None] * good, (401, "")
    done = upload(server.url, lines(record() for _ in range(7000)), expect=5)
    assert len(server.requests) == good + 1
    assert not good or f" {len(server.records)} stored" in done.stderr


def test_passing_faults_are_retried_no_sooner_than_asked(server):
    server.faults = [(429, "", [("Retry-After", 1)]), (503, {"error": "busy"}), "lose the reply"]
    upload(server.url)
    assert len(server.requests) == 4 and len(server.records) == 1
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, {"error": "no valid token"}), "HTTP 401: no valid token; set OFFBENCH_TOKEN"),
        ((404, "<html>"), "HTTP 404"),
        ((200, "<html>Please log in</html>"), "not a collector's receipt"),
        ((503, "", [("Retry-After", 3600)]), "HTTP 503"),
    ],
)
def test_what_will_not_pass_is_not_retried(server, fault, message):
    server.lasting_fault = fault
    assert message in upload(server.url, expect=5).stderr
    assert len(server.requests) == 1


def test_a_silent_connection_is_given_up_for_a_new_one(server):
    server.faults = ["silence"]
    upload(server.url, None, "--retry-for=9")
    assert len(server.requests) == 2 and len(server.records) == 1


@pytest.mark.parametrize("fault", ["read slowly", "reply slowly"])
def test_a_slow_transfer_outlasts_the_timeout_while_data_moves(server, fault):
    server.lasting_fault = fault
    upload(server.url, lines(record() for _ in range(700)), "--retry-for=0")
    assert len(server.requests) == 1 and len(server.records) == 700


def test_a_redirect_is_not_followed(server):
    with Server() as other:
        server.lasting_fault = (307, "", [("Location", f"{other.url}/api/v1/records")])
        assert "redirects to" in upload(server.url, expect=5).stderr
        assert not other.requests


def test_tls_is_verified(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    run(*request.split(), "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Server(tls) as server:
        assert "--ca-file" in upload(server.url, expect=5).stderr
        upload(
            server.url.replace("127.0.0.1", "localhost"), None, "--ca-file", certificate, expect=5
        )
        assert not server.requests
        upload(server.url, None, "--ca-file", certificate)
        assert len(server.records) == 1


def test_a_proxy_is_used_but_not_for_this_machine(server):
    with Server() as proxy:
        env = {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}
        upload(server.url, env=env)
        upload(server.url.replace("127.0.0.1", "localhost"), env=env)
        assert (len(server.records), proxy.requests) == (2, [])
        upload(server.url.replace("127.0.0.1", "named.localhost"), None, "--allow-http", env=env)
        assert len(proxy.records) == 1


@pytest.mark.parametrize(
    ("host", "in_pod", "accepted"),
    [
        *[(host, False, True) for host in ("LocalHost", "127.8.9.1", "[::1]", "0.0.0.0")],
        *[(host, True, True) for host in ("a-collector", "a.b.svc", "a.b.svc.cluster.local")],
        *[(host, False, False) for host in ("a-collector", "a.b.svc", "localhost.invalid")],
        *[(host, True, False) for host in ("a.invalid", "a.b.svc.invalid", "127.0.0.1.invalid")],
        *[(host, True, False) for host in ("192.0.2.1", "3221225985", "[2001:db8::1]")],
    ],
)
def test_clear_text_beyond_the_loopback_and_the_cluster_is_a_choice(host, in_pod, accepted):
    """The input is empty, so no connection is made."""

    def is_accepted(url, *options, **env):
        env["KUBERNETES_SERVICE_HOST"] = "127.0.0.1" * in_pod
        message = upload(url, "", *options, env=env, expect=2).stderr
        assert ("no records" in message) != ("clear text" in message)
        return "no records" in message

    assert is_accepted(f"HTTP://{host}:8080", OFFBENCH_ALLOW_HTTP="0") == accepted
    assert is_accepted(f"https://{host}")
    assert is_accepted(f"http://{host}", "--allow-http")
    assert is_accepted(f"http://{host}", OFFBENCH_ALLOW_HTTP="1")


def test_the_token_comes_from_a_file_or_the_environment(server, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    upload(server.url)
    upload(server.url, None, "--token-file", tmp_path / "token")
    done = upload(server.url, env={"OFFBENCH_TOKEN": "hush\r\nX-Other: 1"}, expect=2)
    assert "one line" in done.stderr and "hush" not in done.stderr
    upload(server.url.replace("//", "//me:hush@"), expect=2)
    sent = [request["headers"]["Authorization"] for request in server.requests]
    assert sent == ["Bearer secret", "Bearer from-file"]


def test_a_damaged_line_is_named_and_the_rest_are_sent(server):
    first, cut, last = (lines([record()]) for _ in range(3))
    text = f"\ufeff{first}\n{cut[:80]}\n{lines([record(value=-1)])}{last}".replace("\n", "\r\n")
    said = upload(server.url, text, expect=2).stderr
    assert "standard input:3: " in said and "standard input:4: value" in said
    assert len(server.records) == 2
    assert "no records" in upload(server.url, "just a log\n", expect=2).stderr


def test_a_conflict_holds_up_no_other_record(collector):
    records = [record() for _ in range(9)]
    upload(collector, lines([records[4] | {"value": 1.0}]))
    said = upload(collector, lines(records), expect=2).stderr
    assert "standard input:5: refused" in said and "8 stored, 0 there already, 1 left out" in said


def test_a_log_has_the_table_and_gives_back_its_records(pair, server):
    pair.add("host-gcc-cpu", [["stdout", '{"half": '], ["result"], ["stderr", "{\n"], ["results"]])
    command = [pair.program, "run", "alpha", "--rounds=2", "--print-records"]
    log = subprocess.check_output(command, cwd=pair.folder, stderr=subprocess.STDOUT, text=True)
    assert "ratio" in log
    upload(server.url, log)
    assert list(server.records.values()) == pair.records()
    upload(server.url, log[: log.rindex('"invocation"')], expect=2)


def test_records_leave_between_workers_and_never_during_one(site, server):
    site.add("host-gcc-cpu", [["results"]], [["result"], ["hang"]])
    process = site.start("alpha", "--collector", server.url)
    wait_for(lambda: site.output.read_text().count("\n") == 3)
    assert len(server.records) == 2
    process.terminate()
    process.communicate()
    assert list(server.records.values()) == site.records()


def test_a_collector_that_starts_late_gets_everything(pair, server):
    server.faults = [(503, "")] * 2
    pair.run("alpha", "--collector", server.url, rounds=2)
    assert list(server.records.values()) == pair.records()


def test_an_absent_collector_exits_5_with_the_records_saved(pair, closed_port):
    options = "--collector", closed_port, "--retry-for=0.3"
    done = pair.run("alpha", *options, expect=5)
    assert "offbench upload results.jsonl" in done.stderr and "ratio" in done.stdout
    assert "does not answer; trying for up to 0.3 s" in done.stderr
    assert len(pair.records()) == 4
    pair.add("host-gcc-cpu", [["exit", 1]]).run("alpha", *options, expect=3)


def test_a_silent_collector_is_not_waited_for_after_every_job(pair, server):
    server.faults = ["silence"]
    pair.run("alpha", "--collector", server.url, rounds=2)
    assert len(server.requests) < 4 and len(server.records) == 8
