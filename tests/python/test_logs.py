"""Logs with the faults and habits of real loggers: each gives the clean dataset, or its cause."""

import csv
import gzip
import json
import pickle

import gymnasium
import h5py
import numpy as np
import pytest

from test_files import as_transitions, columns_of, hdf5, ids_of, npz, spoiled, table


def steps_of(walks):
    return np.concatenate([np.arange(n) for n in np.bincount(ids_of(walks))])


def picked(log, rows):
    return {key: values[rows] for key, values in log.items()}


def numbered(walks):
    return walks | {"episode": ids_of(walks), "step": steps_of(walks)}


def shuffled(log):
    return picked(log, np.random.default_rng(0).permutation(len(log["actions"])))


def led_to(walks, placeholder=0):
    """Each row with the action that led to it."""
    actions = np.roll(walks["actions"], 1, axis=0)
    return walks | {"actions": spoiled(actions, steps_of(walks) == 0, placeholder)}


def unmarked(walks, **more):
    return walks | {"terminals": 0 * walks["terminals"]} | more


def free(walks, *names, **more):
    return columns_of(walks, (*(names or ("x", "y")), "a0", "a1"), episode=ids_of(walks), **more)


def stamps(walks):
    ticks = np.arange(len(ids_of(walks))) * np.timedelta64(100, "ms")
    return (np.datetime64("2026-03-01T23:59:00.000") + ticks).astype(str)


def remarks(walks):
    return np.where(steps_of(walks) == 35, "bumped, twice", "")


def padded(walks):
    """Every episode filled up with zeros to 64 rows."""
    log = {"obs": np.zeros((768, 2)), "actions": np.zeros((768, 2)), "mask": np.zeros(768)}
    for key, values in zip(log, (walks["observations"], walks["actions"], 1), strict=True):
        log[key][64 * ids_of(walks) + steps_of(walks)] = values
    return log


def backwards(columns):
    return picked(columns, slice(None, None, -1))


