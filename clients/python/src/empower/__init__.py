"""Estimates empowerment from logs, or asks a service. The Gymnasium wrappers are in `wrappers`."""

from empower.actor import Actor
from empower.checking import Check, check
from empower.client import Client
from empower.estimator import EmpowerError, Estimator, ModelInfo, Scores
from empower.model import Model, load
from empower.picture import Picture
from empower.policy import Policy
from empower.targets import episode_max_targets
from empower.training import train

__all__ = [
    "Actor",
    "Check",
    "Client",
    "EmpowerError",
    "Estimator",
    "Model",
    "ModelInfo",
    "Picture",
    "Policy",
    "Scores",
    "check",
    "episode_max_targets",
    "load",
    "train",
]
