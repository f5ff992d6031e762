"""Calibration, thresholds and the partial AUC as calls to glm, pROC, yardstick and base R.

Each is a fixed R function of the outcome `y`, the score `p`, the weights `w` and the options. Data stay values.
"""

from parity.values import Call, Column, Text

_SCALAR = 'list2DF(list(.metric = "{}", .estimator = "binary", .estimate = as.numeric({})))'
# The quasi family fits the same line, and has no warning for fractional weights.
_GLM = "coef(glm(y ~ {}, quasibinomial, weights = w / max(w, 1e-300), epsilon = 1e-13, maxit = 200))[{}]"
_PARTIAL = """pROC::auc(pROC::roc(y, p, levels = c(FALSE, TRUE), direction = "<"), partial.auc.correct = correct,
    partial.auc = if (is.null(sensitivity)) specificity else sensitivity,
    partial.auc.focus = if (is.null(sensitivity)) "specificity" else "sensitivity")"""
# quantile() may round an edge to just below the score that it equals, so cut() gets a little slack there.
_CURVE = """{
    p <- p[w > 0]; y <- y[w > 0]; w <- w[w > 0]; counted <- weights_are == "frequency";
    edges <- (0:bins) / bins; slack <- 1;
    if (binning == "quantile") {
        edges <- quantile(if (counted) rep(p, w) else p, edges, names = FALSE); slack <- 1 + 1e-13 };
    ends <- c(cummax(edges[-c(1, bins + 1)]) * slack, Inf);
    bin <- match(unique(ends), ends)[cut(p, c(-Inf, unique(ends)), labels = FALSE)];
    total <- function(x) as.vector(tapply(x, bin, sum));
    at <- sort(unique(bin)); n <- total(w); share <- total(w * y) / n;
    limits <- mapply(function(s, k) suppressWarnings(prop.test(s * k, k, conf.level = level, correct = FALSE))$conf.int,
        share, if (counted) n else n^2 / total(w^2));
    list2DF(list(.bin = at, .from = edges[at], .to = edges[at + 1], .n = n, .n_events = total(w * y),
        .predicted = total(w * p) / n, .observed = share, .lower = limits[1, ], .upper = limits[2, ])) }"""
_DECISION = """{
    cuts <- sort(unique(thresholds));
    benefit <- function(t, treated) (sum(w[treated & y]) - sum(w[treated & !y]) * t / (1 - t)) / sum(w);
    list2DF(list(.threshold = cuts, .net_benefit = sapply(cuts, function(t) benefit(t, p >= t)),
        .treat_all = sapply(cuts, benefit, TRUE), .treat_none = 0 * seq_along(cuts))) }"""
_PERFORMANCE = """{
    cuts <- sort(unique(thresholds)); classes <- function(x) factor(x, c(TRUE, FALSE));
    each <- do.call(rbind, lapply(cuts, function(t)
        metrics(list2DF(list(y = classes(y), called = classes(p >= t), w = w)), y, called, case_weights = w)));
    list2DF(c(each[1:2], list(.threshold = cuts), each[3])) }"""
#: Each function's options with their defaults, and its body.
ORACLES = {
    "calibration_slope": ("", _SCALAR.format("calibration_slope", _GLM.format("qlogis(p)", 2))),
    "calibration_intercept": (
        "",
        _SCALAR.format("calibration_intercept", _GLM.format("offset(qlogis(p))", 1)),
    ),
    "partial_auc": (
        ", specificity = c(0.8, 1), sensitivity = NULL, correct = FALSE",
        _SCALAR.format("partial_auc", _PARTIAL),
    ),
    "calibration_curve": (', bins = 10, binning = "width", level = 0.95, weights_are = "frequency"', _CURVE),
    "decision_curve": (", thresholds = (1:99) / 100", _DECISION),
    "threshold_perf": (", thresholds, metrics", _PERFORMANCE),
}
_COMPLETE = "w <- rep_len(w, length(y)); ok <- complete.cases(y, p, w); y <- y[ok]; p <- p[ok]; w <- w[ok]"


def as_oracle(call: Call) -> Call:
    """The call must name its `event_level` by the label."""
    (frame, truth, score), options = call.args, dict(call.options)
    defaults, body = ORACLES[str(call.function)]
    source = " ".join(f"function(y, p, w{defaults}) {{ {_COMPLETE}; {body} }}".split())
    outcome = Call("base::do.call", ("==", Call("base::list", (truth, Text((options.pop("event_level"),))))))
    weights: Column | int = options.pop("case_weights", 1)
    function = Call("base::eval", (Call("base::str2lang", (source,)),))
    return Call("base::with", (frame, Call(function, (outcome, score, weights), options)))