# Each gives a file, or a file and flags.
SAME = {
    "newest first": lambda p, w: npz(p, **backwards(numbered(w))),
    "newest first, by date": lambda p, w: table(p, backwards(free(w, timestamp=stamps(w)))),
    "shuffled": lambda p, w: npz(p, **shuffled(numbered(w))),
    "shuffled CSV": lambda p, w: table(
        p, picked(free(w, t=steps_of(w)), np.random.default_rng(0).permutation(len(ids_of(w))))
    ),
    "two rows swapped": lambda p, w: npz(
        p, **picked(numbered(w), np.r_[:5, 6, 5, 7 : len(ids_of(w))])
    ),
    "doubled": lambda p, w: npz(
        p, **picked(numbered(w), np.sort(np.r_[: len(ids_of(w)), 0 : len(ids_of(w)) : 7]))
    ),
    "steps alone": lambda p, w: npz(p, **w | {"terminals": None}, timestep=steps_of(w) + 1),
    "steps over unset marks": lambda p, w: npz(p, **unmarked(w, step=steps_of(w))),
    "flags a row before the steps restart": lambda p, w: npz(
        p, **w | {"terminals": np.roll(w["terminals"], -1)}, step=steps_of(w)
    ),
    "a coarse time": lambda p, w: npz(p, **w, time=1.7e9 + np.arange(len(ids_of(w))) // 10),
    "an uneven time": lambda p, w: npz(
        p, **w, time=np.random.default_rng(0).exponential(size=len(ids_of(w))).cumsum()
    ),
    "dones_float": lambda p, w: npz(p, **unmarked(w, dones_float=w["terminals"])),
    "masks": lambda p, w: npz(p, **unmarked(w, masks=1.0 - w["terminals"])),
    "game_over": lambda p, w: table(p, free(w, game_over=w["terminals"])),
    "named ends": lambda p, w: (
        npz(p, **unmarked(w, step_type=1 + w["terminals"])),
        "--ends=step_type=2",
    ),
    "named ends in CSV": lambda p, w: (table(p, free(w, alive=~w["terminals"])), "--ends=alive=0"),
    "unset marks, cut": lambda p, w: (npz(p, **unmarked(w)), "--jumps=cut"),
    "the action that led there": lambda p, w: npz(p, **led_to(w)),
    "the same, after a gap": lambda p, w: npz(p, **led_to(w, np.nan)),
    "the same, as stated": lambda p, w: (npz(p, **led_to(w, 0.5)), "--logged-action=previous"),
    "a code for the unused action": lambda p, w: npz(
        p, **w | {"actions": spoiled(w["actions"], w["terminals"], -9999)}
    ),
    "T and step_height": lambda p, w: table(p, free(w, "T", "step_height")),
    "T as the time": lambda p, w: table(p, free(w, "x", "return_temp", T=steps_of(w) / 10)),
    "state_of_charge": lambda p, w: table(p, free(w, "x", "state_of_charge")),
    "remarks": lambda p, w: table(p, free(w, remarks=remarks(w))),
    "inches in remarks": lambda p, w: table(
        p,
        free(w, remarks=np.where(steps_of(w) == 35, '2" kerb', "")),
        quoting=csv.QUOTE_NONE,
        quotechar=None,
    ),
    "row and col": lambda p, w: table(p, free(w, "row", "col", action_prob=steps_of(w))),
    "next in a name": lambda p, w: table(p, free(w, "x", "dist_to_next_gate")),
    "a rounded time": lambda p, w: npz(p, **w, time=(steps_of(w) / 8).round(1)),
    "NA for the unused action": lambda p, w: table(
        p,
        free(w | {"actions": spoiled(w["actions"], w["terminals"], np.nan)}),
        lambda v: "NA" if v != v else v,
    ),
    "padding": lambda p, w: npz(p, **padded(w)),
    "one restart of a clock": lambda p, w: npz(
        p,
        **w | {"terminals": w["terminals"] & (ids_of(w) != 2)},
        global_step=np.arange(len(ids_of(w))) % (ids_of(w) < 7).sum(),
    ),
    "quoted decimal commas": lambda p, w: table(p, free(w), lambda v: str(v).replace(".", ",")),
}


@pytest.fixture(scope="module")
def clean_id(product, clean):
    return product.json("inspect", clean)["data_id"]


@pytest.mark.parametrize("form", SAME)
def test_the_clean_dataset_is_recovered(product, walks, clean_id, tmp_path, form):
    arguments = SAME[form](tmp_path, walks)
    found = product.json("inspect", *np.ravel(arguments))
    assert found["data_id"] == clean_id


def written(path, contents):
    path.write_bytes(contents)
    return path


def lzf(path, walks):
    with h5py.File(path / "d.h5", "w") as file:
        for key, value in walks.items():
            file.create_dataset(key, data=value, compression="lzf")
    return path / "d.h5"


def arrow_folder(path, _):
    (path / "data").mkdir()
    (path / "data/metadata.json").write_text('{"data_format": "arrow"}')
    return path


def with_cell(walks, value, key="observations"):
    return walks | {key: spoiled(walks[key], (7, 1), value)}


REFUSED = {
    "nothing marks an end": lambda p, w: npz(p, **unmarked(w)),
    "cannot be sorted": lambda p, w: npz(p, **shuffled(w | {"step": steps_of(w)})),
    "have the same 'step'": lambda p, w: npz(p, **w, step=steps_of(w) // 2),
    "say, a duration": lambda p, w: npz(
        p, **w, time_ms=np.random.default_rng(0).uniform(10, 20, len(ids_of(w)))
    ),
    "counts down": lambda p, w: npz(p, **w, time=100 - steps_of(w)),
    "row 7 has no number": lambda p, w: npz(p, **w, step=spoiled(steps_of(w), 7, np.nan)),
    "shows no futures": lambda p, w: npz(p, **shuffled(as_transitions(w))),
    "nothing moves": lambda p, w: npz(p, **w | {"observations": ids_of(w)}),
    "pass --logged-action previous": lambda p, w: npz(p, **led_to(w, 0.5)),
    "newest first need --clock": lambda p, w: npz(
        p, **backwards(w | {"terminals": 0 * ids_of(w), "episode": ids_of(w)})
    ),
    "Pass --ends alive=0": lambda p, w: table(p, free(w, alive=~w["terminals"])),
    "line 9, column 'y' is -9999": lambda p, w: table(p, free(with_cell(w, -9999))),
    "row 7, column 1 is 4294967296": lambda p, w: npz(p, **with_cell(w, 4294967295)),
    "row 7, column 1 is 12345678": lambda p, w: npz(p, **with_cell(w, 12345678)),
    "actions: row 7, column 1 is 999": lambda p, w: npz(p, **with_cell(w, 999, "actions")),
    "'1,200', whose comma": lambda p, w: written(
        p / "d.csv", b'x,action,done\n900,1,0\n"1,200",2,0\n"1,300",1,1\n'
    ),
    "may be 'state_code' or include x, y": lambda p, w: table(p, free(w, state_code=ids_of(w))),
    "'z' has numbers, but not in its first rows": lambda p, w: table(
        p, free(w, z=np.where(ids_of(w) == 0, "NA", "1.5"))
    ),
    "there are no rows": lambda p, w: written(p / "d.csv", b"x,y,action,done\n"),
    "compression 'lzf'": lzf,
    "a Minari dataset with no episodes": arrow_folder,
    "compressed with gzip": lambda p, w: written(p / "d.csv.gz", gzip.compress(b"x,action")),
    "d.parquet: cannot read it as Parquet": lambda p, w: written(p / "d.parquet", b"PAR1"),
    "is a Python pickle": lambda p, w: written(p / "d.npz", pickle.dumps(w, 4)),
    "is HDF5; rename it": lambda p, w: hdf5(p, **w).rename(p / "d.npz"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_ambiguous_or_senseless_is_refused(product, walks, tmp_path, message):
    assert message in product.error("inspect", REFUSED[message](tmp_path, walks))


@pytest.fixture
def read(product, tmp_path):
    return lambda log, *flags: product.json("inspect", npz(tmp_path, **log), *flags)


def test_no_transition_spans_missing_rows(read, walks):
    kept = ~np.isin(steps_of(walks), [10, 11, 30])
    log = picked(numbered(walks), kept)
    pieces = np.cumsum(np.diff(log["step"], prepend=0) != 1)
    expected = read(log | {"step": None, "episode": pieces})
    assert expected["episodes"] == 36
    assert read(log)["data_id"] == expected["data_id"]
    assert read(log | {"step": None, "time": 1.7e9 + log["step"] / 50})["episodes"] == 36


def rolled_out(name, envs=1, steps=650, mode="NextStep", limit=50):
    """A plain loop over a vector environment, as (steps, envs, ...), and its real transitions."""
    made = gymnasium.make_vec(name, envs, "sync", {"autoreset_mode": mode}, max_episode_steps=limit)
    made.action_space.seed(0)
    now, rows, resetting = made.reset(seed=0)[0], [], np.zeros(envs, bool)
    for _ in range(steps):
        action = made.action_space.sample()
        after, reward, terminated, truncated, _ = made.step(action)
        real = ~resetting if mode == "NextStep" else ~(terminated | truncated)
        rows.append((now, action, after, reward, terminated, truncated, np.arange(envs), real))
        now, resetting = after, terminated | truncated
    *columns, real = (np.concatenate(column) for column in zip(*rows, strict=True))
    keys = ["obs", "actions", "next_obs", "rewards", "terminated", "truncated", "env_id"]
    return dict(zip(keys, columns, strict=True)), real


def clean_form(log, real):
    """One environment after another, with an id for each episode and no next observations."""
    order = np.argsort(log["env_id"], kind="stable")
    last = ~real[order] | (np.diff(log["env_id"][order], append=-1) != 0)
    return {
        "obs": log["obs"][order],
        "actions": log["actions"][order],
        "episode": np.cumsum(last) - last,
    }


@pytest.mark.parametrize("name", ["Pendulum-v1", "CartPole-v1", "FrozenLake-v1"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("envs", [1, 3])
def test_no_reset_of_a_vector_environment_is_a_transition(read, name, mode, envs):
    log, real = rolled_out(name, envs, mode=mode)
    expected = read(clean_form(log, real), "--autoreset=same-step")["data_id"]
    bare = log | {"next_obs": None, "rewards": None}
    assert read(bare)["data_id"] == expected
    assert read(bare | {"env_id": None}, f"--envs={envs}")["data_id"] == expected
    # Next observations add each environment's last step, and tell how many take turns.
    for form in (log, log | {"env_id": None}):
        assert real.sum() - 1 <= read(form)["transitions"] <= real.sum()


def test_resets_that_do_not_show_are_found_by_rewards_or_lengths_or_else_asked_about(
    product, read, tmp_path
):
    rng = np.random.default_rng(0)

    def log_of(lengths):
        states = rng.normal(size=(sum(lengths) + 1, 2))
        flags = np.isin(np.arange(sum(lengths)) + 2, np.cumsum(lengths))
        log = {"obs": states[:-1], "next_obs": states[1:], "truncated": flags}
        return log | {"actions": rng.uniform(-1, 1, len(flags))}

    def moved(found):
        return "one row after" in " ".join(found["notes"])

    assert moved(read(log_of([31] * 6)))
    uneven = log_of([31, 20, 45, 33, 28])
    assert moved(read(uneven | {"rewards": 1.0 - np.roll(uneven["truncated"], 1)}))
    assert not moved(read(uneven | {"rewards": np.ones(len(uneven["actions"]))}))
    assert "--autoreset next-step" in product.error("inspect", npz(tmp_path, **uneven))
    assert moved(read(uneven, "--autoreset=next-step"))
    assert read(uneven, "--unbroken")["episodes"] == 1


@pytest.mark.parametrize("name", ["Pendulum-v1", "CartPole-v1", "FrozenLake-v1"])
def test_a_flattened_buffer_without_next_observations_needs_its_number(product, tmp_path, name):
    log = rolled_out(name, envs=4, mode="SameStep")[0]
    path = npz(tmp_path, **log | {"next_obs": None, "env_id": None})
    assert "Pass --envs 4" in product.error("inspect", path)
    shared = npz(tmp_path, **log | {"next_obs": None, "env_id": np.arange(2600) // 200})
    assert "Pass --envs 4" in product.error("inspect", shared)


def test_timeouts_that_drift_from_small_resets_lose_none(read):
    actions = np.random.default_rng(0).uniform(-1, 1, (12, 41, 2)) / 4
    starts = [[10 * (i // 2), 10 * (i // 2) + 3 * (i % 2)] for i in range(12)]
    places = np.array(starts)[:, None] + actions.cumsum(1) - actions
    log = {"obs": places.reshape(-1, 2), "actions": actions.reshape(-1, 2)}
    row = np.arange(492)
    expected = read(log | {"timeouts": (row % 40 == 39) | (row % 41 == 40)}, "--jumps=keep")
    assert read(log | {"timeouts": row % 40 == 39})["data_id"] == expected["data_id"]


def test_a_ball_that_hits_walls_in_one_unbroken_run_is_never_reset(read):
    actions = np.repeat(np.random.default_rng(0).uniform(-1, 1, (80, 2)), 50, axis=0)
    states = [np.zeros(4)]
    for action in actions[:-1]:
        speed = states[-1][2:] + action / 10
        place = states[-1][:2] + speed / 20
        states.append(np.r_[place.clip(-5, 5), np.where(abs(place) > 5, 0, speed)])
    log = {"obs": np.array(states), "actions": actions}
    goals = np.arange(4000) % 250 == 249
    assert read(log | {"timeouts": goals})["episodes"] == 16
    assert read(log | {"timeouts": 0 * goals})["episodes"] == 1
    assert read(log | {"timeouts": goals}, "--unbroken")["episodes"] == 1
    assert read(log, "--unbroken")["episodes"] == 1


def test_terminals_in_a_row_are_short_episodes_where_no_reset_would_show(read):
    rng = np.random.default_rng(0)
    done = rng.random(500) < 0.5
    done[-1] = True
    log = {"obs": rng.integers(0, 20, 500), "actions": rng.integers(0, 2, 500), "done": done}
    assert read(log)["episodes"] == done.sum()


def test_unset_marks_in_a_small_space_need_a_word(product, read, tmp_path):
    log = rolled_out("FrozenLake-v1", steps=1000, mode="SameStep")[0]
    log = {"obs": log["obs"], "actions": log["actions"], "done": np.zeros(1000)}
    assert "pass --unbroken" in product.error("inspect", npz(tmp_path, **log))
    assert read(log, "--unbroken")["episodes"] == 1


def test_an_abrupt_step_that_leads_to_no_start_is_no_reset(read):
    """A door is chosen at the first step, and then almost nothing moves."""
    rng = np.random.default_rng(0)
    actions = rng.uniform(1, 9, (100, 30, 1))
    states = (np.arange(30) > 0)[:, None] * actions[:, :1] + rng.normal(0, 0.01, (100, 30, 1))
    log = {"obs": states.ravel(), "actions": actions.ravel(), "episode": np.arange(3000) // 30}
    assert read(log)["episodes"] == 100


def test_a_tuples_parts_keep_their_order(product, tmp_path):
    with h5py.File(tmp_path / "d.h5", "w") as file:
        for part in range(12):
            file[f"episode_0/observations/_index_{part}"] = part + np.arange(3.0)
        file["episode_0/actions"] = [0.5, 0.25]
    (tmp_path / "metadata.json").write_text(json.dumps({"observation_space": "not JSON"}))
    found = product.json("inspect", tmp_path / "d.h5")
    assert [column["low"] for column in found["observations"]] == list(range(12))


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("1.5,2\n,\n3,4\n", "line 2 is blank"),
        ("x,y\n,\n3,4\n", "line 2 is blank"),
        ("0,1\n1.5,2\n", "may be a header or the first state"),
        ("1.5,oops\n1.5,2\n", "may be a header or the first state"),
        ("NA,NA\n1.5,2\n", "line 1, column 0 is 'NA'"),
        ("x,y\nNA,NA\n1.5,2\n", "line 2, column 'x' is 'NA'"),
        ("0,1\n1,2\n", 2),
        (",0,1\n0,1.5,2\n", 1),
        ("x,y\n1.5,2\n\n3,4\n,\n,\n", 2),
        ("x,y,note,by,day\n1.5,2,fine,me,Monday\n3,4,odd,me,Friday\n", 2),
    ],
)
def test_score_answers_each_row_or_none(product, model, tmp_path, text, outcome):
    path = written(tmp_path / "s.csv", text.encode())
    if isinstance(outcome, int):
        assert len(product.score(model, path)) == outcome
    else:
        assert outcome in product.error("score", "--model", model, "--states", path)
