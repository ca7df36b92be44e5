"""BabelStream's ports, and dates, prefixes and numbers as other tools write them."""

import json
import random

import pytest

from tests.cli import logs
from tests.cli.logs import CSV_HEADER, CUDA, csv, head, table, text
from tests.cli.site import column
from tests.cli.test_import import GPU, add, attempt, imported, prefixed, report, values
from tests.programs import offbench

CPU = ("--device", "AMD EPYC 7742")
TIME = "2026-03-14T15:26:53Z"


@pytest.mark.parametrize("port", logs.PORTS)
def test_ports_give_the_true_rate(port):
    log, fields = logs.PORTS[port]
    options = [] if "device" in fields else [*CPU]
    (record,) = imported(log, *options, *([] if "BabelStream" in log else ["--model=host"]))
    expected = {"kernel": "triad", "value": 50, "precision": "f64", "size": 2**25} | fields
    expected["value"] = pytest.approx(expected["value"], rel=2e-6)
    assert {key: record[key] for key in expected} == expected


def test_java_runs_that_share_a_line():
    log = logs.create_port_log(logs.JAVA, logs.JAVA_TRIAD, logs.ELEMENTS).removesuffix("\n")
    records = imported(log + logs.create_port_log(logs.JAVA, logs.ROW), *CPU)
    assert column(records, "params") == [{"statistic": "mean"}, {"statistic": "best"}]


def test_languages_do_not_pool(site):
    options = [*CPU, "--compiler", "gcc 16"]
    add(site, "c.out", text(50, "", implementation="OpenMP", precision="float"), *options)
    add(site, "f.out", logs.FORTRAN.format("OpenMP"), *options)
    add(site, "c.csv", csv(50), *options, "--model=host")
    add(site, "f.csv", csv(40), *options, "--model=host", "--language=fortran")
    assert column(report(site, "summary"), "model", "n") == [("host", 1)] * 4
    languages = [record["source"].get("language") for record in site.records()]
    assert languages.count("Fortran") == 6


@pytest.mark.parametrize(
    ("log", "method"),
    [
        (text(), "unknown"),
        (head() + CUDA + logs.SUM_FAILURE + table(), "program"),
        (logs.FORTRAN.format("CUDAKernel"), "program"),
    ],
    ids=["standard error may be missing", "a failure was logged", "Fortran"],
)
def test_a_record_states_whether_validation_is_known(log, method):
    record = imported(log, *GPU)[0]
    assert (record["model"], record["status"]) == ("cuda", "ok")
    assert record["check"] == {"method": method, "detects_lost_term": None}


def test_extra_columns_split_groups_unless_they_number_repetitions(site):
    add(site, "runs.csv", logs.EXTRA_COLUMNS, *CPU, "--model=host", "--compiler=other")
    assert sorted(column(report(site, "summary"), "median", "n", "compiler")) == [
        (6, 1, 'clang, "22"'),
        (12, 1, "gcc 16"),
        (24, 2, "gcc 16"),
        (48, 1, "gcc 16"),
    ]
    record = site.records()[0]
    assert (record["params"]["numa_policy"], record["resources"]) == ("local", {"threads": 4})
    assert record["source"]["columns"] == {"run": "1"}


@pytest.mark.parametrize(
    "row",
    [
        'Triad,100,"33,554,432",8,"862,004.5",0.000934225,0.00095,0.00094',
        'Triad,100,33554432,8,"862004,5","0,000934225","0,00095","0,00094"',
        "Triad;100;33.554.432;8;862.004,5;0,000934225;0,00095;0,00094;;",
        "Triad;100;33\u202f554\u202f432;8;862\u202f004,5;9,34E-04;9,50E-04;9,40E-04",
        "Triad;100;33'554'432;8;862'004.5;.000934225;.00095;.00094",
        'Triad,100,"3,35,54,432",8,"8,62,004.5",0.000934225,0.00095,0.00094',
        "TRIAD\t100.0\t33554432.0\t8.0\t8.620045D+05\t0.934225D-03\t0.95D-03\t0.94D-03",
        "Triad,100,3.36E+07,8,862004.5,0.00,0.00,0.00",
    ],
)
def test_numbers_as_spreadsheets_print_them(row):
    (record,) = imported(CUDA + CSV_HEADER.replace(",", row[5]) + row + "\n")
    assert (record["value"], record["size"], record["precision"]) == (862.0045, 2**25, "f64")
    assert record["params"] == {"statistic": "best"}


