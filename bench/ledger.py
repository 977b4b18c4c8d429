"""An independent record of what replay has acknowledged, to hold against its store."""

import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import grpc
import numpy as np

import wire

_ACTION_SIZE = 2  # The point's.


class Ledger:
    """Stands between the actors and replay, at `address`."""

    def __init__(self, replay: str) -> None:
        self._add = wire.method(wire.connect(replay), "Replay.AddChunks")
        self.steps = 0  # Roughly: repeats count too.
        self._acknowledged: dict[tuple[int, int], tuple[int, bytes]] = {}
        handler = grpc.unary_unary_rpc_method_handler(
            self._forward,
            wire.message("AddChunksRequest").FromString,
            lambda reply: reply.SerializeToString(),
        )
        handlers = grpc.method_handlers_generic_handler(
            "empower.v1.ReplayService", {"AddChunks": handler}
        )
        self._server = grpc.server(
            ThreadPoolExecutor(64), [handlers], options=[("grpc.http2.max_ping_strikes", 0)]
        )
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def _forward(self, request: Any, context: Any) -> Any:
        try:
            reply = self._add(request, timeout=60)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())
        for chunk in request.chunks:
            if chunk.actions and chunk.episode_id not in reply.abandoned_episode_ids:
                values = np.array([*chunk.observations, *chunk.actions], "f4").tobytes()
                self._acknowledged[chunk.episode_id, chunk.offset] = len(chunk.actions), values
                self.steps += len(chunk.actions) // _ACTION_SIZE
        return reply

    def audit(self, store: Path) -> Counter[str]:
        """Counts steps. Replay must have ended, and evicted nothing."""
        self._server.stop(1).wait()
        counts: Counter[str] = Counter(lost=0, doubled=0)
        stored: dict[tuple[int, int], bytes] = {}
        ends: Counter[int] = Counter()
        query = "SELECT episode, first_step, observations, actions FROM chunks ORDER BY position"
        with closing(sqlite3.connect(store)) as database:
            for episode, offset, observations, actions in database.execute(query):
                steps = len(actions or b"") // (4 * _ACTION_SIZE)
                counts["doubled"] += min(steps, max(0, ends[episode] - offset))
                ends[episode] = offset + steps
                if steps:
                    stored[episode % 2**64, offset] = observations + actions
            (counted,) = database.execute("SELECT env_steps FROM replay").fetchone()
        counts["doubled"] += max(0, counted - ends.total())
        for key, (size, values) in self._acknowledged.items():
            counts["acknowledged"] += size // _ACTION_SIZE
            counts["lost"] += size // _ACTION_SIZE * (stored.get(key) != values)
        return counts
