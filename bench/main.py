"""Measures speed and memory, and prints Markdown tables. Run it on an idle machine."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import endurance
import lockstep
import ratios
import stages
import whole


def in_python(part: str, program: str, folder: Path) -> None:
    """In a process of its own, since the checkout's library clashes with grpc_tools' Protobuf."""
    script = Path(__file__).with_name("in_python.py")
    subprocess.run([sys.executable, script, part, program, folder], check=True)


GROUPS: dict[str, dict[str, Callable[[str, Path], None]]] = {
    "speed": {
        "ratios": ratios.main,
        "reading": partial(stages.at_both_sizes, stages.reading),
        "stages": stages.main,
        "python": partial(in_python, "speed"),
        "actors": whole.actors,
        "demo": whole.demo,
    },
    "endurance": {
        "kills": endurance.kills,
        "overload": endurance.overload,
        "crowd": endurance.crowd,
        "large": endurance.large,
        "soak": endurance.soak,
    },
}
PARTS: dict[str, Callable[[str, Path], None]] = (
    GROUPS["speed"]
    | GROUPS["endurance"]
    | {"lockstep": lockstep.main, "acting": partial(in_python, "acting")}
)

parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
parser.add_argument("program", help=argparse.SUPPRESS)
parser.add_argument(
    "parts",
    nargs="*",
    choices=[*GROUPS, *PARTS],
    metavar="PART",
    help="; ".join(f"{group} is {', '.join(parts)}" for group, parts in GROUPS.items())
    + "; lockstep and acting are in neither (default: speed)",
)
flags = parser.parse_args()
for wanted in flags.parts or ["speed"]:
    for name in GROUPS.get(wanted, [wanted]):
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](flags.program, Path(folder))
