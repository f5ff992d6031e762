"""R's default random numbers: its seeding of the Mersenne Twister and its rejection sampling."""

from __future__ import annotations

import threading
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rfmetrics.docstrings import documented
from rfmetrics.rbase.conditions import InputError

_STATE_WORDS = 624
_DISCARDED_WORDS = 51  # 50 rounds of scrambling, and one word that R overwrites with the position

_lock = threading.Lock()
_seeded: np.random.MT19937 | None = None


@documented
def set_seed(seed: int | None) -> None:
    """R's ``set.seed()``: `get_bayes_rule`, `get_confusion` and `predict` then break ties as R does.

    NumPy's global generator is not touched, and `bootstrap` has a seed of its own.

    Parameters
    ----------
    seed : int or None
        The number that R was given. None makes the tie-breaks random again.

    Returns
    -------
    None
        The seed holds for all later calls, in every thread.

    >>> rf.set_seed(1)
    >>> list(rf.get_bayes_rule(pd.DataFrame(1 / 3, range(6), ["a", "b", "c"])))
    ['a', 'c', 'a', 'b', 'a', 'c']
    >>> rf.set_seed(None)
    """
    global _seeded
    if seed is not None and not (isinstance(seed, Integral) and abs(int(seed)) < 2**31):
        raise InputError(
            f"`seed` is {seed!r}, which is not an R integer. Use a whole number within ±2147483647."
        )
    with _lock:
        _seeded = None if seed is None else _generator(int(seed))


def set_state(words: NDArray[Any], position: int) -> None:
    """Go on from a point in R's stream: the generator's words, and how many of them it has used."""
    global _seeded
    with _lock:
        _seeded = _at(words, position)


def is_seeded() -> bool:
    """Whether `set_seed` is in force."""
    return _seeded is not None


def sample_each(sizes: NDArray[Any]) -> NDArray[np.intp]:
    """For each size k below 32,768 in turn, R's ``sample(k, 1)``, counted from zero."""
    with _lock:
        if _seeded is not None:
            return _rejection_sample(_seeded, sizes)
    return np.random.default_rng().integers(sizes, dtype=np.intp)


def _generator(seed: int) -> np.random.MT19937:
    words = []
    for _ in range(_DISCARDED_WORDS + _STATE_WORDS):
        seed = (69069 * seed + 1) & 0xFFFFFFFF
        words.append(seed)
    return _at(np.array(words[_DISCARDED_WORDS:]), _STATE_WORDS)


def _at(words: NDArray[Any], position: int) -> np.random.MT19937:
    generator = np.random.MT19937()
    generator.state = {"bit_generator": "MT19937", "state": {"key": words.astype(np.uint32), "pos": position}}
    return generator


def _rejection_sample(generator: np.random.MT19937, sizes: NDArray[Any]) -> NDArray[np.intp]:
    masks = 2 ** np.ceil(np.log2(sizes)).astype(np.intp) - 1
    if np.array_equal(masks + 1, sizes):  # powers of two never reject a draw
        return np.asarray((generator.random_raw(len(sizes)) >> 16).astype(np.intp) & masks)
    # A rejection shifts every later draw, so the rows are taken one by one.
    limits, bit_masks = sizes.tolist(), masks.tolist()
    chosen: list[int] = []
    while (row := len(chosen)) < len(limits):
        for draw in (generator.random_raw(len(limits) - row) >> 16).tolist():
            if (value := draw & bit_masks[row]) < limits[row]:
                chosen.append(value)
                row += 1
    return np.array(chosen, dtype=np.intp)
