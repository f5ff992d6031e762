"""Limits for a proportion."""

import numpy as np

from rfmetrics.summaries.rows import Array, Values


def score_limits(shares: Array, trials: Array, multiplier: Values) -> Array:
    """Wilson's limits: the proportions from which these lie `multiplier` standard errors away."""
    pull = multiplier**2 / trials
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return np.asarray((shares + pull / 2 + np.array([-reach, reach])) / (1 + pull))
