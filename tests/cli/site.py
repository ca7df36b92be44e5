"""A folder with a copy of `offbench` and stand-in workers beside it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.programs import BIN, read_lines, run

STAND_IN = Path(__file__).with_name("stand_in.py").read_text()
CPU = {"index": 0, "name": "Test CPU", "kind": "cpu", "uuid": None}
MEMORY = {"name": "memory", "default": "explicit", "choices": ["explicit", "managed"]}
TEAMS = {"name": "teams", "default": None, "type": "integer", "min": 1, "max": 4096}
SHARE = {"name": "share", "default": 1.0, "choices": ["auto"], "type": "number", "min": 0, "max": 1}


def gpu(index, uuid, **fields):
    return {"index": index, "name": "Test GPU", "kind": "gpu", "uuid": uuid} | fields


def benchmark(name, kernels, **fields):
    return {
        "name": name,
        "version": 1,
        "revision": "abc",
        "summary": f"The {name} test",
        "size_meaning": "items",
        "default_size": 1000,
        "variants": ["tuned"],
        "precisions": ["f64"],
        "min_ranks": 1,
        "max_ranks": None,
        "kernels": [{"name": kernel, "unit": "GB/s"} for kernel in kernels],
        "params": [],
    } | fields


ALPHA = benchmark("alpha", ["one", "two"], precisions=["f64", "f32"], params=[MEMORY, TEAMS])
BETA = benchmark("beta", ["three"], variants=["plain", "tuned"], max_ranks=1, params=[SHARE])


def two_sockets():
    """hwloc's XML for two sockets of two cores of two threads, with a GPU on the second."""

    def item(kind, index, cpus, nodes, inside=""):
        sets = f'cpuset="{cpus:#x}" complete_cpuset="{cpus:#x}" nodeset="{nodes:#x}"'
        sets += f' complete_nodeset="{nodes:#x}"'
        return f'<object type="{kind}" os_index="{index}" {sets}>{inside}</object>'

    def socket(s, device=""):
        def core(c):
            threads = (item("PU", t, 1 << t, 1 << s) for t in (2 * c, 2 * c + 1))
            return item("Core", c, 3 << 2 * c, 1 << s, "".join(threads))

        sets = 15 << 4 * s, 1 << s
        return item(
            "Package", s, *sets, item("NUMANode", s, *sets) + core(2 * s) + core(2 * s + 1) + device
        )

    card = '<object type="PCIDev" pci_busid="0000:97:00.0" pci_type="0302 [10de:20b0] [0:0] a1"/>'
    machine = item("Machine", 0, 255, 3, socket(0) + socket(1, card))
    return f'<topology version="2.0">{machine}</topology>\n'


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Site:
    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.program = shutil.copy(BIN / "offbench", self.bin)
        self.output = folder / "results.jsonl"

    def add(self, name, *on_run, devices=(CPU,), benchmarks=(ALPHA, BETA), says=None, **script):
        """Adds the worker MODEL-COMPILER-TARGET, or replaces it."""
        model, compiler, target = name.split("-")
        description = {"model": model, "backend": target, "target": target, "flags": "-O3"}
        description |= {"compiler": f"{compiler} 1.0", "mpi": True, "devices": devices}
        script["description"] = description | {"benchmarks": benchmarks} | (says or {})
        if on_run:
            script["on_run"] = on_run
        path = self.bin / f"offbench-worker-{name}"
        path.write_text(f"#!{sys.executable} -IS\n{STAND_IN}")
        path.chmod(0o755)
        (self.bin / f"script-{path.name}.json").write_text(json.dumps(script))
        return self

    def make_sysroot(self, *files, pci=None):
        """Describes a machine with these files, and PCI devices given as address: (vendor, class).

        Returns the environment in which offbench sees it.
        """
        contents = dict.fromkeys(files, "")
        for address, (vendor_id, class_id) in (pci or {}).items():
            contents[f"sys/bus/pci/devices/{address}/vendor"] = f"{vendor_id:#06x}\n"
            contents[f"sys/bus/pci/devices/{address}/class"] = f"{class_id:#08x}\n"
        sysroot = self.folder / "sysroot"
        for name, text in contents.items():
            (sysroot / name).parent.mkdir(parents=True, exist_ok=True)
            (sysroot / name).write_text(text)
        return {"OFFBENCH_SYSROOT": str(sysroot)}

    def add_script(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def add_vendor_program(self, copy=200, dot=400):
        """Adds the program that times NVIDIA's own primitives, with these rates in GB/s."""
        primitives = [("memcpy", "copy", copy), ("sum", "dot", dot)]
        keys = "name", "kernel", "value"
        text = "\n".join(json.dumps(dict(zip(keys, row, strict=True))) for row in primitives)
        body = f"""echo "$1 $2" >vendor-arguments; echo '{text}' >>"$3\""""
        self.add_script("offbench-vendor-speed-nvidia", body)

    def offbench(self, *arguments, **options):
        return run(self.program, *arguments, cwd=self.folder, **options)

    def run(self, *arguments, rounds=1, **options):
        return self.offbench("run", "--rounds", rounds, *arguments, **options)

    def matrix(self, *arguments, **options):
        done = self.offbench("run", "--dry-run", "--format", "json", *arguments, **options)
        return json.loads(done.stdout)

    def start(self, *arguments, prefix=(), env=None):
        """Starts a run, and returns once a worker hangs."""
        (self.bin / "hanging").unlink(missing_ok=True)
        process = subprocess.Popen(
            [*prefix, self.program, "run", *arguments],
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        wait_for(lambda: (self.bin / "hanging").exists() or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        return process

    def suite(self, text):
        (self.folder / "suite.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "--suite", "suite.yaml"

    def records(self):
        return read_lines(self.output)

    def starts(self):
        return read_lines(self.bin / "starts")

    def processes(self):
        """Those that still run from this folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.fsencode(self.bin) in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
            except OSError:
                continue
        return found


def column(rows, *keys):
    return [row.get(keys[0]) if len(keys) == 1 else tuple(map(row.get, keys)) for row in rows]
