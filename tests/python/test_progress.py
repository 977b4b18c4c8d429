"""What is alive but gets nowhere is noticed, and holds nothing else up."""

import os
import queue
import resource
import signal
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from empower import Actor, Client, EmpowerError

import wire
from cluster import until
from test_survival import ENDLESS, LocalRun, grows, says
from test_worlds import ROOM


def test_a_frozen_service_is_restarted_and_a_stuck_evaluation_goes_to_another(cluster):
    """Each takes half a minute to notice, so both wait at once."""
    run = LocalRun(cluster)
    run.learns()
    os.kill(run.children()["estimator"], signal.SIGSTOP)

    cluster.run = cluster.folder / "second"
    cluster.store = cluster.run / "replay.sqlite"
    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 1000)
    until("the first policy", lambda: learner.metric("learner_updates_total") >= 10)
    silence = queue.SimpleQueue()
    orders = wire.method(wire.connect(learner.address), "Learner.Evaluate")(iter(silence.get, None))
    assert next(orders).episodes == 2
    assert cluster.actor(replay.address, learner.address).process.wait(120) == 0
    silence.put(None)

    says(run, "estimator: it was frozen for 30s; starting it again")
    run.learns()
    assert run.log.read_text().count("starting it again") == 1


def test_learning_waits_for_the_scores_of_a_frozen_estimator(cluster):
    estimator = cluster.estimator()
    replay = cluster.replay(estimator.address)
    learner = cluster.learner(replay.address, ENDLESS)
    cluster.actor(replay.address, learner.address)
    grows(replay, "replay_env_steps_total")
    estimator.process.send_signal(signal.SIGSTOP)
    says(learner, "the estimator has not scored")
    held = replay.metric("replay_env_steps_total")
    time.sleep(1)
    assert replay.metric("replay_env_steps_total") == held
    estimator.process.send_signal(signal.SIGCONT)
    grows(learner, "learner_updates_total")


def test_the_first_policy_that_actors_get_has_had_its_offline_updates(cluster):
    cluster.settings += ["--set=run.offline_updates=333"]
    estimator = cluster.estimator()
    estimator.process.send_signal(signal.SIGSTOP)  # Until the watcher is there.
    learner = cluster.learner(cluster.replay(estimator.address).address, 1000)
    watch = wire.method(wire.connect(learner.address), "Learner.WatchPolicy")
    policies = watch(wire.message("WatchPolicyRequest")(), timeout=60)
    estimator.process.send_signal(signal.SIGCONT)
    assert next(policies).updates == 333


def test_a_python_environment_that_hangs_ends_its_actor(cluster):
    released = threading.Event()

    class Stuck(ROOM["Room"]):
        def reset(self, **options):
            released.wait()
            return super().reset(**options)

    replay = cluster.replay(cluster.estimator().address)
    learner = cluster.learner(replay.address, 1000)
    with pytest.raises(EmpowerError, match="reset or step has not returned"):
        Actor(Stuck, replay.address, learner.address, patience=1).run()
    released.set()


def test_idle_streams_shut_out_neither_queries_nor_new_streams(cluster, model):
    server = cluster.serve("estimator", f"--model={model}")
    client, silence = Client(server.address, timeout=5), threading.Event()
    client.info()
    stream = wire.method(wire.connect(server.address), "Estimator.StreamQuery")
    idle = [stream(iter(silence.wait, True)) for _ in range(2100)]
    until("refusals", lambda: sum(call.done() for call in idle) >= 2100 - 1024)
    assert client.empowerment([0, 0]) >= 0
    time.sleep(1)
    assert next(client.stream([[0, 0]])).empowerment >= 0
    silence.set()


def test_a_size_that_cannot_fit_in_memory_is_a_plain_error(product, clean, tmp_path):
    sizes = ["model=gaussian", "batch_size=8192", "width=1024", "skill_spread=0"]
    sizes = [f"estimator.{size}" for size in (*sizes, "skills=256", "behaviour_updates=1")]
    message = product.error(
        *["train", "--data", clean, "--out", tmp_path / "m", "--set", *sizes],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)),
    )
    assert message.splitlines()[-1].startswith("error: out of memory")


class NameServer:
    """Knows no name until `known`, and then gives loopback for any."""

    def __init__(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.known, self.asked_at = False, []
        threading.Thread(target=self.answer, daemon=True).start()

    def answer(self):
        while True:
            query, sender = self.socket.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            found = self.known and question[-4:-2] == b"\0\1"
            header = struct.pack(">5H", 0x8180 if self.known else 0x8183, 1, found, 0, 0)
            record = struct.pack(">3HIH4B", 0xC00C, 1, 1, 1, 4, 127, 0, 0, 1) if found else b""
            self.socket.sendto(query[:2] + header + question + record, sender)
            self.asked_at.append(time.monotonic())


def test_the_client_keeps_looking_for_a_missing_name(client):
    names = NameServer()
    port = client.address.rsplit(":", 1)[1]
    late = Client(f"dns://127.0.0.1:{names.socket.getsockname()[1]}/estimator.test.:{port}")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(late.info)
        time.sleep(12)  # By now gRPC alone would pause for 4 seconds or more.
        names.known = True
        assert answer.result().observation_size == 2
    assert max(map(float.__sub__, names.asked_at[1:], names.asked_at)) < 3.3


def test_a_run_answers_only_those_who_can_read_its_folder(cluster):
    run = LocalRun(cluster)
    address = run.addresses["estimator"]
    with pytest.raises(EmpowerError):
        Client(address, timeout=0.5).info()
    secrets = cluster.run / ".secrets"
    assert Client(address, secrets=secrets).info().observation_size == 2
    assert secrets.stat().st_mode & 0o077 == 0

    trusting = grpc.ssl_channel_credentials((secrets / "ca.crt").read_bytes())
    add = wire.method(wire.connect(run.addresses["replay"], trusting), "Replay.AddChunks")
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        add(wire.message("AddChunksRequest")())
    run.process.terminate()
    run.process.wait(20)
    assert not secrets.exists()
