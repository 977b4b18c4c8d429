"""Gives the manifests to a real API server, then plays the kubelet for their pods."""

import base64
import json
import re
import subprocess
import time

import pytest
import yaml

from containers import HUB, Container, volume
from monitoring import check_every_panel_has_data, metrics, query, skill_calls
from shell import SMALL_SETTINGS, run, until
from worlds import SKILL_SETTINGS, WORLDS, provide_files

SETUPS = ["base", "overlays/gpu", "overlays/serve-only", "overlays/single-node"]
COMPONENT = "app.kubernetes.io/component"


def render(repository, setup):
    return list(
        yaml.safe_load_all(run("kubectl", "kustomize", repository / "deploy/kubernetes" / setup))
    )


def templates(objects):
    return {
        o["metadata"]["name"]: o["spec"]["template"]
        for o in objects
        if "template" in o.get("spec", {})
    }


@pytest.fixture
def kubectl(network, tmp_path):
    key, certificate = tmp_path / "accounts.key", tmp_path / "api/apiserver.crt"
    run("openssl", "genrsa", "-out", key, 2048)
    (tmp_path / "users.csv").write_text("only-in-this-namespace,admin,1,system:masters\n")
    network.spawn("etcd", f"--data-dir={tmp_path}/etcd")
    network.spawn(
        "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", f"--advertise-address={HUB}",
        f"--cert-dir={certificate.parent}", f"--token-auth-file={tmp_path}/users.csv",
        "--authorization-mode=RBAC", "--service-account-issuer=check",
        "--service-cluster-ip-range=10.78.0.0/24", "--endpoint-reconciler-type=none",
        f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
    )  # fmt: skip
    command = [
        "kubectl",
        "--kubeconfig=/dev/null",
        f"--server=https://{HUB}:6443",
        "--token=only-in-this-namespace",
    ]
    command += [
        f"--certificate-authority={certificate}",
        f"--cache-dir={tmp_path}/cache",
        "--namespace=empower",
    ]
    ready = ["ip", "netns", "exec", network.hub, *command, "get", "--raw=/readyz"]
    until("the API server", lambda: subprocess.run(ready, capture_output=True).returncode == 0)
    return lambda *arguments, **options: network.run(*command, *arguments, **options)


def test_all_pods_of_a_single_node_fit_four_cores_beside_the_systems(repository):
    def cores(container):
        text = str(container["resources"]["requests"]["cpu"])
        return float(text[:-1]) / 1000 if text.endswith("m") else float(text)

    objects = render(repository, "overlays/single-node")
    counts = {
        o["metadata"]["name"]: o["spec"][key]
        for o in objects
        for key in ("replicas", "parallelism", "maxReplicas")
        if key in o.get("spec", {})
    }
    total = 0
    for name, template in templates(objects).items():
        pod = template["spec"]
        needs = [sum(map(cores, pod["containers"])), *map(cores, pod.get("initContainers", []))]
        total += counts.get(name, 1) * max(needs)
    assert total < 3


def test_every_setup_is_accepted_at_the_restricted_level(kubectl, repository):
    kubectl("apply", "-f", repository / "deploy/kubernetes/base/serving/namespace.yaml")
    apply = ["apply", "--dry-run=server", "--warnings-as-errors", "-f", "-"]
    for setup in SETUPS:
        objects = render(repository, setup)
        kubectl(*apply, input=yaml.dump_all(objects))
        assert not [o for o in objects if o["kind"] == "Secret"]
        for template in templates(objects).values():
            for container in template["spec"]["containers"] + template["spec"].get(
                "initContainers", []
            ):
                assert set(container["resources"]["requests"]) == {"cpu", "memory"}
    for name in ("trainer", "learner"):
        (container,) = templates(render(repository, "overlays/gpu"))[name]["spec"]["containers"]
        assert (
            container["resources"]["limits"]["nvidia.com/gpu"] == 1 and "cuda" in container["image"]
        )

    del templates(objects)["actor"]["spec"]["containers"][0]["securityContext"]
    with pytest.raises(AssertionError, match="PodSecurity"):
        kubectl(*apply, input=yaml.dump_all(objects))


