"""An estimator in this process."""

import html
import json
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from empower import _native
from empower.estimator import SEARCHED_STATES, Estimator, Floats, ModelInfo, Scores, States
from empower.picture import Picture

Columns = str | Sequence[int | str]
_CHUNK_STATES = 8192  # Ctrl-C is heeded between chunks.


class Model(Estimator):
    """What `train` and `load` return. It goes wherever a Client goes, and needs no server."""

    def __init__(self, handle: _native.Handle, sample: bytes = b"") -> None:
        self._handle = handle
        fields, summary = self._call("describe")
        self._summary = _native.in_python_terms(summary.decode().rstrip())
        info = json.loads(fields)
        info |= {key: np.array(info[key], "f4") for key in ("observation_low", "observation_high")}
        info |= {key: tuple(info[key]) for key in ("observation_names", "action_names")}
        self._info = ModelInfo(**info)
        # Some of the training states, for maps. They are not saved with the model.
        self._sample = np.frombuffer(sample, np.float32).reshape(-1, self._info.observation_size)

    def info(self) -> ModelInfo:
        return self._info

    def empowerment(self, states: States) -> Floats:
        rows, shape = self._rows(states)
        return self._score(rows, None).reshape(shape)

    def query(self, states: States) -> Scores:
        rows, shape = self._rows(states)
        outside = np.empty(len(rows), np.bool_)
        values = self._score(rows, outside)
        return Scores(values.reshape(shape), outside.reshape(shape), self._info.model_id)

    def map(self, states: States | None = None, columns: Columns = "") -> Picture:
        """Ê over two columns, by name or number. A model from `load` needs `states`."""
        if states is None and len(self._sample) == 0:
            raise ValueError("a model that was loaded has no states of its own; pass some")
        rows = self._sample if states is None else self._rows(states)[0]
        return Picture(*self._call("map", states=rows, columns=as_list(columns)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `empower train` would. It replaces only another model."""
        self._call("save", path=os.path.expanduser(path))

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        picture = self.map()._repr_html_() if len(self._sample) > 0 else ""
        return f'<pre style="white-space: pre-wrap">{html.escape(self._summary)}</pre>{picture}'

    def __reduce__(self) -> tuple[Any, ...]:
        return _decode, (self._call("encode")[0], self._sample.tobytes())

    def __deepcopy__(self, _: object) -> "Model":
        return self  # It never changes.

    def _call(self, method: str, **request: Any) -> list[Any]:
        return _native.call(method, request, self._handle)

    def _score(self, rows: Floats, outside: NDArray[np.bool_] | None) -> Floats:
        values = np.empty(len(rows), np.float32)
        for first in range(0, max(len(rows), 1), _CHUNK_STATES):
            part = rows[first : first + _CHUNK_STATES]
            flags = None if outside is None else outside[first:].ctypes.data
            _native.check(
                _native.library().EmpowerQuery(
                    self._handle.address,
                    part.ctypes.data,
                    *part.shape,
                    first,
                    values[first:].ctypes.data,
                    flags,
                )
            )
        return values

    def _in_chunks(
        self,
        method: str,
        rows: Floats,
        more: Callable[[slice], dict[str, Any]],
        size: int = _CHUNK_STATES,
    ) -> Floats:
        parts = (slice(n, n + size) for n in range(0, max(len(rows), 1), size))
        replies = (self._call(method, states=rows[p], **more(p))[0] for p in parts)
        return np.concatenate([np.frombuffer(reply, np.float32) for reply in replies])

    def _skill_actions(self, rows: Floats, skills: NDArray[np.integer[Any]]) -> Floats:
        actions = self._in_chunks("skill_actions", rows, lambda p: {"skills": skills[p].tolist()})
        return actions.reshape(-1, self._info.action_size)

    def _empowerment_after(self, rows: Floats, actions: Floats, steps: int) -> Floats:
        return self._in_chunks(
            "empowerment_after", rows, lambda p: {"actions": actions[p], "steps": steps}
        )

    def _best_actions(self, rows: Floats, steps: int) -> Floats:
        actions = self._in_chunks("best_actions", rows, lambda _: {"steps": steps}, SEARCHED_STATES)
        return actions.reshape(-1, self._info.action_size)


def load(path: str | os.PathLike[str], device: str = "auto") -> Model:
    """Opens a file from `Model.save` or from `empower train`."""
    return Model(*_native.call("load", {"path": os.path.expanduser(path), "device": device}))


def as_list(columns: Any) -> str:
    """Columns in the form that the command's flags take."""
    return columns if isinstance(columns, str) else ",".join(map(str, np.ravel(columns)))


def _decode(file: bytes, sample: bytes) -> Model:
    return Model(_native.call("decode", {"file": np.frombuffer(file, np.uint8)})[0], sample)
