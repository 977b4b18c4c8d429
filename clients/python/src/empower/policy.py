"""Runs a learner's policy in NumPy."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
_VERSION = 2


class Policy:
    """A policy file, such as a run's policy.safetensors, acting in one episode at a time."""

    def __init__(self, source: bytes | str | Path) -> None:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        try:
            header = json.loads(data[8:start])
            metadata = header.pop("__metadata__")
            if metadata["format"] != "empower-policy" or int(metadata["format_version"]) > _VERSION:
                raise ValueError(f"it is {metadata['format']} version {metadata['format_version']}")
            self._spec = json.loads(metadata["spec"])
            self._arrays = {
                name: np.frombuffer(
                    data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]], "<f4"
                ).reshape(entry["shape"])
                for name, entry in header.items()
            }
        except (KeyError, ValueError) as error:
            raise ValueError(f"not a policy that this client reads: {error}") from None
        self.observation_size: int = self._spec["observation_size"]
        self.action_size: int = self._spec["action_size"]
        self.position_columns: list[int] = self._spec["position_columns"]
        self.task_steps: int = self._spec.get("task_steps", 1000)
        self.intent: Floats = np.zeros(0)
        """For SUPE, the goal's columns and the skill that is being held."""

    def act(
        self,
        observation: ArrayLike,
        goal: ArrayLike,
        step: int,
        rng: np.random.Generator | None = None,
    ) -> NDArray[np.float32]:
        """An action in [-1, 1]: a draw if there is an `rng`, else the mean.

        `goal` is an observation in which the goal is reached, and `step` counts from 0.
        """
        spec = self._spec
        state = self._features(observation, list(range(self.observation_size)))
        skill_size = spec.get("skill_size", 0)
        if skill_size == 0 or step % spec["skill_steps"] == 0 or self.intent.size == 0:
            wanted = self._features(goal, spec["goal_columns"])
            head = (
                self._apply("prior", state)
                if spec.get("skills_from_prior")
                else self._apply("actor", state, wanted)
            )
            mean, log_deviation = head.reshape(2, -1)
            noise = 0 if rng is None else rng.standard_normal(mean.size)
            choice: Floats = np.tanh(mean + np.exp(log_deviation.clip(-5, 2)) * noise)
            if skill_size == 0:
                return choice.astype(np.float32)
            self.intent = np.concatenate([np.asarray(goal)[spec["goal_columns"]], choice])
        skill = np.arctanh(self.intent[-skill_size:].clip(-0.999, 0.999))
        return (
            self._apply("decoder", state, skill)[: self.action_size].clip(-1, 1).astype(np.float32)
        )

    def _features(self, raw: ArrayLike, columns: list[int]) -> Floats:
        row = np.asarray(raw, np.float32)
        if row.shape != (self.observation_size,):
            raise ValueError(
                f"an observation or goal has shape {row.shape}, not ({self.observation_size},)"
            )
        scaled = (row - self._arrays["input.offset"][0]) * self._arrays["input.factor"][0]
        positions = scaled[[column for column in self.position_columns if column in columns]]
        angles = np.outer(positions, 2.0 ** np.arange(self._spec["position_octaves"])).ravel()
        return np.concatenate([scaled[columns], np.sin(angles), np.cos(angles)])

    def _apply(self, network: str, *inputs: Floats) -> Floats:
        x: Floats = np.concatenate(inputs, dtype=np.float32)
        for layer in range(self._spec["depth"] + 1):
            x = _gelu(x) if layer > 0 else x
            x = (
                x @ self._arrays[f"{network}.{layer}.weight"]
                + self._arrays[f"{network}.{layer}.bias"]
            )
        return x


def _gelu(x: Floats) -> Floats:
    """With Abramowitz and Stegun's formula 26.2.17 for the normal tail, which is good to 1e-7."""
    size = np.abs(x)
    t = 1 / (1 + 0.2316419 * size)
    series = t * (
        0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))
    )
    result: Floats = np.maximum(x, 0) - size * series * np.exp(-0.5 * x * x) * 0.3989422804
    return result
