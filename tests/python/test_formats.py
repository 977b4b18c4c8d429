"""Tables, stacked arrays, dictionaries and several files, written by the real libraries."""

import json
import shutil
from pathlib import Path

import gymnasium
import h5py
import minari
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from minari.data_collector import EpisodeBuffer

from test_files import as_transitions, columns_of, ids_of, npz, spoiled

LOGS = Path(__file__).parents[1] / "fixtures/logs"


def frame(walks, **more):
    vectors = {"observation.state": list(walks["observations"]), "action": list(walks["actions"])}
    return pd.DataFrame(vectors | {"episode_index": ids_of(walks)} | more)


def parquet(path, table, name="d.parquet", **options):
    table = pa.table(table) if isinstance(table, dict) else pa.Table.from_pandas(table)
    pq.write_table(table, path / name, **options)
    return path / name


def feather(path, table):
    pyarrow.feather.write_feather(table, path / "d.feather", chunksize=100)
    return path / "d.feather"


def stream(path, table):
    table = pa.Table.from_pandas(table)
    with pa.ipc.new_stream(path / "d.arrow", table.schema) as writer:
        writer.write_table(table)
    return path / "d.arrow"


def episodes_of(walks):
    return [{k: v[ids_of(walks) == i] for k, v in walks.items()} for i in range(12)]


def one_more(walks):
    """Each episode has an observation more than actions."""
    return as_transitions(walks) | {
        "observations": walks["observations"],
        "next_observations": None,
    }


def parts_of(walks, key="observations/{}"):
    x, y = walks["observations"].T
    pictures = np.zeros((len(x), 8, 8, 3), "u1")
    parts = {"b": y[:, None], "desired_goal": walks["actions"], "camera": pictures, "a": x}
    return walks | {"observations": None} | {key.format(name): v for name, v in parts.items()}


def robomimic(path, walks, with_next):
    with h5py.File(path / "d.hdf5", "w") as file:
        for i, episode in enumerate(episodes_of(walks)):
            group = file.create_group(f"data/demo_{i}")
            seen = episode["observations"]
            steps = len(seen) - with_next
            group["actions"], group["dones"] = episode["actions"][:steps], np.ones(steps)
            group["states"] = np.zeros((steps, 9)) if with_next else seen
            for name, rows in [("obs", seen[:-1]), ("next_obs", seen[1:])] * with_next:
                group[f"{name}/object"], group[f"{name}/robot0_eef_pos"] = rows[:, :1], rows[:, 1:]
                pictures = np.zeros((steps, 16, 16, 3), "u1")
                group.create_dataset(f"{name}/agentview_image", data=pictures, compression="lzf")
        file["mask/train"] = [b"demo_0"]
    return path / "d.hdf5"


def a_file_each(path, walks):
    (path / "logs").mkdir()
    (path / "logs/README.txt").write_text("one file for each episode")
    for i, episode in enumerate(episodes_of(walks)):
        table = pd.DataFrame(columns_of(episode, ("x", "y", "ax", "ay"), done=episode["terminals"]))
        table = table.rename(columns={"ax": "action_x", "ay": "action_y"})
        table.iloc[:, :: -1 if i % 2 else 1].to_csv(path / f"logs/run{i}.csv", index=False)
    return path / "logs"


def shards(path, walks):
    """Episodes go on from one file to the next."""
    table = frame(walks, frame_index=frame(walks).groupby("episode_index").cumcount())
    for i, first in enumerate(range(0, len(table), 77)):
        parquet(path, table[first : first + 77], f"part-{i}.parquet")
    return path / "part-*.parquet"


def halves(path, walks):
    """Ids start again in the second file."""
    for name, rows in {"a": ids_of(walks) < 6, "b": ids_of(walks) >= 6}.items():
        arrays = {key: walks[key][rows] for key in ("observations", "actions")}
        np.savez(path / name, **arrays, episode=ids_of(walks)[rows] % 6)
    return [path / "a.npz", path / "b.npz"]


def text(path, walks, line):
    rows = np.column_stack(list(columns_of(walks).values()))
    header = "obs_0,obs_1,action_0,action_1,episode,note\n"
    (path / "d.csv").write_text(header + "".join(line(i, *row) for i, row in enumerate(rows)))
    return path / "d.csv"


