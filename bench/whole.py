"""The whole demo, and how a run's throughput depends on its actors."""

import json
import os
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from cluster import ANT, Cluster, Service, scrape, until
from measure import row, table


def busy_seconds() -> float:
    """The mean over this process's cores of the time they have not been idle."""
    lines = dict(line.split(maxsplit=1) for line in Path("/proc/stat").read_text().splitlines())
    cores = [list(map(int, lines[f"cpu{core}"].split())) for core in os.sched_getaffinity(0)]
    return (
        sum(sum(ticks[:3]) + sum(ticks[5:7]) for ticks in cores)
        / len(cores)
        / os.sysconf("SC_CLK_TCK")
    )


def demo(program: str, folder: Path) -> None:
    seed = os.environ.get("EMPOWER_BENCH_SEED", "11")
    start = time.monotonic()
    marks: dict[str, tuple[float, float]] = {}
    waited = memory = 0.0
    with subprocess.Popen(
        [program, "demo", f"--seed={seed}", f"--out={folder}"], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            time.sleep(0.5)
            for name in (f"{ANT}-navigate.npz", "map.png", "services.json"):
                if name not in marks and (folder / name).exists():
                    marks[name] = time.monotonic(), busy_seconds()
            with suppress(OSError):
                series = [
                    scrape(s["targets"][0])
                    for s in json.loads((folder / "services.json").read_text())
                ]
                waited = series[2].get("learner_batch_wait_seconds_total", 0)
                memory = max(memory, sum(s["process_resident_memory_bytes"] for s in series))
    end, busy = time.monotonic(), busy_seconds()
    summary = json.loads((folder / "summary.json").read_text())
    data, picture, services = marks.values()
    flags = [f"--model={folder}/model.safetensors", "--json"]
    means = json.loads(
        subprocess.check_output(
            [
                program,
                "map",
                *flags,
                f"--data={folder}/{ANT}-navigate.npz",
                f"--out={folder}/map.png",
            ]
        )
    )

    table(f"`demo --seed {seed}`", "")
    row("Collecting", f"{data[0] - start:.0f} s")
    row("From the data to the map", f"{picture[0] - data[0]:.0f} s")
    row(
        "Mean Ê; junctions ÷ corners",
        f"{means['mean']:.2f}; {means['junctions'] / means['corners']:.2f}",
    )
    row("In all", f"{end - start:.0f} s")
    row("Success", summary["success"])
    row("Cores busy while the services run", f"{(busy - services[1]) / (end - services[0]):.0%}")
    row("The learner waiting for batches", f"{waited / summary['seconds']:.1%}")
    row("The services' memory", f"{memory / 1e9:.1f} GB")


def actors(program: str, folder: Path) -> None:
    table("Updates a step", "Actors", "Steps/s", "Updates/s", "Learner waiting", "Actors waiting")
    for pace in (0.1, 0.001):
        with Cluster(program, folder / str(pace), env=ANT) as cluster:
            replay = cluster.replay(cluster.estimator().address)
            settings = [
                f"updates_per_step={pace}",
                "offline_updates=0",
                "warmup_steps=0",
                "slack_steps=2000",
            ]
            cluster.settings = [f"--set=run.{setting}" for setting in settings]
            learner = cluster.learner(replay.address, 10**9)
            crowd: list[Service] = []
            for count in (1, 2, 4):
                while len(crowd) < count:
                    crowd.append(cluster.actor(replay.address, learner.address))
                until("steps", partial(crowd[-1].metric, "actor_env_steps_total"))
                series = [
                    (replay, "replay_env_steps_total"),
                    (learner, "learner_updates_total"),
                    (learner, "learner_batch_wait_seconds_total"),
                    (crowd[0], "actor_replay_wait_seconds_total"),
                ]
                before = [service.metric(name) for service, name in series]
                time.sleep(6)
                steps, updates, starved, held = (
                    (s.metric(name) - old) / 6
                    for (s, name), old in zip(series, before, strict=True)
                )
                row(
                    pace,
                    count,
                    f"{steps:,.0f}",
                    f"{updates:.0f}",
                    f"{min(starved, 1):.0%}",
                    f"{held:.0%}",
                )
