"""Cases for what yardstick builds from metrics: sets, tweaks, fairness, metrics() and conf_mat()."""

from functools import partial
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, case
from parity.generators.draw import Draw, Subject
from parity.generators.yardstick import (
    ALL_COLUMNS,
    ESTIMATE,
    TRUTH,
    as_frame,
    classes,
    draw_options,
    event_column,
    group_keys,
    registered,
)
from parity.ledger.requests import FAIRNESS, cross_table
from parity.values import Call, Column, Frame, Function, Text, length

_SHARED = ("na_rm", "event_level", "estimator")


def _members(draw: Draw, count: int, *kinds: str) -> list[Any]:
    exports = draw.setting.r.exports(YARDSTICK)
    # The data of a set are not counts.
    return draw.some([m for m in registered(*kinds) if m.r_name in exports - {"poisson_log_loss"}], count)


def _tweaked(draw: Draw, metric: Any, levels: tuple[str, ...] = ()) -> Call | Function:
    own = [name for name in metric.options if name not in _SHARED]
    presets = draw_options(draw, metric.name, own, levels)
    plain = Function(metric.r_name)
    return Call("metric_tweak", (f"my_{metric.name}", plain), presets) if presets else plain


def _numeric_frame(draw: Draw, options: dict[str, Any], weights: bool = True) -> Frame:
    return as_frame(
        draw, dict(zip((TRUTH.name, ESTIMATE.name), draw.numbers(), strict=True)), options, weights
    )


def _metric_set(draw: Draw) -> Case:
    if draw.chance(0.35):
        members = _members(draw, draw.integer(1, 4), "numeric")
        options = draw_options(draw, "metric_set", ["na_rm"])
        made = Call("metric_set", tuple(_tweaked(draw, m) for m in members))
        return case(YARDSTICK, made, _numeric_frame(draw, options), TRUTH, ESTIMATE, **options)
    members = _members(draw, draw.integer(1, 4), "class", "prob", "ordered_prob")
    if draw.shape == "malformed" and draw.chance(0.3):
        members += _members(draw, 1, "numeric")
    names = {m.name for m in members}
    if "ranked_prob_score" in names:  # it needs an ordered truth, on which R's classification_cost stops
        members = [m for m in members if m.name != "classification_cost"]
    data = classes(draw, "ranked_prob_score" in names, 3 if names.intersection(ALL_COLUMNS) else None)
    levels = data.truth.levels
    options = draw_options(draw, "metric_set", _SHARED[: 3 if len(levels) > 2 else 2], levels)
    data = event_column(data, options)
    found = {m.kind.name for m in members}
    frame = as_frame(draw, data.columns("class" in found, found != {"class"}), options)
    if "class" in found:
        options["estimate"] = ESTIMATE
    made = Call("metric_set", tuple(_tweaked(draw, m, levels) for m in members))
    return case(YARDSTICK, made, frame, TRUTH, *(data.prob_columns if found != {"class"} else ()), **options)


def _metric_tweak(draw: Draw) -> Case:
    (metric,) = _members(draw, 1, "class", "numeric")
    options: dict[str, Any] = {}
    levels: tuple[str, ...] = ()
    if metric.kind.name == "class":
        data = classes(draw)
        frame, levels = as_frame(draw, data.columns(prob=False), options), data.truth.levels
    else:
        frame = _numeric_frame(draw, options)
    presets = draw_options(draw, metric.name, metric.options, levels)
    made = Call("metric_tweak", ("tweaked", Function(metric.r_name)), presets)
    return case(YARDSTICK, made, frame, TRUTH, ESTIMATE, **options)


def _get_metrics(draw: Draw) -> Case:
    options: dict[str, Any] = {}
    if draw.chance(0.5):
        frame = as_frame(draw, classes(draw).columns(prob=False), options)
        options.pop("by", None)
        return case(YARDSTICK, Call("get_metrics", ("class",)), frame, TRUTH, estimate=ESTIMATE, **options)
    truth, estimate = draw.roughen(draw.rng.poisson(6, draw.rows) + 0.0, draw.rng.gamma(6, 1, draw.rows))
    frame = Frame({TRUTH.name: truth, ESTIMATE.name: estimate})
    return case(YARDSTICK, Call("get_metrics", ("numeric",)), frame, TRUTH, ESTIMATE)


