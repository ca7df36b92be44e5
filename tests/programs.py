"""Where the built programs are, and how tests run them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("OFFBENCH_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
TEST_BIN = BUILD / "tests"


def require_conda_package(name, is_present=False):
    """Skips the test if what it needs is absent, and `make setup` had no way to install it."""
    if not is_present and not shutil.which("micromamba"):
        pytest.skip(f"Debian does not package {name}, and installing it needs micromamba")


def run(*command, expect=0, env=None, timeout=300, **options):
    """Runs a command with `env` added to the environment, and checks its exit code."""
    if command[0] in ("helm", "helm3", "helm4"):
        require_conda_package("Helm", is_present=bool(shutil.which(command[0])))
    done = subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=timeout,
        **options,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def offbench(*arguments, **options):
    return run(BIN / "offbench", *arguments, **options)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
