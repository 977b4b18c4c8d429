import csv
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

STORED = Path(__file__).parents[1] / "fixtures/v1"


@pytest.mark.parametrize("axis", ["updates", "env_steps"])
def test_tensorboard_reads_the_curves_of_a_run(tmp_path, axis):
    command = [sys.executable, "-m", "empower.curves", STORED, "--follow", "--axis", axis]
    subprocess.run([*command, "--logdir", tmp_path], check=True, timeout=60)
    events = EventAccumulator(str(tmp_path), {"tensors": 0}, purge_orphaned_data=False).Reload()
    rows = list(csv.DictReader((STORED / "metrics.csv").read_text().splitlines()))
    for tag in ("charts/success", "losses/critic_loss"):
        cells = [(int(row[axis]), row[tag.split("/")[1]]) for row in rows]
        expected = [(step, pytest.approx(float(text))) for step, text in cells if text]
        assert expected
        assert [
            (e.step, float(make_ndarray(e.tensor_proto))) for e in events.Tensors(tag)
        ] == expected
