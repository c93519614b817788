"""A stand-in for what a regression has missed, on the scale of its linear predictor.

A doubly robust estimate is still biased by whatever both of its models lack. How far the arms
differ in this stand-in gives the size of that bias, which then widens the interval.
"""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist

from core.analyses.effect.clustering import Clustering
from core.analyses.effect.selection import LIGHT_PENALTY, Regression
from core.analyses.effect.terms import Term, gram
from core.base import Floats

_MOST_BUMPS = 100
_ROWS_A_BUMP = 10
_SHARE_SEEN = 1 / 3  # Of the bias from a random surface in five columns, by so few bumps.
_TELLING = 2  # Standard errors.


def too_weak_to_find(fit: Regression, prices: Mapping[Term, float], leading: int) -> Floats:
    """Weak interactions, and knots a little out of place, leave about as much chi-squared as the
    prices paid. That is taken to confound as strongly as what was found.

    A curve in one column leaves little, since its gentle waves are fitted unasked.
    """
    first, information = fit.first_term, fit.left.information
    searched = {
        place: prices[term]
        for place, term in enumerate(fit.terms, first)
        if prices[term] and min(term).column >= leading and (term[1:] or term[0].shape == "step")
    }
    if not (paid := sum(searched.values())):
        return np.zeros(len(information))
    lines = fit.model[:, [0, *range(1 + leading, first)]]
    found = _beyond(fit.model[:, [*searched]] @ fit.coefficients[[*searched]], lines, information)
    # The more narrowly the terms passed, the more will have failed: at most as many again.
    margin = float(information @ found**2) - paid
    return np.asarray(found * paid / max(margin, paid))


def too_intricate_to_fit(
    fit: Regression, exposures: Floats, leading: int, clustering: Clustering
) -> Floats:
    """What smooth bumps in many columns at once would add, if that moves an exposure's effect.

    It is a second-order test of bias, after Liu, Mukherjee and Robins (2020).
    """
    (score, information), first = fit.left, fit.first_term
    terms = [place for place, term in enumerate(fit.terms, first) if min(term).column >= leading]
    covariates = fit.model[:, [0, *range(1 + leading, first), *terms]]
    both = _beyond(np.hstack([exposures, _bumps(fit, leading)]), covariates, information)
    exposures, bumps = np.hsplit(both, [exposures.shape[1]])
    if not bumps.size:
        return np.zeros(len(score))
    apart = _beyond(bumps, exposures, information)
    smoother = np.linalg.inv(gram(apart, information) + LIGHT_PENALTY * np.eye(bumps.shape[1]))
    # Each row's part in how far the bumps move each exposure's effect.
    pulls = apart @ (smoother @ ((exposures.T * information) @ bumps).T)
    chance = (information @ pulls**2) * clustering.design_effects(pulls, score)
    evidence = ((score @ pulls) ** 2 / (chance + 1e-300)).max()
    belief = 1 - _TELLING**2 / max(evidence, _TELLING**2)
    return np.asarray(bumps @ (smoother @ (score @ apart)) * belief / _SHARE_SEEN)


def _bumps(fit: Regression, leading: int) -> Floats:
    """Gaussian bumps at rows of low to high fit, each column counting by its part in the fit."""
    first = fit.first_term
    parts = fit.coefficients**2 * fit.model.var(axis=0)
    for term, part in zip(fit.terms, parts[first:], strict=True):
        parts[[1 + factor.column for factor in term]] += part
    parts = parts[1 + leading : first]
    places = fit.model[:, 1 + leading : first] * np.sqrt(parts / (parts.sum() or 1))
    count = min(_MOST_BUMPS, len(places) // _ROWS_A_BUMP)
    ranks = np.linspace(0, len(places), count + 2)[1:-1].astype(int)
    centres = places[np.argsort(fit.model @ fit.coefficients)[ranks]]
    return np.asarray(np.exp(-cdist(places, centres, "sqeuclidean") / 2))


def _beyond(values: Floats, known: Floats, information: Floats) -> Floats:
    """The part of the values that the known columns do not explain."""
    squares = gram(known, information) + LIGHT_PENALTY * np.eye(known.shape[1])
    return np.asarray(
        values - known @ np.linalg.solve(squares, ((values.T * information) @ known).T)
    )
