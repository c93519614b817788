"""Spearman's rank correlation, with an interval that holds for tied and two-valued columns."""

import numpy as np
from pydantic import Field
from scipy import special

from core.base import Floats, Frozen

_CONFIDENCE = 0.95

Span = tuple[float, float]


class Association(Frozen):
    """The signed rank correlation. Of a category's two levels, the second counts as the higher."""

    estimate: float
    interval: tuple[float, float] = Field(description="A 95% confidence interval.")


def crosses_zero(span: Span) -> bool:
    return span[0] < 0 < span[1]


def blurs_direction(interval: Span, band: Span | None) -> bool:
    """An interval that is padded to suit a whole band may cross zero where the link is clear."""
    return band is not None and crosses_zero(interval) and not crosses_zero(band)


def rank_correlation(x: Floats, y: Floats) -> Association:
    """The interval is Fisher's, with the variance taken from the influence function."""
    if x.min() == x.max() or y.min() == y.max():
        return Association(estimate=0, interval=(-1, 1))
    rows = len(x)
    u, v = Ranks(x), Ranks(y)
    estimate = float(np.clip((u.scores * v.scores).mean(), -1, 1))
    # A row moves the correlation by its own ranks, and by shifting the ranks of the rows above it.
    influence = u.scores * v.scores + u.shift(v.scores) + v.shift(u.scores)
    for own in (u, v):
        influence -= estimate * (own.scores**2 / 2 + own.shift(own.scores))

    inside = np.clip(estimate, -1 + 1e-9, 1 - 1e-9)
    # Rare values that happen never to coincide show too little spread. So the variance is at least
    # that under independence, and allows for one more row in the most telling corner.
    variance = max(influence.var() / (1 - inside**2) ** 2, 1) / (rows - 3)
    variance += (np.abs(u.scores).max() * np.abs(v.scores).max() / rows) ** 2
    reach = special.ndtri((1 + _CONFIDENCE) / 2) * np.sqrt(variance)
    low, high = np.tanh(np.arctanh(inside) + np.array([-reach, reach])).tolist()
    return Association(estimate=estimate, interval=(min(low, estimate), max(high, estimate)))


class Ranks:
    """Each row's mid-rank, as a standard score."""

    def __init__(self, values: Floats) -> None:
        _, self._level, counts = np.unique(values, return_inverse=True, return_counts=True)
        centred = ((np.cumsum(counts) - counts / 2) / len(values) - 0.5)[self._level]
        self._spread = float(centred.std())
        self.scores: Floats = centred / self._spread

    def shift(self, weights: Floats) -> Floats:
        """For each row, what it adds to the mean of `weights` times the other rows' scores."""
        by_level = np.bincount(self._level, weights) / len(weights)
        above = np.cumsum(by_level[::-1])[::-1] - by_level / 2
        return np.asarray(above[self._level] / self._spread)


def rises_and_falls(levels: Floats, other: Floats) -> bool:
    """Whether the other column's mean rank clearly goes both up and down along a few levels."""
    if other.min() == other.max():
        return False
    _, level, counts = np.unique(levels, return_inverse=True, return_counts=True)
    means = np.bincount(level, Ranks(other).scores) / counts
    low, high = np.triu_indices(len(counts), 1)
    steps = (means[high] - means[low]) / np.sqrt(1 / counts[low] + 1 / counts[high])
    return bool(min(steps.max(), -steps.min()) > special.ndtri((1 + _CONFIDENCE) / 2))
