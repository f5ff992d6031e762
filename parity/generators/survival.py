"""Cases for the survival and quantile metrics of both packages."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from parity.case import RFSRC, YARDSTICK, Case, Outcome, case
from parity.generators.draw import Draw, Subject
from parity.generators.yardstick import as_frame
from parity.judge import Reference
from parity.ledger.royston import NEAR_THE_LIMIT
from parity.ledger.survival_calls import RANKS, forest_result, tables
from parity.ledger.survival_forests import as_test_set
from parity.values import (
    NA,
    Call,
    Column,
    Floats,
    Frame,
    Function,
    Matrix,
    Num,
    Quantiles,
    Seq,
    Surv,
    Text,
    num,
)

TRUTH, TABLES = Column("outcome"), Column(".pred")
_ESTIMATES = {"concordance_survival": ".pred_time", "royston_survival": ".pred_linear_pred"}
# How many kinds of event each forest's data have.
_FORESTS = {"censored": 1, "competing": 2}


def draw_subjects(draw: Draw, causes: int = 1) -> tuple[Surv, Floats]:
    """Outcomes, more often than not with tied times, and a risk that explains some of them."""
    rng, rows = draw.rng, draw.rows
    risk = rng.normal(size=rows)
    time = rng.exponential(np.exp(-draw.pick(0, 0.5, 1.5) * risk)) * draw.pick(1, 1, 365)
    if draw.has("tied") or draw.chance(0.55):
        time = np.floor(time / (np.median(time) if rows else 1) * draw.pick(1, 3, 10))
    if draw.has("many"):  # times that only rounding tells apart
        time = time + rng.integers(0, 3, rows) * 1e-10
    events = 0.15 if draw.has("rare") else draw.pick(0.0, 1.0) if draw.has("one-class") else 0.7
    status = (rng.random(rows) < events) * rng.integers(1, causes + 1, rows).astype(float)
    if draw.has("perfect"):
        risk = -time
    elif draw.has("constant"):
        risk = np.zeros(rows)
    elif draw.has("tied") or draw.chance(0.3):
        risk = np.round(risk * draw.pick(1, 4)) + 0.0
    if draw.has("missing"):
        time, status = (draw.spoil(x, NA) if draw.chance(0.4) else x for x in (time, status))
    if draw.shape == "malformed" and draw.chance(0.4):
        time, status = draw.pick((time - 1, status), (time, draw.spoil(status, -1.0, 0.5)))
    return Surv(time, status), risk


def rough(draw: Draw, values: Floats) -> Floats:
    if draw.has("missing") and draw.chance(0.6):
        values = draw.spoil(values, NA)
    return draw.spoil(values, np.inf, -np.inf) if draw.shape == "infinite" else values


def _curves(draw: Draw, truth: Surv, risk: Floats) -> tuple[Floats, Floats]:
    """Evaluation times, some of them observed ones, and each subject's survival at them."""
    seen = np.append(truth.time[truth.time >= 0], 1.0)
    count = draw.pick(1, 2, 2, 3, 3, 4)
    times = np.unique(np.quantile(seen, draw.rng.random(count), method=draw.pick("nearest", "linear")))
    survival = np.exp(-np.exp(np.nan_to_num(risk).clip(-3, 3))[:, None] * (times + 0.1) / (seen.mean() + 1))
    if draw.chance(0.3):
        survival = survival.round(1)
    if draw.has("zeros"):
        survival = draw.spoil(survival, 0.0, 1.0)
    return times, draw.spoil(survival, NA) if draw.has("missing") and draw.chance(0.6) else survival


def _tables(draw: Draw, truth: Surv, risk: Floats) -> Seq:
    times, survival = _curves(draw, truth, risk)
    weights = 1 + draw.rng.exponential(0.5, survival.shape)
    if draw.chance(0.8):
        weights[(truth.event == 0)[:, None] & (truth.time[:, None] <= times)] = NA
    if draw.has("unused"):
        weights = draw.spoil(weights, NA, 0.0)
    order = draw.rng.permutation(len(times)) if draw.chance(0.15) else np.arange(len(times))
    each = np.tile(times[order], (draw.rows, 1))
    if draw.shape == "malformed" and draw.chance(0.6):
        fault = draw.integer(0, 2)
        each[-1:] += fault == 0
        survival, weights = survival + (fault == 1), weights - 2 * (fault == 2)
    return tables(each, survival[:, order], weights[:, order])


