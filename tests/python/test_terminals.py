"""Which terminals are dead ends: a time limit or a success must never become one."""

import h5py
import numpy as np
import pytest

import known_worlds


@pytest.fixture(scope="module")
def river():
    return known_worlds.river(np.random.default_rng(0), episodes=400).log


@pytest.fixture
def inspect(product, tmp_path):
    def dead_ends(log, *flags):
        np.savez(tmp_path / "d.npz", **{k: v for k, v in log.items() if v is not None})
        result = product.json("inspect", tmp_path / "d.npz", *flags)
        return result["dead_ends"], " ".join(result["notes"])

    return dead_ends


def walks_of(lengths):
    """Random walks that nothing but a `done` column ends."""
    rng = np.random.default_rng(0)
    actions = [rng.uniform(-1, 1, (length, 2)) for length in lengths]
    return {
        "observations": np.concatenate([rng.uniform(0, 40, 2) + a.cumsum(0) - a for a in actions]),
        "actions": np.concatenate(actions),
        "done": np.isin(np.arange(sum(lengths)), np.cumsum(lengths) - 1),
    }


def test_falls_are_dead_ends_beside_timeouts_or_in_one_done_column(inspect, river):
    falls = river["terminals"].sum()
    count, notes = inspect(river)
    assert 30 < falls - 3 <= count <= falls  # A fall on the very last step counts as a time limit.
    assert "as dead ends" in notes
    merged = river | {"terminals": river["terminals"] | river["timeouts"], "timeouts": None}
    assert inspect(merged)[0] == count


@pytest.mark.parametrize(
    "lengths",
    [
        [50] * 200,
        [30] * 100 + [80] * 100,
        list(np.random.default_rng(0).integers(20, 90, 200)),
        [70],
    ],
    ids=["one limit", "two limits", "stopped at random", "one episode"],
)
@pytest.mark.parametrize("idle_timeouts", [False, True])
def test_a_time_limit_is_no_dead_end(inspect, lengths, idle_timeouts):
    log = walks_of(lengths)
    count, notes = inspect(log | {"timeouts": 0 * log["done"] if idle_timeouts else None})
    assert count == 0
    assert "as time limits" in notes


@pytest.mark.parametrize("horizons", [[(5, 15)], [(5, 15), (50, 150)]])
def test_discrete_walks_that_are_stopped_at_random_have_no_dead_end(inspect, horizons):
    """Each task has states of its own, of which some are never last only since they come early."""
    rng = np.random.default_rng(0)
    tasks = rng.integers(len(horizons), size=3000)
    moves = [rng.choice([1, 2], (rng.integers(*horizons[task]), 1)) for task in tasks]
    walks = [1000 * task + each.cumsum(0) - each for task, each in zip(tasks, moves, strict=True)]
    actions, ends = np.concatenate(moves), np.cumsum([len(each) for each in moves]) - 1
    rows = np.arange(len(actions))
    log = {
        "observations": np.concatenate(walks),
        "actions": actions,
        "done": np.isin(rows, ends),
        "is_success": np.isin(rows, ends[:100]),
    }
    assert inspect(log)[0] == 0


@pytest.mark.parametrize(
    ("column", "at_end", "before", "success"),
    [
        ("rewards", 1, 0, True),
        ("rewards", -1, -1, True),
        ("is_success", 1, 0, True),
        ("rewards", 1, 1, False),
        ("rewards", -100, -1, False),
        ("rewards", 0, 0, False),
    ],
)
def test_a_reward_or_flag_tells_success_from_failure(
    inspect, river, column, at_end, before, success
):
    count, notes = inspect(river | {column: np.where(river["terminals"], at_end, before)})
    assert (count == 0, "as successes" in notes) == (success, success)


def test_the_flag_overrules_the_evidence(product, inspect, river, tmp_path):
    assert inspect(river, "--terminals=timeout")[0] == 0
    assert inspect(river, "--terminals=success")[0] == 0
    assert inspect(walks_of([50] * 20), "--terminals=dead-end")[0] == 20
    assert "dead-end" in product.error("inspect", tmp_path / "d.npz", "--terminals=deadend")


def test_csv_and_minari_agree_with_arrays(product, inspect, river, tmp_path):
    expected = inspect(river)[0]
    table = np.column_stack([river[key] for key in river])
    header = "x,y,a0,a1,terminated,truncated"
    np.savetxt(tmp_path / "d.csv", table, delimiter=",", header=header, comments="")
    assert product.json("inspect", tmp_path / "d.csv")["dead_ends"] == expected

    ends = np.flatnonzero(river["terminals"] | river["timeouts"]) + 1
    with h5py.File(tmp_path / "d.h5", "w") as file:
        for number, rows in enumerate(np.split(np.arange(ends[-1]), ends[:-1])):
            file[f"episode_{number}/observations"] = river["observations"][rows]
            file[f"episode_{number}/actions"] = river["actions"][rows[:-1]]
            file[f"episode_{number}/terminations"] = river["terminals"][rows[1:]]
            file[f"episode_{number}/truncations"] = river["timeouts"][rows[1:]]
    assert product.json("inspect", tmp_path / "d.h5")["dead_ends"] == expected


def test_is_success_stays_part_of_a_state_without_named_columns(product, tmp_path):
    (tmp_path / "d.csv").write_text("x,is_success,action,done\n0,0,0.5,0\n1,0,0.2,0\n2,1,0.1,1\n")
    assert "observations: x, is_success" in product.json("inspect", tmp_path / "d.csv")["notes"]
