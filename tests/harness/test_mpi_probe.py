"""The worker's `probe-mpi`, on the emulated GPUs, whose device memory the host cannot touch."""

import pytest

from tests.gpu.support import EMULATED
from tests.programs import run
from tests.workers import start

REQUEST = {"benchmark": "jacobi", "variant": "plain", "precision": "f64", "size": 33, "ranks": 2}
CLAIM = "int MPIX_Query_cuda_support(void) { return 1; }"
# Each replaces one operation, through MPI's profiling interface, with one that loses an element.
LOSSES = {
    "MPI_Irecv": """
        int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag,
                      MPI_Comm world, MPI_Request *request) {
            return PMPI_Isend(data, count - 8 * (count > 1000000), type, peer, tag, world, request);
        }""",
    "MPI_Allreduce": """
        int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                          MPI_Comm world) {
            return PMPI_Allreduce(from, to, count - (count > 1000), type, op, world);
        }""",
    "MPI_Allgatherv": """
        int MPI_Allgatherv(const void *from, int count, MPI_Datatype from_type, void *to,
                           const int *counts, const int *offsets, MPI_Datatype type, MPI_Comm world)
        { return MPI_SUCCESS; }""",
}


def build_mpi_shim(directory, source=""):
    """Returns the environment in which MPI claims CUDA support, which it lacks."""
    (directory / "shim.c").write_text(f"#include <mpi.h>\n{CLAIM}\n{source}")
    run("mpicc", "-shared", "-fPIC", directory / "shim.c", "-o", directory / "shim.so")
    return {"LD_PRELOAD": str(directory / "shim.so"), "ASAN_OPTIONS": "symbolize=0"}


@pytest.fixture(scope="module")
def claiming_mpi(tmp_path_factory):
    return build_mpi_shim(tmp_path_factory.mktemp("shim"))


def run_worker(command, memory, env, expect, model="cuda", **fields):
    request = REQUEST | {"params": {"sweeps": 2, "memory": memory, "threads": 64}} | fields
    return start(EMULATED[model], command, request, env=env, expect=expect)


def test_the_probe_passes_for_memory_that_mpi_can_read(claiming_mpi):
    run_worker("probe-mpi", "managed", claiming_mpi, expect=0, ranks=3)


def test_the_probe_fails_for_memory_that_mpi_only_claims_to_take(claiming_mpi):
    done = run_worker("probe-mpi", "explicit", claiming_mpi, expect=None)
    assert done.returncode not in (0, 4)


@pytest.mark.parametrize("operation", LOSSES)
def test_the_probe_fails_when_an_operation_loses_data(tmp_path, operation):
    env = build_mpi_shim(tmp_path, LOSSES[operation])
    assert f"{operation} of " in run_worker("probe-mpi", "managed", env, expect=3).stderr


def test_nothing_is_tried_without_a_claim_or_on_amd(claiming_mpi):
    run_worker("probe-mpi", "explicit", {}, expect=4)
    run_worker("probe-mpi", "explicit", claiming_mpi, expect=4, model="hip")


def test_a_job_stages_unless_its_request_says_that_the_probe_passed(claiming_mpi):
    run_worker("check", "explicit", claiming_mpi, expect=0)
    direct = run_worker("check", "explicit", claiming_mpi, expect=None, gpu_aware_mpi=True)
    assert direct.returncode != 0
    overruled = claiming_mpi | {"OFFBENCH_GPU_AWARE_MPI": "0"}
    run_worker("check", "explicit", overruled, expect=0, gpu_aware_mpi=True)
