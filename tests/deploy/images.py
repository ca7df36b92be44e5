"""Builds the project's images from its own Dockerfile, with no registry and no container daemon.

The base images are stand-ins, made here from the same packages. Everything goes into a store of
its own under TOOLS, so that the user's images are never touched.
"""

import json
import os
import re
import shlex
import shutil
import ssl
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.programs import ROOT, run

TOOLS = Path(os.environ.get("TOOLS", ROOT / ".tools"))
STORE = TOOLS / "images"
REVISION = "under-test"
VERSION = re.search(r"^VERSION := (.*)$", (ROOT / "Makefile").read_text(), re.M)[1]

# The defaults of podman and buildah ask for more than some machines' hard limits.
LIMITS = ["--ulimit", "nofile=20000:20000", "--ulimit", "nproc=4096:4096"]
BUILDER = ["buildah", "bud", "--isolation", "chroot", "--layers", "--pull-never", *LIMITS]
STAND_INS = {
    "BASE_IMAGE": "localhost/stand-in/debian:forky",
    "MICROMAMBA_IMAGE": "localhost/stand-in/micromamba:forky",
}
# The stand-in base and the images take their packages from one archive, so that they agree.
DEBIAN_MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")
BUILD_ARGUMENTS = STAND_INS | {"DEBIAN_MIRROR": DEBIAN_MIRROR}
# GPU kernels take minutes to link, and `make` has already built them all.
NARROWED = {"nvidia": ["BENCHMARKS=stream"], "amd": ["BENCHMARKS=stream"]}
# What Debian's "slim" images leave out.
SLIM = [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "info", "locale", "man")]
SLIM += ["--dpkgopt=path-include=/usr/share/doc/*/copyright"]
SLIM += ["--customize-hook=cd $1/usr/share && rm -rf info/* locale/* man/man*/*"]
KEEP_NO_PACKAGES = "echo 'APT::Keep-Downloaded-Packages false;' >$1/etc/apt/apt.conf.d/clean"
SLIM += ["--dpkgopt=force-unsafe-io", f"--customize-hook={KEEP_NO_PACKAGES}"]


def name(image):
    return f"localhost/offbench-{image}:{VERSION}"


def in_store(*command, **options):
    return run(*command, env={"CONTAINERS_STORAGE_CONF": str(STORE / "storage.conf")}, **options)


def podman(*arguments, **options):
    return in_store("podman", "--runtime", "runc", *arguments, **options)


def start(image, *arguments, flags=(), **options):
    """Runs an image strictly: as a nameless user, on a read-only root, with no rights."""
    strict = ["--user", "54321:54321", "--passwd=false", "--read-only", "--read-only-tmpfs=false"]
    strict += ["--cap-drop", "all", "--network", "none"]
    return podman("run", "--rm", *LIMITS, *strict, *flags, name(image), *arguments, **options)


def shell(image, script, **options):
    return start(image, "-ec", script, flags=["--entrypoint", "bash"], **options).stdout


def inspect(image):
    return json.loads(podman("image", "inspect", name(image)).stdout)[0]


def exists(tag):
    return podman("image", "exists", tag, expect=None).returncode == 0


def apt_options():
    """A mirror's index may be past its date, where the host accepts that."""
    settings = run("apt-config", "dump", "Acquire::Check-Valid-Until", "Acquire::Check-Date")
    return [f"--aptopt={line}" for line in settings.stdout.splitlines()]


def import_debian(tag):
    with tempfile.TemporaryDirectory() as directory:
        archive = Path(directory, "base.tar")
        options = [*SLIM, *apt_options()]
        run("mmdebstrap", "--variant=apt", *options, "forky", archive, DEBIAN_MIRROR, timeout=900)
        podman("import", archive, tag)


def import_micromamba(tag):
    """Only /opt/cuda is taken from this image, so the host's certificates go no further."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(shutil.which("micromamba"), directory)
        shutil.copy(ssl.get_default_verify_paths().cafile, Path(directory, "certificates"))
        Path(directory, "Dockerfile").write_text(
            f"FROM {STAND_INS['BASE_IMAGE']}\n"
            "COPY micromamba /usr/bin/\n"
            "COPY certificates /etc/ssl/certs/ca-certificates.crt\n"
        )
        in_store(*BUILDER, "--tag", tag, directory)


def prepare():
    STORE.mkdir(parents=True, exist_ok=True)
    (STORE / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{STORE}/layers"\nrunroot = "{STORE}/run"\n'
        '[storage.options.overlay]\nskip_mount_home = "true"\n'
    )


def import_stand_ins(image):
    if not exists(STAND_INS["BASE_IMAGE"]):
        import_debian(STAND_INS["BASE_IMAGE"])
    if image == "nvidia" and not exists(STAND_INS["MICROMAMBA_IMAGE"]):
        import_micromamba(STAND_INS["MICROMAMBA_IMAGE"])


def build(image, *make_arguments):
    """Builds as `make images` does, and keeps the log, which names every layer that it used."""
    import_stand_ins(image)
    make_arguments = " ".join([*NARROWED.get(image, []), *make_arguments])
    given = BUILD_ARGUMENTS | {"MAKE_ARGS": make_arguments}
    flags = [shlex.quote(f"--build-arg={key}={value}") for key, value in given.items()]
    settings = {"IMAGE_BUILDER": " ".join(BUILDER), "IMAGE_FLAGS": " ".join(flags), "TAG": VERSION}
    settings |= {"REGISTRY": "localhost", "REVISION": REVISION}
    arguments = [f"{key}={value}" for key, value in settings.items()]
    done = in_store("nice", "-n19", "make", "-C", ROOT, f"image-{image}", *arguments, timeout=3600)
    (STORE / f"{image}.log").write_text(done.stdout + done.stderr)


def build_stage(stage):
    """Tags a toolchain stage of the Dockerfile, from cached layers, as the image `stage`."""
    arguments = [f"--build-arg={key}={value}" for key, value in BUILD_ARGUMENTS.items()]
    options = ["--file", ROOT / "containers/Dockerfile", "--target", stage, "--tag", name(stage)]
    in_store(*BUILDER, *options, *arguments, ROOT, timeout=3600)


def remove_stale_layers():
    """Keeps what the latest build of each image used, as the cache for the next."""
    in_store("buildah", "rm", "--all")  # What a failed build leaves.
    # buildah leaves some layers mounted, which would keep the checkout from being deleted.
    for mount in run("findmnt", "--list", "--output=TARGET").stdout.splitlines():
        if Path(mount).is_relative_to(STORE.resolve()):
            run("umount", mount)
    used = "".join(log.read_text() for log in STORE.glob("*.log"))
    dangling = podman("images", "--quiet", "--filter", "dangling=true").stdout.split()
    stale = [layer for layer in dangling if layer[:11] not in used]
    if stale:
        podman("rmi", *stale)


class Builder:
    """Builds each image once, in the background. They share layers, so builds are serial."""

    def __init__(self):
        prepare()
        self.executor = ThreadPoolExecutor(1)
        self.builds = {}

    def begin(self, *names):
        for image in names:
            if image not in self.builds:
                self.builds[image] = self.executor.submit(build, image)

    def finish(self, *names):
        self.begin(*names)
        for image in names:
            self.builds[image].result()

    def close(self):
        self.executor.shutdown(cancel_futures=True)
        remove_stale_layers()
