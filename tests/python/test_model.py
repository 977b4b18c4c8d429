"""Training and querying in Python, beside the program and the service."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import empower
from empower.wrappers import EmpowermentBonus, state_of

from conftest import TINY
from test_files import columns_of, ids_of, spoiled
from test_formats import frame, halves, record_minari

pytestmark = pytest.mark.filterwarnings("ignore:Do not trust")
SMALL = dict(flag.removeprefix("--set=estimator.").split("=") for flag in TINY)


def train(*data, **options):
    return empower.train(*data, **SMALL | {"verbose": False} | options)


@pytest.fixture(scope="module")
def local(model):
    return empower.load(model)


def rows_of(walks):
    return [{"a": x, "b": [y]} for x, y in walks["observations"].tolist()]


SOURCES = {
    "arrays": lambda p, w: train(**w),
    "lists and text ids": lambda p, w: train(
        observations=w["observations"].tolist(),
        actions=list(w["actions"]),
        episode_ids=[f"e{i}" for i in ids_of(w)],
    ),
    "strided arrays": lambda p, w: train(
        observations=np.asfortranarray(w["observations"], ">f8"),
        actions=w["actions"],
        timeouts=w["terminals"],
    ),
    "a list of dictionaries": lambda p, w: train(**w | {"observations": rows_of(w)}),
    "a dictionary": lambda p, w: train(w),
    "an open .npz": lambda p, w: np.savez(p / "d", **w) or train(np.load(p / "d.npz")),
    "paths": lambda p, w: train(halves(p, w)),
    "a listing": lambda p, w: halves(p, w) and train(p.glob("*.npz")),
    "a DataFrame": lambda p, w: train(frame(w, note="fine").set_index("episode_index")),
    "its columns by name": lambda p, w: train(
        pd.DataFrame(columns_of(w, ("x", "y", "v", "w"), run=ids_of(w))).convert_dtypes(),
        observations=["x", "y"],
        actions="v,w",
        episode_ids="run",
        terminals="timeout",
    ),
    "an Arrow table": lambda p, w: train(
        pa.table({"obs": rows_of(w), "action": list(w["actions"]), "done": w["terminals"]})
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_programs_model(walks, local, tmp_path, source):
    assert SOURCES[source](tmp_path, walks).info().model_id == local.info().model_id


@pytest.mark.filterwarnings("ignore")
def test_a_minari_dataset_and_a_part_of_one(product, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = record_minari("hdf5")
    expected = product.train(tmp_path / "swing/hdf5-v0", tmp_path / "m")["model_id"]
    assert train(dataset).info().model_id == expected
    some = dataset.filter_episodes(lambda episode: episode.id < 4)
    seen = [np.hstack([e.observations["speed"], *e.observations["angle"]]) for e in some]
    same = train(observations=seen, actions=[e.actions for e in some])
    assert train(some).info().model_id == same.info().model_id != expected


def test_a_saved_model_is_the_programs_file(walks, model, tmp_path):
    train(**walks).save(tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == model.read_bytes()
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError):
        empower.load(model).save(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_it_answers_as_the_service_does(walks, local, client):
    states = np.tile(walks["observations"][:500], (20, 1, 1)) * np.linspace(1, 2, 20)[:, None, None]
    for ask in (
        lambda e: e.empowerment(states),
        lambda e: e.empowerment(states[0, 0]),
        lambda e: e.empowerment(states[0, :0]),
        lambda e: e.query(states).out_of_distribution,
        lambda e: e.skill_actions(states[0, :, None], np.arange(4)),
        lambda e: e.empowerment_after(states[0, :, None], walks["actions"][:3]),
        lambda e: e.empowerment_after(states[0], walks["actions"][:500], steps=3),
        lambda e: e.best_actions(states[:2]),
        lambda e: e.best_actions(states[:2], steps=1),
        lambda e: [scores.empowerment for scores in e.stream(states[:2])],
    ):
        np.testing.assert_allclose(ask(local), ask(client), atol=1e-5, strict=True)
    np.testing.assert_equal(vars(local.info()), vars(client.info()))


def test_named_columns_are_found_in_tables_and_dictionaries(walks):
    states = walks["observations"]
    model = train(**walks | {"observations": {"b": states[:, 1], "a": states[:, :1]}})
    expected = model.empowerment(states)
    named = {"other": ids_of(walks), "b": states[:, 1], "a": states[:, 0]}
    for form in (named, pd.DataFrame(named)):
        np.testing.assert_array_equal(model.empowerment(form), expected)
    first = {"b": states[0, 1:], "a": states[0, :1]}
    assert model.empowerment(first).shape == ()
    space = gymnasium.spaces.Dict([(key, gymnasium.spaces.Box(-99, 99)) for key in first])
    np.testing.assert_array_equal(state_of(model, space, first), states[0])
    with pytest.raises(ValueError, match="needs a column 'a'"):
        model.empowerment(pd.DataFrame(states, columns=["b", "c"]))


def test_chosen_cells_of_a_vector_are_found_by_their_index(walks):
    wide = np.hstack([walks["actions"], walks["observations"]])
    table = frame(walks | {"observations": wide})
    model = train(table, observations=["observation.state[3]", "observation.state[2]"])
    expected = model.empowerment(wide[:, [3, 2]])
    for form in (table, {"observation": {"state": wide}}):
        np.testing.assert_array_equal(model.empowerment(form), expected)


class Walk(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,))
    action_space = gymnasium.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.uniform(-9, 9, 2).astype("f4")
        return self.place, {}

    def step(self, action):
        self.place = self.place + action / 4
        return self.place, 0, False, False, {}


def wrapped(model):
    return lambda: EmpowermentBonus(Walk(), model)


def train_and_score(model, walks):
    return train(**walks).info().model_id, model.empowerment(walks["observations"])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_it_works_in_other_processes(walks, context):
    model = train(**walks)
    with multiprocessing.get_context(context).Pool(1) as pool:
        model_id, values = pool.apply_async(train_and_score, (model, walks)).get(60)
    assert model_id == model.info().model_id
    np.testing.assert_array_equal(values, model.empowerment(walks["observations"]))
    envs = gymnasium.vector.AsyncVectorEnv([wrapped(model)] * 2, context=context)
    observations, info = envs.reset(seed=0)
    envs.close()
    np.testing.assert_allclose(info["empowerment"], model.empowerment(observations), atol=1e-5)


def test_a_notebook_shows_the_verdict_and_a_map(walks, local):
    table = pd.DataFrame(columns_of(walks, ("<b>x", "y", "a0", "a1")))
    page = pickle.loads(pickle.dumps(train(table, future=["<b>x"])))._repr_html_()
    assert "Is there control?" in page and "data:image/png" in page
    assert "&lt;b&gt;x" in page and "<b>" not in page
    assert "data:image/png" not in local._repr_html_()
    assert local.map(walks["observations"], [1, 0]).png.startswith(b"\x89PNG")


def test_progress_and_a_bad_verdict_are_told(walks, capsys):
    with pytest.warns(UserWarning, match="Do not trust this model.*`steps`"):
        train(**walks, verbose=True)
    told = capsys.readouterr().err
    assert "observations: observations" in told and "estimate" in told and "100%" in told


def test_ctrl_c_stops_a_training(walks):
    threads = threading.active_count()
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        train(**walks, updates=10**9)
    time.sleep(0.1)
    assert threading.active_count() <= threads + 1  # tqdm may keep one.


ERRORS = {
    "row 7, column 0 is nan": (
        ValueError,
        lambda w: train(**w | {"observations": spoiled(w["observations"], 7, np.nan)}),
    ),
    "or pass `unbroken`": (ValueError, lambda w: train(**w | {"terminals": None})),
    "did you mean 'estimator.skills'": (ValueError, lambda w: train(**w, skils=3)),
    "'timeotus' is no array": (ValueError, lambda w: train(**w, timeotus=w["terminals"])),
    "rows of one length": (ValueError, lambda w: train(observations=[[1, 2], [3]], actions=[1, 2])),
    "not both": (TypeError, lambda w: train("log.npz", timeouts=w["terminals"])),
    "both observations and actions": (TypeError, lambda w: train(observations=w["observations"])),
    "pass arrays as": (TypeError, lambda w: train(w["observations"])),
    "absent.csv": (FileNotFoundError, lambda w: train("absent.csv")),
    "absent.safetensors": (FileNotFoundError, lambda w: empower.load("absent.safetensors")),
    "test_model.py": (ValueError, lambda w: empower.load(__file__)),
    "this model takes 2": (ValueError, lambda w: train(**w).empowerment([1, 2, 3])),
    "from an earlier release": (
        ValueError,
        lambda w: empower.load(
            Path(__file__).parents[1] / "fixtures/v1/model.safetensors"
        ).best_actions([0, 0]),
    ),
}


@pytest.mark.parametrize("message", ERRORS)
def test_errors_are_exceptions_that_name_the_cause(walks, message):
    kind, attempt = ERRORS[message]
    with pytest.raises(kind, match=message):
        attempt(walks)
