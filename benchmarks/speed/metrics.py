"""Each registered metric against the peers that have it, once their values agree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.speed.ours import digest, numbers_in, our_call
from benchmarks.speed.plan import Case, plan
from benchmarks.speed.python_peers import python_peers
from benchmarks.speed.r_peer import RPeer
from benchmarks.speed.samples import sample_of
from benchmarks.speed.timing import Job, Timing, peak_bytes, timed

# R's are in docs/ledger.md; polars-ds's MCC disagrees with every other peer.
KNOWN_TO_DIFFER = {("R", "get_auc"), ("R", "get_imbalanced_performance"), ("polars-ds", "mcc")}


def arrays_in(x: object) -> list[np.ndarray]:
    """The numbers and the codes of an argument."""
    if isinstance(x, pl.DataFrame):
        return [column.to_physical().to_numpy() for column in x]
    if isinstance(x, pd.DataFrame):
        return [array for _, column in x.items() for array in arrays_in(column.values)]
    x = x.codes if isinstance(x, pd.Categorical) else x
    return [x] if isinstance(x, np.ndarray) and x.dtype.kind in "iuf" else []


def one_read(task: partial) -> float | None:
    """How long NumPy takes to sum each array of numbers among the inputs, and to find the largest of the codes."""
    inputs = [array for x in (*task.args, *task.keywords.values()) for array in arrays_in(x)]
    return timed(lambda: [x.sum() if x.dtype.kind == "f" else x.max() for x in inputs])[0] if inputs else None


def measure(case: Case, r: RPeer) -> Timing:
    sample = sample_of(case.scenario)
    task = our_call(case.name, sample)
    seconds, result = timed(task)
    answers = {}
    for peer in python_peers(case.name, sample):
        took, theirs = timed(peer.task)
        answers[peer.name] = took, digest(np.ravel(peer.convert(theirs)))
    if case.with_r and r.available and (answer := r.time(case.name, sample)):
        answers["R"] = answer
    ours, tolerance = digest(numbers_in(result)), 1e-4 if case.scenario.float32 else 1e-7
    other = [peer for peer, (_, theirs) in answers.items() if not np.allclose(ours, theirs, tolerance, 0)]
    known = [peer for peer in other if (peer, case.name) in KNOWN_TO_DIFFER]
    return Timing(
        min(seconds, timed(task)[0]) if seconds < 0.1 else seconds,
        {peer: took for peer, (took, _) in answers.items()},
        case.targets,
        peak_bytes(task),
        one_read(task),
        known,
        [peer for peer in other if peer not in known],
    )


def jobs(r: RPeer, quick: bool) -> Iterator[Job]:
    return (Job(case.name, str(case.scenario), partial(measure, case, r)) for case in plan(quick))
