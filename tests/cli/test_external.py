import json
import os
import sys

import pytest
import yaml

from tests.cli import logs
from tests.cli.site import column, gpu
from tests.programs import ROOT

FIGURE = {"pattern": r"^rate (\S+)$", "unit": "GB/s"}


def install(site, name, script):
    path = site.bin / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def program(*command, model="host", target="cpu", **more):
    return {"model": model, "target": target, "command": list(command)} | more


def printing(rate, **more):
    return program("printf", r"rate %s\nPASSED\n", rate, **more)


def suite(site, *programs, top=None, **changes):
    definition = {"success": "^PASSED$", "figures": {"Solve": FIGURE}, "programs": programs}
    definition = {key: value for key, value in (definition | changes).items() if value is not None}
    document = {"external": {"App": definition}, "benchmarks": ["app"]} | (top or {})
    return site.suite(json.dumps(document))


def test_it_gets_rounds_provenance_a_verdict_and_delivery(pair, collector):
    host, omp = printing(100, compiler="gcc 12", flags="-O3"), printing("8e1", model="omp")
    chosen = suite(pair, host, omp, statistic="mean", top={"label": {"study": "x"}})
    options = {"rounds": 5, "env": {"OFFBENCH_SITE": "lab"}}
    pair.run(*chosen, "--collector", collector, **options)
    assert len(pair.records()) == 10
    record = next(record for record in pair.records() if record["model"] == "host")
    expected = {"benchmark": "app", "kernel": "solve", "value": 100, "unit": "GB/s", "size": None}
    expected |= {"device": "Test CPU", "compiler": "gcc 12", "flags": "-O3", "variant": None}
    expected |= {"params": {"statistic": "mean"}, "labels": {"study": "x"}}
    assert {key: record[key] for key in expected} == expected
    assert record["source"]["command"][::2] == ["printf", "100"]
    assert record["env"]["site"] == "lab"
    (row,) = json.loads(pair.offbench("report", "--collector", collector, "--format=json").stdout)
    assert (row["ratio"], row["n"], row["verdict"]) == (pytest.approx(0.8), 5, "slower")


def test_arguments_reach_it_as_they_are(pair):
    path = install(
        pair, "app", 'printf "%s|" "$@" "$OFFBENCH_TOKEN"; echo; echo PASSED; echo rate 1'
    )
    words = ["$HOME; x", "", "*", "n={size}", "{deck}", "{steps}", "{other}"]
    parameters = {"deck": ["Small", "Big"], "steps": 3}
    chosen = suite(pair, program(path, *words), size="2^10", parameters=parameters)
    said = pair.run(*chosen, "--size", "5,6", "--set", "deck=big").stderr
    assert "app-host-cpu: $HOME; x||*|n=6|Big|3|{other}||\n" in said
    params = {"deck": "Big", "steps": 3}
    assert column(pair.records(), "size", "params") == [(5, params), (6, params)]


def test_settings_that_it_lacks_go_to_the_other_benchmarks(pair):
    top = {"benchmarks": ["app", "beta"], "variant": "plain", "size": 7}
    rows = pair.matrix(*suite(pair, printing(1), top=top))
    assert column(rows, "benchmark", "variant", "size") == [
        ("app", None, None),
        *[("beta", "plain", 7)] * 2,
    ]
    assert "'7' is not possible" in pair.run(*suite(pair, printing(1)), "--size=7", expect=2).stderr


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo rate 1", "did not print the success pattern"),
        ("echo rate 1; echo PASSED; echo WRONG at 3 >&2", "printed 'WRONG at 3'"),
        ("echo rate 1; echo PASSED; echo no luck >&2; exit 4", "exited with code 4: no luck"),
        ("echo rate 1; echo PASSED; kill -SEGV $$", "signal 11"),
        ("echo PASSED", "nothing matches"),
        ("echo rate 1; echo rate 2; echo PASSED", "more than once"),
        ("echo rate 1,500; echo PASSED", "finds '1,500', whose comma is ambiguous"),
        ("echo rate nan; echo PASSED", "finds 'nan'"),
        ("echo rate 0; echo PASSED", "finds '0'"),
        ("echo rate 1e99; echo PASSED", "invalid result"),
    ],
)
def test_no_proof_no_figure(pair, script, reason):
    bad = program(install(pair, "app", script))
    pair.run(*suite(pair, bad, printing(5, model="omp"), failure="WRONG"), expect=3)
    failed, good = sorted(pair.records(), key=lambda record: record["model"])
    assert (failed["status"], failed["value"], good["value"]) == ("failed", None, 5)
    assert reason in failed["reason"]


