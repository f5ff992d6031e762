"""Answers to a name that `rfmetrics` or `rfmetrics.yardstick` lacks."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from rfmetrics.advice.attempt import MODULES, Attempt, Given, literal, public, public_names, written
from rfmetrics.advice.foreign import FUNCTIONS, GREATER, REMARKS, Foreign, foreign
from rfmetrics.advice.repairs import repaired
from rfmetrics.rbase.call_site import CallSite
from rfmetrics.rbase.components import bare, no_attribute


def no_name(module: str, name: str, start: str, site: CallSite) -> AttributeError | ImportError:
    """Python would drop an AttributeError's message from ``from ... import``."""
    if not site.imports:
        return no_attribute(name, _answer(start, name, site))
    if (ours := public_names().get(name)) is not None:
        return ImportError(f"{start} Use: from {MODULES[ours[:2]]} import {name}", name=module)
    return ImportError(_answer(start, name, site), name=module)


def _answer(start: str, name: str, site: CallSite) -> str:
    access, ours = site.access(name, None, ""), {bare(k): v for k, v in public_names().items()}
    dotted, arguments = "_".join(access.names), written(access.call, site)
    remarks = {bare(theirs): remark for theirs, remark in REMARKS.items()}
    if dotted != name and bare(name) in ours | remarks and bare(dotted) not in ours | remarks:
        dotted, arguments = name, None  # the rest belongs to what was looked up, as in rf.hpc_cv.head()
    if dotted not in FUNCTIONS and (remark := remarks.get(bare(dotted))):
        return f"{start} {remark}"
    plain = ours.get(bare(dotted.removesuffix("_score")), "")
    entry = foreign(dotted) or (Foreign(plain) if plain and hasattr(public(plain), "metrics") else None)
    if bare(dotted) not in ours and entry:
        return _translated(start, entry, arguments)
    if (found := ours.get(bare(dotted))) is not None:
        if arguments is None or not callable(public(found)):
            return f"{start} Use: {found}"
        return repaired(Attempt(public(found), found, *arguments, (start,))).message(f"It is {found}")
    if family := [full for full in ours.values() if full[3:].startswith(f"{name}_") and "_vec" not in full]:
        return f"{start} Names have underscores, also for R's dots. Choose from {', '.join(family)}."
    # One letter tells short names apart, as mape from smape, so those must have the same letters.
    close = [key for key in ours if sorted(key) == sorted(bare(dotted))]
    close += get_close_matches(bare(dotted), ours, 1, 0.85) if len(dotted) > 5 else []
    if close:
        return f"{start} Did you mean {ours[close[0]]}?"
    return f"{start} dir(rf) and dir(ys) list the names, where ys is rfmetrics.yardstick."


def _translated(start: str, entry: Foreign, arguments: tuple[list[Given], dict[str, Given]] | None) -> str:
    """Another package's function, with the options that give its number."""
    callee = public(entry.ours)
    attempt = Attempt(callee, entry.ours, [], {}, (start, *filter(None, [entry.note])), entry.around)
    if entry.members:
        members = public("ys.metric_set")(*map(public, entry.members))
        name = f"{entry.ours}(ys.metric_set({', '.join(entry.members)}))"
        attempt = replace(attempt, callee=callee(members), name=name)
    vector = next((metric.vector for metric in attempt.metrics if metric.function is callee), None)
    unknown = (
        ["y_true", "y_pred"] if vector else ["data", "truth", "estimate"] if attempt.metrics else ["..."]
    )
    args, named = arguments or (list(map(Given, unknown)), {})
    attempt = replace(attempt, args=args, keywords=named)
    if any(isinstance(x.value, str) for x in args[1:]) or "data" in named:
        attempt = replace(attempt, around=entry.around.replace(" / ", "['.estimate'] / "))
        entry = entry._replace(event=None)
    elif vector is not None:
        attempt = attempt.to(vector)
    attempt = attempt.having(**{option: literal(value) for option, value in entry.options.items()})
    return repaired(_with_event(attempt, entry.event)).message(f"It is {entry.ours}")


def _with_event(attempt: Attempt, event: str | None) -> Attempt:
    """R takes a factor's first level, and other packages the last: unsaid, that gives 1 - AUC."""
    named = set(attempt.keywords)
    if "event_level" not in attempt.parameters or named & {"pos_label", "event_level"}:
        return attempt
    if "multi_class" in named or any(
        isinstance(x.value, np.ndarray) and x.value.ndim > 1 for x in attempt.args
    ):
        return attempt.because("The columns go in the order of a factor's levels, or of the sorted labels.")
    if "estimator" in named or (attempt.value("average", "binary") != "binary" and event != GREATER):
        return attempt
    truth = attempt.args[0] if attempt.args else attempt.keywords.get("y_true")
    if event is None or truth is None:
        return attempt.because(
            "A factor's first level is the event here, unless `event_level` names another."
        )
    theirs = "the greater label" if event == GREATER else "`pos_label`, by default 1"
    reason = f"Name the event of two classes, which in scikit-learn is {theirs}."
    return attempt.having(event_level=Given(event.format(truth.text))).because(reason)
