"""Several versions of one compiler, each with its own worker."""

import json

import pytest

from tests.cli.site import column, gpu

COMPILERS = {
    "cuda-nvcc13-nvidia": "nvcc 13.0.88",
    "omp-clang-nvidia": "clang 21.1.8",
    "omp-clang19-nvidia": "clang 19.1.7",
    "omp-gcc-nvidia": "gcc 16.2.0",
    "omp-gcc12-nvidia": "gcc 12.2.0",
}


@pytest.fixture
def machine(site):
    for index, (name, compiler) in enumerate(COMPILERS.items()):
        site.add(name, devices=[gpu(0, "GPU-a")], says={"compiler": compiler}, value=100 - index)
    return site


@pytest.mark.parametrize(
    ("compiler", "expected"),
    [
        ("clang", ["omp-clang-nvidia", "omp-clang19-nvidia"]),
        ("clang19", ["omp-clang19-nvidia"]),
        ("clang21", ["omp-clang-nvidia"]),
        ("clang-21.1", ["omp-clang-nvidia"]),
        ("Clang 19.1.7", ["omp-clang19-nvidia"]),
        ("gcc-16,nvcc", ["cuda-nvcc13-nvidia", "omp-gcc-nvidia"]),
        ("omp-gcc-nvidia", ["omp-gcc-nvidia"]),
    ],
)
def test_a_compiler_is_chosen_by_family_version_or_worker(machine, compiler, expected):
    assert column(machine.matrix("alpha", "--compiler", compiler), "worker") == expected


@pytest.mark.parametrize("compiler", ["clang2", "clang20", "clang-", "clan", "gcc1", "nvc"])
def test_a_part_of_a_name_or_number_matches_nothing(machine, compiler):
    done = machine.run("alpha", "--compiler", compiler, expect=4)
    assert f"no worker for '{compiler}'" in done.stderr


def test_each_version_has_its_own_ratio(machine):
    rows = json.loads(machine.run("alpha", "--kernel=one", "--format=json").stdout)
    ratios = {row["compiler"]: row["ratio"] for row in rows if row["model"] == "omp"}
    assert ratios == pytest.approx(
        {"clang 21.1.8": 0.99, "clang 19.1.7": 0.98, "gcc 16.2.0": 0.97, "gcc 12.2.0": 0.96}
    )