def test_the_time_limit_ends_it_and_what_it_started(pair):
    path = install(
        pair, "app", '[ "$1" ] || setsid "$0" child & echo rate 1; echo PASSED; sleep 99'
    )
    pair.run(*suite(pair, program(path)), "--timeout", 0.5, expect=3)
    assert "timed out" in pair.records()[0]["reason"]
    assert pair.processes() == []


def test_crlf_stray_bytes_scale_and_other_units(pair):
    figure = FIGURE | {"unit": "steps/s", "better": "higher", "scale": 0.5}
    noisy = program("printf", r"\377\0\nrate 3\r\nPASSED\r\n")
    pair.run(*suite(pair, noisy, figures={"solve": figure}))
    assert column(pair.records(), "value", "unit", "better") == [(1.5, "steps/s", "higher")]


def test_another_binary_is_another_build(pair):
    for rate in (1, 1, 2):
        path = install(pair, "app", f"echo rate {rate}; echo PASSED")
        pair.run(*suite(pair, program("env", path)))
    first, second, third = column(pair.records(), "kernel_revision")
    assert first == second != third


def test_devices(pair):
    devices = [gpu(0, "GPU-a"), gpu(1, "GPU-b", driver="580")]
    pair.add("cuda-nvcc-nvidia", devices=devices)
    path = install(pair, "app", "echo rate 1$1; [ $OMP_TARGET_OFFLOAD = MANDATORY ] && echo PASSED")
    pair.run(*suite(pair, program(path, "{device}", target="nvidia"), printing(1)), "--device=1")
    (record,) = pair.records()
    assert (record["value"], record["device_uuid"], record["env"]["driver"]) == (11, "GPU-b", "580")

    pair.run(*suite(pair, program(path, target="nvidia")), "--device=1", expect=4)
    assert "no worker sees" in pair.run(*suite(pair, printing(1, target="amd")), expect=4).stderr
    pair.run(*suite(pair, printing(1)))
    pair.run(*suite(pair, printing(1, target="nvidia", device="Mine")))
    assert column(pair.records()[1:], "device", "device_kind") == [
        ("Test CPU", "cpu"),
        ("Mine", "gpu"),
    ]


def test_ranks_go_through_the_launcher(pair):
    launcher = install(pair, "launcher", 'echo rate $2; shift 2; exec "$@"')
    options = ["--ranks", 3, "--launcher", launcher]
    pair.run(*suite(pair, program("echo", "PASSED")), *options, expect=2)
    pair.run(*suite(pair, program("echo", "PASSED"), mpi=True), *options)
    assert column(pair.records(), "ranks", "value") == [(3, 3)]


def test_offload_is_mandatory_where_a_launcher_passes_on_no_variable(pair):
    pair.add("cuda-nvcc-nvidia", devices=[gpu(0, "GPU-a")])
    launcher = install(pair, "launcher", 'shift 2; exec env -i PATH="$PATH" "$@"')
    path = install(pair, "app", 'echo rate 1; [ "$OMP_TARGET_OFFLOAD" = MANDATORY ] && echo PASSED')
    chosen = suite(pair, program(path, target="nvidia"), mpi=True)
    pair.run(*chosen, "--ranks=2", "--launcher", launcher)


def test_output_that_waits_in_a_large_pipe_is_read_to_its_end(pair):
    """A machine with 64 KiB pages has such pipes."""
    script = "import fcntl, os; fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20); "
    script += r"os.write(1, b'.\n' * 200_000 + b'rate 7\nPASSED\n'); os._exit(0)"
    pair.run(*suite(pair, program(sys.executable, "-c", script)))
    assert column(pair.records(), "value") == [7]


