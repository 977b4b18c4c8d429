"""One episode of a user's Gymnasium environment, in the form that the services take."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from empower.policy import Policy

_TERMINATED, _TRUNCATED = 1, 2  # As in replay.proto.
_STEPS_PER_PATH_POINT = 4


class Watched:
    """An environment of which another thread can ask whether it hangs."""

    def __init__(self, env: Any) -> None:
        self.action_space, self.close = env.action_space, env.close
        self.reset, self.step = self._timed(env.reset), self._timed(env.step)
        self._called_at = float("inf")

    def seconds_in_call(self) -> float:
        return time.monotonic() - self._called_at

    def _timed(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            self._called_at = time.monotonic()
            try:
                return method(*arguments, **options)
            finally:
                self._called_at = float("inf")

        return call


class Episode:
    def __init__(self, env: Any, seed: int) -> None:
        space = env.action_space
        if np.any(space.low != -1) or np.any(space.high != 1):
            raise ValueError(
                "actions must span [-1, 1]; gymnasium.wrappers.RescaleAction does that"
            )
        self._env = env
        observation, info = env.reset(seed=seed)
        if isinstance(observation, Mapping) or "goal" not in info:
            raise ValueError(
                'reset must return a flat observation, and an info with a "goal" like it'
            )
        # Copies, since an environment may go on changing the arrays that it returned.
        self._observation = np.array(observation, np.float32)
        self._goal = np.array(info["goal"], np.float32)
        self._success = False
        self.steps = 0
        self.ending = 0

    def check_within(self, policy: Policy, bounds: Sequence[float]) -> None:
        """Refuses a start or goal beyond the run's floor, as those of another world may be."""
        for name, row in {"start": self._observation, "goal": self._goal}.items():
            if row.shape != (policy.observation_size,) or not bounds:
                continue  # The policy refuses such a row.
            place = row[policy.position_columns[:2]]
            if np.any(place < bounds[:2]) or np.any(place > bounds[2:]):
                raise ValueError(
                    f"an episode's {name}, {place}, is outside the bounds of the run's --env"
                )

    def play(self, policy: Policy, steps: int, rng: np.random.Generator | None) -> dict[str, Any]:
        """Takes up to `steps` steps, and returns them as the fields of a Chunk."""
        if self._env.action_space.shape != (policy.action_size,):
            raise ValueError(
                f"actions have shape {self._env.action_space.shape}, not ({policy.action_size},)"
            )
        rows: dict[str, list[Any]] = {
            "observations": [self._observation],
            "actions": [],
            "intents": [],
        }
        while len(rows["actions"]) < steps and not self.ending:
            action = policy.act(self._observation, self._goal, self.steps, rng)
            observation, _, terminated, truncated, info = self._env.step(action.copy())
            self._observation = np.array(observation, np.float32)
            self.steps += 1
            if terminated and "success" not in info and "is_success" not in info:
                raise ValueError(
                    'a step that terminates must say in info["success"] whether it succeeded'
                )
            self._success = bool(info.get("success", info.get("is_success", False)))
            # To the learner, a termination is a success.
            if self._success or terminated or truncated or self.steps >= policy.task_steps:
                self.ending = _TERMINATED if self._success else _TRUNCATED
            for values, row in zip(
                rows.values(), (self._observation, action, policy.intent), strict=True
            ):
                values.append(row)
        return {name: np.concatenate(values).tolist() for name, values in rows.items()} | {
            "ending": self.ending
        }

    def evaluate(self, policy: Policy) -> dict[str, Any]:
        """Plays to the end with the mean action, and returns the fields of an EvaluatedEpisode."""
        plane = policy.position_columns[:2]
        visited = np.reshape(
            self.play(policy, policy.task_steps, None)["observations"], (self.steps + 1, -1)
        )[:, plane]
        path = np.concatenate([visited[:-1:_STEPS_PER_PATH_POINT], visited[-1:]])
        return {
            "success": self._success,
            "steps": self.steps,
            "goal": self._goal[plane].tolist(),
            "path": path.ravel().tolist(),
        }
