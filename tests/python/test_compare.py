"""--method, and `empower compare`."""

import csv
import json
import signal
import subprocess

import numpy as np
import pytest

from cluster import until
from conftest import TINY

SMALL = """
learner: {width: 16, embedding_size: 8, batch_size: 16, bonus_width: 8}
rnd: {width: 8}
supe: {width: 16, encoder_width: 8, novelty_width: 8, pretraining_updates: 10, prior_steps: 200}
run: {env_steps: 800, offline_updates: 10, warmup_steps: 200, evaluations: 2,
      evaluation_episodes: 2, final_episodes: 4}
"""
INPUTS = ["--env=pointmaze-medium", "--data=data.npz", "--model=model.safetensors"]


@pytest.fixture(scope="module")
def folder(product, tmp_path_factory):
    path = tmp_path_factory.mktemp("inputs")
    product.output("collect", "--env=pointmaze-medium", "--episodes=4", "--out", path / "data.npz")
    product.train(path / "data.npz", path / "model.safetensors", "--env=pointmaze-medium")
    (path / "small.yaml").write_text(SMALL)
    return path


@pytest.fixture
def compare(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return ["compare", *INPUTS, "--config=small.yaml"]


def last_readings(run):
    return list(csv.DictReader((run / "metrics.csv").read_text().splitlines()))[-1]


def test_every_learner_runs_with_and_without_a_bonus(product, folder, compare):
    methods = "crl,crl+origin+skills,rnd,CRL+RND+empowerment+reward,supe, supe+shuffled+window"
    result = product.json(*compare, "--methods", methods, "--seeds=1", "--out=all")
    assert len(result["differences"]) == 15
    assert {pair["success"]["verdict"] for pair in result["differences"]} == {"no clear difference"}
    for entry in result["methods"]:
        name = entry["method"]
        run = folder / "all" / name / "seed-0"
        readings = last_readings(run)
        assert (float(readings["bonus_pull"]) > 0) == ("+" in name)
        assert ("novelty_critic_loss" in readings) == ("rnd" in name)
        assert ("continuation_loss" in readings) == ("supe" in name)
        assert "score:" not in (run / "logs/run.log").read_text()
    assert product.json("eval", "--run=all/supe/seed-0", "--episodes=1")["episodes"] == 1


@pytest.mark.parametrize("method", ["rnd+empowerment", "supe+empowerment"])
def test_the_paper_preset_has_every_learner(product, compare, tmp_path, method):
    short = ["supe.pretraining_updates=2", "run.evaluations=1", "run.final_episodes=1"]
    flags = [*INPUTS, "--preset=paper", "--steps=6", "--method", method, "--set", *short]
    assert product.json("run", *flags, "--out", tmp_path)["updates"] == 3 + 2 * ("supe" in method)


def test_a_study_resumes_and_reports_what_its_runs_measured(product, folder, compare):
    command = [*compare, "--methods=crl,crl+empowerment", "--seed=3", "--seeds=2", "--out=study"]
    first = folder / "study/crl/seed-3/summary.json"
    with subprocess.Popen([product.program, *command, "--parallel=1"]) as process:
        until("the first run", first.exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    finished_at = first.stat().st_mtime_ns

    result = product.json(*command)
    assert first.stat().st_mtime_ns == finished_at
    finals = [
        [json.loads(path.read_text())["success"] for path in sorted(runs.glob("*/summary.json"))]
        for runs in (folder / "study/crl", folder / "study/crl+empowerment")
    ]
    assert [[run["success"] for run in entry["runs"]] for entry in result["methods"]] == finals
    gain = np.mean(finals[1]) - np.mean(finals[0])
    assert result["differences"][0]["success"]["mean"] == pytest.approx(gain)
    assert 0 < result["methods"][0]["coverage"]["mean"] < 1
    assert len((folder / "study/curves.csv").read_text().splitlines()) == 1 + 4 * 3
    assert (folder / "study/report.html").read_text().count("data:image/png") == 2

    refusal = product.error(*command, "--set=learner.width=8")
    assert "learner.width was 16, now 8" in refusal
    assert "--overwrite" not in refusal + product.error(*command, "--steps=400")
    alone = ["run", *INPUTS, "--config=small.yaml", "--deterministic", "--seed=4", "--out=alone"]
    product.output(*alone)
    policies = folder / "alone", folder / "study/crl+empowerment/seed-4"
    assert len({(run / "policy.safetensors").read_bytes() for run in policies}) == 1
    assert product.json(*command, "--set=supe.critics=3") == result
    assert "holds a single run" in product.error(*compare, "--out=study/crl/seed-3")


def test_jobs_make_the_runs_that_the_study_then_reports(product, folder, compare):
    command = [*compare, "--methods=crl,rnd+empowerment", "--seeds=1", "--out=$(x) y"]
    jobs = json.loads(product.output(*command, "--kubernetes", "--image=mine"))["items"]
    assert len({job["metadata"]["name"] for job in jobs}) == 2
    for job in jobs:
        (container,) = job["spec"]["template"]["spec"]["containers"]
        assert container["image"] == "mine"
        assert "--out=$$(x) y" in " ".join(container["args"])
        product.output(*(argument.replace("$$", "$") for argument in container["args"]))
    made = {path: path.stat().st_mtime_ns for path in folder.glob("$(x) y/*/*/summary.json")}
    assert "no clear difference" in product.output(*command)
    assert [path.stat().st_mtime_ns for path in made] == list(made.values())
    assert len(made) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--methods=crl,crl+empowermnt"], "empowerment"),
        (["--methods=empowerment"], "names no learner"),
        (["--methods=crl+window"], "no bonus"),
        (["--methods=crl+origin+shuffled"], "both origin and shuffled"),
        (["--methods=crl, CRL"], "twice"),
        (["--methods=supe+skills"], "its own skills"),
        (["--methods=rnd+offline"], "online and offline rows"),
        (["--methods=crl+learner.width=../x"], "learner.width"),
        (["--set=learner.bonus_weight=0"], "has a bonus, but"),
        (["--kubernetes", "--overwrite"], "would lose its work"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(product, folder, compare, flags, cause):
    assert cause in product.error(*compare, *flags, "--out=bad")
    assert not (folder / "bad").exists()


def test_a_study_keeps_the_model_that_it_trained(product, folder, compare):
    command = [flag for flag in compare if "--model" not in flag]
    command += ["--methods=crl+empowerment", "--seeds=1", "--out=own", *TINY]
    first = product.json(*command)
    assert "updates was 40, now 50" in product.error(*command, "--set=estimator.updates=50")
    assert product.json(*command) == first
    (folder / "own/crl+empowerment/seed-0/replay.sqlite").unlink()
    assert "visits are unknown" in product.error(*command)


def test_a_job_carries_a_setting_that_undoes_its_environments_preset(product, compare):
    assert product.json("settings", "--env=cube-single")["learner.anchor_weight"] == "30"
    command = ["compare", "--env=cube-single", *INPUTS[1:], "--kubernetes", "--out=cube"]
    assert "anchor_weight" not in product.output(*command)
    assert "anchor_weight=0.5" in product.output(*command, "--set=learner.anchor_weight=0.5")