def test_only_a_named_suite_is_resumed(pair):
    chosen = suite(pair, printing(1))
    pair.run(*chosen)
    resume = ["--resume", pair.output]
    assert "--suite suite.yaml" in pair.run(*resume, rounds=2, expect=2).stderr
    pair.run(*chosen, *resume, rounds=2)
    assert column(pair.records(), "round") == [1, 2]


def test_a_missing_program_stops_the_run_before_it_starts(pair):
    said = pair.run(*suite(pair, printing(1), program("./absent", model="omp")), expect=4).stderr
    assert "suite.yaml:1: App: there is no program './absent'" in said
    assert not pair.output.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"success": None}, "needs the key success"),
        ({"success": "(x"}, "success: Error while compiling"),
        ({"success": ".*"}, "proves nothing"),
        ({"sucess": "x"}, "unknown key"),
        ({"figures": {}}, "is empty"),
        ({"figures": {"a": FIGURE | {"pattern": "(a)(b)"}}}, "needs one (group)"),
        ({"figures": {"a": FIGURE | {"unit": "x"}}}, "better: higher"),
        ({"figures": {"a": FIGURE | {"better": "lower"}}}, "contradicts"),
        ({"figures": {"a b": FIGURE}}, "a name is"),
        ({"programs": [program() | {"command": "app -n 3"}]}, "no shell"),
        ({"programs": [printing(1, target="gpu")]}, "cpu|nvidia|amd"),
        ({"programs": [printing(1)] * 65}, "more than 64"),
        ({"size": 5}, "{size} in every command"),
        ({"parameters": {"steps": 3}}, "needs {steps}"),
        ({"figures": {"a": FIGURE | {"pattern": "{size} (.*)"}}}, "needs the key 'size'"),
        ({"figures": {"a": FIGURE | {"match": "all"}}}, "only|first|last"),
    ],
)
def test_mistakes_are_named(pair, changes, message):
    said = pair.run(*suite(pair, printing(1), **changes), expect=2).stderr
    assert "suite.yaml:1: " in said
    assert message in said


def test_it_cannot_take_a_name_of_ours(pair):
    chosen = suite(pair, printing(1))
    path = pair.folder / "suite.yaml"
    path.write_text(path.read_text().replace("App", "alpha").replace('"app"', '"alpha"'))
    assert "has that name" in pair.run(*chosen, expect=2).stderr


BUDE = " - outcome: { valid: true, max_diff_%: 0.003 }\n   gflop/s:             800.000\n"


@pytest.mark.parametrize(
    ("example", "good", "bad"),
    [
        ("babelstream", logs.text(), logs.text(device=logs.SUM_FAILURE)),
        ("minibude", BUDE, BUDE.replace("true", "false")),
    ],
    ids=["babelstream", "minibude"],
)
def test_the_examples(pair, example, good, bad):
    path = ROOT / f"docs/examples/{example}.yaml"
    for each in yaml.safe_load(path.read_text())["external"][example]["programs"]:
        install(pair, each["command"][0], "cat output")
    env = {"PATH": f"{pair.bin}:{os.environ['PATH']}"}
    for output, code, figure in ((good, 0, pytest.approx(800)), (bad, 3, None)):
        (pair.folder / "output").write_text(output)
        pair.run("--suite", path, env=env, expect=code)
        assert all(record["value"] == figure for record in pair.records())
        pair.output.unlink()


def test_a_named_gpu_must_be_present(pair):
    chosen = suite(pair, printing(1, model="omp", target="amd", device="AMD Instinct MI210"))
    assert "/dev has none" in pair.run(*chosen, expect=4).stderr
    assert not pair.output.exists()
    env = pair.make_sysroot("dev/kfd")
    pair.run(*chosen, env=env)
    assert column(pair.records(), "device", "device_kind") == [("AMD Instinct MI210", "gpu")]
    pair.add("hip-hipcc-amd", devices=[gpu(0, "GPU-a", name="AMD Instinct MI300X")])
    assert "device 0 is 'AMD Instinct MI300X'" in pair.run(*chosen, env=env, expect=4).stderr


