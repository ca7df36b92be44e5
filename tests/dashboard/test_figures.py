"""What each page shows, which must be what `offbench report` gives."""

import csv
import io
import json
import re
from xml.etree import ElementTree

from tests.collector.service import PROGRAM, Collector
from tests.dashboard.campaign import CAMPAIGN, FORMULA, MARKUP, RETRACTED
from tests.dataset.records import new_id, omp, record, report, rounds

SHOWN_MARKUP = MARKUP.replace("\x07", " ")
EXAMPLE = "NVIDIA Example"


def parsed(text):
    def value(cell):
        return float(cell) if re.fullmatch(r"[\d.]+(e[-+]\d+)?", cell) else cell

    rows = [{k: value(v) for k, v in row.items()} for row in csv.DictReader(io.StringIO(text))]
    return sorted(rows, key=repr)


def svg_texts(text):
    tree = ElementTree.fromstring(text)
    drawn = {"svg", "g", "path", "rect", "line", "text", "tspan", "defs", "linearGradient", "stop"}
    assert {node.tag.split("}")[1] for node in tree.iter()} <= drawn
    return list(tree.itertext())


def test_it_opens_on_the_heat_map_of_the_compare_view(page):
    assert page.texts("h2") == ["OpenMP offload over native"]
    expected = report(CAMPAIGN, "compare", "model=omp", format="csv")
    assert parsed(page.download("CSV")) == parsed(expected)
    places = page.script(
        "return [...document.querySelectorAll('.links > path')].map((c) => c.getAttribute('d'))"
    )
    assert len(set(places)) == len(parsed(expected))
    gradient = page.find("linearGradient").get_attribute("id")
    assert page.find(".role-legend-gradient path").get_attribute("fill") == f"url(#{gradient})"

    printed = report(CAMPAIGN, "compare", "model=omp", format="table")
    judged = re.findall(
        r"(\S+) +(\S+) - (\S+) +(faster|slower|not distinguishable),?( noisy)?", printed
    )
    signs = {"faster": "▲", "slower": "▼", "not distinguishable": "≈"}
    drawn = page.texts("svg text")
    assert len(judged) == len([text for text in drawn if text[:1] in signs.values()]) > 10
    for ratio, low, high, verdict, noisy in judged:
        assert f"{signs[verdict]} {ratio}{noisy}" in drawn
        assert {f"{low}–{high}", f"{low}–{high} †"} & set(drawn)


def test_cells_without_a_verdict_say_why(page):
    cells = page.script(
        """return [...document.querySelectorAll(".links > path[stroke]")]
            .map((cell) => cell.getAttribute("aria-label"))"""
    )
    drawn = page.texts("svg text")
    for kernel, why in [
        ("pi", "failed"),
        ("stream add", "missing baseline"),
        ("stream copy", "too few rounds"),
        ("stream nstream", "unpaired"),
        ("geometric mean", "incomplete"),
    ]:
        assert any(cell.startswith(f"{kernel} ·") and why in cell for cell in cells)
        assert {why, f"{why} †"} & set(drawn)
    assert len(cells) == sum(not r["verdict"] for r in report(CAMPAIGN, "compare", "model=omp"))


def test_noisy_and_disturbed_cells_are_grey_and_say_so(browser, tmp_path):
    kernels = {
        "add": omp([50] * 5),
        "copy": omp([80, 90, 100, 110, 120]),
        "dot": omp([8, 9, 10, 11, 12]),
        "mul": omp([200] * 5, disturbed="cpu contention"),
        "triad": omp([100, 100, 100, 101, 99]),
    }
    records = [
        each | {"kernel": kernel, "id": new_id()}
        for kernel, own in kernels.items()
        for each in own + rounds([100] * 5)
    ]
    (tmp_path / "report.html").write_text(report(records, "compare", format="html"))
    browser.open((tmp_path / "report.html").as_uri())
    fills = browser.script(
        "return [...document.querySelectorAll('.links > path')].map((c) => c.getAttribute('fill'))"
    )
    assert [fill == "#c9ccd1" for fill in fills] == [False, True, True, True, False]
    assert {"0.997 noisy", "disturbed †"} <= set(browser.texts("svg text"))
    verdicts = [row["Verdict"] for row in browser.table()]
    assert verdicts == ["slower", "noisy", "slower, noisy", "disturbed", "not distinguishable"]


def test_a_collectors_latex_and_svg_hold_no_absolute_path(browser, tmp_path):
    records = rounds([2] * 5) + omp([1] * 5, flags="-I/home/alice") + omp([1] * 5)
    with Collector(tmp_path, "--public-read", program=PROGRAM) as collector:
        collector.post(records)
        browser.open(collector.url + "/#")
        assert "-I/home/alice" in browser.text()
        for label in ("LaTeX", "SVG"):
            text = browser.download(label)
            assert "alice" not in text and "-I" in text


def test_the_records_behind_a_figure_reproduce_it(page):
    page.go(kernel="triad", size=1024)
    behind = [json.loads(line) for line in page.download("Records").splitlines()]
    assert {record.get("kernel") for record in behind} == {"triad", None}  # And a retraction.
    again = report(behind, "compare", "model=omp", "kernel=triad", format="csv")
    assert parsed(page.download("CSV")) == parsed(again)


def test_latex_states_once_what_rows_share_and_how_ratios_were_formed(page):
    page.go(device=EXAMPLE, kernel="triad")
    caption, table = page.download("LaTeX").split(r"\begin{tabular}")
    assert "Build: omp, clang 19.1, tuned" in caption and "clang" not in table
    assert "geometric mean of the ratios" in caption and "unpaired" not in caption
    assert "size $2^{20}$, " in table


