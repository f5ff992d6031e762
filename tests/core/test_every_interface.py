"""Every registered metric through every interface: the plain call's number, or the refusal that its record gives."""

import json
import pickle
import re
from types import SimpleNamespace
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.cli import main
from rfmetrics.engine.metric import Metric, metrics_of
from rfmetrics.inference.replicates import score_counts
from rfmetrics.inputs.readers import Selection
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS

TIMES, LEVELS, CLASSES = [0.5, 1.0, 2.0], [0.1, 0.5, 0.9], ["yes", "no"]
CURVES, RISKS, QUANTILES = ["s1", "s2", "s3"], ["r1", "r2", "r3"], ["q1", "q2", "q3"]


def sample(seed, n=160):
    """Fair predictions of every kind. The event is the first level and the rarer, which suits both packages."""
    rng = np.random.default_rng(seed)
    signal, noise = rng.normal(size=(2, n))
    risk, p = signal + noise, (1 / (1 + np.exp(0.8 - signal - noise))).clip(0.01, 0.99)
    amount, guess = rng.poisson(8 * np.exp(signal / 3)) + 1.0, 9 * np.exp(risk / 4)
    return pd.DataFrame(
        {
            "obs": pd.Categorical(np.where(signal > 0.5, *CLASSES), CLASSES, ordered=True),
            "pred": pd.Categorical(np.where(p > 0.5, *CLASSES), CLASSES, ordered=True),
            "yes": p,
            "no": 1 - p,
            "amount": amount,
            "guess": guess,
            **{name: guess * factor for name, factor in zip(QUANTILES, (0.6, 1, 1.5), strict=True)},
            "time": rng.exponential(2 * np.exp(-signal)),
            "status": (rng.random(n) < 0.7).astype(int),
            "risk": risk,
            "months": np.exp(-risk),
            **{name: np.exp(-np.exp(risk / 2) * t / 2) for name, t in zip(CURVES, TIMES, strict=True)},
            "w": rng.integers(1, 4, n).astype(float),
            "sex": rng.choice(["f", "m"], n),
            "fold": rng.integers(2, size=n),
        }
    )


DATA, TRAIN = sample(1), sample(2)
DATA["event"] = DATA.status * (1 + (DATA.index % 3 == 0))
DATA[RISKS] = 0.7 * (1 - DATA[CURVES])
DATA.loc[[3, 77], "time"] = np.nan
TRAINING = ys.Surv(TRAIN.time, TRAIN.status)


class Inputs(NamedTuple):
    """The arguments of a frame form for one kind, and the same on the command line."""

    truth: object
    estimate: object
    columns: list
    command: str
    options: dict = {}  # noqa: RUF012


OUTCOME = "time", "status"
EVENT_COLUMN = Inputs("obs", None, ["yes"], "--truth obs --prob yes --levels yes,no")
PROB = Inputs("obs", None, CLASSES, "--truth obs --prob yes:no --levels yes,no")
DYNAMIC = Inputs(
    OUTCOME,
    None,
    CURVES,
    "--truth time,status --survival s1:s3 --eval-time 0.5,1,2 --censoring train.csv",
    {"eval_time": TIMES, "censoring": TRAINING},
)
KINDS = {
    "class": Inputs("obs", "pred", [], "--truth obs --estimate pred --levels yes,no"),
    "prob": PROB,
    "ordered_prob": PROB,
    "numeric": Inputs("amount", "guess", [], "--truth amount --estimate guess"),
    "quantile": Inputs(
        "amount",
        dict(zip(LEVELS, QUANTILES, strict=True)),
        [],
        "--truth amount --quantiles q1:q3 --quantile-levels 0.1,0.5,0.9",
        {"quantile_levels": LEVELS},
    ),
    "dynamic_survival": DYNAMIC,
    "integrated_survival": DYNAMIC,
    "absolute_risk": Inputs(
        ("time", "event"),
        None,
        RISKS,
        "--truth time,event --absolute-risk r1:r3 --eval-time 0.5,1,2 --cause 1",
        {"eval_time": TIMES, "cause": 1},
    ),
    "static_survival": Inputs(OUTCOME, "months", [], "--truth time,status --pred-time months"),
    "linear_pred_survival": Inputs(OUTCOME, "risk", [], "--truth time,status --linear-pred risk"),
    "risk_survival": Inputs(OUTCOME, "risk", [], "--truth time,status --risk risk"),
}


