"""The peers' calls, each on its own preferred input type, which is built outside the timing."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import lifelines.utils
import numpy as np
import polars as pl
import polars_ds as pds
import rapidstats.metrics as rapid
import scors
import sklearn.metrics as sk
import sksurv.metrics
import sksurv.util

from benchmarks.speed.ours import numbers_in
from benchmarks.speed.samples import EVAL_TIMES, Sample
from benchmarks.speed.timing import Task
from rfmetrics.catalog import METRICS

SAME_AS = {
    "get_brier_survival": "brier_survival",
    "get_auct_survival": "roc_auc_survival",
    "sensitivity": "sens",
    "recall": "sens",
    "specificity": "spec",
    "ppv": "precision",
}
RAPID_RATES = {
    "accuracy": "acc", "bal_accuracy": "balanced_accuracy", "detection_prevalence": "ppr", "f_meas": "fbeta",
    "fall_out": "fpr", "j_index": "informedness", "markedness": "markedness", "mcc": "mcc", "miss_rate": "fnr",
    "npv": "npv", "precision": "precision", "sens": "tpr", "spec": "tnr",
}  # fmt: skip
CELLS = "tp", "fp", "fn", "tn"


class Peer(NamedTuple):
    """`convert` puts the result on our scale, after the timing."""

    name: str
    task: Task
    convert: Callable[[object], object] = numbers_in


def python_peers(name: str, sample: Sample) -> Iterator[Peer]:
    """With missing values, a peer's time includes dropping those rows in its own library."""
    for peer in _peers(name, sample):
        if sample.scenario.missing:
            peer = peer._replace(task=partial(_after, _dropping(name, sample, peer.name), peer.task))
        yield peer


def _after(first: Task, second: Task) -> object:
    first()
    return second()


def _dropping(name: str, sample: Sample, peer: str) -> Task:
    columns = {"numeric": ("y", "e"), "class": ("truth", "predicted")}.get(
        METRICS[name].kind.name, ("truth", "score")
    )
    truth, estimate = (getattr(sample, column) for column in columns)
    if peer in ("polars-ds", "rapidstats"):
        return (
            pl.DataFrame([truth, estimate]).with_columns(pl.when(~sample.lacking).then(pl.nth(1))).drop_nulls
        )
    known = ~sample.lacking
    return lambda: (truth[known], estimate[known])


def _peers(name: str, sample: Sample) -> Iterator[Peer]:
    name, scenario = SAME_AS.get(name, name), sample.scenario
    if "surviv" in name or name == "get_cindex":
        yield from _survival(name, sample)
        return
    if not scenario.groups:
        yield from _scikit_learn(name, sample)
    if scenario.labels != "string":  # the others take none
        if not scenario.weights:
            yield from _polars_ds(name, sample)
        if not scenario.groups and scenario.classes == 2:
            yield from _rapidstats(name, sample)
            if name in ("roc_auc", "average_precision"):
                arrays = sample.complete("truth") == 1, sample.complete("score"), sample.complete("w")
                yield Peer("scors", partial(getattr(scors, name), *arrays))


def _scikit_learn(name: str, sample: Sample) -> Iterator[Peer]:
    binary, text = sample.scenario.classes == 2, sample.scenario.labels == "string"
    event = {"pos_label": sample.levels[1] if text else 1}
    averaged = event if binary else {"average": "macro"}
    scores = "score" if binary else "prob"
    calls = {
        "accuracy": (sk.accuracy_score, "predicted", {}),
        "kap": (sk.cohen_kappa_score, "predicted", {}),
        "mcc": (sk.matthews_corrcoef, "predicted", {}),
        "sens": (sk.recall_score, "predicted", averaged),
        "precision": (sk.precision_score, "predicted", averaged),
        "f_meas": (sk.f1_score, "predicted", averaged),
        "conf_mat": (sk.confusion_matrix, "predicted", {}),
        "roc_auc": (sk.roc_auc_score, scores, {} if binary else {"multi_class": "ovo"}),
        "mn_log_loss": (sk.log_loss, scores, {}),
        "get_logloss": (sk.log_loss, "prob", {}),
        "brier_class": (sk.brier_score_loss, scores, event if binary else {"scale_by_half": True}),
        "mae": (sk.mean_absolute_error, "e", {}),
        "mse": (sk.mean_squared_error, "e", {}),
        "rmse": (sk.root_mean_squared_error, "e", {}),
        "rsq_trad": (sk.r2_score, "e", {}),
        "mape": (sk.mean_absolute_percentage_error, "e", {}, lambda share: 100 * share),
    }
    calls["get_auc"] = calls["roc_auc"]
    if binary:
        calls |= {
            "bal_accuracy": (sk.balanced_accuracy_score, "predicted", {}),
            "j_index": (sk.balanced_accuracy_score, "predicted", {"adjusted": True}),
            "spec": (sk.recall_score, "predicted", {"pos_label": sample.levels[0] if text else 0}),
            "average_precision": (sk.average_precision_score, scores, event),
            "pr_curve": (sk.precision_recall_curve, scores, event, np.concatenate),
            "roc_curve": (
                sk.roc_curve,
                scores,
                event | {"drop_intermediate": False},
                lambda c: np.r_[1, 1 - c[0], *c[1:]],
            ),
        }
    else:
        calls["roc_aunu"] = sk.roc_auc_score, scores, {"multi_class": "ovr"}
    if name in calls:
        function, estimate, options, *convert = calls[name]
        inputs = [sample.complete("y" if estimate == "e" else "truth"), sample.complete(estimate)]
        if text:
            inputs = [np.array(sample.levels)[x] if x.dtype.kind == "i" else x for x in inputs]
        yield Peer(
            "scikit-learn",
            partial(function, *inputs, sample_weight=sample.complete("w"), **options),
            *convert,
        )


