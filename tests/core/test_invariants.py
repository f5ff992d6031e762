"""What holds for every class, probability and numeric metric in the registry."""

import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from tests.core.support import assert_same, estimates, small_blocks

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

KINDS = ("class", "prob", "ordered_prob", "numeric")
SCALAR = [metric for metric in METRICS.values() if metric.kind.name in KINDS and metric.formula]
AVERAGES = ("macro", "macro_weighted", "micro")


def predictions(classes, length=90):
    """Tied, unequal classes; every number is exact in float32."""
    rng = np.random.default_rng(classes)
    frame = pd.DataFrame({"g": rng.choice(["x", "Y", "z"], length), "w": rng.integers(0, 4, length)})
    if not classes:
        truth = rng.integers(1, 12, length) * 1.0
        return frame.assign(truth=truth, estimate=truth + rng.integers(-3, 9, length) / 4)
    levels = list("dcbafe"[:classes])
    codes = np.minimum(rng.integers(0, classes + 1, length), classes - 1)
    votes = np.array([rng.multinomial(16, 0.8 / classes + 0.2 * np.eye(classes)[code]) for code in codes])
    frame["truth"], frame["estimate"] = (
        pd.Categorical.from_codes(column, levels, ordered=True) for column in (codes, votes.argmax(axis=1))
    )
    return frame.assign(**dict(zip(levels, votes.T / 16, strict=True)))


def with_gaps(frame):
    frame, rng = frame.copy(), np.random.default_rng(0)
    frame.loc[rng.random(len(frame)) < 0.05, "truth"] = np.nan
    frame.loc[rng.random(len(frame)) < 0.05, frame.columns[3:]] = np.nan
    return frame


class Subject:
    """A metric with its options, and data that suits it."""

    def __init__(self, metric, classes, **options):
        self.metric, self.options, self.frame = metric, options, FRAMES[classes]
        self.id = "-".join(map(str, [metric.name, classes, *options.values()]))
        self.columns = ["estimate"]
        if metric.kind.takes_columns:
            one_column = classes == 2 and "event_level" in metric.options
            self.columns = list(self.frame.columns[4:][: 1 if one_column else None])

    def table(self, frame, **more):
        function = self.metric.function if self.metric.vector else ys.metric_set(self.metric.function)
        return function(frame, "truth", *self.columns, **self.options, **more)

    def score(self, frame, **more):
        return estimates(self.table(frame, **more))

    def vectors(self, frame):
        return frame["truth"], frame[self.columns if len(self.columns) > 1 else self.columns[0]]

    def of_vectors(self, truth, estimate, **more):
        function = self.metric.vector or self.metric.function
        return np.ravel(function(truth, estimate, **self.options, **more))[:1]


def subjects(metric):
    if metric.kind.name == "numeric":
        return [Subject(metric, 0)]
    if metric.two_classes:
        return [Subject(metric, 2)]
    if "estimator" not in metric.options:
        return [Subject(metric, 2), Subject(metric, 5)]
    averages = AVERAGES if metric.kind.name == "class" else AVERAGES[:2]
    return [Subject(metric, 2), *(Subject(metric, 5, estimator=name) for name in averages)]


FRAMES = {classes: predictions(classes) for classes in (0, 2, 5)}
HAND_TILL = Subject(METRICS["roc_auc"], 5)  # weights change its default estimator
WEIGHABLE = [subject for metric in SCALAR for subject in subjects(metric)]
WEIGHABLE.append(Subject(METRICS["kap"], 5, weighting="quadratic"))
SUBJECTS = [*WEIGHABLE, HAND_TILL]


def each(chosen, where=lambda metric: True):
    return pytest.mark.parametrize("subject", [s for s in chosen if where(s.metric)], ids=lambda s: s.id)


def weightings(subject):
    return [None] if subject is HAND_TILL else [None, "w"]


def test_the_registry_holds_every_vector_form():
    assert {name for name in ys.__all__ + rf.__all__ if name.endswith("_vec")} == {
        f"{metric.name}_vec" for metric in METRICS.values() if metric.vector
    }
    assert {"get_auc", "accuracy", "rmse", "ranked_prob_score"} <= {metric.name for metric in SCALAR}


