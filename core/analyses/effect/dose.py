"""The mean outcome if everyone had each dose: E[Y | do(x)].

It is a spline through the doubly robust pseudo-outcome of Kennedy, Ma, McHugh and Small (2017).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import interpolate, linalg, stats

from core.analyses.effect.estimators import PartiallyLinear
from core.analyses.effect.nuisance import cross_fit
from core.analyses.effect.sample import Sample
from core.analyses.effect.scores import Fit, solve
from core.analyses.effect.wald import wald_p_value
from core.base import SMALLEST_GROUP, Floats

_TAIL = 0.05
_IGNORED = 0.01
_MOST_POINTS = 25
_MAX_WEIGHT = 10
_ROUNDING = 1e-9


def dose_grid(sample: Sample) -> Floats:
    """Doses in the user's units, with people enough at or beyond each end."""
    measure, people = sample.treatment, sample.shares_of_people
    doses, places = np.unique(measure.values, return_inverse=True)
    sizes = np.bincount(places, people).round(6)
    doses = measure.centre + measure.unit * doses
    tail = max(SMALLEST_GROUP, _TAIL * sizes.sum())
    inner = (sizes.cumsum() >= tail) & (sizes[::-1].cumsum()[::-1] >= tail)
    if inner.sum() < 2:
        return np.empty(0)
    low, high = doses[inner][[0, -1]]
    power = math.floor(math.log10((high - low) / _MOST_POINTS))
    if inner.sum() <= _MOST_POINTS and sizes[inner].min() >= SMALLEST_GROUP:
        return np.asarray(doses[inner].round(3 - power))
    step = next(s for s in (2, 5, 10) if s * 10.0**power * _MOST_POINTS >= high - low) * 10.0**power
    multiples = np.arange(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return np.asarray((multiples * step).round(-power))


def dose_curve(sample: Sample, model: PartiallyLinear, outcome: Floats) -> tuple[Fit, ...]:
    """A fit for each dose of `dose_grid`, then one for each way that the curve can bend."""
    dose = sample.treatment.values
    grid = (dose_grid(sample) - sample.treatment.centre) / sample.treatment.unit
    if not len(grid):
        return ()
    pseudo, had_each = np.nan_to_num(outcome), np.zeros((len(grid), len(dose)))
    missed = None
    if sample.is_adjusted:
        predict = cross_fit(sample, outcome, given=dose)
        missed = predict.remainder(sample)
        had_each = np.array([predict(point) for point in grid])
        support = np.unique(np.r_[np.quantile(dose, [0, 0.01, 0.025, 0.975, 0.99, 1]), grid])
        known = dict(zip(grid, had_each, strict=True))
        means = [sample.average(known[at] if at in known else predict(at)) for at in support]
        weights = model.response * _stabilised_weights(dose, model.expected_dose)
        weights /= sample.average(weights)
        pseudo = np.interp(dose, support, means) + weights * np.nan_to_num(outcome - predict())

    spline = _spline(sample, grid)
    # Doses beyond the outer knots would bend the curve at its ends, so they play no part.
    inside = ((spline.x[0] <= dose) & (dose <= spline.x[-1]))[:, None]
    basis, at_grid = spline(dose) * inside, spline(grid)
    inverse, coefficients, left = _regress(sample, basis, pseudo)

    def fitted(at: Floats, residuals: Floats, predicted: Floats) -> Fit:
        pull = basis @ (inverse @ at)
        error = solve(sample, pull * residuals + predicted)
        fit = replace(error, estimate=float(at @ coefficients))
        if missed:
            fit += missed.correction(sample.centred(pull * weights), sample.centred(pull))
        return fit

    points = [fitted(at, left, had).alone() for at, had in zip(at_grid, had_each, strict=True)]
    shapes = linalg.orth(at_grid)
    bends = (shapes @ linalg.null_space(np.vander(grid, 2).T @ shapes)).T
    # Errors are taken about a line, as in a score test: the spline would absorb an outlier's.
    *_, off_line = _regress(sample, np.vander(dose, 2) * inside, pseudo)
    return (*points, *(fitted(bend @ at_grid, off_line, bend @ had_each) for bend in bends))


def straightness_p_value(sample: Sample, curve: Sequence[Fit]) -> float | None:
    """From what `dose_curve` gives. None for two doses, or a line without noise."""
    bends = curve[len(dose_grid(sample)) :]
    if all(bend.standard_error < _ROUNDING for bend in bends):
        return None
    covariance = np.array([[a.covariance(b) for b in bends] for a in bends])
    estimates = [bend.estimate for bend in bends]
    return wald_p_value(np.eye(len(bends)), estimates, covariance, sample.people() - 2)


def _regress(sample: Sample, basis: Floats, target: Floats) -> tuple[Floats, Floats, Floats]:
    """The inverse of the basis's moments, the coefficients, and leave-one-out residuals."""
    shares = sample.weights / sample.weights.sum()
    inverse = np.linalg.pinv((basis.T * shares) @ basis)
    coefficients = inverse @ (basis.T @ (shares * target))
    leverage = ((basis @ inverse) * basis).sum(axis=1) * shares
    return inverse, coefficients, (target - basis @ coefficients) / np.maximum(1 - leverage, 0.1)


def _spline(sample: Sample, grid: Floats) -> interpolate.CubicSpline:
    """The curve's basis, with a function for each knot."""
    count = 3 + int(np.searchsorted([100, 500, 2000], sample.people()))
    shares = np.linspace(_IGNORED, 1 - _IGNORED, count)
    knots = np.unique(np.quantile(sample.treatment.values, shares, method="nearest"))
    if len(knots) < 3:  # Most people have one dose, or there are only a few.
        knots = grid[np.unique([0, len(grid) // 2, len(grid) - 1])]
    knots[[0, -1]] = min(knots[0], grid[0]) - 1e-6, max(knots[-1], grid[-1]) + 1e-6
    return interpolate.CubicSpline(knots, np.eye(len(knots)))


def _stabilised_weights(dose: Floats, expected: Floats) -> Floats:
    """A dose's density in everyone, over its density in people with these covariates."""
    free = dose - expected
    shares = np.linspace(0, 1, 402)[1:-1]
    offsets = np.linspace(free.min(), free.max(), 200)
    density = stats.gaussian_kde(np.r_[np.quantile(free, shares), offsets[[0, -1]]])(offsets)
    doses = np.quantile(dose, shares)
    gaps = doses[:, None] - np.quantile(expected, shares)
    overall = np.interp(gaps, offsets, density, left=0, right=0).mean(axis=1)
    own = np.maximum(np.interp(free, offsets, density), 1e-12)
    return np.asarray(np.minimum(np.interp(dose, doses, overall) / own, _MAX_WEIGHT))
