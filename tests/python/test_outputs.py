"""A command changes only what it made, and keeps a result until the next one is whole."""

import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest

from cluster import ENV, until
from conftest import TINY, run_flags


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def running(product, cluster, *flags):
    """A run that is killed once its learner has saved."""
    command = [product.program, *run_flags(cluster, 10**9), *flags]
    with subprocess.Popen(command) as process:
        try:
            until("the services", (cluster.run / "services.json").exists)
            until("a checkpoint", (cluster.run / "checkpoint.safetensors").exists)
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("name", ["tls.key", "ca.crt"])
def test_secrets_keeps_a_key_that_lacks_its_certificate(product, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "is there without tls.crt" in product.error("secrets", "--out", tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_secrets_finishes_what_a_killed_one_began(product, tmp_path):
    product.output("secrets", "--out", tmp_path)
    (tmp_path / "tls.crt").rename(tmp_path / "tls.crt.pending")
    product.output("secrets", "--out", tmp_path)
    assert {path.name for path in tmp_path.glob("tls.*")} == {"tls.crt", "tls.key"}


def test_an_input_or_another_file_is_never_replaced_by_a_model(product, clean, tmp_path):
    data = shutil.copy(clean, tmp_path / "log.npz")
    (tmp_path / "link").symlink_to(data)
    (tmp_path / "own.yaml").write_text("estimator.skills: 4\n")
    (tmp_path / "notes").write_text("a month of notes")
    before = contents(tmp_path)
    flags = ["train", "--data=link", "--config=own.yaml", *TINY]
    for out, cause in [
        ("log.npz", "--data and --out are both"),
        ("./own.yaml", "--config and --out are both"),
        ("notes", "choose another --out"),
    ]:
        for more in ([], ["--overwrite"]):
            assert cause in product.error(*flags, "--out", out, *more, cwd=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["collect", "expert"])
def test_a_users_log_is_never_replaced_by_a_new_one_or_an_expert(product, clean, tmp_path, command):
    log = shutil.copy(clean, tmp_path / "log.npz")
    assert "another --out" in product.error(
        command, "--env=antmaze-medium", "--out", log, "--overwrite"
    )
    assert log.read_bytes() == clean.read_bytes()


def test_a_private_model_stays_private(product, clean, tmp_path):
    model = tmp_path / "m.safetensors"
    product.train(clean, model)
    model.chmod(0o600)
    assert product.train(clean, model, "--steps=50")["updates"] == 50
    assert model.stat().st_mode & 0o777 == 0o600
    partial = model.with_suffix(".safetensors.partial")
    flags = ["--data", clean, "--out", model, *TINY, "--set=estimator.checkpoint_seconds=0.1"]
    with subprocess.Popen([product.program, "train", *flags, "--steps=1e9"]) as training:
        until("a checkpoint", partial.exists)
        training.terminate()
    assert partial.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "name", ["services.json", "skills.png", "model.safetensors", "report.html", "run.json"]
)
def test_a_run_leaves_a_folder_of_the_users_own_alone(product, cluster, name):
    cluster.run.mkdir()
    (cluster.run / name).write_text("{}")
    for more in ([], ["--overwrite"]):
        assert name in product.error(*run_flags(cluster, 1000), *more)
    assert contents(cluster.run) == {cluster.run / name: b"{}"}


def test_replay_leaves_another_programs_database_alone(product, cluster):
    cluster.run.mkdir()
    store = cluster.run / "replay.sqlite"
    with closing(sqlite3.connect(store)) as database:
        database.executescript("CREATE TABLE offline (x); INSERT INTO offline VALUES (1)")
    before = store.read_bytes()
    assert "another program's database" in product.error(*run_flags(cluster, 1000))
    assert store.read_bytes() == before


def test_an_overwritten_run_is_kept_until_the_next_has_finished(product, cluster):
    product.json(*run_flags(cluster, 1000))
    policy = (cluster.run / "policy.safetensors").read_bytes()
    with running(product, cluster, "--overwrite"):
        flags = [ENV, f"--data={cluster.data}", f"--out={cluster.run / 'model.safetensors'}"]
        assert "in use by a run" in product.error("train", *flags, *cluster.settings, "--steps=999")
    kept = cluster.run / "replaced-run"
    assert (kept / "policy.safetensors").read_bytes() == policy
    assert product.json("eval", "--run", kept, "--episodes=1")["episodes"] == 1
    cluster.settings = [f"--config={cluster.run / 'settings.yaml'}"]
    assert product.json(*run_flags(cluster, 1000), "--overwrite")["updates"] == 90
    assert not kept.exists()


def test_a_store_that_lost_steps_is_an_error_and_the_summary_stays(product, cluster):
    product.json(*run_flags(cluster, 1000))
    summary = (cluster.run / "summary.json").read_bytes()
    for path in cluster.run.glob("replay.sqlite*"):
        path.unlink()
    assert "steps that it had" in product.error(*run_flags(cluster, 2000))
    assert (cluster.run / "summary.json").read_bytes() == summary


def test_a_flipped_bit_in_the_stores_log_is_an_error(product, cluster):
    log = cluster.run / "replay.sqlite-wal"
    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 10**9)
    cluster.actor(replay.address, learner.address)
    until("updates", lambda: learner.metric("learner_updates_total") > 100)
    replay.kill()
    learner.process.terminate()
    assert learner.process.wait(10) == 0
    damaged = bytearray(log.read_bytes())
    damaged[len(damaged) // 20] ^= 1
    log.write_bytes(damaged)
    replay.start()
    learner.start()
    assert learner.process.wait(60) == 1
    assert "steps that it had" in learner.log.read_text()


def test_a_learner_stops_if_replay_returns_with_fewer_steps(cluster):
    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 10**9)
    actor = cluster.actor(replay.address, learner.address)
    until("updates", lambda: learner.metric("learner_updates_total") > 100)
    actor.kill()
    replay.kill()
    for path in cluster.folder.rglob("replay.sqlite*"):
        path.unlink()
    replay.start()
    assert learner.process.wait(60) == 1
    assert "steps that it had" in learner.log.read_text()


def test_a_newer_checkpoint_is_not_taken_for_a_damaged_one(product, cluster):
    product.json(*run_flags(cluster, 1000))
    checkpoint = cluster.run / "checkpoint.safetensors"
    checkpoint.write_bytes(
        checkpoint.read_bytes().replace(b'"format_version":"1"', b'"format_version":"9"')
    )
    before = contents(cluster.run)
    assert "is newer" in product.error(*run_flags(cluster, 2000))
    assert contents(cluster.run) == before