FORMS = {
    "Parquet": lambda p, w: parquet(p, pd.DataFrame(columns_of(w)), row_group_size=50),
    "Parquet with vectors": lambda p, w: parquet(p, frame(w), compression="zstd"),
    "Parquet with an index, categories and times": lambda p, w: parquet(
        p,
        frame(
            w,
            episode_index=pd.Categorical([f"run {i}" for i in ids_of(w)]),
            timestamp=pd.date_range("2026-01-01", periods=len(ids_of(w)), freq="20ms"),
        ).set_index(np.arange(len(ids_of(w))) ** 2),
    ),
    "Parquet with records, pictures and ragged lists": lambda p, w: parquet(
        p,
        {
            "obs": [{"x": x, "y": [y], "desired_goal": [1, 2]} for x, y in w["observations"]],
            "obs_camera": [{"bytes": b"\xff", "path": "a.png"}] * len(ids_of(w)),
            "obs_pixels": [np.zeros((2, 2, 3)).tolist()] * len(ids_of(w)),
            "contacts": [[1] * (i % 3) for i in ids_of(w)],
            "actions": [
                None if t else a
                for a, t in zip(w["actions"].astype("f2"), w["terminals"], strict=True)
            ],
            "done": w["terminals"],
        },
    ),
    "Feather": lambda p, w: feather(p, frame(w)),
    "an Arrow stream": lambda p, w: stream(p, frame(w)),
    "one more observation": lambda p, w: npz(
        p, **w | {"actions": w["actions"][:-1], "terminals": w["terminals"][:-1]}
    ),
    "one more observation in each episode": lambda p, w: npz(p, **one_more(w)),
    "a dictionary": lambda p, w: npz(p, **parts_of(w)),
    "a dictionary with underscores": lambda p, w: npz(p, **parts_of(w, "obs_{}")),
    "a dictionary with next observations": lambda p, w: npz(
        p,
        **{
            f"{name}/{part}": as_transitions(w)[key][:, i]
            for name, key in [("obs", "observations"), ("obs_next", "next_observations")]
            for i, part in enumerate("xy")
        },
        act=as_transitions(w)["actions"],
    ),
    "CSV with remarks in quotes": lambda p, w: text(
        p, w, lambda _, *row: ",".join(map(str, row)) + ',said "a, b" then\n'
    ),
    "robomimic": lambda p, w: robomimic(p, w, True),
    "robosuite": lambda p, w: robomimic(p, w, False),
    "a folder": a_file_each,
    "a pattern": shards,
    "several files": halves,
    "CSV with ragged rows and quoted lines": lambda p, w: text(
        p,
        w,
        lambda i, *row: ", ".join(map(str, row)) + ["\n", ",,,\r\n\n", ', "a,\n""b"""\n'][i % 3],
    ),
}


@pytest.fixture(scope="module")
def clean_id(product, clean):
    return product.json("inspect", clean)["data_id"]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_dataset(product, walks, clean_id, tmp_path, form):
    assert product.json("inspect", *np.ravel(FORMS[form](tmp_path, walks)))["data_id"] == clean_id


@pytest.mark.parametrize("form", ["Parquet with vectors", "a dictionary", "a pattern", "robosuite"])
def test_score_takes_them_too(product, walks, clean, model, tmp_path, form):
    found = product.score(model, FORMS[form](tmp_path, walks))
    np.testing.assert_allclose(found, product.score(model, clean), atol=1e-5)


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("Parquet with records, pictures and ragged lists", "obs_camera, obs_pixels"),
        ("a dictionary", "observations/camera"),
        ("robomimic", "obs/agentview_image"),
    ],
)
def test_images_are_said_to_be_left_out(product, walks, tmp_path, form, names):
    notes = product.json("inspect", FORMS[form](tmp_path, walks))["notes"]
    assert f"left out, as images or not vectors of numbers: {names}" in notes


def test_a_dictionarys_parts_are_scored_by_name(product, walks, tmp_path):
    path, model = npz(tmp_path, **parts_of(walks)), tmp_path / "m"
    product.train(path, model, "--observations=observations/b,observations/a")
    np.save(tmp_path / "s.npy", walks["observations"][:, ::-1])
    np.testing.assert_array_equal(
        product.score(model, path), product.score(model, tmp_path / "s.npy")
    )


def test_a_long_csv_keeps_its_rows_and_line_numbers(product, tmp_path):
    rng = np.random.default_rng(0)
    log = {"obs": rng.integers(-8, 9, 400_000).cumsum() / 8, "actions": rng.integers(0, 9, 400_000)}
    lines = [f'{x},{a},"so, {"far" * a}"\r\n' for x, a in zip(*log.values(), strict=True)]
    lines[300_000] += "\r\n"
    path = tmp_path / "d.csv"
    path.write_text("".join(["obs,action,note\r\n", *lines]), newline="")
    expected = product.json("inspect", npz(tmp_path, **log), "--unbroken")["data_id"]
    assert product.json("inspect", path, "--unbroken")["data_id"] == expected
    for last, cause in [
        ("1,x", ", column 'action' is 'x'"),
        ('1,2,"a', " has a quote that is never"),
    ]:
        path.write_text("".join(["obs,action,note\r\n", *lines, last]), newline="")
        assert f"line 400003{cause}" in product.error("inspect", path, "--unbroken")


