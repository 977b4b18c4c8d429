"""Parts that do not belong together are refused."""

import itertools
import shutil

import numpy as np

from cluster import ENV, until
from conftest import run_flags


def test_a_hot_swap_keeps_the_columns_and_the_world(product, cluster):
    log, seeds = dict(np.load(cluster.data)), itertools.count()

    def trained(name, *flags):
        out = cluster.folder / f"{name}.safetensors"
        data = cluster.data
        if "," in name:
            data = out.with_suffix(".csv")
            rows = np.column_stack([log[key] for key in ("observations", "actions", "terminals")])
            np.savetxt(data, rows, delimiter=",", header=f"{name},a0,a1,done", comments="")
        product.train(data, out, f"--seed={next(seeds)}", *flags)
        return out

    large = cluster.folder / "large.safetensors"
    product.json("collect", "--env=pointmaze-large", "--episodes=1", f"--out={large}.npz")
    product.train(f"{large}.npz", large, "--env=pointmaze-large")
    shutil.copy(trained("first"), cluster.model)
    server = cluster.serve("estimator", f"--model={cluster.model}")

    def count(words):
        return server.log.read_text().count(words)

    until("the first model", lambda: count("serving model"))
    for model, words in [
        (trained("x,y"), "serving model"),
        (trained("plain", ENV), "serving model"),
        (trained("y,x"), "takes other columns"),
        (large, "is for pointmaze-large"),
    ]:
        before = count(words)
        shutil.move(model, cluster.model)
        until(words, lambda words=words, before=before: count(words) > before, 10)


def test_a_model_of_other_data_guides_no_run_or_study(product, cluster):
    log = dict(np.load(cluster.data))
    np.savez(cluster.folder / "far.npz", **log | {"observations": log["observations"] + 100})
    product.train(cluster.folder / "far.npz", cluster.model)
    _, *flags = run_flags(cluster, 1000)
    for command in ("run", "compare"):
        assert "trained on other data" in product.error(command, *flags, f"--model={cluster.model}")
