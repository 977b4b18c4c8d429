"""From a log in any form to a Model. The C++ readers judge it; this only hands it over."""

import os
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from empower import _native
from empower._columns import arrays_in, columns_of, is_table
from empower.model import Columns, Model, as_list

_Arrays = dict[str, NDArray[Any]]


def train(
    data: Any = None,
    *,
    observations: Any = None,
    actions: Any = None,
    terminals: Any = None,
    timeouts: Any = None,
    episode_ids: Any = None,
    clock: Any = None,
    ends: Any = None,
    envs: int = 0,
    unbroken: bool = False,
    autoreset: Literal["auto", "next-step", "same-step"] = "auto",
    logged_action: Literal["auto", "next", "previous"] = "auto",
    jumps: Literal["auto", "cut", "keep"] = "auto",
    future: Columns = "",
    env: str = "",
    steps: int | None = None,
    seed: int = 0,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    preset: Literal["fast", "paper"] = "fast",
    config: str | os.PathLike[str] = "",
    verbose: bool = True,
    **more: Any,
) -> Model:
    """Estimates empowerment from a log, as `empower train` does.

    `data` is a path, a pattern, several paths, a DataFrame, a dictionary of arrays or a Minari
    dataset. The keywords are then the command's flags: `observations=["x", "y"]` names columns, and
    `terminals="timeout"` says what terminals mean.

    Without `data`, the keywords from `observations` to `ends` are the log's arrays, and so is any
    other that a file may have, such as `next_observations` or `rewards`.

    A further keyword with a single value is an estimator setting, such as `skills=20`.
    A bad verdict is a warning. Ctrl-C stops the training.
    """
    reading: dict[str, Any] = {"envs": int(envs), "unbroken": bool(unbroken)}
    reading |= {"autoreset": autoreset, "logged_action": logged_action, "jumps": jumps}
    named = {"observations": observations, "actions": actions, "terminals": terminals}
    named |= {"episodes": episode_ids, "clock": clock, "ends": ends}
    given = {}
    for key, value in named.items():
        if isinstance(value, str) or (data is not None and _lists_columns(value)):
            reading[key] = as_list(value)
        elif value is not None:
            given[key] = value
    reading |= {key: key for key in ("clock", "ends") if key in given}
    more = {
        key: value for key, value in (more | {"timeouts": timeouts}).items() if value is not None
    }
    settings = {key: value for key, value in more.items() if np.isscalar(value)}
    given |= {key: value for key, value in more.items() if key not in settings}
    if steps is not None:
        settings["updates"] = steps
    if data is not None and given:
        raise TypeError(f"give either data or arrays such as {next(iter(given))}, not both")
    if not 0 <= seed < 2**32:
        raise ValueError(f"seed is {seed}; it must be from 0 to {2**32 - 1}")

    assignments = [
        f"estimator.{key.removeprefix('estimator.')}={v!s}" for key, v in settings.items()
    ]
    request = {
        **(_source_of(data) if data is not None else _keyword_source(given)),
        "reading": reading,
        "future": as_list(future),
        "env": env,
        "seed": int(seed),
        "device": device,
        "settings": {"preset": preset, "config": os.fspath(config), "assignments": assignments},
    }
    sample, handle = _native.call_watched("train", request, verbose)
    model = Model(handle, sample)
    if problems := model.info().warning:
        warnings.warn(f"Do not trust this model. {_native.in_python_terms(problems)}", stacklevel=2)
    return model


def _lists_columns(value: Any) -> bool:
    return isinstance(value, int | list | tuple | range)


def _keyword_source(given: dict[str, Any]) -> dict[str, Any]:
    if not given.keys() >= {"observations", "actions"}:
        raise TypeError("give data, or both observations and actions")
    return _in_memory(_arrays_of(given), keywords=sorted(given.keys() - {"clock", "ends"}))


def _source_of(data: Any) -> dict[str, Any]:
    if isinstance(data, str | os.PathLike):
        data = [data]
    if is_table(data):
        return _in_memory({name: _as_column(c) for name, c in columns_of(data)}, is_table=True)
    if isinstance(data, Mapping):
        return _in_memory(_arrays_of(data))
    if hasattr(data, "iterate_episodes"):
        return _minari_source(data)
    paths = list(data)
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(
            "data must be paths, a DataFrame, a dictionary of arrays or a Minari dataset; "
            "pass arrays as observations= and actions="
        )
    # A listing of a folder comes in any order, and the order decides the model.
    ordered = paths if isinstance(data, list | tuple) else sorted(paths)
    return {"data": [os.path.expanduser(path) for path in ordered]}


def _minari_source(dataset: Any) -> dict[str, Any]:
    folder = os.fspath(dataset.storage.data_path)
    if len(dataset) == dataset.storage.total_episodes:
        return {"data": [folder]}

    def as_stored(part: Any) -> Any:
        if isinstance(part, tuple):
            part = {f"_index_{i}": each for i, each in enumerate(part)}
        return {k: as_stored(v) for k, v in part.items()} if isinstance(part, dict) else part

    fields = ("observations", "actions", "rewards", "terminations", "truncations")
    episodes = {
        f"episode_{episode.id}": {field: as_stored(getattr(episode, field)) for field in fields}
        for episode in dataset.iterate_episodes()
    }
    # By this name the reader finds the dataset's metadata.json.
    return _in_memory(_arrays_of(episodes), name=os.path.join(folder, ""))


def _arrays_of(arrays: Mapping[Any, Any]) -> _Arrays:
    """Episode ids that are text are numbered."""
    found = dict(item for key in arrays for item in arrays_in(str(key), arrays[key], "/"))
    for key, array in found.items():
        if array.dtype.kind in "US" and key == "episodes":
            found[key] = np.unique(array, return_inverse=True)[1].reshape(array.shape)
        elif array.dtype.kind in "US" and key == "actions":
            raise ValueError("actions that are names need a table; pass the log as a DataFrame")
        elif array.dtype == object and "/" not in key and key.startswith(("obs", "act")):
            raise ValueError(
                f"{key} are not numbers in rows of one length. Join episodes of different lengths "
                "end to end, and pass episode_ids"
            )
    return found


def _as_column(column: NDArray[Any]) -> NDArray[Any]:
    """In one of the four types that a table in memory may have."""
    kind = column.dtype.kind
    if kind == "S" or column.ndim > 3:  # Pictures are left out by their shape alone.
        return np.empty((len(column), 1, 1, 1))
    if kind in "biu":
        return column.astype(np.int64)
    if kind == "f":
        return column if column.dtype == "<f4" else column.astype(np.float64, copy=False)
    if kind == "m":
        return column / np.timedelta64(1, "s")  # type: ignore[no-any-return]
    return np.array([str(cell).encode() for cell in column], "S")


def _in_memory(arrays: _Arrays, name: str = "the data", **fields: Any) -> dict[str, Any]:
    contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
    return {
        "memory": {"name": name, "arrays": contiguous, "is_table": False, "keywords": []} | fields
    }
