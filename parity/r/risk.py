"""Our scores of risks as the calls to riskRegression and survival that give the same table.

The frame has the columns ``time`` and ``status``. A factor's censoring is named ``censored``.
"""

from typing import Any

import numpy as np

from parity.values import Call, Column, Factor, Frame, Text, length, take

# The table of Score's result that holds each, and its column.
_SCORES = {"brier_risk": ("Brier", "Brier"), "ipa_risk": ("Brier", "IPA"), "roc_auc_risk": ("AUC", "AUC")}
# Bins of equal width. survfit() takes weights as importances, so frequencies repeat the rows. It stops
# without an event, where the risk is 0, and warns of the logit of any state that rounding puts above 1.
_CURVE = """function(time, status, p, w, eval_time, cause, bins = 10, level = 0.95, weights_are = "importance") {
    d <- na.omit(data.frame(time, status, p, w)); d <- d[d$w > 0, ];
    if (weights_are == "frequency") d <- transform(d[rep(seq_len(nrow(d)), d$w), ], w = 1);
    edges <- (0:bins) / bins; bin <- cut(d$p, edges, labels = FALSE, include.lowest = TRUE);
    rows <- do.call(rbind, lapply(sort(unique(bin)), function(at) { own <- d[bin == at, ];
        fit <- if (any(own$status > 0)) suppressWarnings(survival::survfit(
            survival::Surv(time, factor(status, 0:3)) ~ 1, own, weights = w,
            conf.int = level, conf.type = "logit", timefix = FALSE));
        step <- findInterval(eval_time, fit$time) + 1; read <- function(x) c(0, x[, cause + 1])[step];
        with(own, data.frame(.bin = at, .from = edges[at], .to = edges[at + 1], .n = sum(w),
            .n_events = sum(w[time <= eval_time & status == cause]), .predicted = weighted.mean(p, w),
            .observed = read(fit$pstate), .lower = read(fit$lower), .upper = read(fit$upper))) }));
    list2DF(as.list(rows)) }"""


def as_score(call: Call) -> Call:
    """Score has no case weights, so whole ones repeat the rows."""
    frame, _, *names = call.args
    columns, times = dict(frame.columns), call.options["eval_time"]
    if (weights := call.options.get("case_weights")) is not None:
        rows = np.arange(length(columns["time"])).repeat(columns.pop(weights.name).values.astype(np.intp))
        columns = {name: take(column, rows) for name, column in columns.items()}
    risks = [columns[name.name] for name in names]
    metric, column = _SCORES[str(call.function)]
    censored = ', cens.code = "censored"' * isinstance(columns["status"], Factor)
    options: dict[str, Any] = {
        "formula": _formula(f"Hist(time, status{censored}) ~ 1", "prodlim"),
        "data": Frame({name: columns[name] for name in ("time", "status")}),
        "times": times,
        "metrics": metric,
        "null.model": column == "IPA",
        "se.fit": False,
        "contrasts": False,
        "cens.model": "km",
        "verbose": 1,
    }
    options |= {"summary": "ipa"} if column == "IPA" else {}
    options |= {"cause": call.options["cause"]} if "cause" in call.options else {}
    model = Call(
        "base::list", (), {"model": risks[0] if len(risks) == 1 else Call("base::cbind", tuple(risks))}
    )
    scores = Call("base::.subset2", (Call("riskRegression::Score", (model,), options), metric))
    own = Call(
        "base::subset",
        (
            Call("base::as.data.frame", (Call("base::.subset2", (scores, "score")),)),
            Call("base::is.element", (Column("model"), "model")),
        ),
    )
    return _table(call, own, {".eval_time": Column("times"), ".estimate": Column(column)})


def as_concordance(call: Call) -> Call:
    frame, _, risk = call.args
    strata = f" + strata({call.options['strata'].name})" if "strata" in call.options else ""
    renamed = {"tau": "ymax", "case_weights": "weights"}
    options = {theirs: call.options[ours] for ours, theirs in renamed.items() if ours in call.options}
    formula = _formula(f"Surv(time, status) ~ {risk.name}{strata}", "survival")
    fit = Call("survival::concordance", (formula, frame), {"timewt": "n/G2", "reverse": True, **options})
    return _table(call, fit, {".estimate": Call("base::unname", (Column("concordance"),))})


def as_survfit(call: Call) -> Call:
    (frame, _, risk), options = call.args, dict(call.options)
    columns = Column("time"), Column("status"), risk, options.pop("case_weights", 1)
    function = Call("base::eval", (Call("base::str2lang", (" ".join(_CURVE.split()),)),))
    return Call("base::with", (frame, Call(function, columns, options)))


def _formula(text: str, package: str) -> Call:
    return Call("stats::as.formula", (text,), {"env": Call("base::asNamespace", (package,))})


def _table(call: Call, scope: Call, columns: dict[str, Any]) -> Call:
    labels = {".metric": Text((str(call.function),)), ".estimator": Text(("standard",))}
    return Call("base::with", (scope, Call("base::data.frame", (), labels | columns)))
