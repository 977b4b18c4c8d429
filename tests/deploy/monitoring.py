import json
import math
import time

from shell import REPOSITORY

MONITORING = REPOSITORY / "deploy/monitoring"
DASHBOARD = json.loads((MONITORING / "grafana/dashboards/empower.json").read_text())


def history(network, query, since):
    """The finite values that a dashboard's query has had."""
    query = query.replace("$__rate_interval", "20s").replace("$__range", "30m")
    fields = {"query": query, "start": since, "end": time.time(), "step": 5}
    arguments = [
        word for key, value in fields.items() for word in ("--data-urlencode", f"{key}={value}")
    ]
    address = next(c.address for c in network.containers if c.name == "prometheus")
    reply = json.loads(
        network.run("curl", "--silent", *arguments, f"http://{address}:9090/api/v1/query_range")
    )
    assert reply["status"] == "success", reply
    values = (float(value) for series in reply["data"]["result"] for _, value in series["values"])
    return [value for value in values if math.isfinite(value)]


def check_every_panel_has_data(network, since):
    queries = [
        target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])
    ]
    assert len(queries) > 30
    assert [query for query in queries if not history(network, query, since)] == []
    assert history(network, "empower:run_unfinished", since)
    assert not history(network, 'ALERTS{alertstate="firing"}', since)


def metrics(network, container, secrets):
    login = "any:" + (secrets / "metrics.token").read_text()
    url = f"http://{container.address}:9100/metrics"
    return network.run("curl", "--fail", "--user", login, url)


def skill_calls(network, estimator, secrets):
    lines = metrics(network, estimator, secrets).splitlines()
    words = ("empower_rpc_calls_total", "GetSkillActions", '"OK"')
    return sum(float(line.split()[-1]) for line in lines if all(word in line for word in words))


def query(network, address, secrets):
    """Ê of one state, asked as docs/deploy.md says."""
    token = (secrets / "query.token").read_text()
    reply = network.run(
        "grpcurl", "-cacert", secrets / "ca.crt", "-authority", "localhost",
        "-H", f"authorization: Bearer {token}",
        "-d", '{"states": [{"values": [12, 8]}]}',
        f"{address}:50051", "empower.v1.EstimatorService/Query",
    )  # fmt: skip
    return json.loads(reply)["empowerment"][0]
