"""What comes in as text and goes out as text: files, filters and formats."""

import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dataset.records import failure, lines, omp, record, report, rounds
from tests.programs import offbench

RECORDS = rounds([1, 2, 3])
TEXT = lines(RECORDS)


def read(tmp_path, content, **options):
    (tmp_path / "saved.jsonl").write_bytes(content)
    arguments = ("--view", "summary", "--format", "json")
    return offbench("report", tmp_path / "saved.jsonl", *arguments, **options)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "".join(f"\ufeff{line}\n" for line in TEXT.splitlines()),
        "\n \n" + TEXT.replace("\n", " \t\n\n"),
        TEXT.rstrip(),
        TEXT + TEXT,
        lines(each | {"id": each["id"].upper(), "run": each["run"].upper()} for each in RECORDS),
    ],
    ids=["crlf", "cr", "bom", "blanks", "no-last-newline", "twice", "upper-case-ids"],
)
def test_files_as_people_save_them(tmp_path, text):
    assert json.loads(read(tmp_path, text.encode()).stdout) == report(RECORDS, "summary")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT[:-40].encode(), "saved.jsonl:3: the record is cut short"),
        (TEXT.encode("utf-16"), "UTF-16"),
        (json.dumps(RECORDS).encode(), "one to a line"),
        (b"{" + b" " * 10**6 + b"}\n" + TEXT.encode(), "saved.jsonl:1: a record is longer than"),
        (lines([RECORDS[0], RECORDS[0] | {"value": 9}]).encode(), "saved.jsonl:2: id:"),
    ],
    ids=["cut", "utf-16", "list", "long", "conflict"],
)
def test_a_bad_file_names_its_fault(tmp_path, content, cause):
    assert cause in read(tmp_path, content, expect=None).stderr


def test_a_catalogue_as_people_save_and_paste_it(tmp_path):
    name = "Nvidia\u00ae\u00a0EXAMPLE\u2122"
    text = f"\ufeffDevices:\r\n\r\n  - Name: {name}\r\n    kind: GPU\r\n    gbs: 400\r\n"
    (tmp_path / "catalogue.yaml").write_bytes(text.encode())
    env = {"OFFBENCH_CATALOGUE": str(tmp_path / "catalogue.yaml")}
    content = lines([record(work={"bytes": 8})]).encode()
    assert json.loads(read(tmp_path, content, env=env).stdout)[0]["share_of_peak"] == 0.25
    (tmp_path / "catalogue.yaml").write_bytes(text.replace("400", "400,5").encode())
    assert "catalogue.yaml:5: gbs:" in read(tmp_path, content, env=env, expect=2).stderr


def test_a_long_file_loses_no_line_and_numbers_each_fault(tmp_path):
    text = [lines([each]) for each in rounds(range(1, 4001))]
    for number in (2, 1999, 3000, 4000):
        text[number - 1] = text[number - 1][:-9] + "\n"
    text[1000] += "chatter\n" * 3000
    done = read(tmp_path, "".join(text).encode())
    assert re.findall(r"saved.jsonl:(\d+)", done.stderr) == ["2", "4999", "6000", "7000"]
    assert json.loads(done.stdout)[0]["n"] == 3996 and "3000 line(s)" in done.stderr


@pytest.mark.parametrize(
    ("where", "values"),
    [
        (["size=2e3"], [2]),
        (["size=1024", "size=2000", "params.tolerance="], [1, 3]),
        (["params.tolerance=1e-6"], [2]),
        (["labels.team=b"], [3]),
        (["driver=550", "round=3"], [3]),
        (["since=2026-03-15"], [3]),
        (["until=2026-03-15T00:00:00Z"], [1, 2]),
    ],
)
def test_filters(where, values):
    records = [
        record(value=1),
        record(value=2, size=2000, params={"tolerance": 0.000001}),
        record(
            value=3, kernel="z", round=3, labels={"team": "b"}, time="2026-03-14T23:30:00-01:00"
        ),
    ]
    assert [row["median"] for row in report(records, "summary", *where)] == values


@pytest.mark.parametrize(
    "setting", ["modle=omp", "status=OK", "since=May", "split=host", "tolerance=0.1", "model.x=1"]
)
def test_a_mistyped_setting_is_never_ignored(setting):
    assert setting.split("=")[0] + ":" in report(RECORDS, "summary", setting, expect=2)


letters = st.characters(blacklist_categories=["Cs"], blacklist_characters="\0\r")


@settings(max_examples=60)
@given(st.text(st.sampled_from("=+-@ \t\n,;\"'a") | letters, min_size=1, max_size=8))
def test_csv_keeps_text_and_runs_no_formula(text):
    (row,) = csv.DictReader(io.StringIO(report([record(flags=text)], "summary", format="csv")))
    assert row["flags"] in (text, "'" + text)
    assert not row["flags"].lstrip(" \t\n").startswith(tuple("=+-@"))


def test_csv_numbers_are_exact():
    text = report(rounds([0.1 + 0.2]), "summary", format="csv")
    assert float(next(csv.DictReader(io.StringIO(text)))["median"]) == 0.1 + 0.2


def test_the_table_lifts_what_rows_share_into_its_heading():
    records = rounds([100, 101, 99, 102, 98]) + omp([90, 92, 89, 91, 88])
    records += [record(kernel="dot"), failure(kernel="dot", model="omp", compiler="clang 19.1")]
    assert report(records, "compare", "benchmark=stream", format="table").splitlines() == [
        "stream on NVIDIA Example",
        "tuned, f64, size 1024, memory=explicit, ranks 1, omp, clang 19.1, GB/s, rounds 5, "
        "native cuda,",
        "native by nvcc 12.4",
        "",
        "  kernel  median  native  ratio   95% interval  verdict",
        "  dot                                           failed   (1)",
        "  triad    90.00   100.0  0.899  0.885 - 0.913  slower",
        "",
        "  (1) failed: 1; crashed",
    ]


def test_the_table_shows_a_detail_only_where_it_tells_rows_apart():
    assert "-O3" not in report(
        [record(), record(model="omp", flags="-O2")], "summary", format="table"
    )
    assert "-O3" in report([record(), record(flags="-O2")], "summary", format="table")


def test_text_cannot_drive_a_terminal_or_markdown():
    records = [record(device="\x1b[2J\n<b>"), record(device="\x1b[2J\n<b>", model="a|*b*")]
    assert "\x1b" not in report(records, "summary", format="table")
    markdown = report(records, "summary", format="markdown")
    assert "\\<b\\>" in markdown and "| a\\|\\*b\\* |" in markdown
