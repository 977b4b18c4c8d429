"""A client for `empower serve estimator`. The Gymnasium wrappers are in `empower.wrappers`."""

from empower.client import Client, EmpowerError, ModelInfo, Scores
from empower.targets import episode_max_targets

__all__ = ["Client", "EmpowerError", "ModelInfo", "Scores", "episode_max_targets"]
