"""The paper's formulas and plain contrastive RL in jitted JAX. Prints seconds a call, as JSON."""

import json
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import optax

from timing import seconds_for

STATE, ACTION, SKILLS, DISCOUNT = 29, 8, 50, 0.99
KEY = jax.random.key(0)
Array = Any


def network(inputs: int, width: int, outputs: int) -> list[dict[str, Array]]:
    glorot = jax.nn.initializers.glorot_uniform()
    return [
        {"w": glorot(KEY, (m, n)), "b": jnp.zeros(n), "gain": jnp.ones(n), "shift": jnp.zeros(n)}
        for m, n in pairwise((inputs, width, width, width, outputs))
    ]


def apply(layers: Any, *inputs: Array, normalised: bool = True) -> Array:
    x = jnp.concatenate(inputs, -1)
    for layer in layers[:-1]:
        x = jax.nn.gelu(x @ layer["w"] + layer["b"])
        if normalised:
            x = jax.nn.standardize(x) * layer["gain"] + layer["shift"]
    return x @ layers[-1]["w"] + layers[-1]["b"]


def every_skill(phi_v: Any, states: Array) -> Array:
    """u_z, as [states, K, d]."""
    skills = jnp.tile(jnp.eye(SKILLS), (len(states), 1))
    phi = apply(phi_v, jnp.repeat(states, SKILLS, 0), skills)
    return phi.reshape(len(states), SKILLS, -1) / jnp.sqrt(phi.shape[1] / 2)


def time_update(weights: Any, loss: Callable[..., Array], *batch: Array) -> float:
    """Adam on loss(weights, their slow copy, key, *batch)."""
    adam = optax.adam(3e-4)
    state = [weights, weights, adam.init(weights), KEY]

    def update(state: list[Any], batch: Any) -> list[Any]:
        weights, slow, moments, key = state
        key, own = jax.random.split(key)
        change, moments = adam.update(jax.grad(loss)(weights, slow, own, *batch), moments)
        weights = optax.apply_updates(weights, change)
        return [weights, optax.incremental_update(weights, slow, 0.005), moments, key]

    compiled = jax.jit(update)

    def call() -> None:
        state[:] = jax.block_until_ready(compiled(state, batch))

    return seconds_for(call)


def estimator_loss(
    net: Any, slow: Any, key: Array, s: Array, a: Array, later: Array, future: Array
) -> Array:
    keys = jax.random.split(key, 4)
    held = jax.lax.stop_gradient(net)
    skill, other = jax.random.randint(keys[0], (2, len(s)), 0, SKILLS)
    z = jax.nn.one_hot(skill, SKILLS)

    def log_density(phi: Array, psi: Array) -> Array:
        return -jnp.mean((phi - psi) ** 2, -1)

    def ell(prediction: Array, target: Array) -> Array:
        x = jax.lax.stop_gradient(target) - prediction
        capped = jnp.minimum(x, 5)
        return jnp.mean(jnp.exp(capped) * (1 + x - capped) - x)

    mean = apply(net["mu"], s, z, normalised=False)
    chosen = jnp.clip(mean + 0.01 * jax.random.normal(keys[1], a.shape), -1, 1)
    q, psi, slow_psi = (
        apply(net["q"], s, a, z),
        apply(net["psi"], future),
        apply(slow["psi"], future),
    )
    next_v = apply(slow["v"], later, z)
    here = jnp.log(1 - DISCOUNT + DISCOUNT * jnp.exp(log_density(next_v, apply(slow["psi"], s))))
    value = (
        ell(log_density(q, psi), jnp.log(DISCOUNT) + log_density(next_v, slow_psi))
        + ell(log_density(q, apply(net["psi"], s)), here)
        + ell(
            log_density(apply(net["v"], s, z), psi),
            log_density(apply(slow["q"], s, chosen, z), slow_psi),
        )
    )

    # One draw a row from the mixture, with the row's own skill moved by its action.
    u = every_skill(held["v"], s)
    rows = jnp.arange(len(s))
    y = u[rows, other] + jax.random.normal(keys[2], q.shape)
    logs = -jnp.sum((y[:, None] - u) ** 2, -1) / 2
    own = -jnp.sum((y - apply(held["q"], s, chosen, z) / jnp.sqrt(q.shape[1] / 2)) ** 2, -1) / 2
    moved = logs.at[rows, skill].set(own)
    weight = jnp.exp(moved[rows, other] - logs[rows, other])
    gain = weight * (moved[rows, other] - jax.nn.logsumexp(moved, 1))
    return value - gain.mean() + 0.001 / 2 * jnp.sum((mean - a) ** 2, -1).mean()


