"""Cases for delong(), which pROC answers."""

from dataclasses import replace
from functools import partial

import numpy as np

from parity.case import PROC, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.values import NA, Column, Factor, Frame, Num

# pROC's z divides a difference of two rounded AUCs. At 600 rows that can be 5e-6, with 11 good digits.
_PAIRED_TOLERANCE = 1e-10


def _rated(scores: Num, draw: Draw) -> Factor:
    """The scores in bands, as an ordered factor. Some levels may be unused, and some are named by numbers."""
    count = draw.integer(2, 9)
    codes = np.searchsorted(np.sort(draw.rng.random(count - 1)), scores.values)
    levels = draw.pick(draw.levels(count), draw.levels(count), tuple(str(5 * k) for k in range(count)))
    return Factor(np.where(np.isnan(scores.values), -1, codes), levels, ordered=True)


def _delong(paired: bool, draw: Draw) -> Case:
    truth, prob = draw.classes(2)
    event = draw.integer(0, 1)
    scores = {"p": Num(prob.values[:, event].copy())}
    if paired:
        rival = scores["p"].values + draw.rng.normal(0, draw.pick(0.0, 0.05, 0.3, 0.3, 3), draw.rows)
        rival = np.round(rival, 1) + 0.0 if draw.has("tied") else rival
        scores["q"] = Num(draw.spoil(rival, NA) if draw.has("missing") else rival)
    options = draw.options(level=draw.pick(0.5, 0.9, 0.99))
    if paired:
        options |= draw.options(alternative=draw.pick("two.sided", "less", "less", "greater", "greater"))
    frame = Frame(
        {"obs": truth} | {k: _rated(x, draw) if draw.chance(0.25) else x for k, x in scores.items()}
    )
    made = case(
        PROC, "delong", frame, *map(Column, frame.columns), event_level=truth.levels[event], **options
    )
    return replace(made, tolerance=_PAIRED_TOLERANCE) if paired else made


def subjects() -> list[Subject]:
    return [
        Subject("delong", PROC, "ci.auc", partial(_delong, False), recorded=4 * len(SHAPES)),
        Subject("delong_paired", PROC, "roc.test", partial(_delong, True), recorded=6 * len(SHAPES)),
    ]
