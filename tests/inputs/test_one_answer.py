"""Whatever way a data set comes in, it gets the answer of the definitions, or a refusal where a guess was needed."""

import contextlib

import dask
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from tests.core.support import small_blocks
from tests.inputs.routes import ROUTES, Job, Sample

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

NAMINGS = ["{}", ".pred_{}", "p_{}", None]
ROW_ORDERS = {
    "shuffled": lambda sample, rng: rng.permutation(len(sample.truth)),
    "by class": lambda sample, rng: np.argsort(sample.truth, kind="stable"),
    "by group": lambda sample, rng: np.argsort(-sample.group, kind="stable"),
}


def columns_and_options(sample, arrival, naming, rng):
    """The score columns as a user of this route would give them, and whether a refusal is in order."""
    labels = sample.labels
    codes = list(range(len(labels)))
    if len(labels) == 2 and (arrival in ("factor", "either") or rng.random() < 0.5):
        settles = naming in NAMINGS[:2] and sample.kind != "codes"
        options = {} if settles or arrival == "factor" else {"event_level": labels[0]}
        return {(naming or "score").format(labels[0]): 0}, options, False
    options = {"event_level": labels[0]} if len(labels) == 2 else {}
    if naming is None:  # such columns are in the factor's order or, if there never was one, in sorted order
        never_a_factor = arrival == "plain" or (arrival == "text" and sample.kind not in ("text", "dates"))
        codes = sorted(codes, key=labels.__getitem__) if never_a_factor else codes
        return dict(zip("qrst", codes, strict=False)), options, arrival != "factor" and not never_a_factor
    shuffled = rng.permutation(codes).tolist() if rng.random() < 0.6 else codes
    may_be_refused = shuffled != codes and arrival in ("factor", "either")
    return {naming.format(labels[code]): code for code in shuffled}, options, may_be_refused


@pytest.mark.parametrize("name", ROUTES)
@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), small=st.booleans())
def test_every_way_in_gives_one_answer(name, tmp_path_factory, seed, small):
    route, rng = ROUTES[name], np.random.default_rng(seed)
    sample = Sample.drawn(rng, rng.choice(route.kinds))
    expected = sample.expected()
    sample = sample.take(ROW_ORDERS[rng.choice(list(ROW_ORDERS))](sample, rng))
    columns, options, may_be_refused = columns_and_options(
        sample, route.arrival, NAMINGS[rng.integers(4)], rng
    )
    job = Job(sample, columns, options, rng, tmp_path_factory.mktemp("route"))
    with (
        small_blocks(8, threads=2) if small else contextlib.nullcontext(),
        dask.config.set(scheduler="threads" if "join" in name else "synchronous"),
        contextlib.suppress(*[rf.InputError] * may_be_refused),
    ):
        np.testing.assert_allclose(route.score(job), expected, rtol=1e-12)