def vector_log(name, steps=450, envs=5):
    """(steps + 1, envs, ...) observations, as a vector environment gives them."""
    mode = {"autoreset_mode": "SameStep"}
    env = gymnasium.make_vec(name, envs, "sync", vector_kwargs=mode)
    env.action_space.seed(0)
    seen, rows = [env.reset(seed=0)[0]], []
    for _ in range(steps):
        observation, _, *flags, _ = env.step(action := env.action_space.sample())
        seen.append(observation)
        rows.append((action, *flags))
    columns = map(np.array, zip(*rows, strict=True))
    return {"obs": np.array(seen)} | dict(
        zip(("actions", "terminals", "timeouts"), columns, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "steps"),
    [("Pendulum-v1", 450), ("Pendulum-v1", 400), ("CartPole-v1", 450), ("FrozenLake-v1", 450)],
)
def test_stacked_arrays_equal_the_environments_end_to_end(product, tmp_path, name, steps):
    def read(log):
        return product.json("inspect", npz(tmp_path, **log))

    longer = vector_log(name, steps)
    log = longer | {"obs": longer["obs"][:-1]}
    turned = {key: value.swapaxes(0, 1) for key, value in log.items()}
    flat = {key: value.reshape(-1, *value.shape[2:]) for key, value in turned.items()}
    expected = read(flat | {"env_id": np.arange(5).repeat(steps)})
    for form in (log, turned, {key: np.asfortranarray(value) for key, value in log.items()}):
        assert read(form)["data_id"] == expected["data_id"]
    # The further observation adds a step wherever it is not a reset's.
    going_on = ~(log["terminals"] | log["timeouts"])[-1]
    assert read(longer)["transitions"] == expected["transitions"] + going_on.sum()


def test_episodes_with_final_observations_keep_their_last_steps(product, tmp_path):
    actions = np.random.default_rng(0).uniform(-1, 1, (40, 20, 2))
    places = np.concatenate([9 * actions[:, :1], actions], 1).cumsum(1)
    ends = np.tile(np.arange(20) == 19, (40, 1))
    for log in (
        {"obs": places, "actions": actions},
        {"obs": places, "actions": actions, "timeouts": ends},
    ):
        found = product.json("inspect", npz(tmp_path, **log))
        assert (found["episodes"], found["transitions"]) == (40, 800)


def test_an_axis_of_time_that_does_not_show_is_asked_for(product, tmp_path):
    rng = np.random.default_rng(0)
    path = npz(tmp_path, obs=rng.normal(size=(30, 20, 2)), actions=rng.normal(size=(30, 20)))
    assert "Pass the length of the other as --envs" in product.error("inspect", path)
    assert product.json("inspect", path, "--envs=30")["episodes"] == 30


