import json
import os
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from empower import Client

from cluster import ENV, Cluster

TINY = [
    f"--set=estimator.{setting}"
    for setting in (
        "updates=40",
        "skills=4",
        "width=16",
        "embedding_size=4",
        "behaviour_updates=50",
    )
]
# Enough for a rough Ê in seconds.
QUICK = [
    f"--set=estimator.{setting}"
    for setting in ("updates=2000", "skills=16", "width=64", "behaviour_updates=1000", "threads=1")
]


def run_flags(cluster, steps):
    files = [f"--data={cluster.data}", f"--out={cluster.run}"]
    return ["run", ENV, *files, f"--steps={steps}", *cluster.settings]


class Product:
    """Runs the real executable, whose path ctest passes in EMPOWER."""

    program = os.environ["EMPOWER"]

    def run(self, *arguments, **options):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def output(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 1, result.stdout
        return result.stderr

    def train(self, data, out, *arguments):
        return self.json("train", "--data", data, "--out", out, *TINY, *arguments)

    def score(self, model, states, *arguments):
        lines = self.output("score", "--model", model, "--states", states, *arguments).split()
        assert lines[0] == "empowerment"
        return np.array(lines[1:], float)

    @contextmanager
    def serve(self, model, *arguments, listen="127.0.0.1:0"):
        command = [self.program, "serve", "estimator", "--model", model, "--listen", listen]
        with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE) as process:
            try:
                yield json.loads(process.stdout.readline())
            finally:
                process.terminate()


@pytest.fixture(scope="session")
def product():
    return Product()


@pytest.fixture(scope="session")
def walks():
    """Twelve episodes in OGBench's layout, in numbers that every format holds exactly."""
    rng = np.random.default_rng(0)
    lengths = rng.integers(40, 60, 12)
    actions = rng.integers(-64, 65, (lengths.sum(), 2)) / 64
    episodes = [
        rng.integers(-50, 50, 2) + np.cumsum(part / 4, axis=0) - part / 4
        for part in np.split(actions, np.cumsum(lengths)[:-1])
    ]
    terminals = np.isin(np.arange(lengths.sum()), np.cumsum(lengths) - 1)
    return {
        "observations": np.concatenate(episodes).astype("f4"),
        "actions": actions.astype("f4"),
        "terminals": terminals,
    }


@pytest.fixture(scope="session")
def clean(walks, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "walks.npz"
    np.savez_compressed(path, **walks)
    return path


@pytest.fixture(scope="session")
def model(product, clean):
    product.train(clean, clean.with_suffix(".safetensors"))
    return clean.with_suffix(".safetensors")


@pytest.fixture(scope="session")
def client(product, model):
    with product.serve(model) as server, Client(server["grpc"]) as connection:
        yield connection


@pytest.fixture
def cluster(tmp_path):
    with Cluster(Product.program, tmp_path) as made:
        yield made
