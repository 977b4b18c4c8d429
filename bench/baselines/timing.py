import statistics
import time
from collections.abc import Callable


def seconds_for(call: Callable[[], object], budget: float = 3) -> float:
    """The median time of a call, after one to warm up."""
    call()
    times: list[float] = []
    while sum(times) < budget or len(times) < 3:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