def test_patterns_take_the_size_and_parameters(pair):
    figure = {"pattern": r"^{mode} {size} +(\S+)", "unit": "MB/s"}
    sweep = program("printf", r"a+b 8 1.5\naab 8 9\na+b 16 2.5\nPASSED\n")
    chosen = suite(pair, sweep, size=8, parameters={"mode": ["a+b"]}, figures={"bw": figure})
    pair.run(*chosen, "--size=8,16")
    assert sorted(column(pair.records(), "size", "value")) == [(8, 1.5), (16, 2.5)]


def test_validation_is_unknown_unless_the_suite_states_it(pair):
    pair.run(*suite(pair, printing(1)))
    pair.run(*suite(pair, printing(1), check="program"))
    assert [record["check"]["method"] for record in pair.records()] == ["unknown", "program"]


def match_log(site, log, *options, figure=None, expect=0, **changes):
    suite(site, program("./absent"), **{"figures": {"solve": FIGURE | (figure or {})}} | changes)
    return site.offbench("match", "suite.yaml", "-", *options, input=log, expect=expect)


@pytest.mark.parametrize(
    ("printed", "decimal", "expected"),
    [
        ("1,234,567", None, "1234567"),
        ("1,234.5", None, "1234.5"),
        ("1.234,5", None, "1234.5"),
        ("1.234.567", None, "1234567"),
        ("1 234,5", None, "1234.5"),
        ("1'234.5", None, "1234.5"),
        ("0,125", None, "0.125"),
        ("1.234", None, "1.234"),
        ("1.234", "comma", "1234"),
        ("1,234", "point", "1234"),
        ("1,234", "comma", "1.234"),
        ("0.125D+02", None, "12.5"),
        ("0.1250+003", None, "125"),
        ("+.5", None, "0.5"),
    ],
)
def test_numbers_as_programs_print_them(site, printed, decimal, expected):
    figure = {"pattern": "^rate (.*)"}
    done = match_log(site, f"rate {printed}\nPASSED", figure=figure, decimal=decimal)
    assert done.stdout == f"solve: {expected} GB/s\n"


@pytest.mark.parametrize(
    ("printed", "pattern", "message"),
    [
        ("1,23,4", r"(\S+)", "no number"),
        ("1_2", r"(\S+)", "no number"),
        ("1.5e+03", r"([\d.]+)", "only a part of the number 1.5e+03"),
        ("1,234.5", r"([\d.]+)", "only a part of the number 1,234.5"),
        ("12.75", r"(\d+)", "only a part of the number 12.75"),
    ],
)
def test_a_malformed_or_truncated_number_is_refused(site, printed, pattern, message):
    figure = {"pattern": f"^rate {pattern}"}
    assert message in match_log(site, f"rate {printed}\nPASSED", figure=figure, expect=3).stderr


@pytest.mark.parametrize(("selection", "expected"), [("first", "1380.000444"), ("last", "0.003")])
def test_a_repeated_figure_is_selected_and_scaled_exactly(site, selection, expected):
    log = "rate 1380000.444\nrate 2\nrate 3\nPASSED\n"
    done = match_log(site, log, figure={"match": selection, "scale": 0.001})
    assert done.stdout == f"solve: {expected} GB/s\n"


def test_match_shows_every_mistake_and_runs_nothing(site):
    figures = {"found": {"pattern": r"^{size}\n{deck} (\S+)", "unit": "s"}}
    figures["missing"] = {"pattern": r"^{size} {deck} (\S+)", "unit": "s"}
    changes = {"figures": figures, "size": 8, "parameters": {"deck": ["small", "big"]}}
    done = match_log(site, "16\n\nbig 2\n", "--size=2^4", "--set=deck=big", expect=3, **changes)
    assert done.stdout == "found: 2 s\n"
    assert "success pattern" in done.stderr and "missing: nothing matches '^16 big" in done.stderr
    assert not site.output.exists()
    for option in "--benchmark=other", "--set=steps=1", "--size=x":
        assert option.split("=")[0] in match_log(site, "", option, expect=2).stderr