def _columns(draw: Draw) -> dict[str, Any]:
    truth, risk = draw_subjects(draw)
    return {
        TRUTH.name: truth,
        TABLES.name: _tables(draw, truth, risk),
        ".pred_time": Num(rough(draw, -risk)),
        ".pred_linear_pred": Num(rough(draw, risk)),
    }


def _whole_weights(draw: Draw, weights: Num) -> Num:
    """royston_survival refuses fractions, so most of its cases have none."""
    return Num(np.minimum(np.ceil(weights.values), 9)) if draw.chance(0.85) else weights


def _estimates(outcome: Outcome) -> Floats:
    value = outcome.value.columns.get(".estimate") if isinstance(outcome.value, Frame) else outcome.value
    return (value or num([])).values


def _allowing_divergence(draw: Draw, made: Case) -> Case:
    """A Cox likelihood without a maximum leaves Newton's last steps dividing one rounding error by another.

    R then warns, or gives an NA that the ledger replaces by the limit. Only those get a looser tolerance.
    """
    reference = Reference(draw.setting.r, last_resort=True)
    if 1 in _estimates(reference(made)) and np.isnan(_estimates(reference.r(made))).any():
        return replace(made, tolerance=NEAR_THE_LIMIT)
    return replace(made, tolerance=1e-6) if reference.r(made).warned else made


def _yardstick(name: str, draw: Draw) -> Case:
    columns, options = _columns(draw), draw.options(na_rm=draw.chance(0.6))
    estimate = _ESTIMATES.get(name, TABLES.name)
    adjust = partial(_whole_weights, draw) if name == "royston_survival" else lambda weights: weights
    if name in RANKS and draw.chance(0.65):
        options |= draw.options(case_weights=adjust(draw.weights()))
        made = case(YARDSTICK, f"{name}_vec", columns[TRUTH.name], columns[estimate], **options)
    else:
        frame = as_frame(draw, {key: columns[key] for key in (TRUTH.name, estimate)}, options)
        weighted = {key: adjust(x) if key == "w" else x for key, x in frame.columns.items()}
        made = case(YARDSTICK, name, Frame(weighted), TRUTH, Column(estimate), **options)
    return _allowing_divergence(draw, made) if name == "royston_survival" else made


def _set(draw: Draw) -> Case:
    exports = draw.setting.r.exports(YARDSTICK)
    names = draw.some(
        [name for name in RANKS if name in exports and name.count("survival")], draw.integer(1, 4)
    )
    options = draw.options(na_rm=draw.chance(0.8))
    frame = as_frame(draw, _columns(draw), options, weights="royston_survival" not in names)
    if ranked := [Column(_ESTIMATES[name]) for name in _ESTIMATES if name in names]:
        both = Call("base::c", (), {"static": ranked[0].name, "linear_pred": ranked[-1].name})
        options["estimate"] = both if len(ranked) == 2 else ranked[0]
    columns = [TABLES] * (len(ranked) < len(names))
    made = case(YARDSTICK, Call("metric_set", tuple(map(Function, names))), frame, TRUTH, *columns, **options)
    return _allowing_divergence(draw, made) if "royston_survival" in names else made


def _interval_score(draw: Draw) -> Case:
    grid = np.arange(1, 20) / 20
    levels = np.sort(draw.some(list(grid), draw.pick(1, 2, 3, 3, 4, 5, 7, 9)))
    truth, centre = (x.values for x in draw.numbers())
    values = np.nan_to_num(centre, posinf=0, neginf=0)[:, None] + draw.rng.normal(
        size=(draw.rows, len(levels))
    )
    values = values.round() if draw.has("tied") else values
    if draw.chance(0.8):
        values = np.sort(values)[:, :: draw.pick(1, 1, 1, -1)]
    if draw.has("missing") or draw.chance(0.4):
        values = np.where(draw.rng.random(values.shape) < draw.pick(0.03, 0.15), NA, values)
        values[draw.rng.random(draw.rows) < draw.pick(0, 0.1)] = NA
    wanted = np.sort(draw.some(list(draw.pick(levels, grid, grid)), draw.integer(1, 6)))
    options = draw.options(
        quantile_levels=num(wanted[::-1] if draw.shape == "malformed" else wanted),
        na_rm=draw.chance(0.7),
        quantile_estimate_nas=draw.pick("impute", "drop", "propagate"),
    )
    if draw.chance(0.65):
        options |= draw.options(case_weights=draw.weights())
        return case(
            YARDSTICK, "weighted_interval_score_vec", Num(truth), Quantiles(values, levels), **options
        )
    frame = as_frame(draw, {"y": Num(truth), "q": Quantiles(values, levels)}, options)
    return case(YARDSTICK, "weighted_interval_score", frame, Column("y"), Column("q"), **options)


