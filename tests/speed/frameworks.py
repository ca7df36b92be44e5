"""Each threaded framework on the CPU. BABELSTREAM_KOKKOS and BABELSTREAM_RAJA name BabelStream's
programs, built with the same copies of those libraries."""

import re
import statistics

from tests.programs import BIN, run
from tests.speed.peers import PINNED, AbsentPeer, Target, in_turn, peer_program, records
from tests.workers import describe

SIZES = {"stream": 2**25, "pi": 10**9, "jacobi": 4096, "nbody": 16384}
REPETITIONS = 20


def threaded_workers():
    for model in "kokkos", "raja", "occa":
        for path in BIN.glob(f"offbench-worker-{model}-*-cpu"):
            if describe(path)["backend"] != "serial":
                yield model, path.name.split("-")[3]


def rates(benchmark, model, compiler, variant="plain", sample=statistics.median, options=()):
    choice = "--model", model, "--compiler", compiler, "--target=cpu", "--variant", variant
    return {
        each["kernel"]: each["value"] * statistics.median(each["samples"]) / sample(each["samples"])
        for each in records(benchmark, "--size", SIZES[benchmark], *choice, *options)
    }


def babelstream(program):
    output = run(program, "--numtimes", REPETITIONS, env=PINNED).stdout
    found = re.findall(r"^(Copy|Mul|Add|Triad|Dot)\s+([\d.]+)", output, re.M)
    return {name.lower(): float(rate) / 1000 for name, rate in found}


def against_host(benchmark, model, compiler):
    both = in_turn(
        ours=lambda: rates(benchmark, model, compiler),
        host=lambda: rates(benchmark, "host", compiler),
    )
    for kernel, rate in both["ours"].items():
        yield Target(f"{model} plain {kernel} / host plain", rate, both["host"][kernel], "G/s", 0.9)


def against_babelstream(model, compiler):
    """BabelStream states its fastest repetition, so ours is the fastest of as many."""
    program = peer_program(f"BABELSTREAM_{model.upper()}")
    options = "--kernel=copy,mul,add,triad,dot", "--repetitions", REPETITIONS
    every = in_turn(
        plain=lambda: rates("stream", model, compiler, "plain", min, options),
        tuned=lambda: rates("stream", model, compiler, "tuned", min, options),
        peer=lambda: babelstream(program),
    )
    # The plain loops are BabelStream's own, at the memory's limit, so they can only equal it.
    for variant, at_least in ("plain", 0.97), ("tuned", 1):
        for kernel, rate in every["peer"].items():
            what = f"{model} {variant} {kernel} / BabelStream's {model}"
            yield Target(what, every[variant][kernel], rate, "GB/s", at_least)


def targets():
    workers = list(threaded_workers())
    if not workers:
        raise AbsentPeer("build with a threaded KOKKOS_ROOT, RAJA_ROOT or OCCA_ROOT")
    for model, compiler in workers:
        for benchmark in SIZES:
            yield from against_host(benchmark, model, compiler)
    for model, compiler in workers:
        if model != "occa":  # BabelStream has none
            yield from against_babelstream(model, compiler)
