"""The C++ library that the wheel brings; clients/native has the other side."""

import ctypes
import functools
import importlib
import itertools
import json
import os
import queue
import re
import sys
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from numpy.typing import NDArray

from empower.estimator import EmpowerError

_Pointer, _Text, _Count = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int64
_OnProgress = ctypes.CFUNCTYPE(None, _Text, _Count, _Count, _Text)
_SIGNATURES = {
    "Start": (None, []),
    "Call": (ctypes.c_int, [_Text, _Text, _Pointer, _Pointer, _Pointer, _Pointer]),
    "Reply": (_Pointer, [ctypes.c_size_t, _Pointer]),
    "Query": (ctypes.c_int, [_Pointer, _Pointer, _Count, _Count, _Count, _Pointer, _Pointer]),
    "FreeModel": (None, [_Pointer]),
    "NewStop": (_Pointer, []),
    "RequestStop": (None, [_Pointer]),
    "FreeStop": (None, [_Pointer]),
}
# By Abseil's status code.
_ERRORS = {5: FileNotFoundError, 6: FileExistsError, 7: PermissionError} | dict.fromkeys(
    (3, 9, 11, 15), ValueError
)


@functools.cache
def library() -> ctypes.CDLL:
    path = os.environ.get("EMPOWER_LIBRARY")
    if path is None:
        try:
            path = importlib.import_module("empower_bundle").LIBRARY
        except ImportError:
            raise ImportError(
                "this is empower's client alone. To train or load a model in Python, install the "
                "wheel that `./run wheel` builds"
            ) from None
    loaded = ctypes.CDLL(path)
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"Empower{name}")
        function.restype, function.argtypes = result, arguments
    loaded.EmpowerStart()
    return loaded


class Handle:
    """Owns a C++ Model."""

    def __init__(self, address: int) -> None:
        self.address = address
        weakref.finalize(self, library().EmpowerFreeModel, address).atexit = False


def in_python_terms(message: str) -> str:
    """Writes the command's flags as keywords."""

    def keyword(flag: re.Match[str]) -> str:
        return f"`{flag[1].replace('-', '_')}{'=' + flag[2] if flag[2] else ''}`"

    return re.sub(r"(?<!\S)--([a-z][a-z-]*)(?: (\d+))?", keyword, message)


def check(code: int) -> None:
    if code != 0:
        message = in_python_terms(next(_replies()).decode(errors="replace"))
        raise _ERRORS.get(code, EmpowerError)(message)


def call(
    method: str,
    request: dict[str, Any],
    model: Handle | None = None,
    stop: int | None = None,
    on_progress: Any = None,
) -> list[Any]:
    """The replies as bytes, and then the Handle of any model that was made.

    Arrays in the request must be contiguous.
    """
    made = _Pointer()
    text = json.dumps(request, default=_describe).encode()
    address = model.address if model else None
    check(
        library().EmpowerCall(method.encode(), text, address, stop, on_progress, ctypes.byref(made))
    )
    return [*_replies(), *([Handle(made.value)] if made.value else [])]


def call_watched(method: str, request: dict[str, Any], verbose: bool) -> list[Any]:
    """A long call, on another thread so that this one can show progress and take Ctrl-C."""
    events: queue.SimpleQueue[Any] = queue.SimpleQueue()
    on_progress = _OnProgress(lambda *event: events.put(event))
    stop = library().EmpowerNewStop()
    weakref.finalize(on_progress, library().EmpowerFreeStop, stop)
    result: Future[list[Any]] = Future()

    def work() -> None:
        try:
            result.set_result(call(method, request, None, stop, on_progress))
        except Exception as error:
            result.set_exception(error)
        events.put(None)

    worker = threading.Thread(target=work)
    worker.start()
    try:
        _show(iter(events.get, None), verbose)
    finally:
        library().EmpowerRequestStop(stop)
        worker.join()
    return result.result()


def progress_bar(label: str, total: int, verbose: bool) -> Any:
    from tqdm import tqdm  # As text, which needs no widgets in a notebook.

    form = "{desc:10}{bar:24} {percentage:3.0f}% in {elapsed}, {remaining} left{postfix}"
    return tqdm(desc=label, total=total, disable=not verbose, bar_format=form)


def _show(events: Iterator[tuple[bytes, int, int, bytes]], verbose: bool) -> None:
    for (label, total), group in itertools.groupby(events, lambda event: (event[0], event[2])):
        notes = ((done, note.decode(errors="replace")) for _, done, _, note in group)
        if total == 0:
            for _, note in notes:
                if verbose:
                    print(in_python_terms(note), file=sys.stderr)
            continue
        with progress_bar(label.decode(), total, verbose) as bar:
            for done, note in notes:
                bar.set_postfix_str(note, refresh=False)
                bar.update(done - bar.n)


def _replies() -> Iterator[bytes]:
    size = ctypes.c_size_t()
    for index in itertools.count():
        if not (address := library().EmpowerReply(index, ctypes.byref(size))):
            return
        yield ctypes.string_at(address, size.value)


def _describe(array: NDArray[Any]) -> dict[str, Any]:
    form = {"type": array.dtype.str, "shape": array.shape}
    return form | {"address": array.ctypes.data, "bytes": array.nbytes}
