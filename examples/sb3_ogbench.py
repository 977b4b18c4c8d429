"""Adds the empowerment bonus to Stable-Baselines3's SAC on one of OGBench's own environments.

pip install ogbench stable-baselines3 ./clients/python
empower train --data pointmaze-medium-navigate-v0 --out point.safetensors
empower serve estimator --model point.safetensors &
python examples/sb3_ogbench.py
"""

import argparse

import gymnasium
import ogbench  # noqa: F401  (registers the environments)
from stable_baselines3 import SAC

from empower import Client
from empower.wrappers import EmpowermentBonus

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--env", default="pointmaze-medium-singletask-v0")
parser.add_argument("--estimator", default="127.0.0.1:50051")
parser.add_argument("--weight", type=float, default=1.0)
parser.add_argument("--steps", type=int, default=20_000)
arguments = parser.parse_args()

with Client(arguments.estimator) as client:
    env = EmpowermentBonus(gymnasium.make(arguments.env), client, weight=arguments.weight)
    SAC("MlpPolicy", env, verbose=1, seed=0).learn(arguments.steps, log_interval=1)
