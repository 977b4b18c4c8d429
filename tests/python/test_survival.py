"""Services that are killed, frozen or cut off."""

import csv
import json
import os
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import grpc
import numpy as np
import pytest

import wire
from chaos import disturbed_run
from cluster import ENV, scrape, until
from ledger import Ledger

ENDLESS = 10**9


def grows(service, name):
    before = service.metric(name)
    until(f"{name} to grow", lambda: service.metric(name) > before)


def says(service, text):
    until(repr(text), lambda: text in service.log.read_text())


class Cable:
    """A TCP relay that can be unplugged."""

    def __init__(self, target):
        self.target = tuple(target.split(":"))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.plugged, self.ends = True, []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while near := self.listener.accept()[0]:
            with suppress(OSError):
                if self.plugged:
                    far = socket.create_connection(self.target)
                    self.ends += [near, far]
                    for pair in ((near, far), (far, near)):
                        threading.Thread(target=self.pump, args=pair, daemon=True).start()
                    continue
            near.close()

    def pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def unplug(self):
        self.plugged = False
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def test_random_kills_lose_nothing(product, tmp_path):
    counts = disturbed_run(product.program, tmp_path, seed=1, kills=12, steps=20_000)
    assert counts["kills"] >= 6 and counts["acknowledged"] >= 19_000
    assert counts["finished"] == counts["same model"] == counts["whole curves"] == 1
    for fault in ("lost", "doubled", "stray files", "died by themselves"):
        assert counts[fault] == 0, fault


def test_the_others_wait_for_a_frozen_or_cut_off_service_and_say_so(cluster):
    estimator = cluster.estimator()
    to_estimator = Cable(estimator.address)
    replay = cluster.replay(to_estimator.address)
    to_replay, ledger = Cable(replay.address), Ledger(replay.address)
    learner = cluster.learner(to_replay.address, ENDLESS)
    to_learner = Cable(learner.address)
    actor = cluster.actor(ledger.address, to_learner.address)
    grows(actor, "actor_env_steps_total")

    def clear_logs():
        for service in cluster.services:
            service.log.write_text("")

    clear_logs()
    replay.process.send_signal(signal.SIGSTOP)
    held = actor.metric("process_resident_memory_bytes")
    says(learner, f"waiting for replay at {to_replay.address}")  # After about 15 seconds.
    assert actor.metric("process_resident_memory_bytes") < held + 8e6
    grows(actor, "actor_replay_wait_seconds_total")
    replay.process.send_signal(signal.SIGCONT)
    grows(learner, "learner_updates_total")

    for frozen, waiter, text in [
        (learner, actor, "ahead of the learner"),
        (actor, learner, "actors have sent"),
    ]:
        clear_logs()
        frozen.process.send_signal(signal.SIGSTOP)
        says(waiter, text)
        frozen.process.send_signal(signal.SIGCONT)
        grows(actor, "actor_env_steps_total")

    for cable, waiter, series in [
        (to_estimator, replay, (estimator, "estimator_states_total")),
        (to_replay, learner, (learner, "learner_updates_total")),
        (to_learner, actor, (actor, "actor_policy_updates")),
    ]:
        cable.unplug()
        says(waiter, f" at {cable.address}: ")
        cable.plugged = True
        grows(*series)

    replay.kill()
    counts = ledger.audit(cluster.store)
    assert counts["acknowledged"] > 0 and counts["lost"] == counts["doubled"] == 0


def test_a_killed_learner_keeps_its_counters_curves_and_pending_evaluations(cluster):
    cluster.settings += ["--set=run.offline_updates=300"]
    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 2000)
    until("the offline updates", lambda: learner.metric("learner_updates_total") == 300)
    learner.process.terminate()  # With no actor yet, their evaluation is still to be done.
    assert learner.process.wait(10) == 0
    before = list(csv.DictReader((cluster.run / "metrics.csv").read_text().splitlines()))
    assert before[-1]["updates"] == "300" and before[-1]["success"] == ""

    learner.start()
    assert cluster.actor(replay.address, learner.address).process.wait(120) == 0
    after = list(csv.DictReader((cluster.run / "metrics.csv").read_text().splitlines()))
    assert after[len(before) - 1]["success"] != ""
    assert [row | {"success": ""} for row in after[: len(before)]] == before
    assert json.loads((cluster.run / "summary.json").read_text())["updates"] == 480


