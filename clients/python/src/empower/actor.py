"""An environment written in Python, as an actor of a run."""

import json
import queue
import random
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import grpc
import numpy as np

from empower._episode import Episode, Watched
from empower._wire import WORTH_RETRYING, Link, Method
from empower.estimator import EmpowerError
from empower.policy import Policy

_CHUNK_STEPS = 100
_CLOSING_SECONDS = 30


class _Stopped(Exception):
    pass


def _live_services(path: Path) -> dict[str, str] | None:
    """The addresses by service, unless the file is absent or was left by a killed run."""
    try:
        labels = [group["labels"] for group in json.loads(path.read_text())]
        addresses = {label["job"]: label["grpc"] for label in labels}
        host, port = addresses["learner"].rsplit(":", 1)
        socket.create_connection((host, int(port)), timeout=5).close()
    except OSError:
        return None
    return addresses


class Actor:
    """Explores with the learner's newest policy, feeds replay, and runs the learner's evaluations.

    `make_env` returns a Gymnasium environment; docs/own-environments.md says what it must do. Two
    are made, one to explore and one to evaluate, and each stays on its own thread. `secrets` is a
    folder with ca.crt and run.token, if the services use TLS. A service that is away is waited
    for, but after `patience` seconds without the learner, or within one `reset` or `step`,
    EmpowerError is raised.
    """

    def __init__(
        self,
        make_env: Callable[[], Any],
        replay: str = "127.0.0.1:50052",
        learner: str = "127.0.0.1:50053",
        secrets: str | Path | None = None,
        patience: float = 600,
    ) -> None:
        self._make_env = make_env
        self._addresses = {"Replay": replay, "Learner": learner}
        self._secrets = None if secrets is None else Path(secrets).expanduser()
        self._patience = patience
        self._stop = threading.Event()
        self._newest: Any = None  # The learner's last message with a policy.
        self._heard_at = 0.0
        self._steps = 0
        self._envs: list[Watched] = []
        self._links: dict[str, Link] = {}

    @classmethod
    def of_run(
        cls, folder: str | Path, make_env: Callable[[], Any], patience: float = 600
    ) -> "Actor":
        """Joins the `empower run` that has this --out, once its services are up."""
        path = Path(folder, "services.json")
        deadline = time.monotonic() + patience
        while (found := _live_services(path)) is None:
            if time.monotonic() > deadline:
                raise EmpowerError(
                    f"no services are up in {folder}; is `empower run` running with that --out?"
                )
            time.sleep(0.1)
        return cls(make_env, found["replay"], found["learner"], Path(folder, ".secrets"), patience)

    def run(self) -> int:
        """Returns, when the run is finished, the number of steps that replay has acknowledged."""
        self._stop.clear()
        self._envs.clear()
        self._links = {
            service: Link(address, self._secrets, "run.token")
            for service, address in self._addresses.items()
        }
        outcomes: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def run_loop(loop: Callable[[], object]) -> None:
            try:
                loop()
                outcomes.put(None)
            except BaseException as error:
                outcomes.put(error)

        # Daemons, so that an environment that never returns cannot keep the program alive.
        threads = [
            threading.Thread(target=run_loop, args=[loop], daemon=True)
            for loop in (
                partial(self._retry, "Learner", self._watch),
                self._evaluate,
                self._explore,
            )
        ]
        for thread in threads:
            thread.start()
        try:
            while outcomes.empty():
                time.sleep(0.05)
                if any(env.seconds_in_call() > self._patience for env in self._envs):
                    raise EmpowerError(
                        f"the environment's reset or step has not returned in {self._patience} s"
                    )
            if (error := outcomes.get()) is not None:
                raise error
        finally:
            self._stop.set()
            for link in self._links.values():
                link.close()
            deadline = time.monotonic() + min(self._patience, _CLOSING_SECONDS)
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))
        return self._steps

    def _new_env(self) -> Watched:
        env = Watched(self._make_env())
        self._envs.append(env)
        return env

    def _retry(self, service: str, attempt: Callable[[], Any]) -> Any:
        """Only the learner can be late: replay holds actors back for as long as that says."""
        failed_at = 0.0
        while not self._stop.is_set():
            try:
                return attempt()
            except grpc.RpcError as error:
                cause = f"{service.lower()} at {self._addresses[service]}: {error.details()}"
                self._links[service].note_failure(error)
                failed_at = failed_at or time.monotonic()
                late = time.monotonic() - max(failed_at, self._heard_at) > self._patience
                if error.code() not in WORTH_RETRYING or (late and service == "Learner"):
                    raise EmpowerError(cause, error.code()) from None
            self._stop.wait(0.05)
        raise _Stopped

    def _watch(self) -> None:
        method = Method(self._links["Learner"], "WatchPolicy", "Learner")
        for self._newest in method.call(method.request()):
            self._heard_at = time.monotonic()

    def _explore(self) -> None:
        while self._newest is None:
            if self._stop.wait(0.05):
                return
        held = self._newest
        policy, rng = Policy(held.policy), np.random.default_rng(held.seed)
        add = Method(self._links["Replay"], "AddChunks", "Replay")
        with closing(self._new_env()) as env:
            while True:
                episode = Episode(env, int(rng.integers(2**31)))
                episode.check_within(policy, held.setting.bounds)
                episode_id = random.SystemRandom().getrandbits(64)
                while not episode.ending:
                    if self._newest is not held:
                        held, intent = self._newest, policy.intent
                        policy = Policy(held.policy)
                        policy.intent = intent
                    offset = episode.steps
                    chunk = episode.play(policy, _CHUNK_STEPS, rng)
                    request = add.request(
                        chunks=[{"episode_id": episode_id, "offset": offset, **chunk}],
                        data_id=held.setting.data_id,
                    )
                    if self._retry("Replay", partial(add.call, request)).abandoned_episode_ids:
                        break
                    self._steps += episode.steps - offset

    def _evaluate(self) -> None:
        method = Method(self._links["Learner"], "Evaluate", "Learner")

        def serve() -> None:
            results: queue.SimpleQueue[Any] = queue.SimpleQueue()
            try:
                for order in method.call(iter(results.get, None)):
                    policy = Policy(order.policy)
                    seeds = np.random.default_rng(order.seed).integers(2**31, size=order.episodes)
                    episodes = [
                        Episode(env, int(seed)).evaluate(policy)
                        for seed in seeds
                        if not self._stop.is_set()
                    ]
                    results.put(method.request(episodes=episodes))
            finally:
                results.put(None)

        with closing(self._new_env()) as env:
            self._retry("Learner", serve)
