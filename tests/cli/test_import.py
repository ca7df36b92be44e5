import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli import logs
from tests.cli.logs import (
    ARRAY_FAILURE,
    CLASSIC,
    CUDA,
    NEW_CUDA,
    NEW_FAILURE,
    SUM_FAILURE,
    csv,
    head,
    table,
    text,
)
from tests.cli.site import column
from tests.programs import TEST_BIN, offbench, run

FIVE = ["copy", "mul", "add", "triad", "dot"]
GPU = ("--device", "NVIDIA Example")


def attempt(log, *options, expect=0):
    command = ["import", "babelstream", "-", "--output", "-", *options]
    return offbench(*command, input=log, expect=expect)


def imported(log, *options, expect=0):
    return [json.loads(line) for line in attempt(log, *options, expect=expect).stdout.splitlines()]


def values(rows, *keys):
    return list(dict.fromkeys(column(rows, *keys)))


def report(site, view):
    done = site.offbench("report", "results.jsonl", "--view", view, "--format", "json")
    return [row for row in json.loads(done.stdout) if row["kernel"] == "triad"]


def add(site, name, log, *options, **how):
    (site.folder / name).write_text(log)
    return site.offbench("import", "babelstream", name, *options, **how)


def test_a_record_says_what_it_holds_and_where_it_came_from(site):
    options = ["--compiler", "nvcc 12.4", "--flags=-O3", "--label", "Paper=One, two"]
    add(site, "job.out", "Mon 13 Jul 06:32:24 UTC 2020\n" + text(), *options)
    assert column(site.records(), "kernel") == FIVE
    expected = {"benchmark": "babelstream", "model": "cuda", "precision": "f64", "size": 2**25}
    expected |= {"value": 800, "unit": "GB/s", "params": {"statistic": "best"}, "flags": "-O3"}
    expected |= {"device": "NVIDIA Example", "device_kind": "gpu", "compiler": "nvcc 12.4"}
    expected |= {"labels": {"Paper": "One, two"}, "time": "2020-07-13T06:32:24Z"}
    record = site.records()[0]
    assert {key: record[key] for key in expected} == expected
    assert {"tool": "BabelStream", "version": "3.4", "file": "job.out"}.items() <= record[
        "source"
    ].items()


FORMS = {
    "3.4": (text(), "best"),
    "3.4 MiB": (text(unit="MiB"), "best"),
    "5.0": (head(version="5.0") + CUDA + "Init: 0.1 s (=5.0 MBytes/sec)\n" + table(), "best"),
    "triad only": (logs.TRIAD_ONLY, "mean"),
    "triad only 4.0": (logs.TRIAD_ONLY.replace("---\n", "\n" + table(kernels=[])), "mean"),
    "isolated": (head(run=CLASSIC.replace("Classic o", "Isolated o")) + CUDA + table(), "mean"),
    "CSV": (CUDA + csv(), "best"),
    "CSV MiB": (CUDA + csv(unit="MiB", column="mibytes"), "best"),
    "CSV 5.0": (CUDA + logs.PHASES + csv(), "best"),
    "CSV triad only": (CUDA + csv().splitlines()[0] + "\n" + logs.TRIAD_ONLY_CSV, "mean"),
    "CSV isolated": (CUDA + csv(spread=(1, 1, 1)), "mean"),
    "CSV with semicolons": (CUDA + csv().replace(",", ";"), "best"),
    "CSV reordered": (CUDA + re.sub(r"(?m)^(\w+),(.*)", r"\2,\1", csv()), "best"),
    "CSV with quoted lines": (CUDA + re.sub(r".+", r'"\g<0>"', csv()), "best"),
    "CSV with quotes": (CUDA + re.sub(r"[^,\n]+", r'"\g<0>"', csv()), "best"),
}
for unit in ("MB", "MiB", "GB", "GiB", "TB", "TiB"):
    FORMS[unit] = (head(run=CLASSIC, unit=unit) + NEW_CUDA + table(800, unit, "/s"), "best")
    FORMS[f"CSV {unit}/s"] = (NEW_CUDA + csv(800, unit, unit), "best")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_figure(form):
    log, statistic = FORMS[form]
    records = imported(log)
    assert column(records, "kernel") == (["triad"] if "only" in form else FIVE)
    for record in records:
        assert record["value"] == pytest.approx(800, rel=1e-3 if "TiB" in form else 1e-5)
        assert (record["model"], record["device"]) == ("cuda", "NVIDIA Example")
        assert record["params"] == {"statistic": statistic}


