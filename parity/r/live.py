"""Ask the real R packages, through rpy2."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from parity.case import Case, Outcome
from parity.r.forms import r_form
from parity.r.objects import from_rpy2
from parity.values import Call, Column, Factor, Function, Matrix, Num, Text


class NoR(RuntimeError):
    """R or rpy2 cannot be started."""


class LiveR:
    """The R session of this process; get it from `live_r()`."""

    def __init__(self) -> None:
        try:
            from rpy2 import rinterface

            rinterface.initr()
        except Exception as error:  # rpy2 has no one class for an R that is absent or broken
            raise NoR(f"this needs R and rpy2, which `make parity` sets up ({error})") from error
        self._ri = rinterface
        helpers = rinterface.evalr(
            files("parity.r").joinpath("session.R").read_text("utf-8"), envir=rinterface.baseenv["new.env"]()
        )
        self._helpers = dict(zip(helpers.do_slot("names"), helpers, strict=True))
        self._as_call, self._as_name = rinterface.baseenv["as.call"], rinterface.baseenv["as.name"]
        self._versions: dict[str, str | None] = {}
        self._exports: dict[str, frozenset[str]] = {}
        self._heads: dict[str, Any] = {}

    def version(self, package: str) -> str | None:
        if package not in self._versions:
            self._versions[package] = next(iter(self._helpers["version"](package)), None)
        return self._versions[package]

    def exports(self, package: str) -> frozenset[str]:
        if package not in self._exports:
            self._exports[package] = frozenset(
                self._helpers["exports"](package) if self.version(package) else ()
            )
        return self._exports[package]

    def signature(self, package: str, name: str) -> tuple[list[str], list[str], list[float]]:
        """An export's argument names, and its attributes "direction" and "range", each empty if it has none."""
        arguments, direction, limits = self._helpers["signature"](package, name)
        return list(arguments), list(direction), list(limits)

    def ask(self, case: Case) -> Outcome:
        boxed = self._ri.ListSexpVector([self._to_r(r_form(case.call), case.package)])
        value, warnings, error = self._helpers["ask"](boxed, self._to_r(case.seed, case.package))
        if len(error):
            return Outcome(stopped=True, message=" ".join(error[0].split()))
        message = " ".join(warnings[0].split()) if len(warnings) else ""
        return Outcome(from_rpy2(value), bool(len(warnings)), message=message)

    def forest(self, dataset: str, response: str, trees: int, seed: int) -> tuple[Factor, Matrix]:
        y, prob = from_rpy2(self._helpers["forest"](dataset, response, trees, seed)).items
        return y, Matrix(prob.values, prob.columns)

    def _to_r(self, form: Any, package: str) -> Any:
        ri = self._ri
        match form:
            case None:
                return ri.NULL
            case bool():
                return ri.BoolSexpVector([form])
            case int() | float():
                return ri.FloatSexpVector([form])
            case str():
                return ri.StrSexpVector([form])
            case Num() if form.values.size:
                # A copy of the bytes keeps NA's payload.
                return ri.FloatSexpVector.from_memoryview(np.ascontiguousarray(form.values).data)
            case Num():
                return ri.FloatSexpVector([])
            case Text():
                return ri.StrSexpVector([ri.NA_Character if x is None else x for x in form.values])
            case Column():
                return self._as_name(form.name)
            case Function():
                return self._head(form.name if "::" in form.name else f"{package}::{form.name}")
            case Call():
                head = Function(form.function) if isinstance(form.function, str) else form.function
                parts = [head, *form.args, *form.options.values()]
                call = ri.ListSexpVector([self._to_r(part, package) for part in parts])
                if form.options:
                    names = [""] * (1 + len(form.args)) + list(form.options)
                    call.do_slot_assign("names", ri.StrSexpVector(names))
                return self._as_call(call)
        raise TypeError(f"cannot send a {type(form).__name__} to R")

    def _head(self, qualified: str) -> Any:
        if qualified not in self._heads:
            names = [self._as_name(name) for name in ("::", *qualified.split("::"))]
            self._heads[qualified] = self._as_call(self._ri.ListSexpVector(names))
        return self._heads[qualified]


@cache
def live_r() -> LiveR:
    return LiveR()