def _metrics(draw: Draw) -> Case:
    options = draw_options(draw, "metrics", ["na_rm"])
    if draw.chance(0.3):
        frame = _numeric_frame(draw, options, weights=False)
        return case(YARDSTICK, "metrics", frame, TRUTH, ESTIMATE, **options)
    data, with_prob = event_column(classes(draw), options), draw.chance(0.6)
    frame = as_frame(draw, data.columns(prob=with_prob), options, weights=False)
    return case(YARDSTICK, "metrics", frame, TRUTH, ESTIMATE, *(data.prob_columns * with_prob), **options)


def _fairness(name: str, draw: Draw) -> Case:
    data = classes(draw, count=2 if draw.chance(0.6) else None)
    options = draw_options(draw, name, _SHARED, data.truth.levels)
    frame = as_frame(draw, {**data.columns(prob=False), "sex": group_keys(draw)}, options)
    made = Call(name, (Column("sex"),))
    if draw.chance(0.2):
        made = Call("metric_set", tuple(draw.some([made, Function("accuracy")], 2)))
    return case(YARDSTICK, made, frame, TRUTH, estimate=ESTIMATE, **options)


def _conf_mat(then: str | None, draw: Draw) -> Case:
    data, options = classes(draw), draw.options(dnn=Text(("said", "was")))
    columns = data.columns(prob=False)
    if draw.chance(0.4):
        columns["w"], options["case_weights"] = draw.weights(), Column("w")
    if then is None and draw.chance(0.3):
        columns["fold"], options["by"] = group_keys(draw), Text(("fold",))
    table = Call("conf_mat", (Frame(columns), TRUTH, ESTIMATE), options)
    if then is None:
        return Case(YARDSTICK, table)
    names = ("prevalence", "beta", "estimator", "event_level") if then == "base::summary" else ()
    return case(YARDSTICK, then, table, **draw_options(draw, then, names, data.truth.levels))


def _on_a_table(draw: Draw) -> Case:
    data, members = classes(draw), _members(draw, draw.integer(1, 3), "class")
    levels = data.truth.levels
    table = cross_table(data.truth, data.estimate, np.ones(length(data.truth)))
    if draw.chance(0.5):
        presets = draw_options(draw, members[0].name, members[0].options, levels)
        return case(YARDSTICK, Call("metric_tweak", ("tweaked", Function(members[0].r_name)), presets), table)
    made = Call("metric_set", tuple(_tweaked(draw, m, levels) for m in members))
    return case(YARDSTICK, made, table, **draw_options(draw, "metric_set", ["event_level"], levels))


def _weighted_tweak(draw: Draw) -> Case:
    (metric,) = _members(draw, 1, "class", "numeric")
    options: dict[str, Any] = {}
    if metric.kind.name == "class":
        frame = as_frame(draw, classes(draw).columns(prob=False), options, weights=False)
    else:
        frame = _numeric_frame(draw, options, weights=False)
    made = Call("metric_tweak", ("weighted", Function(metric.r_name)), {"case_weights": Column("w")})
    if draw.chance(0.5):
        made = Call("metric_set", (Function(metric.r_name), made))
    weighted = Frame({**frame.columns, "w": draw.weights()})
    return case(YARDSTICK, made, weighted, TRUTH, estimate=ESTIMATE, **options)


def subjects() -> list[Subject]:
    return [
        Subject("metric_set", YARDSTICK, "metric_set", _metric_set, share=3, recorded=56),
        Subject("metric_tweak", YARDSTICK, "metric_tweak", _metric_tweak),
        Subject("sets_on_tables", YARDSTICK, "metric_set", _on_a_table),
        Subject("weighted_tweaks", YARDSTICK, "metric_tweak", _weighted_tweak),
        Subject("get_metrics", YARDSTICK, "get_metrics", _get_metrics, recorded=14),
        Subject("metrics", YARDSTICK, "metrics", _metrics),
        *(Subject(name, YARDSTICK, name, partial(_fairness, name)) for name in FAIRNESS),
        Subject("conf_mat", YARDSTICK, "conf_mat", partial(_conf_mat, None)),
        Subject("summary", YARDSTICK, "conf_mat", partial(_conf_mat, "base::summary")),
        Subject("tidy", YARDSTICK, "conf_mat", partial(_conf_mat, "tidy")),
    ]
