"""Cases for delong(), which pROC answers."""

from dataclasses import replace
from functools import partial

import numpy as np

from parity.case import PROC, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.values import NA, Column, Frame, Num

# pROC's z divides a difference of two rounded AUCs. At 600 rows that can be 5e-6, with 11 good digits.
_PAIRED_TOLERANCE = 1e-10


def _delong(paired: bool, draw: Draw) -> Case:
    truth, prob = draw.classes(2)
    event = draw.integer(0, 1)
    scores = {"p": Num(prob.values[:, event].copy())}
    if paired:
        rival = scores["p"].values + draw.rng.normal(0, draw.pick(0.0, 0.05, 0.3, 0.3, 3), draw.rows)
        rival = np.round(rival, 1) + 0.0 if draw.has("tied") else rival
        scores["q"] = Num(draw.spoil(rival, NA) if draw.has("missing") else rival)
    options = draw.options(level=draw.pick(0.5, 0.9, 0.99))
    columns = map(Column, ("obs", *scores))
    made = case(
        PROC, "delong", Frame({"obs": truth, **scores}), *columns, event_level=truth.levels[event], **options
    )
    return replace(made, tolerance=_PAIRED_TOLERANCE) if paired else made


def subjects() -> list[Subject]:
    return [
        Subject("delong", PROC, "ci.auc", partial(_delong, False), recorded=3 * len(SHAPES)),
        Subject("delong_paired", PROC, "roc.test", partial(_delong, True), recorded=3 * len(SHAPES)),
    ]