def test_a_rate_that_touches_the_next_column():
    log = text(12345.678901)
    assert "12345678.9010.00004" in log
    assert values(imported(log), "value") == [12345.678901]


def prefixed(prefix, log):
    return [prefix + line for line in log.splitlines(keepends=True)]


NOISE = ["", "Version: 9.9", "Driver: 1", "Copy: 1.0 2.0 3.0 4.0", "Copy 3 files", "add, then go"]
NOISE += ["| NVIDIA-SMI 550.54 |", "Precision: float", "x" * 5000, "\0\xff", "BabelStream results"]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.sampled_from(NOISE), max_size=4), min_size=4, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from(["", " 3: ", "[1,0]<stdout>:", "[pod/job-x7k2p/bench] "]),
)
def test_what_surrounds_the_runs_changes_nothing(noises, line_end, prefix):
    runs = [text(), CUDA + csv(700), text(600, size=2**27), ""]
    noisy = "".join("\n".join(noise) + "\n" + log for noise, log in zip(noises, runs, strict=True))
    noisy = "".join(prefixed(prefix, noisy)).replace("\n", line_end)
    assert imported(noisy) == imported("\ufeff" + "".join(runs))


def test_colours_and_no_break_spaces_change_nothing():
    coloured = "".join(f"\033[0;32m{line}\033[0m\n" for line in text().splitlines())
    assert imported(coloured) == imported(text().replace(" ", "\u00a0")) == imported(text())


def test_a_log_that_ends_anywhere_gives_true_figures_or_none():
    for log in text(), CUDA + csv():
        for length in range(len(log) - 75, len(log), 3):
            done = attempt(log[:length], expect=None)
            records = map(json.loads, done.stdout.splitlines())
            assert done.returncode in (0, 2) and values(records, "value") == [800]


def test_a_decimal_comma_is_read():
    with_commas = re.sub(r"(?m)(?<!Version: \d)(?<=\d)\.(?=\d)", ",", text(812.3456))
    assert imported(with_commas) == imported(text(812.3456))
    semicolons = csv(0.8125).replace(",", ";").replace(".", ",")
    assert values(imported(CUDA + semicolons), "value") == [0.8125]


def test_runs_at_once_are_told_apart_or_refused():
    def mingle(first, second):
        pairs = zip(prefixed(first, text()), prefixed(second, text(600, size=2**27)), strict=True)
        return "".join(a + b for a, b in pairs)

    assert values(imported(mingle("0: ", "1: ")), "size", "value") == [(2**25, 800), (2**27, 600)]
    assert imported(mingle("", ""), expect=2) == []
    assert imported(head() + head(size=2**27) + table() + table(600), *GPU, expect=2) == []


def test_tables_joined_under_one_header_and_csv_after_a_crash():
    joined = CUDA + csv() + csv(600, size=2000).split("\n", 1)[1]
    assert values(imported(joined), "size", "value") == [(1000, 800), (2000, 600)]
    assert "--model" in attempt(head() + csv(), *GPU, expect=2).stderr


@pytest.mark.parametrize("line", ["", "Using HIP device \nDriver: 5\n"])
def test_a_missing_device_is_asked_for_and_nothing_is_saved(site, line):
    log = text() + text(device=line, implementation="HIP")
    said = add(site, "job.out", log, expect=2).stderr
    assert "job.out:16" in said
    assert "--device" in said
    assert not site.output.exists()
    add(site, "job.out", log, "--device", "AMD Instinct MI210")
    assert values(site.records(), "device", "backend") == [
        ("NVIDIA Example", "nvidia"),
        ("AMD Instinct MI210", "amd"),
    ]


