"""The workers' environment: what is recorded, swept and withheld."""

import json

import pytest

from tests.cli.site import column

RESUME = "--resume", "results.jsonl"
SWEEP = """
env:
  OMP_WAIT_POLICY: [ACTIVE, passive]
benchmarks:
  - {benchmark: alpha, kernel: one, env: {OMP_SCHEDULE: ["static,4", ""]}}
"""


@pytest.fixture(autouse=True)
def _clear_runtime_variables(monkeypatch):
    for name in "OMP_NUM_THREADS", "OMP_WAIT_POLICY", "OMP_PLACES", "OMP_PROC_BIND":
        monkeypatch.delenv(name, raising=False)


def test_runtime_variables_are_recorded_and_secrets_are_not(pair):
    pair.add("omp-clang-cpu", [["exit", 1]])
    names = "OMP_WAIT_POLICY KMP_BLOCKTIME GOMP_SPINCOUNT LIBOMPTARGET_INFO HSA_XNACK"
    expected = dict.fromkeys([*names.split(), "CUDA_LAUNCH_BLOCKING"], "1")
    others = "OMP_API_KEY KMP_TOKEN HSA_PASSWORD CUDA_VISIBLE_DEVICES HSA_PATH OMP_SERVICE_HOST"
    pair.run("alpha", env=expected | dict.fromkeys(others.split(), "hunter2"), expect=3)
    assert column(pair.records(), "runtime_env") == [expected] * 4
    assert "hunter2" not in pair.output.read_text()


def test_a_long_value_is_recorded_as_its_digest(pair):
    places = "{0}," * 5000
    pair.run("alpha", env={"OMP_PLACES": places})
    assert pair.records()[0]["runtime_env"]["OMP_PLACES"].startswith("sha256:")
    assert pair.starts()[0]["env"]["OMP_PLACES"] == places


def test_no_child_gets_a_token_or_an_empty_runtime_variable(site):
    site.add("host-gcc-cpu")
    worker = site.bin / "offbench-worker-host-gcc-cpu"
    first, rest = worker.read_text().split("\n", 1)
    dump = "import os; print(*os.environ, file=open('names', 'a'))"
    worker.write_text(f"{first}\n{dump}\n{rest}")
    withheld = {"OFFBENCH_TOKEN": "a", "OFFBENCH_READ_TOKEN": "b", "OMP_NUM_THREADS": ""}
    withheld |= {"KMP_BLOCKTIME": " ", "OMP_TARGET_OFFLOAD": ""}
    site.run("alpha", env=withheld | {"CUDA_VISIBLE_DEVICES": ""})
    describe, run = (set(line.split()) for line in (site.folder / "names").read_text().splitlines())
    assert not (describe | run) & set(withheld)
    assert "CUDA_VISIBLE_DEVICES" in describe & run  # empty, it hides every GPU
    assert "runtime_env" not in site.records()[0]


def test_a_suite_sweeps_variables_and_each_setting_has_its_own_ratio(pair):
    done = pair.run(*pair.suite(SWEEP), "--format=json", env={"OMP_SCHEDULE": "guided"})
    expected = [
        {"OMP_WAIT_POLICY": policy} | schedule
        for schedule in ({"OMP_SCHEDULE": "static,4"}, {})
        for policy in ("ACTIVE", "passive")
        for _ in ("host", "omp")
    ]
    assert column(pair.records(), "runtime_env") == expected
    received = [
        {name: value for name, value in start["env"].items() if name.startswith("OMP_")}
        for start in pair.starts()
    ]
    assert received == expected
    rows = [row for row in json.loads(done.stdout) if row["benchmark"] == "alpha"]
    assert column(rows, "ratio", "n") == [(0.8, 1)] * 4


def test_resume_and_rerun_restore_the_variables(site):
    site.add("host-gcc-cpu")
    options = "--env=OMP_PLACES={0,1}", "--env=OMP_PLACES=cores", "--env=KMP_BLOCKTIME=0,5"
    site.run("alpha", "--kernel=one", *options)
    site.run(*RESUME, rounds=2)
    variables = column(site.records(), "runtime_env")
    assert len(variables) == 8 and variables[:4] == variables[4:]
    site.offbench("rerun", site.output, site.records()[0]["id"], "--rounds=1")
    assert site.records()[-1]["runtime_env"] == {"KMP_BLOCKTIME": "0", "OMP_PLACES": "{0,1}"}


def test_a_run_is_not_resumed_under_other_variables(pair):
    pair.run("alpha")
    done = pair.run(*RESUME, env={"OMP_WAIT_POLICY": "active"}, rounds=2, expect=2)
    assert "runtime variables" in done.stderr


@pytest.mark.parametrize("name", ["LD_PRELOAD", "PATH", "OMP_TOKEN", "omp_places", "OMP_A B"])
def test_only_runtime_variables_can_be_set(pair, name):
    assert "not a runtime variable" in pair.run("alpha", f"--env={name}=x", expect=2).stderr


@pytest.mark.parametrize("name", ["OMP_TOOL_LIBRARIES", "HSA_TOOLS_LIB", "LD_PRELOAD"])
def test_a_results_file_cannot_set_a_variable_that_loads_code(site, name):
    site.add("host-gcc-cpu").run("alpha", "--kernel=one")
    (record,) = site.records()
    record["runtime_env"] = {name: "tool.so"}
    record["invocation"]["arguments"].append(f"--env={name}=tool.so")
    site.output.write_text(json.dumps(record) + "\n")
    assert name in site.run(*RESUME, rounds=2, expect=2).stderr
    assert f"{name}=tool.so" in site.offbench("rerun", site.output, "--rounds=1").stderr
    assert [name in start["env"] for start in site.starts()] == [False, False]