@each(SUBJECTS)
def test_the_frame_form_equals_the_vector_form_and_lies_in_range(subject):
    (value,) = subject.score(subject.frame)
    assert_same(subject.of_vectors(*subject.vectors(subject.frame)), [value])
    assert subject.metric.range[0] <= value <= subject.metric.range[1]
    if subject.metric.vector and subject is not HAND_TILL:
        weighted = subject.of_vectors(*subject.vectors(subject.frame), case_weights=subject.frame["w"])
        assert_same(weighted, subject.score(subject.frame, case_weights="w"))


@each(SUBJECTS, lambda metric: not metric.ordered_rows)
def test_row_order_does_not_matter(subject):
    shuffled = subject.frame.sample(frac=1, random_state=1)
    for weights in weightings(subject):
        assert_same(
            subject.score(shuffled, case_weights=weights), subject.score(subject.frame, case_weights=weights)
        )


@each(SUBJECTS)
def test_groups_equal_one_group_at_a_time_in_blocks_too(subject):
    frame = with_gaps(subject.frame)
    for weights in weightings(subject):
        alone = [subject.score(part, case_weights=weights)[0] for _, part in frame.groupby("g")]
        assert_same(subject.score(frame, by="g", case_weights=weights), alone)
        with small_blocks(16):
            assert_same(subject.score(frame, by="g", case_weights=weights), alone)


@each(SUBJECTS, lambda metric: not metric.ordered_rows)
def test_groups_of_a_few_rows_are_undefined_where_they_are_alone(subject):
    frame = subject.frame[:18].assign(g=np.repeat([0, 1, 2, 3, 4, 5], [1, 1, 2, 3, 4, 7]))
    if subject.metric.name == "get_pr_auc":  # its positive class comes from all groups together
        subject = Subject(subject.metric, 2, event_level="first")
    alone = [subject.score(part)[0] for _, part in frame.groupby("g")]
    assert_same(subject.score(frame, by="g"), alone)


@each(SUBJECTS)
def test_threads_do_not_change_a_bit(subject):
    def in_blocks(threads):
        with small_blocks(5, threads):
            return subject.score(subject.frame, case_weights=weightings(subject)[-1]).tobytes()

    assert in_blocks(1) == in_blocks(3)


@each(WEIGHABLE, lambda metric: metric.weights_repeat_rows)
def test_whole_weights_equal_repeated_rows(subject):
    repeated = subject.frame.loc[subject.frame.index.repeat(subject.frame["w"])]
    assert_same(subject.score(subject.frame, case_weights="w"), subject.score(repeated))


@each(SUBJECTS, lambda metric: "na_rm" in metric.options)
def test_incomplete_rows_are_dropped_or_make_the_result_na(subject):
    frame = with_gaps(subject.frame)
    assert_same(subject.score(frame), subject.score(frame.dropna()))
    assert_same(subject.score(frame, na_rm=False), [rf.NA])
    if subject is not HAND_TILL:
        frame = subject.frame.assign(w=subject.frame["w"].mask(subject.frame.index % 7 == 0))
        assert_same(subject.score(frame, case_weights="w"), subject.score(frame.dropna(), case_weights="w"))


def as_polars(frame):
    levels = getattr(frame["truth"].dtype, "categories", None)
    enums = {} if levels is None else dict.fromkeys(["truth", "estimate"], pl.Enum(list(levels)))
    return pl.from_pandas(frame).cast(enums)


def in_chunks(frame):
    table = pa.Table.from_pandas(frame)
    return pa.concat_tables([table[:40], table[40:]])


