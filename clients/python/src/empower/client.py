"""NumPy in, NumPy out."""

import queue
import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import ArrayLike, NDArray

from empower._wire import WORTH_RETRYING, Link, Method

_CHUNK_STATES = 8192
_CHUNK_VALUES = 1 << 21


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


class Client:
    """A connection to an estimator. Thread-safe, and can be pickled to another process.

    States are raw observations of shape (..., observation size), in any number. Bad ones raise
    ValueError. While the server is absent, loading or full, a request is tried again for up to
    `timeout` seconds, and then raises EmpowerError.

    `secrets` is a folder with the server's ca.crt and query.token, if it uses TLS. Calls are spread
    over all the addresses that its name has.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        timeout: float = 30.0,
        secrets: str | Path | None = None,
    ) -> None:
        self.address = address
        self.timeout = timeout
        self.secrets = None if secrets is None else Path(secrets).expanduser().absolute()
        self._link = Link(address, self.secrets)
        self._query = Method(self._link, "Query")
        self._stream = Method(self._link, "StreamQuery")
        self._actions = Method(self._link, "GetSkillActions")
        self._info = Method(self._link, "GetModelInfo")

    def info(self) -> ModelInfo:
        reply = self._call(self._info)
        return ModelInfo(
            model_id=reply.model_id,
            observation_size=reply.observation_size,
            action_size=reply.action_size,
            skills=reply.skills,
            mean_empowerment=reply.mean_empowerment,
            observation_low=np.array(reply.observation_low, np.float32),
            observation_high=np.array(reply.observation_high, np.float32),
            observation_names=tuple(reply.observation_names),
            discrete_actions=reply.discrete_actions,
            action_names=tuple(reply.action_names),
            warning=reply.warning,
        )

    def empowerment(self, states: ArrayLike) -> NDArray[np.float32]:
        """Ê of each state, in nats."""
        return self.query(states).empowerment

    def query(self, states: ArrayLike) -> Scores:
        """Ê of each state, and which of them are far outside the training data."""
        rows, shape = _as_rows(states)
        return _as_scores(self._call_in_chunks(self._query, rows, lambda _: {}), shape)

    def skill_actions(self, states: ArrayLike, skills: ArrayLike) -> NDArray[np.float32]:
        """The actions π(s, z), in the data's units. States and skill numbers broadcast."""
        rows, shape = _as_rows(states)
        if not np.issubdtype(np.asarray(skills).dtype, np.integer):
            raise ValueError("skills must be whole numbers")
        index, chosen = np.broadcast_arrays(np.arange(len(rows)).reshape(shape), skills)
        flat = chosen.ravel()
        replies = self._call_in_chunks(
            self._actions, rows[index.ravel()], lambda part: {"skills": flat[part].tolist()}
        )
        actions = [list(action.values) for reply in replies for action in reply.actions]
        size = len(actions[0]) if actions else self.info().action_size
        return np.array(actions, np.float32).reshape(*index.shape, size)

    def stream(self, batches: Iterable[ArrayLike]) -> Iterator[Scores]:
        """Scores each batch, of up to 65,536 states, over one call.

        A batch is drawn only after the previous result was taken, so it may depend on it. Once the
        server has been ready, the stream has no timeout and is not retried.
        """
        self.info()
        requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        replies = self._stream.call(iter(requests.get, None))
        try:
            for states in batches:
                rows, shape = _as_rows(states)
                requests.put(self._stream.request(packed_states=_packed(rows)))
                yield _as_scores([next(replies)], shape)
        except grpc.RpcError as error:
            raise self._translate(error) from None
        finally:
            requests.put(None)
            replies.cancel()

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self.address, self.timeout, self.secrets)

    def _call_in_chunks(
        self, method: Method, rows: NDArray[np.float32], fields: Callable[[slice], dict[str, Any]]
    ) -> list[Any]:
        """Starts again if the server changes its model midway, so that one model answers all."""
        size = max(1, min(_CHUNK_STATES, _CHUNK_VALUES // rows.shape[1]))
        parts = [slice(first, first + size) for first in range(0, max(len(rows), 1), size)]
        for _ in range(3):
            replies = [
                self._call(method, packed_states=_packed(rows[p]), **fields(p)) for p in parts
            ]
            if len({reply.model_id for reply in replies}) == 1:
                return replies
        raise EmpowerError(f"the estimator at {self.address} keeps changing its model")

    def _call(self, method: Method, **fields: Any) -> Any:
        request = method.request(**fields)
        deadline = time.monotonic() + self.timeout
        pause = 0.01
        while True:
            try:
                return method.call(request, timeout=deadline - time.monotonic())
            except grpc.RpcError as error:
                self._link.note_failure(error)
                if error.code() not in WORTH_RETRYING or time.monotonic() + 2 * pause > deadline:
                    raise self._translate(error) from None
            # Its own generator, so that retries leave a seeded experiment's draws alone.
            time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
            pause = min(2 * pause, 0.5)

    def _translate(self, error: Any) -> Exception:
        if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
            return ValueError(error.details())
        message = f"the estimator at {self.address}: {error.code().name}: {error.details()}"
        return EmpowerError(message, error.code())


def _as_rows(states: ArrayLike) -> tuple[NDArray[np.float32], tuple[int, ...]]:
    """The states as a matrix, and their shape without the last axis."""
    with np.errstate(over="ignore"):
        array = np.asarray(states, dtype="<f4")
    if array.ndim == 0 or array.shape[-1] == 0:
        raise ValueError(f"states have shape {array.shape}; expected (..., observation size)")
    rows = array.reshape(-1, array.shape[-1])
    # Checked here too, since the server can only count rows within one chunk.
    if not np.isfinite(rows).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"states{where} is not a finite float32")
    return rows, array.shape[:-1]


def _packed(rows: NDArray[np.float32]) -> dict[str, Any]:
    return {"width": rows.shape[1], "values": rows.tobytes()}


def _as_scores(replies: list[Any], shape: tuple[int, ...]) -> Scores:
    def joined(field: str, dtype: type[Any]) -> NDArray[Any]:
        parts = [np.array(getattr(reply, field), dtype) for reply in replies]
        return np.concatenate(parts).reshape(shape)

    return Scores(
        joined("empowerment", np.float32),
        joined("out_of_distribution", np.bool_),
        replies[0].model_id,
    )
