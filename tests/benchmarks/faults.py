"""Builds a host worker with a fault in it, to prove that a check can fail."""

import functools
import os
import shlex
import shutil
from pathlib import Path

from tests.programs import BIN, BUILD, ROOT, run


@functools.cache
def harness_objects():
    listing = run(
        "make", "-s", "-C", ROOT, f"BUILD={BUILD}", "harness-objects", env={"MAKEFLAGS": ""}
    )
    return listing.stdout.split()


def faulty_worker(folder, benchmark, file, right, wrong, bits=64):
    return changed_worker(folder, benchmark, file, {right: wrong}, bits)


def changed_worker(folder, benchmark, file, changes, bits=64, optimise="-O1", other_files=None):
    """A worker in `folder` with only `benchmark`, in whose `file` some texts are replaced.

    `file` is relative to the benchmark's folder, or to the root for one of the harness's.
    `other_files` maps further files to their changes.
    """
    folder = Path(folder)
    sources = Path("bench/benchmarks") / benchmark
    shutil.copytree(ROOT / sources, folder / sources, dirs_exist_ok=True)
    replaced = []
    for name, replacements in ({file: changes} | (other_files or {})).items():
        changed = Path(name) if "/" in name else sources / name
        text = (ROOT / changed).read_text()
        for old, new in replacements.items():
            assert old in text, f"{changed} no longer has {old!r}"
            text = text.replace(old, new)
        (folder / changed).parent.mkdir(parents=True, exist_ok=True)
        (folder / changed).write_text(text)
        replaced.append(str(changed.with_suffix(".o")))

    compiled = [
        c for c in folder.glob("bench/**/*.c") if not c.name.startswith(("omp", "acc", "occa"))
    ]
    linked = [part for part in harness_objects() if not part.endswith(tuple(replaced))]
    worker = folder / "offbench-worker-host-faulty-cpu"
    flags = [
        optimise,
        "-fopenmp",
        "-D_GNU_SOURCE",
        f"-DREAL_BITS={bits}",
        f"-I{folder}",
        f"-I{ROOT}",
    ]
    run(*shlex.split(os.environ.get("CC", "gcc")), *flags, *compiled, *linked, "-o", worker)
    for program in ("offbench", "liboffbench-mpi.so"):
        if (BIN / program).exists():
            shutil.copy(BIN / program, folder)
    return worker