@pytest.mark.parametrize(
    ("implementation", "options", "model", "kind"),
    [
        ("OpenMP", ["--device", "Tesla V100"], "omp", "gpu"),
        ("OpenMP", ["--device", "AMD EPYC 7742"], "host", "cpu"),
        ("OpenMP", ["--device", "AMD EPYC 7742", "--model", "omp"], "omp", "cpu"),
        ("OpenMP", ["--device", "Mine", "--device-kind", "gpu"], "omp", "gpu"),
        ("OpenMP", ["--device", "NVIDIA Grace"], "host", "cpu"),
        ("OpenMP", ["--device", "NVIDIA GH200 480GB"], "omp", "gpu"),
        ("Serial", ["--device", "Mine"], "serial", "cpu"),
        ("OpenACC", GPU, "acc", "gpu"),
        ("Kokkos", GPU, "kokkos", "gpu"),
        ("SYCL2020 USM", GPU, "sycl", "gpu"),
    ],
)
def test_models_get_our_names(implementation, options, model, kind):
    records = imported(text(device="", implementation=implementation), *options)
    assert values(records, "model", "device_kind") == [(model, kind)]


def test_managed_memory_is_another_configuration():
    for log in (
        text(device=CUDA + "Memory: MANAGED\n"),
        text(implementation="CUDA - Managed Memory"),
    ):
        assert imported(log)[0]["params"]["memory"] == "managed"


@pytest.mark.parametrize("size", [2**22, 2**29, 10**8, 3 * 2**27])
def test_round_sizes_are_recovered_and_marked(size):
    record = imported(text(size=size, precision="float"))[0]
    assert (record["size"], record["precision"]) == (size, "f32")
    assert record["source"]["size_estimated"]
    assert imported(text(size=size + 1), "--size", size + 1)[0]["size"] == size + 1


GOOD, BAD = ["ok"] * 5, ["failed"] * 5
ONLY_DOT_BAD = [*GOOD[:4], "failed"]


@pytest.mark.parametrize(
    ("log", "statuses"),
    [
        (text() + head() + CUDA + ARRAY_FAILURE + table() + text(600), GOOD + BAD + GOOD),
        (text() + ARRAY_FAILURE + text(600), BAD + GOOD),
        (ARRAY_FAILURE + text() + text(600), BAD + GOOD),
        (head(run=CLASSIC) + CUDA + NEW_FAILURE * 3 + text(), BAD + GOOD),
        (head(run="Running Dot 9 times in  Classic order") + CUDA + NEW_FAILURE, ["failed"]),
        (CUDA + csv() + CUDA + ARRAY_FAILURE + csv(600), GOOD + BAD),
        (CUDA + csv() + ARRAY_FAILURE, BAD),
        (CUDA + NEW_FAILURE + CUDA + csv(), BAD + GOOD),
        (head() + CUDA + SUM_FAILURE + table(), ONLY_DOT_BAD),
        (CUDA + csv() + SUM_FAILURE, ONLY_DOT_BAD),
        (head() + CUDA + SUM_FAILURE + table(kernels=["Triad"]), ["ok", "failed"]),
        (head() + CUDA + SUM_FAILURE + NEW_FAILURE + table(), BAD),
        (CUDA + csv() + ARRAY_FAILURE + SUM_FAILURE, BAD),
        (head(run=CLASSIC) + CUDA + NEW_FAILURE.replace("a[0]", "sum"), BAD),
    ],
    ids=range(14),
)
def test_a_failed_validation_gives_no_figure(log, statuses):
    records = imported(log)
    assert column(records, "status") == statuses
    for record in records:
        failed = record["status"] == "failed"
        assert (record["value"] is None) == failed
        assert ("validation" in (record["reason"] or "").lower()) == failed


