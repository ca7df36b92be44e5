"""`make install`, `dist`, `chart` and `setup`, with the version and licences that they state."""

import os
import re
import shutil

import pytest
import yaml

from tests.deploy.images import VERSION
from tests.programs import BUILD, ROOT, read_lines, require_conda_package, run

SMALL = ["stream", "--kernel=dot", "--variant=tuned", "--size=1000", "--rounds=1"]
LICENCE = (ROOT / "LICENSE").read_text()


def make(*arguments):
    """Packs what is already built: `-o all` keeps make from building anything."""
    return run("make", "-C", ROOT, "-o", "all", f"BUILD={BUILD}", "TARGETS=cpu", *arguments)


def models_run_by(prefix, folder, models):
    run(prefix / "bin/offbench", "run", *SMALL, "--repetitions=3", f"--model={models}", cwd=folder)
    return {(each["model"], each["status"]) for each in read_lines(folder / "results.jsonl")}


def test_installation_runs(tmp_path):
    make("install", f"DESTDIR={tmp_path}", "PREFIX=/some where")
    ran = models_run_by(tmp_path / "some where", tmp_path, "host,omp")
    assert ran == {("host", "ok"), ("omp", "ok")}
    share = tmp_path / "some where/share"
    assert (share / "doc/offbench/LICENSE").read_text() == LICENCE
    assert (share / "man/man1/offbench-run.1").exists()
    assert (share / "bash-completion/completions/offbench").exists()


def test_archive_runs_anywhere_on_its_own_libraries(tmp_path):
    # LLVM is slow to pack, and the images show that it can be bundled.
    make("dist", f"DIST={tmp_path}", "WORKERS=host-gcc-cpu", "XZ_OPT=-0")
    (archive,) = tmp_path.iterdir()
    moved = tmp_path / "moved"
    moved.mkdir()
    run("tar", "-C", moved, "--strip-components=1", "-xf", archive)
    assert models_run_by(moved, tmp_path, "host") == {("host", "ok")}

    listing = run("ldd", moved / "bin/offbench", *moved.glob("bin/offbench-[cw]*")).stdout
    found = re.findall(r"(\S+) => (\S+)", listing)
    outside = {name for name, path in found if not path.startswith(str(moved))}
    glibc = {"libc", "libdl", "libm", "libmvec", "libpthread", "libresolv"}
    assert {name.split(".")[0] for name in outside} <= glibc
    assert (moved / "share/man/man1/offbench.1").exists()
    documents = moved / "share/doc/offbench"
    assert (documents / "LICENSE").read_text() == LICENCE
    assert "Permission is hereby granted" in (documents / "libraries/libjansson4").read_text()
    assert "UNKNOWN" not in (documents / "libraries/INDEX").read_text()
    run("rm", "-r", moved, archive)


def test_a_library_from_outside_debian_gets_its_toolkits_notice_or_a_warning(tmp_path):
    for name in ("kit/lib/known.so", "kit/EULA.txt", "stray.so"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    done = run(ROOT / "scripts/notices", "out", "kit/lib/known.so", "stray.so", cwd=tmp_path)
    assert (tmp_path / "out/kit").read_text() == "kit/EULA.txt"
    assert re.findall(r"none for \S+/(\S+);", done.stderr) == ["stray.so"]


def test_packaged_chart_renders_and_holds_the_licence(tmp_path):
    require_conda_package("Helm", is_present=bool(shutil.which("helm")))
    make("chart", f"DIST={tmp_path}")
    (chart,) = tmp_path.iterdir()
    assert chart.name == f"offbench-{VERSION}.tgz"
    assert "kind: Job" in run("helm", "template", "study", chart).stdout
    assert run("tar", "-xOf", chart, "offbench/LICENSE").stdout == LICENCE


def test_every_file_states_the_makefiles_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == VERSION
    assert re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1] == VERSION
    files = [ROOT / "README.md", ROOT / "containers/compose.yaml", *ROOT.glob("docs/*.md")]
    text = "".join(path.read_text() for path in files)
    assert set(re.findall(r"(?:offbench-\w+:|TAG:-|TAG=)(\d+\.\d+\.\d+)", text)) == {VERSION}


def test_make_names_a_missing_library(tmp_path):
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = run("make", "-C", ROOT, f"BUILD={tmp_path}", env=hidden, expect=2)
    assert re.search("did not find all of: .*jansson.*make setup", done.stderr)


def run_setup(folder, *goals, installed="bash", programs=None, **env):
    """Runs scripts/setup with stand-ins for the package managers, and returns their arguments."""
    asked = folder / "asked"
    asked.write_text("")
    scripts = {"apt-get": f'echo "$@" >>{asked}', "sudo": 'exec "$@"', "true": ""}
    scripts |= {"gcc": "echo 16"} | (programs or {})
    scripts["dpkg-query"] = f"printf 'installed %s\\n' {installed}"
    for name, body in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    tools = [
        "bash",
        "chmod",
        "cmp",
        "comm",
        "cp",
        "dirname",
        "env",
        "grep",
        "ln",
        "mkdir",
        "realpath",
        "sed",
        "sort",
    ]
    for name in tools:
        if not os.path.lexists(folder / name):
            (folder / name).symlink_to(f"/usr/bin/{name}")
    env = {"PATH": str(folder), "TOOLS": str(folder / "tools"), "TARGETS": "cpu", "CC": ""} | env
    done = run(ROOT / "scripts/setup", *goals, env=env, expect=None)
    return done, asked.read_text().split()


def test_setup_installs_only_what_the_goal_lacks(tmp_path):
    done, asked = run_setup(tmp_path, "run", installed="gcc make")
    assert done.returncode == 0
    assert "clang-19" in asked
    assert not {"gcc", "make", "hipcc", "podman"} & set(asked)
    assert run_setup(tmp_path, "run", installed=" ".join(["gcc", "make", *asked]))[1] == []
    assert "hipcc" in run_setup(tmp_path, "run", TARGETS="amd")[1]


def test_setup_names_the_build_compiler_that_it_cannot_install(tmp_path):
    done, asked = run_setup(tmp_path, "run", programs={"gcc": "echo 12"})
    assert (done.returncode, asked) == (1, [])
    assert "gcc comes from conda-forge, which needs micromamba on PATH" in done.stderr


def test_setup_without_micromamba_installs_debians_test_tools_and_names_the_rest(tmp_path):
    done, asked = run_setup(tmp_path, "test")
    assert (done.returncode, "python3-pytest" in asked) == (0, True)
    assert re.search("not installed: cuda12 .*helm4", done.stdout)


@pytest.mark.parametrize(
    ("gcc", "cuda", "expected"),
    [(12, "12.4", {"gcc"}), (16, "13.0", {"cuda12"}), (16, "12.4", set())],
)
def test_setup_adds_gcc_16_and_the_cuda_that_debians_clang_needs(tmp_path, gcc, cuda, expected):
    programs = {"gcc": f"echo {gcc}", "nvcc": f"echo release {cuda}, V{cuda}.1"}
    programs["micromamba"] = 'mkdir -p "$5"'
    done, _ = run_setup(tmp_path, "run", programs=programs, TARGETS="nvidia")
    assert done.returncode == 0
    assert {path.parent.name for path in tmp_path.glob("tools/*/list.txt")} == expected
