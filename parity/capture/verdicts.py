"""Same, known, not supported or unexplained: found by running the very test that will be written."""

import inspect
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

import rfmetrics as rf
from parity.capture.calls import Recorded
from parity.capture.port import Expected, statements
from parity.capture.right import outcome_of, right_answers, saved
from parity.capture.shown import side_by_side
from parity.capture.stored import FORMAT, Capture
from parity.ours import python_name, to_python
from parity.values import Function
from rfmetrics import yardstick as ys

Kind = Literal["same", "known difference", "not supported", "UNEXPLAINED"]

# What the manual says that we refuse, by a phrase of the refusal.
_LIMITS = {
    "`cens_model` is 'rfsrc'": 'cens.model = "rfsrc" grows a forest',
    "`na_action` is": "predict() fills gaps with R's own random numbers",
    "saw: its levels are": "predict() has a label that the forest never saw",
    "`subset` must be a slice": "`subset` has row numbers, where we take a mask",
    ", which points to ": "its column is named after the class that is not the event",
    "in their indexes": "its inputs have different names, which R ignores",
}
_OTHER_GENERATOR = "its ties depend on a random stream that we cannot replay"
_OWN_WEIGHTS = (
    "predict-uno-weights: after a test time at or before the first training time, R gives rows their "
    "neighbours' Uno weights. rfmetrics: each row's own, with R's get.cindex on those as the right error."
)
# Where the manual says that we add a warning to R's value.
_MASS_ABOVE = "mass above the largest training outcome"
_MASS_AT_ZERO = "quantile-mass-above-grid: R counts it as lying at 0. rfmetrics: the same, with a warning."
_DROPPED_ROWS = "predict-incomplete-rows: R leaves them out silently. rfmetrics: the same, with a warning."


@dataclass(frozen=True, eq=False)
class Verdict:
    """`why` is a line for each reason, and `values` shows R's beside the right one."""

    made: Recorded
    kind: Kind
    expected: Expected | None = None
    why: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


class _Spooled(Capture):
    def _path(self, name: str) -> Path:
        return self._folder.with_name(name)