@pytest.mark.parametrize(
    ("log", "options", "count", "message"),
    [
        (text()[:-45], [], 4, ":15: the row is cut short"),
        (text() + head(), [], 5, ":16: this run printed no results"),
        (text(0.0), [], 0, "no number above 0"),
        (CUDA + csv()[:-17], [], 4, "does not fit its header"),
        (CUDA + csv(0.0015).replace(",1.5,", ",1,5,"), [], 0, "does not fit its header"),
        (CUDA + csv().replace("Mul", "Scale"), [], 4, ":5: unknown kernel 'scale'"),
        (text().replace("Mul  ", "Scale"), [], 4, ":12: unknown kernel 'scale'"),
        (CUDA + csv().replace("800000", "80000", 1), [], 4, "bytes over its time"),
        (text().replace("800000", "400000", 1), [], 4, "bytes over its time"),
        (text().replace("800000.000", "*" * 10, 1), [], 4, "not a number"),
        (CUDA + csv().replace(",8,", ",2,", 1), [], 4, "sizeof"),
        (table(), [*GPU, "--model=omp"], 0, "give --size N and --precision"),
        (table(size=1000), [*GPU, "--model=omp", "--size=1000"], 0, "give --precision"),
        (text(device=""), ["--device", "EPYC"], 0, "runs on a gpu, but 'EPYC' is a cpu"),
        (text(device="", implementation="TBB"), GPU, 0, "runs on a cpu"),
        (text(), ["--precision", "half"], 0, "--precision"),
        (text(), ["--threads", "0"], 0, "--threads"),
        (text(size=1000), [], 0, "give --size"),
        (text(), ["--size", "2^26"], 0, "--size does not fit"),
        (csv(), [], 0, "--device NAME and --model"),
        (text(device="", implementation="OpenMP"), ["--device", "Mine"], 0, "--device-kind"),
        ("hello\n", [], 0, "no output of BabelStream"),
        (text(), ["--time", "today"], 0, "--time"),
        (text(), ["--label", "bare"], 0, "KEY=VALUE"),
    ],
    ids=range(24),
)
def test_what_cannot_be_read_is_named(log, options, count, message):
    done = attempt(log, *options, expect=2)
    assert message in done.stderr
    assert len(done.stdout.splitlines()) == count


def test_importing_again_adds_nothing(site, collector):
    add(site, "job.out", text(), "--collector", collector)
    before = site.output.read_bytes()
    add(site, "copy.out", text().replace("\n", "\r\n"), "--collector", collector)
    assert site.output.read_bytes() == before
    site.output.unlink()
    add(site, "job.out", text(), "--collector", collector, env={"TZ": "Asia/Tokyo"})
    assert site.output.read_bytes() == before
    add(site, "job.out", text() + text(600), "--collector", collector)
    assert len(site.records()) == 10
    held = site.offbench(
        "report", "--collector", collector, "--view", "summary", "--format", "json"
    )
    assert sum(column(json.loads(held.stdout), "n")) == 10


def test_comparing_and_pooling(site):
    add(site, "cuda.out", text(790) + text(810), "--compiler", "nvcc 12")
    omp = {"device": "", "implementation": "OpenMP"}
    add(site, "omp.out", text(400, **omp) + text(200, **omp), *GPU)
    assert sorted(column(report(site, "summary"), "model", "n")) == [
        ("cuda", 2),
        ("omp", 1),
        ("omp", 1),
    ]
    rows = report(site, "compare")
    assert sorted(column(rows, "ratio")) == pytest.approx([0.25, 0.5])
    assert values(rows, "caveat") == ["unpaired"]


def test_the_parser_survives_fuzzing(tmp_path):
    runs = int(os.environ.get("FUZZ_RUNS", 3000))
    seeds = [log for log, _ in FORMS.values()] + [head(run=CLASSIC) + NEW_FAILURE]
    seeds += ["Mon 13 Jul 06:32:24 UTC 2020\n" + "".join(prefixed("1: ", text() + ARRAY_FAILURE))]
    seeds += [log for log, _ in logs.PORTS.values()] + list(logs.DATES)
    seeds += ["".join(prefixed(prefix, text())) for prefix in logs.PREFIXES]
    seeds += [logs.EXTRA_COLUMNS, table() + SUM_FAILURE]
    for number, seed in enumerate(seeds):
        (tmp_path / str(number)).write_text(seed)
    options = ["-seed=1", f"-runs={runs}", "-close_fd_mask=2", "."]
    env = {"G_SLICE": "always-malloc", "G_DEBUG": "fatal-warnings"}
    done = run(TEST_BIN / "fuzz_babelstream", *options, cwd=tmp_path, env=env, timeout=None)
    assert f"Done {runs} runs" in done.stderr
