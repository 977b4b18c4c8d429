"""Builds the image under buildah, from a fresh Debian root that stands in for both base images."""

import json
import os
import shutil
from pathlib import Path

import pytest

from containers import Network
from shell import REPOSITORY, WORK, run

CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")


def buildah(*arguments):
    storage = ["--root", WORK / "storage", "--runroot", WORK / "state", "--storage-driver=overlay"]
    # The build's cache mount is kept under TMPDIR.
    return run("buildah", *storage, *arguments, env=os.environ | {"TMPDIR": str(WORK)}).strip()


def stand_in(name, files):
    container = buildah("from", "scratch")
    root = Path(buildah("mount", container))
    run("cp", "-a", f"{WORK}/debian/.", root)
    for target, source in files.items():
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / target)
    trust = [
        f"--env={key}={CERTIFICATES}" for key in ("SSL_CERT_FILE", "CONDA_SSL_VERIFY") if files
    ]
    buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", *trust, container)
    buildah("commit", "--quiet", "--rm", "--disable-compression", container, name)


@pytest.fixture(scope="session")
def image():
    """The image's root folder and configuration. The build also leaves its package in WORK/dist."""
    buildah("rm", "--all")
    buildah("rmi", "--all", "--force")
    stand_in("base", {})
    tools = {
        "usr/local/bin/micromamba": shutil.which("micromamba"),
        CERTIFICATES.relative_to("/"): CERTIFICATES,
    }
    stand_in("builder", tools)
    shutil.rmtree(WORK / "dist", ignore_errors=True)
    (WORK / "dist").mkdir()
    buildah(
        "build", "--isolation=chroot", "--pull-never", "--format=docker", "--tag=empower",
        "--build-arg=BUILDER_IMAGE=localhost/builder", "--build-arg=BASE_IMAGE=localhost/base",
        f"--volume={WORK}/dist:/src/dist", REPOSITORY,
    )  # fmt: skip
    container = buildah("from", "--pull-never", "localhost/empower")
    config = json.loads(buildah("inspect", container))["OCIv1"]["config"]
    yield Path(buildah("mount", container)), config
    buildah("rm", container)


@pytest.fixture
def network(tmp_path):
    with Network(tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that changes can be checked before their commit."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    ).splitlines():
        if (REPOSITORY / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=check", "-c", "user.email=check@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        run(*git, *arguments)
    return folder
