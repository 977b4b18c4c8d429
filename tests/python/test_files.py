"""Files written by NumPy, h5py and the csv module, as users write them."""

import csv
import functools
import http.server
import os
import threading

import h5py
import numpy as np
import pytest


def ids_of(walks):
    return np.cumsum(walks["terminals"]) - walks["terminals"]


def as_transitions(walks):
    keep = np.flatnonzero(~walks["terminals"])
    return {
        "observations": walks["observations"][keep],
        "actions": walks["actions"][keep],
        "next_observations": walks["observations"][keep + 1],
        "terminals": walks["terminals"][keep + 1],
    }


def near_goal(walks):
    """Flags as in D4RL's antmaze: runs of them in the middle of episodes."""
    return np.isin(np.arange(len(walks["terminals"])) % 97, [10, 11, 12, 13, 30])


def npz(path, writer=np.savez, **arrays):
    writer(path / "d.npz", **{key: value for key, value in arrays.items() if value is not None})
    return path / "d.npz"


def hdf5(path, **arrays):
    with h5py.File(path / "d.hdf5", "w") as file:
        for key, value in arrays.items():
            file.create_dataset(key, data=value, compression="gzip")
        file["metadata/algorithm"] = "random"
    return path / "d.hdf5"


def minari(path, walks, nested=False, short=None):
    (path / "set/data").mkdir(parents=True)
    with h5py.File(path / "set/data/main_data.hdf5", "w") as file:
        for episode in range(12):
            rows = ids_of(walks) == episode
            seen = walks["observations"][rows][: -1 if episode == short else None]
            group = file.create_group(f"episode_{episode}")
            parts = {"achieved_goal": seen[:, :1], "desired_goal": seen, "observation": seen[:, 1]}
            for key, value in parts.items() if nested else [("", seen)]:
                group[f"observations/{key}".rstrip("/")] = value
            group["actions"] = walks["actions"][rows][:-1]
    return path / "set"


def table(path, columns, number=str, title="", encoding="utf-8", **dialect):
    with open(path / "d.csv", "w", newline="", encoding=encoding) as file:
        file.write(title)
        rows = [[number(v.item()) for v in row] for row in zip(*columns.values(), strict=True)]
        csv.writer(file, **dialect).writerows([list(columns), *rows])
    return path / "d.csv"


def columns_of(walks, names=("obs_0", "obs_1", "action_0", "action_1"), **more):
    values = np.hstack([walks["observations"], walks["actions"]]).T
    return dict(zip(names, values, strict=True)) | (more or {"episode": ids_of(walks)})


def spoiled(array, row, value):
    array = array.astype(float)
    array[row] = value
    return array


def interleaved(walks):
    step = np.concatenate([np.arange(n) for n in np.bincount(ids_of(walks))])
    order = np.argsort(step, kind="stable")
    return {key: value[order] for key, value in (walks | {"episode_id": ids_of(walks)}).items()}