def test_the_time_decides_an_ambiguous_rate():
    header = CUDA + "function;n_elements;sizeof;max_mbytes_per_sec"
    assert "ambiguous" in attempt(header + "\nTriad;125000000;8;1,500\n", expect=2).stderr
    for seconds, expected in ("2", 1.5), ("2000", 0.0015):
        log = f"{header};min_runtime\nTriad;125000000;8;1,500;{seconds}\n"
        assert column(imported(log), "value") == [expected]


def test_a_value_has_the_digits_that_were_printed():
    generator = random.Random(1)
    rates = [float(f"{generator.uniform(10, 9000):.6f}") for _ in range(200)]
    log = "".join(head() + CUDA + table(rate, kernels=["Triad"]) for rate in rates)
    assert column(imported(log), "value") == rates


@pytest.mark.parametrize(("precision", "expected"), [("float", "f32"), ("double", "f64")])
def test_the_precision_of_a_bare_table_follows_from_its_times(precision, expected):
    records = imported(table(precision=precision), *GPU, "--model=omp", "--size=2^25")
    assert values(records, "value", "precision", "size") == [(800, expected, 2**25)]


def test_options_supply_what_a_bare_table_lacks():
    options = [*CPU, "--model=host", "--size=1000", "--precision=f32", "--threads=8"]
    record = imported(table(size=1000, precision="float"), *options)[0]
    assert (record["precision"], record["resources"]) == ("f32", {"threads": 8})


@pytest.mark.parametrize(
    ("options", "is_renamed"),
    [
        ([*CPU], False),
        ([*CPU, "--model=host"], False),
        (["--device", "Mine", "--device-kind", "cpu"], False),
        (["--device", "AMD Instinct MI210"], False),
        (["--device", "NVIDIA H200"], False),
        (["--device", "NVIDIA A100-SXM4-40GB"], True),
    ],
)
def test_the_device_option_renames_a_device_but_does_not_move_a_run(options, is_renamed):
    log = text(device="Using CUDA device A100-SXM4-40GB\n")
    log += text(device="", implementation="OpenMP")
    cuda, openmp = values(imported(log, *options), "model", "device", "device_kind")
    assert cuda == ("cuda", options[1] if is_renamed else "A100-SXM4-40GB", "gpu")
    assert openmp[1] == options[1]


@pytest.mark.parametrize("date", logs.DATES)
def test_dates(date):
    done = attempt(f"{date}\nBuilt Mar 3 2020 10:00:00\n{text()}")
    assert json.loads(done.stdout.splitlines()[0])["time"] == TIME
    assert "warning" not in done.stderr


@pytest.mark.parametrize(
    ("date", "time", "warning"),
    [
        ("03/04/2026 15:26:53", "1970-01-01T00:00:00Z", "ambiguous between day/month"),
        ("Sat Mar 34 15:26:53 UTC 2026", "1970-01-01T00:00:00Z", "not in a known format"),
        ("la 14. tuntematon 2026 15:26:53 EET", "1970-01-01T00:00:00Z", "not in a known format"),
        ("Sat Mar 14 15:26:53 2026", TIME, "read as UTC"),
        ("Sat Mar 14 09:26:53 CST 2026", TIME, "ambiguous time zone"),
    ],
)
def test_an_unreadable_or_ambiguous_date_is_reported(date, time, warning):
    log = "Mon 13 Jul 06:32:24 UTC 2020\n" + text() + f"{date}\n" + text(600)
    done = attempt(log)
    assert json.loads(done.stdout.splitlines()[-1])["time"] == time
    assert f"'{date}'" in done.stderr and warning in done.stderr
    assert "warning" not in attempt(log, "--time", TIME).stderr


