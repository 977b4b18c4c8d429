"""Too much, and too large. `./run bench endurance` measures how quickly the service recovers."""

import resource
from collections import Counter

import grpc
import numpy as np
import pytest

from empower import Client

import wire
from cluster import until


def ready(cluster, model, *flags):
    server = cluster.serve("estimator", f"--model={model}", *flags)
    Client(server.address).info()
    return server, wire.connect(server.address)


def packed(rows):
    states = {"width": 2, "values": np.zeros((rows, 2), "f4").tobytes()}
    return wire.message("QueryRequest")(packed_states=states)


def test_ten_times_the_queues_capacity_is_shed_and_the_next_query_is_answered(cluster, model):
    server, channel = ready(cluster, model)
    query, request = wire.method(channel, "Estimator.Query"), packed(65_536)
    calls = [query.future(request, timeout=100) for _ in range(40)]  # It holds four.
    codes = Counter(call.code().name for call in calls)
    assert set(codes) == {"OK", "RESOURCE_EXHAUSTED"}
    assert len(query(request).empowerment) == 65_536
    assert server.metric("estimator_states_total") == (codes["OK"] + 1) * 65_536


def test_no_message_ends_a_service_that_has_little_memory(cluster, model):
    server, channel = ready(cluster, model)
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (900 << 20, 900 << 20))
    send = channel.unary_unary("/empower.v1.EstimatorService/Query")
    for payload, code, cause in [
        (b"\x0a\x00" * (32 << 20), "INVALID_ARGUMENT", "parts"),  # Empty states, up to the limit.
        (b"\x0a\x00" * ((32 << 20) + 1), "RESOURCE_EXHAUSTED", "larger than max"),
        (b"\x0a\xff\xff\xff\xff\x07", "INVALID_ARGUMENT", "read as empower.v1.QueryRequest"),
    ]:
        with pytest.raises(grpc.RpcError, match=cause) as refusal:
            send(payload, timeout=60)
        assert refusal.value.code().name == code
    stream = channel.stream_stream("/empower.v1.EstimatorService/StreamQuery")
    with pytest.raises(grpc.RpcError, match="parts") as refusal:
        list(stream(iter([b"\x0a\x00" * (32 << 20)]), timeout=60))
    assert refusal.value.code().name == "INVALID_ARGUMENT"
    assert Client(server.address).empowerment([0, 0]) >= 0


def test_a_policy_larger_than_grpcs_usual_limit_reaches_the_actor(cluster):
    cluster.settings += ["--set=learner.width=1024", "--set=learner.depth=3"]  # 8 MB.
    cluster.settings += ["--set=run.checkpoint_seconds=1000"]
    replay = cluster.replay(cluster.estimator().address)
    actor = cluster.actor(replay.address, cluster.learner(replay.address, 1000).address)
    until("steps", lambda: actor.metric("actor_env_steps_total"))
    assert actor.process.poll() is None
