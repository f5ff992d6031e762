"""Cases for NPEL.Classification's classAcc."""

from typing import Any

import numpy as np

from parity.case import NPEL, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.values import Factor, Text, factor, labels_of, take

_WITH_ZEROS = ("0", "10", "A01", "A1", "1.05", "1.5", "100", "20", "2", "007", "-3", "x0")


def _class_acc(draw: Draw) -> Case:
    options: dict[str, Any] = {}
    pair: list[Any]
    if draw.chance(0.25):
        pair = list(draw.numbers())[::-1]
        if draw.shape == "malformed" and draw.chance(0.5):
            options["weights"] = draw.weights()
    else:
        pair, options = _categorical(draw)
    if draw.shape == "malformed" and draw.chance(0.3):
        pair[0] = take(pair[0], np.arange(draw.rows // 2))
    return case(NPEL, "classAcc", *pair, **options)


def _categorical(draw: Draw) -> tuple[list[Any], dict[str, Any]]:
    y, prob = draw.classes()
    k, options = len(y.levels), draw.options(weights=draw.weights())
    levels = y.levels
    if draw.shape == "zeros":
        levels = tuple(draw.some(_WITH_ZEROS, k))
    elif draw.chance(0.3):
        levels = tuple(str(number + 1) for number in draw.some(range(k + draw.pick(0, 0, 2)), k))
        options["classNames"] = Text(
            tuple(f"class {name}" for name in "ABCDEFGHIJKLMNOP"[: k + draw.pick(0, 0, 2)])
        )
    elif draw.chance(0.05):
        options["classNames"] = Text(tuple(f"class {j}" for j in range(k)))
    ordered = draw.chance(0.05)
    pred, valid = (Factor(x.codes, levels, ordered) for x in (draw.predicted(prob, levels), y))
    if draw.rows and draw.chance(0.15):  # an empty Python list is neither text nor numbers
        return [Text(tuple(labels_of(x))) for x in (pred, valid)], options
    if draw.chance(0.3):  # each input with its own levels, in its own order
        pred = factor(labels_of(pred), dict.fromkeys(filter(None, labels_of(pred))), ordered)
    return [pred, valid], options


def subjects() -> list[Subject]:
    return [Subject("classAcc", NPEL, "classAcc", _class_acc, share=8, recorded=10 * len(SHAPES))]
