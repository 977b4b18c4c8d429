"""An environment written in Python: `room.py record LOG.npz`, then `room.py act RUN_FOLDER`."""

import sys
from typing import Any

import gymnasium
import numpy as np

from empower import Actor


class Room(gymnasium.Env[Any, Any]):
    """A point in a square room, which must get from a corner to a random place."""

    def __init__(self) -> None:
        self.observation_space = gymnasium.spaces.Box(-5, 5, (2,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.position = np.full(2, -4.0)
        self.goal = self.np_random.uniform(-3, 4, 2)
        return self.position, {"goal": self.goal}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.position = np.clip(self.position + 0.3 * action, -5, 5)
        success = bool(np.linalg.norm(self.position - self.goal) < 0.5)
        return self.position, float(success), success, False, {"success": success}


def record(path: str) -> None:
    """Wanders for 100 episodes, with a new direction every ten steps."""
    room, rng = Room(), np.random.default_rng(0)
    actions = np.repeat(rng.uniform(-1, 1, (2000, 2)), 10, axis=0)
    actions = np.clip(actions + rng.normal(0, 0.3, actions.shape), -1, 1)
    observations = []
    for row, action in enumerate(actions):
        if row % 200 == 0:
            room.reset(seed=row)
        observations.append(room.position)
        room.step(action)
    np.savez(path, observations=observations, actions=actions, episode_id=np.arange(20_000) // 200)


if __name__ == "__main__":
    _, command, target = sys.argv
    if command == "record":
        record(target)
    else:
        print(Actor.of_run(target, Room).run(), "steps sent")
