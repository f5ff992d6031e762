"""The model-performance metrics of randomForestSRC and NPEL, with R's answers.

yardstick's are in `rfmetrics.yardstick`.
"""

import lazy_loader

__version__ = "0.3.2"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi


def __getattr__(name: str) -> object:
    from rfmetrics.advice import exported, missing

    if name not in __all__:
        raise missing(__name__, name)
    globals()[name] = value = exported(_load(name), __name__)
    return value