def time_estimator(width: int, size: int, rows: int) -> float:
    weights = {
        "q": network(STATE + ACTION + SKILLS, width, size),
        "v": network(STATE + SKILLS, width, size),
        "psi": network(STATE, width, size),
        "mu": network(STATE + SKILLS, width, ACTION),
    }
    s, later, future = jax.random.normal(KEY, (3, rows, STATE))
    return time_update(weights, estimator_loss, s, s[:, :ACTION], later, future)


def time_readout(width: int, size: int, count: int) -> float:
    """With 64 fresh draws for each skill, which a batch shares. Seconds a state."""

    def empowerment(phi_v: Any, states: Array, key: Array) -> Array:
        u = every_skill(phi_v, states)
        noise = jax.random.normal(key, (1, SKILLS, 64, size))
        y = (u[:, :, None] + noise).reshape(count, -1, size)
        logs = y @ u.mT - (jnp.sum(y * y, -1)[..., None] + jnp.sum(u * u, -1)[:, None]) / 2
        own = -jnp.sum(noise * noise, -1).reshape(1, -1) / 2
        return jnp.log(SKILLS) + jnp.mean(own - jax.nn.logsumexp(logs, -1), 1)

    compiled = jax.jit(empowerment)
    inputs = network(STATE + SKILLS, width, size), jax.random.normal(KEY, (count, STATE)), KEY
    return seconds_for(lambda: compiled(*inputs).block_until_ready(), 2) / count


def crl_loss(net: Any, _: Any, key: Array, s: Array, a: Array, goal: Array, aim: Array) -> Array:
    """Two critic heads and an actor, with no bonus."""
    mean, log_deviation = jnp.split(apply(net["actor"], s, aim, normalised=False), 2, -1)
    noise = jax.random.normal(key, a.shape)
    chosen = jnp.tanh(mean + jnp.exp(jnp.clip(log_deviation, -5, 2)) * noise)
    log_density = jnp.sum(-(noise**2) / 2 - log_deviation - jnp.log(1 - chosen**2 + 1e-6), -1)
    phi, psi = jax.lax.stop_gradient(net["heads"][0])
    scale = len(phi[-1]["b"]) ** -0.5
    loss = jnp.mean(
        0.1 * log_density - scale * jnp.sum(apply(phi, s, chosen) * apply(psi, aim), -1)
    )
    for phi, psi in net["heads"]:
        logits = scale * apply(phi, s, a) @ apply(psi, goal).T
        loss += optax.sigmoid_binary_cross_entropy(logits, jnp.eye(len(s))).mean()
    return loss


def time_crl(width: int, size: int, rows: int) -> float:
    heads = [(network(STATE + ACTION, width, size), network(STATE, width, size)) for _ in range(2)]
    weights = {"actor": network(2 * STATE, width, 2 * ACTION), "heads": heads}
    s, goal, aim = jax.random.normal(KEY, (3, rows, STATE))
    return time_update(weights, crl_loss, s, s[:, :ACTION], goal, aim)


seconds = {
    "estimator paper": time_estimator(512, 256, 1024),
    "readout paper": min(time_readout(512, 256, count) for count in (8, 64)),
    "readout fast": min(time_readout(128, 32, count) for count in (8, 64)),
    "readout one": time_readout(128, 32, 1),
    "crl paper": time_crl(512, 512, 1024),
    "crl fast": time_crl(256, 64, 256),
}
print(json.dumps(seconds))
