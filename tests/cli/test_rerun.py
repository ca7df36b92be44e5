import json
import re

from tests.cli.site import column, gpu

SUITE = """
seconds: 0.5
repetitions: 7
label: {Study: 'a, b'}
benchmarks:
  - {benchmark: alpha, precision: f32, size: 2^33, device: 1, set: {memory: managed, teams: 108}}
"""


def test_a_record_alone_gives_the_same_request(site):
    devices = [gpu(0, "GPU-a"), gpu(1, "GPU-b")]
    for name in ("cuda-nvcc12-nvidia", "cuda-nvcc13-nvidia", "omp-clang-nvidia"):
        site.add(name, devices=devices, says={"compiler": "nvcc 1"})
    site.run(*site.suite(SUITE))
    (site.folder / "suite.yaml").unlink()
    wanted = ("two", "cuda", "nvcc13")
    (record,) = [
        each
        for each in site.records()
        if (each["kernel"], each["model"], each["invocation"]["compiler"]) == wanted
    ]
    said = site.offbench("rerun", "-", "--rounds=1", input=json.dumps(record)).stderr
    *first, again = site.starts()
    (original,) = [start for start in first if start["worker"] == "cuda-nvcc13-nvidia"]
    assert (len(first), again["worker"]) == (3, original["worker"])
    assert again["request"] == original["request"] | {"kernels": ["two"]}
    assert site.records()[-1]["labels"] == {"Study": "a, b"}
    assert site.records()[-1]["run"] != record["run"]
    assert "had 100 GB/s" in said
    assert "the recorded environment are the same" in said


def test_it_says_what_differs_and_options_override(pair):
    pair.run("beta", "--variant=plain", "--model=omp")
    (record,) = pair.records()
    pair.add("omp-clang-cpu", [["send", {"env": {"driver": "2.0"}}], ["results"]])
    pair.add("cuda-nvcc-nvidia", devices=[gpu(0, "GPU-a")])
    options = [record["id"][:8].upper(), "--size=5", "--rounds=2"]
    done = pair.offbench("rerun", pair.output, *options, env={"OFFBENCH_SITE": "lab"})
    assert [line for line in done.stderr.splitlines() if "differs" in line] == [
        "offbench: differs: size was 1000, and is 5",
        "offbench: differs: env.driver was 1.0, and is 2.0",
        "offbench: differs: env.site was unknown, and is lab",
    ]
    assert column(pair.records()[1:], "model", "variant") == [("omp", "plain")] * 2
    pair.offbench("rerun", pair.output, record["id"], "--rounds=1", "--model=host,omp")
    assert sorted(column(pair.records()[3:], "model")) == ["host", "omp"]


def test_only_the_records_own_worker_runs_again(site):
    site.add("omp-clang-cpu").add("omp-clang19-cpu")
    site.run("beta", "--variant=plain", "--compiler=omp-clang-cpu")
    site.offbench("rerun", site.output, "--rounds=1")
    assert column(site.starts(), "worker") == ["omp-clang-cpu"] * 2


def test_what_cannot_be_run_again_is_named(pair):
    pair.run("alpha", "--model=omp")
    assert "no record" in pair.offbench("rerun", pair.output, "xyz", expect=2).stderr
    record = pair.records()[0]
    foreign = json.dumps(record | {"source": {"command": ["true"]}})
    assert "from a suite" in pair.offbench("rerun", "-", input=foreign, expect=2).stderr
    (pair.bin / "offbench-worker-omp-clang-cpu").unlink()
    said = pair.offbench("rerun", pair.output, record["id"], expect=4).stderr
    assert "the record's model: no worker for 'omp'" in said


def test_a_file_or_a_run_lists_its_measurements_with_ids_that_work(pair):
    pair.run("beta", "--model=omp", "--variant=plain", rounds=2)
    pair.run("alpha", "--model=omp", rounds=2)
    beta, *_, one, two = pair.records()
    assert "beta" in pair.offbench("rerun", pair.output, expect=2).stdout
    done = pair.offbench("rerun", pair.output, one["run"], expect=2)
    assert "several records" in done.stderr
    listed = re.findall(r"^  ([0-9a-f]{8}) +(\w+)", done.stdout, re.MULTILINE)
    assert listed == [(one["id"][:8], "one"), (two["id"][:8], "two")]
    pair.offbench("rerun", pair.output, listed[1][0], "--rounds=1")
    pair.offbench("rerun", pair.output, beta["run"], "--rounds=1")
    assert column(pair.records()[-2:], "kernel") == ["two", "three"]