def _cindex(draw: Draw) -> Case:
    causes = draw.pick(1, 1, 2, 3)
    truth, risk = draw_subjects(draw, causes)
    columns = np.column_stack([rough(draw, draw.rng.permutation(risk) if j else risk) for j in range(causes)])
    predicted = Matrix(columns) if causes > 1 else Num(columns[:, 0])
    options = draw.options(weight=draw.weights(), fast=draw.chance(0.5))
    return case(RFSRC, "get.cindex", Num(truth.time), Num(truth.event), predicted, **options)


def _brier(draw: Draw) -> Case:
    draw.shape = draw.pick("smooth", "tied", "rare", "one-class", "zeros")
    draw.rows = max(draw.rows, 4)
    truth, risk = draw_subjects(draw)
    known = Surv(np.nan_to_num(truth.time, nan=1), np.append(1, np.nan_to_num(truth.event[1:])))
    result = forest_result(known, *_curves(draw, known, risk))
    if draw.chance(0.3):
        result = as_test_set(result, draw.rng.permutation(draw.rows))
    return case(RFSRC, "get.brier.survival", result)


def _real_forest(causes: int, draw: Draw) -> Case:
    """A forest grown on made-up subjects whose times often tie, scored out of bag."""
    rng, rows = draw.rng, 150
    x = rng.normal(size=(3, rows))
    days = np.ceil(rng.exponential(60 * np.exp(x[0] - x[1] / 2)))
    events = (rng.random(rows) < 0.7) * rng.integers(1, causes + 1, rows)
    data = Frame({"time": Num(days), "status": num(events), **{f"x{j}": Num(x[j]) for j in range(3)}})
    formula = Call("stats::as.formula", ("Surv(time, status) ~ .",))
    seed = draw.integer(1, 10**6)
    grown = Call("rfsrc", (formula, data), {"ntree": draw.pick(3, 20), "ntime": 6, "seed": -seed})
    curves = () if causes > 1 else ("time.interest", "survival.oob")
    parts = Call("base::[", (Call("base::unclass", (grown,)), Text(("yvar", "predicted.oob", *curves))))
    yvar, risk, *rest = draw.setting.r.ask(Case(RFSRC, parts, seed)).value.items.values()
    time, status = yvar.columns.values()
    if rest and draw.shape in ("rare", "unused", "many", "forest"):
        result = forest_result(Surv(time.values, status.values), rest[0].values, rest[1].values)
        return case(RFSRC, "get.brier.survival", result)
    draw.rows = len(time.values)
    options = {"weight": Num(draw.rng.integers(1, 9, draw.rows) / 4)} if draw.shape == "tied" else {}
    return case(RFSRC, "get.cindex", time, status, risk, **options)


def subjects() -> list[Subject]:
    names = [name for name in (*RANKS, "roc_curve_survival") if "survival" in name]
    return [
        *(Subject(name, YARDSTICK, name, partial(_yardstick, name), share=2) for name in names),
        Subject("survival_sets", YARDSTICK, "brier_survival", _set, recorded=14),
        Subject("weighted_interval_score", YARDSTICK, "weighted_interval_score", _interval_score, share=2),
        Subject("get_cindex", RFSRC, "get.cindex", _cindex, share=4, recorded=56),
        Subject("get_brier_survival", RFSRC, "get.brier.survival", _brier, recorded=14),
        *(
            Subject(f"forest_{name}", RFSRC, "rfsrc", partial(_real_forest, causes), recorded=4)
            for name, causes in _FORESTS.items()
        ),
    ]
