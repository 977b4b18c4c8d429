"""The wheel as a user gets it: in a new environment, away from the checkout. `./run check-wheel`"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TRAIN = """
import numpy as np, empower
actions = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
states = actions.cumsum(0) - actions
np.savez("log.npz", obs=states, actions=actions, episode=np.arange(2000) // 100)
model = empower.train("log.npz", steps=50, behaviour_updates=50, skills=4, verbose=False)
model.map().save("map.png")
print(model.info().model_id, model.empowerment(states).sum())
"""
NEIGHBOURS = {
    "torch": """
import torch
torch.manual_seed(0)
weights = torch.randn(300, 300, requires_grad=True)
(weights @ weights).sum().backward()
print(weights.grad.sum().item(), torch.get_num_threads())
""",
    "jax": """
import jax
print(jax.jit(jax.grad(lambda w: (w @ w).sum()))(jax.numpy.ones((300, 300))).sum())
""",
    "grpcio-tools": """
from grpc_tools import protoc
open("a.proto", "w").write('syntax = "proto3"; message A {}')
print(protoc.main(["protoc", "-I.", "--python_out=.", "a.proto"]))
""",
    "pyarrow": """
import pyarrow, pyarrow.parquet
pyarrow.parquet.write_table(pyarrow.table({"x": [1, 2]}), "t.parquet")
print(pyarrow.parquet.read_table("t.parquet")["x"].to_pylist())
""",
}


class User:
    def __init__(self, folder, python):
        self.folder = folder
        subprocess.run([python, "-m", "venv", folder / "venv"], check=True)

    def install(self, *packages):
        command = [self.folder / "venv/bin/pip", "install", "--quiet", "--no-compile", *packages]
        subprocess.run(command, check=True)

    def run(self, *command):
        alone = {"PATH": str(self.folder / "venv/bin"), "HOME": str(self.folder)}
        return subprocess.run(
            command, cwd=self.folder, env=alone, capture_output=True, text=True, timeout=200
        )

    def python(self, *scripts):
        result = self.run("python", "-W", "ignore", "-c", "".join(scripts))
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.splitlines()


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    made = User(
        tmp_path_factory.mktemp("user"), os.environ.get("EMPOWER_WHEEL_PYTHON", sys.executable)
    )
    made.install(max((ROOT / "dist").glob("empower-*.whl"), key=os.path.getmtime))
    return made


def test_the_command_and_the_package_train_one_model(user):
    model_id = user.python(TRAIN)[0].split()[0]
    flags = ["--steps=50", "--set", "estimator.behaviour_updates=50", "estimator.skills=4"]
    assert model_id in user.run("empower", "train", "--data=log.npz", "--out=m", *flags).stdout


def test_nothing_is_loaded_from_the_checkout(user):
    def loaded(script):
        maps = user.python(script, "print(open('/proc/self/maps').read())")
        return {line.split()[-1] for line in maps if str(ROOT / ".cache") in line}

    # The interpreter itself may be the checkout's, with modules that it loads on demand.
    more = loaded(TRAIN) - loaded("import numpy.random, empower, tqdm, zipfile\n")
    assert not [path for path in more if "/lib-dynload/" not in path]


def test_the_services_run_a_simulator(user):
    small = [
        "estimator.updates=50",
        "estimator.behaviour_updates=50",
        "estimator.skills=4",
        "run.offline_updates=50",
    ]
    flags = [
        "--env=pointmaze-medium",
        "--episodes=4",
        "--steps=400",
        "--set",
        *small,
        "run.final_episodes=2",
        "run.evaluation_episodes=1",
    ]
    result = user.run("empower", "demo", *flags)
    assert "report.html: success" in result.stdout, result.stderr


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_it_shares_a_process_in_either_order(user, name):
    user.install(name)
    other = NEIGHBOURS[name]
    (ours,), (theirs,) = user.python(TRAIN), user.python(other)
    assert user.python(other, TRAIN, other) == [theirs, ours, theirs]
    assert user.python(TRAIN, other, TRAIN) == [ours, theirs, ours]


def test_the_client_alone_installs_from_a_git_url(tmp_path):
    client = User(tmp_path, sys.executable)
    client.install(f"git+file://{ROOT}#subdirectory=clients/python")
    assert client.python("import empower; print(empower.Client().address)") == ["127.0.0.1:50051"]
    assert (
        "install the wheel"
        in client.run("python", "-c", "import empower; empower.load('m')").stderr
    )
