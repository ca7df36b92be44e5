"""Images take minutes, so they are built while the other tests run, and their own tests go last."""

import functools
import os
import shutil

import pytest

from tests.deploy import images
from tests.programs import require_conda_package

IS_ROOT = os.geteuid() == 0


@functools.cache
def builder(config):
    made = images.Builder()
    config.add_cleanup(made.close)
    return made


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "built_images" in item.fixturenames)


def pytest_collection_finish(session):
    if IS_ROOT and not session.config.option.collectonly:
        for item in session.items:
            if "built_images" in item.fixturenames and "image" in item.fixturenames:
                image = item.callspec.params["image"]
                if image != "nvidia" or shutil.which("micromamba"):
                    builder(session.config).begin(image)


@pytest.fixture(scope="session", autouse=True)
def tools_on_path():
    os.environ["PATH"] = f"{images.TOOLS / 'bin'}:{os.environ['PATH']}:/usr/sbin:/sbin"


@pytest.fixture(scope="session")
def built_images(request):
    """A function that returns once the images it is given are built."""
    if not IS_ROOT:
        pytest.skip("building images without a registry, and starting a cluster, need root")

    def wait_for_images(*names):
        if "nvidia" in names:
            require_conda_package("CUDA")
        builder(request.config).finish(*names)

    return wait_for_images