def _polars_ds(name: str, sample: Sample) -> Iterator[Peer]:
    queries = {
        "mae": pds.query_l1("y", "e"),
        "mse": pds.query_l2("y", "e"),
        "rmse": pds.query_l2("y", "e").sqrt(),
        "rsq_trad": pds.query_r2("y", "e"),
        "mape": 100 * pds.query_mape("y", "e"),
        "smape": 200 * pds.query_smape("y", "e"),
        "mase": pds.query_mase("y", "e", "y"),
        "huber_loss": pds.query_hubor_loss("y", "e", 1.0),
    }
    if sample.scenario.classes == 2:
        rates = pds.query_confusion_matrix("truth", "score", all_metrics=True).struct
        queries |= {
            ours: rates.field({"fbeta": "f1"}.get(rate, rate))
            for ours, rate in RAPID_RATES.items()
            if rate != "ppr"
        }
        queries |= {
            "roc_auc": pds.query_roc_auc("truth", "score"),
            "average_precision": pds.query_binary_metrics("truth", "score").struct.field("avg_precision"),
            "mn_log_loss": pds.query_log_loss("truth", "score"),
            "brier_class": pds.query_l2("truth", "score"),
            "mcc": pds.query_mcc("truth", "predicted"),
        }
    if name == "roc_curve":
        frame = pl.DataFrame({"truth": sample.truth.astype(np.uint32), "score": sample.score})
        task = partial(frame.select, pds.query_tpr_fpr("truth", "score").struct.unnest())
        yield Peer(
            "polars-ds", task, lambda curve: np.r_[1, curve["threshold"], curve["tpr"], 1 - curve["fpr"]]
        )
    if name not in queries:
        return
    query, groups = queries[name].alias("value"), sample.scenario.groups
    frame = pl.DataFrame(
        {column: sample.complete(column) for column in dict.fromkeys(query.meta.root_names())}
    )
    frame = frame.with_columns(pl.col(pl.Int64).cast(pl.UInt32))
    if groups:
        frame = frame.with_columns(g=sample.complete("group"))
    yield Peer(
        "polars-ds", (lambda: frame.group_by("g").agg(query)) if groups else partial(frame.select, query)
    )


def _rapidstats(name: str, sample: Sample) -> Iterator[Peer]:
    def series(*names: str) -> list[pl.Series]:
        return [pl.Series(x == 1 if x.dtype.kind == "i" else x) for x in map(sample.complete, names)]

    weights = {"sample_weight": series("w")[0]} if sample.scenario.weights else {}
    if name in RAPID_RATES or name == "conf_mat":
        task = partial(rapid.confusion_matrix, *series("truth", "predicted"), **weights)
        yield Peer(
            "rapidstats", task, attrgetter(*CELLS) if name == "conf_mat" else attrgetter(RAPID_RATES[name])
        )
    elif name in ("roc_auc", "average_precision"):
        yield Peer("rapidstats", partial(getattr(rapid, name), *series("truth", "score"), **weights))
    elif name == "brier_class" and not weights:
        yield Peer("rapidstats", partial(rapid.brier_loss, *series("truth", "score")))
    elif name in ("mse", "rmse", "rsq_trad") and not weights:
        function = {
            "mse": rapid.mean_squared_error,
            "rmse": rapid.root_mean_squared_error,
            "rsq_trad": rapid.r2,
        }[name]
        yield Peer("rapidstats", partial(function, *series("y", "e")))


def _survival(name: str, sample: Sample) -> Iterator[Peer]:
    if sample.scenario.weights or sample.scenario.groups:
        return
    time, event = sample.time, sample.status == 1
    outcomes = sksurv.util.Surv.from_arrays(event, time)
    if name == "concordance_survival":
        yield Peer("lifelines", partial(lifelines.utils.concordance_index, time, -sample.risk, event))
        if sample.scenario.rows <= 10_000:  # its time grows with the square of the rows
            task = partial(sksurv.metrics.concordance_index_censored, event, time, sample.risk, 0)
            yield Peer("scikit-survival", task, lambda result: result[0])
    elif name == "brier_survival":
        yield Peer(
            "scikit-survival",
            partial(sksurv.metrics.brier_score, outcomes, outcomes, sample.survival, EVAL_TIMES),
        )
    elif name == "roc_auc_survival":
        task = partial(
            sksurv.metrics.cumulative_dynamic_auc, outcomes, outcomes, 1 - sample.survival, EVAL_TIMES, 0
        )
        yield Peer("scikit-survival", task, lambda result: np.r_[EVAL_TIMES, result[0]])
