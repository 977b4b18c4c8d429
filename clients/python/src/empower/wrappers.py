"""Gymnasium wrappers that add an empowerment bonus to the reward.

With s′ the observation that a step led to, the bonus is `weight` times:

- for form="rise", how far Ê(s′) exceeds the episode's highest Ê so far. That starts at the first
  state's, or at `baseline` if one is given. Staying anywhere earns nothing.
- for form="step", Ê(s′) − `baseline`, which defaults to the model's mean Ê. This pays for staying
  where Ê is high, such as upright.

A state that is out of distribution gets no bonus. At reset and at each step, `info` gains
"empowerment", "empowerment_bonus" and "empowerment_out_of_distribution".
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Literal, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate
from numpy.typing import ArrayLike, NDArray

from empower._columns import by_names
from empower.estimator import Estimator

ToState = Callable[[Any], ArrayLike]
Form = Literal["rise", "step"]
_Readings = dict[str, NDArray[Any]]  # The new keys of `info`, with a value for each environment.

# Only the first states are judged, so that an agent that later leaves the data is not stopped.
_JUDGED_STATES = 1000
_MOST_OUTSIDE = 0.95


def flatten(space: gymnasium.Space[Any], observation: Any) -> NDArray[Any]:
    """An observation's parts side by side, as `empower train` joins those of a Minari dataset."""
    if isinstance(space, gymnasium.spaces.Dict):
        parts = [(part, observation[key]) for key, part in space.items() if key != "desired_goal"]
    elif isinstance(space, gymnasium.spaces.Tuple):
        parts = list(zip(space, observation, strict=True))
    else:
        return np.ravel(observation)
    return np.concatenate([np.empty(0), *(flatten(*part) for part in parts)])


def state_of(estimator: Estimator, space: gymnasium.Space[Any], observation: Any) -> ArrayLike:
    """A dictionary's parts by the model's names if it has those, and else `flatten`."""
    if isinstance(space, gymnasium.spaces.Dict):
        with suppress(ValueError):
            return np.ravel(by_names(observation, _names_of(estimator)))
    return flatten(space, observation)


@lru_cache(maxsize=8)
def _names_of(estimator: Estimator) -> tuple[str, ...]:
    return estimator.info().observation_names


class _Bonus:
    """The bonus of `count` environments. Methods take an observation for each."""

    def __init__(
        self,
        count: int,
        client: Estimator,
        weight: float,
        baseline: float | None,
        to_state: ToState,
        form: Form,
    ) -> None:
        if form not in ("rise", "step"):
            raise ValueError(f"form is {form!r}; it must be 'rise' or 'step'")
        if form == "step" and baseline is None:
            baseline = client.info().mean_empowerment
        self._client, self._weight, self._to_state, self._form = client, weight, to_state, form
        # What Ê is measured from. NaN stands for that of the next state that is in distribution.
        self._first_level = np.nan if baseline is None else baseline
        self._levels = np.full(count, self._first_level, float)
        self._seen = self._outside = 0

    def read(self, observations: list[Any]) -> _Readings:
        """Without any bonus."""
        scores = self._client.query(np.array([self._to_state(o) for o in observations]))
        self._judge(scores.out_of_distribution)
        return {
            "empowerment": scores.empowerment,
            "empowerment_bonus": np.zeros(len(observations)),
            "empowerment_out_of_distribution": scores.out_of_distribution,
        }

    def begin(self, readings: _Readings, which: NDArray[np.bool_]) -> None:
        """Starts an episode in these environments."""
        self._levels[which] = self._first_level
        self._raise_levels(readings, which)

    def pay(self, readings: _Readings, which: NDArray[np.bool_]) -> None:
        """Sets the bonus of the environments that took a step."""
        gains = np.nan_to_num(readings["empowerment"] - self._levels)
        if self._form == "rise":
            gains = gains.clip(min=0)
        paid = which & ~readings["empowerment_out_of_distribution"]
        readings["empowerment_bonus"] = np.where(paid, self._weight * gains, 0)
        self._raise_levels(readings, which)

    def _raise_levels(self, readings: _Readings, which: NDArray[np.bool_]) -> None:
        if self._form == "rise":
            known = which & ~readings["empowerment_out_of_distribution"]
            np.fmax(self._levels, readings["empowerment"], out=self._levels, where=known)

    def _judge(self, outside: NDArray[np.bool_]) -> None:
        if self._seen < _JUDGED_STATES:
            self._seen += len(outside)
            self._outside += int(outside.sum())
        if self._seen >= _JUDGED_STATES and self._outside > _MOST_OUTSIDE * self._seen:
            raise ValueError(
                f"{self._outside} of the first {self._seen} states are out of the model's "
                "distribution, so they get no bonus. The model needs the columns and units of its "
                "log: put this wrapper inside any that normalises observations, or pass to_state"
            )


