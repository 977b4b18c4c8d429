"""Holds Ê against known answers and roll-outs: the figures of docs/estimate.md.

Each case prints its figures as one line of JSON. The seed also picks each world's shape and units,
and seed 1 is the one that the defaults were tuned on. Repeating a command resumes it.
"""

import argparse
import json
import runpy
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from empower import Client

import known_worlds
from known_worlds import DISCOUNT, Array, World

Figures = dict[str, Any]
REPEATS = 4


@dataclass
class Trial:
    """One case with one seed and one model."""

    program: str
    stem: Path
    seed: int
    flags: list[str]
    label: str

    def __post_init__(self) -> None:
        self.data = self.stem.with_suffix(".npz")
        self.model = self.stem.with_suffix(f".{self.label}.safetensors")

    def run(self, *arguments: object) -> str:
        command = [self.program, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(result.stderr)
        return result.stdout

    def json(self, *arguments: object) -> Figures:
        return dict(json.loads(self.run(*arguments, "--json")))

    def collect(self, env: str, kind: str, episodes: int) -> None:
        where = [f"--env={env}", f"--kind={kind}", f"--episodes={episodes}"]
        self.run("collect", *where, "--seed", self.seed, "--out", self.data)

    def train(self, *flags: str) -> Figures:
        files = ["--data", self.data, "--out", self.model]
        result = self.json("train", *files, "--seed", self.seed, *self.flags, *flags)
        return {key: result[key] for key in ("mean_empowerment", "prediction", "drift", "trusted")}

    def score(self, states: Array) -> Array:
        path = self.model.with_suffix(".npy")
        np.save(path, states)
        return np.array(self.run("score", "--model", self.model, "--states", path).split()[1:], "f")

    def record(self, env: str) -> dict[str, Array]:
        if not self.data.exists():
            example = runpy.run_path(
                str(Path(__file__).parents[1] / "examples/record_gymnasium.py")
            )
            example["record"](env, 200_000, self.seed, self.data)
        return dict(np.load(self.data))


def rank_correlation(a: Array, b: Array) -> float:
    def ranks(values: Array) -> Array:
        return np.asarray(np.sign(values[:, None].round(5) - values.round(5)).sum(1))

    return float(np.corrcoef(ranks(a), ranks(b))[0, 1])


def known(
    make: Callable[[np.random.Generator, bool], World], *flags: str
) -> Callable[..., Figures]:
    """`make` takes whether to give the world another shape than the one that was tuned on."""

    def case(trial: Trial) -> Figures:
        rng = np.random.default_rng(trial.seed)
        world = make(rng, trial.seed != 1)
        if trial.seed != 1 and "all" not in world.groups:
            world = world.rescaled(rng)
        np.savez(trial.data, allow_pickle=False, **world.log)
        figures = trial.train(*flags)
        for name, states in world.groups.items():
            values, truth = trial.score(states), world.truth.get(name)
            if truth is None:
                figures[name] = values.mean()
            elif len(np.unique(truth)) < 10:
                figures["truth"] = np.unique(truth)
                figures[name] = [values[truth == level].mean() for level in np.unique(truth)]
                figures["largest_error"] = np.abs(values - truth).max()
            else:
                figures |= {"truth": truth.mean(), name: values.mean()}
                figures["rank_correlation"] = rank_correlation(values, truth)
        return figures

    return case


def falling(env: str, trial: Trial) -> Figures:
    log = trial.record(env)
    figures = trial.train()
    ends = np.flatnonzero(log["terminals"] | log["timeouts"])
    figures["start"] = trial.score(log["observations"][ends[:2000] + 1]).mean()
    figures["fallen"] = trial.score(log["next_observations"][log["terminals"]][:2000]).mean()
    rows = np.random.default_rng(0).integers(ends[-1], size=6000)
    end = ends[np.searchsorted(ends, rows)]
    soon = log["terminals"][end] & (end - rows < 20)
    values = trial.score(log["observations"][rows])
    return figures | {"auc": (values[soon, None] < values[~soon]).mean()}


def cell_shares(model: Path) -> Callable[[Array], Array]:
    """Reads a model's cells from its file, for one whose future is the whole state."""
    raw = model.read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:start])
    offset, factor, centres, sharpness = (
        np.frombuffer(raw[start:][slice(*entry["data_offsets"])], "<f4").reshape(entry["shape"])
        for entry in map(
            header.get, ["input.offset", "input.factor", "cells.centres", "cells.sharpness"]
        )
    )

    def shares(states: Array) -> Array:
        gaps = ((((states - offset) * factor)[..., None, :] - centres) ** 2).sum(-1)
        weights = np.exp(-sharpness * (gaps - gaps.min(-1, keepdims=True)))
        return np.asarray(weights / weights.sum(-1, keepdims=True))

    return shares


