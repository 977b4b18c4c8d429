"""Gymnasium wrappers that add an empowerment bonus to the reward.

The bonus for a step is weight × (Ê(s′) − baseline), where s′ is the observation that it led to. The
baseline defaults to the model's mean Ê when the wrapper is made. A state that is far outside the
training data gets no bonus. `info` gains "empowerment" and "empowerment_bonus".
"""

from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate
from numpy.typing import ArrayLike, NDArray

from empower.client import Client

ToState = Callable[[Any], ArrayLike]


class _Bonus:
    def __init__(
        self, client: Client, weight: float, baseline: float | None, to_state: ToState
    ) -> None:
        self._client = client
        self._weight = weight
        self._baseline = client.info().mean_empowerment if baseline is None else baseline
        self._to_state = to_state

    def __call__(self, observations: list[Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Ê and the bonus of each observation."""
        scores = self._client.query(np.array([self._to_state(o) for o in observations]))
        bonus = self._weight * (scores.empowerment - self._baseline)
        return scores.empowerment, np.where(scores.out_of_distribution, np.float32(0), bonus)


class EmpowermentBonus(
    gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """For one environment. `to_state` turns an observation into the vector that the model takes."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        client: Client,
        weight: float = 1.0,
        baseline: float | None = None,
        to_state: ToState = np.ravel,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            client=client,
            weight=weight,
            baseline=baseline,
            to_state=to_state,
            _disable_deepcopy=True,
        )
        gymnasium.Wrapper.__init__(self, env)
        self._bonus = _Bonus(client, weight, baseline, to_state)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        empowerment, bonus = (float(values[0]) for values in self._bonus([observation]))
        info = {**info, "empowerment": empowerment, "empowerment_bonus": bonus}
        return observation, float(reward) + bonus, terminated, truncated, info


class VectorEmpowermentBonus(VectorWrapper):
    """For a vector environment in any autoreset mode, with one query for each step of all of it."""

    def __init__(
        self,
        env: VectorEnv,
        client: Client,
        weight: float = 1.0,
        baseline: float | None = None,
        to_state: ToState = np.ravel,
    ) -> None:
        super().__init__(env)
        self._bonus = _Bonus(client, weight, baseline, to_state)
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._resetting = np.zeros(env.num_envs, bool)  # Whose next step is only a reset.

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._resetting[(options or {}).get("reset_mask", slice(None))] = False
        return self.env.reset(seed=seed, options=options)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        reached = list(iterate(self.observation_space, observations))
        ended = np.logical_or(terminated, truncated)
        if self._mode == AutoresetMode.SAME_STEP:
            for i in np.flatnonzero(ended):
                reached[i] = info["final_obs"][i]
        empowerment, bonus = self._bonus(reached)
        if self._mode == AutoresetMode.NEXT_STEP:
            bonus[self._resetting] = 0
            self._resetting = ended
        info = dict(info)
        for key, values in (("empowerment", empowerment), ("empowerment_bonus", bonus)):
            info[key], info[f"_{key}"] = values, np.ones(self.num_envs, bool)
        return observations, rewards + bonus, terminated, truncated, info
