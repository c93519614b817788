"""Products of cosines in the columns' ranks, which together can follow any smooth function.

Low frequencies, few factors and the columns that matter most come first, as in the sieve of Zhang
and Simon (2023).
"""

import heapq
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from core.base import Floats

Waves = NDArray[np.float32]
"""A column for each. In single precision, since there are hundreds."""

_MOST_COLUMNS = 20
_HIGHEST_FREQUENCY = 12
_SMOOTHNESS = 2.5
_FLATTENING = 0.7  # A column may do more with others than it was seen to do alone.
_INTERPLAY = 1.5  # The higher, the more is expected of products.


def likeliest_waves(columns: Floats, importances: Floats, count: int) -> Waves:
    """Up to `count` of them, each scaled by how large it is expected to be."""
    shares = _INTERPLAY * importances**_FLATTENING / (importances**_FLATTENING).sum()
    ranks = {
        column: (stats.rankdata(columns[:, column]) - 0.5) / len(columns)
        for column in np.argsort(-shares)[:_MOST_COLUMNS].tolist()
    }
    products: list[tuple[float, tuple[tuple[int, int], ...]]] = [(1.0, ())]
    for column, own in ranks.items():
        longer = [
            (variance * shares[column] / frequency**_SMOOTHNESS, (*factors, (column, frequency)))
            for frequency in range(1, min(len(np.unique(own)), _HIGHEST_FREQUENCY + 1))
            for variance, factors in products
        ]
        products = heapq.nlargest(count + 2, products + longer)
    # Exchanged frequencies tie, and rounding must not choose between them.
    least = products[-1][0] * (1 + 1e-6) if products[count + 1 :] else 0
    products = [
        (variance, factors) for variance, factors in products if factors and variance > least
    ]

    @cache
    def cosine(column: int, frequency: int) -> Waves:
        values = np.sqrt(2) * np.cos(np.pi * frequency * ranks[column])
        return np.asarray(values - values.mean(), dtype=np.float32)

    waves = np.empty((len(columns), len(products)), dtype=np.float32, order="F")
    for wave, (variance, factors) in zip(waves.T, products, strict=True):
        wave[:] = np.sqrt(variance) * np.prod([cosine(*factor) for factor in factors], axis=0)
    return waves
