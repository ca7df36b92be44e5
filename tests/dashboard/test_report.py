"""`offbench report --format html`, and the requests that only the dashboard makes."""

import json
import re

from tests.collector.service import TOKEN
from tests.dashboard.campaign import CAMPAIGN, MARKUP, RETRACTED
from tests.dataset.records import lines, record, report
from tests.programs import BIN, BUILD, ROOT, offbench, run


def snapshot_of(html):
    text = re.search(r'<script type="application/json" id="snapshot">(.*?)</script>', html)[1]
    assert "<" not in text
    return json.loads(text)


def test_files_and_a_collector_give_the_same_page(collector):
    options = ["--format", "html", "--benchmark", "stream", "--option", "tolerance=0.5"]
    piped = offbench("report", "-", *options, input=lines(CAMPAIGN)).stdout
    env = {"OFFBENCH_TOKEN": TOKEN}
    assert offbench("report", "--collector", collector.url, *options, env=env).stdout == piped
    assert "connect-src 'none'" in piped
    views = snapshot_of(piped)["views"]
    assert views["compare"] == report(CAMPAIGN, "compare", "benchmark=stream")
    assert views["history"] == report(CAMPAIGN, "history", "benchmark=stream", "tolerance=0.5")


def test_a_filtered_report_holds_nothing_else():
    html = report(CAMPAIGN, "scaling", "benchmark=jacobi", format="html")
    assert RETRACTED not in html and "onerror=" not in json.dumps(snapshot_of(html))
    assert snapshot_of(html)["opens"] == "scaling"


def test_wrong_usage_is_named():
    assert "has the views" in report(CAMPAIGN, "p3", format="html", expect=2)
    assert "has the views" in report(CAMPAIGN, None, format="html", baseline=CAMPAIGN, expect=2)
    assert "tolerance:" in report(CAMPAIGN, "compare", "tolerance=2", format="html", expect=2)
    assert "markdown|html" in report(CAMPAIGN, "compare", format="pdf", expect=2)


def test_a_report_lists_only_the_last_records_and_says_so():
    many = [record(env=None, samples=None) for _ in range(20001)]
    done = offbench("report", "-", "--format", "html", input=lines(many))
    snapshot = snapshot_of(done.stdout)
    assert snapshot["omitted"] and "only the last 20000" in done.stderr
    assert [json.loads(entry["line"]) for entry in snapshot["entries"]] == many[1:]
    assert snapshot["views"]["summary"][0]["n"] == 20001


def test_values_and_last(collector):
    def values(field, query=""):
        rows = collector.get(f"values?{query}").json
        return [row["value"] for row in rows if row["field"] == field]

    assert values("device") == [MARKUP, "NVIDIA Example", "Tesla V100-SXM2-16GB"]
    assert values("size", "benchmark=jacobi") == ["4096", "8192", "16384"]
    assert collector.records("last=3") == CAMPAIGN[-3:]
    of_mul = [each for each in CAMPAIGN if each.get("kernel") == "mul"]
    assert collector.records("last=4&kernel=mul") == of_mul[-4:]
    assert collector.records("kernel=mul&last=999") == of_mul
    assert collector.ask("GET", "/api/v1/records?last=0").status == 400


def test_without_the_library_there_are_tables_and_a_reason(browser, tmp_path):
    for part in [
        "include",
        "generated",
        "obj/settings",
        "obj/bench/cli",
        "obj/dataset",
        "obj/build",
    ]:
        if (BUILD / part).exists():
            (tmp_path / part).parent.mkdir(exist_ok=True)
            run("cp", "-a", BUILD / part, tmp_path / part)
    program = tmp_path / BIN.name / "offbench"
    made = run("make", "-C", ROOT, f"BUILD={tmp_path}", f"VEGA_DIR={tmp_path}", "WORKERS=", program)
    assert "Install libjs-vega" in made.stderr
    done = run(program, "report", "-", "--format", "html", input=lines(CAMPAIGN))
    assert "without libjs-vega" in done.stderr
    (tmp_path / "report.html").write_text(done.stdout)
    browser.open((tmp_path / "report.html").as_uri())
    assert "without libjs-vega" in browser.text() and browser.texts("svg") == []
    assert browser.find("table").is_displayed() and len(browser.table()) > 10