LIBRARIES = {
    "float32": lambda frame: frame.astype(dict.fromkeys(frame.select_dtypes("number"), "float32")),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": as_polars,
    "arrow": in_chunks,
}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("classes", FRAMES)
def test_every_kind_of_frame_gives_the_same(classes, library):
    frame = with_gaps(FRAMES[classes])
    converted = LIBRARIES[library](frame)
    for subject in (subject for subject in WEIGHABLE if subject.frame is FRAMES[classes]):
        ours, theirs = (subject.table(data, by="g", case_weights="w") for data in (converted, frame))
        assert isinstance(ours, pl.DataFrame if library == "polars" else pd.DataFrame)
        assert_same(estimates(ours), estimates(theirs))
        assert list(ours["g"]) == ["Y", "x", "z"]


def read_only(values, **layout):
    array = np.array(values, **layout)
    array.flags.writeable = False
    return array


@each(SUBJECTS)
def test_every_kind_of_vector_gives_the_same_and_is_left_as_it_was(subject):
    truth, estimate = subject.vectors(subject.frame)
    expected, more = subject.of_vectors(truth, estimate), {}
    if subject.metric.kind.name != "numeric":
        truth = truth.cat.codes + 3
        estimate = estimate.cat.codes + 3 if subject.metric.kind.name == "class" else estimate
        more = {"event_level": "first"} if "event_level" in subject.metric.options else {}
    truth, estimate = truth.to_numpy(), estimate.to_numpy()
    vector = estimate.ndim == 1
    pairs = [
        (truth.tolist(), estimate.tolist()),
        (read_only(truth, dtype="int64"), read_only(estimate, dtype="float64", order="C")),
        (read_only(truth, dtype="uint8"), read_only(estimate, dtype="float32", order="F")),
        (truth.astype(object), estimate.repeat(2, axis=0).astype(">f8")[::2]),
        (pd.Series(truth, dtype="Int16"), pd.DataFrame(estimate).astype("Float64")),
        (pl.Series(truth), pl.Series(estimate) if vector else pl.DataFrame(estimate, list(subject.columns))),
        (pa.array(truth), pa.array(estimate) if vector else estimate),
    ]
    by_name = subject.metric.name in ("get_brier_error", "get_logloss")
    for pair in pairs:
        if by_name and isinstance(pair[1], pl.DataFrame):
            pair[1].columns = [str(code + 3) for code in range(pair[1].width)]
        assert_same(subject.of_vectors(*pair, **more), expected)
    with small_blocks(16):
        assert_same(subject.of_vectors(*pairs[1], **more), expected)


@pytest.mark.parametrize("classes", FRAMES)
@pytest.mark.parametrize("by", [None, "g"])
def test_a_set_equals_its_members_after_pickling_too(classes, by):
    frame = with_gaps(FRAMES[classes])
    members = [Subject(m, classes) for m in SCALAR if (m.kind.name == "numeric") == (classes == 0)]
    members = [s for s in members if (len(s.columns) == 1 if classes == 2 else not s.metric.two_classes)]
    members.sort(key=lambda subject: subject.metric.kind.rank)
    together = pickle.loads(pickle.dumps(ys.metric_set(*(subject.metric.function for subject in members))))
    columns = members[-1].columns if classes else []
    pd.testing.assert_frame_equal(
        together(frame, "truth", *columns, estimate="estimate", by=by),
        pd.concat([subject.table(frame, by=by) for subject in members], ignore_index=True),
        check_exact=True,
    )


@pytest.mark.parametrize("metric", SCALAR, ids=lambda metric: metric.name)
def test_a_misspelt_option_is_a_type_error(metric):
    subject = subjects(metric)[0]
    with pytest.raises(TypeError, match="narm"):
        subject.table(subject.frame, narm=True)
    with pytest.raises(TypeError, match="narm"):
        subject.of_vectors(*subject.vectors(subject.frame), narm=True)


@pytest.mark.parametrize("metric", [m for m in SCALAR if m.vector], ids=lambda metric: metric.name)
def test_both_forms_pickle_and_take_the_same_keyword_only_options(metric):
    def options(function):
        parameters = inspect.signature(function).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}

    assert options(metric.function) == options(metric.vector) | {"by": None}
    assert options(metric.vector) == {**metric.options, "case_weights": None}
    for function in metric.function, metric.vector:
        assert pickle.loads(pickle.dumps(function)) is function
