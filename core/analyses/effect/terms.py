"""The terms that a regression may add to its straight lines.

A term is a product of up to three factors, each a line, curve, bend or step in one column.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.base import Floats

Shape = Literal["line", "square", "log", "wave", "bend", "step"]

MOST_FACTORS = 3
CHUNK = 4096
"""Rows at a time, where all of them would take too much memory."""


class Factor(NamedTuple):
    column: int
    shape: Shape
    knot: float = 0.0
    centre: float = 0.0


Term = tuple[Factor, ...]


class Residuals(NamedTuple):
    """What a fitted regression leaves, as the derivatives of each row's log likelihood."""

    score: Floats
    information: Floats

    def without(self, values: Floats) -> "Residuals":
        """What would be left if these values were taken out of the linear predictor."""
        centred = values - np.average(values, weights=self.information)
        return self._replace(score=self.score + self.information * centred)


def columns_of(terms: Iterable[Term]) -> list[int]:
    return list(dict.fromkeys(factor.column for term in terms for factor in term))


def is_in_covariates(term: Term, leading: int) -> bool:
    """Whether it has none of the `leading` columns, which are the treatment's."""
    return min(term).column >= leading


def evaluate(terms: Sequence[Term], columns: Floats) -> Floats:
    values = np.ones((len(columns), len(terms)), order="F")
    for product, term in zip(values.T, terms, strict=True):
        for factor in term:
            product *= shaped(factor.shape, columns[:, factor.column], factor.knot) - factor.centre
    return values


def shaped(shape: Shape, values: Floats, knot: float | Floats) -> Floats:
    match shape:
        case "line":
            return values
        case "square":
            return values**2 / 2
        case "log":
            return np.log(np.maximum(values - knot, 1e-3))
        case "wave":
            return wave(values, knot)
        case "bend":
            return np.maximum(values - knot, 0)
        case "step":
            return (values > knot).astype(values.dtype)


def wave(values: Floats, frequency: float | Floats) -> Floats:
    """Cosines of about the rank are nearly uncorrelated, so each can be found on its own."""
    return np.asarray(np.cos(frequency * np.pi / 2 * (1 + np.tanh(0.7 * values))))


def midway(knots: Floats, ordered: Floats) -> Floats:
    """Halfway to the next value, so that rounding cannot move a row across a step."""
    return np.asarray((knots + ordered[np.searchsorted(ordered, knots, side="right")]) / 2)


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, rows, CHUNK))


def gram(columns: NDArray[np.floating[Any]], weights: Floats) -> Floats:
    """The columns' weighted sums of products, without a weighted copy of them all."""
    total = np.zeros((columns.shape[1],) * 2)
    for rows in chunks(len(columns)):
        scaled = columns[rows] * np.sqrt(weights[rows, None])
        total += scaled.T @ scaled
    return total
