"""Runs what the compose files say, with the real image."""

import json
import os
import time

import pytest

from containers import Container, volume
from monitoring import check_every_panel_has_data, history, metrics, query, skill_calls
from shell import REPOSITORY, SMALL_SETTINGS, run, until
from worlds import SKILL_SETTINGS, WORLDS, provide_files

MODEL = str(REPOSITORY / "tests/fixtures/v1/model.safetensors")
SERVE = ["deploy/compose.serve.yaml"]


def services_of(files, cwd=REPOSITORY, **variables):
    flags = [f"--file={name}" for name in files]
    text = run(
        "docker-compose", *flags, "config", "--format=json", cwd=cwd, env=os.environ | variables
    )
    return json.loads(text)["services"]


class Project:
    def __init__(self, network, image, services):
        self.network, self.image, self.services, self.done = network, image, services, set()

    def volume(self, mount):
        if mount["type"] == "bind":
            return mount["source"]
        # As in Docker, a new volume is like the image's folder at that place.
        like = self.image[0] / mount["target"][1:]
        like = (like.stat().st_uid, like.stat().st_mode) if like.exists() else (65534,)
        return volume(self.network.folder / "volumes" / mount["source"], *like)

    def create(self, name):
        service = self.services[name]
        assert set(service.get("depends_on", {})) <= self.done
        mounts = [(self.volume(m), m["target"], not m.get("read_only")) for m in service["volumes"]]
        scratch = self.network.folder / f"tmp{len(self.network.containers)}"
        mounts += [(volume(scratch), target, True) for target in service.get("tmpfs", [])]
        user = {"prometheus": "65534", "grafana": "472"}.get(name, "10001")
        container = Container(
            self.network, self.image, name, mounts, user, *service.get("group_add", [user])
        )
        container.environment |= service.get("environment", {})
        return container

    def start(self, name):
        service = self.services[name]
        program = ["prometheus"] if name == "prometheus" else self.image[1]["Entrypoint"]
        return self.create(name).start(
            [*(service.get("entrypoint") or program), *service["command"]]
        )

    def complete(self, name):
        self.start(name).ends_well()
        self.done.add(name)

    def await_health(self, container):
        test = self.services[container.name]["healthcheck"]["test"]
        until(f"{container.name}'s health", lambda: container.succeeds(*test[1:]), 30)


@pytest.mark.parametrize("files", [[], SERVE, ["compose.yaml", "deploy/compose.gpu.yaml"]])
def test_a_fresh_clone_publishes_on_loopback_only(repository, files):
    services = services_of(files, repository, EMPOWER_MODEL=MODEL)
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    assert len({s["image"] for s in services.values() if s["image"].startswith("empower")}) == 1
    for name, service in services.items():
        assert name in ("secrets", "data") or "healthcheck" in service
        assert all(
            key.endswith("__FILE") for key in service.get("environment", {}) if "PASSWORD" in key
        )
        assert all(os.path.exists(m["source"]) for m in service["volumes"] if m["type"] == "bind")


def test_up_finishes_a_run_that_prometheus_sees(network, image, tmp_path):
    since = time.time()
    (tmp_path / "settings.yaml").write_text(SMALL_SETTINGS)
    variables = {
        "EMPOWER_ENV": "pointmaze-medium",
        "EMPOWER_SETTINGS": str(tmp_path / "settings.yaml"),
    }
    project = Project(network, image, services_of([], **variables))
    project.complete("secrets")
    project.start("prometheus")
    actors = [project.start("actor"), project.start("actor")]
    learner = project.start("learner")
    project.complete("data")
    replay, estimator = project.start("replay"), project.start("estimator")
    for container in (*actors, learner, replay, estimator):
        project.await_health(container)

    secrets = tmp_path / "volumes/secrets"
    until("steps", lambda: sum(history(network, "empower_actor_env_steps_total", since)))
    assert query(network, estimator.address, secrets) >= 0
    for container in (actors[0], learner, replay, estimator):
        page = metrics(network, container, secrets)
        own = [line for line in page.splitlines(keepends=True) if "empower_" in line]
        assert len(own) > 20
        run("promtool", "check", "metrics", input="".join(own))

    for container in (*actors, learner):
        container.ends_well()
        assert project.services[container.name]["restart"].startswith("on-failure")
    assert (
        json.loads((tmp_path / "volumes/runs/run/summary.json").read_text())["env_steps"] >= 80_000
    )
    assert "Fontconfig" not in learner.log.read_text()
    check_every_panel_has_data(network, since)
    assert history(network, "empower:run_unfinished", since)[-1] == 0
    assert max(history(network, 'count(up{job="actor"} == 1)', since)) == 2

    grafana = project.create("grafana")
    assert grafana.succeeds(
        "cat", project.services["grafana"]["environment"]["GF_SECURITY_ADMIN_PASSWORD__FILE"]
    )
    assert not grafana.succeeds("cat", "/secrets/run.token")

    # A second `up` finds everything done.
    project.complete("secrets")
    project.complete("data")
    again = [project.start("actor"), project.start("learner")]
    again[0].ends_well(60)
    for container in (again[1], replay, estimator):
        container.stop()


@pytest.mark.parametrize("world", WORLDS)
def test_up_follows_skills_in_a_world_that_needs_files(network, image, tmp_path, world):
    (tmp_path / "settings.yaml").write_text(SKILL_SETTINGS)
    variables = {
        "EMPOWER_ENV": provide_files(world, tmp_path / "files", "/files"),
        "EMPOWER_FILES": str(tmp_path / "files"),
        "EMPOWER_SETTINGS": str(tmp_path / "settings.yaml"),
    }
    project = Project(network, image, services_of([], **variables))
    project.complete("secrets")
    project.complete("data")
    estimator, _, actor, _ = map(project.start, ["estimator", "replay", "actor", "learner"])
    actor.ends_well()
    until("the summary", (tmp_path / "volumes/runs/run/summary.json").exists, 30)
    assert skill_calls(network, estimator, tmp_path / "volumes/secrets") > 0


def test_the_users_own_data_is_checked_and_never_replaced(network, image):
    def provide(name):
        variables = {"EMPOWER_DATA_FOLDER": os.path.dirname(MODEL), "EMPOWER_DATASET": name}
        container = Project(network, image, services_of([], **variables)).start("data")
        return container.process.wait(60), container.log.read_text()

    assert provide("pointmaze-medium-navigate.npz")[0] == 0
    status, message = provide("mistyped.npz")
    assert status == 1 and "cannot open /data/mistyped.npz" in message


def test_the_small_setup_serves_a_finished_model(network, image, tmp_path):
    project = Project(network, image, services_of(SERVE, EMPOWER_MODEL=MODEL))
    project.complete("secrets")
    estimator = project.start("estimator")
    project.await_health(estimator)
    assert query(network, estimator.address, tmp_path / "volumes/secrets") >= 0
    estimator.stop()
