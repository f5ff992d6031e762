"""Repairs of how the data is passed: a frame and the names of its columns, or vectors."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.advice.attempt import UNREAD, Attempt, Given, is_column, literal
from rfmetrics.containers.adapters import frame_of
from rfmetrics.inputs.labels import as_labels
from rfmetrics.rbase.conditions import listing

_COLUMN_KEYWORDS = ("estimate", "case_weights", "by", "strata", "clusters")
_MOST_SPELLED = 12
_IN_MEMORY = list, tuple, np.ndarray, pd.Series, pd.Categorical


def _is_frame(x: Given) -> bool:
    return isinstance(x.value, pd.api.typing.DataFrameGroupBy) or frame_of(x.value) is not None


def _is_vector(x: Given) -> bool:
    return isinstance(x.value, list | tuple) or (hasattr(x.value, "__array__") and np.ndim(x.value) > 0)


def _names(x: Given) -> Sequence[Hashable]:
    frame = frame_of(x.value.obj if isinstance(x.value, pd.api.typing.DataFrameGroupBy) else x.value)
    return () if frame is None else frame.names


def _takes_frame(attempt: Attempt) -> bool:
    return list(attempt.parameters)[:2] == ["data", "truth"]


def _in_order(attempt: Attempt) -> Attempt:
    """With the frame, the truth and the estimate by position. A set keeps its estimate by name."""
    args, named = list(attempt.args), attempt.keywords
    frames = [x for x in args if _is_frame(x)][:1]
    if "data" in named:
        frames = [named["data"]]
    elif not (frames and (frames[0] is args[0] or any(isinstance(x.value, str) for x in args))):
        frames = []
    args = [x for x in args if not any(x is frame for frame in frames)]
    moved = ["truth"] if "options" in attempt.parameters else ["truth", "estimate"]
    for place, name in enumerate(moved):
        if name in named:
            args.insert(place, named[name])
    return replace(attempt.without("data", *moved), args=[*frames, *args])


def form(attempt: Attempt) -> Attempt:
    """Vectors for a frame form, a frame for any other, or the right things in the wrong places."""
    if not (_takes_frame(attempt) or attempt.is_vector_form):
        takes_vectors = attempt.metrics or next(iter(attempt.parameters), None) == "pred"
        return _columns_as_vectors(attempt) if takes_vectors else attempt
    ordered = _in_order(attempt)
    if len(args := ordered.args) < 2 and "estimate" not in ordered.keywords:
        if args and _is_frame(args[0]) and not (attempt.binds or attempt.is_vector_form):
            return attempt.stuck(f"After the frame, name its columns, from {listing(_names(args[0]))}.")
        return attempt
    has_names = any(isinstance(x.value, str) for x in args)  # a vector form may take a frame of outcomes
    if args and _is_frame(args[0]) and (has_names or not attempt.is_vector_form):
        if attempt.is_vector_form:
            return ordered.to(attempt.metrics[0].function).because(
                "A `_vec` form takes vectors, not a frame."
            )
        in_place = attempt.binds and (not attempt.args or attempt.args[0] is args[0])
        return (
            attempt if in_place else ordered.because("The frame comes first, and then its columns, unnamed.")
        )
    if not all(map(_is_vector, args)) or (attempt.is_vector_form and "by" not in attempt.keywords):
        return attempt
    reason = "`data` must be a frame, not a vector."
    if attempt.is_vector_form:
        ordered, reason = ordered.to(attempt.metrics[0].function), "Only the frame form has `by`."
    elif "by" not in attempt.keywords and (
        vector := next((m.vector for m in attempt.metrics if m.function is attempt.callee), None)
    ):
        return ordered.to(vector).because(reason)
    of_classes = "columns" in ordered.parameters and all(
        m.kind.family == "classification" for m in ordered.metrics
    )
    framed = _with_columns(ordered, None, _by_class(args) if of_classes else _by_place(args))
    return attempt if framed is None else framed.because(reason)


def _by_class(args: Sequence[Given]) -> list[tuple[str, Given]]:
    """A matrix of probabilities has its columns named after the classes."""
    if len(args) == 2 and isinstance(scores := args[1].value, np.ndarray) and scores.ndim == 2:
        classes = as_labels(args[0].value, "truth").levels.names
        if len(classes) == scores.shape[1] <= _MOST_SPELLED:
            matrix = args[1].text if re.fullmatch(r"[\w.]+(\(\w*\))?", args[1].text) else f"({args[1].text})"
            columns = [
                (f".pred_{c}", Given(f"{matrix}[:, {k}]", scores[:, k])) for k, c in enumerate(classes)
            ]
            return [("truth", args[0]), *columns]
    return _by_place(args)


def _by_place(args: Sequence[Given]) -> list[tuple[str, Given]]:
    """Each with a name for its column."""
    return [("estimate" if place else "truth", x) for place, x in enumerate(args)]


def _with_columns(attempt: Attempt, frame: Given | None, args: Sequence[tuple[str, Given]]) -> Attempt | None:
    """With each vector replaced by its name in the frame, which gains those that it lacks. None if that fails."""
    added: dict[str, Given] = {}
    taken, held = ((), None) if frame is None else (_names(frame), frame.value)

    def is_values(x: Given) -> bool:
        if frame is not None and isinstance(x.value, list | tuple):  # most likely names, perhaps mistyped
            return isinstance(held, pd.DataFrame) and len(x.value) == len(held) > len(taken)
        return _is_vector(x) and not isinstance(x.value, pd.Index)

    def named(role: str, x: Given) -> Given:
        if not is_values(x):
            return x
        if is_column(x.value, held):
            return literal(x.value.name)
        own = getattr(x.value, "name", None)  # it may say whose probability this is
        name = own if isinstance(own, str) else role
        while name in taken or name in added:
            name = f"new_{name}"
        added[name] = x
        return literal(name)

    columns = {name: x for name, x in attempt.keywords.items() if name in _COLUMN_KEYWORDS}
    if not any(is_values(x) for _, x in [*args, *columns.items()]):
        return None
    names, keywords = list(starmap(named, args)), {name: named(name, x) for name, x in columns.items()}
    whole = _extended(frame, added) if added else frame
    return None if whole is None else replace(attempt.having(**keywords), args=[whole, *names])


def _extended(frame: Given | None, added: Mapping[str, Given]) -> Given | None:
    """A pandas frame with more columns. None if pandas would pair the rows otherwise than by position."""
    columns, frames = {name: x.value for name, x in added.items()}, [] if frame is None else [frame.value]
    if not all(isinstance(x, _IN_MEMORY) and np.ndim(x) == 1 for x in columns.values()):
        return None
    if not all(isinstance(x, pd.DataFrame) for x in frames):
        return None
    indexes = [x.index for x in (*frames, *columns.values()) if isinstance(x, pd.Series | pd.DataFrame)]
    if not all(index.equals(indexes[0]) for index in indexes):
        return None
    pairs = "{" + ", ".join(f"{name!r}: {x.text}" for name, x in added.items()) + "}"
    if frame is None:
        return Given(f"pd.DataFrame({pairs})", pd.DataFrame(columns, copy=False))
    is_plain = all(name.isidentifier() and not iskeyword(name) for name in added)
    keywords = ", ".join(f"{name}={x.text}" for name, x in added.items()) if is_plain else f"**{pairs}"
    return Given(f"{frame.text}.assign({keywords})", frame.value.assign(**columns))


def _columns_as_vectors(attempt: Attempt) -> Attempt:
    """R's other functions take no frame. They differ on the order, so the call names each vector."""
    if len(attempt.args) < 3 or not _is_frame(frame := attempt.args[0]):
        return attempt
    names = [x.value for x in attempt.args[1:]]
    if not all(isinstance(name, str) and name in _names(frame) for name in names):
        return attempt
    roles = list(attempt.parameters)
    if len(names) > 2 and "prob" in roles[1]:
        names = [names[0], names[1:]]
    vectors = {role: Given(f"{frame.text}[{name!r}]") for role, name in zip(roles, names, strict=False)}
    return attempt.because(
        f"{attempt.name}() takes vectors, not a frame.", args=[], keywords={**vectors, **attempt.keywords}
    )


