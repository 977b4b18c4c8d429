"""Timers that the parts of the benchmark share."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float  # The peak of the largest process.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def cost_of(*command: object) -> Cost:
    # Through a fresh, small parent, since a child's peak starts from that of its parent.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True);"
        "use = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(use.ru_utime + use.ru_stime, use.ru_maxrss)"
    )
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-Sc", parent, *map(str, command)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    output, _, last = result.stdout.rstrip().rpartition("\n")
    cpu_seconds, kibibytes = map(float, last.split())
    return Cost(seconds, cpu_seconds, kibibytes / 1024, output)


def in_process(program: str, pattern: str) -> dict[str, Any]:
    """The medians of the matching C++ benchmarks, whose repetitions are interleaved."""
    flags = ["format=json", "repetitions=5", "enable_random_interleaving=true", "min_time=0.4s"]
    flags.append(f"filter={pattern}")
    output = subprocess.check_output([f"{program}_bench", *(f"--benchmark_{f}" for f in flags)])
    medians = (b for b in json.loads(output)["benchmarks"] if b.get("aggregate_name") == "median")
    return {b["run_name"].removesuffix("/real_time"): b for b in medians}


def latencies(call: Callable[[], object], budget: float = 2) -> tuple[float, float]:
    """The median and the 99th percentile, in seconds."""
    call()
    times: list[float] = []
    end = time.perf_counter() + budget
    while (start := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), float(np.percentile(times, 99))


def row(*cells: object) -> None:
    """Prints a line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))
