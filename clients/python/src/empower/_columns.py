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
    widths: dict[str, int] = {}
    for name in names:
        stem = name if name in parts else re.sub(r"\[\d+\]$", "", name)
        if stem not in parts:
            raise ValueError(f"the model needs a column {stem!r}")
        widths[stem] = widths.get(stem, 0) + 1
    rows = {parts[stem].size / width for stem, width in widths.items()}
    if len(rows) > 1 or not next(iter(rows)).is_integer():
        raise ValueError(f"the states' parts do not have these widths: {widths}")
    joined = np.hstack([parts[stem].reshape(-1, width) for stem, width in widths.items()])
    widest = max(widths, key=lambda stem: widths[stem])
    shape = parts[widest].shape
    leading = next(shape[:n] for n in range(len(shape) + 1) if np.prod(shape[:n]) == len(joined))
    return joined.reshape(*((len(joined),) if is_table(states) else leading), len(names))