def values_for_names(attempt: Attempt) -> Attempt:
    """A frame, and then its columns themselves."""
    ordered = _in_order(attempt)
    if not (_takes_frame(attempt) and ordered.args and frame_of(ordered.args[0].value) is not None):
        return attempt
    named = _with_columns(ordered, ordered.args[0], _by_place(ordered.args[1:]))
    return attempt if named is None else named.because("Columns such as `truth` go by name, not values.")


def r_syntax(attempt: Attempt) -> Attempt:
    """A formula, a range or ``Surv()``, written as text."""
    ordered = _in_order(attempt)
    if not (_takes_frame(attempt) and ordered.args and (known := _names(ordered.args[0]))):
        return attempt
    args, found = [ordered.args[0]], False
    for x in ordered.args[1:]:
        columns = _selected(x.value, known) if isinstance(x.value, str) and x.value not in known else None
        args += [x] if columns is None else map(literal, columns)
        found |= columns is not None
    return ordered.because("R's formulas and ranges are not read from text.", args=args) if found else attempt


def _selected(text: str, known: Sequence[Hashable]) -> list[object] | None:
    columns: list[object] = []
    for term in re.split(r"[~+]|,(?![^(]*\))", text):
        pair = re.fullmatch(r"Surv\((.*),(.*)\)", term.strip())
        names = [name.strip() for name in (pair.groups() if pair else term.split(":", 1))]
        if not all(name in known for name in names):
            return None
        columns.append(tuple(names) if pair else slice(*names) if len(names) == 2 else names[0])
    return columns