class Judge:
    def __init__(self, spool: Path) -> None:
        self._spool = spool
        self._names = {"capture": _Spooled(spool / "test", format=FORMAT), "rf": rf, "ys": ys, "np": np}

    def __call__(self, made: Recorded) -> Verdict:
        if made.call is None:
            return Verdict(made, "not supported", why=(made.cause,))
        replayable, ties = self._ties(made)
        as_r = (
            replace(ties, result=made.result, warns=made.warned)
            if made.result
            else replace(ties, raises="rf.InputError")
        )
        failure = self._failure(made, as_r)
        if failure is None:
            return Verdict(made, "same", as_r)
        if not made.result and isinstance(failure.__cause__, TypeError) and _is_bad_call(failure.__cause__):
            return Verdict(made, "same", replace(ties, raises="TypeError"))
        unexplained = Verdict(made, "UNEXPLAINED", as_r, (str(failure).removeprefix(f"{made.place}: "),))
        try:
            for known in self._known(made, as_r, str(failure)):
                assert known.expected
                if self._failure(made, known.expected) is None:
                    return known
                if not unexplained.values:  # the test must not pass once we go wrong as R does
                    why = (*unexplained.why, *(f"Nor is it the right value by {x}" for x in known.why))
                    unexplained = replace(known, kind="UNEXPLAINED", why=why)
        # The ledger is written for the harness's cases, and a script may pass anything.
        except Exception as error:
            trouble = f"The known differences could not be tried: {type(error).__name__}: {error}"
            unexplained = replace(unexplained, why=(*unexplained.why, trouble))
        cause = _limit(made, failure.__cause__)
        in_classes = made.function != "predict" or "class" in str(failure).removeprefix(made.place)
        if not replayable and not failure.__cause__ and in_classes:
            cause = _OTHER_GENERATOR
        if cause:
            return Verdict(made, "not supported", why=(cause,))
        return unexplained

    def _failure(self, made: Recorded, expected: Expected) -> AssertionError | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                exec("\n".join(statements(made, expected, lambda name, file: file)), dict(self._names))
        except AssertionError as failure:
            return failure
        except rf.InputError as error:
            return AssertionError(f"its data cannot be read: {error}".replace(str(self._spool), ""))
        return None

    def _known(self, made: Recorded, as_r: Expected, failure: str) -> Iterator[Verdict]:
        if made.function == "get.quantile.stat" and _MASS_ABOVE in failure:
            yield Verdict(made, "known difference", replace(as_r, warns=True), (_MASS_AT_ZERO,))
        if made.function == "predict":
            yield from self._known_of_predict(made, as_r)
            return
        for right, entries in right_answers(made, self._spool):
            if right.stopped or right.raised:
                expected = replace(as_r, result=None, warns=False, raises=right.raised or "rf.InputError")
            else:
                file = saved(right.value, made, self._spool)
                expected = replace(as_r, result=file, warns=right.warned, raises="")
            why = tuple(f"{x.name}: {x.when}. R: {x.r_gives}. rfmetrics: {x.we_give}." for x in entries)
            values = side_by_side(outcome_of(made, self._spool), right)
            yield Verdict(made, "known difference", expected, why, values)

    def _known_of_predict(self, made: Recorded, as_r: Expected) -> Iterator[Verdict]:
        why = (_DROPPED_ROWS,) * made.dropped_rows + (_OWN_WEIGHTS,) * bool(made.with_own_weights)
        if why and made.result:
            right = made.with_own_weights or made.result
            errors = [
                np.asarray(rf.read_rds(self._spool / x).get("err.rate", [None]))[-1]
                for x in (made.result, right)
            ]
            values = (
                (f"R gives:  err.rate: {errors[0]}", f"Right is: err.rate: {errors[1]}")
                if made.with_own_weights
                else ()
            )
            expected = replace(as_r, result=right, warns=made.warned or made.dropped_rows)
            yield Verdict(made, "known difference", expected, why, values)

    def _ties(self, made: Recorded) -> tuple[bool, Expected]:
        """Whether we can draw as R did, and how. If not, any fixed seed serves a call that has no ties."""
        if made.state is None:
            return True, Expected()
        state = rf.read_rds(self._spool / made.state).astype(np.int64)
        # R's code for Mersenne-Twister with rejection sampling, whatever makes its normal numbers.
        if made.tangled or (state[0] % 100, state[0] // 10000) != (3, 1):
            return False, Expected(seed=1)
        seed = _seed_of(state)
        return True, Expected(state=made.state) if seed is None else Expected(seed=seed)


def _seed_of(state: Any) -> int | None:
    """The seed, if nothing was drawn since set.seed(), which fills the words by steps of x -> 69069 x + 1."""
    words = state[2:] % 2**32
    if state[1] != len(words) or ((69069 * words[:-1] + 1) % 2**32 != words[1:]).any():
        return None
    seed = int(words[0])
    for _ in range(52):
        seed = (seed - 1) * pow(69069, -1, 2**32) % 2**32
    return seed - 2**32 * (seed >= 2**31)


def _is_bad_call(error: TypeError) -> bool:
    return "required" in str(error) or "unexpected keyword" in str(error)


def _limit(made: Recorded, error: BaseException | None) -> str | None:
    """Why we refuse, if that is a stated limit."""
    assert made.call
    if isinstance(error, TypeError) and isinstance(made.call.function, str):
        ours = inspect.signature(to_python(Function(made.call.function), made.package)).parameters
        if lacking := [name for name in made.call.options if python_name(name) not in ours]:
            return f"{made.function}() has no counterpart of `{lacking[0]}`"
    if isinstance(error, rf.InputError):
        return next((cause for phrase, cause in _LIMITS.items() if phrase in str(error)), None)
    return None
