"""From options to the jobs of a round."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli.site import ALPHA, BETA, MEMORY, benchmark, column, gpu


@pytest.fixture
def solo(site):
    return site.add("host-gcc-cpu")


@pytest.fixture
def node(pair):
    """Two GPUs, which the two runtimes number differently."""
    devices = [gpu(0, "GPU-a"), gpu(1, "GPU-b")]
    pair.add("cuda-nvcc-nvidia", devices=devices, says={"compiler": "NVC++ 12.9"})
    return pair.add("omp-clang-nvidia", devices=[gpu(0, "GPU-b"), gpu(1, "GPU-a")])


def test_defaults_come_from_the_worker(solo):
    rows = solo.matrix("alpha", "beta")
    assert column(rows, "benchmark", "variant", "precision", "size", "params", "kernels") == [
        ("alpha", "tuned", "f64", 1000, "memory=explicit", "one, two"),
        ("beta", "plain", "f64", 1000, "share=1", "three"),
        ("beta", "tuned", "f64", 1000, "share=1", "three"),
    ]
    assert not solo.output.exists()


def test_lists_sweep_without_repeats(solo):
    rows = solo.matrix("ALPHA", "--size=2^10,1_024,2E9", "--set=Teams=108", "--set=teams=216,108")
    assert sorted(column(rows, "size", "params")) == [
        (size, f"memory=explicit teams={teams}")
        for size in (1024, 2 * 10**9)
        for teams in (108, 216)
    ]


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(1, 9 * 10**9), st.integers(0, 9)), min_size=1, max_size=30))
def test_sizes_are_exact_in_every_spelling(solo, parts):
    spellings = []
    for digits, zeros in parts:
        size = digits * 10**zeros
        spellings += [str(size), f"{size:_}", f"{digits}e{zeros}", f"0.{digits}e{len(str(size))}"]
    rows = solo.matrix("alpha", "--size", ",".join([*spellings, "2^62", str(2**63 - 1)]))
    assert set(column(rows, "size")) == {d * 10**z for d, z in parts} | {2**62, 2**63 - 1}


@pytest.mark.parametrize(
    "size", ["0", "-1", "2^63", "1e19", "9223372036854775808", "1.5", "1.000", "1,024", "1k", "1,"]
)
def test_a_wrong_size_is_refused(solo, size):
    assert "--size" in solo.run("alpha", f"--size={size}", expect=2).stderr


def test_parameters_are_canonical_in_records(solo):
    solo.run("beta", "--variant=TUNED", "--set=share=1,1.0,1e0,.50,0.5,AUTO")
    shares = [record["params"]["share"] for record in solo.records()]
    assert list(map(repr, shares)) == ["1", "0.5", "'auto'"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gamma", "unknown benchmark 'gamma'; there are alpha, beta"),
        ("alpha --kernel=three", "alpha takes one, two"),
        ("alpha --variant=plain", "alpha takes tuned"),
        ("beta --precision=f32", "beta takes f64"),
        ("beta --ranks=2", "beta takes 1"),
        ("alpha --set=team=1", "--set team: unknown parameter; there are memory, teams"),
        ("alpha --set=teams=4097", "whole numbers 1 to 4096"),
        ("alpha --set=teams=1.5", "whole numbers"),
        ("alpha --set=memory=mapped", "explicit, managed"),
        ("beta --set=share=nan", "auto, 0 to 1"),
        ("alpha --set=teams", "KEY=VALUE"),
        ("alpha --seconds=0,5", "such as 30 or 0.5"),
        ("alpha --target=intel", "cpu|nvidia|amd"),
        ("alpha --rounds=0", "from 1 to 1000"),
        ("alpha --token=secret", "Unknown option"),
        ("alpha --output=absent/results.jsonl", "No such file"),
        ("alpha --collector=localhost:80", "--collector: expected"),
    ],
)
def test_mistakes_are_named_before_anything_runs(solo, arguments, message):
    done = solo.run(*arguments.split(), expect=2)
    assert message in done.stderr
    assert not done.stdout and not solo.output.exists()


def test_a_huge_matrix_is_refused(solo):
    many = ",".join(map(str, range(1, 201)))
    done = solo.run("alpha", f"--size={many}", f"--ranks={many}", f"--set=teams={many}", expect=2)
    assert "more than 10000 jobs" in done.stderr


def test_a_parameter_goes_only_to_benchmarks_that_have_it(solo):
    rows = solo.matrix("alpha", "beta", "--variant=tuned", "--set=teams=4")
    assert column(rows, "params") == ["memory=explicit teams=4", "share=1"]


def test_a_job_goes_only_to_workers_that_admit_it(solo):
    shared = ALPHA | {"params": [MEMORY | {"choices": ["system"]}]}
    solo.add("omp-usm-cpu", benchmarks=[shared])
    assert column(solo.matrix("alpha"), "worker") == ["host-gcc-cpu"]
    assert column(solo.matrix("alpha", "--set=memory=system"), "worker") == ["omp-usm-cpu"]
    assert "'omp'" in solo.run("alpha", "--model=host,omp", expect=4).stderr


def test_ranks_follow_the_benchmark_and_the_build(site):
    talk = benchmark("talk", ["ping"], min_ranks=2)
    site.add("host-gcc-cpu", benchmarks=[BETA, talk])
    assert column(site.matrix("talk"), "ranks") == [2]
    rows = site.matrix("beta", "talk", "--variant=tuned", "--ranks=1,2,4")
    assert column(rows, "benchmark", "ranks") == [("beta", 1), ("talk", 2), ("talk", 4)]
    site.add("host-gcc-cpu", benchmarks=[ALPHA, talk], says={"mpi": False})
    assert "needs MPI" in site.run("alpha", "--ranks=1,2", expect=4).stderr
    site.run("talk", expect=4)


@pytest.mark.parametrize(
    ("options", "workers"),
    [
        ("", "cuda-nvcc-nvidia omp-clang-nvidia"),
        ("--model=omp", "omp-clang-nvidia"),
        ("--model=host", "host-gcc-cpu"),
        ("--model=host,omp", "host-gcc-cpu omp-clang-cpu"),
        ("--model=host,cuda", "cuda-nvcc-nvidia host-gcc-cpu"),
        ("--target=cpu", "host-gcc-cpu omp-clang-cpu"),
        ("--compiler=nvc++", "cuda-nvcc-nvidia"),
        ("--target=cpu --compiler=Clang", "omp-clang-cpu"),
    ],
)
def test_gpus_come_first(node, options, workers):
    assert column(node.matrix("alpha", *options.split()), "worker") == workers.split()


def test_compared_workers_share_a_physical_device(node):
    node.run("alpha", "--device=1")
    indices = {start["worker"]: start["request"]["device"] for start in node.starts()}
    assert indices == {"cuda-nvcc-nvidia": 1, "omp-clang-nvidia": 0}
    assert set(column(node.records(), "device_uuid")) == {"GPU-b"}
    assert "device 2" in node.run("alpha", "--device=2", expect=4).stderr


def test_without_a_gpu_the_cpu_is_named_with_the_reason(pair):
    pair.add("cuda-nvcc-nvidia", devices=[], says={"unavailable": "no driver"})
    said = pair.run("alpha").stderr
    assert "cuda-nvcc-nvidia: no driver" in said and "running on the CPU (Test CPU)" in said
    pair.output.unlink()
    for option in "--model=cuda", "--model=omp,cuda", "--target=nvidia":
        assert "no driver" in pair.run("alpha", option, expect=4).stderr
    assert "the installed ones are" in pair.run("alpha", "--model=hip", expect=4).stderr
    assert not pair.output.exists()


def test_running_on_nothing_exits_4(site):
    assert "there is no offbench-worker-" in site.run(expect=4).stderr
    site.add("cuda-nvcc-nvidia", devices=[], says={"unavailable": "no driver"})
    assert "no driver" in site.run(expect=4).stderr


def test_broken_workers_are_reported_and_left_out(solo):
    solo.add("a-cc-cpu", on_describe=[["stderr", "libx.so: not found\n"], ["exit", 127]])
    solo.add("b-cc-cpu", on_describe=[["signal", "SIGKILL"]])
    solo.add("c-cc-cpu", says={"benchmarks": [{"name": 3}]})
    solo.add("d-cc-cpu", on_describe=[["fork"], ["hang"]])
    solo.add("e-cc-cpu", on_describe=[["hang"]])
    solo.add("noisy-cc-cpu", on_describe=[["stdout", "a runtime's banner\n"]])
    said = solo.run("alpha", "--timeout=5").stderr
    for text in "libx.so: not found", "signal 9", "no valid answer", "d-cc-cpu, e-cc-cpu: asked":
        assert text in said
    assert set(column(solo.records(), "model")) == {"host", "noisy"}


def test_thousands_commas_make_a_list_and_a_warning(pair):
    assert "is a list" in pair.run("alpha", "--size=268,435,456", "--dry-run").stderr
    assert "is a list" not in pair.run("alpha", "--size=1000,2000,4000", "--dry-run").stderr
