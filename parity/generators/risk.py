"""Cases for the scores of risks, which riskRegression and survival answer."""

from functools import partial
from typing import Any

import numpy as np

from parity.case import RISK_REGRESSION, SURVIVAL, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.generators.survival import draw_subjects, rough
from parity.ledger.risk import TRUTH
from parity.values import NA, Column, Factor, Floats, Frame, Num

_STATES = "censored", "relapse", "death", "other"


def _times(draw: Draw, time: Floats) -> Floats:
    """Observed times and ones between them; now and then the last, or one past it."""
    seen = np.unique(np.append(time[time >= 0], 0.0))
    pool = np.append(seen[:-1], (seen[:-1] + seen[1:]) / 2)
    if draw.chance(0.1) or not len(pool):
        return np.unique([draw.pick(0, *pool), seen[-1] * draw.pick(1, 1, 1.5)])
    late = pool[pool >= np.quantile(pool, draw.pick(0, 0.4, 0.4))]
    return np.unique(draw.rng.choice(late, draw.integer(1, 4)))


def _score(function: str, draw: Draw) -> Case:
    causes = draw.pick(1, 2, 2, 3)
    truth, risk = draw_subjects(draw, causes)
    status = np.where(truth.event == 0, 1.0, truth.event) if draw.chance(0.1) else truth.event
    times, cause = _times(draw, truth.time), draw.integer(1, causes)
    risks = 1 - np.exp(-np.exp(risk.clip(-5, 5))[:, None] * np.arange(1, len(times) + 1) / 4)
    risks = np.round(risks, 1) if draw.has("tied") else risks
    if draw.shape == "malformed" and draw.chance(0.6):
        risks = draw.pick(1 - risks, 3 * risks, risks[:, :1])
    elif function == "roc_auc_risk" and draw.chance(0.4):
        risks = risk[:, None]
    models = {f"r{at}": Num(rough(draw, own.copy())) for at, own in enumerate(risks.T)}
    columns: dict[str, Any] = {"time": Num(truth.time), "status": Num(status), **models}
    options: dict[str, Any] = {"cause": cause} if draw.chance(0.5 if causes == 1 else 0.97) else {}
    if draw.shape != "malformed" and draw.chance(0.2):
        columns["status"] = Factor(np.nan_to_num(status, nan=-1).astype(np.int64), _STATES[: causes + 1])
        options = {"cause": _STATES[cause]}
    if draw.chance(0.3):
        columns["w"] = Num(draw.rng.integers(draw.pick(0, 1), 4, draw.rows).astype(float))
        options["case_weights"] = Column("w")
    return case(
        RISK_REGRESSION,
        function,
        Frame(columns),
        TRUTH,
        *map(Column, models),
        eval_time=Num(times),
        **options,
    )


def _uno(draw: Draw) -> Case:
    truth, risk = draw_subjects(draw)
    # R can crash on a weight of 0 or less.
    weights = draw.weights().values
    site = draw.rng.integers(0, draw.pick(1, 2, 3, 8), draw.rows).astype(float)
    columns = {
        "time": Num(truth.time),
        "status": Num(truth.event),
        "risk": Num(rough(draw, risk)),
        "site": Num(draw.spoil(site, NA) if draw.has("missing") and draw.chance(0.3) else site),
        "w": Num(np.where(weights <= 0, 1.0, weights)),
    }
    tau = float(_times(draw, truth.time)[-1])
    options = draw.options(tau=tau, strata=Column("site"), case_weights=Column("w"))
    return case(SURVIVAL, "uno_concordance", Frame(columns), TRUTH, Column("risk"), **options)


def _calibration(draw: Draw) -> Case:
    causes = draw.pick(1, 2, 3)
    truth, score = draw_subjects(draw, causes)
    risk = 1 / (1 + np.exp(-score.clip(-9, 9)))
    risk = draw.spoil(risk, NA) if draw.has("missing") and draw.chance(0.5) else risk
    columns = {"time": Num(truth.time), "status": Num(truth.event), "risk": Num(risk)}
    options: dict[str, Any] = {
        "eval_time": Num(_times(draw, truth.time)[-1:]),
        "cause": draw.integer(1, causes),
    }
    options |= {"bins": draw.pick(1, 2, 2, 4), **draw.options(level=draw.pick(0.8, 0.99))}
    if draw.chance(0.5):
        meaning, scale = draw.pick(("frequency", 1), ("importance", 0.3))
        columns["w"] = Num(draw.rng.integers(0, 5, draw.rows).astype(float) * scale)
        options |= {"case_weights": Column("w"), "weights_are": meaning}
    return case(SURVIVAL, "calibration_curve", Frame(columns), TRUTH, Column("risk"), **options)


def subjects() -> list[Subject]:
    scores = "brier_risk", "ipa_risk", "roc_auc_risk"
    return [
        *(
            Subject(name, RISK_REGRESSION, "Score", partial(_score, name), recorded=4 * len(SHAPES))
            for name in scores
        ),
        Subject("uno_concordance", SURVIVAL, "concordance", _uno, recorded=6 * len(SHAPES)),
        Subject("calibration_of_risks", SURVIVAL, "survfit", _calibration, recorded=4 * len(SHAPES)),
    ]
