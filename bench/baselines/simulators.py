"""Steps a second on one core under random actions, resets included, as JSON."""

import json
import os

import envpool
import gymnasium
import numpy as np
import ogbench  # noqa: F401  (registers the environments)

from timing import seconds_for

STEPS = 1000
rng = np.random.default_rng(0)


def ogbench_rate(name: str) -> float:
    env = gymnasium.make(name)
    env.reset(seed=0)

    def play() -> None:
        for action in rng.uniform(-1, 1, (STEPS, env.action_space.sample().size)):
            if any(env.step(action)[2:4]):
                env.reset()

    return STEPS / seconds_for(play)


def envpool_rate() -> float:
    """Gymnasium's ant: the same body and 5 RK4 steps, but other time steps and no walls."""
    pool = envpool.make_gymnasium(
        "Ant-v4", num_envs=50, num_threads=1, terminate_when_unhealthy=False
    )
    pool.reset()
    return 50 / seconds_for(lambda: pool.step(rng.uniform(-1, 1, (50, 8))))


os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
NAMES = {
    "ant": "antmaze-medium",
    "point": "pointmaze-medium",
    "soccer": "antsoccer-arena",
    "cube": "cube-single",
}
rates = {key: ogbench_rate(f"{name}-v0") for key, name in NAMES.items()}
print(json.dumps(rates | {"envpool": envpool_rate()}))
