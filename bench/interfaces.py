"""Times the command line and the Python client: python bench/interfaces.py PROGRAM [--large]"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from empower import Client

PROGRAM = str(Path(sys.argv[1]).resolve())
SIZES = (1, 64, 10_000)


def command(label: str, *arguments: object, rows: int = 0) -> None:
    """Prints the time and peak memory of one run."""
    # Through a fresh, small parent, since a child's peak starts from that of its parent.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    kibibytes = subprocess.check_output(
        [sys.executable, "-Sc", measure, PROGRAM, *map(str, arguments)]
    )
    seconds = time.perf_counter() - start
    rate = f"{rows / seconds:12,.0f} rows/s" if rows else ""
    print(f"{label:36}{seconds:8.2f} s {int(kibibytes) / 1024:6.0f} MiB{rate}", flush=True)


def calls(label: str, call: Callable[[], object], rows: int, callers: int = 1) -> None:
    """Prints the latency and throughput over two seconds."""

    def repeat(_: int) -> list[float]:
        times: list[float] = []
        while (before := time.perf_counter()) < start + 2:
            call()
            times.append(time.perf_counter() - before)
        return times

    call()
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        times = np.concatenate(list(pool.map(repeat, range(callers))))
    rate = len(times) * rows / (time.perf_counter() - start)
    median, tail = np.percentile(times * 1000, [50, 99])
    print(f"{label:36}{median:8.2f} ms, p99 {tail:7.2f} ms{rate:10,.0f} states/s", flush=True)


def time_loading(folder: Path, data: dict[str, NDArray[np.float32]]) -> None:
    arrays = {key: np.concatenate([value] * 10) for key, value in data.items()}
    rows = len(arrays["actions"])
    np.savez(folder / "d.npz", allow_pickle=False, **arrays)
    with h5py.File(folder / "d.hdf5", "w") as file:
        file.update(arrays)
    header = [*(f"obs_{i}" for i in range(29)), *(f"action_{i}" for i in range(8)), "done"]
    table = np.column_stack(list(arrays.values()))
    np.savetxt(folder / "d.csv", table, "%.9g", ",", header=",".join(header), comments="")
    for name in ("d.npz", "d.hdf5", "d.csv"):
        command(f"inspect {name}, {rows} rows", "inspect", folder / name, rows=rows)
    start = time.perf_counter()
    np.loadtxt(folder / "d.csv", delimiter=",", skiprows=1)
    print(f"{'numpy.loadtxt on the same CSV':36}{time.perf_counter() - start:8.2f} s")


def main(folder: Path) -> None:
    ant, model = folder / "ant.npz", folder / "model.safetensors"
    command(
        "collect 30 ant episodes", "collect", "--env=antmaze-medium", "--episodes=30", "--out", ant
    )
    command(
        "train 1000 updates",
        "train",
        "--env=antmaze-medium",
        "--steps=1000",
        "--data",
        ant,
        "--out",
        model,
    )
    command("map", "map", "--model", model, "--data", ant, "--out", folder / "map.png")
    data = {key: np.load(ant)[key] for key in ("observations", "actions", "terminals")}
    time_loading(folder, data)

    for size in (*SIZES, 10_000_000 if "--large" in sys.argv else 200_000):
        np.save(folder / "s.npy", np.resize(data["observations"], (size, 29)))
        command(f"score {size}", "score", "--model", model, "--states", folder / "s.npy", rows=size)

    serve = [PROGRAM, "serve", "estimator", "--model", str(model), "--listen=127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            client = Client(json.loads(server.stdout.readline())["grpc"])
            for size in SIZES:
                calls(
                    f"Python query {size}", partial(client.query, data["observations"][:size]), size
                )
            calls(
                "Python query 1, from 16 threads",
                partial(client.query, data["observations"][0]),
                1,
                16,
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