def test_the_network_policies_allow_only_the_flows_of_the_design(repository):
    objects = render(repository, "base")
    pods = {name: template["metadata"]["labels"] for name, template in templates(objects).items()}
    pods |= {"client": {"empower-client": "true"}, "stranger": {}}

    def chosen(selector):
        wanted = [(key, [value]) for key, value in selector.get("matchLabels", {}).items()]
        wanted += [(term["key"], term["values"]) for term in selector.get("matchExpressions", [])]
        return [name for name, labels in pods.items() if all(labels.get(k) in v for k, v in wanted)]

    policies = [o["spec"] for o in objects if o["kind"] == "NetworkPolicy"]
    assert any(
        p["podSelector"] == {} and p.get("policyTypes") == ["Ingress", "Egress"] for p in policies
    )
    flows = {
        (source, target, port["port"])
        for policy in policies
        for target in chosen(policy["podSelector"])
        for rule in policy.get("ingress", [])
        for peer in rule["from"]
        for source in chosen(peer["podSelector"])
        for port in rule["ports"]
    }
    assert flows == {("prometheus", target, 9100) for target in pods} | {
        ("client", "estimator", 50051),
        ("replay", "estimator", 50051),
        ("actor", "estimator", 50051),
        ("learner", "replay", 50052),
        ("actor", "replay", 50052),
        ("actor", "learner", 50053),
        ("grafana", "prometheus", 9090),
    }


class Kubelet:
    def __init__(self, network, image, kubectl, objects):
        self.network, self.image, self.kubectl, self.templates = (
            network,
            image,
            kubectl,
            templates(objects),
        )
        self.services = {
            o["spec"]["selector"][COMPONENT]: o["metadata"]["name"]
            for o in objects
            if o["kind"] == "Service"
        }

    def data(self, kind, name):
        return json.loads(self.kubectl("get", kind, name, "-o", "json"))["data"]

    def folder(self, name, files):
        folder = volume(self.network.folder / f"{name}{len(self.network.containers)}")
        for file, text in files.items():
            (folder / file).write_text(text)
        return folder

    def volume(self, spec, name):
        source = next((v for v in spec["volumes"] if v["name"] == name), {})
        if "configMap" in source:
            return self.folder(name, self.data("configmap", source["configMap"]["name"]))
        if "secret" in source:
            data = self.data("secret", source["secret"]["secretName"])
            return self.folder(
                name,
                {
                    i["path"]: base64.b64decode(data[i["key"]]).decode()
                    for i in source["secret"]["items"]
                },
            )
        return (
            self.folder(name, {})
            if "emptyDir" in source
            else volume(self.network.folder / "claims" / name)
        )

    def start(self, name, kind="containers"):
        spec = self.templates[name]["spec"]
        (main,) = spec[kind]
        mounts = [
            (self.volume(spec, m["name"]), m["mountPath"], not m.get("readOnly"))
            for m in main["volumeMounts"]
        ]
        if cores := main["resources"].get("limits", {}).get("cpu"):
            mounts.append(
                (
                    self.folder("cgroup", {"cpu.max": f"{cores}00000 100000"}),
                    "/sys/fs/cgroup",
                    False,
                )
            )
        if account := spec.get("serviceAccountName"):
            files = {
                "namespace": "empower",
                "token": self.kubectl("create", "token", account).strip(),
            }
            files["ca.crt"] = (self.network.folder / "api/apiserver.crt").read_text()
            mounts.append(
                (self.folder("account", files), "/run/secrets/kubernetes.io/serviceaccount", False)
            )
        host = self.services.get(name, name) if kind == "containers" else "initialising"
        container = Container(self.network, self.image, host, mounts)
        container.environment["KUBERNETES_SERVICE_PORT"] = "6443"
        for source in main.get("envFrom", []):
            container.environment |= self.data("configmap", source["configMapRef"]["name"])
        words = [
            *main.get("command", ["prometheus" if name == "prometheus" else "empower"]),
            *main.get("args", []),
        ]
        return container.start(
            [re.sub(r"\$\((\w+)\)", lambda m: container.environment[m[1]], w) for w in words]
        )

    def passes(self, container, probe):
        (main,) = self.templates[container.name]["spec"]["containers"]
        get = main[probe]["httpGet"]
        port = next(p["containerPort"] for p in main["ports"] if p["name"] == get["port"])
        curl = ["ip", "netns", "exec", self.network.hub, "curl", "--fail", "--silent"]
        url = f"http://{container.address}:{port}{get['path']}"
        return subprocess.run([*curl, url], capture_output=True).returncode == 0

    def secrets(self):
        """A folder of all the Secret's files."""
        data = self.data("secret", "empower")
        return self.folder("client", {k: base64.b64decode(v).decode() for k, v in data.items()})


