"""Each value as the R call that builds it from plain vectors.

The live session evaluates this form and a failure prints it, so what is shown is what was run.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.r.delong import as_proc
from parity.r.risk import as_concordance, as_score, as_survfit
from parity.r.thresholds import ORACLES, as_oracle
from parity.values import NA, Call, Factor, Frame, Matrix, Num, Quantiles, Record, Seq, Surv, Text, num


def r_form(value: Any) -> Any:
    """Calls whose leaves are scalars, unnamed Num and Text vectors, columns and functions."""
    match value:
        case Num() if value.names:
            return Call("stats::setNames", (Num(value.values), Text(value.names)))
        case Factor():
            codes = Num(np.where(value.codes < 0, NA, value.codes + 1.0))
            levels = {"levels": num(np.arange(len(value.levels)) + 1), "labels": Text(value.levels)}
            return Call("base::ordered" if value.ordered else "base::factor", (codes,), levels)
        case Matrix():
            rows, columns = value.values.shape
            shape: dict[str, Any] = {"nrow": rows, "ncol": columns, "byrow": True}
            if value.rows or value.columns:
                names = tuple(Text(axis) if axis else None for axis in (value.rows, value.columns))
                shape["dimnames"] = Call("base::list", names)
            return Call("base::matrix", (Num(value.values.ravel()),), shape)
        case Frame():
            return Call("base::list2DF", (r_form(Record(value.columns)),))
        case Record() if value.r_class:
            return Call("base::structure", (r_form(Record(value.items)),), {"class": Text(value.r_class)})
        case Record():
            return Call("base::list", (), {name: r_form(x) for name, x in value.items.items()})
        case Seq():
            return Call("base::list", tuple(map(r_form, value.items)))
        case Surv():
            return Call("survival::Surv", (Num(value.time), Num(value.event)))
        case Quantiles():
            return Call("hardhat::quantile_pred", (r_form(Matrix(value.values)), Num(value.levels)))
        case Call(function="delong"):
            return r_form(as_proc(value))
        case Call(function="brier_risk" | "ipa_risk" | "roc_auc_risk"):
            return r_form(as_score(value))
        case Call(function="uno_concordance"):
            return r_form(as_concordance(value))
        case Call(function="calibration_curve") if "eval_time" in value.options:
            return r_form(as_survfit(value))
        case Call() if value.function in tuple(ORACLES):
            return r_form(as_oracle(value))
        case Call():
            call = with_grouping(value)
            options = {name: r_form(x) for name, x in call.options.items()}
            return Call(r_form(call.function), tuple(map(r_form, call.args)), options)
    return value


def with_grouping(call: Call) -> Call:
    """Our option `by` as R spells it."""
    options = dict(call.options)
    by = options.pop("by", None)
    if by is None:
        return call
    return replace(
        call, args=(Call("dplyr::grouped_df", (call.args[0], by)), *call.args[1:]), options=options
    )
