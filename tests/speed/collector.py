"""Durable ingest beside InfluxDB, views beside pandas, and how views and pages grow."""

import contextlib
import itertools
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas

from tests.collector.service import PROGRAM, TOKEN, Collector, measure_html_report, peak_megabytes
from tests.dashboard.browser import Browser
from tests.dataset.records import DECLARED, OMP, new_id, record
from tests.dataset.test_statistics import estimate_location
from tests.programs import BIN, BUILD, run
from tests.speed.peers import Target, in_turn, peer_program

RECORDS = int(os.environ.get("RECORDS", 1_000_000))
CONFIGURATION = ["device", "benchmark", "kernel", "variant", "precision", "size"]
BUILDS = [{}, OMP, {"model": "omp", "compiler": "gcc 14.2"}]
TYPICAL = {
    "flags": "-O3 -ffp-contract=fast -fno-math-errno -fopenmp --offload-arch=sm_90",
    "samples": [0.001 + i / 3e5 for i in range(10)],
    "work": {"items": 33554432, "bytes": 805306368, "flops": 67108864},
    "tuning": {"teams": 528, "threads": 256, "strategy": "wide"},
    "details": {"steady": True},
    "startup_seconds": 0.2467612,
    "invocation": {"arguments": ["--suite=standard"], "seed": 2006485429, "job": 3},
}


def one_run(number):
    """The fields of each job of a run, on one of 8 devices at one of 3 sizes."""
    env = {"version": "0.1.0", "revision": "1861dc35a012", "driver": f"5{number % 5}0.54"}
    env |= {"runtime": "12.4", "node": f"node{number % 40}", "pod": f"offbench-{number}"}
    shared = TYPICAL | {"run": new_id(), "env": env, "labels": {"batch": f"b{number // 10}"}}
    shared |= {"device": f"NVIDIA Example {number % 8}", "size": 2 ** (24 + number % 3)}
    for (benchmark, kernel), variant, precision, build in itertools.product(
        DECLARED, ("plain", "tuned"), ("f32", "f64"), BUILDS
    ):
        job = {"benchmark": benchmark, "kernel": kernel, "variant": variant, "precision": precision}
        yield shared | job | build


def template(fields):
    """A record's line, with %s for its id, round and value."""
    line = json.dumps(record(**fields, id="%s", round="?", value="?"), separators=(",", ":"))
    return line.replace('"?"', "%s")


def many_lines():
    chance = random.Random(1)
    for number in itertools.count():
        templates = [template(fields) for fields in one_run(number)]
        for round_, line in itertools.product(range(1, 6), templates):
            yield line % (new_id(), round_, chance.uniform(900, 1100))


# What each run varies, in datasets that are awkward in one way each.
SHAPES = {
    "runs": lambda number: {},
    "sizes": lambda number: {"size": 1009 + number},
    "devices": lambda number: {"device": f"NVIDIA Example {number}"},
    "builds": lambda number: {"flags": f"-O3 -DUNROLL={number}"},
    "ranks": lambda number: {"ranks": number + 1, "resources": {"devices": number + 1}},
}
VIEWS = ("summary", "compare", "portability", "p3", "scaling", "efficiency", "history")


def shaped_lines(vary):
    chance = random.Random(1)
    for number in itertools.count():
        shared = TYPICAL | {"run": new_id()} | vary(number)
        templates = [template(shared | build) for build in BUILDS]
        for round_, line in itertools.product(range(1, 6), templates):
            yield line % (new_id(), round_, chance.uniform(900, 1100))


def fill(collector, lines, count):
    source = itertools.islice(lines, count)
    with ThreadPoolExecutor(2) as pool:
        posts = []
        while batch := "\n".join(itertools.islice(source, 4000)):
            posts.append(pool.submit(collector.post, batch))
            posts[max(len(posts) - 3, 0)].result()
    assert sum(post.result()["stored"] for post in posts) == count


def export(collector, path):
    with contextlib.closing(collector.connect()) as connection, open(path, "wb") as file:
        connection.request("GET", "/api/v1/records", headers={"Authorization": f"Bearer {TOKEN}"})
        shutil.copyfileobj(connection.getresponse(), file, 1 << 20)


def with_pandas(path):
    """In chunks, so that pandas too stays within a small machine's memory."""
    kept = [*CONFIGURATION, "model", "compiler", "run", "round", "value"]
    with pandas.read_json(
        path, lines=True, chunksize=20_000, dtype=False, convert_dates=False
    ) as chunks:
        frame = pandas.concat(chunk[kept] for chunk in chunks)
    groups = frame.groupby([*CONFIGURATION, "compiler"])["value"].agg(["count", "median"])
    return frame, groups


