"""What each image holds, and how it behaves under the strictest settings."""

import json
import re

import pytest

from tests.dashboard.browser import Browser
from tests.dashboard.campaign import CAMPAIGN
from tests.dataset.records import lines
from tests.deploy import images
from tests.gpu.support import GPU_TESTS, standins
from tests.programs import ROOT, run

MEGABYTES = {"collector": 120, "cpu": 600, "nvidia": 600, "amd": 1000}
NVIDIA, AMD = {"sm_70", "sm_80", "sm_90"}, {"gfx906", "gfx90a", "gfx942"}
WORKERS = {
    "cpu": {"host-gcc-cpu", "host-clang-cpu", "omp-clang-cpu"},
    "nvidia": {
        "cuda-nvcc12-nvidia",
        "cuda-nvcc13-nvidia",
        "omp-clang-nvidia",
        "omp-gcc-nvidia",
        "acc-gcc-nvidia",
    },
    "amd": {"hip-hipcc-amd", "omp-clang-amd"},
}
# Libraries that a runtime opens by name.
LOADED = {
    "nvidia": ["libgomp-plugin-nvptx.so.1"],
    "amd": ["libhsa-runtime64.so.1", "libamd_comgr.so.3", "libamd_smi.so.27"],
}
COMPILED_IN = {"nvidia": ["cuda12", "cuda13"], "amd": ["librocprim-dev"]}
COMPILERS = r"(.*-)?(cc|c\+\+|gcc|g\+\+|cc1|cc1plus|clang|nvcc|ptxas|hipcc|mpicc|as|ld|lld)(-\d+)?"


@pytest.fixture
def image(request, built_images):
    built_images(request.param)
    return request.param


def each(names):
    return pytest.mark.parametrize("image", names, indirect=True)


def workers_in(image):
    paths = images.shell(image, "ls /opt/offbench/bin/offbench-worker-*").split()
    return {path.split("offbench-worker-")[1]: path for path in paths}


@each(MEGABYTES)
def test_is_small_labelled_and_not_root(image):
    found = images.inspect(image)
    assert found["Size"] < MEGABYTES[image] * 1e6
    assert found["Config"]["User"] == "10001:10001"
    expected = {"title": f"offbench-{image}", "version": images.VERSION, "licenses": "MIT"}
    expected |= {"revision": images.REVISION}
    for key, value in expected.items():
        assert found["Labels"][f"org.opencontainers.image.{key}"] == value


@each(MEGABYTES)
def test_holds_no_compiler_and_no_key(image):
    names = images.shell(image, r"find /usr /opt -xtype f -executable -printf '%f\n'").split()
    assert "offbench" in names
    assert [name for name in names if re.fullmatch(COMPILERS, name)] == []
    assert images.shell(image, "shopt -s nullglob; echo /etc/ssh/*key*").strip() == ""


@each(MEGABYTES)
def test_holds_every_library(image):
    loaded = " ".join(f"lib/{name}" for name in LOADED.get(image, []))
    # A bundled library finds its dependencies through the run path of the program that loads it.
    script = "cd /opt/offbench; ldd $(grep -lr ^.ELF bin)"
    script += f"; LD_LIBRARY_PATH=$PWD/lib ldd {loaded}" if loaded else ""
    listing = images.shell(image, script)
    assert "libjansson" in listing
    assert "not found" not in listing


@each(MEGABYTES)
def test_holds_its_licence_and_a_notice_for_every_library(image):
    def read(script):
        return images.shell(image, f"cd /opt/offbench/share/doc/offbench; {script}")

    assert read("cat LICENSE") == (ROOT / "LICENSE").read_text()
    notices = read("tail -n +2 libraries/INDEX | cut -f 2").split()
    assert len(notices) > len(read("ls /opt/offbench/lib").split())
    assert {"libjs-vega", *COMPILED_IN.get(image, [])} <= set(notices)
    assert set(notices) <= set(read("ls libraries").split())


@each(WORKERS)
def test_holds_its_own_workers_with_mpi(image):
    workers = workers_in(image)
    assert WORKERS[image] <= set(workers)
    script = "".join(f"{path} describe | tr -d '\\n'; echo;" for path in workers.values())
    for line in images.shell(image, script).splitlines():
        description = json.loads(line)
        assert (description["target"], description["mpi"]) == (image, True)
    ranks = images.shell(image, "mpirun --oversubscribe -n 2 printenv OMPI_COMM_WORLD_RANK")
    assert sorted(ranks.split()) == ["0", "1"]


def architectures(worker):
    if worker.name.startswith("cuda-"):
        listing = run(images.TOOLS / "cuda12/bin/cuobjdump", "--list-elf", worker).stdout
        return set(re.findall(r"sm_\d+", listing))
    if worker.name.startswith("hip-"):
        return set(re.findall(r"amdhsa--(gfx\w+)", worker.read_text(encoding="latin-1")))
    if "-gcc-" in worker.name:  # PTX, which serves its architecture and every later one
        oldest = max(re.findall(r"\.target\s+(sm_\d+)", worker.read_text(encoding="latin-1")))
        return {architecture for architecture in NVIDIA if architecture >= oldest}
    listing = run("llvm-objdump-19", "--offloading", worker).stdout
    return set(re.findall(r"^arch +(\w+)", listing, re.M))


