"""Each way to install, used from an empty folder with an empty environment."""

import json
import os
import subprocess
import sys

import pytest

from shell import REPOSITORY, SMALL_SETTINGS, WORK, run


def check_main_job(program, folder):
    folder.mkdir()
    (folder / "small.yaml").write_text(SMALL_SETTINGS)
    options = {"cwd": folder, "env": {"HOME": str(folder)}}
    sizes = ["--config=small.yaml", "--episodes=4", "--steps=1000", "--set=estimator.updates=50"]
    assert json.loads(run(program, "demo", *sizes, "--json", **options))["env_steps"] >= 1000
    assert (folder / "runs/demo/report.html").exists()
    assert "estimator.width: 512" in run(program, "settings", "--preset=paper", **options)


@pytest.mark.usefixtures("image")  # Its build makes the package.
def test_the_conda_package(tmp_path):
    channels = ["--override-channels", "-c", f"file://{WORK}/dist", "-c", "conda-forge"]
    run("micromamba", "create", "--yes", "--prefix", tmp_path / "env", *channels, "empower")
    check_main_job(tmp_path / "env/bin/empower", tmp_path / "anywhere")


def test_a_clone(repository, tmp_path):
    run("git", "clone", f"file://{repository}", tmp_path / "clone")
    path = os.pathsep.join(p for p in os.get_exec_path() if not p.startswith(f"{REPOSITORY}/.env"))
    run(tmp_path / "clone/run", "install", tmp_path / "prefix", env=os.environ | {"PATH": path})
    check_main_job(tmp_path / "prefix/bin/empower", tmp_path / "anywhere")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_python_client(repository, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    requirement = f"git+file://{repository}#subdirectory=clients/python"
    if source == "wheel":
        run(
            python, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, repository / "clients/python"
        )
        (requirement,) = tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", requirement)

    model = REPOSITORY / "tests/fixtures/v1/model.safetensors"
    serve = [
        REPOSITORY / "build/bin/empower",
        "serve",
        "estimator",
        "--model",
        model,
        "--listen=127.0.0.1:0",
    ]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())["grpc"]
            program = f"import empower; print(empower.Client('{address}').empowerment([12, 8]))"
            assert float(run(python, "-c", program, cwd=tmp_path)) >= 0
        finally:
            server.terminate()
