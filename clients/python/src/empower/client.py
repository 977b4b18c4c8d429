"""NumPy in, NumPy out."""

import queue
import random
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from empower._wire import WORTH_RETRYING, Link, Method
from empower.estimator import (
    SEARCHED_STATES,
    EmpowerError,
    Estimator,
    Floats,
    ModelInfo,
    Scores,
    States,
)

_CHUNK_STATES = 8192
_CHUNK_VALUES = 1 << 21


class Client(Estimator):
    """A connection to an estimator.

    While the server is absent, loading or full, a request is tried again for up to `timeout`
    seconds, and then raises EmpowerError.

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
        self._after = Method(self._link, "QueryAfterActions")
        self._best = Method(self._link, "GetBestActions")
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

    def query(self, states: States) -> Scores:
        rows, shape = self._rows(states)
        return _as_scores(self._call_in_chunks(self._query, rows, lambda _: {}), shape)

    def stream(self, batches: Iterable[States]) -> Iterator[Scores]:
        """Scores each batch, of up to 65,536 states, over one call.

        A batch is drawn only after the previous result was taken, so it may depend on it. Once the
        server has been ready, the stream has no timeout and is not retried.
        """
        self.info()
        requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        replies = self._stream.call(iter(requests.get, None))
        try:
            for states in batches:
                rows, shape = self._rows(states)
                requests.put(self._stream.request(packed_states=_packed(rows)))
                yield _as_scores([next(replies)], shape)
        except grpc.RpcError as error:
            raise self._translate(error) from None
        finally:
            requests.put(None)
            replies.cancel()

    def close(self) -> None:
        self._link.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self.address, self.timeout, self.secrets)

    def _skill_actions(self, rows: Floats, skills: NDArray[np.integer[Any]]) -> Floats:
        return self._actions_in(
            self._call_in_chunks(self._actions, rows, lambda p: {"skills": skills[p].tolist()})
        )

    def _empowerment_after(self, rows: Floats, actions: Floats, steps: int) -> Floats:
        replies = self._call_in_chunks(
            self._after,
            rows,
            lambda p: {"actions": [{"values": a} for a in actions[p].tolist()], "steps": steps},
        )
        return np.concatenate([np.array(reply.empowerment, np.float32) for reply in replies])

    def _best_actions(self, rows: Floats, steps: int) -> Floats:
        replies = self._call_in_chunks(
            self._best, rows, lambda _: {"steps": steps}, SEARCHED_STATES
        )
        return self._actions_in(replies)

    def _actions_in(self, replies: list[Any]) -> Floats:
        actions = [list(action.values) for reply in replies for action in reply.actions]
        size = len(actions[0]) if actions else self.info().action_size
        return np.array(actions, np.float32).reshape(-1, size)

    def _call_in_chunks(
        self,
        method: Method,
        rows: NDArray[np.float32],
        fields: Callable[[slice], dict[str, Any]],
        most: int = _CHUNK_STATES,
    ) -> list[Any]:
        """Starts again if the server changes its model midway, so that one model answers all."""
        size = max(1, min(most, _CHUNK_VALUES // rows.shape[1]))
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
