"""Real service processes that can be killed and started again on the same ports."""

import http.client
import json
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

TINY_SETTINGS = """
estimator: {updates: 50, skills: 4, width: 16, embedding_size: 4, batch_size: 32,
            behaviour_updates: 50, threads: 1, checkpoint_seconds: 0.2}
learner: {width: 32, depth: 2, embedding_size: 16, batch_size: 64, bonus_width: 16}
run: {offline_updates: 10, warmup_steps: 200, updates_per_step: 0.1, evaluations: 4,
      evaluation_episodes: 2, final_episodes: 2, threads: 1, checkpoint_seconds: 0.2}
"""
ANT, POINT = "antmaze-medium", "pointmaze-medium"
ENV = f"--env={POINT}"


def until(what: str, condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


def scrape(address: str) -> dict[str, float]:
    """The series of a service, without their prefix."""
    connection = http.client.HTTPConnection(address, timeout=30)
    connection.request("GET", "/metrics")
    lines = connection.getresponse().read().decode().splitlines()
    connection.close()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name.removeprefix("empower_"): float(value) for name, value in pairs}


class Service:
    def __init__(self, command: list[str], log: Path) -> None:
        self.command, self.log = command, log
        self.address = self.metrics = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        # More than once, because a passing connection can borrow the old port.
        for _ in range(3):
            with self.log.open("a") as log:
                command = [*self.command, "--listen", self.address, "--metrics", self.metrics]
                self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
            assert self.process.stdout is not None
            with self.process.stdout as output:
                if line := output.readline():
                    self.address, self.metrics = json.loads(line).values()
                    return
            self.process.wait()
        raise RuntimeError(self.log.read_text())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def metric(self, name: str) -> float:
        return scrape(self.metrics).get(name, 0)


class Cluster(ExitStack):
    """A folder with a small dataset and settings. Leaving it kills the services."""

    def __init__(self, program: str, folder: Path, *settings: str, env: str = POINT) -> None:
        super().__init__()
        self.program, self.folder, self.env = program, folder, f"--env={env}"
        self.data, self.model, self.run = (
            folder / name for name in ("data.npz", "model.safetensors", "run")
        )
        self.store = self.run / "replay.sqlite"
        self.services: list[Service] = []
        folder.mkdir(exist_ok=True)
        (folder / "tiny.yaml").write_text(TINY_SETTINGS)
        self.settings = [f"--config={folder / 'tiny.yaml'}", *(f"--set={s}" for s in settings)]
        self.command("collect", self.env, "--episodes=5", f"--out={self.data}")

    def __enter__(self) -> Self:
        return self

    def command(self, *arguments: str) -> Any:
        return json.loads(
            subprocess.check_output([self.program, *arguments, "--json"], stderr=subprocess.DEVNULL)
        )

    def serve(self, name: str, *arguments: str) -> Service:
        log = self.folder / f"{name}-{len(self.services)}.log"
        service = Service([self.program, "serve", name, *self.settings, *arguments], log)
        self.services.append(service)
        self.callback(service.kill)
        return service

    def estimator(self) -> Service:
        return self.serve("estimator", self.env, f"--data={self.data}", f"--model={self.model}")

    def replay(self, estimator: str) -> Service:
        return self.serve(
            "replay", f"--data={self.data}", f"--store={self.store}", f"--estimator={estimator}"
        )

    def learner(self, replay: str, steps: int) -> Service:
        flags = [f"--out={self.run}", f"--steps={steps}", f"--replay={replay}", "--linger=1e6"]
        return self.serve("learner", self.env, *flags)

    def actor(self, replay: str, learner: str) -> Service:
        return self.serve("actor", f"--replay={replay}", f"--learner={learner}")
