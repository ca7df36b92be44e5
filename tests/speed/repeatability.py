"""How far each benchmark's medians move between ten runs of the quick suite."""

import json

import pandas

from tests.programs import offbench
from tests.speed.peers import Finding

RUN_COUNT = 10
OPTIONS = "--suite=quick", "--model=host", "--compiler=gcc", "--rounds=5", "--output=-"


def targets():
    lines = "".join(offbench("run", *OPTIONS).stdout for _ in range(RUN_COUNT)).splitlines()
    table = pandas.DataFrame(map(json.loads, lines))
    group = ["benchmark", "kernel", "variant"]
    medians = table.groupby([*group, "run"]).value.median().groupby(group)
    percentages = (100 * medians.std() / medians.mean()).groupby("benchmark").agg(["min", "max"])
    for benchmark, low, high in percentages.itertuples():
        yield Finding(f"{benchmark}: deviation of a run's median", f"{low:.1f}% to {high:.1f}%")
