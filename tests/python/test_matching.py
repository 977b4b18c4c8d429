"""Parts that do not belong together are refused."""

import itertools
import shutil

import numpy as np
import pytest

from empower import Actor

from cluster import ENV, until
from conftest import run_flags
from test_worlds import EXAMPLES, ROOM


def test_a_hot_swap_keeps_the_columns_and_the_world(product, cluster):
    log, seeds = dict(np.load(cluster.data)), itertools.count()

    def trained(name, *flags):
        out = cluster.folder / f"{name}.safetensors"
        data = cluster.data
        if "," in name:
            data = out.with_suffix(".csv")
            rows = np.column_stack([log[key] for key in ("observations", "actions", "terminals")])
            np.savetxt(data, rows, delimiter=",", header=f"{name},a0,a1,done", comments="")
        product.train(data, out, f"--seed={next(seeds)}", *flags)
        return out

    large = cluster.folder / "large.safetensors"
    product.json("collect", "--env=pointmaze-large", "--episodes=1", f"--out={large}.npz")
    product.train(f"{large}.npz", large, "--env=pointmaze-large")
    shutil.copy(trained("first"), cluster.model)
    server = cluster.serve("estimator", f"--model={cluster.model}")

    def count(words):
        return server.log.read_text().count(words)

    until("the first model", lambda: count("serving model"))
    for model, words in [
        (trained("x,y"), "serving model"),
        (trained("plain", ENV), "serving model"),
        (trained("y,x"), "takes other columns"),
        (large, "is for pointmaze-large"),
    ]:
        before = count(words)
        shutil.move(model, cluster.model)
        until(words, lambda words=words, before=before: count(words) > before, 10)


def test_a_model_of_other_data_guides_no_run_or_study(product, cluster):
    log = dict(np.load(cluster.data))
    np.savez(cluster.folder / "far.npz", **log | {"observations": log["observations"] + 100})
    product.train(cluster.folder / "far.npz", cluster.model)
    _, *flags = run_flags(cluster, 1000)
    for command in ("run", "compare"):
        assert "trained on other data" in product.error(command, *flags, f"--model={cluster.model}")


def ends_with(service, words):
    assert service.process.wait(60) == 1
    assert words in service.log.read_text()


def test_services_refuse_another_mazes_data_and_model(product, cluster):
    large = cluster.folder / "large.npz"
    product.json("collect", "--env=pointmaze-large", "--episodes=5", f"--out={large}")
    unnamed = cluster.serve("estimator", f"--data={large}")
    replay = cluster.serve(
        "replay", f"--data={large}", f"--store={large}.db", f"--estimator={unnamed.address}"
    )
    ends_with(cluster.learner(replay.address, 1000), "is not from pointmaze-medium")

    named = cluster.serve("estimator", f"--data={large}", "--env=pointmaze-large")
    learner = cluster.learner(cluster.replay(named.address).address, 1000)
    ends_with(learner, "was trained for pointmaze-large")

    log = dict(np.load(large))
    np.savez(large, **log | {"observations": log["observations"] + 100})
    flags = [f"--data={large}", f"--store={large}.new", f"--estimator={named.address}"]
    ends_with(cluster.serve("replay", *flags), "was trained on other data")


def test_an_actor_feeds_only_its_own_learners_replay_and_world(product, cluster):
    estimator = cluster.estimator()
    replay = cluster.replay(estimator.address)
    learner = cluster.learner(replay.address, 1000)
    other = cluster.folder / "other.npz"
    product.json("collect", ENV, "--episodes=2", "--seed=1", f"--out={other}")
    flags = [f"--data={other}", f"--store={other}.db", f"--estimator={estimator.address}"]
    strange = cluster.serve("replay", *flags)
    ends_with(cluster.actor(strange.address, learner.address), "belongs to another run")

    class Elsewhere(ROOM["Room"]):
        def reset(self, **options):
            return super().reset(**options)[0] - 50, {"goal": np.zeros(2)}

    with pytest.raises(ValueError, match="outside the bounds"):
        Actor(Elsewhere, replay.address, learner.address).run()
    assert replay.metric("replay_env_steps_total") == 0


def test_a_change_to_an_included_file_is_a_change_of_world(product, cluster):
    folder = shutil.copytree(EXAMPLES / "own_mujoco", cluster.folder / "world")
    part = (folder / "puck.xml").rename(folder / "part.xml")
    (folder / "tip.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n")
    (folder / "puck.xml").write_text(
        '<mujoco><compiler strippath="true"/><asset><mesh file="elsewhere/tip.obj"/></asset>'
        '<include file="part.xml"/></mujoco>'
    )
    cluster.env, cluster.data = f"--env={folder / 'puck.yaml'}", folder / "d.npz"
    collect = ["collect", cluster.env, "--episodes=5", f"--out={cluster.data}"]
    product.json(*collect)
    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 1000)
    until("an update", lambda: learner.metric("learner_updates_total"))

    part.write_text(part.read_text().replace("0.25", "0.3"))
    assert "the files that its model includes was" in product.error(*collect)
    ends_with(cluster.actor(replay.address, learner.address), "differs from the learner's")
