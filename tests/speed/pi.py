"""The peer is the textbook loop in alone/pi.c."""

import tempfile
from functools import partial
from pathlib import Path

from tests.programs import run
from tests.speed.peers import (
    BEST_FLAGS,
    COMPILERS,
    PINNED,
    Target,
    across_sizes,
    build_alone,
    figures,
    in_turn,
    records,
    worker_flags,
)

SIZE = 2_000_000_000
SOURCE = Path(__file__).parent / "alone/pi.c"


def pi(*options, model="host", variant="tuned", size=SIZE):
    choice = ("--target", "cpu", "--model", model, "--variant", variant)
    return figures("pi", *choice, "--size", size, *options)["pi"]


def alone(program):
    return float(run(program, SIZE, env=PINNED).stdout)


def against_the_textbook(folder):
    best = {
        name: partial(alone, build_alone(SOURCE, folder, name, BEST_FLAGS)) for name in COMPILERS
    }
    rates = in_turn(host=pi, omp=partial(pi, model="omp"), **best)
    peer = max(rates[name] for name in COMPILERS)
    for model in ("host", "omp"):
        yield Target(f"{model} tuned / textbook loop, best flags", rates[model], peer, "Git/s", 2)

    for model, name, compiler in (
        ("host", "gcc", "gcc"),
        ("host", "clang", "clang-19"),
        ("omp", "clang", "clang-19"),
    ):
        program = build_alone(SOURCE, folder, compiler, worker_flags(f"host-{name}-cpu"))
        ours = partial(pi, "--compiler", name, model=model, variant="plain")
        rates = in_turn(ours=ours, peer=partial(alone, program))
        yield Target(f"{model} {name} plain / the loop alone", **rates, unit="Git/s", at_least=0.9)


def over_sizes_and_ranks():
    sizes = (SIZE // 100, SIZE // 10, 1_999_999_973, SIZE * 10)
    yield from across_sizes("tuned", lambda size: pi(size=size), SIZE, sizes, "Git/s", 0.9)

    for variant in ("plain", "tuned"):
        rates = in_turn(
            ours=partial(pi, "--ranks", 2, "--set", "threads=1", variant=variant),
            peer=partial(pi, "--set", "threads=2", variant=variant),
        )
        what = f"{variant}, two one-thread ranks / one two-thread rank"
        yield Target(what, **rates, unit="Git/s", at_least=0.9)


def shared(*settings):
    options = [part for setting in ("threads=2", *settings) for part in ("--set", setting)]
    (record,) = records("pi", "--target", "cpu", "--model", "omp", "--variant", "tuned", *options)
    return record["value"]


def cpu_and_device():
    ways = {way: partial(shared, f"overlap={way}") for way in ("nowait", "thread", "queue")}
    rates = in_turn(cpu=partial(shared, "share=0"), device=partial(shared, "share=1"), **ways)
    for way in ways:
        what = f"a core for each side, overlap={way} / the sum of the two alone"
        yield Target(what, rates[way], rates["cpu"] + rates["device"], "Git/s", 0.9)


def targets():
    with tempfile.TemporaryDirectory() as folder:
        yield from against_the_textbook(folder)
    yield from over_sizes_and_ranks()
    yield from cpu_and_device()
