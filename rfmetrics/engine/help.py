"""What ``help()`` shows for a metric's functions, and for sets and their kin, which are made at run time."""

from collections.abc import Callable, Iterator, Sequence
from inspect import unwrap
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from rfmetrics.docstrings.compose import (
    Entries,
    Parts,
    complete,
    defaults_of,
    entries_for,
    glossary,
    parameters,
    parts_of,
    section,
)

if TYPE_CHECKING:
    from rfmetrics.engine.metric import Metric

Class = TypeVar("Class", bound=type)
_BEST = {"maximize": "higher", "minimize": "lower", "zero": "nearer to 0", "one": "nearer to 1"}
_OVER_TIME = ("dynamic_survival", "absolute_risk")


def _by_class(metric: "Metric") -> bool:
    return bool(metric.presets.get("estimator") == "per_class")


def _topics(metric: "Metric", form: Literal["frame", "vector"]) -> list[str]:
    """Those of the glossary that hold for this metric."""
    kind = metric.kind
    traits = {
        "table": kind.name == "class" and metric.why_not("table") is None,
        f"over time {form}": kind.name in _OVER_TIME,
        "two classes": metric.two_classes,
        "curve": metric.formula is None and kind.takes_columns,
        "either event": kind.name == "class" and not getattr(metric.settle, "event_matters", True),
        "each class": kind.name == "class" and _by_class(metric),
        "weights repeat rows": metric.weights_repeat_rows,
    }
    return [form, kind.family, kind.name, *(topic for topic, holds in traits.items() if holds)]


def _scale(metric: "Metric") -> str:
    if metric.direction is None:
        return ""
    span = "" if metric.range is None else "Range: {:.4g} to {:.4g}. ".format(*metric.range)
    return f'{span}Direction: "{metric.direction}", so {_BEST[metric.direction]} is better.'


def _as_written(function: Callable[..., object] | None) -> Parts:
    return getattr(function, "_own_docstring", Parts("", {}))


def describe(metric: "Metric", function: Callable[..., object], form: Literal["frame", "vector"]) -> None:
    """Complete the docstring. A vector form starts from the frame form's, and has its own example."""
    if not function.__doc__:
        return
    own = function.__dict__["_own_docstring"] = parts_of(function.__doc__)
    if form == "vector":
        prose, entries, _ = _as_written(metric.function)
        prose = prose.replace(f"``{metric.name}()``", f"``{function.__name__}()``", 1)
        own = Parts(f"{prose}\n\n{own.prose}".strip(), {**entries, **own.entries}, own.example)
    complete(function, own, _topics(metric, form), form == "vector", _scale(metric))


def _arguments(metric: "Metric") -> Entries:
    """What a set passes to this member. Of a ``get_*`` function's own arguments, those are only the options."""
    topics, own = _topics(metric, "frame"), _as_written(metric.function).entries
    if metric.function is None:
        entries = glossary("any", *topics, "made at run time")
    elif metric.vector is None:
        entries = {**glossary("any", *topics), **{name: own[name] for name in own if name in metric.options}}
    else:
        entries = entries_for(metric.function, own, topics)
    options = [name for name in metric.options if name not in metric.presets]
    columns = ["data", "truth", "*columns" if metric.kind.takes_columns else "estimate", "case_weights"]
    return {name: entries.get(name, ("object", "    Passed to the metric.")) for name in columns + options}


def _together(metrics: Sequence["Metric"]) -> Entries:
    """Where members describe an argument differently, each description says whose it is."""
    found: dict[str, dict[tuple[str, str], list[str]]] = {}
    for metric in metrics:
        for name, entry in _arguments(metric).items():
            found.setdefault(name, {}).setdefault(entry, []).append(metric.name)
    merged = {}
    for name, versions in found.items():
        if len(versions) == 1:
            (merged[name],) = versions
        elif name not in ("data", "case_weights"):  # for those, the plain entry holds for all
            types = {type for type, _ in versions}
            lines = [f"    For {', '.join(names)}:\n{text}" for (_, text), names in versions.items()]
            lines += glossary("mixed set").get(name, ())[1:]
            merged[name] = types.pop() if len(types) == 1 else "as each metric takes it", "\n\n".join(lines)
    return merged


def _member(metric: "Metric") -> str:
    across = "" if metric.within is None else f" across ``{metric.within!r}``"
    fixed = "".join(
        f", with ``{name}={repr(value) if isinstance(value, str | int | float | None) else '...'}``"
        for name, value in metric.presets.items()
    )
    origin = getattr(metric.function, "__name__", metric.name)
    renamed = "" if origin == metric.name else f" is ``{origin}``"
    return f"- ``{metric.name}``{renamed}{across}{fixed}. {_scale(metric)}"


def _further_columns(metrics: Sequence["Metric"]) -> Iterator[str]:
    if any(metric.within is not None for metric in metrics):
        yield "    ``.by`` names the column whose groups are compared."
    if any(metric.kind.name in _OVER_TIME for metric in metrics):
        yield "    A metric over time has a row for each ``.eval_time``."
    if any(map(_by_class, metrics)):
        yield "    A metric by class has a row for each ``.level``."


class _CallHelp:
    """A class's ``__doc__`` that, on an instance, describes a call of its members. It costs nothing until read."""

    def __init__(self, of_class: str) -> None:
        self.of_class = of_class

    def __get__(self, instance: Any, owner: type) -> str:
        if instance is None:
            return self.of_class
        metrics, call = getattr(instance, "metric_set", instance).metrics, unwrap(owner.__call__)
        defaults, plain = defaults_of(call), glossary("any", "set")
        shared = {**plain, **_together(metrics)}
        # As an argument, `strata` is the resampling's, whatever option a member has.
        entries = {**shared, "strata": plain["strata"], **parts_of(call.__doc__ or "").entries}
        options = {k: x for m in metrics for k, x in m.options.items() if k not in {*m.presets, *defaults}}
        if not options:
            entries["**options"] = "", "    There are none to set."
        usage = ", ".join(list(defaults)[: call.__code__.co_argcount - 1 + ("*columns" in defaults)])
        return (
            f"{self.of_class.splitlines()[0]}\n\nCall it with ``({usage}, ...)``, and name the other arguments.\n\n"
            + "\n".join(map(_member, metrics))
            + section("Parameters", parameters(defaults, entries))
            + section("Returns", [*entries["return"], *_further_columns(metrics)])
            + section("Other Parameters", parameters(options, shared))
        )


def describes_calls(cls: Class) -> Class:
    """Have ``help()`` of an instance explain how to call it, from the docstrings of ``__call__`` and its members."""
    if cls.__doc__:
        cls.__doc__ = _CallHelp(cls.__doc__)  # type: ignore[assignment]
    return cls
