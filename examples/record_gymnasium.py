"""Records random actions in a Gymnasium environment as a log that empower reads.

python examples/record_gymnasium.py Pendulum-v1 pendulum.npz
"""

import argparse

import gymnasium
import numpy as np


def record(name: str, steps: int, seed: int, path: str) -> None:
    env = gymnasium.make(name)
    env.action_space.seed(seed)
    observation, _ = env.reset(seed=seed)
    rows = []
    for _ in range(steps):
        action = env.action_space.sample()
        following, reward, terminated, truncated, _ = env.step(action)
        rows.append((observation, action, following, reward, terminated, truncated))
        observation = env.reset()[0] if terminated or truncated else following
    observations, actions, next_observations, rewards, terminals, timeouts = zip(*rows, strict=True)
    np.savez(
        path,
        observations=observations,
        actions=actions,
        next_observations=next_observations,
        rewards=rewards,  # Only to tell a success from a failure.
        terminals=terminals,
        timeouts=timeouts,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("out")
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    record(arguments.env, arguments.steps, arguments.seed, arguments.out)
