"""Everything here listens on loopback; what would listen beyond it is refused before it does."""

import base64
import http.client
import os
import pickle
import re
import shutil
import socket
import ssl

import grpc
import pytest

from empower import Client, EmpowerError

import wire
from cluster import until


@pytest.fixture(scope="module")
def secrets(product, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    product.output("secrets", "--out", folder)
    return folder


def channel(address, secrets, token):
    credentials = grpc.ssl_channel_credentials((secrets / "ca.crt").read_bytes())
    if token:
        bearer = grpc.access_token_call_credentials((secrets / token).read_text())
        credentials = grpc.composite_channel_credentials(credentials, bearer)
    return wire.connect(address, credentials)


def get(address, path, password=None):
    connection = http.client.HTTPConnection(address)
    basic = base64.b64encode(f"any:{password}".encode()).decode()
    connection.request("GET", path, headers={"Authorization": f"Basic {basic}"} if password else {})
    reply = connection.getresponse()
    return reply.status, reply.read()


@pytest.mark.parametrize("flag", ["--listen", "--metrics"])
@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0", "0:0", "127.0.0.1:0,0.0.0.0:0"])
def test_beyond_loopback_a_service_needs_secrets(product, model, flag, address):
    assert "empower secrets" in product.error("serve", "estimator", "--model", model, flag, address)


def test_a_run_finishes_over_tls_and_the_query_token_opens_only_the_estimator(cluster, secrets):
    cluster.settings.append(f"--secrets={secrets}")
    estimator = cluster.estimator()
    replay = cluster.replay(estimator.address)
    learner = cluster.learner(replay.address, 1000)
    actor = cluster.actor(replay.address, learner.address)
    assert actor.process.wait(120) == 0

    def outcome(service, name, token):
        call = wire.method(channel(service.address, secrets, token), name)
        try:
            reply = call(wire.message(name.split(".")[1] + "Request")(), timeout=30)
            if name.endswith("WatchPolicy"):
                list(reply)
        except grpc.RpcError as error:
            return error.code().name
        return "OK"

    for service, name, key in [
        (estimator, "Estimator.Query", "query.token"),
        (replay, "Replay.GetDataInfo", "run.token"),
        (learner, "Learner.WatchPolicy", "run.token"),
    ]:
        for token in (None, "query.token", "run.token", "metrics.token"):
            assert outcome(service, name, token) == ("OK" if token == key else "UNAUTHENTICATED")
    assert outcome(replay, "Replay.AddChunks", "query.token") == "UNAUTHENTICATED"
    # An actor that comes after the end hears of it, too.
    assert cluster.actor(replay.address, learner.address).process.wait(60) == 0


def test_a_client_needs_two_files_and_trusts_no_other_server(product, model, secrets, tmp_path):
    for name in ("ca.crt", "query.token"):
        shutil.copy(secrets / name, tmp_path)
    product.output("secrets", "--out", tmp_path / "other")
    with product.serve(model, "--secrets", secrets) as server:
        client = pickle.loads(pickle.dumps(Client(server["grpc"], secrets=tmp_path)))
        assert client.empowerment([0, 0]) >= 0
        for folder in (None, tmp_path / "other"):
            with pytest.raises(EmpowerError, match="UNAVAILABLE"):
                Client(server["grpc"], 0.5, folder).info()

        strict = ssl.create_default_context(cafile=secrets / "ca.crt")
        strict.verify_flags |= ssl.VERIFY_X509_STRICT
        strict.set_alpn_protocols(["h2"])
        host, port = server["grpc"].split(":")
        with strict.wrap_socket(
            socket.create_connection((host, port)), server_hostname="estimator"
        ) as tls:
            assert tls.selected_alpn_protocol() == "h2"


def test_probes_need_nothing_and_metrics_need_their_token(cluster, secrets):
    cluster.settings.append(f"--secrets={secrets}")
    training = cluster.serve("estimator", f"--data={cluster.data}", "--steps=1e9")
    assert get(training.metrics, "/live")[0] == 200
    assert b"empower" not in get(training.metrics, "/live")[1]
    assert get(training.metrics, "/ready")[0] == 404
    serving = cluster.estimator()
    until("readiness", lambda: get(serving.metrics, "/ready")[0] == 200)
    assert get(serving.metrics, "/metrics")[0] == 401
    assert get(serving.metrics, "/metrics", (secrets / "query.token").read_text())[0] == 401
    assert (
        b"empower_" in get(serving.metrics, "/metrics", (secrets / "metrics.token").read_text())[1]
    )


def test_a_client_spreads_its_calls_over_replicas(product, model, cluster):
    replicas = [cluster.serve("estimator", f"--model={model}") for _ in range(2)]
    client = Client("ipv4:" + ",".join(replica.address for replica in replicas))

    def all_have_answered():
        client.empowerment([0, 0])
        return all(replica.metric("estimator_states_total") > 2 for replica in replicas)

    until("both replicas", all_have_answered, 20)
    replicas[0].kill()
    assert all(client.empowerment([0, 0]) >= 0 for _ in range(4))


def test_tls_uses_the_environments_openssl_and_not_parquets_copy(product):
    traced = product.run("--version", env=os.environ | {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings"})
    sources = set(re.findall(r"libssl\S+ \[0\] to \S+/(lib[a-z]+)\S+ .*`EVP_", traced.stderr))
    assert sources == {"libcrypto"}
