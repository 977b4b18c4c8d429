import functools

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from empower import Client
from empower.wrappers import EmpowermentBonus, VectorEmpowermentBonus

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


def test_the_bonus_is_for_the_state_reached(client):
    env = EmpowermentBonus(Diagonal(), client, weight=100)
    check_env(env, skip_render_check=True)
    env.reset()
    rewards = [env.step([0])[1] for _ in range(3)]
    np.testing.assert_allclose(rewards, rewards_at(client, [1, 2, 3]), atol=1e-3)


def test_a_state_far_from_the_data_gets_no_bonus(client):
    env = EmpowermentBonus(Diagonal(stride=1000), client, weight=100)
    env.reset()
    assert env.step([0])[1] == 1


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_rewards_real_steps_only(client, mode):
    inner = SyncVectorEnv([lambda: Diagonal(2), lambda: Diagonal(9)], autoreset_mode=mode)
    env = VectorEmpowermentBonus(inner, client, weight=100)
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
    make = functools.partial(EmpowermentBonus, Diagonal(), client, weight=100)
    env = AsyncVectorEnv([make, make], context="spawn")
    try:
        env.reset()
        np.testing.assert_allclose(
            env.step(np.zeros((2, 1)))[1], rewards_at(client, [1, 1]), atol=1e-3
        )
    finally:
        env.close()
