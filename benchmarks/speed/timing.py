"""What a row of the benchmark is, how it is timed, and whether it meets its target."""

import math
import time
import tracemalloc
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

FASTEST = "the fastest peer"
TWICE = ((FASTEST, 2),)
#: A call that costs no more than so many reads of its inputs is at the limit.
READS_AT_THE_LIMIT = 1.5

Task = Callable[[], object]
#: The least ratio to each of some peers.
Targets = tuple[tuple[str, float], ...]


class Timing(NamedTuple):
    """Our `seconds` and the `peers`', our `peak` in bytes, and the time of one `read` of the inputs.

    The peers that are `known` to give another value still count. One that `differs` otherwise fails the run.
    """

    seconds: float
    peers: Mapping[str, float] = {}
    targets: Targets = TWICE
    peak: float | None = None
    read: float | None = None
    known: Collection[str] = ()
    differs: Collection[str] = ()

    @property
    def ratios(self) -> dict[str, float]:
        return {
            peer: took / self.seconds for peer, took in sorted(self.peers.items(), key=lambda pair: pair[1])
        }

    @property
    def margin(self) -> float:
        """The ratio reached over the ratio wanted."""
        reached = self.ratios | {FASTEST: min(self.ratios.values(), default=math.inf)}
        margins = (reached.get(peer, math.inf) / least for peer, least in self.targets)
        return -1 if self.differs else min(margins, default=math.inf)

    @property
    def verdict(self) -> str:
        if self.differs:
            return f"differs from {', '.join(self.differs)}"
        if self.margin >= 1:
            return "met" if math.isfinite(self.margin) else "no peer"
        return "at the limit" if self.read and self.seconds <= READS_AT_THE_LIMIT * self.read else "missed"


class Job(NamedTuple):
    """Nothing is built or run until it is measured."""

    name: str
    scenario: str
    measure: Callable[[], Timing]


def timed(task: Task) -> tuple[float, object]:
    """The best time in a tenth of a second of repeats; of three runs, if they fit in half a second."""
    times = []
    while sum(times) < 0.1 or (len(times) < 3 and sum(times) < 0.5):
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_bytes(task: Task) -> int:
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def race(
    ours: Task,
    peers: Mapping[str, Task],
    targets: Targets = TWICE,
    tolerance: float | None = 1e-7,
    rounds: int = 2,
) -> Timing:
    """All take turns, so that a busy spell slows them alike. Unless `tolerance` is None, each gives numbers."""
    laps = [[timed(task) for task in (ours, *peers.values())] for _ in range(rounds)]
    seconds, *others = np.min([[took for took, _ in lap] for lap in laps], axis=0)
    own, *answers = (answer for _, answer in laps[0])
    differs = [
        peer
        for peer, answer in zip(peers, answers, strict=True)
        if tolerance is not None and not np.allclose(np.ravel(own), np.ravel(answer), rtol=tolerance, atol=0)
    ]
    return Timing(seconds, dict(zip(peers, others, strict=True)), targets, differs=differs)
