"""Continuous worlds whose empowerment is known, with smaller networks than the default's."""

import numpy as np
import pytest

import known_worlds
from conftest import QUICK


@pytest.fixture
def estimate(product, tmp_path):
    """Trains on a world in other units, and gives the result and each group's Ê."""

    def train(make, *flags, **shape):
        rng = np.random.default_rng(7)
        world = make(rng, **shape).rescaled(rng)
        np.savez(tmp_path / "log.npz", **world.log)
        model = tmp_path / "model.safetensors"
        result = product.json(
            "train", "--data", tmp_path / "log.npz", "--out", model, *QUICK, *flags
        )
        values = {}
        for name, states in world.groups.items():
            np.save(tmp_path / "states.npy", states)
            values[name] = product.score(model, tmp_path / "states.npy")
        return result, values

    return train


def test_a_pit_and_a_restless_room_have_none_even_among_drifting_columns(estimate):
    result, values = estimate(known_worlds.zones, episodes=1000, drifting=8)
    assert result["future_columns"] == [0, 1]
    assert values["free"].mean() > 0.7
    assert max(values["pit"].mean(), values["room"].mean()) < 0.3 * values["free"].mean()


def test_a_current_to_a_fall_has_none(estimate):
    result, values = estimate(known_worlds.river, episodes=1000)
    assert result["dead_ends"] > 50
    assert values["current"].mean() < 0.15 * values["free"].mean()


def test_a_future_that_mostly_stands_still_has_no_floor(estimate):
    _, values = estimate(known_worlds.lever, "--future=1", "--steps=4000", episodes=1000, reach=3)
    assert values["free"].mean() > 0.2
    assert values["cut off"].mean() < 0.15 * values["free"].mean()


def test_resting_by_choice_keeps_it(estimate):
    _, values = estimate(known_worlds.resting, episodes=1000)
    assert values["resting"].mean() > 0.8 * values["free"].mean() > 0.5


def test_doors_are_counted_in_nats(estimate):
    _, values = estimate(known_worlds.doors, episodes=5000, counts=(1, 2, 4))
    np.testing.assert_allclose(values["hubs"], 0.99 * np.log([1, 2, 4]), rtol=0.15, atol=0.02)
