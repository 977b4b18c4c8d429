"""The verdict on a model, and the flag on states that its data never came near."""

import urllib.request

import numpy as np
import pytest

from empower import Client

from conftest import QUICK

DOUBT = "Do not trust"


@pytest.fixture(scope="module")
def maze(product, tmp_path_factory):
    data = tmp_path_factory.mktemp("maze") / "d.npz"
    product.output("collect", "--env=pointmaze-medium", "--episodes=60", "--out", data)
    return data


def train(product, data, name, *flags):
    model = data.with_name(f"{name}.safetensors")
    return model, product.json("train", "--data", data, "--out", model, *QUICK, *flags)


def test_a_trained_model_is_trusted_and_flags_states_in_walls(product, maze, tmp_path):
    model, result = train(product, maze, "good")
    assert result["trusted"]
    np.save(tmp_path / "s.npy", [[0, 0], [8, 0], [12, 8], [8, 12], [30, 8]])
    marked = product.run("score", "--model", model, "--states", tmp_path / "s.npy", "--mark")
    assert [line[-1] for line in marked.stdout.split()[1:]] == list("01011")
    assert "rows 1, 3, 4" in marked.stderr
    assert DOUBT not in marked.stderr

    other = tmp_path / "other.npz"
    product.output("collect", "--env=pointmaze-medium", "--episodes=10", "--seed=9", "--out", other)
    lines = product.output("score", "--model", model, "--states", other, "--mark").split()
    assert np.mean([line[-1] == "1" for line in lines]) < 0.01


def test_shuffled_actions_show_no_control(product, maze):
    _, result = train(product, maze, "shuffled", "--set=estimator.shuffle_actions=true")
    assert not result["found_control"]
    assert not result["trusted"]
    assert result["mean_empowerment"] < 0.05


def test_everything_repeats_a_bad_verdict(product, maze, tmp_path):
    model, result = train(product, maze, "untrained", "--steps=1")
    assert result["found_control"]
    assert not result["trusted"]
    assert DOUBT in product.output("train", "--data", maze, "--out", model, *QUICK, "--steps=1")
    assert DOUBT in product.run("score", "--model", model, "--states", maze).stderr
    picture = tmp_path / "map.png"
    assert DOUBT in product.run("map", "--model", model, "--data", maze, "--out", picture).stderr
    short = [
        "--steps=1",
        "--set",
        "run.offline_updates=1",
        "run.final_episodes=1",
        "run.evaluations=1",
    ]
    flags = ["--env=pointmaze-medium", "--data", maze, "--model", model, "--out", tmp_path / "run"]
    assert product.run("run", *flags, *short, "run.evaluation_episodes=1").stderr.count(DOUBT) == 1
    with product.serve(model) as server, Client(server["grpc"]) as client:
        assert "does not predict held-out futures" in client.info().warning
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        metrics = opener.open(f"http://{server['metrics']}/metrics").read()
    assert b"\nempower_estimator_trusted 0" in metrics


def test_the_report_names_its_axes_and_keeps_names_as_text(product, walks, tmp_path):
    table = np.column_stack(list(walks.values()))
    header = "<b>east</b>,north,a0,a1,timeout"
    np.savetxt(tmp_path / "d.csv", table, delimiter=",", header=header, comments="")
    product.train(tmp_path / "d.csv", tmp_path / "m", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "Ê over &lt;b&gt;east&lt;/b&gt; and north" in page
    assert DOUBT in page
    assert "data:image/png" in page
    flags = ["--data", tmp_path / "d.csv", "--out", tmp_path / "m", "--report", tmp_path / "r.csv"]
    assert "must end in .html" in product.error("train", *flags)