@pytest.mark.parametrize(
    ("image", "expected"), [("nvidia", NVIDIA), ("amd", AMD)], indirect=["image"]
)
def test_holds_code_for_every_architecture(image, expected, tmp_path):
    tmp_path.chmod(0o777)
    # The device code of an OpenMP or OpenACC worker is in a module for each benchmark.
    paths = workers_in(image) | {
        name: f"/opt/offbench/lib/offbench/{name}/stream.so"
        for name in WORKERS[image]
        if name.startswith(("omp-", "acc-"))
    }
    copy = "".join(f"cp {path} /out/{name};" for name, path in paths.items())
    images.start(image, "-ec", copy, flags=["--entrypoint=bash", f"--volume={tmp_path}:/out"])
    for name in WORKERS[image]:
        dropped = {"sm_70"} if "nvcc13" in name else set()
        assert architectures(tmp_path / name) == expected - dropped, name


@pytest.mark.parametrize(
    ("worker", "compiler"), [("omp-clang-nvidia", "clang 21."), ("omp-gcc-nvidia", "gcc 16.")]
)
@each(["nvidia"])
def test_openmp_opens_the_gpu_and_launches_on_the_fake_driver(image, worker, compiler):
    """The driver's kernels do nothing, so the result fails its check and the worker exits 3."""
    gpus = [("NVIDIA H200", index, index, index, 140, 132, 90) for index in (1, 2)]
    flags = [f"--volume={GPU_TESTS / 'drivers'}:/usr/local/nvidia/lib64:ro"]
    flags += [f"--env=STANDIN_GPUS={standins(*gpus)['STANDIN_GPUS']}", "--env=STANDIN_NOTES=1"]
    flags += [f"--entrypoint=/opt/offbench/bin/offbench-worker-{worker}"]
    description = json.loads(images.start(image, "describe", flags=flags).stdout)
    assert description["compiler"].startswith(compiler)

    request = {"benchmark": "stream", "kernels": ["triad"], "variant": "plain", "precision": "f64"}
    request |= {"size": 50000, "seconds": 0.001, "repetitions": 1, "device": 1}
    request |= {"params": {"teams": 7, "threads": 256}}
    done = images.start(image, "run", json.dumps(request), "/dev/stdout", flags=flags, expect=3)
    assert re.findall(r"driver: context (\d+)", done.stderr) == ["1"]
    assert "driver: launch 1 7 256\n" in done.stderr


@each(["amd"])
def test_the_workers_declarations_match_amd_smi(image):
    images.build_stage(f"tools-{image}")
    check = "cc -I. tests/energy/amd_smi_abi.c -o abi && ./abi"
    flags = [f"--volume={ROOT / part}:/work/{part}:ro" for part in ("bench", "tests")]
    flags += ["--network=none", "--workdir=/work"]
    images.podman(
        "run", "--rm", *images.LIMITS, *flags, images.name("tools-amd"), "sh", "-c", check
    )


@each(["collector"])
def test_the_images_vega_draws_a_chart(image, tmp_path):
    flags = ["--interactive", "--entrypoint=offbench"]
    report = images.start(image, "report", "-", "--format=html", flags=flags, input=lines(CAMPAIGN))
    (tmp_path / "report.html").write_text(report.stdout)
    browser = Browser(tmp_path)
    try:
        browser.open((tmp_path / "report.html").as_uri())
        assert "triad" in "".join(browser.texts("svg"))
        assert browser.complaints() == []
    finally:
        browser.driver.quit()


@each(["cpu"])
def test_ranks_exchange_data_without_warnings(image):
    options = ["--model=host", "--compiler=gcc", "--ranks=3", "--size=256", "--rounds=1"]
    done = images.start(image, "run", "jacobi", *options, "--repetitions=3", "--output=-")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert {(record["status"], record["ranks"]) for record in records} == {("ok", 3)}
    assert "deprecated" not in done.stderr


@pytest.mark.parametrize(
    ("image", "advice"),
    [("nvidia", "--gpus all"), ("amd", "--device /dev/kfd")],
    indirect=["image"],
)
def test_without_its_gpu_exits_4_and_says_what_to_pass(image, advice):
    assert advice in images.start(image, expect=4).stderr


@each(["cpu"])
def test_prints_the_comparison(image):
    assert images.inspect(image)["Config"]["Cmd"] == ["run", "--suite", "quick"]
    small = ["--kernel=dot", "--variant=tuned", "--size=1000", "--rounds=1", "--repetitions=3"]
    table = images.start(image, "run", "stream", *small).stdout
    assert {"dot", "omp", "host", "ratio"} <= set(re.findall(r"\w+", table))


@each(["cpu"])
def test_a_record_says_when_the_cpu_limit_held_it_back(image):
    long = ["--model=host", "--compiler=gcc", "--variant=plain", "--size=2^22", "--repetitions=100"]
    arguments = ["run", "stream", "--kernel=dot", "--rounds=1", "--output=-", *long]
    limit = ["--cpu-period=10000", "--cpu-quota=1000"]
    record = json.loads(images.start(image, *arguments, flags=limit).stdout)
    assert record["env"]["cpu_throttled"] is True
    assert record["resources"]["threads"] == 1
