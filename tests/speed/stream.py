"""BABELSTREAM names BabelStream's OpenMP program, built with its best flags."""

import re
import time

from tests.programs import BIN, run
from tests.speed.peers import PINNED, Target, across_sizes, figures, in_turn, likwid, peer_program

SIZE = 2**25
# Each kernel's arrays, and the likwid-bench kernels that do its work.
LIKWID_KERNELS = {
    "copy": (2, r"copy(_mem)?_avx\d*"),
    "triad": (3, r"stream(_mem)?_avx\d*(_fma)?"),
    "dot": (2, r"ddot_avx\d*"),
}


def stream(model, variant, *options):
    return figures("stream", "--size", SIZE, "--model", model, "--variant", variant, *options)


def one_round(model, variant):
    """The wall time and peak memory of one round in one worker."""
    command = ("run", "stream", "--size", SIZE, "--model", model, "--variant", variant)
    options = ("--compiler", "clang", "--rounds", 1, "--output", "/dev/null")
    usage = run("time", "-f", "%e %M", BIN / "offbench", *command, *options).stderr
    seconds, kilobytes = usage.split()[-2:]
    return {"seconds": float(seconds), "megabytes": float(kilobytes) * 1024 / 1e6}


def babelstream():
    began = time.monotonic()
    output = run(peer_program("BABELSTREAM"), env=PINNED).stdout
    rates = re.findall(r"^(Copy|Triad)\s+([\d.]+)", output, re.M)
    return {name.lower(): float(rate) / 1000 for name, rate in rates} | {
        "seconds": time.monotonic() - began
    }


def triad(size):
    chosen = "--model=omp", "--compiler=clang", "--variant=tuned", "--kernel=triad"
    return figures("stream", "--size", size, *chosen)["triad"]


def likwid_targets():
    listing = run(peer_program("LIKWID_BENCH", "likwid-bench"), "-a").stdout
    names = re.findall(r"^(\w+) - ", listing, re.M)
    for kernel, (arrays, pattern) in LIKWID_KERNELS.items():
        megabytes = f"{arrays * SIZE * 8 // 10**6}MB"
        peers = [name for name in names if re.fullmatch(pattern, name)]
        best = max(peers, key=lambda name, size=megabytes: likwid(name, size))
        rates = in_turn(
            ours=lambda kernel=kernel: stream("host", "tuned", "--kernel", kernel)[kernel],
            peer=lambda best=best, size=megabytes: likwid(best, size),
        )
        yield Target(
            f"host tuned {kernel} / likwid-bench {best}", **rates, unit="GB/s", at_least=0.97
        )


def targets():
    plain = in_turn(ours=lambda: stream("omp", "plain"), peer=lambda: stream("host", "plain"))
    for kernel, rate in plain["ours"].items():
        yield Target(f"omp plain {kernel} / host plain", rate, plain["peer"][kernel], "GB/s", 0.9)

    rounds = in_turn(host=lambda: one_round("host", "tuned"), omp=lambda: one_round("omp", "tuned"))
    for model, usage in rounds.items():
        allowed = 3 * 8 * SIZE * 1.1 / 1e6 + 100
        yield Target(
            f"{model} memory / arrays + 10% + 100 MB", usage["megabytes"], allowed, "MB", at_most=1
        )

    primes = 3_355_447, 335_544_323
    yield from across_sizes("omp tuned triad", triad, SIZE, primes, "GB/s", 0.8)
    yield from likwid_targets()

    both = in_turn(ours=lambda: stream("host", "tuned", "--kernel", "copy,triad"), peer=babelstream)
    for kernel, rate in both["ours"].items():
        yield Target(
            f"host tuned {kernel} / BabelStream's best", rate, both["peer"][kernel], "GB/s", 1.2
        )
    for model, usage in rounds.items():
        what = f"{model} tuned round / BabelStream's default run"
        yield Target(what, usage["seconds"], both["peer"]["seconds"], "s", at_most=0.5)
