"""What the speed targets share: the table's rows, finding peers, and timing in turn with them."""

import json
import os
import re
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.programs import BIN, offbench, read_lines, run

ROUNDS = int(os.environ.get("ROUNDS", 5))
COMPILERS = ("gcc", "clang-19")
BEST_FLAGS = ("-Ofast", "-march=native", "-mprefer-vector-width=512", "-fopenmp")
PINNED = {"OMP_PLACES": "cores", "OMP_PROC_BIND": "spread"}


class AbsentPeer(Exception):
    """Ends a module's targets, so a module yields those that need no peer first."""


@dataclass
class Target:
    what: str
    ours: float
    peer: float
    unit: str
    at_least: float = 0
    at_most: float = float("inf")

    @property
    def met(self):
        return self.at_least <= self.ours / self.peer <= self.at_most

    def __str__(self):
        wanted = f">= {self.at_least}" if self.at_least else f"<= {self.at_most}"
        return (
            f"{self.what:<62} {self.ours:9.4g} / {self.peer:<9.4g} {self.unit:<15} "
            f"= {self.ours / self.peer:5.2f}  {wanted:<8} {'met' if self.met else 'MISSED'}"
        )


@dataclass
class Finding:
    """A figure that is reported, and has no target."""

    what: str
    text: str
    met = True

    def __str__(self):
        return f"{self.what:<62} {self.text}"


def peer_program(variable, name=None):
    """The installed copy that the environment variable names, or else `name` on the PATH."""
    path = os.environ.get(variable) or (name and shutil.which(name))
    if not path:
        raise AbsentPeer(f"set {variable} to an installed copy")
    return path


def in_turn(**contenders):
    """Each contender's median. They take turns, so that drift reaches all of them alike.

    A contender returns a number, or a dictionary of numbers.
    """
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(ROUNDS)]

    def median(figures):
        if isinstance(figures[0], dict):
            return {key: median([each[key] for each in figures]) for key in figures[0]}
        return statistics.median(figures)

    return median(rounds)


def across_sizes(what, rate, usual, others, unit, at_least):
    """A target for `rate(size)` at each of the other sizes, against the usual one."""
    rates = in_turn(**{str(size): partial(rate, size) for size in (usual, *others)})
    for size in others:
        figures = rates[str(size)], rates[str(usual)]
        yield Target(f"{what} at {size} / at {usual}", *figures, unit, at_least)


def records(*arguments, **options):
    """The records of one round of `offbench run`."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "results.jsonl"
        offbench("run", *arguments, "--rounds", 1, "--output", output, **options)
        return read_lines(output)


def figures(*arguments, **options):
    """Each kernel's figure in one round, from the fastest of the workers that ran it."""
    best = {}
    for record in records(*arguments, **options):
        best[record["kernel"]] = max(record["value"], best.get(record["kernel"], 0))
    return best


def likwid(kernel, working_set, figure="MByte/s", iterations=20):
    """One `likwid-bench` kernel on all cores, in G units a second."""
    program = peer_program("LIKWID_BENCH", "likwid-bench")
    output = run(program, "-t", kernel, "-i", iterations, "-W", f"N:{working_set}").stdout
    return float(re.search(rf"^{figure}:\s+([\d.]+)", output, re.M)[1]) / 1000


def build_alone(source, folder, compiler, flags):
    """Compiles a loop that stands alone, for comparison with the same loop in the harness."""
    program = Path(folder) / f"{Path(source).stem}-{compiler}-{abs(hash(tuple(flags)))}"
    run(compiler, *flags, source, "-lm", "-o", program)
    return program


def worker_flags(worker):
    """The flags of a CPU worker's kernels, with this machine's instruction set."""
    described = json.loads(run(BIN / f"offbench-worker-{worker}", "describe").stdout)
    return (*described["flags"].split(), "-march=native", "-mprefer-vector-width=512")
