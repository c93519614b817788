"""Information-geometric causal inference (Daniušis et al., 2010), in its entropy form.

The column that is closer to the reference distribution is taken for the cause. The score looks
at the two marginals only, and never at the pairing.
"""

import numpy as np

from core.base import Floats

_TINY = 1e-300


def igci_gaussian(x: Floats, y: Floats) -> tuple[float, float]:
    """Scores of x → y and y → x, with a Gaussian reference."""
    score = _entropy(y, float(y.std())) - _entropy(x, float(x.std()))
    return score, -score


def igci_uniform(x: Floats, y: Floats) -> tuple[float, float]:
    """Scores of x → y and y → x, with a uniform reference."""
    score = _entropy(y, float(np.ptp(y))) - _entropy(x, float(np.ptp(x)))
    return score, -score


def _entropy(values: Floats, scale: float) -> float:
    """The spacing estimate for `values / scale`, but for a constant that depends on their count."""
    ordered = _spread_ties(values)
    step = round(len(values) ** 0.5)
    spacings = np.maximum(ordered[step:] - ordered[:-step], _TINY)
    return float(np.log(spacings).mean() - np.log(max(scale, _TINY)))


def _spread_ties(values: Floats) -> Floats:
    """The sorted values, with equal ones spread evenly over the step that they were rounded to.

    Skipping their zero spacings instead would make the more coarsely rounded column the cause.
    """
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) in (1, len(values)):
        return np.repeat(levels, counts)
    gaps = np.diff(levels)
    width = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    place = np.arange(len(values)) + 0.5 - np.repeat(np.cumsum(counts) - counts / 2, counts)
    return np.asarray(np.repeat(levels, counts) + place * np.repeat(width / counts, counts))
