"""What a model in this process and a client of a served one have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import grpc
import numpy as np
from numpy.typing import ArrayLike, NDArray

from empower._columns import by_names, has_columns

States = ArrayLike | Mapping[str, Any]
Floats = NDArray[np.float32]
SEARCHED_STATES = 64  # At a time, since `best_actions` tries hundreds of steps from each.
_Self = TypeVar("_Self")


class EmpowerError(RuntimeError):
    """The server could not be reached, or failed. `code` is gRPC's status code."""

    def __init__(self, message: str, code: grpc.StatusCode | None = None) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Scores:
    """Both arrays have the shape of the states without their last axis."""

    empowerment: NDArray[np.float32]
    """In nats."""
    out_of_distribution: NDArray[np.bool_]
    """Where the training data has nothing near a state, so that its value means little."""
    model_id: str


@dataclass(frozen=True)
class ModelInfo:
    model_id: str
    observation_size: int
    action_size: int
    skills: int
    mean_empowerment: float
    observation_low: NDArray[np.float32]
    observation_high: NDArray[np.float32]
    observation_names: tuple[str, ...]
    discrete_actions: bool = False
    """Whether skills choose among the few different actions of the training data."""
    action_names: tuple[str, ...] = ()
    """By number, if the training data's actions were names."""
    warning: str = ""
    """Why the model should not be trusted. Empty if its verdict is good."""


class Estimator(ABC):
    """States are raw observations of shape (..., observation size), in any number. If the model's
    columns have names, they may also be a DataFrame or a dictionary. Bad ones raise ValueError.

    Thread-safe, and can be pickled to another process.
    """

    @abstractmethod
    def info(self) -> ModelInfo: ...

    def empowerment(self, states: States) -> Floats:
        """Ê of each state, in nats."""
        return self.query(states).empowerment

    @abstractmethod
    def query(self, states: States) -> Scores:
        """Ê of each state, and which of them are far outside the training data."""

    def stream(self, batches: Iterable[States]) -> Iterator[Scores]:
        """Scores each batch. One is drawn only after the previous result was taken."""
        return map(self.query, batches)

    def skill_actions(self, states: States, skills: ArrayLike) -> Floats:
        """The actions π(s, z), in the data's units. States and skill numbers broadcast."""
        rows, shape = self._rows(states)
        if not np.issubdtype(np.asarray(skills).dtype, np.integer):
            raise ValueError("skills must be whole numbers")
        index, chosen = np.broadcast_arrays(np.arange(len(rows)).reshape(shape), skills)
        actions = self._skill_actions(rows[index.ravel()], chosen.ravel())
        return actions.reshape(*index.shape, actions.shape[1])

    def empowerment_after(self, states: States, actions: ArrayLike, steps: int = 1) -> Floats:
        """The Ê to expect after each action, in nats. If the action is held for more `steps`, up
        to 16, it is the mean after each.

        Actions are (..., action size), and broadcast with the states. An action of one value needs
        no axis of its own if there is one for each state, or just one state.
        """
        rows, shape = self._rows(states)
        given = np.asarray(actions)
        bare = given.ndim == 0 or given.shape == shape or given.shape[-1] != 1
        if bare and self.info().action_size == 1:
            given = given[..., None]
        moves, move_shape = as_rows(given, "actions")
        state_index, move_index = np.broadcast_arrays(
            np.arange(len(rows)).reshape(shape), np.arange(len(moves)).reshape(move_shape)
        )
        pairs = rows[state_index.ravel()], moves[move_index.ravel()]
        values = self._empowerment_after(*pairs, _checked_steps(steps))
        return values.reshape(state_index.shape)

    def best_actions(self, states: States, steps: int | None = None) -> Floats:
        """The action for which `empowerment_after` is highest, as (..., action size).

        The default is 5 `steps`, since one seldom shows where a force leads. A table takes only 1.
        """
        rows, shape = self._rows(states)
        actions = self._best_actions(rows, 0 if steps is None else _checked_steps(steps))
        return actions.reshape(*shape, actions.shape[1])

    def close(self) -> None:  # noqa: B027
        """Ends the connection, if there is one."""

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(self, states: States) -> tuple[Floats, tuple[int, ...]]:
        if has_columns(states):
            states = by_names(states, self.info().observation_names)
        return as_rows(states, "states")

    @abstractmethod
    def _skill_actions(self, rows: Floats, skills: NDArray[np.integer[Any]]) -> Floats: ...

    @abstractmethod
    def _empowerment_after(self, rows: Floats, actions: Floats, steps: int) -> Floats: ...

    @abstractmethod
    def _best_actions(self, rows: Floats, steps: int) -> Floats: ...


def _checked_steps(steps: int) -> int:
    if not isinstance(steps, int | np.integer) or not 1 <= steps <= 16:
        raise ValueError(f"steps is {steps!r}; an action is held for 1 to 16")
    return int(steps)


def as_rows(values: Any, what: str) -> tuple[Floats, tuple[int, ...]]:
    """The values as a contiguous matrix, and their shape without the last axis."""
    with np.errstate(over="ignore"):
        array = np.asarray(values, dtype="<f4", order="C")
    if array.ndim == 0 or array.shape[-1] == 0:
        raise ValueError(f"{what} have shape {array.shape}; expected (..., size)")
    # Checked here too, since the model can only count rows within one chunk.
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{what}{where} is not a finite float32")
    return array.reshape(-1, array.shape[-1]), array.shape[:-1]
