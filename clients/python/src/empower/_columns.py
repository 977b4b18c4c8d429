"""DataFrames and dictionaries as named arrays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_table(value: Any) -> bool:
    """Whether it is a table of pandas, Polars or Arrow."""
    return hasattr(value, "columns")


def has_columns(value: Any) -> bool:
    return not isinstance(value, np.ndarray) and (is_table(value) or isinstance(value, Mapping))


def columns_of(table: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Vectors become a further axis, and records columns "name.part"."""
    if any(name is not None for name in getattr(getattr(table, "index", None), "names", ())):
        table = table.reset_index(allow_duplicates=False)
    names = list(getattr(table, "column_names", table.columns))
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"the table has the column {name!r} twice")
        column = table[name]
        parts = getattr(getattr(column, "dtype", None), "fields", None)  # Polars' records.
        values = column.to_list() if parts else np.asarray(column)
        yield from arrays_in(str(name), values, ".")


def arrays_in(name: str, value: Any, separator: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """Takes a dictionary, or a sequence of them, apart. Ragged values stay objects."""
    if isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 0:
        value = value.item()
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from arrays_in(f"{name}{separator}{key}", part, separator)
        return
    is_loose = isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object)
    if not is_loose or len(value) == 0:
        yield name, np.asarray(value)
    elif isinstance(first := next(iter(value)), Mapping):
        yield from arrays_in(name, {key: [row[key] for row in value] for key in first}, separator)
    else:
        yield name, _stacked(list(value))


def _stacked(rows: list[Any]) -> NDArray[Any]:
    """A row that is missing, as an episode's last action may be, becomes NaN."""
    missing = [row is None or type(row).__name__ == "NAType" or row is np.nan for row in rows]
    like = next((row for row, gap in zip(rows, missing, strict=True) if not gap), np.nan)
    filler = "" if isinstance(like, str) else np.full(np.shape(like), np.nan)
    try:
        return np.array([filler if gap else row for row, gap in zip(rows, missing, strict=True)])
    except ValueError:
        return np.fromiter(rows, object)


def by_names(states: Any, names: Sequence[str]) -> Any:
    """The columns `names`, such as "x" or "position[1]", side by side."""
    if not names:
        if is_table(states):
            return np.asarray(states)
        raise ValueError("the model's columns have no names, so states must be an array")
    if is_table(states):
        parts = dict(columns_of(states))
    else:
        parts = dict(item for key in states for item in arrays_in(str(key), states[key], "."))
    cells = [(name, None) if name in parts else _stem_and_index(name) for name in names]
    vectors = {}
    for stem in dict(cells):
        if stem not in parts:
            raise ValueError(f"the model needs a column {stem!r}")
        indices = [index for other, index in cells if other == stem and index is not None]
        vectors[stem] = _as_vectors(stem, parts[stem], max(indices, default=-1) + 1)
    # A single number may have an axis of its own.
    leading = min((part.shape[:-1] for part in vectors.values()), key=len)
    if len(vectors) > 1 and all(part.shape == (1, 1) for part in vectors.values()):
        leading = (1,) if is_table(states) else ()
    if any(part[..., 0].size != np.prod(leading) for part in vectors.values()):
        raise ValueError("the states' parts differ in length")
    return np.stack([vectors[stem][..., i or 0].reshape(leading) for stem, i in cells], -1)


def _stem_and_index(name: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"(.*)\[(\d+)\]", name)
    return (found[1], int(found[2])) if found else (name, None)


def _as_vectors(name: str, part: NDArray[Any], least_width: int) -> NDArray[Any]:
    """With as few of its last axes joined as give that width. A width of 0 is for a number."""
    if least_width == 0:
        return part if part.ndim > 1 and part.shape[-1] == 1 else part[..., None]
    for first in reversed(range(part.ndim)):
        if (width := int(np.prod(part.shape[first:]))) >= least_width:
            return part.reshape(*part.shape[:first], width)
    raise ValueError(
        f"{name!r} has shape {part.shape}, but the model needs {least_width} values of it"
    )