FORMS = {
    "float64, big-endian": lambda p, w: npz(p, **{k: v.astype(">f8") for k, v in w.items()}),
    "column-major": lambda p, w: npz(
        p, np.savez_compressed, **{k: np.asfortranarray(v) for k, v in w.items()}
    ),
    "pickled extras": lambda p, w: npz(p, **w, infos=np.array([{}], object), rewards=np.zeros(3)),
    "timeouts": lambda p, w: npz(p, **w | {"terminals": None, "timeouts": w["terminals"] * 1.0}),
    "unmarked last": lambda p, w: npz(p, **w | {"terminals": np.append(w["terminals"][:-1], 0)}),
    "float ids": lambda p, w: npz(p, **w | {"terminals": None, "episode_ids": ids_of(w) / 2}),
    "huge ids": lambda p, w: npz(
        p, **w | {"terminals": None, "episode": ids_of(w).astype("u8")[:, None] + np.uint64(2**63)}
    ),
    "returning ids": lambda p, w: npz(p, **w | {"terminals": None, "episode": ids_of(w) % 3}),
    "interleaved": lambda p, w: npz(p, **interleaved(w)),
    "next observations": lambda p, w: npz(p, **as_transitions(w)),
    "next observations alone": lambda p, w: npz(p, **as_transitions(w) | {"terminals": None}),
    "next observations that reset": lambda p, w: npz(
        p, **w, next_obs=np.vstack([w["observations"][1:], w["observations"][-1:]])
    ),
    "OGBench compact": lambda p, w: npz(
        p, **w | {"terminals": w["terminals"] | np.roll(w["terminals"], -1)}, valids=~w["terminals"]
    ),
    "D4RL": lambda p, w: hdf5(p, **w | {"observations": w["observations"].astype(">f8")}),
    "D4RL antmaze": lambda p, w: hdf5(
        p, **w | {"terminals": near_goal(w)}, timeouts=w["terminals"]
    ),
    "D4RL antmaze without timeouts": lambda p, w: hdf5(p, **w | {"terminals": near_goal(w)}),
    "a reset that is not marked": lambda p, w: hdf5(
        p, **w | {"terminals": w["terminals"] & (ids_of(w) != 4)}
    ),
    "a vector environment's extra row": lambda p, w: npz(
        p, **w | {"terminals": np.roll(w["terminals"], -1) & (ids_of(w) < 11)}
    ),
    "dones on first rows": lambda p, w: npz(p, **w | {"terminals": np.roll(w["terminals"], 1)}),
    "episode starts": lambda p, w: npz(
        p, **w | {"terminals": None}, episode_starts=np.roll(w["terminals"], 1), episodes=12
    ),
    "two-part ids": lambda p, w: npz(
        p, **w | {"terminals": None}, env_id=ids_of(w) % 4, episode=ids_of(w) // 4
    ),
    "no last actions": lambda p, w: table(
        p,
        columns_of(w | {"actions": spoiled(w["actions"], w["terminals"], np.nan)}),
        lambda v: "" if v != v else v,
    ),
    "CSV from pandas": lambda p, w: table(
        p,
        {"": np.arange(len(ids_of(w)))}
        | columns_of(w, ("0", "1", "action_0", "action_1"), done=w["terminals"])
        | {"next_done": w["terminals"], "action_log_prob": ids_of(w)},
    ),
    "Minari": minari,
    "Minari dictionaries": functools.partial(minari, nested=True),
    "CSV": lambda p, w: table(p, columns_of(w)),
    "CSV, free names": lambda p, w: table(
        p,
        columns_of(w, ("x", "höhe", "Action X", "Action Y"), reward=ids_of(w), Done=w["terminals"]),
    ),
    "CSV, sorted columns": lambda p, w: table(
        p, dict(sorted(columns_of(w, ("s2", "s10", "a0", "a1")).items()))
    ),
    "CSV from Excel": lambda p, w: table(
        p,
        columns_of(w),
        title="My log, day 2\r\n,,,,\r\n",
        encoding="utf-8-sig",
        quoting=csv.QUOTE_ALL,
    ),
    "CSV from European Excel": lambda p, w: table(
        p, columns_of(w), lambda v: str(v).replace(".", ","), title="sep=;\n", delimiter=";"
    ),
    "CSV with tabs, not UTF-8": lambda p, w: table(
        p,
        columns_of(w, ("x°", "y", "u0", "u1")),
        encoding="cp1252",
        delimiter="\t",
        lineterminator="\r",
    ),
}


@pytest.fixture(scope="module")
def understood(product, clean):
    return product.json("inspect", clean)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_dataset(product, walks, understood, tmp_path, form):
    found = product.json("inspect", FORMS[form](tmp_path, walks))
    assert (found["episodes"], found["transitions"]) == (12, len(walks["actions"]) - 12)
    assert found["data_id"] == understood["data_id"]


def test_another_form_gives_the_same_model(product, walks, clean, model, tmp_path):
    path = table(tmp_path, columns_of(walks, ("x", "y", "left", "right"), run=ids_of(walks)))
    flags = ["--actions", "left,right", "--episode-ids", "run"]
    assert product.train(path, tmp_path / "m", *flags) == product.train(clean, model)


def test_misplaced_timeouts_leave_no_pair_across_a_reset(product, walks, tmp_path):
    path = hdf5(tmp_path, **walks | {"terminals": np.roll(walks["terminals"], -5)})
    found = product.json("inspect", path)
    assert found["episodes"] == 24
    assert "11 unmarked steps are impossibly large" in " ".join(found["notes"])


def test_teleports_are_kept_unless_told_otherwise(product, tmp_path):
    path = tmp_path / "teleport.npz"
    product.output("collect", "--env", "pointmaze-teleport", "--episodes", 40, "--out", path)
    assert product.json("inspect", path)["episodes"] == 40
    assert product.json("inspect", path, "--jumps", "cut")["episodes"] > 60


def test_an_ant_that_tumbles_has_not_been_reset(product, tmp_path):
    path = tmp_path / "ant.npz"
    product.output(
        "collect", "--env=antmaze-medium", "--kind=explore", "--episodes=20", "--out", path
    )
    assert product.json("inspect", path, "--jumps", "cut")["episodes"] == 20


