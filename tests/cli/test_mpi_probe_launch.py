"""`offbench run` passes device memory to MPI only after the worker's probe has passed."""

import pytest

from tests.cli.site import column, gpu


def run_with_probe(site, probe_script, *arguments, **options):
    """Runs two rounds under a launcher that runs `probe_script` in place of each probe.

    Returns the standard error, the number of probes, and each job's `gpu_aware_mpi`.
    """
    launcher, log = site.folder / "launch", site.folder / "probes"
    log.touch()
    launcher.write_text(f"""#!/bin/sh
        shift 2
        case " $* " in *" probe-mpi "*) echo >>{log}; {probe_script};; esac
        exec "$@"
    """)
    launcher.chmod(0o755)
    site.add("cuda-nvcc-nvidia", devices=[gpu(0, "GPU-0")])
    done = site.run("alpha", "--ranks=2", "--launcher=./launch", *arguments, rounds=2, **options)
    assert set(column(site.records(), "status")) == {"ok"}
    requests = column(site.starts(), "request")
    return done.stderr, log.read_text().count("\n"), column(requests, "gpu_aware_mpi")


def test_a_passed_probe_is_cached_for_each_kind_of_memory(site):
    _, probe_count, flags = run_with_probe(site, "exit 0", "--set=memory=explicit,managed")
    assert (probe_count, flags) == (2, [True] * 4)


@pytest.mark.parametrize(
    ("probe_script", "warning"),
    [("kill -SEGV $$", "signal 11"), ("exec sleep 600", "timed out"), ("exit 3", "code 3")],
    ids=["crash", "hang", "wrong data"],
)
def test_a_failed_probe_stages_with_a_warning(site, probe_script, warning):
    stderr, probe_count, flags = run_with_probe(site, probe_script, "--timeout=4")
    assert (probe_count, flags) == (1, [None] * 2)
    assert warning in stderr and "staged" in stderr


def test_an_mpi_that_claims_no_support_stages_without_a_warning(site):
    stderr, probe_count, flags = run_with_probe(site, "exit 4")
    assert (probe_count, flags) == (1, [None] * 2)
    assert "GPU-aware" not in stderr


@pytest.mark.parametrize("setting", ["0", "1"])
def test_the_variable_skips_the_probe(site, setting):
    _, probe_count, _ = run_with_probe(site, "exit 0", env={"OFFBENCH_GPU_AWARE_MPI": setting})
    assert probe_count == 0
