"""Kills services at random during real runs, and audits the result."""

import csv
import random
import time
from collections import Counter
from pathlib import Path

from cluster import ENV, Cluster, until
from ledger import Ledger


def disturbed_run(program: str, folder: Path, seed: int, kills: int, steps: int) -> Counter[str]:
    """One run from an untrained estimator to its end, with up to `kills` SIGKILLs on the way."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter(runs=1)
    with Cluster(program, folder, "estimator.updates=1500") as cluster:
        estimator = cluster.estimator()
        replay = cluster.replay(estimator.address)
        ledger = Ledger(replay.address)
        learner = cluster.learner(replay.address, steps)
        actors = [cluster.actor(ledger.address, learner.address) for _ in range(2)]
        victims = {
            "estimator": [estimator],
            "replay": [replay],
            "learner": [learner],
            "actor": actors,
        }
        summary = cluster.run / "summary.json"
        for number in range(kills):
            # A random pause, cut short where a fast machine would finish before the last kill.
            due = time.monotonic() + rng.uniform(0, 0.8)
            while time.monotonic() < due and ledger.steps < steps * (number + 1) / (kills + 1):
                time.sleep(0.002)
            if summary.exists():
                break
            name = rng.choice(list(victims))
            victim = rng.choice(victims[name])
            counts["died by themselves"] += victim.process.poll() is not None
            victim.kill()
            counts.update(["kills", f"kills of the {name}"])
            victim.start()
        until("the run to finish", summary.exists, 300)
        counts["finished"] += all(actor.process.wait(60) == 0 for actor in actors)
        replay.kill()
        counts.update(ledger.audit(cluster.store))

        calm = folder / "undisturbed.safetensors"
        cluster.command("train", ENV, f"--data={cluster.data}", f"--out={calm}", *cluster.settings)
        counts["same model"] += calm.read_bytes() == cluster.model.read_bytes()
        with (cluster.run / "metrics.csv").open() as file:
            counts["whole curves"] += sum(row["success"] != "" for row in csv.DictReader(file)) == 5
        counts["stray files"] += len(list(folder.rglob("*.tmp")))
    return counts
