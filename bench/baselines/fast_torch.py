"""The `fast` estimator's update in eager PyTorch. Prints its seconds, as JSON."""

import copy
import json
import math

import torch
from torch import Tensor, nn

from timing import seconds_for

STATE, ACTION, SKILLS, WIDTH, SIZE, ROWS, DISCOUNT = 29, 8, 50, 128, 32, 256, 0.99
SIGMA = math.sqrt(SIZE / 2)


def network(inputs: int, outputs: int, normalised: bool = True) -> nn.Sequential:
    layers = nn.Sequential()
    for size in (inputs, WIDTH, WIDTH):
        layers.extend([nn.Linear(size, WIDTH), nn.GELU(), *[nn.LayerNorm(WIDTH)] * normalised])
    return layers.append(nn.Linear(WIDTH, outputs))


def log_density(phi: Tensor, psi: Tensor) -> Tensor:
    return (2 * phi @ psi.T - (phi * phi).sum(1)[:, None] - (psi * psi).sum(1)) / SIZE


def ell(prediction: Tensor, target: Tensor) -> Tensor:
    x = target - prediction
    capped = x.clamp(max=5)
    return (capped.exp() * (1 + x - capped) - x).mean()


def perturb(actions: Tensor) -> Tensor:
    return (actions + 0.01 * torch.randn_like(actions)).clamp(-1, 1)


critics = nn.ModuleList(
    [network(STATE + SKILLS + ACTION, SIZE), network(STATE + SKILLS, SIZE), network(2, SIZE)]
)
phi_q, phi_v, psi = critics
slow_q, slow_v, slow_psi = slow = copy.deepcopy(critics).requires_grad_(False)
mu = network(STATE + SKILLS, ACTION, normalised=False)
adam = torch.optim.Adam([*critics.parameters(), *mu.parameters()], 1e-3, fused=True)
states, actions, one_hots = (
    torch.randn(10_001, STATE),
    torch.rand(10_000, ACTION),
    torch.eye(SKILLS),
)


def update() -> None:
    rows, z = torch.randint(10_000, (ROWS,)), one_hots[torch.randint(SKILLS, (ROWS,))]
    s, a = states[rows], perturb(actions[rows])
    now = torch.cat([s, z], 1)
    with torch.no_grad():
        futures = slow_psi(s[:, :2])
        next_v = log_density(slow_v(torch.cat([states[rows + 1], z], 1)), futures)
        target_q = log_density(slow_q(torch.cat([now, perturb(mu(now))], 1)), futures)
        every = torch.cat([s[:16].repeat_interleave(SKILLS, 0), one_hots.repeat(16, 1)], 1).view(
            16, SKILLS, -1
        )
        u = phi_v(every) / SIGMA
        chosen = torch.arange(16)[:, None], torch.rand(16, SKILLS).topk(16).indices
        noise = torch.randn(16, 1, 8, SIZE)
        y = (u[chosen][:, :, None] + torch.cat([noise, -noise], 2)).flatten(1, 2)
        weights = (y @ u.mT - (u * u).sum(2)[:, None] / 2).softmax(2)
        slope = u[chosen] - weights.view(16, 16, 16, SKILLS).mean(2) @ u
    futures = psi(s[:, :2])
    q = log_density(phi_q(torch.cat([now, a], 1)), futures)
    here = (1 - DISCOUNT + DISCOUNT * next_v.diagonal().exp()).log()
    value = ell(q, next_v + math.log(DISCOUNT)) + ell(q.diagonal(), here)
    value += ell(log_density(phi_v(now), futures), target_q)
    mean = mu(every[chosen])
    gain = (slope * phi_q(torch.cat([every[chosen], perturb(mean)], 2))).sum(2) / (SIGMA * SKILLS)
    policy = (3e-4 / 2 * (mean - a[:16, None]).square().sum(2) - gain).mean()

    adam.zero_grad()
    value.backward()
    policy.backward(inputs=list(mu.parameters()))
    adam.step()
    with torch.no_grad():
        torch._foreach_lerp_(list(slow.parameters()), list(critics.parameters()), 0.05)


print(json.dumps({"estimator fast": seconds_for(update)}))
