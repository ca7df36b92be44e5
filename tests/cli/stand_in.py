"""A worker that does as its script says, to test `offbench` without measuring anything.

The script is a JSON file beside it: its `description`, the steps to take `on_describe`, and
`on_run`, a list of the steps for its first start, its second and so on, the last list repeating.
`on_check` maps a benchmark to the steps of its check; by default, one kernel passes.
"""

import json
import os
import random
import signal
import sys
import time

folder, name = os.path.split(sys.argv[0])
with open(f"{folder}/script-{name}.json") as file:
    script = json.load(file)


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def send(fields):
    append(sys.argv[3], json.dumps(fields) + "\n")


def result(**fields):
    value = script.get("value", 100.0)
    usual = {"status": "ok", "value": value, "samples": [1 / value], "algorithm": "loop"}
    send({"kernel": kernels.pop(0)} | usual | fields)


def results():
    while kernels:
        result()


def add_noise(seed, sigma, stall_probability=0):
    """Reports each kernel with log-normal noise. A stall makes a value five times lower."""
    start_count = os.path.getsize(f"{folder}/count-{name}")
    while kernels:
        generator = random.Random(f"{seed} {name} {start_count} {kernels[0]}")
        stall = 0.2 if generator.random() < stall_probability else 1
        result(value=script.get("value", 100.0) * stall * generator.lognormvariate(0, sigma))


def hang():
    append(f"{folder}/hanging", f"{os.getpid()}\n")
    time.sleep(600)


def fork():
    """Leaves a grandchild in a session of its own, which holds the pipes and ignores SIGTERM."""
    if os.fork() == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            time.sleep(600)
        os._exit(0)
    os.wait()


STEPS = {
    "result": lambda fields=None: result(**fields or {}),
    "results": results,
    "noise": add_noise,
    "send": send,
    "write": lambda text, times=1: append(sys.argv[3], text * times),
    "stdout": lambda text: os.write(1, text.encode("latin-1")),
    "stderr": lambda text: os.write(2, text.encode("latin-1")),
    "signal": lambda name: os.kill(os.getpid(), getattr(signal, name)),
    "deaf": lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN),
    "sleep": time.sleep,
    "hang": hang,
    "fork": fork,
    "exit": os._exit,
}


def take(steps):
    for step, *arguments in steps:
        STEPS[step](*arguments)


if sys.argv[1] == "describe":
    take(script.get("on_describe", []))
    print(json.dumps(script["description"]))
    sys.exit()

if sys.argv[1] == "probe-mpi":
    sys.exit(4)

request = json.loads(sys.argv[2])
if sys.argv[1] == "check":
    append(f"{folder}/checks", json.dumps({"worker": name, "request": request}) + "\n")
    send({"benchmark": request["benchmark"], "variant": "tuned", "size": 3, "params": {}})
    passing_steps = [["send", {"kernel": "one", "status": "ok"}]]
    take(script.get("on_check", {}).get(request["benchmark"], passing_steps))
    sys.exit()

kernels = list(request["kernels"])
if os.environ.get("OMPI_COMM_WORLD_RANK", "0") != "0":
    take(script.get("on_other_ranks", []))
    sys.exit()
start = {"worker": name.removeprefix("offbench-worker-"), "request": request}
start |= {"channel": sys.argv[3], "env": dict(os.environ), "cpus": len(os.sched_getaffinity(0))}
start["session"] = os.getsid(0)
append(f"{folder}/starts", json.dumps(start) + "\n")
append(f"{folder}/count-{name}", ".")
plans = script.get("on_run", [[["results"]]])
send({"resources": {"nodes": 1}, "env": {"driver": "1.0"}})
take(plans[min(os.path.getsize(f"{folder}/count-{name}"), len(plans)) - 1])
