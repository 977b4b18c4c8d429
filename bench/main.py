"""Measures speed and memory, and prints Markdown tables. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import endurance
import lockstep
import ratios
import stages
import whole

GROUPS = {
    "speed": {
        "ratios": ratios.main,
        "stages": stages.main,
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
PARTS = GROUPS["speed"] | GROUPS["endurance"] | {"lockstep": lockstep.main}

parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
parser.add_argument("program", help=argparse.SUPPRESS)
parser.add_argument(
    "parts",
    nargs="*",
    choices=[*GROUPS, *PARTS],
    metavar="PART",
    help="; ".join(f"{group} is {', '.join(parts)}" for group, parts in GROUPS.items())
    + "; lockstep is in neither (default: speed)",
)
flags = parser.parse_args()
for wanted in flags.parts or ["speed"]:
    for name in GROUPS.get(wanted, [wanted]):
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](flags.program, Path(folder))
