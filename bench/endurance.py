"""Kills, overload, a long soak, many actors and a large dataset."""

import time
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

import wire
from chaos import disturbed_run
from cluster import ANT, Cluster, scrape, until
from ledger import Ledger
from measure import cost_of, latencies, row, table


def kills(program: str, folder: Path) -> None:
    total: Counter[str] = Counter()
    for seed in count(100):
        if total["kills"] == 200:
            break
        total.update(
            disturbed_run(program, folder / str(seed), seed, min(40, 200 - total["kills"]), 100_000)
        )
    table("Random kills", "")
    for name, number in sorted(total.items()):
        row(name, f"{number:,}")
    if total["lost"] or total["doubled"] or total["finished"] < total["runs"]:
        raise SystemExit("steps were lost or doubled, or a run did not finish")


def overload(program: str, folder: Path) -> None:
    """Queries of 2000 states, sent at ten times the rate at which they can be answered."""
    with Cluster(program, folder, env=ANT) as cluster:
        # The default model answers faster than Python can ask.
        brief = ("model=gaussian", "updates=1", "behaviour_updates=1")
        cluster.settings = [f"--set=estimator.{setting}" for setting in brief]
        query = wire.method(wire.connect(cluster.estimator().address), "Estimator.Query")
        values = np.load(cluster.data)["observations"][:2000].tobytes()
        request = wire.message("QueryRequest")(packed_states={"width": 29, "values": values})
        until("the model", lambda: query.future(request).exception() is None)
        usual, _ = latencies(partial(query, request))

        calls = []
        start = time.perf_counter()
        while (elapsed := time.perf_counter() - start) < 15:
            calls.append(query.future(request, timeout=60))
            time.sleep(max(0, len(calls) * usual / 10 - elapsed))
        end = time.perf_counter()
        codes = Counter(call.code().name for call in calls)
        drained = time.perf_counter()
        after, _ = latencies(partial(query, request), 1)

    table("Overload for 15 s", "")
    row("Offered ÷ capacity", f"{len(calls) * usual / (end - start):.1f}")
    row("Outcomes", ", ".join(f"{number:,} {code}" for code, number in codes.items()))
    row("Answered ÷ capacity", f"{codes['OK'] * usual / (drained - start):.2f}")
    row("Backlog gone after", f"{drained - end:.2f} s")
    row("Latency before; straight after", f"{usual * 1000:.0f} ms; {after * 1000:.0f} ms")


def soak(program: str, folder: Path) -> None:
    settings = ["replay.capacity_bytes=4e6", "run.checkpoint_seconds=20"]
    with Cluster(program, folder, *settings) as cluster:
        replay = cluster.replay(cluster.estimator().address)
        cluster.actor(replay.address, cluster.learner(replay.address, 10**10).address)
        calls = 'rpc_duration_seconds_%s{method="/empower.v1.ReplayService/AddChunks"}'
        memories = ("Estimator, MiB", "Replay", "Learner", "Actor")
        table(
            "Minutes", "Steps/s", "Episodes evicted", "A write, less pacing", "Store, MB", *memories
        )
        before: Counter[str] = Counter()
        for minutes in range(5, 31, 5):
            time.sleep(300)
            now = Counter(scrape(replay.metrics))
            change, before = now - before, now
            work = (
                change[calls % "sum"] - change['replay_pacing_wait_seconds_total{waiter="actors"}']
            )
            stored = sum(file.stat().st_size for file in cluster.run.glob("replay.sqlite*"))
            row(
                f"{minutes - 5}–{minutes}",
                f"{change['replay_env_steps_total'] / 300:,.0f}",
                f"{now['replay_evicted_episodes_total']:,.0f}",
                f"{1000 * work / change[calls % 'count']:.2f} ms",
                f"{stored / 1e6:.1f}",
                *(
                    f"{s.metric('process_resident_memory_bytes') / 2**20:.0f}"
                    for s in cluster.services
                ),
            )


def crowd(program: str, folder: Path) -> None:
    with Cluster(program, folder, "run.checkpoint_seconds=20") as cluster:
        replay = cluster.replay(cluster.estimator().address)
        ledger = Ledger(replay.address)
        learner = cluster.learner(replay.address, 10**9)
        learner.kill()  # So that the actors start together.
        actors = [cluster.actor(ledger.address, learner.address) for _ in range(32)]
        learner.start()
        time.sleep(30)
        steps = [actor.metric("actor_env_steps_total") for actor in actors]
        memory = replay.metric("process_resident_memory_bytes")
        replay.kill()
        counts = ledger.audit(cluster.store)
    table("32 actors for 30 s", "")
    row("Steps acknowledged; lost; doubled", "{acknowledged:,}; {lost}; {doubled}".format(**counts))
    row("Fewest and most from one actor", f"{min(steps):,.0f}; {max(steps):,.0f}")
    row("Replay's memory", f"{memory / 2**20:.0f} MiB")


def large(program: str, folder: Path) -> None:
    table("Rows of the ant", "`inspect`", "`train` for one update")
    with Cluster(program, folder, env=ANT) as cluster, np.load(cluster.data) as file:
        for copies in (200, 2000):
            arrays = {
                key: np.concatenate([file[key]] * copies)
                for key in ("observations", "actions", "terminals")
            }
            np.savez(path := folder / "large.npz", allow_pickle=False, **arrays)
            flags = [
                cluster.env,
                f"--data={path}",
                f"--out={folder}/{copies}",
                "--steps=1",
                *cluster.settings,
            ]
            row(
                f"{len(arrays['actions']):,}",
                cost_of(program, "inspect", path),
                cost_of(program, "train", *flags),
            )
