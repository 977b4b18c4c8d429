"""`run --deterministic` beside the services: the time of a run, and its learning curve."""

import csv
import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from cluster import ANT
from measure import cost_of, row, table

MODES = {"Services": [], "Deterministic": ["--deterministic"]}
SETTINGS = [
    "estimator.updates=2000",
    "estimator.behaviour_updates=1000",
    "run.offline_updates=2000",
    "run.evaluations=2",
    "run.evaluation_episodes=40",
    "run.final_episodes=40",
]


def curve(run: Path) -> list[float]:
    rows = csv.DictReader((run / "metrics.csv").read_text().splitlines())
    return [float(each["success"]) for each in rows if each["success"]]


def mean_and_error(values: list[float]) -> str:
    return f"{np.mean(values):.2f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.2f}"


def main(program: str, folder: Path) -> None:
    first_seed = int(os.environ.get("EMPOWER_BENCH_SEED", "11"))
    table("World", "Mode", "Seconds", "CPU seconds", "Success offline", "Halfway", "At the end")
    for env, episodes, steps, seeds in ((ANT, 150, 50_000, 5), ("cube-single", 20, 20_000, 2)):
        data, model = folder / f"{env}.npz", folder / f"{env}.safetensors"
        cost_of(program, "collect", "--env", env, "--episodes", episodes, "--out", data)
        inputs = ["--env", env, "--data", data, "--set", *SETTINGS]
        cost_of(program, "train", *inputs, "--out", model)
        costs, curves = defaultdict(list), defaultdict(list)
        for seed in range(first_seed, first_seed + seeds):
            for mode, flags in MODES.items():
                run = folder / f"{env}-{mode}-{seed}"
                where = ["--model", model, "--steps", steps, "--seed", seed, "--out", run]
                cost = cost_of(program, "run", *inputs, *where, *flags)
                costs[mode].append((cost.seconds, cost.cpu_seconds))
                curves[mode].append(curve(run))
        for mode in MODES:
            seconds = (f"{each:.0f}" for each in np.median(costs[mode], axis=0))
            successes = (mean_and_error(list(each)) for each in zip(*curves[mode], strict=True))
            row(env, mode, *seconds, *successes)