class EmpowermentBonus(
    gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """For one environment. `to_state` turns an observation into the vector that the model takes."""

    _ONLY = np.ones(1, bool)

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        client: Estimator,
        weight: float = 1.0,
        baseline: float | None = None,
        to_state: ToState | None = None,
        form: Form = "rise",
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            client=client,
            weight=weight,
            baseline=baseline,
            to_state=to_state,
            form=form,
            _disable_deepcopy=True,
        )
        gymnasium.Wrapper.__init__(self, env)
        to_state = to_state or partial(state_of, client, env.observation_space)
        self._bonus = _Bonus(1, client, weight, baseline, to_state, form)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        readings = self._bonus.read([observation])
        self._bonus.begin(readings, self._ONLY)
        return observation, self._extended(info, readings)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        readings = self._bonus.read([observation])
        self._bonus.pay(readings, self._ONLY)
        info = self._extended(info, readings)
        return observation, float(reward) + info["empowerment_bonus"], terminated, truncated, info

    @staticmethod
    def _extended(info: dict[str, Any], readings: _Readings) -> dict[str, Any]:
        return info | {key: values.item() for key, values in readings.items()}


class VectorEmpowermentBonus(VectorWrapper):
    """For a vector environment in any autoreset mode, with one query for a step of all of it."""

    def __init__(
        self,
        env: VectorEnv,
        client: Estimator,
        weight: float = 1.0,
        baseline: float | None = None,
        to_state: ToState | None = None,
        form: Form = "rise",
    ) -> None:
        super().__init__(env)
        to_state = to_state or partial(state_of, client, env.single_observation_space)
        self._bonus = _Bonus(env.num_envs, client, weight, baseline, to_state, form)
        # Before Gymnasium 1.4 all environments of a class share `metadata`, whatever their modes.
        declared = env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self._mode = AutoresetMode(getattr(env.unwrapped, "autoreset_mode", declared))
        self._resetting = np.zeros(env.num_envs, bool)  # Whose next step is only a reset.

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        which = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        observations, info = self.env.reset(seed=seed, options=options)
        readings = self._bonus.read(list(iterate(self.observation_space, observations)))
        self._bonus.begin(readings, which)
        self._resetting &= ~which
        return observations, self._extended(info, readings)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        current = list(iterate(self.observation_space, observations))
        ended = np.logical_or(terminated, truncated)
        replaced = self._mode == AutoresetMode.SAME_STEP and ended.any()
        reached = [
            info["final_obs"][i] if replaced and ended[i] else o for i, o in enumerate(current)
        ]
        readings = self._bonus.read(reached)
        self._bonus.pay(readings, ~self._resetting)
        if replaced:
            self._bonus.begin(self._bonus.read(current), ended)
        elif self._mode == AutoresetMode.NEXT_STEP:
            self._bonus.begin(readings, self._resetting)
            self._resetting = ended
        rewards = rewards + readings["empowerment_bonus"]
        return observations, rewards, terminated, truncated, self._extended(info, readings)

    def _extended(self, info: dict[str, Any], readings: _Readings) -> dict[str, Any]:
        return info | readings | {f"_{key}": np.ones(self.num_envs, bool) for key in readings}