def check_exact(collector, frame, groups):
    def indexed(view):
        rows = [row for row in collector.get(view).json if row["kernel"] != "geomean"]
        return pandas.DataFrame(rows).set_index([*CONFIGURATION, "compiler"]).sort_index()

    summary, compare = indexed("summary"), indexed("compare")
    assert summary["n"].sum() == RECORDS and list(summary["n"]) == list(groups["count"])
    numpy.testing.assert_allclose(summary["median"], groups["median"], rtol=1e-12)
    native = frame["model"] == "cuda"
    pairs = frame[~native].merge(
        frame[native], on=[*CONFIGURATION, "run", "round"], suffixes=("", "_native")
    )
    pairs["log"] = numpy.log(pairs["value"] / pairs["value_native"])
    logs = pairs.groupby([*CONFIGURATION, "compiler"])["log"]
    ratios = numpy.exp(logs.agg(lambda each: estimate_location(each.to_numpy())[0]))
    numpy.testing.assert_allclose(compare["ratio"], ratios, rtol=1e-12)


def timed(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def view_seconds(collector, query):
    return statistics.median(timed(lambda: collector.get(query))[0] for _ in range(3))


def report_targets(exported, peer):
    """`history` has the most rows, a fifth as many as there are records."""
    command = [BIN / "offbench", "report", exported, "--view=history", "--format=csv"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as report:
        report.stdout.readline()
        megabytes = peak_megabytes(report)
        assert sum(1 for _ in report.stdout) >= RECORDS // 5
    seconds = time.perf_counter() - start
    what = f"history of the export as a file, in {seconds:.1f} s, over pandas"
    yield Target(what, 1 / seconds, 1 / peer, "answers/s", at_least=2)
    yield Target(
        "its memory, over the file", megabytes, exported.stat().st_size / 1e6, "MB", at_most=0.25
    )


def view_targets(collector, exported):
    export(collector, exported)
    peer, (frame, groups) = timed(lambda: with_pandas(exported))
    whole = {view: view_seconds(collector, view) for view in ("summary", "compare")}
    for view, seconds in whole.items():
        what = f"{view} of {RECORDS:,} records, in {seconds:.2f} s, over pandas"
        yield Target(what, 1 / seconds, 1 / peer, "answers/s", at_least=10)
    check_exact(collector, frame, groups)
    yield from report_targets(exported, peer)
    round_trip = statistics.median(
        timed(lambda: collector.ask("GET", "/healthz"))[0] for _ in range(5)
    )
    for query in ("kernel=triad", "device=NVIDIA+Example+1&kernel=dot", "labels.batch=b1"):
        rows = collector.get(f"summary?{query}").json
        # Writing a row costs about as much as reading a hundred records.
        share = (sum(row["n"] for row in rows) + 100 * len(rows)) / (RECORDS + 100 * len(groups))
        yield Target(
            f"summary?{query}, over its share",
            1000 * view_seconds(collector, f"summary?{query}"),
            1000 * (round_trip + whole["summary"] * share),
            "ms",
            at_most=3,
        )
    for view in ("portability", "scaling", "history"):
        collector.get(f"{view}?format=csv")
    yield Target(
        "peak memory, over the limit", peak_megabytes(collector.process), 128, "MB", at_most=1
    )


def page_seconds(browser, url, page):
    browser.driver.get("about:blank")
    seconds, _ = timed(lambda: browser.open(f"{url}/#page={page}"))
    assert not browser.texts("[role=alert]")
    return seconds


def slowest_page(browser, url):
    browser.open(url)
    links = browser.script("return [...document.querySelectorAll('#tabs a')].map((a) => a.hash)")
    return max(
        (page_seconds(browser, url, page), page) for _, page in (x.split("=") for x in links)
    )


def shape_targets(folder, browser, shape, count=RECORDS // 10):
    lines = shaped_lines(SHAPES[shape])
    with Collector(folder / shape, "--public-read", program=PROGRAM) as collector:
        fill(collector, lines, count // 10)
        before = {view: view_seconds(collector, view) for view in VIEWS}
        fill(collector, lines, count - count // 10)
        after = {view: view_seconds(collector, view) for view in VIEWS}
        view = max(VIEWS, key=lambda view: after[view] / before[view])
        what = f"many {shape}: {view} of {count:,}, over ten times a tenth"
        yield Target(what, after[view], 10 * before[view], "s", at_most=2)
        seconds, page = slowest_page(browser, collector.url)
        yield Target(f"many {shape}: the slowest page, {page}", seconds, 3, "s", at_most=1)


def memory_targets(directory, count=RECORDS // 10):
    """Ten records to each build, all in one configuration, which a view computes as one block."""
    lines = (
        line % (new_id(), round_, 1000 + round_)
        for number in itertools.count()
        for line in [template(TYPICAL | OMP | {"run": new_id()} | SHAPES["builds"](number))]
        for round_ in range(1, 11)
    )
    with Collector(directory / "memory", program=PROGRAM) as collector:
        fill(collector, lines, count // 4)
        quarter, _ = measure_html_report(collector)
        fill(collector, lines, count - count // 4)
        what = f"html report's memory at {count:,} records, over a quarter"
        yield Target(what, measure_html_report(collector)[0], quarter, "MB", at_most=1.25)
        for client_count in (16, 128):
            paths = [f"/api/v1/{VIEWS[i % 2]}" for i in range(client_count)]
            with ThreadPoolExecutor(client_count) as pool:
                statuses = set(pool.map(lambda path: collector.ask("GET", path).status, paths))
            assert statuses - {503} == {200}
            what = f"peak memory, {client_count} views of {count // 10:,} builds, over the limit"
            yield Target(what, peak_megabytes(collector.process), 256, "MB", at_most=1)


def oversized_view_target(directory):
    """Concurrent 8 MB uploads of 200 MB of distinct flags, which a view would have to hold."""

    def upload(batch):
        flags = (f"-DN={batch}-{number} ".ljust(8000, "x") for number in range(900))
        body = "\n".join(json.dumps(record(flags=each)) for each in flags)
        statuses = (collector.ask("POST", "/api/v1/records", body).status for _ in range(30))
        return next(status for status in statuses if status != 503)

    with Collector(directory / "oversized", program=PROGRAM) as collector:
        with ThreadPoolExecutor(28) as pool:
            assert set(pool.map(upload, range(28))) == {200}
        assert collector.ask("GET", "/api/v1/summary").status == 413
        what = "peak memory, a view that is refused, over the limit"
        return Target(what, peak_megabytes(collector.process), 256, "MB", at_most=1)


WRK_SCRIPT = """
local templates, sent = {%s}, 0
math.randomseed(%d)
wrk.method = "POST"
wrk.headers["Authorization"] = "Bearer %s"
local function word() return math.random(0, 0x7fffffff) end
function request()
  local line = templates[sent %% #templates + 1]
  sent = sent + 1
  local id = string.format("%%08x-%%04x-4000-8000-0000%%08x", word(), sent %% 65536, word())
  return wrk.format(nil, nil, nil, string.format(line, id, sent, 900 + math.random() * 200))
end
"""


def as_point(fields):
    """The same record for InfluxDB: its group as tags, and as long as its line of JSON."""
    tags = ",".join(f"{key}={fields.get(key, 'nvcc')}" for key in [*CONFIGURATION, "compiler"])
    start = "records," + tags.replace(" ", "_") + ' id="%s",round=%si,value=%s,rest="'
    rest = template(fields).replace('"', "'").replace("%s", "00")
    return start + rest[len(start) + 1 :] + '"'


def requests_a_second(url, templates, folder, seconds=3):
    script = folder / "requests.lua"
    quoted = ",".join(f"[==[{line}]==]" for line in templates)
    script.write_text(WRK_SCRIPT % (quoted, random.getrandbits(31), TOKEN))
    output = run(peer_program("WRK", "wrk"), "-t1", "-c64", f"-d{seconds}s", "-s", script, url)
    assert "Non-2xx" not in output.stdout, output.stdout
    counted = re.search(r"(\d+) requests in.*Requests/sec:\s+([\d.]+)", output.stdout, re.S)
    return int(counted[1]), float(counted[2])


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@contextlib.contextmanager
def influxdb(folder):
    """With its default of syncing the log before each answer, and without its request log."""
    address = free_address()
    (folder / "influxdb.conf").write_text(
        f'reporting-enabled = false\nbind-address = "{free_address()}"\n'
        f'[meta]\ndir = "{folder}/meta"\n'
        f'[data]\ndir = "{folder}/data"\nwal-dir = "{folder}/wal"\nwal-fsync-delay = "0s"\n'
        f'[monitor]\nstore-enabled = false\n[http]\nbind-address = "{address}"\n'
        "log-enabled = false\n"
    )
    command = [peer_program("INFLUXD", "influxd"), "-config", folder / "influxdb.conf"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError):
                    urllib.request.urlopen(f"http://{address}/query", b"q=CREATE DATABASE bench")
                    break
                time.sleep(0.1)
            yield f"http://{address}/write?db=bench"
        finally:
            server.terminate()


def ingest_target(folder):
    jobs = [fields for number in range(4) for fields in one_run(number)]
    with Collector(folder / "ingest", program=PROGRAM) as collector, influxdb(folder) as peer_url:

        def ours():
            before = collector.metric("offbench_records")
            url = f"{collector.url}/api/v1/records"
            count, rate = requests_a_second(url, map(template, jobs), folder)
            assert collector.metric("offbench_records") - before >= count
            return rate

        rates = in_turn(
            ours=ours, peer=lambda: requests_a_second(peer_url, map(as_point, jobs), folder)[1]
        )
    what = "durable ingest, 64 connections, over InfluxDB"
    return Target(what, rates["ours"], rates["peer"], "records/s", at_least=1.25)


def targets():
    # Under the build folder, since /tmp may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        with Collector(folder / "views", program=PROGRAM) as collector:
            fill(collector, many_lines(), RECORDS)
            yield from view_targets(collector, folder / "export.jsonl")
        yield from memory_targets(folder)
        yield oversized_view_target(folder)
        browser = Browser(folder)
        try:
            for shape in SHAPES:
                yield from shape_targets(folder, browser, shape)
        finally:
            browser.driver.quit()
        yield ingest_target(folder)
