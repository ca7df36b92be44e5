"""Builds that take minutes: every image a second time, the NVIDIA archive, and arm64."""

import uuid

import pytest

from tests.deploy import images
from tests.programs import BUILD, ROOT, run

SUMS = "cd /opt/offbench; find bin lib -type f | sort | xargs sha256sum"


@pytest.mark.parametrize("image", ["collector", "cpu", "nvidia", "amd"])
def test_a_second_build_gives_the_same_binaries(built_images, image):
    built_images(image)
    first = images.shell(image, SUMS)
    # A changed argument misses the cache in the two stages that compile, and nowhere before.
    images.build(image, "V=1", f"NEVER_CACHED={uuid.uuid4()}")
    linked = "collector" if image == "collector" else "worker"
    assert f"-o build/bin/offbench-{linked}" in (images.STORE / f"{image}.log").read_text()
    assert images.shell(image, SUMS) == first


def test_the_nvidia_archive_is_small_and_holds_gpu_check(tmp_path):
    settings = [f"BUILD={BUILD}", f"DIST={tmp_path}", "TARGETS=nvidia"]
    run("make", "-C", ROOT, "-o", "all", "dist", *settings, timeout=900)
    (archive,) = tmp_path.iterdir()
    assert archive.stat().st_size < 60e6
    assert "gpu-check" in run("tar", "-tf", archive).stdout
    archive.unlink()


ARM64_RECIPE = """
FROM {base}
RUN dpkg --add-architecture arm64 && apt-get -qq update && \\
    apt-get -qq install --yes --no-install-recommends gcc-aarch64-linux-gnu qemu-user \\
      libc6-dev:arm64 libgomp1:arm64 libhwloc-dev:arm64 libjansson-dev:arm64 pkgconf:arm64
COPY . .
RUN make -j2 workers CC=aarch64-linux-gnu-gcc PKG_CONFIG=aarch64-linux-gnu-pkg-config \\
      TARGETS=cpu WORKERS=host-gcc-cpu
"""


@pytest.fixture(scope="module")
def arm64_image(built_images, tmp_path_factory):
    """The host worker, cross-compiled in the images' Debian, which has a GCC 16 for arm64."""
    built_images("collector")
    images.build_stage("tools-programs")
    recipe = tmp_path_factory.mktemp("arm64") / "Dockerfile"
    recipe.write_text(ARM64_RECIPE.format(base=images.name("tools-programs")))
    options = ["--file", recipe, "--tag", images.name("arm64")]
    images.in_store(*images.BUILDER, *options, ROOT, timeout=1800)
    return "arm64"


@pytest.mark.parametrize("cpu", ["neoverse-n1", "max,sve128=on"], ids=["neon", "sve"])
def test_host_code_passes_its_checks_on_arm64(arm64_image, cpu):
    check = f"qemu-aarch64 -cpu {cpu} build/bin/offbench-worker-host-gcc-cpu check"
    images.shell(arm64_image, check, timeout=1800)
