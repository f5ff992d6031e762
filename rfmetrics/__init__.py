"""The model-performance metrics of randomForestSRC and NPEL, with R's answers.

yardstick's are in `rfmetrics.yardstick`.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
