"""What output withholds: host names and paths from readers, and escape codes from terminals."""

import os
import pty
import subprocess

import pytest

from tests.dataset.records import failure, lines, record, report
from tests.programs import BIN, offbench

ESCAPES = "\x1b]0;x\x07\x9b2J\r\u202e"


def render_markdown(records, *settings):
    return report(records, "summary", *settings, format="markdown").replace("\\", "")


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("/home/alice/a.out: not found", "<path-1>: not found"),
        (
            "cc -I/home/alice --sysroot=/x -Wl,-rpath,/x",
            "cc -I<path-1> --sysroot=<path-2> -Wl,-rpath,<path-2>",
        ),
        ("cannot open '/Users/Alice Smith/lib'", "cannot open '<path-1>'"),
        ("[gpu07.lab.example:42] lost gpu07, not gpu070", "[<host>:42] lost <host>, not gpu070"),
        ("no reply from https://lab.example/api", "no reply from <url-1>"),
        ("pulling hub.lab.example:5000/team/image", "pulling <host-1>/team/image"),
        ("1.5/2 GB/s in stream/triad, a / b, ./c", "1.5/2 GB/s in stream/triad, a / b, ./c"),
    ],
)
def test_markdown_holds_no_host_name_or_absolute_path(reason, expected):
    text = render_markdown([failure(reason=reason, env={"host": "gpu07"})])
    assert text.rstrip().endswith(expected)


def test_redacted_rows_can_still_be_told_apart():
    records = [record(flags=f"-I/home/{user}") for user in ("alice", "bob")]
    text = render_markdown(records, "split=env.host")
    assert "-I<path-1>" in text and "-I<path-2>" in text and "env.host=<host-1>" in text
    assert "alice" not in text and "node1" not in text


def test_html_holds_no_host_name_or_absolute_path(tmp_path):
    private = {
        "env": {
            "host": "pod-secret",
            "node": "secret07.lab.example",
            "image": "secret.example/a:1",
        },
        "labels": {"note": "ran on secret07"},
        "flags": "-I/home/secret",
        "source": {"file": "/home/secret/run.log"},
        "invocation": {"arguments": ["--launcher=mpirun -H secret08"]},
    }
    path = tmp_path / "results.jsonl"
    path.write_text(lines([record(**private), failure(**private, reason="lost secret07")]))
    command = ["report", path, "--format=html", "--where=env.host=pod-secret"]
    page = offbench(*command).stdout
    assert "secret" not in page and "ran on " in page
    assert "/home/secret/run.log" in offbench(*command, "--no-redact").stdout


def test_redaction_can_be_turned_off_and_leaves_data_formats_alone(tmp_path):
    path = tmp_path / "results.jsonl"
    path.write_text(lines([failure(reason="no /home/alice")]))
    for options in (["--format=markdown", "--no-redact"], ["--format=csv"], ["--format=json"]):
        assert "/home/alice" in offbench("report", path, "--view=summary", *options).stdout


@pytest.mark.parametrize(
    "fields", [{"unit": ESCAPES}, {"labels": {ESCAPES: "x" * 9000}}], ids=["unit", "label"]
)
def test_error_messages_escape_control_characters(fields):
    message = report([record(**fields)], "summary", expect=2)
    assert r"\x1b]0;x\x07\u009b2J\x0d\u202e" in message
    assert message.replace("\n", "").isprintable()


@pytest.mark.parametrize("format", ["table", "csv", "json", "markdown"])
def test_no_format_sends_control_characters_to_a_terminal(tmp_path, format):
    path = tmp_path / "results.jsonl"
    path.write_text(lines([record(device=f"Example{ESCAPES}")]))
    controller, terminal = pty.openpty()
    command = [BIN / "offbench", "report", path, "--view=summary", f"--format={format}"]
    subprocess.run(command, stdout=terminal, check=True, timeout=60)
    os.write(terminal, b"END")
    output = b""
    while not output.endswith(b"END"):
        output += os.read(controller, 65536)
    os.close(terminal)
    os.close(controller)
    assert b"Example" in output and output.decode().replace("\r\n", "").isprintable()
