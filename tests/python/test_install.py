import os
import subprocess
from pathlib import Path

import pytest


def test_a_cpp_project_finds_and_links_the_installed_estimator(model, client, tmp_path):
    example = Path(__file__).parents[2] / "examples/cpp"
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    for arguments in (
        ["--install", os.environ["EMPOWER_BUILD"], "--prefix", prefix],
        ["-S", example, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["--build", build],
    ):
        subprocess.run(["cmake", *arguments], check=True, env=os.environ | {"CXX": "g++"})

    state = client.info().observation_low
    printed = subprocess.check_output([build / "score_one", model, *map(str, state)])
    expected = (
        client.empowerment(state),
        client.empowerment_after(state, client.best_actions(state)),
    )
    assert list(map(float, printed.split())) == pytest.approx(list(map(float, expected)), abs=1e-4)
    refused = subprocess.run([build / "score_one", model, "3"], capture_output=True, text=True)
    assert "1 values are not whole states of 2" in refused.stderr
    assert subprocess.check_output([prefix / "bin/empower", "--version"]).startswith(b"0.")
