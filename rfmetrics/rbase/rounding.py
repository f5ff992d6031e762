"""R 4's ``round()``."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def r_round(x: ArrayLike, digits: int) -> NDArray[Any]:
    """The nearer of the two doubles that stand for the neighbouring decimals; on a tie, the even one.

    The distances are measured in floating point, which is why neither ``np.round`` nor ``round`` agrees.
    """
    size = np.abs(np.asarray(x, dtype=np.float64))
    scale = 10.0**digits
    below = np.floor(size * scale)
    down, up = below / scale, np.ceil(size * scale) / scale
    with np.errstate(invalid="ignore"):
        goes_down = (size - down < up - size) | ((size - down == up - size) & (below % 2 == 0))
    return np.where(np.isfinite(size), np.copysign(np.where(goes_down, down, up), x), x)
