"""`run --deterministic`, and what a run reads and scores."""

import csv
import ctypes
import os
import struct
import subprocess

import pytest

from cluster import ANT, POINT, TINY_SETTINGS, until

IN_OPEN, IN_CLOSE_NOWRITE = 0x20, 0x10


@pytest.fixture
def run(product, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.yaml").write_text(TINY_SETTINGS)

    def flags(env=POINT):
        product.output("collect", f"--env={env}", "--episodes=2", "--out=data.npz")
        return ["run", f"--env={env}", "--data=data.npz", "--config=tiny.yaml"]

    return flags


def curve(folder):
    rows = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    return [(row["updates"], row["env_steps"], row["success"]) for row in rows]


@pytest.mark.parametrize("env", [ANT, "cube-single"])
def test_a_seed_gives_one_policy_across_kills_and_any_threads(product, run, tmp_path, env):
    command = [*run(env), "--deterministic", "--steps=5000", "--method=crl+empowerment+skills"]
    product.output(*command, "--out=straight")
    metrics = tmp_path / "killed/metrics.csv"
    for steps in (1000, 2500):
        with subprocess.Popen([product.program, *command, "--out=killed"]) as process:
            until(
                "progress",
                lambda least=steps: metrics.exists() and int(curve(metrics.parent)[-1][1]) > least,
            )
            process.kill()
        assert not (tmp_path / "killed/summary.json").exists()
    product.output(*command, "--out=killed", "--set=run.threads=2")
    first, second = (tmp_path / name for name in ("straight", "killed"))
    assert len({(each / "policy.safetensors").read_bytes() for each in (first, second)}) == 1
    assert curve(first) == curve(second)


def test_a_run_may_change_between_lockstep_and_the_services(product, run):
    command = [*run(), "--out=run"]
    assert "one actor" in product.error(*command, "--deterministic", "--actors=2")
    product.output(*command, "--steps=600")
    assert "will differ" in product.run(*command, "--steps=1000", "--deterministic").stderr
    assert product.json(*command, "--steps=1400")["env_steps"] == 1400


def openings(path, action):
    libc = ctypes.CDLL(None)
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    assert libc.inotify_add_watch(watcher, os.fsencode(path), IN_OPEN | IN_CLOSE_NOWRITE) >= 0
    action()
    events = os.read(watcher, 1 << 20)
    os.close(watcher)
    return sum(mask == IN_OPEN for _, mask, _, _ in struct.iter_unpack("iIII", events))


def test_each_process_reads_the_dataset_once(product, run):
    command = [*run(), "--steps=400"]
    once = openings("data.npz", lambda: product.output("inspect", "data.npz"))
    for flags, processes in (["--out=a", "--deterministic"], 1), (["--out=b"], 2):
        assert (
            openings("data.npz", lambda f=flags: product.output(*command, *f)) == processes * once
        )


@pytest.mark.parametrize("mode", [[], ["--deterministic"]])
def test_a_method_without_a_bonus_has_no_estimator(product, run, tmp_path, mode):
    assert product.json(*run(), "--method=crl", "--steps=400", "--out=run", *mode)["updates"] == 30
    assert not list(tmp_path.glob("run/model*")) + list(tmp_path.glob("run/logs/estimator*"))


def test_a_learner_with_a_bonus_refuses_a_replay_without_scores(product, cluster):
    replay = cluster.serve(
        "replay", f"--data={cluster.data}", f"--store={cluster.store}", "--no-scores"
    )
    flags = [
        "--env",
        POINT,
        "--out",
        cluster.run,
        "--replay",
        replay.address,
        "--listen=127.0.0.1:0",
    ]
    assert "--no-scores" in product.error("serve", "learner", *flags)