def outcomes(attempt: Attempt) -> Attempt:
    """The time and the status as two arguments."""
    if not any(metric.kind.family == "survival" for metric in attempt.metrics):
        return attempt
    reason, args = "`truth` is one argument, with the time and the status.", attempt.args
    if attempt.is_vector_form and len(args) == 3 and _is_status(args[1].value):
        return attempt.because(reason, args=[Given(f"ys.Surv({args[0].text}, {args[1].text})"), args[2]])
    if _takes_frame(attempt) and len(args) > 3 and all(isinstance(x.value, str) for x in args[1:3]):
        frame, time, status, *rest = args
        if _is_status(_values(frame, status)) and np.asarray(_values(frame, time)).dtype.kind in "iuf":
            return attempt.because(reason, args=[frame, literal((time.value, status.value)), *rest])
    return attempt


def _values(frame: Given, name: Given) -> Any:
    data = frame.value.obj if isinstance(frame.value, pd.api.typing.DataFrameGroupBy) else frame.value
    held = isinstance(name.value, str) and name.value in _names(frame)
    return data[name.value] if held and hasattr(data, "__array__") and not hasattr(data, "dask") else UNREAD


def _is_status(values: Any) -> bool:
    return isinstance(values, _IN_MEMORY) and set(pd.Series(values).dropna().unique()) <= {0, 1, 2}


def classes_in_a_set(attempt: Attempt) -> Attempt:
    """A set of both kinds of classification metric takes the classes by name."""
    kinds = {
        metric.kind.takes_columns for metric in attempt.metrics if metric.kind.family == "classification"
    }
    if len(kinds) < 2 or "estimate" in attempt.keywords or len(attempt.args) < 4:
        return attempt
    frame, truth, *columns = attempt.args
    read = [(x, _values(frame, x)) for x in columns]
    classes = [x for x, values in read if values is not UNREAD and np.asarray(values).dtype.kind != "f"]
    if len(classes) != 1:
        return attempt
    args = [frame, truth, *(x for x in columns if x is not classes[0])]
    return attempt.having(estimate=classes[0]).because("In this set the classes go in `estimate`.", args=args)


def one_probability(attempt: Attempt) -> Attempt:
    """One column, where randomForestSRC takes both. Whose it is, only the user knows."""
    if list(attempt.parameters)[:2] != ["y", "prob"] or len(attempt.args) != 2:
        return attempt
    y, p = attempt.args
    if not (
        isinstance(p.value, _IN_MEMORY) and np.ndim(p.value) == 1 and np.asarray(p.value).dtype.kind == "f"
    ):
        return attempt
    if len(classes := as_labels(y.value, "y").levels.values) != 2:
        return attempt
    pair = [p.text, f"np.subtract(1, {p.text})"]
    calls = [replace(attempt, args=[y, Given(f"np.c_[{', '.join(pair[::step])}]")]).code for step in (1, -1)]
    choices = (
        f"\nIf that is the probability of {c!r}, use: {x}" for c, x in zip(classes, calls, strict=True)
    )
    return attempt.stuck("".join(choices))


def scores_for_classes(attempt: Attempt) -> Attempt:
    """``predict_proba()`` in place of ``predict()``."""
    if not (attempt.is_vector_form and attempt.metrics[0].kind.name == "class" and len(attempt.args) == 2):
        return attempt
    scores = attempt.args[1].value
    if not (isinstance(scores, np.ndarray) and scores.dtype.kind == "f" and scores.shape[1:] > (1,)):
        return attempt
    return attempt.stuck(
        "If those are probabilities, pass the predicted classes, as model.predict(X) gives them."
    )
