"""What a worker concludes from the meters about its round."""

import pytest

from tests.energy.test_meters import PACKAGES, burn, machine


def get_gpu_causes(record):
    return [cause for cause in record.get("disturbed", "").split(", ") if cause.startswith("gpu")]


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("", []),
        ("capped", []),
        ("unsupported", []),
        ("overheated", ["gpu throttling"]),
        ("shared", ["gpu shared"]),
    ],
)
def test_heat_and_other_processes_disturb_a_gpu_and_its_power_cap_does_not(state, expected):
    assert get_gpu_causes(burn("nvidia", state, energy=0)) == expected


def test_the_jobs_own_ranks_and_other_mig_slices_are_not_other_processes():
    assert get_gpu_causes(burn("nvidia", "shared", energy=0, ranks=2)) == []
    mig_slice = ("NVIDIA A100-SXM4-40GB", 1, 9, 1, 20, 42, 80)
    assert get_gpu_causes(burn("nvidia", "shared", gpus=[mig_slice], energy=0)) == []


def test_a_cpu_record_has_its_packages_power_limit(tmp_path):
    env = machine(tmp_path, PACKAGES)
    assert burn("cpu", env=env, energy=0)["env"]["power_limit"] is None
    limit = tmp_path / "sys/class/powercap/intel-rapl:1/constraint_0_power_limit_uw"
    limit.write_text("205000000\n")
    assert burn("cpu", env=env, energy=0)["env"]["power_limit"] == 205
