"""NPEL.Classification 0.3.8's classAcc."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import NPEL, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import MAPS
from parity.values import NA, Factor, Num, Record, Text, factor, is_na_real, labels_of, missing, num

_CLASS_ACC = ("classAcc",)


def _continuous(made: Case) -> bool:
    return isinstance(made.args[0], Num)


def _whole_numbers(made: Case) -> bool:
    pred = made.args[0].values[~missing(made.args[0])] if _continuous(made) else np.empty(0)
    return bool(pred.size and np.isfinite(pred).all() and (pred == np.round(pred)).all())


def _na_and_nan(made: Case) -> bool:
    if not _continuous(made):
        return False
    values = np.concatenate([x.values for x in made.args])
    return bool(is_na_real(values).any() and not (np.isfinite(values) | is_na_real(values)).all())


def _labels(made: Case) -> list[str]:
    return [] if _continuous(made) else sorted({x for arg in made.args for x in labels_of(arg)} - {None})


def _numbers(labels: list[str]) -> list[float] | None:
    try:
        numbers = [float(label) for label in labels]
    except ValueError:
        return None
    return None if np.isnan(numbers).any() else numbers


def _renamed(result: Any, names: dict[str, str]) -> Any:
    def rename(old: Any) -> Any:
        return tuple(names[x] for x in old) if old else None

    match result:
        case Record():
            return Record({key: _renamed(x, names) for key, x in result.items.items()})
        case Num():
            return replace(result, names=rename(result.names))
    return replace(result, rows=rename(result.rows), columns=rename(result.columns))


def _under_safe_labels(made: Case, names: dict[str, str], ask: Ask) -> Outcome:
    """R's answer with each label swapped for one that it leaves alone, and `names` put back afterwards."""
    labels = _labels(made)
    if numbers := _numbers(labels):
        labels = [label for _, label in sorted(zip(numbers, labels, strict=True))]
    else:
        labels = list(ask.r(case(NPEL, "base::sort", Text(tuple(labels)))).value.values)
    safe = tuple(f"c{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(len(labels)))
    args = (replace(factor(labels_of(x), labels), levels=safe) for x in made.args)
    answer = ask(made.with_args(*args).with_options(classNames=None))
    if answer.stopped:
        return answer
    shown = {stand_in: names.get(label, label) for stand_in, label in zip(safe, labels, strict=True)}
    return replace(answer, value=_renamed(answer.value, shown))


def _class_names(made: Case) -> dict[str, str] | None:
    """Each label's name, if every label is the number of one."""
    given, labels = made.option("classNames"), _labels(made)
    names = {str(i + 1): name for i, name in enumerate(given.values)} if given else {}
    return names if names and set(labels) <= set(names) else None


def _spare_names(made: Case) -> bool:
    names = _class_names(made)
    return names is not None and str(len(names)) not in _labels(made)


def _with_zeros(made: Case, ask: Ask) -> Outcome:
    names = _class_names(made)
    answer = _under_safe_labels(made, names or {}, ask)
    return replace(answer, warned=True) if made.option("classNames") and not names else answer


def _unordered(made: Case, ask: Ask) -> Outcome:
    return ask(made.with_args(*(replace(x, ordered=False) for x in made.args)))


def _numbered(labels: str) -> Factor:
    return factor(labels, "123")


_ALL_WRONG = [factor(x, ("A01", "A1")) for x in (["A01", "A1"], ["A1", "A01"])]

ENTRIES = [
    Entry(
        name="classacc-whole-numbers",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="a numeric `pred` of whole numbers only, as class codes are",
        r_gives="R-squared, under the name `overallAcc`",
        we_give="refused: make it a factor, or pass `continuous=True`",
        notice="refused",
        example=case(NPEL, "classAcc", num([1, 2, 3, 3]), num([1, 2, 3, 1])),
        applies=_whole_numbers,
        expect=refuse,
    ),
    Entry(
        name="classacc-continuous-weights",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="`weights` with continuous data",
        r_gives="ignored",
        we_give="refused",
        notice="refused",
        example=case(NPEL, "classAcc", num([1.5, 2, 3]), num([1, 2, 4]), weights=num([1, 1, 9])),
        applies=lambda made: _continuous(made) and made.option("weights"),
        expect=refuse,
    ),
    Entry(
        name="classacc-na-and-nan",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="continuous data with an NA beside a NaN or an infinity",
        r_gives="NA or NaN, by where they stand and on what hardware",
        we_give="NA",
        notice="no number",
        example=case(NPEL, "classAcc", num([np.nan, 0.5]), num([NA, 1])),
        applies=_na_and_nan,
        expect=lambda made, ask: Outcome(Record({"overallAcc": num(NA), "mse": num(NA)})),
    ),
    Entry(
        name="classacc-ordered",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="ordered factors",
        r_gives="an error",
        we_give="accepted",
        notice="R stops",
        example=case(NPEL, "classAcc", factor("aab", ordered=True), factor("abb", ordered=True)),
        applies=lambda made: any(isinstance(x, Factor) and x.ordered for x in made.args),
        expect=_unordered,
        shown=("overallAcc",),
    ),
    Entry(
        name="classacc-zeros-in-labels",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="labels with zeros",
        r_gives="`0` loses its name, `A01` merges with `A1`, and `1.05` with `1.5`",
        we_give="labels are left as they are",
        notice="warns",
        example=case(NPEL, "classAcc", *_ALL_WRONG),
        applies=lambda made: any("0" in label for label in _labels(made)),
        expect=_with_zeros,
        shown=("overallAcc",),
    ),
    Entry(
        name="classacc-spare-names",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="`classNames` longer than the largest class number",
        r_gives="ignored, with a warning",
        we_give="subset, as the manual says",
        notice="convention",
        example=case(
            NPEL, "classAcc", _numbered("112"), _numbered("122"), classNames=Text(("bog", "fen", "lake"))
        ),
        applies=_spare_names,
        expect=lambda made, ask: _under_safe_labels(made, _class_names(made) or {}, ask),
        shown=("userAcc",),
    ),
    Entry(
        name="classacc-names-for-text",
        versions=MAPS,
        functions=_CLASS_ACC,
        when="`classNames` with text labels",
        r_gives="ignored",
        we_give="ignored, with a warning",
        notice="convention",
        example=case(NPEL, "classAcc", factor("aab"), factor("abb"), classNames=Text(("bog", "fen"))),
        applies=lambda made: made.option("classNames") and _numbers(_labels(made)) is None,
        expect=lambda made, ask: replace(ask(made), warned=True),
        shown=("userAcc",),
    ),
]
