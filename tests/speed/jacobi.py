import json
import tempfile

from tests.programs import ROOT, run
from tests.speed.peers import (
    BEST_FLAGS,
    COMPILERS,
    PINNED,
    Target,
    across_sizes,
    build_alone,
    figures,
    in_turn,
    worker_flags,
)
from tests.workers import MPIRUN, measure, worker

SIZE = 8192
ALONE = ROOT / "tests/speed/alone/jacobi.c"


def rate(variant, *options, size=SIZE, compiler="gcc"):
    chosen = ("--model", "host", "--compiler", compiler, "--variant", variant, "--size", size)
    return figures("jacobi", *chosen, *options)["jacobi"]


def alone(program):
    return lambda: float(run(program, SIZE, 16, env=PINNED).stdout.split()[0])


def loop_targets(folder):
    best = {name: alone(build_alone(ALONE, folder, name, BEST_FLAGS)) for name in COMPILERS}
    rates = in_turn(ours=lambda: rate("tuned"), **best)
    yield Target(
        "tuned / textbook loop, best flags", rates.pop("ours"), max(rates.values()), "GLUP/s", 3
    )
    for compiler, name in zip(COMPILERS, ("gcc", "clang"), strict=True):
        same = alone(build_alone(ALONE, folder, compiler, worker_flags(f"host-{name}-cpu")))
        rates = in_turn(ours=lambda name=name: rate("plain", compiler=name), peer=same)
        yield Target(f"plain / the loop alone, {name}", **rates, unit="GLUP/s", at_least=0.9)


def size_targets():
    # Ten times the points, a tenth of them, and a prime.
    sizes = 25905, 2591, 8191
    return across_sizes("tuned", lambda size: rate("tuned", size=size), SIZE, sizes, "GLUP/s", 0.8)


def peak_megabytes(ranks):
    job = {"benchmark": "jacobi", "precision": "f64", "variant": "tuned", "size": SIZE}
    request = json.dumps(job | {"ranks": ranks, "params": {"sweeps": 4}})
    timed = ("time", "-f", "%M", worker("host-gcc-cpu"), "check", request)
    return max(map(int, run(*MPIRUN, "-n", ranks, *timed).stderr.split())) / 1000


def slow_link():
    """A private network whose loopback is rate-limited, so that halos take real time."""
    shape = (
        "ip link set lo up mtu 9000; tc qdisc add dev lo root tbf rate 2gbit burst 16kb latency 1s"
    )
    return ("unshare", "--map-root-user", "--net", "sh", "-ec", f'{shape}; "$@"', "sh")


def communication(variant):
    over_tcp = {
        "OMPI_MCA_btl": "self,tcp",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_pml": "ob1",
    }
    request = {
        "benchmark": "jacobi",
        "kernels": ["jacobi"],
        "size": SIZE,
        "ranks": 2,
        "repetitions": 3,
    }
    (record,) = measure(
        worker("host-gcc-cpu"), variant=variant, env=over_tcp, before=slow_link(), **request
    )
    return 1000 * record["phases"]["communication"]


def rank_targets():
    rates = in_turn(
        ours=lambda: rate("tuned", "--ranks", 2, "--set", "threads=1"),
        peer=lambda: rate("tuned", "--set", "threads=2"),
    )
    yield Target("tuned, two ranks / two threads", **rates, unit="GLUP/s", at_least=0.9)
    yield Target(
        "a rank's memory, of 4 / of 1", peak_megabytes(4), peak_megabytes(1), "MB", at_most=0.3
    )
    shown = in_turn(ours=lambda: communication("tuned"), peer=lambda: communication("plain"))
    yield Target("communication over a slow link, tuned / plain", **shown, unit="ms", at_most=0.2)


def targets():
    with tempfile.TemporaryDirectory() as folder:
        yield from loop_targets(folder)
    yield from size_targets()
    yield from rank_targets()