@pytest.mark.parametrize("prefix", logs.PREFIXES)
def test_prefixes_of_logs_and_records(prefix):
    log = text() + "\n" + CUDA + csv(600)
    records = imported(log)
    time = {"time": TIME} if logs.PREFIXES[prefix] else {}
    assert imported("".join(prefixed(prefix, log))) == [record | time for record in records]

    lines = "starting\n" + "".join(json.dumps(record) + "\n" for record in records)
    command = ["report", "-", "--view=summary", "--format=json"]
    expected = offbench(*command, input=lines).stdout
    assert offbench(*command, input="".join(prefixed(prefix, lines))).stdout == expected


def count_records(site, *sources):
    done = site.offbench("report", *sources, "--view=summary", "--format=json")
    return sum(column(json.loads(done.stdout), "n"))


def test_upload_accepts_prefixes_and_reports_an_unknown_one(site, collector):
    lines = attempt(text()).stdout
    upload = ["upload", "-", "--collector", collector]
    site.offbench(*upload, input="".join(prefixed("[pod/a/b] 0: ", lines)))
    assert count_records(site, "--collector", collector) == 5
    done = site.offbench(*upload, input=lines + "".join(prefixed(">>> ", lines)), expect=2)
    assert "5 left out" in done.stderr


def test_a_tag_that_mpirun_repeats_within_a_record_is_removed(site, collector):
    record = imported(text())[0] | {"flags": "x" * 7000, "samples": [0.123456789] * 1000}
    line = json.dumps(record) + "\n"
    log = "".join("[1,0]<stdout>:" + line[i : i + 4096] for i in range(0, len(line), 4096))
    site.offbench("upload", "-", "--collector", collector, input=log)
    done = site.offbench("upload", "-", "--collector", collector, input=line)
    assert "0 stored, 1 there already" in done.stderr


def test_a_renamed_copy_counts_once(site, collector):
    for name in "job", "copy":
        add(site, f"{name}.out", text(), "--output", f"{name}.jsonl", "--collector", collector)
    assert count_records(site, "job.jsonl", "copy.jsonl") == 5
    assert count_records(site, "--collector", collector) == 5


RELEASED_LOG = head() + CUDA + table(1380.000444, kernels=["Triad"])
# What version 0.1.0 made of that log.
RELEASED_RECORD = {
    "schema": 1,
    "id": "f1794fed-6518-8823-8f21-e440ff3bf7ec",
    "run": "f4c7db41-4b32-8736-8b7a-a3b0ec5db228",
    "round": 1,
    "time": "1970-01-01T00:00:00Z",
    "status": "ok",
    "reason": None,
    "benchmark": "babelstream",
    "kernel": "triad",
    "params": {"statistic": "best"},
    "value": 1380.0004439999998,
    "unit": "GB/s",
    "compiler": None,
    "flags": None,
    "kernel_revision": "3.4 CUDA",
    "ranks": 1,
    "source": {
        "tool": "BabelStream",
        "version": "3.4",
        "implementation": "CUDA",
        "device": "NVIDIA Example",
        "repetitions": 100,
        "size_estimated": True,
        "file": "job.out",
    },
    "env": {"driver": "12040"},
    "labels": {},
    "precision": "f64",
    "size": 33554432,
    "model": "cuda",
    "backend": "nvidia",
    "device": "NVIDIA Example",
    "device_kind": "gpu",
}


def test_a_record_of_the_first_release_counts_once(site, collector):
    site.output.write_text(json.dumps(RELEASED_RECORD) + "\n")
    site.offbench("upload", site.output, "--collector", collector)
    add(site, "job.out", RELEASED_LOG)
    assert site.records() == [RELEASED_RECORD]
    add(site, "job.out", RELEASED_LOG, "--output", "new.jsonl", "--collector", collector)
    assert count_records(site, site.output, "new.jsonl") == 1
    assert count_records(site, "--collector", collector) == 1


def test_a_run_that_the_first_release_read_otherwise_is_named(site):
    site.output.write_text(json.dumps(RELEASED_RECORD) + "\n")
    done = add(site, "job.out", "Sat Mar 14 03:26:53 PM UTC 2026\n" + RELEASED_LOG)
    assert f"offbench retract {RELEASED_RECORD['run']}" in done.stderr