BROKEN = {
    r"d.hdf5: actions has 5 rows, but observations has": lambda p, w: hdf5(
        p, **w | {"actions": w["actions"][:5]}
    ),
    "d.hdf5: observations: row 7, column 0 is nan": lambda p, w: hdf5(
        p, **w | {"observations": spoiled(w["observations"], 7, np.nan)}
    ),
    "actions: row 7 is nan": lambda p, w: npz(
        p, **w | {"actions": spoiled(w["actions"], 7, np.nan)}
    ),
    "episode_3: there are": functools.partial(minari, short=3),
    "nothing says where episodes end": lambda p, w: npz(p, **w | {"terminals": None}),
    "subtract its offset": lambda p, w: npz(
        p, **w | {"observations": w["observations"].astype(float) + 1e9}
    ),
    "d.csv: line 9, column 'obs_0' is 'nan'": lambda p, w: table(
        p, columns_of(w | {"observations": spoiled(w["observations"], 7, np.nan)})
    ),
    "list them with --actions": lambda p, w: table(p, columns_of(w, ("x", "y", "v", "w"))),
    "as their decimal mark": lambda p, w: table(
        p, columns_of(w), lambda v: str(v).replace(".", "," if v < 0 else "."), delimiter=";"
    ),
    'save it as "CSV UTF-8"': lambda p, w: table(p, columns_of(w), encoding="utf-16"),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(product, walks, tmp_path, message):
    assert message in product.error("inspect", BROKEN[message](tmp_path, walks))


def test_a_size_beyond_the_limit_is_refused_unread(product, tmp_path):
    with h5py.File(tmp_path / "d.h5", "w") as file:
        for key in ("observations", "actions"):
            file.create_dataset(key, (10**12, 8), "f4", chunks=True)
    assert "over the limit" in product.error("inspect", tmp_path / "d.h5")


def test_score_takes_every_format(product, walks, clean, model, tmp_path):
    states = np.tile(walks["observations"], (40, 1))  # Several blocks.
    expected = np.tile(product.score(model, clean), 40)
    np.save(tmp_path / "s.npy", np.asfortranarray(states))
    np.savez_compressed(tmp_path / "s.npz", np.asfortranarray(states))
    np.savetxt(tmp_path / "bare.csv", states, delimiter=",")
    np.savetxt(tmp_path / "s.txt", states, header="x y")
    for name in ("s.npy", "s.npz", "bare.csv", "s.txt"):
        np.testing.assert_allclose(product.score(model, tmp_path / name), expected, atol=1e-5)


def test_named_columns_are_found_by_name(product, walks, tmp_path):
    path, model = table(tmp_path, columns_of(walks, ("x", "y", "a0", "a1"))), tmp_path / "m"
    product.train(path, model, "--future", "y")
    expected = product.score(model, path)
    product.output(
        "map", "--model", model, "--data", path, "--columns", "y,x", "--out", tmp_path / "m.png"
    )
    assert "did you mean 'y'" in product.error(
        "train", "--data", path, "--out", model, "--future", "yy"
    )

    x, y = walks["observations"].T
    np.testing.assert_array_equal(
        product.score(model, table(tmp_path, {"y": y, "z": x, "x": x})), expected
    )
    assert "needs a column 'y'" in product.error(
        "score", "--model", model, "--states", table(tmp_path, {"x": x, "z": y})
    )


def test_an_official_name_is_downloaded_once(product, clean, understood, tmp_path):
    site, folder = tmp_path / "site", tmp_path / "home/.ogbench/data"
    site.mkdir()
    (site / "pointmaze-medium-navigate-v0.npz").write_bytes(clean.read_bytes())
    (site / "pointmaze-torn-navigate-v0.npz").write_bytes(clean.read_bytes()[:200])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path / "home"),
            "EMPOWER_OGBENCH_URL": f"http://127.0.0.1:{server.server_port}",
        }
        assert product.json("inspect", "pointmaze-medium-navigate-v0", env=env) == understood
        for variant in ("singletask", "singletask-task2", "oraclerep"):
            name = f"pointmaze-medium-navigate-{variant}-v0"
            assert product.json("inspect", name, env=env) == understood
        assert "404" in product.error("inspect", "pointmaze-none-navigate-v0", env=env)
        assert "not an .npz" in product.error("inspect", "pointmaze-torn-navigate-v0", env=env)
        server.shutdown()
    assert os.listdir(folder) == ["pointmaze-medium-navigate-v0.npz"]
    assert product.json("inspect", "pointmaze-medium-navigate-v0", env=env) == understood
