"""The baseline for EnvironmentStep: OGBench's own environments under random actions."""

import time

import gymnasium
import numpy as np
import ogbench  # noqa: F401  (registers the environments)

for name, steps in (("antmaze-medium-v0", 6000), ("pointmaze-medium-v0", 20_000)):
    env = gymnasium.make(name)
    size = env.action_space.sample().size
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, size))
    start = time.process_time()
    env.reset(seed=0)
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    print(f"OGBench {name}: {steps / (time.process_time() - start):,.0f} steps/s")
