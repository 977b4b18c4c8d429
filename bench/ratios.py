"""Each inner loop beside its baseline."""

import json
import os
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np

from empower import Client

import wire
from cluster import ANT, Cluster, scrape, until
from measure import in_process, latencies, row, table

BENCH = Path(__file__).parent
# The authors' own code, in seconds a call, on two cores that multiply at 134 GFLOP/s.
AUTHORS_RATE = 134e9
AUTHORS = {
    "estimator paper": 1.054,
    "readout paper": 1 / 125,
    "readout fast": 1 / 834,
    "readout one": 2.7e-3,
    "crl paper": 0.439,
    "crl fast": 0.018,
    "estimator fast": 0.017,  # Not theirs: a prototype in eager PyTorch.
}


def baseline(environment: str, script: str) -> dict[str, float]:
    prefix = BENCH.parent / ".cache" / environment
    variables = os.environ | {
        "MUJOCO_GL": "disable",
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "LD_LIBRARY_PATH": str(prefix / "lib"),
    }
    command = [prefix / "bin/python", BENCH / "baselines" / script]
    return dict(json.loads(subprocess.check_output(command, env=variables).splitlines()[-1]))


def python_latencies(program: str, folder: Path) -> dict[int, tuple[float, float]]:
    with Cluster(program, folder, env=ANT) as cluster:
        flags = [
            f"--env={ANT}",
            f"--data={cluster.data}",
            "--steps=1",
            "--set=estimator.behaviour_updates=1",
        ]
        cluster.command("train", *flags, f"--out={cluster.model}")
        client = Client(cluster.serve("estimator", f"--model={cluster.model}").address)
        states = np.resize(np.load(cluster.data)["observations"], (10_000, 29))
        return {size: latencies(partial(client.query, states[:size])) for size in (1, 64, 10_000)}


def actor_and_replay_rates(program: str, folder: Path) -> tuple[float, float]:
    """Steps a second of an actor that is never held back, then rows a second from its replay."""
    settings = [
        "learner.width=256",
        "learner.depth=3",
        "learner.learning_rate=0",
        "run.task=ogbench",
    ]
    settings += [
        "run.updates_per_step=0.001",
        "run.publish_interval=1",
        "run.slack_steps=1e6",
    ]  # As often as usual.
    with Cluster(program, folder, *settings, "run.checkpoint_seconds=20", env=ANT) as cluster:
        replay = cluster.replay(cluster.estimator().address)
        learner = cluster.learner(replay.address, 10**9)
        actor = cluster.actor(replay.address, learner.address)
        until("a steady state", lambda: actor.metric("actor_env_steps_total") > 20_000)
        start, before = time.perf_counter(), scrape(actor.metrics)
        time.sleep(8)
        steps = actor.metric("actor_env_steps_total") - before["actor_env_steps_total"]
        steps_a_second = steps / (time.perf_counter() - start)
        actor.kill()
        learner.kill()

        fields = {
            "rows": 256,
            "online_rows": 128,
            "goal_columns": [0, 1],
            "goal_discounts": [0.99, 1],
        }
        requests = (wire.message("SampleRequest")(**fields, seed=seed) for seed in range(20_000))
        start = time.perf_counter()
        replies = wire.method(wire.connect(replay.address), "Replay.Sample")(requests)
        rows = sum(len(reply.bonus_targets) for reply in replies)
        return steps_a_second, rows / (time.perf_counter() - start)


def main(program: str, folder: Path) -> None:
    ours = in_process(program, "-Saving")
    python = python_latencies(program, folder / "python")
    actor, replay = actor_and_replay_rates(program, folder / "actor")
    seconds = baseline("peers", "published_jax.py") | baseline("peers", "fast_torch.py")
    simulators, reverb = baseline("peers", "simulators.py"), baseline("reverb", "reverb_rows.py")

    def rate(name: str) -> float:
        return float(ours[name]["items_per_second"])

    def times(label: str, milliseconds: float, key: str, peer: str) -> None:
        theirs = seconds[key] * 1000
        row(
            label,
            f"{milliseconds:.3g} ms",
            f"{theirs:.3g} ms, {peer}",
            f"{theirs / milliseconds:.1f}×",
        )

    def rates(label: str, own: float, theirs: float, peer: str) -> None:
        ratio = f"{own / theirs:.1f}×" if own > 1.1 * theirs else f"{own / theirs:.0%}"
        row(label, f"{own:,.0f}", f"{theirs:,.0f}, {peer}", ratio)

    table("", "empower", "Baseline", "Ratio")
    for model, sizes, peer in (("paper", "paper", "JAX"), ("gaussian", "fast", "eager PyTorch")):
        times(
            f"Gaussian estimator update, `{sizes}`",
            ours[f"EstimatorUpdate/{model}"]["real_time"],
            f"estimator {sizes}",
            peer,
        )
    row("Default estimator update", f"{ours['EstimatorUpdate/fast']['real_time']:.3g} ms", "", "")
    for preset in ("paper", "fast"):
        own = rate(f"QueryInProcess/{preset}/10000")
        rates(f"Ê in batches, `{preset}`, states/s", own, 1 / seconds[f"readout {preset}"], "JAX")
    alone = rate("QueryInProcess/fast/10000")
    rates("The same through gRPC", rate("QueryByRpc/10000"), alone, "in process")
    rates("The same through the Python client", 10_000 / python[10_000][0], alone, "in process")
    times(
        "Ê of one state, in process",
        ours["QueryInProcess/fast/1"]["median_ms"],
        "readout one",
        "JAX",
    )
    for preset in ("paper", "fast"):
        name = f"LearnerUpdate/{preset}"
        times(
            f"Learner update, `{preset}`",
            ours[name]["real_time"],
            f"crl {preset}",
            "JAX CRL without a bonus",
        )
        rates("Its products, GFLOP/s", rate(name) / 1e9, rate("MatrixRate") / 1e9, "the machine")
    ant = rate("EnvironmentStep/ant")
    rates("Ant steps/s on one core", ant, simulators["ant"], "OGBench")
    rates("The same", ant, simulators["envpool"], "EnvPool's Ant-v4")
    for key in ("point", "soccer", "cube"):
        label = f"{key.capitalize()} steps/s on one core"
        rates(label, rate(f"EnvironmentStep/{key}"), simulators[key], "OGBench")
    rates("An actor's steps/s", actor, ant, "bare stepping")
    rates("Replay rows/s through gRPC", replay, reverb["rows"], "Reverb in process")

    table("States in a query", "In process", "gRPC from C++", "Python client")
    for size, (median, tail) in python.items():
        both = (ours[f"{name}/{size}"] for name in ("QueryInProcess/fast", "QueryByRpc"))
        pairs = [*((b["median_ms"], b["p99_ms"]) for b in both), (median * 1000, tail * 1000)]
        row(f"{size:,}", *(f"{a:.3g} ms ({b:.3g})" for a, b in pairs))

    table("Baseline", "Here", "Reference", "The reference at this machine's matrix rate")
    for key, reference in AUTHORS.items():
        scaled = reference * AUTHORS_RATE / rate("MatrixRate")
        row(key, *(f"{1000 * value:.4g} ms" for value in (seconds[key], reference, scaled)))
