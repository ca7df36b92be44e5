"""Made-up records that give each page something to show."""

import random

from tests.dataset.records import OMP, failure, new_id, omp, retraction, rounds

MARKUP = '</script><!--<img src=x onerror="document.title=1"> & \\input{x} 100% $a_b^c$ \x07'
FORMULA = "=HYPERLINK(1),<b>"
RETRACTED = new_id()


def campaign():
    chance = random.Random(1)

    def near(value, count=5):
        return [value * chance.uniform(0.99, 1.01) for _ in range(count)]

    def pair(ratio, native=800, count=5, **fields):
        return rounds(near(native, count), **fields) + omp(near(native * ratio, count), **fields)

    made = pair(0.9) + pair(1.5, kernel="dot") + pair(0.4, kernel="dot", variant="plain")
    made += rounds([100, 101, 102, 103, 104], kernel="mul")
    made += omp([101, 100, 103, 102, 104], kernel="mul")
    made += pair(0.8, count=3, kernel="copy") + omp(near(700), kernel="add")
    made += rounds(near(800), kernel="nstream") + omp(near(600), kernel="nstream", run=new_id())
    made += pair(3, 5, benchmark="launch", kernel="empty", unit="us")
    made += rounds(near(30), benchmark="pi", kernel="pi")
    made += rounds(near(20), benchmark="nbody", kernel="nbody")
    made += [failure(**OMP, benchmark="pi", kernel="pi", reason=MARKUP)]
    made += pair(0.97, device=MARKUP, labels={MARKUP: MARKUP, "sum": FORMULA})
    made += omp(near(500), device=MARKUP, compiler=FORMULA)
    made += rounds(near(750), model="kokkos", compiler="nvcc 12.4")
    for size in (2**16, 2**20):
        made += pair(0.9, size**0.5, size=size)
    made += pair(0.7, 300, params={"memory": "managed"})
    for ranks in (1, 2, 4):
        for size in {4096, 4096 * ranks}:
            job = {"benchmark": "jacobi", "kernel": "jacobi", "size": size, "ranks": ranks}
            job |= {"resources": {"devices": ranks}, "work": {"items": size}, "unit": "GLUP/s"}
            made += pair(0.95, 40 * ranks**0.9, **job)
    v100 = {"device": "Tesla V100-SXM2-16GB", "kernel": "mul", "size": 2**25}
    v100 |= {"work": {"items": 2**25, "bytes": 2**29, "flops": 2**25}}
    made += rounds(near(810), **v100, energy={"joules": 0.125, "watts": 190, "method": "nvml"})
    made += omp(near(990), **v100, energy={"reason": FORMULA})
    for intensity in (1, 16):
        probe = v100 | {"benchmark": "peak", "kernel": "roofline", "unit": "GFLOP/s"}
        probe |= {"params": {"intensity": intensity}}
        probe |= {"work": {"items": 2**25, "bytes": 2**29, "flops": 2**29 * intensity}}
        made += pair(0.5, min(800 * intensity, 7000), **probe)
    later = {"run": new_id(), "time": "2026-04-02T10:00:00Z", "env": {"driver": "560"}}
    made += pair(1.2, kernel="dot", **later)
    return [*made, *pair(9, run=RETRACTED), retraction(RETRACTED)]


CAMPAIGN = campaign()
