"""A case as R and Python that can be pasted and run, and an outcome in a few words."""

import json
import keyword
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, module_of
from parity.codec import spell
from parity.ours import python_name
from parity.r.forms import r_form
from parity.values import (
    Call,
    Code,
    Column,
    Factor,
    Frame,
    Function,
    Matrix,
    Num,
    Quantiles,
    Record,
    Seq,
    Surv,
    Text,
    labels_of,
    repeated,
)
from rfmetrics.rbase.conditions import printable

PYTHON_IMPORTS = "import numpy as np, pandas as pd, rfmetrics as rf\nfrom rfmetrics import yardstick as ys"
_ALIASES = {"rfmetrics": "rf", "rfmetrics.yardstick": "ys"}
_PYTHON_NUMBERS = {"NA": "rf.NA", "NaN": "np.nan", "Inf": "np.inf", "-Inf": "-np.inf"}
_R_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?"
)


def r_source(case: Case) -> str:
    seed = "" if case.seed is None else f"set.seed({case.seed})\n"
    return seed + _r(r_form(case.call), case.package)


def python_source(case: Case) -> str:
    """To be run after PYTHON_IMPORTS."""
    seed = "" if case.seed is None else f"rf.set_seed({case.seed})\n"
    return seed + in_python(case.call, case.package)


def _quoted(text: str) -> str:
    """A string literal that R and Python both read."""
    return json.dumps(text, ensure_ascii=False)


def _python_string(text: str) -> str:
    """In the quotes that formatters choose."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + printable(text.replace("\\", "\\\\").replace(quote, "\\" + quote)) + quote


def _keyword_argument(name: str, value: str) -> str:
    if name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
        return f"{name}={value}"
    return f"**{{{_python_string(name)}: {value}}}"


def _r_name(name: str) -> str:
    if re.fullmatch(r"\.?[A-Za-z][\w.]*", name, re.ASCII) and not _R_RESERVED.fullmatch(name):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def _r(form: Any, package: str) -> str:
    match form:
        case None:
            return "NULL"
        case bool():
            return str(form).upper()
        case int() | float():
            return str(spell(form)).removesuffix(".0")
        case str():
            return _quoted(form)
        case Num() if (repeat := repeated(form.values))[1] > 1:
            return f"rep({_r(Num(repeat[0]), package)}, {repeat[1]})"
        case Num():
            numbers = [_r(x, package) for x in form.values.tolist()]
            return _r_vector(numbers, "numeric")
        case Text():
            return _r_vector(["NA" if x is None else _quoted(x) for x in form.values], "character")
        case Column():
            return _r_name(form.name)
        case Function():
            return (form.name if "::" in form.name else f"{package}::{form.name}").removeprefix("base::")
    head = Function(form.function) if isinstance(form.function, str) else form.function
    args = [_r(x, package) for x in form.args]
    args += [f"{_r_name(name)} = {_r(x, package)}" for name, x in form.options.items()]
    return f"{_r(head, package)}({', '.join(args)})"


def _r_vector(items: list[str], mode: str) -> str:
    if set(items) <= {"NA"}:
        return f"as.{mode}(c({', '.join(items)}))"
    return f"c({', '.join(items)})"


def in_python(value: Any, package: str) -> str:
    """A value, or a call to a function of `package`, as an expression."""

    def each(items: Iterable[Any]) -> str:
        return "[" + ", ".join(in_python(x, package) for x in items) + "]"

    match value:
        case float():
            return _PYTHON_NUMBERS.get(str(spell(value)), repr(value))
        case str():
            return _python_string(value)
        case Code():
            return value.text
        case list():
            return each(value)
        case Num() | Matrix(columns=None) if (repeat := repeated(value.values))[1] > 1:
            return f"np.concatenate([{each(repeat[0].tolist())}] * {repeat[1]})"
        case Num() if value.names:
            return f"pd.Series({each(value.values.tolist())}, index={each(value.names)})"
        case Num():
            return f"np.array({each(value.values.tolist())})"
        case Text():
            return each(value.values)
        case Seq():
            return each(value.items)
        case Factor():
            ordered = ", ordered=True" if value.ordered else ""
            codes, times = repeated(value.codes)
            labels = each(labels_of(Factor(codes, value.levels))) + (f" * {times}" if times > 1 else "")
            return f"pd.Categorical({labels}, {each(value.levels)}{ordered})"
        case Matrix():
            cells = value.values
            array = f"np.array({each(cells.tolist())})" if cells.size else f"np.empty({cells.shape})"
            index = f", index={each(value.rows)}" if value.rows else ""
            return f"pd.DataFrame({array}{index}, columns={each(value.columns)})" if value.columns else array
        case Frame():
            return f"pd.DataFrame({in_python(Record(value.columns), package)})"
        case Record():
            pairs = (f"{_python_string(k)}: {in_python(x, package)}" for k, x in value.items.items())
            return "{" + ", ".join(pairs) + "}"
        case Surv():
            return in_python(Call("Surv", (Num(value.time), Num(value.event))), YARDSTICK)
        case Quantiles():
            return in_python(Call("quantile_pred", (Matrix(value.values), Num(value.levels))), YARDSTICK)
        case Column():
            return _python_string(value.name)
        case Function():
            module = module_of(value.name, package)
            return f"{_ALIASES.get(module, module)}.{python_name(value.name)}"
        case Call(function="base::attr"):
            return f"{in_python(value.args[0], package)}.{value.args[1]}"
        case Call(function="base::c"):
            return in_python(Record(value.options), package)
        case Call():
            head = Function(value.function) if isinstance(value.function, str) else value.function
            args = [in_python(x, package) for x in value.args]
            args += [
                _keyword_argument(python_name(k), in_python(x, package)) for k, x in value.options.items()
            ]
            return f"{in_python(head, package)}({', '.join(args)})"
    return repr(value)


def describe(outcome: Outcome, digits: int = 7) -> str:
    """One line: the value, or how the call ended."""
    if outcome.stopped or outcome.raised:
        return outcome.raised or "an error"
    return _brief(outcome.value, digits) + (", with a warning" if outcome.warned else "")


def _brief(value: Any, digits: int) -> str:
    def numbers(values: Any) -> list[str]:
        return [f"{x + 0.0:.{digits}g}" if np.isfinite(x) else str(spell(x)) for x in values]

    match value:
        case None:
            return "NULL"
        case Num() if value.names:
            return " ".join(f"{k}={x}" for k, x in zip(value.names, numbers(value.values), strict=True))
        case Num():
            return " ".join(numbers(value.values)) or "nothing"
        case Factor(ordered=True):
            return f"{_brief(Text(tuple(labels_of(value))), digits)} ({' < '.join(value.levels)})"
        case Text() | Factor():
            return " ".join("NA" if x is None else x for x in labels_of(value))
        case Matrix() if value.columns:
            return _brief(Record(dict(zip(value.columns, map(Num, value.values.T), strict=True))), digits)
        case Matrix():
            return " / ".join(" ".join(numbers(row)) for row in value.values)
        case Frame():
            return _brief(Record(value.columns), digits)
        case Record():
            return "; ".join(f"{name}: {_brief(x, digits)}" for name, x in value.items.items())
        case Seq():
            return ", ".join(f"({_brief(x, digits)})" for x in value.items)
    return type(value).__name__
