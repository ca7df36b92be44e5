"""Reads the GPU code that a worker carries, with the vendors' own tools."""

import functools
import os
import re
import shutil
import struct
from dataclasses import dataclass

from tests.gpu.support import GPU_TESTS, short_name
from tests.programs import BUILD, require_conda_package, run

NVIDIA, AMD = 190, 224


@dataclass
class Image:
    machine: int
    code: bytes

    def is_for(self, architecture):
        if self.machine == AMD:
            return f"amdhsa--{architecture}".encode() in self.code
        # The number is in the header's flags, where CUDA 13's version of the format moved it.
        return f"sm_{self.code[48 if self.code[8] < 8 else 49]}" == architecture


@dataclass
class Region:
    is_spmd: bool
    thread_limit: int


def list_binaries(worker):
    """A worker's executable, and the modules that hold its kernels."""
    return [worker, *sorted((BUILD / "lib/offbench" / short_name(worker)).glob("*.so"))]


def images(worker):
    return [image for path in list_binaries(worker) for image in extract_images(path.read_bytes())]


def extract_images(data):
    """The ELF files inside a binary. Every toolchain here embeds them whole."""
    found = []
    for match in re.finditer(b"\x7fELF\x02\x01\x01", data[1:]):
        start = match.start() + 1
        header = struct.unpack_from("<18xH12xQQ6xHHHH", data, start)
        machine, segments, sections, segment_bytes, segment_count, each, count = header
        size = max(segments + segment_bytes * segment_count, sections + each * count)
        found.append(Image(machine, data[start : start + size]))
    return found


@functools.cache
def tool_path():
    return os.pathsep.join([*(GPU_TESTS / "tools").read_text().split(), os.environ["PATH"]])


def tool(name, *arguments):
    program = shutil.which(name, path=tool_path())
    require_conda_package(name, is_present=bool(program))
    assert program, f"{name} is missing: run `make setup`"
    return run(program, *arguments, env={"PATH": tool_path()}).stdout


def local_bytes(machine, path):
    """For each kernel, the bytes that a thread keeps in memory because registers would not do."""
    if machine == NVIDIA:
        usage = r"Function (\S+):\s+REG:\d+ STACK:(\d+) SHARED:\d+ LOCAL:(\d+)"
        found = re.findall(usage, tool("cuobjdump", "--dump-resource-usage", path))
        return {name: int(stack) + int(local) for name, stack, local in found}
    usage = r"\.private_segment_fixed_size: (\d+).*?\.symbol: +(\S+)\.kd.*?vgpr_spill_count: (\d+)"
    found = re.findall(usage, tool("llvm-readelf", "--notes", path), re.DOTALL)
    return {name: int(scratch) + 4 * int(spilt) for scratch, name, spilt in found}


def registers(path):
    """For each of NVIDIA's kernels, those that a thread takes."""
    usage = tool("cuobjdump", "--dump-resource-usage", path)
    return {name: int(count) for name, count in re.findall(r"Function (\S+):\s+REG:(\d+)", usage)}


def atomics(path):
    """The kinds of atomic instruction in AMD's code."""
    return set(re.findall(r"_atomic_(\w+)", tool("llvm-objdump", "--disassemble", path)))


def openmp_regions(path):
    """For each target region, whether clang's front end had all of a team's threads run it from
    the start (SPMD), and its constant limit on them, or 0."""
    headers = r"\[ *(\d+)\] \S+ +\S+ +(\w{16}) (\w+)"
    sections = re.findall(headers, tool("llvm-readelf", "--sections", "--wide", path))
    shifts = {number: int(offset, 16) - int(address, 16) for number, address, offset in sections}
    symbols = r": (\w{16}) .* (\d+) (\S+)_kernel_environment$"
    found = re.findall(symbols, tool("llvm-readelf", "--symbols", "--wide", path), re.MULTILINE)
    code, spmd, regions = path.read_bytes(), 2, {}
    for address, section, name in found:
        mode, limit = struct.unpack_from("<2xB5xi", code, int(address, 16) + shifts[section])
        regions[name] = Region(mode == spmd, limit)
    return regions


def wide_accesses(machine, path):
    """For each function, its 16-byte global loads and stores in order, as a text of L and S."""
    if machine == NVIDIA:
        parts = re.split(r"Function : (\S+)", tool("cuobjdump", "--dump-sass", path))
        access = r"\b(L|S)[DT]G?\.E\S*\.128"
    else:
        parts = re.split(r"<(\S+)>:", tool("llvm-objdump", "--disassemble", path))
        access = r"\b(?:global|flat)_(l|s)\w+_(?:dwordx4|b128)"
    return {
        name: "".join(re.findall(access, code)).upper()
        for name, code in zip(parts[1::2], parts[2::2], strict=True)
    }
