"""The commands around the inner loops, at the demo's size and at ten times that."""

import time
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pyarrow.csv
import pyarrow.parquet

from cluster import ANT, Cluster, until
from measure import cost_of, in_process, row, table


def write_forms(source: Path, folder: Path, copies: int) -> None:
    with np.load(source) as file:
        arrays = {key: file[key] for key in ("observations", "actions", "terminals")}
    header = [*(f"obs_{i}" for i in range(29)), *(f"action_{i}" for i in range(8)), "done"]
    np.savetxt(folder / "d.csv", np.column_stack(list(arrays.values())), "%.9g", ",")
    (folder / "d.csv").write_text(",".join(header) + "\n" + (folder / "d.csv").read_text() * copies)
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(folder / "d.csv"), folder / "d.parquet")
    arrays = {key: np.concatenate([value] * copies) for key, value in arrays.items()}
    np.savez(folder / "d.npz", allow_pickle=False, **arrays)
    with h5py.File(folder / "d.hdf5", "w") as file:
        file.update(arrays)


def timed(call: Callable[[], object]) -> str:
    start = time.perf_counter()
    call()
    return f"{time.perf_counter() - start:.2f} s"


def reading(program: str, folder: Path, scale: int) -> dict[str, object]:
    with Cluster(program, folder, env=ANT) as cluster:
        write_forms(cluster.data, folder, 60 * scale)
    csv = folder / "d.csv"
    costs: dict[str, object] = {
        f"`inspect` on .{form}": cost_of(program, "inspect", folder / f"d.{form}")
        for form in ("npz", "hdf5", "parquet", "csv")
    }
    return costs | {
        "`numpy.loadtxt` on that CSV": timed(lambda: np.loadtxt(csv, delimiter=",", skiprows=1)),
        "`pyarrow.csv.read_csv`": timed(lambda: pyarrow.csv.read_csv(csv)),
    }


def stages(program: str, folder: Path, scale: int) -> dict[str, object]:
    costs: dict[str, object] = {}
    with Cluster(program, folder, env=ANT) as cluster:
        write_forms(cluster.data, folder, 60 * scale)
        cluster.data = folder / "d.npz"
        data, model = f"--data={cluster.data}", f"--model={cluster.model}"
        costs["`train`, all but its updates"] = cost_of(
            program, "train", cluster.env, data, "--steps=1", f"--out={cluster.model}"
        )
        costs["`map`"] = cost_of(program, "map", data, model, f"--out={folder}/map.png")
        costs["`score`"] = cost_of(program, "score", f"--states={cluster.data}", model)

        cluster.settings = []
        replay = cluster.replay(cluster.serve("estimator", model).address)

        def await_replay(starts: int) -> None:
            until("replay", lambda: replay.log.read_text().count("offline and") == starts, 900)

        def restart_replay() -> None:
            replay.start()
            await_replay(2)

        costs["Replay's first start, which scores the data"] = timed(lambda: await_replay(1))
        replay.kill()
        costs["Its later starts"] = timed(restart_replay)
    return costs


def at_both_sizes(costs: Callable[..., dict[str, object]], program: str, folder: Path) -> None:
    usual, tenfold = (costs(program, folder / str(scale), scale) for scale in (1, 10))
    table("", "300,000 rows", "3,000,000 rows")
    row("Start-up alone", cost_of(program, "--version"), "")
    for name, cost in usual.items():
        row(name, cost, tenfold[name])


def main(program: str, folder: Path) -> None:
    at_both_sizes(stages, program, folder)

    table("", "Usual", "Tenfold")
    saving = in_process(program, "Saving")
    for label, name in (
        ("A learner's checkpoint", "SavingCheckpoint"),
        ("The report", "SavingReport"),
    ):
        row(label, *(f"{saving[f'{name}/{scale}']['real_time']:.0f} ms" for scale in (1, 10)))