class Parts(gymnasium.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        box = gymnasium.spaces.Box
        angle = gymnasium.spaces.Tuple([box(-1, 1), box(-1, 1)])
        parts = {"speed": box(-8, 8), "view": box(0, 9, (3, 3, 3)), "angle": angle}
        self.observation_space = gymnasium.spaces.Dict(list(parts.items()))

    def observation(self, seen):
        return {"speed": seen[2:], "view": np.ones((3, 3, 3), "f4"), "angle": (seen[:1], seen[1:2])}


def record_minari(form):
    """Minari's collector needs JAX, so this fills its buffers and has Minari store them."""
    env = Parts(gymnasium.make("Pendulum-v1"))
    env.action_space.seed(0)
    buffers = []
    for episode in range(11):
        actions = np.array([env.action_space.sample() for _ in range(200)])
        seen = [env.reset(seed=episode)[0], *(env.step(action)[0] for action in actions)]
        parts = {key: np.array([each[key] for each in seen]) for key in seen[0]}
        parts["angle"] = tuple(parts["angle"].swapaxes(0, 1))
        flags = {"terminations": [False] * 200, "truncations": [False] * 199 + [True]}
        buffers.append(
            EpisodeBuffer(episode, observations=parts, actions=actions, rewards=[0] * 200, **flags)
        )
    spaces = {"observation_space": env.observation_space, "action_space": env.action_space}
    return minari.create_dataset_from_buffers(
        f"swing/{form}-v0", buffers, data_format=form, **spaces
    )


@pytest.mark.filterwarnings("ignore")
def test_minaris_storages_give_one_dataset(product, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for form in ("hdf5", "arrow", "parquet"):
        dataset = record_minari(form)
    parts = [(e.observations["speed"], *e.observations["angle"]) for e in dataset]
    log = {
        "obs": np.array([np.hstack(each) for each in parts]),
        "actions": np.array([e.actions for e in dataset]),
    }
    expected = product.json("inspect", npz(tmp_path, **log))
    assert expected["transitions"] == 2200
    for form in ("hdf5", "arrow", "parquet"):
        assert (
            product.json("inspect", tmp_path / f"swing/{form}-v0")["data_id"] == expected["data_id"]
        )


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_lerobots_folders(product, tmp_path, version):
    folder = shutil.copytree(LOGS / f"lerobot-{version}", tmp_path / "set")
    info = json.loads((folder / "meta/info.json").read_text())
    info["features"]["observation.images.wrist"] = {"dtype": "video"}
    (folder / "meta/info.json").write_text(json.dumps(info))
    found = product.json("inspect", folder)
    assert found["data_id"] == product.json("inspect", LOGS / "lerobot.npz")["data_id"]
    notes = " ".join(found["notes"])
    assert "numbers: observation.images.front" in notes
    assert "numbers: observation.images.wrist" in notes


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-300])
    return path


def with_another(path, **arrays):
    np.savez(path / "c.npz", **arrays)
    return path


BROKEN = {
    "d.parquet: cannot read it as Parquet": lambda p, w: cut_short(parquet(p, frame(w))),
    "d.feather: cannot read it as Parquet or Arrow": lambda p, w: cut_short(feather(p, frame(w))),
    "d.parquet: there are no rows": lambda p, w: parquet(p, frame(w)[:0]),
    "d.parquet: row 7, column 'observation.state[0]' is 'nan'": lambda p, w: parquet(
        p,
        {
            k: list(v)
            for k, v in frame(w | {"observations": spoiled(w["observations"], 7, np.nan)}).items()
        },
    ),
    "row 1, column 'action[0]' is 'a vector of another length'": lambda p, w: parquet(
        p, frame(w, action=[[1.0, 2.0], [1.0], *w["actions"][2:].tolist()])
    ),
    "is Parquet; rename it": lambda p, w: parquet(p, frame(w), "d.csv"),
    "Images are not read": lambda p, w: npz(
        p, **w | {"observations": np.zeros((len(ids_of(w)), 8, 8, 3))}
    ),
    "named like observations/position": lambda p, w: npz(
        p, **w | {"observations": np.array({"a": 1})}
    ),
    "one more in all or in each episode": lambda p, w: npz(
        p, **w | {k: w[k][:-2] for k in ("actions", "terminals")}
    ),
    "observations are (9, 4, ...), but actions are (7, 4, ...)": lambda p, w: npz(
        p, obs=np.ones((9, 4, 2)), actions=np.ones((7, 4))
    ),
    "c.npz: it has 1 observation and 2 action columns": lambda p, w: (
        halves(p, w) and with_another(p, obs=ids_of(w), actions=w["actions"])
    ),
    "c.npz: it has 2 observation and 2 action columns, but": lambda p, w: (
        halves(p, w) and with_another(p, obs=w["observations"], actions=w["actions"])
    ),
    "c.npz is nan or blank": lambda p, w: (
        halves(p, w)
        and with_another(
            p, obs=w["observations"], actions=spoiled(w["actions"], 7, np.nan), episode=ids_of(w)
        )
    ),
    "and nothing marks an end": lambda p, w: (
        [np.savez(p / name, obs=w["observations"], actions=w["actions"]) for name in "ab"] and p
    ),
    "but they move along the other": lambda p, w: npz(
        p, obs=w["observations"][:, None] + np.arange(3)[:, None], actions=w["actions"]
    ),
    "has files of several formats": lambda p, w: halves(p, w) and parquet(p, frame(w)).parent,
    "a.npz is given twice": lambda p, w: [halves(p, w)[0], p],
    "no file matches": lambda p, w: p / "*.csv",
    "is a folder with no .csv": lambda p, w: p,
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_log_is_refused_with_its_file_and_cause(product, walks, tmp_path, message):
    assert message in product.error("inspect", *np.ravel(BROKEN[message](tmp_path, walks)))
