"""A stand-in collector on loopback that misbehaves on request, and records to send to it."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SLOW_BYTES_PER_SECOND = 62_500  # 500 kbit/s


def record(**fields):
    return {
        "schema": 1,
        "id": str(uuid.uuid4()),
        "run": "11111111-1111-4111-8111-111111111111",
        "round": 1,
        "time": "2026-01-01T00:00:00Z",
        "status": "ok",
        "benchmark": "stream",
        "kernel": "triad",
        "variant": "tuned",
        "precision": "f64",
        "size": 1024,
        "ranks": 1,
        "model": "host",
        "compiler": "gcc 12",
        "device": "Test CPU",
        "device_kind": "cpu",
        "value": 100.0,
        "unit": "GB/s",
    } | fields


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


class Handler(BaseHTTPRequestHandler):
    fault = None

    def answer(self, status, body, headers=()):
        text = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        if self.fault == "reply slowly":
            text = text.rjust(4 * SLOW_BYTES_PER_SECOND)
        self.send_response(status)
        for header in (("Content-Length", len(text)), *headers):
            self.send_header(*header)
        self.end_headers()
        if self.fault != "reply slowly":
            self.wfile.write(text)
            return
        for offset in range(0, len(text), SLOW_BYTES_PER_SECOND // 10):
            time.sleep(0.1)
            self.wfile.write(text[offset : offset + SLOW_BYTES_PER_SECOND // 10])

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server = self.server
        server.requests.append({"time": time.monotonic(), "headers": self.headers, "body": body})
        fault = self.fault = server.faults.pop(0) if server.faults else server.lasting_fault
        if fault == "read slowly":  # as behind a tunnel that has buffered the whole request
            time.sleep(len(body) / SLOW_BYTES_PER_SECOND)
        if fault == "silence":
            return server.closing.wait()
        if isinstance(fault, tuple):
            return self.answer(*fault)
        if len(body) > server.most_bytes:
            return self.answer(413, "<html>too large</html>")
        batch = {each["id"]: each for each in map(json.loads, body.splitlines())}
        stored = len(batch.keys() - server.records.keys())
        server.records |= batch
        if fault != "lose the reply":
            self.answer(200, {"stored": stored, "duplicates": len(batch) - stored})

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.records, self.faults = [], {}, []
        self.lasting_fault, self.most_bytes = None, 1 << 20
        self.closing = threading.Event()
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
