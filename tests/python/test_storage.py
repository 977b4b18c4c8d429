"""Torn files, full disks and files that lie about their size."""

import io
import json
import resource
import subprocess
import zipfile

import h5py
import numpy as np
import pytest

from cluster import ENV, until
from conftest import run_flags
from ledger import Ledger

NAMESPACE = ["unshare", "--map-root-user", "--mount"]


def tear(path):
    path.write_bytes(path.read_bytes()[:-100])


def test_training_with_a_torn_checkpoint_ends_with_the_same_model(product, cluster):
    flags = ["train", ENV, f"--data={cluster.data}", "--steps=3000", *cluster.settings]
    partial = cluster.folder / "model.safetensors.partial"
    with subprocess.Popen([product.program, *flags, f"--out={cluster.model}"]) as training:
        until("two checkpoints", partial.with_suffix(".partial.previous").exists)
        training.terminate()
        assert training.wait(10) == 130
    tear(partial)
    resumed = product.run(*flags, f"--out={cluster.model}", "--json")
    assert "going on from the checkpoint before it" in resumed.stderr
    assert json.loads(resumed.stdout) == product.json(*flags, f"--out={cluster.folder / 'calm'}")


def test_a_run_with_a_torn_checkpoint_goes_on_from_the_one_before(product, cluster):
    product.json(*run_flags(cluster, 1000))
    tear(cluster.run / "checkpoint.safetensors")
    assert product.json(*run_flags(cluster, 2000))["updates"] == 190
    assert "resuming after update 90" in (cluster.run / "logs/learner.log").read_text()


def test_targets_from_two_estimators_never_mix(product, cluster):
    estimator = cluster.estimator()
    replay = cluster.replay(estimator.address)
    actor = cluster.actor(replay.address, cluster.learner(replay.address, 10**9).address)
    until("steps", lambda: actor.metric("actor_env_steps_total"))
    product.train(
        cluster.data, cluster.model, "--seed=5", "--overwrite"
    )  # The estimator reloads it.
    assert replay.process.wait(60) == 1
    assert "but the targets come from" in replay.log.read_text()
    replay.start()
    assert replay.process.wait(60) == 1
    assert "it was written for dataset" in replay.log.read_text()


@pytest.mark.skipif(subprocess.run([*NAMESPACE, "true"]).returncode, reason="no user namespaces")
def test_a_full_disk_is_a_clear_error_and_the_run_goes_on_when_there_is_room(product, cluster):
    cluster.run.mkdir()
    script = """
        folder=$1; shift
        mount -t tmpfs -o size=1500k none "$folder" || exit
        "$@" && exit 9
        mount -o remount,size=100m "$folder" && "$@" --json
    """
    command = [*NAMESPACE, "sh", "-c", script, "sh", cluster.run, product.program]
    result = subprocess.run(
        [*command, *run_flags(cluster, 12_000)], capture_output=True, text=True, timeout=200
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["env_steps"] >= 12_000
    (error,) = (line for line in result.stderr.splitlines() if line.startswith("error: "))
    assert "No space left" in error or " full" in error


def test_a_failed_write_keeps_the_old_result(product, cluster):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    product.train(cluster.data, cluster.model)
    before = {path: path.read_bytes() for path in cluster.folder.iterdir()}
    for flags in (
        ["collect", ENV, "--episodes=9", f"--out={cluster.data}"],
        ["train", f"--data={cluster.data}", f"--out={cluster.model}", *cluster.settings],
    ):
        assert "File too large" in product.error(*flags, "--overwrite", preexec_fn=limit)
    assert {path: path.read_bytes() for path in cluster.folder.iterdir()} == before


def npy_header(shape):
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        buffer, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return buffer.getvalue()


def test_sizes_are_checked_before_memory_is_taken(product, model, clean, tmp_path):
    def refusal(*arguments):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

        return product.error(*arguments, preexec_fn=cap)

    rows = 500_000_000  # Within the limit of values, and 4 GB.
    (tmp_path / "s.npy").write_bytes(npy_header((rows, 2)))
    assert "header promises" in refusal("score", "--model", model, "--states", tmp_path / "s.npy")
    for claimed, cause in [(0, "header promises"), (rows * 8 + 128, "archive claims")]:
        with zipfile.ZipFile(tmp_path / "d.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            for key in ("observations", "actions"):
                archive.writestr(f"{key}.npy", npy_header((rows, 2)))
                archive.filelist[-1].file_size = claimed or archive.filelist[-1].file_size
        assert cause in refusal("inspect", tmp_path / "d.npz")
    with h5py.File(tmp_path / "d.h5", "w") as file:
        for key in ("observations", "actions"):
            file.create_dataset(key, (rows, 2), "f4", chunks=True)
    assert "stored bytes can hold" in refusal("inspect", tmp_path / "d.h5")

    header = json.loads(
        model.read_bytes()[8 : 8 + int.from_bytes(model.read_bytes()[:8], "little")]
    )
    header["input.offset"] |= {"shape": [rows, 2], "data_offsets": [0, rows * 8]}
    for text, cause in [
        (json.dumps(header), "ends early"),
        ('{"a":' + "[" * 30_000_000, "header is over"),
    ]:
        (tmp_path / "m").write_bytes(len(text).to_bytes(8, "little") + text.encode())
        assert cause in refusal("score", "--model", tmp_path / "m", "--states", clean)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10**10)
    assert "over the limit" in refusal("score", "--model", tmp_path / "huge", "--states", clean)
    assert "over the limit" in refusal("settings", "--config", tmp_path / "huge")
    (tmp_path / "comma.yaml").write_text(",")
    assert "line 1" in refusal("settings", "--config", tmp_path / "comma.yaml")


def test_an_estimator_of_another_width_costs_no_episode(product, cluster):
    estimator = cluster.estimator()
    replay = cluster.replay(estimator.address)
    ledger = Ledger(replay.address)
    cluster.actor(ledger.address, cluster.learner(replay.address, 10**9).address)
    until("steps", lambda: ledger.steps)
    estimator.kill()
    with np.load(cluster.data) as data:
        np.savez(
            cluster.folder / "wide", **dict(data, observations=np.tile(data["observations"], 2))
        )
    product.train(cluster.folder / "wide.npz", other := cluster.folder / "other")
    estimator.command = [product.program, "serve", "estimator", f"--model={other}"]
    estimator.start()
    assert replay.process.wait(60) == 1
    assert "but the targets come from" in replay.log.read_text()
    assert ledger.audit(cluster.store)["lost"] == 0
