"""Which terms a regression has.

A term must gain more chi-squared than its price, which grows with the number of terms that it was
picked from, as in Foster and George's risk inflation criterion. So noise seldom enters.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from core.analyses.effect.boxes import BoxSearch, is_box
from core.analyses.effect.clustering import Clustering
from core.analyses.effect.curves import CurveSearch
from core.analyses.effect.terms import Residuals, Term, chunks, columns_of, evaluate, gram
from core.base import Floats, Mask

LIGHT_PENALTY = 1 / 9
"""A chosen term's."""

_DISCOUNT = 0.5  # For a term that is there already.
_PRICE_TO_MOVE = 3
_MOST_BOX_COLUMNS = 16
_LEAST_GAIN = 1e-3
_TERMS_AT_ONCE = 32


class Regression(NamedTuple):
    """A fit at its maximum. The columns of `model` are a constant, the lines, then the terms."""

    model: Floats
    coefficients: Floats
    precision: Floats
    left: Residuals
    terms: list[Term]
    prices: dict[Term, float]

    @property
    def first_term(self) -> int:
        return len(self.coefficients) - len(self.terms)


class Selection:
    def __init__(self, columns: Floats, leading: int, clustering: Clustering, room: int) -> None:
        self._columns, self._clustering, self._room = columns, clustering, room
        self.curves, self._boxes = CurveSearch(columns, leading), BoxSearch(columns)

    def revise(self, fit: Regression) -> list[Term]:
        """Better terms. Adds the new terms' prices to the fit's."""
        offers = {term: (1 - _DISCOUNT) * fit.prices[term] for term in fit.terms}
        for term, price, asked in self._candidates(fit):
            if term not in offers:
                fit.prices[term], offers[term] = price, asked
        if not offers:
            return fit.terms
        pool, lines = list(offers), fit.first_term
        effects, unevenness = self._inflations(fit, pool)
        costs = effects * unevenness**0.5 * [*offers.values()]

        # The likelihood near its maximum, as a quadratic in the terms once the lines are refitted.
        squares, scores = self._moments(fit, pool[len(fit.terms) :])
        shared = np.column_stack([squares[:lines, lines:], scores[:lines]])
        on_lines = np.linalg.solve(fit.precision[:lines, :lines], shared)
        table = np.block([[squares[lines:, lines:], scores[lines:, None]], [scores[lines:], 0]])
        table += np.diag([*LIGHT_PENALTY * effects, 0]) - shared.T @ on_lines

        held = np.arange(len(pool)) < len(fit.terms)
        # Starting afresh as well lets one good term replace several makeshifts.
        starts = (held, np.zeros_like(held))
        _, chosen = max((self._stepwise(table, costs, s) for s in starts), key=lambda x: x[0])
        return [pool[place] for place in np.flatnonzero(chosen)]

    def _candidates(self, fit: Regression) -> Iterator[tuple[Term, float, float]]:
        """Each with its price, and what it must gain now: less, if it only improves on a box."""
        shortlist = self.curves.shortlist(fit.terms, fit.left)
        active = set(columns_of(fit.terms))
        among = columns_of([*fit.terms, *shortlist])[:_MOST_BOX_COLUMNS]
        for place, term in enumerate(fit.terms, fit.first_term):
            if is_box(term):
                left = fit.left.without(fit.coefficients[place] * fit.model[:, place])
                paid = self._boxes.price(term, active)
                for box in self._boxes.refitted(term, among, left):
                    price = self._boxes.price(box, active)
                    yield box, price, price - _DISCOUNT * min(price, paid) + _PRICE_TO_MOVE
        for box in self._boxes.new(among, active, fit.left):
            yield box, (price := self._boxes.price(box, active)), price
        yield from ((term, price, price) for term, price in shortlist.items())

    def _inflations(self, fit: Regression, pool: list[Term]) -> tuple[Floats, Floats]:
        """For each term, its design effect, and its sandwich variance over the model's.

        The second is high if a few rows carry the term. It is low if the term sets apart rows whose
        target never varies, which Wald's statistic would undervalue.
        """
        (score, information), effects, ratios = fit.left, [], []
        for start in range(0, len(pool), _TERMS_AT_ONCE):
            values = evaluate(pool[start : start + _TERMS_AT_ONCE], self._columns)
            effects.append(self._clustering.design_effects(values, score))
            ratios.append(score**2 @ values**2 / (information @ values**2 + 1e-9))
        unevenness = np.maximum(np.hstack(ratios), 1)
        covariance = np.linalg.inv(fit.precision)[:, fit.first_term :]
        robust = score**2 @ (fit.model @ covariance) ** 2
        unevenness[: len(robust)] = robust / covariance.diagonal(-fit.first_term)
        return np.hstack(effects), unevenness

    def _moments(self, fit: Regression, new: list[Term]) -> tuple[Floats, Floats]:
        """The information of the model's columns and the new terms, and their scores at zero."""
        score, information = fit.left
        at_zero, size = score + information * (fit.model @ fit.coefficients), len(fit.precision)
        squares, scores = np.zeros((size + len(new),) * 2), np.zeros(size + len(new))
        for rows in chunks(len(score)):
            values = np.hstack([fit.model[rows], evaluate(new, self._columns[rows])])
            squares += gram(values, information[rows])
            scores += at_zero[rows] @ values
        return squares, scores

    def _stepwise(self, table: Floats, prices: Floats, start: Mask) -> tuple[float, Mask]:
        """The terms at which no addition or removal pays, and what they gain over their prices.

        `table` holds the terms' information, with their scores in its last row and column.
        """
        table, chosen = np.array(table, order="F"), np.zeros(len(prices), dtype=bool)

        def toggle(term: int) -> None:
            """Goodnight's sweep, which is its own inverse."""
            pivot, column = table[term, term], table[:, term].copy()
            blas.dger(-1 / pivot, column, column, a=table, overwrite_a=True)
            table[term] = table[:, term] = column / abs(pivot)
            table[term, term], chosen[term] = -1 / pivot, not chosen[term]

        for term in np.flatnonzero(start).tolist():
            toggle(term)
        for _ in range(4 * len(prices)):
            gains = table[-1, :-1] ** 2 / table.diagonal()[:-1] - np.where(chosen, -prices, prices)
            gains[~chosen] *= chosen.sum() < self._room
            if gains.max() < _LEAST_GAIN:
                break
            toggle(int(gains.argmax()))
        return float(-table[-1, -1] - prices @ chosen), chosen
