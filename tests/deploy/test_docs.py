"""The make, docker and helm commands of the README and the manual, read from those pages."""

import itertools
import re
import shlex

import pytest

from tests.deploy import images
from tests.programs import ROOT, offbench, run

PAGES = "".join(
    path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
)
DOCKERFILE = (ROOT / "containers/Dockerfile").read_text()
STAGES = re.findall(r"^FROM \S+ AS (\S+)", DOCKERFILE, re.M)
BUILD_ARGUMENTS = re.findall(r"^ARG (\w+)", DOCKERFILE, re.M)
MAKEFILES = [ROOT / "Makefile", *ROOT.glob("mk/**/*.mk"), *ROOT.glob("tests/*/rules.mk")]
MAKE_VARIABLES = set(re.findall(r"\$\((\w+)", "".join(path.read_text() for path in MAKEFILES)))
IMAGES = [images.name(image).split("/")[1] for image in ("cpu", "nvidia", "amd", "collector")]


def commands(program, script):
    """The arguments of each use of a program in a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        if program in line:
            words = shlex.split(line, comments=True)
            for _, group in itertools.groupby(words, lambda word: word in ("|", "&&")):
                command = list(itertools.dropwhile(re.compile(r"\w+=|RUN$").match, group))
                if command[:1] == [program]:
                    yield tuple(command[1:])


def documented(program, *verbs):
    blocks = "".join(re.findall(r"^```(?:sh|dockerfile)\n(.*?)^```", PAGES, re.M | re.S))
    found = {words for words in commands(program, blocks) if not verbs or words[0] in verbs}
    assert found
    return pytest.mark.parametrize("words", sorted(found), ids=" ".join)


def values_of(flag, words):
    return [value for name, value in itertools.pairwise(words) if name == flag]


def check_docker_build(words):
    run("podman", *words, "--help")  # Refuses an unknown flag.
    assert [(ROOT / path).read_text() for path in values_of("-f", words)] == [DOCKERFILE]
    assert set(values_of("--target", words)) <= set(STAGES)
    for name, value in (each.split("=", 1) for each in values_of("--build-arg", words)):
        assert name in BUILD_ARGUMENTS
        assert name not in ("TARGET", "TOOLCHAIN") or f"tools-{value}" in STAGES


def dry_run(words, folder):
    """Settings that name a site's own files are only looked up, since make would want the files."""
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    assert set(settings) <= MAKE_VARIABLES
    kept = [f"{name}={value}" for name, value in settings.items() if not re.match("[/$]", value)]
    goals = [
        re.sub("^build/", f"{folder}/", word) for word in words if re.match("[^-][^=]*$", word)
    ]
    quick = [f"BUILD={folder}", "BENCHMARKS=stream", "PKG_CONFIG=true", "CUDA_ROOTS="]
    done = run("make", "-C", ROOT, "--dry-run", "-o", "all", "ENGINE=docker", *quick, *goals, *kept)
    for build in commands("docker", done.stdout):
        if build[0] == "build":
            check_docker_build(build)


@documented("make")
def test_make(words, tmp_path):
    dry_run([word for word in words if word != "setup"], tmp_path)


def test_make_in_running_text(tmp_path):
    words = set(" ".join(re.findall(r"`make ([^`]+)`", PAGES)).split())
    dry_run(sorted(words - {"setup", "GOAL...", "..."}), tmp_path)


def test_tables_name_real_settings():
    def named_in(page):
        cells = re.findall(r"^\| (`[A-Z][^|]*)\|", (ROOT / page).read_text(), re.M)
        assert cells
        return set(re.findall(r"`(\w+)", "".join(cells)))

    assert named_in("docs/building.md") <= MAKE_VARIABLES
    assert named_in("docs/containers.md") <= set(BUILD_ARGUMENTS)


@documented("docker", "build")
def test_docker_build(words):
    check_docker_build(words)


@documented("docker", "run")
def test_docker_run(words):
    (at,) = [index for index, word in enumerate(words) if word.split("/")[-1] in IMAGES]
    run("podman", *words[:at], "--help")
    if words[at + 1 : at + 2] == ("run",):
        done = offbench(*words[at + 1 :], "--target=cpu", "--dry-run", expect=None)
        assert done.returncode in (0, 4), done.stderr


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@documented("helm", "install", "upgrade", "template")
def test_helm(helm, words):
    assert "kind: " in run(helm, "template", *words[1:], cwd=ROOT, input="{}").stdout
