"""The Python model: its speed beside the program's, and what its best actions achieve."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import empower

from measure import cost_of, latencies, row, table

EXAMPLE = Path(__file__).parents[1] / "examples/record_gymnasium.py"
SEED = int(os.environ.get("EMPOWER_BENCH_SEED", "0"))


def record(name: str, seed: int, folder: Path) -> Path:
    cost_of("python3", EXAMPLE, name, folder / "log.npz", f"--seed={seed}")
    return folder / "log.npz"


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def speed(program: str, folder: Path) -> None:
    log, path = record("Pendulum-v1", SEED, folder), folder / "model.safetensors"
    table("", "Python", "The program", "Ratio")

    def compare(what: str, ours: float, *command: object) -> None:
        theirs = cost_of(program, *command).seconds
        row(what, f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}")

    arrays = dict(np.load(log))
    model, seconds = timed(lambda: empower.train(**arrays, verbose=False))
    compare("`train`, 200,000 steps", seconds, "train", f"--data={log}", f"--out={path}")
    states = np.tile(arrays["observations"], (5, 1))
    np.save(folder / "states.npy", states)
    seconds = timed(lambda: model.empowerment(states))[1]
    compare(
        "Ê of a million states",
        seconds,
        "score",
        f"--model={path}",
        f"--states={folder}/states.npy",
    )

    calls: dict[str, Callable[[Any], object]] = {
        "`empowerment`": model.empowerment,
        "`skill_actions`": lambda s: model.skill_actions(s, 0),
        "`empowerment_after`": lambda s: model.empowerment_after(s, 1.0),
        "`best_actions`": model.best_actions,
    }
    table("States", *calls)
    for count in (1, 64, 10_000):
        medians = (latencies(partial(call, states[:count]))[0] for call in calls.values())
        row(f"{count:,}", *(f"{1000 * median:,.4g} ms" for median in medians))


def play(model: empower.Model, name: str, seed: int) -> tuple[bool, float]:
    """Whether it ends balanced, and its return."""
    env = gymnasium.make(name)
    states, total, terminated, truncated = [env.reset(seed=seed)[0]], 0.0, False, False
    while not (terminated or truncated):
        action = model.best_actions(states[-1]).astype(env.action_space.dtype)
        state, reward, terminated, truncated, _ = env.step(
            action.reshape(env.action_space.shape or ())[()]
        )
        states.append(state)
        total += float(reward)
    # The pendulum's first column is the cosine of its angle from upright.
    upright = name != "Pendulum-v1" or min(state[0] for state in states[-50:]) > 0.9
    return upright and not terminated, total


def acting(_: str, folder: Path) -> None:
    table("", "Seed", "Balanced, of 10", "Mean return")
    for name in ("Pendulum-v1", "CartPole-v1"):
        for seed in range(SEED, SEED + 3):
            model = empower.train(record(name, seed, folder), seed=seed, verbose=False)
            results = [play(model, name, 1000 * (seed + 1) + i) for i in range(10)]
            balanced, returns = zip(*results, strict=True)
            row(name, seed, sum(balanced), f"{np.mean(returns):.0f}")


if __name__ == "__main__":
    {"speed": speed, "acting": acting}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