def information(visits: Array) -> Array:
    """Between skill and cell, for visits [..., skills, cells]."""
    futures = (visits / visits.sum(-1, keepdims=True)).clip(1e-20)
    gains = futures * np.log(futures / futures.mean(-2, keepdims=True))
    return np.asarray(gains.sum(-1).mean(-1))


def pendulum(trial: Trial) -> Figures:
    """Rolls the skills out in Gymnasium's equations, with the repeats and the noise of `check`."""
    starts = trial.record("Pendulum-v1")["observations"][::2500]
    figures = trial.train()
    if trial.label != "cells":
        return figures
    shares = cell_shares(trial.model)
    command = [
        trial.program,
        "serve",
        "estimator",
        f"--model={trial.model}",
        "--listen=127.0.0.1:0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        try:
            client = Client(json.loads(server.stdout.readline())["grpc"])
            skills = np.arange(client.info().skills)
            states = np.tile(starts[:, None], (REPEATS, 1, len(skills), 1))
            visits, rng = np.zeros(1), np.random.default_rng(trial.seed)
            for step in range(400):
                wanted = client.skill_actions(states, skills)[..., 0]
                torque = (wanted + 0.02 * rng.normal(size=wanted.shape)).clip(-2, 2)
                speed = (states[..., 2] + 0.05 * (15 * states[..., 1] + 3 * torque)).clip(-8, 8)
                angle = np.arctan2(states[..., 1], states[..., 0]) + 0.05 * speed
                states = np.stack([np.cos(angle), np.sin(angle), speed], -1)
                visits = visits + DISCOUNT**step * shares(states)
        finally:
            server.terminate()
    total = visits.sum(0, keepdims=True)
    all_but_one = information(total - visits).mean(0)
    measured = REPEATS * information(total)[0] - (REPEATS - 1) * all_but_one  # The jackknife.
    values = trial.score(starts)
    figures |= {"measured": measured.mean(), "bias": (values - measured).mean()}
    return figures | {"rank_correlation": rank_correlation(values, measured)}


def built_in(env: str, kind: str, episodes: int, trial: Trial) -> Figures:
    trial.collect(env, kind, episodes)
    figures = trial.train(f"--env={env}")
    model = ["--model", trial.model]
    picture = ["--out", trial.model.with_suffix(".png")]
    figures |= trial.json("map", *model, "--data", trial.data, *picture)
    check = trial.json("check", *model, "--out", trial.model.with_suffix(".skills.png"))
    cells = sorted(check.pop("cells"), key=lambda cell: cell["empowerment"])
    figures |= check | {"measured": np.mean([cell["measured"] for cell in cells])}
    figures["lowest_cell"] = cells[0]["cell"]
    if env.startswith("ant"):
        states = np.load(trial.data)["observations"][::10]
        flipped = (states[:, 4:6] ** 2).sum(1) > 0.75
        values = trial.score(states)
        figures |= {"upright": values[~flipped].mean(), "flipped": values[flipped].mean()}
    return figures


def two_seeds(trial: Trial) -> Figures:
    """The ant's navigate data again: how a second training agrees, and the skills' information
    about the floor's cells, which is the same yardstick for any model."""
    first = replace(trial, stem=trial.stem.with_name(f"ant-navigate-{trial.seed}"))
    second = replace(first, seed=trial.seed + 1, label=f"{trial.label}-again")
    first.collect("antmaze-medium", "navigate", 300)
    states = np.load(first.data)["observations"][::100]
    values = []
    for each in (first, second):
        each.train("--env=antmaze-medium")
        values.append(each.score(states))
    picture = trial.model.with_suffix(".skills.png")
    cells = trial.json("check", "--model", first.model, "--floor-cells", "--out", picture)["cells"]
    return {
        "rank_correlation": rank_correlation(*values),
        "correlation": np.corrcoef(values)[0, 1],
        "floor_information": np.mean([cell["measured"] for cell in cells]),
    }


def zones(rng: np.random.Generator, other: bool, drifting: int = 0) -> World:
    return known_worlds.zones(rng, 2000, (30, 18) if other else (20, 20), other, drifting)


CASES: dict[str, Callable[[Trial], Figures]] = {
    "zones": known(zones),
    "drifting": known(partial(zones, drifting=8)),
    "river": known(lambda rng, other: known_worlds.river(rng, bank=9 if other else 12)),
    "lever": known(
        lambda rng, other: known_worlds.lever(rng, reach=2 if other else 1), "--future=1"
    ),
    "resting": known(lambda rng, other: known_worlds.resting(rng, stay=0.99 if other else 0.97)),
    "doors": known(lambda rng, other: known_worlds.doors(rng, 12_000 if other else 20_000)),
    "four-rooms": known(
        lambda rng, other: known_worlds.grid(rng, known_worlds.four_rooms(*(9, 13) * other))
    ),
    "key-and-door": known(
        lambda rng, other: known_worlds.grid(rng, known_worlds.key_and_door(*(6, 11) * other))
    ),
    "closed-rooms": known(lambda rng, other: known_worlds.closed_rooms(rng, 2 if other else 3)),
    "hopper": partial(falling, "Hopper-v5"),
    "walker": partial(falling, "Walker2d-v5"),
    "cartpole": partial(falling, "CartPole-v1"),
    "pendulum": pendulum,
    "ant-navigate": partial(built_in, "antmaze-medium", "navigate", 300),
    "two-seeds": two_seeds,
    "ant-stitch": partial(built_in, "antmaze-medium", "stitch", 1500),
    "ant-explore": partial(built_in, "antmaze-medium", "explore", 600),
    "teleport-navigate": partial(built_in, "pointmaze-teleport", "navigate", 200),
    "teleport-stitch": partial(built_in, "pointmaze-teleport", "stitch", 2000),
    "cube-play": partial(built_in, "cube-single", "play", 150),
    "cube-noisy": partial(built_in, "cube-single", "noisy", 150),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run estimates", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("cases", nargs="*", choices=CASES, help="(default: all)")
    parser.add_argument("--seed", type=int, default=31)
    parser.add_argument("--model", choices=["cells", "gaussian"], default="cells")
    parser.add_argument("--out", type=Path, default=Path("results/estimates"))
    parser.add_argument("--set", nargs="*", default=[], help="settings, as for `empower train`")
    flags = parser.parse_args()
    flags.out.mkdir(parents=True, exist_ok=True)
    settings = [f"--set={each}" for each in [f"estimator.model={flags.model}", *flags.set]]
    for name in flags.cases or CASES:
        stem = flags.out / f"{name}-{flags.seed}"
        figures = CASES[name](Trial(flags.program, stem, flags.seed, settings, flags.model))
        line = {"case": name, "model": flags.model, "seed": flags.seed} | figures
        text = json.dumps(line, default=lambda value: value.tolist())
        print(json.dumps(json.loads(text, parse_float=lambda x: round(float(x), 3))), flush=True)


if __name__ == "__main__":
    main()
