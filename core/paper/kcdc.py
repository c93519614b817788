"""Kernel conditional deviance (Mitrovic, Sejdinovic and Teh, 2018), on low-rank kernels.

Each conditional distribution of the effect has an embedding. The direction in which the norms of
those embeddings vary less is taken for the causal one.
"""

import numpy as np

from core.base import Floats

WIDTH = 1.0
RIDGE = 4e-6

_TOLERANCE = 1e-9
_MAX_RANK = 200


def kcdc(x: Floats, y: Floats) -> tuple[float, float]:
    """Scores of x → y and y → x."""
    x_factor, y_factor = _gram_factor(x), _gram_factor(y)
    return _deviance(x_factor, y_factor), _deviance(y_factor, x_factor)


def _deviance(cause: Floats, effect: Floats) -> float:
    rank, rows = cause.shape
    regression = np.linalg.solve(cause @ cause.T + rows * RIDGE * np.eye(rank), cause @ effect.T)
    embeddings = regression.T @ cause
    return float(np.sqrt(np.einsum("ij,ij->j", embeddings, embeddings)).var())


def _gram_factor(values: Floats) -> Floats:
    """G, with a few rows, such that GᵀG is the RBF Gram matrix: a pivoted Cholesky factor."""
    scaled = (values - values.mean()) / (np.sqrt(2) * WIDTH * values.std() or 1.0)
    factor = np.empty((min(_MAX_RANK, len(values)), len(values)))
    unexplained = np.ones(len(values))
    for rank, row in enumerate(factor):
        pivot = unexplained.argmax()
        if unexplained[pivot] < _TOLERANCE:
            return factor[:rank]
        np.exp(-((scaled - scaled[pivot]) ** 2), out=row)
        row -= factor[:rank, pivot] @ factor[:rank]
        row /= unexplained[pivot] ** 0.5
        unexplained -= row * row
    return factor
