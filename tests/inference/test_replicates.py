"""However a replicate is computed, it is the plain call on the resampled frame."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.engine.sets import MetricSet
from rfmetrics.inference.designs import Cells, Units
from rfmetrics.inference.frequencies import Cases
from rfmetrics.inference.replicates import score_counts
from rfmetrics.inference.reweighted import Reweighted
from rfmetrics.inference.samples import samples_of
from rfmetrics.inputs.readers import Selection
from rfmetrics.summaries.moments import MOMENTS, TRUTH_MOMENTS
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Rows

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")


def worst_error(truth, estimate, case_weights=None):
    return np.sort(np.abs(truth - estimate))[-3:].sum()


def hits(truth, estimate, estimator=None, case_weights=None):
    return float(((truth == estimate) & (truth.codes == 0)).sum())


FUNCTIONS = {
    name: metric.function for name, metric in METRICS.items() if metric.formula and not metric.ordered_rows
} | {
    "own": ys.new_numeric_metric(worst_error, "minimize"),
    "own per class": rf.per_class(ys.new_class_metric(hits, "maximize")),
    "tweak": ys.metric_tweak("f2", ys.f_meas, beta=2),
    "weighted kappa": ys.metric_tweak("kap2", ys.kap, weighting="quadratic"),
    "summed": ys.metric_tweak("total", ys.mn_log_loss, sum=True),
    "fairness": ys.equalized_odds("sex"),
    "own fairness": ys.new_groupwise_metric(ys.accuracy, "least", lambda x: x[".estimate"].min())("sex"),
    "fairness per class": rf.per_class(ys.demographic_parity("sex")),
    "per class": rf.per_class(ys.metric_set(ys.sens, ys.f_meas)),
    "areas per class": rf.per_class(ys.metric_set(ys.roc_aunp, ys.pr_auc)),
}


def assert_replicates_are_plain_calls(function, frame, columns, options, weights, counts):
    metrics, options = MetricSet(function.metrics), dict(options)
    estimate = options.pop("estimate", None)
    source = metrics.source(frame, Selection(columns[0], columns[1:], estimate, weights), None, options)
    calls = [plan.quiet() for plan in source.plans()]
    bases = [call.rows.take(np.arange(len(frame))) for call in calls]
    resamples = [frame.iloc[np.arange(len(frame)).repeat(line.astype(int))] for line in counts]
    expected = [
        metrics(rows, *columns, estimate=estimate, case_weights=weights, **options)[".estimate"]
        for rows in resamples
    ]
    np.testing.assert_allclose(score_counts(calls, bases, counts), expected, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(score_counts(calls, bases, counts[:1]), expected[:1], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("classes", "tied", "gaps", "weights"),
    [(2, False, False, None), (3, True, True, None), (2, True, True, "w"), (5, False, False, "w")],
)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_metric(name, classes, tied, gaps, weights, predictions, arguments):
    function = FUNCTIONS[name]
    classes = 2 if function.metrics[0].two_classes else classes
    columns, options = arguments(function.metrics[0].kind.name, classes)
    if name == "get_pr_auc":  # the rarer class is the event unless told
        options = {"event_level": "first"}
    if name in ("roc_aunp", "roc_aunu"):
        columns, options = arguments("ordered_prob", classes)
    frame = predictions(60, classes, tied=tied, gaps=gaps)
    counts = Units(np.array([60])).draw(np.random.default_rng(1), 3)
    assert_replicates_are_plain_calls(function, frame, columns, options, weights, counts)


@given(
    rows=st.integers(2, 9),
    classes=st.integers(2, 3),
    seed=st.integers(0, 999),
    flags=st.tuples(st.booleans(), st.booleans(), st.sampled_from([None, "w"])),
)
def test_resamples_that_lack_classes_or_steps(predictions, arguments, rows, classes, seed, flags):
    frame = predictions(rows, classes, seed, *flags[:2])
    counts = Units(np.array([rows])).draw(np.random.default_rng(seed), 4)
    function = ys.metric_set(ys.sens, ys.mcc, ys.roc_auc, ys.pr_auc, ys.average_precision, rf.get_auc)
    columns, _ = arguments("prob", classes)
    assert_replicates_are_plain_calls(function, frame, columns, {"estimate": "pred"}, flags[2], counts)


def test_a_ranking_longer_than_a_block(predictions):
    frame = predictions(70_000).assign(a=lambda x: x.a.round(5))
    counts = Units(np.array([len(frame)])).draw(np.random.default_rng(1), 2)
    function = ys.metric_set(ys.roc_auc, ys.pr_auc, ys.brier_class)
    assert_replicates_are_plain_calls(function, frame, ("obs", "a"), {}, None, counts)


def sample_of(function, frame, weights=None, strata=None, clusters=None):
    metrics = MetricSet(function.metrics)
    source = metrics.source(frame, Selection("obs", (), "pred", weights), None, {})
    cases = Cases([plan.quiet() for plan in source.plans()])
    return cases.plans, next(samples_of(cases, source, strata, clusters))


@pytest.mark.parametrize(
    ("function", "weights", "strata"),
    [(ys.kap, None, None), (ys.kap, "w", "fold"), (ys.equal_opportunity("sex"), None, "obs")],
)
def test_equal_rows_collapse_into_cells_that_lose_nothing(function, weights, strata, predictions):
    frame = predictions(3000, 3, gaps=True)
    calls, sample = sample_of(function, frame, weights, strata)
    assert isinstance(sample.design, Cells)
    assert sample.design.rows == len(frame)
    expected = function(frame, "obs", estimate="pred", case_weights=weights)[".estimate"]
    assert score_counts(calls, sample.rows, sample.design.sizes[None])[0] == pytest.approx(expected)


@pytest.mark.parametrize("rows", [20, 2000])
def test_strata_keep_their_sizes(rows, predictions):
    frame = predictions(rows, 3)
    _, sample = sample_of(ys.accuracy, frame, strata="obs")
    counts = sample.design.draw(np.random.default_rng(0), 50)
    assert (counts @ np.eye(3)[sample.rows[0].truth] == np.bincount(frame.obs.cat.codes)).all()
    assert len(np.unique(counts, axis=0)) > 40


@given(sizes=st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=4), min_size=1, max_size=4))
def test_draws_have_the_mean_and_variance_of_resampled_rows(sizes):
    cells, totals = np.concatenate(sizes), np.array([sum(stratum) for stratum in sizes])
    strata = np.arange(len(sizes)).repeat([len(stratum) for stratum in sizes])
    random = np.random.default_rng(0)
    by_row = np.add.reduceat(Units(totals).draw(random, 5000), cells.cumsum() - cells, axis=1)
    for counts in by_row, Cells(cells, strata).draw(random, 5000):
        assert counts.mean(axis=0) == pytest.approx(cells, abs=0.15)
        assert counts.var(axis=0) == pytest.approx(cells * (1 - cells / totals[strata]), rel=0.15)


@pytest.mark.parametrize("outlier", [0, 1e9, np.nan])
@pytest.mark.parametrize("request_", [MOMENTS, TRUTH_MOMENTS], ids=["paired", "truth"])
def test_resampled_moments_are_those_of_the_weighted_rows(request_, outlier):
    random = np.random.default_rng(1)
    truth, estimate = 1e6 + random.normal(size=(2, 40))
    truth[0] += outlier
    counts = random.multinomial(39, np.full(39, 1 / 39), 5)
    rows = Reweighted(Rows(truth, estimate, random.random(40)), np.column_stack([np.zeros(5), counts]))
    (found,), (expected,) = summarise(rows, [request_]), summarise(rows.written_out, [request_])
    for part in (
        lambda m: m.variance,
        lambda m: m.products,
        lambda m: m.truth.gap(m.estimate),
        lambda m: m.count,
    ):
        np.testing.assert_allclose(part(found), part(expected), 1e-9)
