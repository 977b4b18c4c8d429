"""Discrete actions and states, against exact references and as Gymnasium logs them."""

import csv
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from empower import Client

import known_worlds
from conftest import QUICK
from estimates import rank_correlation

record = runpy.run_path(str(Path(__file__).parents[2] / "examples/record_gymnasium.py"))["record"]


def trained(product, data, *flags):
    model = data.with_suffix(".safetensors")
    return model, product.json("train", "--data", data, "--out", model, *flags)


def scores(product, model, states):
    np.save(model.with_suffix(".npy"), states)
    return product.score(model, model.with_suffix(".npy"))


def scored(product, folder, world):
    np.savez(folder / "log.npz", **world.log)
    return scores(product, trained(product, folder / "log.npz")[0], world.groups["all"])


@pytest.mark.parametrize("plan", [known_worlds.four_rooms(9, 9), known_worlds.key_and_door(4, 9)])
def test_a_grid_ranks_its_states_as_the_exact_reference_does(product, tmp_path, plan):
    world = known_worlds.grid(np.random.default_rng(3), plan)
    assert rank_correlation(scored(product, tmp_path, world), world.truth["all"]) > 0.9


def test_a_closed_room_has_the_log_of_its_size(product, tmp_path):
    world = known_worlds.closed_rooms(np.random.default_rng(3), width=4)
    values = scored(product, tmp_path, world)
    np.testing.assert_allclose(values, world.truth["all"], rtol=0.15, atol=0.1)


@pytest.mark.parametrize(("places", "choices", "rows"), [(12, 4, 5000), (50, 64, 600)])
def test_luck_in_a_table_is_not_control(product, tmp_path, places, choices, rows):
    rng = np.random.default_rng(0)
    states, actions = rng.integers(places, size=rows), rng.integers(choices, size=rows)
    np.savez(tmp_path / "d.npz", observations=states, actions=actions, timeouts=np.zeros(rows))
    _, result = trained(product, tmp_path / "d.npz", "--unbroken")
    assert not result["found_control"]
    assert result["mean_empowerment"] < 0.02


def test_numbers_one_hots_and_names_are_the_same_actions(product, tmp_path):
    world = known_worlds.grid(np.random.default_rng(0), known_worlds.four_rooms(7, 7), 300)
    log, states = world.log, world.groups["all"]
    names = np.array(["Stay", "up", "Down", "left", "right"])
    expected = scored(product, tmp_path, world)
    np.savez(tmp_path / "hot.npz", **log | {"actions": np.eye(5)[log["actions"]]})
    with (tmp_path / "named.csv").open("w") as file:
        rows = zip(*log["observations"].T, names[log["actions"]], log["timeouts"], strict=True)
        csv.writer(file).writerows([("y", "x", "action", "timeout"), *rows])

    for name in ("hot.npz", "named.csv"):
        model, _ = trained(product, tmp_path / name)
        np.testing.assert_allclose(scores(product, model, states), expected, atol=0.05)
        product.output(
            "map", "--model", model, "--data", tmp_path / name, "--out", tmp_path / "m.png"
        )
        with product.serve(model) as server, Client(server["grpc"]) as client:
            info, actions = client.info(), client.skill_actions([2, 2], np.arange(50))
            assert client.query([[2, 2], [4, 4]]).out_of_distribution.tolist() == [False, True]
        assert info.discrete_actions
        assert len(np.unique(actions, axis=0)) >= 4
        if name == "hot.npz":
            assert (np.sort(actions) == [0, 0, 0, 0, 1]).all()
        else:
            assert info.action_names == ("Down", "left", "right", "Stay", "up")
            assert set(actions.flat) <= set(range(5))


def test_a_number_among_named_actions_is_refused(product, tmp_path):
    (tmp_path / "d.csv").write_text("x,action,done\n0,left,0\n1,2,0\n2,left,1\n")
    message = product.error("inspect", tmp_path / "d.csv")
    assert "line 3, column 'action' is a number, but earlier actions are names" in message


@pytest.mark.parametrize("lacking", [[], ["next_observations"], ["next_observations", "timeouts"]])
def test_frozen_lake_has_none_in_its_holes_and_less_beside_them(product, tmp_path, lacking):
    record("FrozenLake-v1", 60_000, 0, tmp_path / "d.npz")
    log = dict(np.load(tmp_path / "d.npz"))
    np.savez(tmp_path / "d.npz", **{key: log[key] for key in log if key not in lacking})
    model, result = trained(product, tmp_path / "d.npz")
    values = scores(product, model, np.arange(16)[:, None])
    assert result["trusted"]
    assert result["dead_ends"] > 5000
    assert values[0] > values[6] > 0.1
    if not lacking:
        assert values[[5, 7, 11, 12]].max() < 1e-4
        assert values[15] > 0.1  # The goal ends episodes too, but is no trap.


def test_an_action_that_is_seen_only_as_it_ends_episodes_is_a_choice(product, tmp_path):
    """On a ring of four places, `jump` is fatal at place 0, and no state is logged after it."""
    rng, rows = np.random.default_rng(0), [("place", "action", "terminal")]
    for _ in range(200):
        place = 2
        while place != 0 or rng.random() < 0.3:
            step = rng.choice([-1, 1])
            rows.append((place, "left" if step < 0 else "right", 0))
            place = (place + step) % 4
        rows.append((0, "jump", 1))
    with (tmp_path / "d.csv").open("w") as file:
        csv.writer(file).writerows(rows)
    model, _ = trained(product, tmp_path / "d.csv", "--terminals=dead-end")
    with product.serve(model) as server, Client(server["grpc"]) as client:
        jump = client.info().action_names.index("jump")
        assert jump in client.skill_actions([0], np.arange(50))
        assert jump not in client.skill_actions([2], np.arange(50))


def test_cartpole_has_none_once_fallen_and_its_skills_can_be_played(product, tmp_path):
    record("CartPole-v1", 50_000, 0, tmp_path / "d.npz")
    log = np.load(tmp_path / "d.npz")
    model, _ = trained(product, tmp_path / "d.npz", *QUICK)
    upright = scores(product, model, np.zeros((1, 4)))[0]
    assert scores(product, model, log["next_observations"][log["terminals"]]).mean() < 0.1 * upright
    env = gymnasium.make("CartPole-v1")
    with product.serve(model) as server, Client(server["grpc"]) as client:
        actions = client.skill_actions(env.reset(seed=0)[0], np.arange(16))
    assert set(actions.flat) == {0, 1}


def test_the_gaussian_model_refuses_discrete_actions(product, walks, tmp_path):
    np.savez(tmp_path / "d.npz", **walks | {"actions": np.sign(walks["actions"])})
    flags = ["--data", tmp_path / "d.npz", "--out", tmp_path / "m", "--preset=paper"]
    assert "needs estimator.model=cells" in product.error("train", *flags)
