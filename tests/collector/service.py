"""A collector on a free loopback port, and requests to it."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.dataset.records import lines
from tests.programs import BIN, TEST_BIN

TOKEN = "write-secret"
READ_TOKEN = "read-secret"
TOKENS = {"OFFBENCH_TOKEN": TOKEN, "OFFBENCH_READ_TOKEN": READ_TOKEN}
PROGRAM = BIN / "offbench-collector"
SANITIZED = TEST_BIN / "collector" / "offbench-collector"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Collector:
    def __init__(self, folder, *options, env=TOKENS, program=SANITIZED):
        self.folder = Path(folder)
        clean = {key: value for key, value in os.environ.items() if key not in TOKENS}
        self.process = subprocess.Popen(
            [program, "--data", folder, "--listen", "127.0.0.1:0", *options],
            stderr=subprocess.PIPE,
            text=True,
            env=clean | {"G_SLICE": "always-malloc", "G_DEBUG": "fatal-criticals"} | env,
        )
        self.log = ""
        while not (found := re.search(r"listening on (\S+:(\d+))", self.log)):
            line = self.process.stderr.readline()
            assert line, f"exit {self.process.wait()}: {self.log}"
            self.log += line
        self.url, self.port = found[1], int(found[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.log += self.process.communicate(timeout=120)[1]
        assert self.process.returncode == (-how if how == signal.SIGKILL else 0), self.log

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=120)

    def ask(self, method, path, body=None, token=TOKEN, headers=None):
        connection = self.connect()
        try:
            sent = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
            connection.request(method, path, body.encode() if isinstance(body, str) else body, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def post(self, records, expect=200):
        body = records if isinstance(records, str | bytes) else lines(records)
        answer = self.ask("POST", "/api/v1/records", body)
        assert answer.status == expect, answer.body
        return answer.json

    def get(self, path):
        answer = self.ask("GET", f"/api/v1/{path}")
        assert answer.status == 200, answer.body
        return answer

    def records(self, query=""):
        return [json.loads(line) for line in self.get(f"records?{query}").body.splitlines()]

    def metric(self, name):
        text = self.ask("GET", "/metrics").body.decode()
        return int(re.search(rf"^{re.escape(name)} (\d+)$", text, re.M)[1])


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def measure_html_report(collector):
    """Returns the client's peak megabytes and its page, which it prints only once complete."""
    command = [BIN / "offbench", "report", "--collector", collector.url, "--format=html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | TOKENS) as report:
        first_byte = report.stdout.read(1)
        assert first_byte
        return peak_megabytes(report), first_byte + report.stdout.read()
