"""The search for curves, bends and interactions that a regression still lacks."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.analyses.effect.terms import (
    MOST_FACTORS,
    Factor,
    Residuals,
    Shape,
    Term,
    columns_of,
    evaluate,
    midway,
    shaped,
)
from core.base import Floats

_Rough = NDArray[np.floating[Any]]
"""Single precision is enough for a shortlist, and twice as fast."""

_SHAPE_COST: dict[Shape, float] = {
    "line": 0,
    "square": 1,
    "log": 1,
    "wave": 2,
    "bend": 3,
    "step": 4,
}
_COARSE_KNOTS = np.linspace(0, 1, 5)[1:-1]
_FINE_KNOTS = np.linspace(0, 1, 25)[1:-1]
_ROWS_BEYOND_KNOT = 10
_MOST_PARENTS = 32
_SHORTLIST = 80
_MOST_PAIRS = 20
_MOST_GENTLY_PAIRED = 10
_AFTER_THE_LOWEST_WAVE = 2.5


class CurveSearch:
    """Proposes terms for one regression. Its `leading` columns may change any other's effect."""

    def __init__(self, columns: Floats, leading: int) -> None:
        self._columns, self._leading = columns, leading
        self._lines = [Factor(j, "line", 0.0, mean) for j, mean in enumerate(columns.mean(axis=0))]
        self._shapes: dict[tuple[int, bool], list[tuple[Shape, Floats]]] = {}

    def shortlist(self, terms: Sequence[Term], left: Residuals) -> dict[Term, float]:
        """The most promising terms by a quick, approximate statistic, with their prices."""
        active = {*columns_of(terms), *range(self._leading)}
        ranked = sorted(
            (*self._products_of_lines(left), *self._extensions(terms, active, left)),
            key=lambda found: -found[0] / found[1],
        )
        best: dict[Term, float] = {}
        for _, price, term in ranked:
            if len(best) < _SHORTLIST and (term := tuple(sorted(term))) not in terms:
                best[term] = min(price, best.get(term, math.inf))
        return best

    def gentle(self, terms: Sequence[Term], *, paired: bool) -> list[Term]:
        """Of the columns in use: the lowest waves, any products of two, then the higher waves."""
        used = columns_of(terms)
        factors = (factor for column in used for factor in self._factors(column, fine=False)[0])
        there = {term[0][:3] for term in terms if len(term) == 1}
        waves = [(f,) for f in factors if f.shape == "wave" and f[:3] not in there]
        lines = [self._lines[column] for column in used if paired and column >= self._leading]
        pairs = itertools.combinations(sorted(lines[:_MOST_GENTLY_PAIRED]), 2)
        products = [pair for pair in pairs if pair not in terms]
        return sorted([*waves, *products], key=lambda term: term[0].knot or _AFTER_THE_LOWEST_WAVE)

    def _products_of_lines(self, left: Residuals) -> Iterator[tuple[float, float, Term]]:
        """Two columns may act together though neither does alone."""
        if (count := len(self._lines)) < 2:
            return
        centred = self._columns.astype(np.float32)
        centred -= [line.centre for line in self._lines]
        statistics = np.triu(_statistics(centred.T, centred.T, left), 1)
        price = 3 + 2 * math.log(count * (count - 1) / 2)
        for place in np.argsort(-statistics, axis=None)[:_MOST_PAIRS]:
            a, b = divmod(int(place), count)
            if a < b:
                yield statistics[a, b], price, (self._lines[a], self._lines[b])

    def _extensions(
        self, terms: Sequence[Term], active: set[int], left: Residuals
    ) -> Iterator[tuple[float, float, Term]]:
        """A new factor, alone or times a term that is there already."""
        leading = [(line,) for line in self._lines[: self._leading]]
        extendable = [term for term in terms if len(term) < MOST_FACTORS]
        # The first terms are the strongest, and the latest have not yet been tried.
        half = _MOST_PARENTS // 2
        parents: list[Term] = [(), *leading, *extendable[:half], *extendable[half:][-half:]]
        products = evaluate(parents, self._columns).T.astype(np.float32)
        parent_cost = np.full(len(parents), 1 + 2 * math.log(len(parents)))
        parent_cost[0], parent_cost[1 : 1 + self._leading] = 0, 1
        for column in range(len(self._lines)):
            factors, values = self._factors(column, fine=column in active)
            statistics = _statistics(products, values, left)
            if len(factors) > 1:
                own = [term for term in terms if len(term) == 1 and term[0].column == column]
                known = evaluate([(self._lines[column],), *own], self._columns)
                statistics[0, 1:] = _statistics(products[:1], _beyond(values[1:], known), left)[0]
            rivals = len(active) if column in active else len(self._lines)
            costs = [1 + 2 * math.log(rivals) + _SHAPE_COST[factor.shape] for factor in factors]
            prices = parent_cost[:, None] + costs
            promise = statistics / prices
            for row in np.flatnonzero(promise.max(axis=1) > 0.3):
                if all(factor.column != column for factor in parents[row]):
                    for place in {0, *np.argsort(-promise[row])[:2].tolist()}:
                        term = (*parents[row], factors[place])
                        yield statistics[row, place], prices[row, place], term

    def _factors(self, column: int, *, fine: bool) -> tuple[list[Factor], Floats]:
        """A column's line, then its other factors, and their centred values: one row each."""
        values = self._columns[:, column]
        if (column, fine) not in self._shapes:
            self._shapes[column, fine] = _shapes_for(values, _FINE_KNOTS if fine else _COARSE_KNOTS)
        shapes = self._shapes[column, fine]
        rows = np.vstack(
            [shaped(shape, values, knots[:, None]) for shape, knots in shapes], dtype=np.float32
        )
        centres = rows.mean(axis=1, keepdims=True)
        named = [(shape, knot) for shape, knots in shapes for knot in knots.tolist()]
        factors = [
            Factor(column, shape, knot, centre)
            for (shape, knot), centre in zip(named, centres[:, 0].tolist(), strict=True)
        ]
        return [self._lines[column], *factors[1:]], rows - centres


def _shapes_for(values: Floats, quantiles: Floats) -> list[tuple[Shape, Floats]]:
    ordered, none = np.sort(values), np.zeros(1)
    if np.count_nonzero(np.diff(ordered)) < 2:
        return [("line", none)]
    places = (quantiles * len(ordered)).astype(int)
    places = places[(places >= _ROWS_BEYOND_KNOT) & (places < len(ordered) - _ROWS_BEYOND_KNOT)]
    knots = np.unique(ordered[places])
    knots = knots[knots < ordered[-min(_ROWS_BEYOND_KNOT, len(ordered))]]
    knots = midway(knots, ordered)
    origin = ordered[:1] - max(0.1 * (np.median(ordered) - ordered[0]), 0.01)
    waves = np.arange(2.0, min(len(knots) + 2, 8))
    smooth: list[tuple[Shape, Floats]] = [("square", none), ("log", origin), ("wave", waves)]
    return [("line", none), *smooth, ("bend", knots), ("step", knots)]


def _beyond(rows: Floats, known: Floats) -> Floats:
    """The part of each row that the known columns do not explain."""
    basis = np.linalg.qr(known)[0].astype(np.float32)
    return np.asarray(rows - (rows @ basis) @ basis.T)


def _statistics(first: _Rough, second: _Rough, left: Residuals) -> Floats:
    """The score statistic for the product of each row of `first` with each of `second`."""
    score, information = (part.astype(np.float32) for part in left)
    return np.asarray(
        ((first * score) @ second.T) ** 2 / ((first**2 * information) @ (second**2).T + 1e-2)
    )
