"""Runs the commands that the README, the docs and --help show, so that a stale one fails.

The workers are stand-ins with the real ones' descriptions, on GPUs that are made up.
"""

import re
import shlex
import subprocess

import pytest

from tests.cli import logs
from tests.cli.manual import helps, section
from tests.cli.server import lines
from tests.cli.site import CPU, gpu
from tests.gpu.support import require_cuda
from tests.programs import BIN, ROOT
from tests.workers import describe, worker

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RESULT_FILES = ["results", "more", "intact", "release", "offbench-4711"]
LOGS = {
    "cuda.out": logs.text(),
    "omp.out": logs.text(implementation="OpenMP", device=""),
    "omp.csv": logs.csv(),
    "babelstream.yaml": (ROOT / "docs/examples/babelstream.yaml").read_text(),
}
STARTS_THE_WORKER = '#!/bin/sh\nuntil [ "$2" = run ]; do shift; done\nexec "$@"\n'


def blocks(language):
    for page in PAGES:
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S):
            yield page.name, block


def commands():
    """The words and exit code of each. The rest of its pipeline is not offbench's to test."""
    examples = [(name, "\n".join(section(text, "Examples?"))) for name, text in helps().items()]
    for place, block in [*blocks("sh"), *examples]:
        for line in block.replace("\\\n", "").splitlines():
            found = re.search(r"(?:^|\| |-- +|\w=\S+ )(offbench(-collector)? [^>|&]*)", line)
            code = re.search(r"#.*exit (\d)", line)
            if found:
                yield place, tuple(shlex.split(found[1], comments=True)), code and int(code[1])


@pytest.fixture
def machine(site):
    require_cuda()
    cards = [gpu(index, f"GPU-{index}", name="NVIDIA H200") for index in range(4)]
    steps = [["send", {"work": {"items": 1, "bytes": 1, "flops": 1}}], ["results"]]
    for name in ("host-gcc-cpu", "cuda-nvcc12-nvidia", "omp-clang-nvidia"):
        devices = [CPU] if name.endswith("cpu") else cards
        site.add(name, steps, devices=devices, benchmarks=describe(worker(name))["benchmarks"])
    for name in ("mpirun", "srun", "nsys", "perf"):
        (site.bin / name).write_text(STARTS_THE_WORKER)
        (site.bin / name).chmod(0o755)
    site.add_vendor_program()
    return site


def localise(words, folder, collector, run):
    """The arguments, for this test's own collector and run, and one round or a suite's matrix."""
    for before, word in zip(words, words[1:], strict=False):
        if before == "--collector":
            yield collector
        elif "*" in word:
            yield from folder.glob(word)
        elif not word.startswith("<"):
            assert "://" not in word
            yield run if word == "RUN" else word
    if words[1] in ("run", "rerun"):
        yield "--rounds=1"
    if "--suite" in words:
        yield "--dry-run"


def start_collector(words, folder):
    command = [BIN / words[0], *words[1:], "--listen=127.0.0.1:0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        listening = any("listening on" in line for line in process.stderr)
        process.terminate()
    return listening


def test_every_command_runs(machine, collector):
    machine.run("stream", "jacobi", "--collector", collector, rounds=5)
    records = machine.records()
    records[0]["id"] = "5ffb6985" + records[0]["id"][8:]
    machine.offbench("upload", "-", "--collector", collector, input=lines(records[:1]))
    files = LOGS | {f"{name}.jsonl": lines(records) for name in RESULT_FILES}
    # A record that is also in the baseline counts as the baseline's, so this is a second run.
    machine.run("stream", "jacobi", "--output=today.jsonl", rounds=5)
    how = {"env": {"PATH": str(machine.bin)}, "expect": None}
    documented = {(words, code or 0): place for place, words, code in commands()}
    assert len(documented) > 50
    stale = []
    for (words, code), place in documented.items():
        for name, text in files.items():
            (machine.folder / name).write_text(text)
        if words[0] == "offbench-collector":
            assert start_collector(words, machine.folder), (place, words)
            continue
        arguments = localise(words, machine.folder, collector, records[0]["run"])
        given = files[words[-1][1:]] if words[-1].startswith("<") else lines(records[:1])
        done = machine.offbench(*arguments, input=given, **how)
        if done.returncode != code:
            stale.append(f"{place}: {shlex.join(words)}: exit {done.returncode}\n{done.stderr}")
    assert not stale, "\n".join(stale)


def test_every_suite_expands(machine):
    suites = [block for _, block in blocks("yaml") if re.search("^benchmarks:", block, re.M)]
    assert suites
    for suite in suites:
        assert machine.matrix(*machine.suite(suite))


def test_commands_in_the_text_have_real_options():
    texts = helps()
    for page in PAGES:
        for command, rest in re.findall(r"`offbench\s([a-z][a-z-]*)([^`]*)`", page.read_text()):
            options = set(re.findall(r"--[a-z-]+", texts[f"offbench-{command}"]))
            assert set(re.findall(r"--[a-z-]+", rest)) <= options, (page.name, command)
