"""The worlds that a deployment needs a folder of files for."""

import shutil
import sys

from shell import REPOSITORY, run

WORLDS = ["cube", "own"]
SKILL_SETTINGS = """
estimator: {updates: 300, skills: 8, width: 32, behaviour_updates: 300}
learner: {width: 32, depth: 2, embedding_size: 16, batch_size: 64, bonus_width: 16}
actor: {skill_share: 0.25}
run: {env_steps: 3000, offline_updates: 100, warmup_steps: 200, updates_per_step: 0.25,
      evaluation_episodes: 1, final_episodes: 2, threads: 1}
"""


def provide_files(world, folder, mounted_at):
    """Fills `folder` as docs/deploy.md says, and returns the environment's name."""
    if world == "cube":
        run(sys.executable, "-m", "pip", "download", "--no-deps", "ogbench==1.2.2", "-d", folder)
        return "cube-single"
    shutil.copytree(REPOSITORY / "examples/own_mujoco", folder)
    return f"{mounted_at}/puck.yaml"
