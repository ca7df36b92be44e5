"""Verdicts under noise: the quick suite, in which one worker also runs as the model `twin`.

There are three runs: the default rounds on an idle machine; the cap as a fixed number of rounds,
whose first rounds show how many give as many narrow intervals; and the default rounds beside a busy
loop on every core. Stalls and differences are planted by scaling the first run's values, which
leaves each interval's width, and so the number of rounds, as it was.
"""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from tests.programs import BIN, offbench, read_lines, run
from tests.speed.peers import Finding, Target

DEFAULT_MAX_ROUNDS = 30  # the quick suite's own cap is lower
TARGET_MARGIN = 0.02
STALL_FACTOR = 5
PLANTED_FACTOR = 1.1
WORKER_SCRIPT = """#!/bin/sh
[ "$1" = describe ] || exec {worker} "$@"
{worker} describe | sed -E 's/("model": *)"host"/\\1"{model}"/'
"""


def install_twins(directory):
    shutil.copy(BIN / "offbench", directory)
    worker = shlex.quote(str(BIN / "offbench-worker-host-gcc-cpu"))
    for model in "host", "twin":
        script = directory / f"offbench-worker-{model}-gcc-cpu"
        script.write_text(WORKER_SCRIPT.format(worker=worker, model=model))
        script.chmod(0o755)


def run_suite(directory, suite, option):
    """Returns the records and the wall time."""
    output = directory / "results.jsonl"
    output.unlink(missing_ok=True)
    start = time.monotonic()
    run(directory / "offbench", "run", "--suite", suite, option, "--output", output, timeout=1800)
    return read_lines(output), time.monotonic() - start


def run_suite_under_load(*arguments):
    with ExitStack() as stack:
        for cpu in os.sched_getaffinity(0):
            command = "taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        return run_suite(*arguments)


def get_row_key(fields):
    return tuple(fields[name] for name in ("benchmark", "kernel", "variant", "size"))


def compare_records(records):
    """Returns the rows of `compare`, by key."""
    lines = "".join(json.dumps(record) + "\n" for record in records)
    rows = json.loads(offbench("report", "-", "--format=json", input=lines).stdout)
    return {get_row_key(row): row for row in rows if row["benchmark"] != "geomean"}


def slow_down(record, factor):
    is_time = record["unit"] == "us"
    return record | {"value": record["value"] * (factor if is_time else 1 / factor)}


def select_rounds(records, count):
    """Returns the first `count` undisturbed rounds of each row with as many, numbered from 1."""
    rounds = defaultdict(lambda: defaultdict(list))
    for record in records:
        rounds[get_row_key(record)][record["round"]].append(record)
    selected = []
    for row_rounds in rounds.values():
        pairs = [pair for pair in row_rounds.values() if not any("disturbed" in r for r in pair)]
        for number, pair in enumerate(pairs[:count] if len(pairs) >= count else [], 1):
            selected += [record | {"round": number} for record in pair]
    return selected


def measure_stall_effect(records):
    """Yields the most that a stall, in any one round of either model, moves a ratio."""
    records = select_rounds(records, 5)
    before = compare_records(records)
    percentages = Counter()
    for stalled in [(model, number) for model in ("host", "twin") for number in range(1, 6)]:
        after = compare_records(
            slow_down(record, STALL_FACTOR)
            if (record["model"], record["round"]) == stalled
            else record
            for record in records
        )
        for key, row in before.items():
            change = 100 * abs(after[key]["ratio"] / row["ratio"] - 1)
            percentages[key] = max(percentages[key], change)
    judged = [percentages[key] for key, row in before.items() if row["verdict"]]
    noisy = [percentages[key] for key, row in before.items() if not row["verdict"]]
    if judged:
        what = f"a stall in five rounds moves a ratio, worst of {len(judged)} / limit"
        yield Target(what, max(judged), 5, "%", at_most=1)
    if noisy:
        yield Finding(f"the same, worst of {len(noisy)} rows that were noisy", f"{max(noisy):.1f}%")


def count_false_verdicts(condition, *runs):
    rows = [row for records in runs for row in compare_records(records).values()]
    outcomes = Counter(row["verdict"] or row["caveat"] for row in rows)
    false_count = outcomes["faster"] + outcomes["slower"]
    what = f"host differs from itself, {condition} / rows"
    yield Target(what, false_count, len(rows), "rows", at_most=0.05)
    yield Finding("  their outcomes", ", ".join(f"{n} {name}" for name, n in outcomes.items()))
    records = [record for each in runs for record in each]
    disturbed_count = sum("disturbed" in record for record in records)
    yield Finding("  disturbed records", f"{disturbed_count} of {len(records)}")


def measure_detection(records):
    rows = compare_records(
        slow_down(record, PLANTED_FACTOR) if record["model"] == "twin" else record
        for record in records
    )
    found_count = sum(row["verdict"] == "slower" for row in rows.values())
    yield Target("a planted 10% difference is found / rows", found_count, len(rows), "rows", 0.9)


def find_narrow_rows(records):
    rows = compare_records(records)
    return {
        key
        for key, row in rows.items()
        if row["margin"] is not None and row["margin"] <= TARGET_MARGIN
    }


def count_sufficient_rounds(records, row_count):
    """Returns the fewest fixed rounds that bring `row_count` rows to ±2%, or else the cap."""
    for count in range(5, DEFAULT_MAX_ROUNDS):
        if len(find_narrow_rows(select_rounds(records, count))) >= row_count:
            return count
    return DEFAULT_MAX_ROUNDS


def targets(suite="quick"):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        install_twins(directory)
        cap = f"--max-rounds={DEFAULT_MAX_ROUNDS}"
        idle, adaptive_seconds = run_suite(directory, suite, cap)
        yield from measure_stall_effect(idle)
        yield from measure_detection(idle)

        rows, narrow = compare_records(idle), find_narrow_rows(idle)
        fixed, seconds_at_cap = run_suite(directory, suite, f"--rounds={DEFAULT_MAX_ROUNDS}")
        round_count = count_sufficient_rounds(fixed, len(narrow))
        fixed_seconds = seconds_at_cap * round_count / DEFAULT_MAX_ROUNDS
        what = f"{len(narrow)} of {len(rows)} rows to ±2%: default / {round_count} fixed rounds"
        if narrow:
            yield Target(what, adaptive_seconds, fixed_seconds, "s", at_most=0.5)
        else:
            yield Finding(what, "not measured, since no row reached that interval")
        reached_count = len(find_narrow_rows(select_rounds(fixed, round_count)))
        yield Finding("  rows at ±2% after the fixed rounds", str(reached_count))
        yield from count_false_verdicts("idle", idle, fixed)

        busy, _ = run_suite_under_load(directory, suite, cap)
        yield from count_false_verdicts("beside busy loops", busy)