def numbers(result):
    return np.ravel(result[".estimate"] if isinstance(result, pd.DataFrame) else result).astype(float)


def outcomes(data, truth):
    return data[list(truth) if isinstance(truth, tuple) else truth]


class Subject(NamedTuple):
    """A registered metric. A fairness metric is the one that its function makes for a column."""

    registered: Metric

    @property
    def function(self):
        return self.registered.function("sex") if self.registered.factory else self.registered.function

    @property
    def record(self):
        return self.function.metrics[0]

    @property
    def inputs(self):
        one_column = self.record.kind.name == "prob" and "event_level" in self.record.options
        return EVENT_COLUMN if one_column else KINDS[self.record.kind.name]

    def call(self, function, data=DATA, **more):
        truth, estimate, columns, _, options = self.inputs
        named = {} if estimate is None else {"estimate": estimate}
        return numbers(function(data, truth, *columns, **named, **options, **more))

    def plain(self, data=DATA, weighted=False):
        """The function that R's user knows, on vectors where it takes them."""
        record, (truth, estimate, columns, _, options) = self.record, self.inputs
        weights = {"case_weights": data.w} if weighted else {}
        if self.registered.factory:
            return self.call(self.function, data, **dict.fromkeys(weights, "w"))
        y = ys.Surv(data.time, data.status) if truth == OUTCOME else outcomes(data, truth)
        if isinstance(estimate, dict):
            predicted = ys.quantile_pred(data[QUANTILES], LEVELS)
        else:
            predicted = data[estimate or (columns if len(columns) > 1 else columns[0])]
        if record.vector:
            return numbers(record.vector(y, predicted, **weights, **options))
        if weighted and record.weights_repeat_rows:  # randomForestSRC's take no weights
            return self.plain(data.loc[data.index.repeat(data.w)].reset_index(drop=True))
        if record.kind.weigh:
            result = record.function(rf.survival_forest(y, predicted, TIMES, TRAINING))
            return numbers(next(x for x in result.values() if isinstance(x, pd.DataFrame)).iloc[:, 1])
        if truth == OUTCOME:
            return numbers(record.function(data.time, data.status, predicted, *weights.values()))
        return numbers(record.function(y, data[CLASSES]))[:1]  # get_pr_auc adds a baseline


class Oracle:
    """A model that predicts the columns of its `X`."""

    classes_, unique_times_ = np.array(CLASSES), TIMES

    def __init__(self, estimate):
        self.estimate = list(estimate.values()) if isinstance(estimate, dict) else estimate
        self._predict_risk_score = estimate == "risk"

    def predict(self, X):
        return X[self.estimate].to_numpy()

    def predict_proba(self, X):
        return X[CLASSES].to_numpy()

    def predict_cif(self, X):
        return np.dstack([X[RISKS], 0.2 * X[RISKS]])

    def predict_survival_function(self, X):
        return np.array([SimpleNamespace(x=TIMES, y=y, a=1, b=0) for y in X[CURVES].to_numpy()])


def command(subject, arguments):
    words = ["score", *arguments.split(), "--metrics", subject.registered.r_name, "--format", "json"]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    if result.exit_code:
        raise rf.InputError(result.stderr)
    return numbers(pd.DataFrame(json.loads(result.stdout)))


def command_on_rows(subject, more=""):
    sensitive = "--sensitive sex" * subject.registered.factory
    return command(subject, f"data.csv {subject.inputs.command} {sensitive} {more}")