def apply_base(kubectl, repository, env, settings):
    objects = render(repository, "base")
    for data in (o["data"] for o in objects if o["kind"] == "ConfigMap"):
        data |= {k: v for k, v in {"ENV": env, "settings.yaml": settings}.items() if k in data}
    kubectl("apply", "--warnings-as-errors", "-f", "-", input=yaml.dump_all(objects))
    return objects


def test_the_pods_of_the_base_finish_a_run(network, image, kubectl, repository, tmp_path):
    since = time.time()
    objects = apply_base(kubectl, repository, "pointmaze-medium", SMALL_SETTINGS)
    kubelet = Kubelet(network, image, kubectl, objects)
    kubelet.start("secrets").ends_well()
    first = kubelet.data("secret", "empower")
    kubelet.start("secrets").ends_well()
    assert kubelet.data("secret", "empower") == first

    kubelet.start("prometheus")
    actors = [kubelet.start("actor"), kubelet.start("actor")]
    learner = kubelet.start("learner")
    waits = [kubelet.start(name, "initContainers") for name in ("estimator", "replay")]
    kubelet.start("trainer", "initContainers").ends_well()
    assert all(wait.process.poll() is None for wait in waits)
    trainer = kubelet.start("trainer")
    for container in (trainer, learner, *actors):
        until(
            "liveness", lambda container=container: kubelet.passes(container, "livenessProbe"), 30
        )
    assert not kubelet.passes(learner, "readinessProbe")
    for wait in waits:
        wait.ends_well()
    estimators = [kubelet.start("estimator"), kubelet.start("estimator")]
    for container in (kubelet.start("replay"), *estimators, learner):
        until("readiness", lambda container=container: kubelet.passes(container, "readinessProbe"))
    assert "using 1 cores" in actors[0].log.read_text()

    for job in (trainer, *actors):
        job.ends_well()
    assert (tmp_path / "claims/runs/run/summary.json").exists()
    assert kubelet.passes(learner, "livenessProbe")
    check_every_panel_has_data(network, since)
    secrets = kubelet.secrets()
    for estimator in estimators:  # Replay has used both.
        page = metrics(network, estimator, secrets)
        assert re.search("^empower_estimator_states_total [1-9]", page, re.MULTILINE)
        assert query(network, estimator.address, secrets) >= 0
        estimator.stop()


@pytest.mark.parametrize("world", WORLDS)
def test_the_pods_follow_skills_in_a_world_that_needs_files(
    network, image, kubectl, repository, tmp_path, world
):
    shared = volume(tmp_path / "claims/shared")
    env = provide_files(world, shared / "incoming", "/shared/files")
    kubelet = Kubelet(network, image, kubectl, apply_base(kubectl, repository, env, SKILL_SETTINGS))
    kubelet.start("secrets").ends_well()
    data = kubelet.start("trainer", "initContainers")
    with pytest.raises(subprocess.TimeoutExpired):
        data.process.wait(3)
    (shared / "incoming").rename(shared / "files")
    data.ends_well()
    kubelet.start("trainer")
    kubelet.start("estimator", "initContainers").ends_well()
    estimator, _, _, actor = map(kubelet.start, ["estimator", "replay", "learner", "actor"])
    actor.ends_well()
    until("the summary", (tmp_path / "claims/runs/run/summary.json").exists, 30)
    assert skill_calls(network, estimator, kubelet.secrets()) > 0
