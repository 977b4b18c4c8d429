"""Logs of small worlds whose empowerment is known without any estimator.

Each function takes a generator and the world's shape, and returns the log with groups of states to
score. Rows hold a state and the action taken there, as `empower train` reads them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DISCOUNT = 0.99


@dataclass
class World:
    log: dict[str, Array]
    groups: dict[str, Array]
    """States by the name of their kind."""
    truth: dict[str, Array] = field(default_factory=dict)
    """Their empowerment, where it is known and not simply 0."""

    def rescaled(self, rng: np.random.Generator) -> "World":
        """The same world in other units, with an offset and a factor for each column."""

        def units(columns: int) -> Callable[[Array], Array]:
            factor, offset = 10 ** rng.uniform(-2, 2, columns), rng.uniform(-20, 20, columns)
            return lambda values: ((values + offset) * factor).astype("f4")

        state, action = (units(self.log[key].shape[1]) for key in ("observations", "actions"))
        log = {"observations": state(self.log["observations"])}
        log["actions"] = action(self.log["actions"])
        groups = {name: state(states) for name, states in self.groups.items()}
        return World(self.log | log, groups, self.truth)


def record(
    states: Array,
    steps: int,
    act: Callable[[Array], Array],
    step: Callable[[Array, Array], Array],
    fatal: Callable[[Array], Array] | None = None,
) -> dict[str, Array]:
    """An episode from each of `states`. It ends at its first fatal state, or else by time."""
    seen, done = [], []
    for _ in range(steps):
        seen.append(states)
        done.append(act(states))
        states = step(states, done[-1])
    observations, actions = np.stack(seen, 1), np.stack(done, 1)
    terminals = fatal(observations) if fatal else np.zeros(observations.shape[:2], bool)
    timeouts = ~terminals & (np.arange(steps) == steps - 1)
    alive = terminals.cumsum(1) <= terminals
    alive &= np.minimum.accumulate(alive, 1)
    arrays = {"observations": observations, "actions": actions}
    arrays |= {"terminals": terminals, "timeouts": timeouts}
    return {name: array[alive] for name, array in arrays.items()}


def rambler(rng: np.random.Generator, episodes: int) -> Callable[[Array], Array]:
    """Actions in [-1, 1]² that are held for eight steps on average."""
    held = rng.uniform(-1, 1, (episodes, 2))

    def act(_: Array) -> Array:
        fresh = rng.random(episodes) < 1 / 8
        held[fresh] = rng.uniform(-1, 1, (fresh.sum(), 2))
        return held.copy()

    return act


def zones(
    rng: np.random.Generator,
    episodes: int = 2000,
    size: tuple[float, float] = (20, 20),
    round_zones: bool = False,
    drifting: int = 0,
) -> World:
    """A floor with a pit, where nothing moves, and a room where the state wanders whatever the
    action. Neither can be left. `drifting` columns change by themselves."""
    extent, radius, speed = np.array(size), min(size) / 7, max(size) / 100
    pit, room = extent * (0.25, 0.7), extent * (0.75, 0.3)

    def within(states: Array, centre: Array) -> Array:
        gaps = np.linalg.norm(states[:, :2] - centre, 2 if round_zones else np.inf, axis=1)
        return np.asarray(gaps < radius)

    def step(states: Array, actions: Array) -> Array:
        place = states[:, :2]
        wandered = place + speed * rng.normal(size=place.shape)
        wandered = np.where(within(wandered, room)[:, None], wandered, place)
        moved = np.where(within(place, pit)[:, None], place, place + speed * actions)
        moved = np.where(within(place, room)[:, None], wandered, moved).clip(0, extent)
        drift = 0.99 * states[:, 2:] + 0.14 * rng.normal(size=(episodes, drifting))
        return np.hstack([moved, drift])

    starts = np.hstack([rng.random((episodes, 2)) * extent, rng.normal(size=(episodes, drifting))])
    log = record(starts, 100, rambler(rng, episodes), step)
    sample = rng.permutation(log["observations"])[:5000]
    in_pit, in_room = within(sample, pit), within(sample, room)
    groups = {"free": sample[~in_pit & ~in_room], "pit": sample[in_pit], "room": sample[in_room]}
    return World(log, groups)


def river(rng: np.random.Generator, episodes: int = 2500, bank: float = 12) -> World:
    """Beyond x = `bank` a current carries the agent to a fall at x = 20."""

    def step(states: Array, actions: Array) -> Array:
        walked = (states + 0.2 * actions).clip(0, (np.inf, 10))
        return np.where(states[:, :1] > bank, states + np.array([0.2, 0]), walked)

    starts = rng.random((episodes, 2)) * (bank, 10)
    log = record(starts, 100, rambler(rng, episodes), step, lambda states: states[..., 0] >= 20)
    sample = rng.permutation(log["observations"])[:5000]
    return World(
        log, {"free": sample[sample[:, 0] <= bank], "current": sample[sample[:, 0] > bank]}
    )


def resting(rng: np.random.Generator, episodes: int = 2000, stay: float = 0.97) -> World:
    """An open floor, on whose left half the agent mostly chooses to stand still for long spells."""
    walk, asleep = rambler(rng, episodes), np.zeros(episodes, bool)

    def act(states: Array) -> Array:
        asleep[:] = (states[:, 0] < 10) & (rng.random(episodes) < np.where(asleep, stay, 0.2))
        return np.asarray(walk(states) * ~asleep[:, None])

    starts = rng.uniform(0, 20, (episodes, 2))
    log = record(starts, 100, act, lambda states, actions: (states + 0.2 * actions).clip(0, 20))
    sample = rng.uniform(0, 20, (2000, 2))
    return World(log, {"free": sample[sample[:, 0] > 10], "resting": sample[sample[:, 0] < 10]})


def lever(rng: np.random.Generator, episodes: int = 2000, reach: float = 1) -> World:
    """A walker at x moves a load at y only while it stands within `reach` of x = 0. Beyond a ledge
    at x = 15 it can never get back, so with the load as the future it has no empowerment there."""

    def step(states: Array, actions: Array) -> Array:
        x, y = states.T
        walked = (x + 0.3 * actions[:, 0]).clip(np.where(x > 15, 15.01, 0), 25)
        return np.stack([walked, (y + 0.3 * actions[:, 1] * (x < reach)).clip(0, 5)], 1)

    log = record(rng.random((episodes, 2)) * (25, 5), 100, rambler(rng, episodes), step)
    sample = rng.permutation(log["observations"])[:5000]
    return World(log, {"free": sample[sample[:, 0] < reach], "cut off": sample[sample[:, 0] > 15]})


def doors(
    rng: np.random.Generator, episodes: int = 20_000, counts: tuple[int, ...] = (1, 2, 4, 8, 16)
) -> World:
    """At each hub, one action in [-1, 1] picks one of its doors for good."""

    def step(states: Array, actions: Array) -> Array:
        hub, chosen, _ = states.T
        count = np.array(counts)[hub.astype(int)]
        door = (np.floor((actions[:, 0] + 1) / 2 * count) + 0.5) / count
        return np.where(chosen[:, None] > 0, states, np.stack([hub, np.ones(episodes), door], 1))

    hubs = np.array([(hub, 0, 0.5) for hub in range(len(counts))])
    log = record(rng.choice(hubs, episodes), 8, lambda _: rng.uniform(-1, 1, (episodes, 1)), step)
    return World(log, {"hubs": hubs}, {"hubs": DISCOUNT * np.log(counts)})


def capacity(following: Array, rng: np.random.Generator, random_goals: int = 100) -> Array:
    """Each state's empowerment in a world where action a takes state s to `following[s, a]`.

    It is Blahut-Arimoto over the discounted futures of the policies that are optimal for one goal
    state, or for a random reward. That is a lower bound, which tightens with more policies.
    """
    count = len(following)
    rewards = np.vstack([np.eye(count), rng.exponential(size=(random_goals, count)) ** 2])
    values = rewards
    for _ in range(1000):
        worth = (rewards + DISCOUNT * values)[:, following]
        values = worth.max(2)
    steps = np.eye(count)[following[np.arange(count), worth.argmax(2)]]
    futures = np.linalg.solve(np.eye(count) - DISCOUNT * steps, (1 - DISCOUNT) * steps)
    futures = futures.swapaxes(0, 1).clip(1e-30)
    own = (futures * np.log(futures)).sum(2)
    prior = np.full(own.shape, 1 / len(rewards))
    for _ in range(300):
        mixture = np.log(prior[:, None] @ futures)
        divergence = own - (futures @ mixture.swapaxes(1, 2))[..., 0]
        prior = prior * np.exp(divergence)
        prior /= prior.sum(1, keepdims=True)
    return np.asarray((prior * divergence).sum(1))


def grid(rng: np.random.Generator, plan: list[str], episodes: int = 2000) -> World:
    """A walk among walls `#` with the actions stay, up, down, left and right. A key `K`, once
    picked up, opens the doors `D`. The truth is `capacity`."""
    has_key = any("K" in row for row in plan)

    def after(state: tuple[int, int, int], move: tuple[int, int]) -> tuple[int, int, int]:
        y, x, key = state[0] + move[0], state[1] + move[1], state[2]
        blocked = plan[y][x] == "#" or (plan[y][x] == "D" and not key)
        return state if blocked else (y, x, int(key or plan[y][x] == "K"))

    moves = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
    states = [(y, x, 0) for y, row in enumerate(plan) for x, c in enumerate(row) if c == "."]
    for state in states:
        states += [
            new for new in dict.fromkeys(after(state, m) for m in moves) if new not in states
        ]
    following = np.array([[states.index(after(state, m)) for m in moves] for state in states])
    log = record(
        rng.integers(len(states), size=episodes),
        50,
        lambda _: rng.integers(len(moves), size=episodes),
        lambda numbers, actions: following[numbers, actions],
    )
    listed = np.array(states)[:, : 3 if has_key else 2]
    log["observations"] = listed[log["observations"]]
    return World(log, {"all": listed}, {"all": capacity(following, rng)})


def four_rooms(height: int = 11, width: int = 11) -> list[str]:
    cells = np.full((height, width), ".")
    cells[height // 2, :] = cells[:, width // 2] = "#"
    cells[height // 2, [1, width - 3]] = cells[[2, height - 2], width // 2] = "."
    return ["".join(row) for row in np.pad(cells, 1, constant_values="#")]


def key_and_door(height: int = 5, width: int = 9) -> list[str]:
    """A room behind the door, `,`, is reached only with the key."""
    cells = np.full((height, width), ".")
    cells[:, width // 2], cells[:, width // 2 + 1 :] = "#", ","
    cells[1, width // 2], cells[height - 1, 0] = "D", "K"
    return ["".join(row) for row in np.pad(cells, 1, constant_values="#")]


def closed_rooms(rng: np.random.Generator, width: int = 3, episodes: int = 2000) -> World:
    """Rooms of 1 to 9 cells, filled in rows of `width`. One of N cells has about ln N."""
    cells = np.full((10, 9 * (width + 1)), "#")
    for size in range(1, 10):
        for cell in range(size):
            cells[cell // width, (size - 1) * (width + 1) + cell % width] = "."
    world = grid(rng, ["".join(row) for row in np.pad(cells, 1, constant_values="#")], episodes)
    world.truth["all"] = np.log((world.groups["all"][:, 1] - 1) // (width + 1) + 1)
    return world
