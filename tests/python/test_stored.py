"""What a release stored must keep opening. Never regenerate fixtures/v1: add a folder instead.

It is from `empower demo --env pointmaze-medium --episodes 2 --steps 400` with its settings.yaml.
fixtures/v2 adds that run's replay store at version 2, and a tiny expert.
fixtures/v3 is a SUPE run on the same data and model: replay version 3, policy and run.json 2.
fixtures/v4 has estimator version 2: tiny cell models of that data and of a grid, with their scores.
fixtures/v5 has version 3: a tiny cell model with an offset, of a hand that sometimes holds a load.
fixtures/v6 has a run and a model of logs that the former rules read otherwise: a table with doubled
rows and a column T, and a Minari dictionary whose keys are not in order of name. Its masks.npz
has dead ends that those rules missed.
fixtures/v7 has version 4: a model of that dictionary, in the environment's order.
fixtures/v8 has a model of v1's data with a lookahead, and what that gave for the first 20 steps.
fixtures/v9 has version 5: such a model with a distilled Ê and learned dynamics.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import empower

STORED = Path(__file__).parents[1] / "fixtures/v1"
DATA = "pointmaze-medium-navigate.npz"


@pytest.mark.parametrize(
    ("model", "data", "scores"),
    [
        ("v1/model", f"v1/{DATA}", "v1/scores"),
        ("v4/cells", f"v1/{DATA}", "v4/cells"),
        ("v4/table", "v4/grid.npz", "v4/table"),
        ("v5/cells", "v5/carrying.npz", "v5/cells"),
        ("v6/parts", "v6/parts.hdf5", "v6/parts"),
        ("v7/parts", "v6/parts.hdf5", "v7/parts"),
        ("v9/distilled", f"v1/{DATA}", "v9/distilled"),
    ],
)
def test_a_stored_model_gives_its_recorded_scores(product, model, data, scores):
    values = product.score(STORED.parent / f"{model}.safetensors", STORED.parent / data)
    expected = np.loadtxt(STORED.parent / f"{scores}.csv", skiprows=1)
    assert len(expected) == 20
    np.testing.assert_allclose(values[:20], expected, atol=1e-4)


@pytest.mark.parametrize("stem", ["v8/lookahead", "v9/distilled"])
def test_a_stored_lookahead_gives_its_recorded_answers(stem):
    model, data = empower.load(STORED.parent / f"{stem}.safetensors"), np.load(STORED / DATA)
    states, actions = data["observations"][:20], data["actions"][:20]
    found = np.column_stack([model.empowerment_after(states, actions), model.best_actions(states)])
    np.testing.assert_allclose(found, np.loadtxt(STORED.parent / f"{stem}.txt"), atol=1e-4)


def test_a_stored_model_is_extended_as_the_kind_that_it_is(product, tmp_path):
    model = shutil.copy(STORED / "model.safetensors", tmp_path)
    flags = ["--env=pointmaze-medium", "--data", STORED / DATA, "--out", model]
    flags += ["--config", STORED / "settings.yaml"]
    assert product.json("train", *flags)["updates"] == 50
    assert Path(model).read_bytes() == (STORED / "model.safetensors").read_bytes()
    assert product.json("train", *flags, "--steps=60")["future_columns"] == []
    assert product.json("train", *flags, "--steps=70")["updates"] == 70
    assert "was gaussian, now cells" in product.error(
        "train", *flags, "--set=estimator.model=cells"
    )
    assert product.json("train", *flags, "--overwrite")["future_columns"] == [0, 1]


def test_a_stored_cell_model_without_offsets_is_extended(product, tmp_path):
    model = Path(shutil.copy(STORED.with_name("v4") / "cells.safetensors", tmp_path))
    raw = model.read_bytes()
    header = json.loads(raw[8 : 8 + int.from_bytes(raw[:8], "little")])
    settings = json.loads(header["__metadata__"]["settings"])
    flags = ["--env=pointmaze-medium", "--data", STORED / DATA, "--out", model]
    flags += [f"--set={key}={value}" for key, value in settings.items()]
    before = product.score(model, STORED / DATA)
    assert product.json("train", *flags, "--steps=610")["updates"] == 610
    assert 0 < np.abs(product.score(model, STORED / DATA) - before).mean() < 0.05
    assert empower.load(model).best_actions([0, 0]).shape == (2,)


def test_a_stored_expert_collects(product, tmp_path):
    flags = ["--env=antmaze-medium", "--episodes=1", "--out", tmp_path / "d.npz"]
    expert = STORED.with_name("v2") / "expert.safetensors"
    assert product.json("collect", *flags, "--expert", expert)["rows"] == 1001


@pytest.mark.parametrize("store", ["v1", "v2"])
def test_a_stored_run_evaluates_and_extends(product, tmp_path, store):
    run = shutil.copytree(STORED, tmp_path / "run")
    shutil.copy(STORED.with_name(store) / "replay.sqlite", run)
    assert product.json("eval", "--run", run, "--episodes", 2)["episodes"] == 2
    flags = ["--env=pointmaze-medium", "--data", run / DATA, "--config", STORED / "settings.yaml"]
    assert product.json("run", *flags, "--out", run, "--steps", 800)["env_steps"] == 800
    before, after = (
        list(csv.DictReader((f / "metrics.csv").read_text().splitlines())) for f in (STORED, run)
    )
    assert 0 < len(before) < len(after)
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=False))
    assert "and 8 online episodes" in (run / "logs/replay.log").read_text()


def test_a_stored_supe_run_evaluates_and_extends(product, tmp_path):
    run = shutil.copytree(STORED.with_name("v3"), tmp_path / "run")
    assert product.json("eval", "--run", run, "--episodes", 2)["episodes"] == 2
    flags = ["--env=pointmaze-medium", "--data", STORED / DATA, "--config", run / "settings.yaml"]
    flags += ["--model", STORED / "model.safetensors", "--out", run]
    assert product.json("run", *flags, "--steps", 800)["env_steps"] == 800
    assert "and 8 online episodes" in (run / "logs/replay.log").read_text()


def test_a_stored_run_keeps_the_defaults_that_it_began_with(product, tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    lines = (STORED / "settings.yaml").read_text().splitlines()
    config = tmp_path / "own.yaml"
    config.write_text("\n".join(line for line in lines if "bonus_weight" not in line))
    flags = ["--env=pointmaze-medium", "--data", run / DATA, "--config", config, "--out", run]
    assert "was crl, now rnd" in product.error("run", *flags, "--method=rnd+empowerment")
    assert product.json("run", *flags, "--steps", 800)["env_steps"] == 800
    assert "learner.bonus_weight: 10 " in (run / "settings.yaml").read_text()


def test_work_on_a_log_that_is_now_read_otherwise_goes_on_as_it_began(product, tmp_path):
    folder = shutil.copytree(STORED.with_name("v6"), tmp_path / "v6")
    log, config = folder / "log.csv", f"--config={folder / 'tiny.yaml'}"
    assert product.json("inspect", log)["observation_size"] == 3
    flags = ["--env=pointmaze-medium", "--data", log, config, "--out", folder / "run"]
    assert product.json("run", *flags, "--steps=400")["env_steps"] == 400
    log.write_text(log.read_text()[:2000].rsplit("\n", 1)[0])
    assert "observations of 3 values" in product.error("run", *flags, "--steps=600")

    data, model = folder / "parts.hdf5", folder / "parts.safetensors"
    before = product.score(model, data)
    assert len(before) > 0
    flags = ["--data", data, "--out", model, config, "--set=estimator.behaviour_updates=500"]
    assert product.json("train", *flags, "--steps=601")["updates"] == 601
    # Its Ê is now distilled, so it is only close.
    assert np.abs(product.score(model, data) - before).mean() < 0.25 * np.std(before)


def test_a_model_is_extended_although_its_log_now_has_more_dead_ends(product, tmp_path):
    folder = STORED.with_name("v6")
    data, model = folder / "masks.npz", shutil.copy(folder / "masks.safetensors", tmp_path)
    assert product.json("inspect", data)["dead_ends"] > 0
    flags = ["--data", data, "--out", model, "--config", folder / "tiny.yaml", "--steps=51"]
    result = product.json("train", *flags)
    assert (result["updates"], result["dead_ends"]) == (51, 0)