def test_imported_logs_get_their_own_map_and_one_curve_for_each_model(browser, tmp_path):
    log = {"benchmark": "babelstream", "device": "A first device", "compiler": None}
    logs = [
        record(**log, model=model, size=size, run=new_id())
        for model in ("cuda", "omp")
        for size in (1000, 2000)
    ]
    own = rounds([2] * 5) + omp([1] * 5)
    (tmp_path / "report.html").write_text(report(logs + own, "compare", format="html"))
    browser.open((tmp_path / "report.html").as_uri())
    assert [browser.table(card)[0]["Verdict"] for card in (0, 1)] == ["slower", "unpaired"]
    assert "95%" not in browser.download("SVG", card=1)
    browser.go(page="sweeps")
    assert {row["Build"] for row in browser.table()} == {"cuda · tuned", "omp · tuned"}


def test_bars_have_each_models_median_and_ratio(page):
    filters = {"device": EXAMPLE, "kernel": "triad", "size": 1024, "params": "memory=explicit"}
    page.go(page="summary", **filters)
    settings = [f"{key}={value}" for key, value in filters.items()]
    ratios = {row["model"]: row for row in report(CAMPAIGN, "compare", *settings)}
    rows = report(CAMPAIGN, "summary", *settings)
    assert [row["model"] for row in rows] == ["cuda", "kokkos", "omp"]
    assert [(row["Median"], row["Over native"]) for row in page.table()] == [
        (f"{r['median']:.1f}", f"{ratios[r['model']]['ratio']:.3f}" if i else "")
        for i, r in enumerate(rows)
    ]
    widths = page.script(
        "return [...document.querySelectorAll('.links > path')].map((b) => b.getBBox().width)"
    )
    figures = [row["median"] for row in rows], [ratios[m]["ratio"] for m in ("kokkos", "omp")]
    for bars, values in zip((widths[:3], widths[3:]), figures, strict=True):
        assert all(
            abs(b / bars[0] - v / values[0]) < 1e-3 for b, v in zip(bars, values, strict=True)
        )


def test_scaling_sweeps_history_and_portability(page):
    page.go(page="scaling")
    assert page.texts("h2") == ["jacobi: strong scaling", "jacobi: weak scaling"]
    rows = report(CAMPAIGN, "scaling", "benchmark=jacobi")
    for card, kind in enumerate(["strong", "weak"]):
        expected = [f"{r[f'{kind}_efficiency']:.1%}" for r in rows if r[f"{kind}_efficiency"]]
        assert [row["Efficiency"] for row in page.table(card)] == expected

    page.go(page="sweeps", kernel="triad")
    assert page.texts("h2") == ["stream triad: by size", "stream triad: by memory"]
    assert {"1024", "2^16", "2^20", "explicit", "managed"} <= set(page.texts("svg text"))

    page.go(page="history")
    (step,) = [r for r in report(CAMPAIGN, "history", "kernel=dot") if r["verdict"] == "slower"]
    marks = [text for text in page.texts("svg text") if text[:1] in ("▲", "▼")]
    assert marks == [f"▼ {step['ratio']:.3f} driver 550 -> 560"]
    assert {"Time (UTC), 2026-03-14 to 2026-04-02", "22 Mar"} <= set(page.texts("svg text"))

    page.go(page="portability", kernel="triad", size=1024)
    rows = report(CAMPAIGN, "portability", "kernel=triad", "size=1024", "params=memory=explicit")
    shown = [float(row["Portability"]) for row in page.table()]
    assert shown == [round(row["portability"], 3) for row in rows]


def test_failures_and_retractions_lead_to_their_records(page):
    page.click("See which")
    assert [(row["Failed"], row["Reason"]) for row in page.table()] == [("1", SHOWN_MARKUP)]
    page.click(RETRACTED)
    assert [row["Status"] for row in page.table()] == ["ok · retracted: a noisy neighbour"] * 10


def test_a_record_shows_its_provenance_and_samples(page, source):
    page.go(page="records", device=MARKUP, model="cuda")
    page.click("2026-")
    fields = {row["Field"]: row["Value"] for row in page.table(0)}
    assert fields[f"labels.{SHOWN_MARKUP}"] == SHOWN_MARKUP
    assert (fields["env.driver"], fields["round"]) == ("550", "5")
    assert [row["Seconds"] for row in page.table(1)] == ["0.250", "0.500"]
    assert len(page.texts(".links > path")) == 2
    downloaded = json.loads(page.download("Records"))
    (original,) = [each for each in CAMPAIGN if each["id"] == downloaded["id"]]
    host = {"live": "node1", "offline": "<host-1>"}[source]
    assert downloaded == original | {"env": original["env"] | {"host": host}}


def test_markup_stays_text_on_the_page_and_in_downloads(page):
    page.go(page="summary", device=MARKUP)
    assert SHOWN_MARKUP in page.text()
    assert page.texts("img, b") == []
    texts = svg_texts(page.download("SVG"))
    assert f"omp · {FORMULA} · tuned" in texts
    assert SHOWN_MARKUP.strip() in " ".join(texts)

    rows = list(csv.DictReader(io.StringIO(page.download("CSV"))))
    assert {row["device"] for row in rows} == {MARKUP}
    assert f"'{FORMULA}" in [row["compiler"] for row in rows]

    latex = page.download("LaTeX")
    assert r"\& \textbackslash{}input\{x\} 100\% \$a\_b\textasciicircum{}c\$" in latex
    lines = [line for line in latex.splitlines() if line.endswith(r"\\")]
    assert len(lines) == 4 and len({line.count(" & ") for line in lines}) == 1
