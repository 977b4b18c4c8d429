import subprocess
import time
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
WORK = REPOSITORY / ".cache/deploy"

# Under these a whole run takes about a minute, which is long enough to be scraped many times.
SMALL_SETTINGS = """
estimator: {updates: 6000, skills: 8, width: 32, embedding_size: 8, batch_size: 64,
            behaviour_updates: 300}
learner: {width: 32, depth: 2, embedding_size: 16, batch_size: 64, bonus_width: 16}
run: {env_steps: 80000, offline_updates: 100, warmup_steps: 200, updates_per_step: 0.25,
      evaluation_episodes: 2, final_episodes: 4, threads: 1}
"""


def run(*command, **options):
    """Returns the output of a command that must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout[-4000:]}\n{result.stderr[-6000:]}"
    return result.stdout


def until(what, condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)
    return result
