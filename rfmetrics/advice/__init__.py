"""Answers a call or a name that failed with the call to use. Its modules are imported at the first failure."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from types import FunctionType
from typing import TypeVar, cast

from rfmetrics.rbase.call_site import CallSite
from rfmetrics.rbase.conditions import InputError, is_ours

Function = TypeVar("Function", bound=Callable[..., object])


def guided(function: Function) -> Function:
    """Python refuses a wrong keyword before a function starts, so only a wrapper sees the whole attempt."""

    @wraps(function)
    def call(*args: object, **keywords: object) -> object:
        try:
            return function(*args, **keywords)
        except (TypeError, InputError) as error:
            if not is_ours(sys._getframe(1)):
                from rfmetrics.advice.repairs import advise

                with suppress(Exception):  # arguments too odd to advise on keep their own error
                    advise(error, call, args, keywords)
            raise

    return cast(Function, call)


def exported(value: object, module: str) -> object:
    """A public name of `module`. A function that is not yet `guided` becomes so, and pickles as that module's."""
    if not isinstance(value, FunctionType) or hasattr(value, "metrics"):
        return value
    function = guided(value)
    function.__module__ = module
    return function


def missing(module: str, name: str) -> AttributeError | ImportError:
    """The error for a name that `module` lacks. A probe, or the import of a subpackage, gets the plain one."""
    start, site = f"module {module!r} has no attribute {name!r}", CallSite()
    if name.startswith("_") or f"{module}.{name}" in sys.modules or not (site.looks_up or site.imports):
        return AttributeError(start)
    from rfmetrics.advice.names import no_name

    return no_name(module, name, f"{start}.", site)
