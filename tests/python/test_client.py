import pickle
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from empower import Client, EmpowerError, episode_max_targets


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_state_gets_one_value_however_it_is_sent(product, client, model, clean, walks):
    states, expected = walks["observations"], product.score(model, clean)
    many = client.empowerment(np.tile(states, (150, 1, 1)).astype(float))  # Over a request's limit.
    np.testing.assert_allclose(many, np.tile(expected, (150, 1)), atol=1e-4)
    with ThreadPoolExecutor(16) as pool:
        np.testing.assert_allclose(list(pool.map(client.empowerment, states)), expected, atol=1e-4)
    streamed = [scores.empowerment for scores in client.stream(np.array_split(states, 7))]
    np.testing.assert_allclose(np.concatenate(streamed), expected, atol=1e-4)
    assert client.empowerment(np.zeros((0, 2))).shape == (0,)


def test_info_describes_the_training_data(product, client, clean, model, walks):
    info = pickle.loads(pickle.dumps(client)).info()
    assert (info.observation_size, info.action_size, info.skills) == (2, 2, 4)
    assert info.model_id == product.train(clean, model)["model_id"]
    np.testing.assert_array_equal(info.observation_low, walks["observations"].min(0))
    np.testing.assert_array_equal(info.observation_high, walks["observations"].max(0))
    assert info.mean_empowerment == pytest.approx(
        client.empowerment(walks["observations"]).mean(), 0.1
    )


def test_only_distant_states_are_marked(client, walks):
    assert not client.query(walks["observations"]).out_of_distribution.any()
    marks = client.query([walks["observations"][0] + 0.5, [0, 90], [-1e6, 0]]).out_of_distribution
    assert marks.tolist() == [False, True, True]


def test_bad_states_are_named(client):
    states = np.zeros((9000, 2))
    states[8500, 1] = np.nan
    with pytest.raises(ValueError, match=r"states\[8500, 1\]"):
        client.query(states)
    with pytest.raises(ValueError, match=r"states\[0\] has 3 values; this model takes 2"):
        client.query(np.zeros((4, 3)))
    with pytest.raises(ValueError, match="has 3 values"):
        list(client.stream([np.zeros(2), np.zeros(3)]))
    with pytest.raises(ValueError, match="at most 65536 states"):
        list(client.stream([np.zeros((65537, 2))]))
    with pytest.raises(ValueError, match=r"skills\[0\] is 4"):
        client.skill_actions([0, 0], 4)


def test_units_change_nothing_and_constant_columns_stay_constant(product, client, walks, tmp_path):
    """Powers of two keep the rounding, and so the cells. test_known_answers has other units."""
    states = walks["observations"] * [1024, 1 / 64]
    np.savez(
        tmp_path / "d.npz", **walks | {"observations": states, "actions": walks["actions"] * 8 + 20}
    )
    product.train(tmp_path / "d.npz", tmp_path / "m")
    with product.serve(tmp_path / "m") as server, Client(server["grpc"]) as other:
        expected = client.empowerment(walks["observations"])
        np.testing.assert_allclose(other.empowerment(states), expected, atol=0.01 * expected.std())
        actions = other.skill_actions(states[:5, None], np.arange(4))
    assert actions.shape == (5, 4, 2)
    expected = client.skill_actions(walks["observations"][:5], 3) * 8 + 20
    np.testing.assert_allclose(actions[:, 3], expected, atol=0.01)

    padded = {key: np.insert(walks[key], 1, 7.5, axis=1) for key in ("observations", "actions")}
    np.savez(tmp_path / "d.npz", **walks | padded)
    product.train(tmp_path / "d.npz", tmp_path / "m", "--overwrite")
    with product.serve(tmp_path / "m") as server, Client(server["grpc"]) as other:
        assert not other.query(padded["observations"]).out_of_distribution.any()
        assert other.skill_actions(padded["observations"][0], 0)[1] == 7.5


def test_a_new_model_takes_over_and_a_bad_one_does_not(product, model, clean, walks, tmp_path):
    served = tmp_path / "served.safetensors"
    shutil.copy(model, served)
    np.savez(tmp_path / "wide.npz", **walks | {"observations": np.tile(walks["observations"], 2)})
    product.train(tmp_path / "wide.npz", tmp_path / "wide")
    done = threading.Event()

    def ask_without_retries(client):
        ids, request = [], client._query.request(states=[{"values": [0, 0]}])
        while not done.is_set():
            ids.append(client._query.call(request).model_id)
        return list(dict.fromkeys(ids))

    with (
        product.serve(served) as server,
        Client(server["grpc"]) as client,
        ThreadPoolExecutor() as pool,
    ):
        first = client.info().model_id
        answered = pool.submit(ask_without_retries, client)
        try:
            for bad in (model.read_bytes()[:-9], (tmp_path / "wide").read_bytes()):
                served.write_bytes(bad)
                time.sleep(0.8)
            second = product.train(clean, served, "--seed", 1, "--overwrite")["model_id"]
            wait_for(lambda: client.info().model_id == second)
            time.sleep(0.2)
        finally:
            done.set()
        assert answered.result() == [first, second]


def test_the_client_waits_for_a_server_and_then_gives_up(product, model):
    with product.serve(model) as server:
        address = server["grpc"]
    with pytest.raises(EmpowerError, match=address) as caught:
        Client(address, timeout=0.3).query([0, 0])
    assert caught.value.code == grpc.StatusCode.UNAVAILABLE
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(Client(address).empowerment, [0, 0])
        with product.serve(model, listen=address):
            assert waiting.result() >= 0


def test_targets_match_a_plain_loop():
    rng = np.random.default_rng(0)
    for size in (0, 1, 2, 200):
        values, last = rng.random(size), rng.random(size) < 0.2
        episode = np.cumsum(last) - last
        expected = [values[episode == e].max() - 0.25 for e in episode]
        np.testing.assert_allclose(episode_max_targets(values, last, 0.25), expected, atol=1e-6)
