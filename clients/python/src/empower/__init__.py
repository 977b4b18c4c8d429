"""Clients for empower's services. The Gymnasium wrappers are in `empower.wrappers`."""

from empower.actor import Actor
from empower.client import Client, EmpowerError, ModelInfo, Scores
from empower.policy import Policy
from empower.targets import episode_max_targets

__all__ = [
    "Actor",
    "Client",
    "EmpowerError",
    "ModelInfo",
    "Policy",
    "Scores",
    "episode_max_targets",
]
