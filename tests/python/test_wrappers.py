import functools
import json

import gymnasium
import h5py
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from empower import Client, Scores
from empower.wrappers import EmpowermentBonus, VectorEmpowermentBonus, flatten

import known_worlds


@pytest.fixture(scope="module")
def client(product, tmp_path_factory):
    """Of a model whose data covers the diagonal up to (20, 20)."""
    data = tmp_path_factory.mktemp("floor") / "d.npz"
    np.savez(data, **known_worlds.resting(np.random.default_rng(0), episodes=300).log)
    product.train(data, data.with_suffix(""), "--steps=300")
    with product.serve(data.with_suffix("")) as server, Client(server["grpc"]) as connection:
        yield connection


class Diagonal(gymnasium.Env):
    """Walks to (t, t) × stride for a reward of 1, and ends after `length` steps."""

    observation_space = gymnasium.spaces.Box(-1e4, 1e4, (2,))
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, length=3, stride=5):
        self.length, self.stride = length, stride

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        return np.zeros(2, "f4"), {}

    def step(self, action):
        self.t += 1
        return np.full(2, self.t * self.stride, "f4"), 1.0, self.t == self.length, False, {}


def rewards_at(client, steps):
    values = client.empowerment([[5 * t, 5 * t] for t in steps])
    return 1 + 100 * (values - client.info().mean_empowerment)


def test_the_step_form_pays_for_the_state_reached(client):
    env = EmpowermentBonus(Diagonal(), client, weight=100, form="step")
    check_env(env, skip_render_check=True)
    env.reset()
    rewards = [env.step([0])[1] for _ in range(3)]
    np.testing.assert_allclose(rewards, rewards_at(client, [1, 2, 3]), atol=1e-3)


class Scripted:
    """A client for which Ê is a state's first value, and a negative one is out of distribution."""

    def query(self, states):
        return Scores(np.abs(states[:, 0]), states[:, 0] < 0, "")


class Playback(gymnasium.Env):
    """Shows these values in turn, for no reward."""

    observation_space = gymnasium.spaces.Box(-1e4, 1e4, (1,))
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, *values):
        self.values = np.array(values, "f4")[:, None]

    def reset(self, *, seed=None, options=None):
        self.t = 0
        return self.values[0], {}

    def step(self, action):
        self.t += 1
        return self.values[self.t], 0.0, self.t + 1 == len(self.values), False, {}


@pytest.mark.parametrize(
    ("values", "baseline", "paid"),
    [
        ((1, 3, 3, 2, 3, 4), None, [2, 0, 0, 0, 1]),
        ((5, 5, 5), None, [0, 0]),
        ((1, -9, 2), None, [0, 1]),
        ((-9, 2, 3), None, [0, 1]),
        ((1, 2, 4), 3, [0, 1]),
    ],
)
def test_by_default_only_a_new_maximum_of_the_episode_is_paid(values, baseline, paid):
    env = EmpowermentBonus(Playback(*values), Scripted(), baseline=baseline)
    for _ in range(2):
        keys = env.reset()[1].keys()
        steps = [env.step([0]) for _ in paid]
        assert [step[1] for step in steps] == paid
        assert steps[0][4].keys() == keys


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_environment_has_its_own_maximum_in_each_autoreset_mode(mode):
    makers = [lambda: Playback(1, 3, 7), lambda: Playback(*range(9))]
    inner = SyncVectorEnv(makers, autoreset_mode=mode)
    inner.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # As a later one can make it.
    env = VectorEmpowermentBonus(inner, Scripted())
    keys = env.reset()[1].keys()
    rewards = []
    for _ in range(5):
        _, reward, terminated, _, info = env.step(np.zeros((2, 1)))
        rewards.append(reward)
        assert keys <= info.keys()
        if mode == AutoresetMode.DISABLED and terminated.any():
            env.reset(options={"reset_mask": terminated})
    short = [2, 4, 0, 2, 4] if mode == AutoresetMode.NEXT_STEP else [2, 4, 2, 4, 2]
    assert np.transpose(rewards).tolist() == [short, [1] * 5]


def test_a_model_that_knows_nearly_no_state_is_an_error_but_leaving_its_data_later_is_not():
    def play(*values):
        env = EmpowermentBonus(Playback(*values), Scripted())
        env.reset()
        return sum(env.step([0])[1] for _ in values[1:])

    with pytest.raises(ValueError, match="990 of the first 1000 states are out of"):
        play(*[1] * 10, *[-1] * 990)
    assert play(*[1] * 100, *[-1] * 5000, 2) == 1


def test_a_dictionary_is_joined_as_a_minari_dataset_is(product, tmp_path):
    walk = np.cumsum(np.random.default_rng(0).uniform(0, 0.1, (300, 2)), 0)
    with h5py.File(tmp_path / "d.hdf5", "w") as file:
        parts = {"b/y": walk[:, 1], "b/desired_goal/z": walk, "a": walk[:, 0] + 100}
        file.update({f"episode_0/observations/{key}": part for key, part in parts.items()})
        file["episode_0/actions"] = np.diff(walk, axis=0)
    listed = json.dumps({"type": "Dict", "subspaces": {"b": {}, "a": {}}})
    (tmp_path / "metadata.json").write_text(json.dumps({"observation_space": listed}))
    number = gymnasium.spaces.Box(-1, 1)
    inner = gymnasium.spaces.Dict(y=number, desired_goal=gymnasium.spaces.Dict(z=number))
    space = gymnasium.spaces.Dict([("b", inner), ("a", number)])
    product.train(tmp_path / "d.hdf5", tmp_path / "m.safetensors")
    with product.serve(tmp_path / "m.safetensors") as server, Client(server["grpc"]) as own:
        first = {"a": walk[0, 0] + 100, "b": {"y": walk[0, 1], "desired_goal": {"z": walk[0]}}}
        expected = [walk[0, 1], walk[0, 0] + 100]
        np.testing.assert_allclose(own.info().observation_low, expected, rtol=1e-6)
        np.testing.assert_allclose(flatten(space, first), expected)


@pytest.mark.parametrize("form", ["rise", "step"])
def test_a_state_far_from_the_data_gets_no_bonus(client, form):
    env = EmpowermentBonus(Diagonal(stride=1000), client, weight=100, form=form)
    env.reset()
    assert env.step([0])[1] == 1


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_rewards_real_steps_only(client, mode):
    inner = SyncVectorEnv([lambda: Diagonal(2), lambda: Diagonal(9)], autoreset_mode=mode)
    env = VectorEmpowermentBonus(inner, client, weight=100, form="step")
    env.reset()
    rewards = []
    for _ in range(4):
        _, reward, terminated, _, info = env.step(np.zeros((2, 1)))
        rewards.append(reward)
        if mode == AutoresetMode.DISABLED and terminated.any():
            env.reset(options={"reset_mask": terminated})
    short = rewards_at(client, [1, 2, 1, 2])
    if mode == AutoresetMode.NEXT_STEP:
        short = np.insert(short, 2, 0)[:4]
    np.testing.assert_allclose(
        np.transpose(rewards), [short, rewards_at(client, [1, 2, 3, 4])], atol=1e-3
    )
    assert info["empowerment"].shape == (2,)


def test_each_worker_process_can_wrap_its_own_environment(client):
    make = functools.partial(EmpowermentBonus, Diagonal(), client, weight=100, form="step")
    env = AsyncVectorEnv([make, make], context="spawn")
    try:
        env.reset()
        np.testing.assert_allclose(
            env.step(np.zeros((2, 1)))[1], rewards_at(client, [1, 1]), atol=1e-3
        )
    finally:
        env.close()
