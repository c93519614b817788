"""What a regression has missed, and what that does to an estimate.

A doubly robust estimate is still biased by whatever both of its models lack. Much of that is too
faint to be chosen term by term, but shows when hundreds of waves are fitted at once. The bias that
they show is taken off, as in Liu, Mukherjee and Robins (2020), and more is allowed for.
"""

import numpy as np

from core.analyses.effect.clustering import Clustering
from core.analyses.effect.sample import Sample, kish_size
from core.analyses.effect.scores import Fit
from core.analyses.effect.selection import LIGHT_PENALTY, Regression
from core.analyses.effect.terms import chunks, gram, is_in_covariates
from core.analyses.effect.waves import Waves, likeliest_waves
from core.base import Floats

_MOST_WAVES = 300
_ROWS_A_WAVE, _ROWS_A_TERM = 3, 6
_PRIOR_VARIANCE = 5  # Of all the waves together, in units of a row's noise.
_LEAST_IMPORTANCE = 2  # In chi-squared.
_MOST_BEYOND_REACH = 2


class Remainder:
    """Of a regression on `leading` columns of treatment and then the sample's design."""

    def __init__(self, sample: Sample, fit: Regression, leading: int, unit: float) -> None:
        self._sample, self._unit, self._score = sample, unit, fit.left.score
        importances = _importances(fit)[leading:] + _LEAST_IMPORTANCE
        # The more columns matter, the more of their interplay lies beyond any search.
        self._beyond_reach = min(float(np.log(kish_size(importances))), _MOST_BEYOND_REACH)
        self._weak = _too_weak_to_find(fit, leading, self._beyond_reach)
        self._waves = likeliest_waves(sample.design, importances, _room(sample, fit, importances))
        _whiten(self._waves, fit, leading)
        # What a person's own rows add to their fit, which would pass noise off as bias.
        self._own = np.zeros(len(self._score))
        for wave in self._waves.T:
            self._own += wave * np.bincount(sample.clusters, wave * self._score)[sample.clusters]

    def correction(self, imbalance: Floats, crude: Floats) -> Fit:
        """What to add to an estimate, with its own error and the allowance.

        A term that the regression lacks biases the estimate by the average of the term times
        `imbalance`. With `crude` in its place, that is the bias of a plain comparison.
        """
        sample = self._sample
        shares = self._unit * imbalance * sample.weights / sample.weights.sum()
        pulls = self._waves @ (shares.astype(np.float32) @ self._waves)
        by_row = pulls * self._score - shares * self._own
        by_person = np.bincount(sample.clusters, by_row, sample.cluster_count).astype(float)
        seen, chance = float(by_person.sum()), float(by_person @ by_person)
        believed = seen * (1 - chance / max(seen**2, chance, 1e-300))
        weak = self._unit * sample.average(crude * self._weak)
        return Fit(-seen, -by_person[None], allowance=self._beyond_reach * believed + weak)


def _importances(fit: Regression) -> Floats:
    """Each column's part in the fit's chi-squared."""
    parts = fit.coefficients**2 * fit.model.var(axis=0) * fit.left.information.sum()
    for term, part in zip(fit.terms, parts[fit.first_term :], strict=True):
        parts[[1 + factor.column for factor in term]] += part / len(term)
    return np.asarray(parts[1 : fit.first_term])


def _room(sample: Sample, fit: Regression, importances: Floats) -> int:
    """How many waves the rows can bear. Rows that repeat a person's covariates count as one."""
    repeats = Clustering(sample.clusters).design_effects(sample.design, np.ones(len(fit.model)))
    rows = np.count_nonzero(fit.left.information) / np.average(repeats, weights=importances)
    spare = rows - _ROWS_A_TERM * len(fit.coefficients)
    return int(np.clip(round(spare / _ROWS_A_WAVE), 0, _MOST_WAVES))


def _whiten(waves: Waves, fit: Regression, leading: int) -> None:
    """Turn them, in place, so that `waves @ (score @ waves)` is what they add to the fit."""
    information, parts = fit.left.information, list(chunks(len(waves)))
    rows = np.count_nonzero(information)
    ridge = np.einsum("ij,ij,i", waves, waves, information) / (_PRIOR_VARIANCE * rows)
    terms = [p for p, t in enumerate(fit.terms, fit.first_term) if is_in_covariates(t, leading)]
    known = [0, *range(1 + leading, fit.first_term), *terms]
    shared = sum((fit.model[part, known].T * information[part]) @ waves[part] for part in parts)
    slopes = np.linalg.solve(fit.precision[np.ix_(known, known)], shared)
    for part in parts:
        waves[part] -= fit.model[part, known] @ slopes
    squares = gram(waves, information)
    root = np.linalg.inv(np.linalg.cholesky(squares + ridge * np.eye(len(squares))))
    # Leaving a person out shrinks their fit by their leverage, which is made up on average.
    leverage = np.vdot(root @ squares, root) / rows
    turn = (root.T / np.sqrt(1 - leverage)).astype(np.float32)
    for part in parts:
        waves[part] = waves[part] @ turn


def _too_weak_to_find(fit: Regression, leading: int, beyond_reach: float) -> Floats:
    """Weak interactions, and knots a little out of place, leave about as much chi-squared as the
    prices paid. That is taken to confound as strongly as what was found.

    A curve in one column leaves little, since its gentle waves are fitted unasked.
    """
    first, information = fit.first_term, fit.left.information
    searched = {
        place: price
        for place, term in enumerate(fit.terms, first)
        if (price := fit.prices[term])
        and is_in_covariates(term, leading)
        and (term[1:] or term[0].shape == "step")
    }
    if not (paid := sum(searched.values())):
        return np.zeros(len(information))
    lines = fit.model[:, [0, *range(1 + leading, first)]]
    found = fit.model[:, [*searched]] @ fit.coefficients[[*searched]]
    squares = gram(lines, information) + LIGHT_PENALTY * np.eye(lines.shape[1])
    found -= lines @ np.linalg.solve(squares, (found * information) @ lines)
    # The more narrowly the terms passed, the more will have failed.
    margin = max(float(information @ found**2) - paid, 1e-9)
    return np.asarray(found * min(min(beyond_reach, 1) * paid / margin, beyond_reach))