def scored(subject, function, **weights):
    """A score for each evaluation time, where the metric has a value for each."""
    truth, estimate, _, _, options = subject.inputs
    y = outcomes(DATA, truth) if truth != OUTCOME else np.rec.fromarrays([DATA.status > 0, DATA.time])
    each = [options]
    if subject.record.kind.name in ("dynamic_survival", "absolute_risk"):
        each = [options | {"eval_time": [time]} for time in TIMES]
    return numbers([rf.scorer(function, **own)(Oracle(estimate), DATA, y, **weights) for own in each])


def as_score(subject, values):
    scores = {"maximize": values, "minimize": -values, "zero": -abs(values), "one": -abs(values - 1)}
    return scores[subject.record.direction]


def by_fold(subject, weighted=False):
    return np.concatenate([subject.plain(rows, weighted) for _, rows in DATA.groupby("fold")])


def in_set(subject):
    return ys.metric_set(subject.function)


def tweak(subject, **options):
    return ys.metric_tweak("tweaked", subject.function, **options)


def sent_to_a_worker(function):
    return pickle.loads(pickle.dumps(function))


def frame_form(subject):
    """randomForestSRC's functions take vectors, and get theirs from a set."""
    return in_set(subject) if subject.record.package == "randomForestSRC" else subject.function


def beside_its_kin(subject):
    """In one set with every other metric of the same columns, whose summaries it shares."""
    others = [Subject(metric) for metric in METRICS.values() if not metric.why_not("number")]
    kin = [other.function for other in others if other.inputs is subject.inputs]
    metrics = ys.metric_set(*kin, tweak(subject))
    return subject.call(lambda *a, **k: metrics(*a, **k).query("`.metric` == 'tweaked'"))


def bootstrap(subject):
    return rf.bootstrap(subject.function, times=50, seed=1)


def with_limits(function):
    def call(*arguments, **options):
        table = function(*arguments, **options)
        assert (table[".lower"] < table[".upper"]).all()
        assert (table[".std_err"] > 0).all()
        return table

    return call


def planned(subject, weights=None):
    metrics, (truth, estimate, columns, _, options) = in_set(subject), subject.inputs
    return metrics.source(DATA, Selection(truth, columns, estimate, weights), None, options).plans()[0]


def two_resamples(subject):
    """What the bootstrap makes of drawing each row `w` times, and of drawing each once."""
    bootstrap(subject)
    plan, counts = planned(subject), np.array([DATA.w, DATA.w**0], np.int64)
    return numbers(score_counts([plan.quiet()], [plan.rows.take(np.arange(len(DATA)))], counts))


def table():
    return pd.crosstab(DATA.pred, DATA.obs)


def weighted(subject):
    return subject.plain(weighted=True)


def repeated(subject):
    return subject.plain(DATA.loc[DATA.index.repeat(DATA.w)].reset_index(drop=True))


class Interface(NamedTuple):
    """`uses` are what it asks of a metric besides a number."""

    got: object
    want: object = Subject.plain
    uses: tuple = ()


