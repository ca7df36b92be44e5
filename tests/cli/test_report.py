"""`report`, `retract` and `restore`, on files and on a real collector."""

import csv
import json
import random
import re
import uuid

import pytest

from tests.cli.server import lines, record
from tests.cli.site import column
from tests.programs import offbench

LABEL = "a&b=c d/é%+#,"


def study(speed=1.0, **fields):
    fields |= {"run": str(uuid.uuid4())}
    return [
        record(
            model=model, kernel=kernel, round=round, value=speed * (value + round / 10), **fields
        )
        for round in range(1, 6)
        for model, value in (("host", 100), ("omp", 80))
        for kernel in ("triad", "dot")
    ]


@pytest.fixture
def save(tmp_path):
    def save(records, name="results.jsonl"):
        (tmp_path / name).write_text(lines(records))
        return tmp_path / name

    return save


def report(*arguments, **options):
    return json.loads(offbench("report", *arguments, "--format=json", **options).stdout)


def test_every_view_is_the_same_from_files_and_from_a_collector(save, collector):
    path = save(study(labels={"note": LABEL}) + study(size=2048, ranks=2))
    offbench("upload", path, "--collector", collector)
    listed = offbench("report", "--help").stdout.split("Views:")[1].split("\n\n")[0]
    views = set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"regression"}
    assert views >= {"summary", "compare", "portability", "scaling", "history"}
    choices = [(f"--view={view}", "--format=csv") for view in views]
    choices += [(), ("--format=markdown",), (f"--label=note={LABEL}", "--split=env.site")]
    choices += [("--split=labels.note,run",), ("--view=summary", "--split=round,labels.note")]
    for options in choices:
        local = offbench("report", path, *options).stdout
        assert local and offbench("report", "--collector", collector, *options).stdout == local


def test_filters_choose_rows(save):
    path = save(study(labels={"note": LABEL}) + study(size=2048))
    rows = report(path, "--view=summary", "--size=2^10,7", "--kernel=dot", "--where=model=omp")
    assert column(rows, "size", "kernel", "model", "n") == [(1024, "dot", "omp", 5)]
    assert set(column(report(path, "--view=summary", f"--label=note={LABEL}"), "size")) == {1024}
    for wrong in "--where=modle=omp", "--where=model", "--view=best", "--format=xml", "--size=big":
        assert offbench("report", path, wrong, expect=2).stdout == ""


def test_csv_is_strict_and_messages_stay_on_stderr(save):
    path = save(study())
    path.write_text("a banner\n" + path.read_text() + '{"schema": 1, "id": "cut')
    done = offbench("report", path, "--view=summary", "--format=csv")
    table = list(csv.reader(done.stdout.splitlines(), strict=True))
    assert len(table) == 5 and len(set(map(len, table))) == 1
    assert "results.jsonl:22: " in done.stderr


def test_files_as_people_save_and_join_them_give_one_result(save):
    records = study()
    clean = report(save(records))
    random.Random(1).shuffle(records)
    first, second = save(records[:15], "a"), save(records[10:], "b")
    first.write_bytes(b"\xef\xbb\xbf" + first.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert report("-", first, input=second.read_text()) == clean != []


def test_without_a_comparison_people_get_the_summary(save):
    path = save([record()])
    assert "triad" in offbench("report", path).stdout
    assert report(path) == []


def test_wrong_sources_are_named(save, tmp_path, closed_port):
    assert "No such file" in offbench("report", tmp_path / "absent", expect=2).stderr
    assert "no records" in offbench("report", save([]), expect=2).stderr
    offbench("report", expect=2)
    offbench("report", tmp_path, expect=2)
    offbench("report", "--collector", closed_port, "--retry-for=0", expect=4)


def test_a_regression_exits_1(save, collector):
    baseline = "--baseline", save(study(), "baseline.jsonl")
    slower = save(study(speed=0.8), "slower.jsonl")
    assert not any(column(report(save(study(speed=1.2)), *baseline), "regression"))
    assert column(report(slower, *baseline, expect=1), "regression") == [True] * 4
    report(slower, *baseline, "--option=tolerance=0.3")
    offbench("report", slower, *baseline, "--kernel=copy", expect=2)
    offbench("upload", slower, "--collector", collector)
    assert len(report("--collector", collector, *baseline, "--kernel=dot", expect=1)) == 2


@pytest.mark.parametrize("remote", [False, True], ids=["file", "collector"])
def test_a_run_can_be_retracted_and_restored(save, request, remote):
    bad = study(size=2048)
    run, source = bad[0]["run"], [save(study() + bad)]
    if remote:
        collector = request.getfixturevalue("collector")
        offbench("upload", *source, "--collector", collector)
        source = ["--collector", collector]

    def sizes():
        return set(column(report(*source, "--view=summary"), "size"))

    offbench("retract", run, *source, expect=2)
    offbench("retract", uuid.uuid4(), *source, "--reason=x", expect=2)
    offbench("retract", run.upper(), *source, '--reason=the "GPU" was shared')
    assert sizes() == {1024}
    offbench("restore", run, *source)
    assert sizes() == {1024, 2048}
