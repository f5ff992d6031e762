"""randomForestSRC's ``get.*`` functions."""

import sys
from types import ModuleType
from typing import NoReturn

PACKAGE = "randomForestSRC"


class _NamedLikeAFunction(ModuleType):
    """Once imported, this package is what an R user's ``rf.rfsrc(...)`` finds."""

    def __call__(self, *args: object, **keywords: object) -> NoReturn:
        from rfmetrics.advice.foreign import REMARKS

        raise TypeError(f"rfmetrics has no function 'rfsrc'. {REMARKS['rfsrc']}")


sys.modules[__name__].__class__ = _NamedLikeAFunction