INTERFACES = {
    "frame": Interface(lambda s: s.call(frame_form(s) if s.record.formula else in_set(s))),
    "set": Interface(beside_its_kin),
    "set, weighted": Interface(lambda s: s.call(in_set(s), case_weights="w"), weighted),
    "set, pickled": Interface(lambda s: s.call(sent_to_a_worker(in_set(s)))),
    "tweak": Interface(lambda s: s.call(tweak(s))),
    "tweak, weighted": Interface(lambda s: s.call(tweak(s, case_weights="w")), weighted),
    "tweak, weighted beside itself": Interface(
        lambda s: s.call(ys.metric_set(s.function, tweak(s, case_weights="w"))),
        lambda s: np.concatenate([s.plain(), weighted(s)]),
    ),
    "groups": Interface(lambda s: s.call(in_set(s), by="fold"), by_fold),
    "groups, weighted": Interface(
        lambda s: s.call(tweak(s, case_weights="w"), DATA.groupby("fold")), lambda s: by_fold(s, True)
    ),
    "table, set": Interface(lambda s: numbers(in_set(s)(table())), uses=("table",)),
    "table, tweak": Interface(lambda s: numbers(tweak(s)(ys.conf_mat(DATA, "obs", "pred"))), uses=("table",)),
    "table, bootstrap": Interface(
        lambda s: numbers(with_limits(bootstrap(s))(table())), uses=("resampling", "table")
    ),
    "bootstrap": Interface(lambda s: s.call(with_limits(bootstrap(s))), uses=("resampling",)),
    "bootstrap, replicates": Interface(
        two_resamples, lambda s: np.concatenate([repeated(s), s.plain()]), ("resampling",)
    ),
    "bootstrap, groups": Interface(
        lambda s: s.call(with_limits(bootstrap(s)), by="fold"), by_fold, ("resampling",)
    ),
    "bootstrap, importances": Interface(
        lambda s: s.call(
            with_limits(rf.bootstrap(tweak(s, case_weights="w"), 50, seed=1)), weights_are="importance"
        ),
        weighted,
        ("resampling",),
    ),
    "bootstrap, frequencies": Interface(
        lambda s: s.call(with_limits(bootstrap(s)), case_weights="w", weights_are="frequency"),
        repeated,
        ("resampling",),
    ),
    "scorer": Interface(lambda s: scored(s, s.function), lambda s: as_score(s, s.plain())),
    "scorer, weighted": Interface(
        lambda s: scored(s, s.function, sample_weight=DATA.w), lambda s: as_score(s, weighted(s))
    ),
    "scorer, weighted tweak": Interface(
        lambda s: scored(s, tweak(s, case_weights="w")), lambda s: as_score(s, weighted(s))
    ),
    "scorer, pickled tweak": Interface(
        lambda s: scored(s, sent_to_a_worker(tweak(s))), lambda s: as_score(s, s.plain())
    ),
    "command": Interface(command_on_rows),
    "command, weighted groups": Interface(
        lambda s: command_on_rows(s, "--by fold --weights w"), lambda s: by_fold(s, True)
    ),
    "command, intervals": Interface(
        lambda s: command_on_rows(s, "--intervals --times 50 --seed 1"), uses=("resampling",)
    ),
    "command, table": Interface(
        lambda s: command(s, "table.csv --truth-in columns --event yes"), uses=("table",)
    ),
    "dask": Interface(lambda s: s.call(in_set(s), dd.from_pandas(DATA, 3)), uses=("dask",)),
    "dask, weighted groups": Interface(
        lambda s: s.call(tweak(s, case_weights="w"), dd.from_pandas(DATA, 3), by="fold"),
        lambda s: by_fold(s, True),
        ("dask",),
    ),
}


def reason(subject, uses):
    """Why the record, or a request among its `needs`, rules an interface out."""
    if found := next(filter(None, map(subject.record.why_not, ("number", *uses))), None):
        return found
    if "dask" in uses and any(request.needs_rows for request in planned(subject).requests):
        return NEEDS_ALL_ROWS
    return None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interfaces")
    for name, frame in {"data": DATA, "train": TRAIN, "table": table()}.items():
        frame.to_csv(folder / f"{name}.csv")
    return folder


@pytest.mark.filterwarnings("error::rfmetrics.MetricWarning")
@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize("name", METRICS)
def test_the_same_number_or_the_records_reason(name, interface, folder, monkeypatch):
    monkeypatch.chdir(folder)
    subject, (got, want, uses) = Subject(METRICS[name]), INTERFACES[interface]
    if why := reason(subject, uses):
        with pytest.raises(rf.InputError, match=re.escape(why)):
            got(subject)
    else:
        expected = want(subject)
        assert len(expected)
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(got(subject), expected, rtol=1e-11)


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.factory])
def test_a_fairness_function_says_that_it_needs_its_column(name):
    with pytest.raises(rf.InputError, match=rf"as in {name}\('sex'\)"):
        metrics_of(METRICS[name].function, "metric")
