"""The standard suite's time outside its kernels: starting workers, inputs, resets and checks."""

import time

from tests.speed.peers import Target, records


def targets():
    began = time.monotonic()
    round_ = records(
        "--suite", "standard", "--model", "host,omp", "--compiler", "clang", timeout=1800
    )
    seconds = time.monotonic() - began
    outside = seconds - sum(record.get("busy_seconds", 0) for record in round_)
    yield Target("set-up and checks / a round's wall time", outside, seconds, "s", at_most=0.33)