def test_weights_that_are_not_finite_are_never_published_or_saved(cluster):
    """The replay here is a mock, whose 400th batch holds a NaN."""
    info = wire.message("GetDataInfoResponse")(
        data_id="d",
        model_id="m",
        action_size=2,
        observation_mean=[0, 0],
        observation_deviation=[1, 1],
    )
    watching = threading.Event()

    def sample(requests, _):
        rng = np.random.default_rng(0)
        for number, _ in enumerate(requests, 1):
            if number == 399:
                assert watching.wait(60)
                time.sleep(0.5)  # A checkpoint falls due.
            sizes = {"observations": 128, "actions": 128, "goals": 256, "bonus_targets": 64}
            fields = {name: rng.uniform(-1, 1, size) for name, size in sizes.items()}
            fields["observations"][0] = np.nan if number == 400 else 0
            yield wire.message("SampleResponse")(**fields).SerializeToString()

    methods = {
        "GetDataInfo": grpc.unary_unary_rpc_method_handler(lambda *_: info.SerializeToString()),
        "Sample": grpc.stream_stream_rpc_method_handler(sample),
    }
    mock = grpc.server(
        ThreadPoolExecutor(4),
        [grpc.method_handlers_generic_handler("empower.v1.ReplayService", methods)],
    )
    port = mock.add_insecure_port("127.0.0.1:0")
    mock.start()
    cluster.settings += ["--set=run.publish_interval=1"]
    learner = cluster.learner(f"127.0.0.1:{port}", ENDLESS)
    published = []
    with pytest.raises(grpc.RpcError, match="stopping"):
        watch = wire.method(wire.connect(learner.address), "Learner.WatchPolicy")
        for reply in watch(wire.message("WatchPolicyRequest")()):
            watching.set()
            published.append(reply.updates)
    mock.stop(0)

    assert 0 <= max(published) < 400
    until("the metric", lambda: learner.metric("training_diverged") == 1)
    learner.process.terminate()
    assert learner.process.wait(10) == 1
    assert "error: the loss is not finite by update 400" in learner.log.read_text()
    data = (cluster.run / "checkpoint.safetensors").read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    assert np.isfinite(np.frombuffer(data[end:], "f4")).all()
    assert json.loads(json.loads(data[8:end])["__metadata__"]["history"])["updates"] == 399


class LocalRun:
    def __init__(self, cluster):
        self.log = cluster.folder / "run.log"
        flags = [f"--data={cluster.data}", f"--out={cluster.run}", f"--steps={ENDLESS}"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [cluster.program, "run", ENV, *flags, *cluster.settings], stderr=log
            )
        cluster.callback(self.process.kill)
        until("the services", (cluster.run / "services.json").exists)
        services = json.loads((cluster.run / "services.json").read_text())
        self.learner = services[2]["targets"][0]
        self.addresses = {each["labels"]["job"]: each["labels"]["grpc"] for each in services}

    def children(self):
        pid = self.process.pid
        found = {}
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError, IndexError):
                found[Path(f"/proc/{child}/cmdline").read_text().split("\0")[2]] = int(child)
        return found

    def learns(self):
        def updates():
            with suppress(OSError):
                return scrape(self.learner).get("learner_updates_total", 0)
            return 0

        until("an update", updates)
        before = updates()
        until("more updates", lambda: updates() > before + 200)


def is_alive(pid):
    with suppress(OSError):
        return bool(Path(f"/proc/{pid}/cmdline").read_text())
    return False


def test_run_restarts_each_service_and_gives_up_on_one_that_keeps_dying(cluster):
    run = LocalRun(cluster)
    for name in ("estimator", "replay", "learner", "actor"):
        pid = run.children()[name]
        os.kill(pid, signal.SIGKILL)
        until(f"a new {name}", lambda name=name, pid=pid: run.children().get(name, pid) != pid)
        run.learns()
    assert run.log.read_text().count("died of signal 9; starting it again") == 4

    def kill_replay_until_the_end():
        with suppress(OSError, KeyError):
            os.kill(run.children()["replay"], signal.SIGKILL)
        return run.process.poll() is not None

    until("run to give up", kill_replay_until_the_end)
    assert run.process.returncode == 1
    assert "5 deaths in a row: replay: it died of signal 9" in run.log.read_text()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_not_even_a_frozen_service_outlives_run(cluster, how):
    cluster.settings += ["--set=run.checkpoint_seconds=1000"]
    run = LocalRun(cluster)
    run.learns()
    children = run.children()
    assert len(children) == 4
    os.kill(children["replay"], signal.SIGSTOP)
    run.process.send_signal(how)
    run.process.wait(10)
    until("the services to end", lambda: not any(map(is_alive, children.values())), 10)
    assert (cluster.run / "checkpoint.safetensors").exists() == (how == signal.SIGTERM)


def test_a_job_that_is_stopped_early_does_not_report_success(cluster):
    training = [f"--data={cluster.data}", f"--model={cluster.model}", "--train-only"]
    trainer = cluster.serve("estimator", *training, "--steps=1e9")
    trainer.process.terminate()
    assert trainer.process.wait(10) == 130
    actor = cluster.actor(trainer.address, trainer.address)  # Nothing is there now.
    actor.process.terminate()
    assert actor.process.wait(10) == 130
