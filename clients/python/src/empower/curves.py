"""Copies a run's metrics.csv to TensorBoard's format, which `wandb sync` also reads."""

import argparse
import csv
import time
from collections.abc import Iterator
from pathlib import Path

from tensorboard.summary import Writer

_CHARTS = ("success", "env_steps", "updates", "seconds")


def _points(metrics: Path, axis: str) -> Iterator[tuple[int, str, int, float]]:
    """The update, tag, step and value of each cell."""
    with metrics.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            for name, text in row.items():
                if text and name != axis:
                    tag = f"{'charts' if name in _CHARTS else 'losses'}/{name}"
                    yield int(row["updates"]), tag, int(row[axis]), float(text)


def export(run: Path, logdir: Path, axis: str = "updates", follow: bool = False) -> None:
    """Writes each point once. With `follow` it goes on until the run is finished."""
    metrics = run / "metrics.csv"
    if not follow and not metrics.exists():
        raise FileNotFoundError(f"{metrics} does not exist")
    writer = Writer(str(logdir))
    written: set[tuple[int, str]] = set()
    while True:
        last = not follow or (run / "summary.json").exists()
        # An evaluation's result arrives late, in a row that was there before.
        for update, tag, step, value in _points(metrics, axis) if metrics.exists() else ():
            if (update, tag) not in written:
                written.add((update, tag))
                writer.add_scalar(tag, value, step)
        writer.flush()
        if last:
            return
        time.sleep(2)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m empower.curves", description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of a run")
    parser.add_argument("--logdir", type=Path, help="default: RUN/tensorboard")
    parser.add_argument("--axis", choices=("updates", "env_steps"), default="updates")
    parser.add_argument("--follow", action="store_true", help="go on until the run is finished")
    flags = parser.parse_args()
    try:
        export(flags.run, flags.logdir or flags.run / "tensorboard", flags.axis, flags.follow)
    except OSError as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
