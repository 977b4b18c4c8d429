"""Every kind of world through the commands: soccer, the cube, a user's model and a Python one."""

import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from empower import Actor, EmpowerError

from conftest import TINY

EXAMPLES = Path(__file__).parents[2] / "examples"
ROOM = runpy.run_path(str(EXAMPLES / "own_python/room.py"))
LEARNER = [
    "learner.width=32",
    "learner.batch_size=128",
    "learner.learning_rate=3e-3",
    "learner.averaging=0.02",
]
SHORT = [
    "run.warmup_steps=200",
    "run.evaluations=1",
    "run.evaluation_episodes=1",
    "supe.prior_steps=200",
    "supe.width=16",
    "supe.pretraining_updates=10",
]


@pytest.fixture
def here(tmp_path, monkeypatch):
    for example in ("own_mujoco", "own_python"):
        shutil.copytree(EXAMPLES / example, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("env", "kind", "size"), [("antsoccer-arena", "stitch", 42), ("cube-single", "noisy", 28)]
)
def test_a_world_with_an_object_goes_through_every_command(product, here, env, kind, size):
    flag = f"--env={env}"
    product.output("collect", flag, "--kind", kind, "--episodes=2", "--out=d.npz")
    assert np.load("d.npz")["observations"].shape[1] == size
    product.train("d.npz", "m.safetensors", flag)
    bands = product.json("map", "--model=m.safetensors", "--data=d.npz", "--out=m.png")[
        "by_distance"
    ]
    assert sum(band["states"] for band in bands) == len(np.load("d.npz")["actions"])
    assert product.json("check", "--model=m.safetensors", "--steps=3")["dropped_episodes"] == 0
    flags = [flag, "--data=d.npz", "--model=m.safetensors", "--steps=400", "--seeds=1", "--out=s"]
    settings = [*LEARNER, *SHORT, "run.offline_updates=5", "run.final_episodes=1"]
    (method,) = product.json("compare", *flags, "--methods=crl+empowerment", "--set", *settings)[
        "methods"
    ]
    assert method["coverage"]["mean"] > 0


def test_a_kicked_ball_is_not_taken_for_a_reset(product, here):
    product.output("collect", "--env=antsoccer-arena", "--episodes=12", "--out=d.npz")
    assert product.json("inspect", "d.npz")["episodes"] == 12
    assert product.json("inspect", "d.npz", "--jumps=cut")["episodes"] == 12


def test_the_robots_files_are_checked_and_their_absence_is_explained(product, here):
    command = ["collect", "--env=cube-single", "--episodes=1", "--out=d.npz"]
    variables = os.environ | {"EMPOWER_CACHE_DIR": str(here / "cache")}
    assert "pip download" in product.error(*command, env=variables | {"PATH": ""})
    (here / "cache").mkdir(exist_ok=True)
    (here / "cache/ogbench-1.2.2-py3-none-any.whl").write_text("something else")
    assert "SHA-256" in product.error(*command, env=variables)


def test_a_users_mujoco_model_is_learned(product, here):
    settings = [*LEARNER, *SHORT, "run.offline_updates=2500", "run.final_episodes=40"]
    settings.append("learner.online_fraction=0")  # Or else the result would depend on timing.
    settings.append("learner.bonus_weight=0")  # So tiny an estimator gives only noise.
    flags = ["--env=./puck.yaml", "--steps=1000", "--episodes=200", *TINY, "--set", *settings]
    assert product.json("demo", *flags)["success"] >= 0.25
    assert product.json("eval", "--run=runs/demo-puck", "--episodes=1")["episodes"] == 1
    (here / "puck.xml").write_text((here / "puck.xml").read_text().replace("0.25", "0.3"))
    assert "the environment's files was" in product.error("demo", *flags)
    assert "has changed since" in product.error("eval", "--run=runs/demo-puck")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("goal_radius", "goal_raduis", "goal_radius"),
        ("[0, 1]", "[0, 2]", "qpos has 2 values"),
        ("[0, 1]", "0, 1", "positions is not a list"),
        ("[0.5, 0]", "[0.5]", "2 values each"),
        ("[1, 1]]", "[1, -2]]", "bounds must be"),
        ("puck.xml", "nowhere.xml", "nowhere.xml"),
        ("model: puck.xml", "observation_size: 4\naction_size: 2", "names no MuJoCo model"),
    ],
)
def test_a_faulty_description_is_explained(product, here, old, new, cause):
    (here / "puck.yaml").write_text((here / "puck.yaml").read_text().replace(old, new))
    assert cause in product.error("collect", "--env=puck.yaml", "--out=d.npz")


def start_room(product, *settings):
    ROOM["record"]("log.npz")
    command = [product.program, "run", "--env=room.yaml", "--data=log.npz", "--out=run", "--json"]
    return subprocess.Popen(
        [*command, "--steps=1000", *TINY, "--set", *LEARNER, *SHORT, *settings],
        stdout=subprocess.PIPE,
    )


@pytest.mark.parametrize(("method", "least_success"), [("crl", 0.35), ("supe", 0)])
def test_a_python_environment_acts_and_evaluates(product, here, method, least_success):
    settings = [f"learner.method={method}", "run.offline_updates=2000", "run.final_episodes=30"]
    with start_room(product, *settings) as run:
        steps = Actor.of_run("run", ROOM["Room"], patience=60).run()
        summary = json.loads(run.communicate()[0])
    assert summary["env_steps"] == steps >= 1000
    assert summary["episodes"] == 30
    assert summary["success"] >= least_success


def test_an_environments_own_error_reaches_its_program(product, here):
    class Aimless(ROOM["Room"]):
        def reset(self, **options):
            return super().reset(**options)[0], {}

    with start_room(product) as run:
        with pytest.raises(ValueError, match='"goal"'):
            Actor.of_run("run", Aimless, patience=60).run()
        address = json.loads(Path("run/services.json").read_text())[2]["labels"]["grpc"]
        run.terminate()
    with pytest.raises(EmpowerError, match=f"learner at {address}"):
        Actor(Aimless, address, address, patience=0.2).run()
