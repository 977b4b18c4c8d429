"""The Ê to expect after an action, and skills in Gymnasium, against the true dynamics."""

import gymnasium
import numpy as np
import pytest

import empower

from conftest import QUICK

pytestmark = pytest.mark.filterwarnings("ignore:Do not trust")
ROUGH = dict(flag.removeprefix("--set=estimator.").split("=") for flag in QUICK)


def trained_on(make_env, steps, **options):
    env = make_env()
    env.action_space.seed(0)
    state, rows = env.reset(seed=0)[0], []
    for _ in range(steps):
        following, _, *flags, _ = env.step(action := env.action_space.sample())
        rows.append((state, action, following, *flags))
        state = env.reset()[0] if any(flags) else following
    names = ("observations", "actions", "next_observations", "terminals", "timeouts")
    log = dict(zip(names, zip(*rows, strict=True), strict=True))
    return empower.train(**log, **ROUGH | options, verbose=False)


def slippery_lake():
    return gymnasium.make("FrozenLake-v1", desc=["SFFF", "FFFF", "FFFH"])


def test_a_table_averages_over_what_may_follow():
    model = trained_on(slippery_lake, 100_000)
    values = model.empowerment(np.arange(12)[:, None])
    odds = slippery_lake().unwrapped.P
    exact = np.array(
        [[sum(p * values[to] for p, to, *_ in odds[s][a]) for a in range(4)] for s in range(11)]
    )
    assert np.ptp(exact, axis=1).max() > 0.1
    states = np.arange(11)[:, None]
    np.testing.assert_allclose(
        model.empowerment_after(states[:, None], np.arange(4)), exact, atol=0.03
    )
    best = model.best_actions(states).astype(int)
    np.testing.assert_allclose(np.take_along_axis(exact, best, 1)[:, 0], exact.max(1), atol=0.03)
    with pytest.raises(ValueError, match=r"actions\[1\] is not .* among the data's"):
        model.empowerment_after([0], [1, 7])
    with pytest.raises(ValueError, match="is a table"):
        model.best_actions([0], steps=2)


class Ledge(gymnasium.Env):
    """A room with a drop on its right. The second action does nothing."""

    observation_space = gymnasium.spaces.Box(-2, 2, (1,))
    action_space = gymnasium.spaces.Box(-3, 3, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.uniform(-1, 1, 1)
        return self.place, {}

    def step(self, action):
        self.place = np.maximum(self.place + action[:1] / 30, -1)
        return self.place, 0, bool(self.place[0] > 1), False, {}


@pytest.fixture(scope="module")
def ledge():
    sharp = {"behaviour_updates": 3000, "width": 128}  # The defaults, which the edge needs.
    return trained_on(lambda: gymnasium.wrappers.TimeLimit(Ledge(), 100), 100_000, **sharp)


def test_a_step_over_the_edge_is_foreseen_and_never_best(ledge):
    near = np.linspace(0.95, 0.98, 4)[:, None]
    back, over = ledge.empowerment_after(near, [[[-3, 0]], [[3, 0]]])
    np.testing.assert_allclose(back, ledge.empowerment(near - 0.1), atol=0.25)
    assert (over < 0.25 * back).all()
    best = ledge.best_actions(near)
    assert (best[:, 0] < 0).all() and (abs(best) <= 3).all()
    others = np.random.default_rng(0).uniform(-3, 3, (200, 1, 2))
    rivals = ledge.empowerment_after(near, others, steps=5).max(0)
    assert (ledge.empowerment_after(near, best, steps=5) > rivals - 0.02).all()


def test_a_held_action_is_followed_as_far_as_the_edge(ledge):
    starts = np.array([[-0.5], [0.25], [0.75]])
    path = starts[:, None] + 0.1 * np.arange(1, 7)[:, None]
    exact = np.where(path[..., 0] > 1, 0, ledge.empowerment(path)).mean(1)
    np.testing.assert_allclose(ledge.empowerment_after(starts, [3, 0], steps=6), exact, atol=0.05)
    with pytest.raises(ValueError, match="held for 1 to 16"):
        ledge.empowerment_after(starts, [3, 0], steps=0)


class Trapdoor(Ledge):
    """A second action above 2 may drop the agent into a cellar, where it is stuck."""

    def step(self, action):
        if self.place[0] < -1.5 or (action[1] > 2 and self.np_random.random() < 0.3):
            self.place = np.array([-2.0])
        else:
            self.place = np.clip(self.place + action[:1] / 10, -1, 1)
        return self.place, 0, False, False, {}


def test_networks_average_over_what_may_follow():
    model = trained_on(lambda: gymnasium.wrappers.TimeLimit(Trapdoor(), 20), 60_000, jumps="keep")
    states = np.linspace(-0.5, 0.5, 11)[:, None]
    stay, stuck = model.empowerment(states), model.empowerment([-2])
    assert stay.min() > stuck + 0.2
    safe, risky = model.empowerment_after(states, [[[0, 0]], [[0, 2.6]]])
    assert safe.mean() == pytest.approx(stay.mean(), rel=0.05)
    assert (safe - risky).mean() / (stay - stuck).mean() == pytest.approx(0.3, abs=0.07)
    assert (model.best_actions(states)[:, 1] < 2).all()


def test_the_best_action_balances_a_pole():
    model = trained_on(lambda: gymnasium.make("CartPole-v1"), 30_000)
    env = gymnasium.make("CartPole-v1")
    state, over, steps = env.reset(seed=1)[0], False, 0
    while not over:
        state, _, *flags, _ = env.step(int(model.best_actions(state).item()))
        over, steps = any(flags), steps + 1
    assert steps > 100  # Random actions last about 22.


class Numb(Ledge):
    def step(self, action):
        return super().step(0 * action)


def test_a_check_measures_what_skills_do_in_the_environment_given(ledge, tmp_path):
    found = empower.check(ledge, Ledge, starts=4, verbose=False)
    np.testing.assert_allclose(found.estimated, ledge.empowerment(found.starts), atol=1e-4)
    assert found.measured.min() > 1
    assert empower.check(ledge, Numb, starts=2, verbose=False).measured.max() < 1e-3
    found.picture.save(tmp_path / "skills.png")
    assert (tmp_path / "skills.png").read_bytes().startswith(b"\x89PNG")


def test_a_check_takes_discrete_spaces_and_luck():
    model = trained_on(slippery_lake, 20_000)
    found = empower.check(model, slippery_lake, starts=3, repeats=8, verbose=False)
    assert abs(found.measured.mean() - found.estimated.mean()) < 0.2


def test_a_check_refuses_starts_that_cannot_be_repeated(ledge):
    class Unseeded(Ledge):
        def reset(self, *, seed=None, options=None):
            return super().reset()

    with pytest.raises(ValueError, match="same seed"):
        empower.check(ledge, Unseeded, verbose=False)
