"""Ê beside what the skills really do in a user's environment."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from empower import _native
from empower.estimator import Floats
from empower.model import Columns, Model, as_list
from empower.picture import Picture

_MOST_RANDOM_STEPS = 50  # Before a start.
_ACTION_NOISE = 0.005  # Of the range: enough to make chaotic motion differ between repeats.


@dataclass(frozen=True)
class Check:
    """Each array has a row for each start."""

    starts: Floats
    estimated: Floats
    """Ê, in nats."""
    measured: Floats
    """The mutual information between a skill and its discounted future, in nats."""
    rank_correlation: float
    picture: Picture

    def __repr__(self) -> str:
        return (
            f"over {len(self.starts)} starts, mean Ê {self.estimated.mean():.2f} and measured "
            f"{self.measured.mean():.2f} nats, rank correlation {self.rank_correlation:.2f}"
        )

    def _repr_html_(self) -> str:
        return f"<pre>{self!r}</pre>{self.picture._repr_html_()}"


def check(
    model: Model,
    make_env: Callable[[], Any],
    *,
    starts: int = 9,
    repeats: int = 2,
    steps: int = 200,
    columns: Columns = "",
    to_state: Callable[[Any], ArrayLike] | None = None,
    seed: int = 0,
    verbose: bool = True,
) -> Check:
    """Rolls every skill out from each of some states, and draws the paths beside Ê.

    `make_env` gives a Gymnasium environment whose seed and actions decide its state. A start is
    where up to 50 random actions lead. A time limit is ignored, and a terminal state stands for the
    rest of the future. `to_state` is as for the wrappers, and `columns` as for `Model.map`.
    """
    from empower.wrappers import state_of

    if not isinstance(model, Model):
        raise TypeError("check needs a model from empower.train or empower.load")
    if min(starts, repeats, steps) < 1:
        raise ValueError("starts, repeats and steps must each be at least 1")
    rng = np.random.default_rng(seed)
    with ExitStack() as stack:
        envs = [stack.enter_context(closing(make_env())) for _ in range(model.info().skills)]
        if len({id(env.unwrapped) for env in envs}) < len(envs):
            raise ValueError("make_env must give a new environment each time")
        to_state = to_state or partial(state_of, model, envs[0].observation_space)
        envs[0].action_space.seed(seed)
        bar = stack.enter_context(_native.progress_bar("check", starts * repeats, verbose))
        rollouts = []
        for _ in range(starts):
            way = _way_to_a_start(envs[0], rng)
            for _ in range(repeats):
                rollouts.append(_roll_out(model, envs, way, steps, to_state, rng))
                bar.update()
    all_states = np.array(rollouts, np.float32).reshape(starts, repeats, *rollouts[0].shape)
    visited = all_states[:, 0, ::4].reshape(-1, all_states.shape[-1])
    png, figures = model._call(
        "check",
        rollouts=all_states,
        states=np.vstack([model._sample, visited]),
        columns=as_list(columns),
    )
    found = json.loads(figures)
    return Check(
        all_states[:, 0, 0, 0].copy(),
        np.array(found["estimated"], np.float32),
        np.array(found["measured"], np.float32),
        np.nan if found["rank_correlation"] is None else found["rank_correlation"],
        Picture(png),
    )


def _way_to_a_start(env: Any, rng: np.random.Generator) -> tuple[int, list[Any]]:
    """A seed, and actions that end no episode."""
    seed = int(rng.integers(2**31))
    env.reset(seed=seed)
    actions = []
    for _ in range(_MOST_RANDOM_STEPS):
        actions.append(env.action_space.sample())
        if any(env.step(actions[-1])[2:4]):
            break
    return seed, actions[: rng.integers(len(actions))]


def _roll_out(
    model: Model,
    envs: list[Any],
    way: tuple[int, list[Any]],
    steps: int,
    to_state: Callable[[Any], ArrayLike],
    rng: np.random.Generator,
) -> Floats:
    """The states of each skill, as (steps + 1, skills, observation size)."""
    firsts = []
    for env in envs:
        observation = env.reset(seed=way[0])[0]
        for action in way[1]:
            observation = env.step(action)[0]
        firsts.append(np.array(to_state(observation), np.float32))
        env.unwrapped.np_random = np.random.default_rng(rng.integers(2**31))  # Luck of its own.
    if not np.allclose(firsts, firsts[0], atol=1e-4):
        raise ValueError(
            "the same seed and actions led to different states, so skills cannot share a start"
        )
    states = np.tile(firsts, (steps + 1, 1, 1))
    space = envs[0].action_space
    going = np.ones(len(envs), bool)
    for step in range(steps):
        states[step + 1] = states[step]
        skills = np.flatnonzero(going)
        actions = model.skill_actions(states[step, skills], skills).reshape(
            len(skills), *space.shape
        )
        if np.issubdtype(space.dtype, np.floating) and not model.info().discrete_actions:
            spread = np.nan_to_num(space.high - space.low, posinf=0)
            noise = _ACTION_NOISE * spread * rng.normal(size=actions.shape)
            actions = np.clip(actions + noise, space.low, space.high)
        for skill, action in zip(skills, actions.astype(space.dtype), strict=True):
            observation, _, terminated, *_ = envs[skill].step(action)
            states[step + 1, skill] = to_state(observation)
            going[skill] = not terminated
    return states
