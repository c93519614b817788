"""A regression that finds its own curves and interactions, with scikit-learn's interface.

What biases a doubly robust estimate is shrinkage that its two models share. So the terms that the
data clearly call for are hardly penalised, and the straight lines of all other columns share one
ridge penalty, which empirical Bayes sets.
"""

from typing import Literal, Self

import numpy as np
from scipy import linalg, special
from sklearn.base import BaseEstimator

from core.analyses.effect.clustering import Clustering
from core.analyses.effect.selection import LIGHT_PENALTY, Regression, Selection
from core.analyses.effect.terms import CHUNK, Residuals, Term, chunks, evaluate, gram
from core.base import Floats, Ints

Family = Literal["gaussian", "binomial", "poisson"]

_NO_PENALTY = 1e-3
_PRIOR_VARIANCE_OF_LINES = 0.05
_INFORMATION_A_TERM = 10
_MOST_SMOOTHING = 0.2  # Of the ridge that predicts best.
_ROUNDS = 10
_MOST_TERMS = 100
_ROWS_A_TERM = 10


class AdaptiveRegression(BaseEstimator):  # type: ignore[misc]
    """A generalised linear model whose terms are chosen stepwise.

    Columns, and a Gaussian target, should be on a scale of about one. The first `leading` columns
    are not penalised. A Poisson target is a rate, with the exposure as its weight. Where rows
    come in `groups`, each term's penalty and price grow by its own design effect.
    """

    terms_: list[Term]
    coef_: Floats
    _precision: Floats
    _left: Residuals
    _ridge: float
    _ease: Floats | float
    _dispersion: float

    def __init__(
        self, family: Family = "gaussian", *, leading: int = 0, warm_start: bool = False
    ) -> None:
        self.family, self.leading, self.warm_start = family, leading, warm_start

    def fit(
        self,
        columns: Floats,
        target: Floats,
        sample_weight: Floats | None = None,
        groups: Ints | None = None,
    ) -> Self:
        weights = np.ones(len(target)) if sample_weight is None else sample_weight
        if not (self.warm_start and hasattr(self, "coef_")):
            self._start(columns.shape[1], target, weights)
        self._clustering, self._ease = Clustering(groups), 1.0
        room = min(_MOST_TERMS, int(np.count_nonzero(weights)) // _ROWS_A_TERM)
        selection = Selection(columns, self.leading, self._clustering, room)
        model = self._model_matrix(columns)
        # The lines' penalty is held at first, so that the strong ones stand out and are freed.
        self._maximise(model, target, weights, tune=bool(self.terms_))
        for round_ in range(_ROUNDS):
            terms = selection.revise(self._regression(model))
            if round_ and set(terms) == set(self.terms_):
                break
            # The old coefficients could be far out once a term that offset them is gone.
            self.terms_, self.coef_ = terms, self._constant(len(terms), target, weights)
            model = self._model_matrix(columns)
            self._maximise(model, target, weights, tune=True)
        # Smoothing that helps a prediction still biases an effect, so it is eased, as rows allow.
        information = self._left.information.sum() * self._dispersion
        effects = self._clustering.design_effects(columns, self._left.score)
        affordable = information / effects / _INFORMATION_A_TERM
        crowding = columns.shape[1] / np.maximum(affordable[self.leading :], 1)
        self._ease = np.minimum((crowding / 2) ** 2, _MOST_SMOOTHING)
        spare = np.minimum(affordable.astype(int) - columns.shape[1], room) - len(self.terms_)
        curves: list[Term] = []
        # A product's far corners would give a chance or a hazard extreme weights.
        for curve in selection.curves.gentle(self.terms_, paired=self.family == "gaussian"):
            if len(curves) < spare[curve[0].column]:
                curves.append(curve)
        self._prices |= dict.fromkeys(curves, 0.0)
        self.terms_, self.coef_ = self.terms_ + curves, np.r_[self.coef_, np.zeros(len(curves))]
        model = np.hstack([model, evaluate(curves, columns)])
        self._maximise(model, target, weights, tune=False)
        return self

    def predict(self, columns: Floats) -> Floats:
        """The target's expected value."""
        return self._mean(self._model_matrix(columns) @ self.coef_)

    def fitted_to(self, columns: Floats) -> Regression:
        """The fit in full, given the columns that it was fitted to."""
        return self._regression(self._model_matrix(columns))

    def coefficients_without(self, columns: Floats, groups: Ints) -> Floats:
        """For each group of the rows that were fitted, the coefficients had it been left out.

        They come from one Newton step, which is exact for a Gaussian target (Rad and Maleki 2020).
        """
        model, sizes = self._model_matrix(columns), np.bincount(groups)
        covariance: Floats = np.linalg.inv(self._precision).astype(float)
        order, starts = np.argsort(groups, kind="stable"), np.cumsum(sizes) - sizes
        coefficients: Floats = np.tile(self.coef_, (len(sizes), 1))
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = np.flatnonzero(sizes == size)
            for batch in np.array_split(alike, min(len(alike), 1 + len(alike) * size // CHUNK)):
                rows: Ints = order[starts[batch, None] + np.arange(size)]
                coefficients[batch] -= self._pull(model[rows], rows, covariance)
        return coefficients

    def predict_with(self, columns: Floats, coefficients: Floats, groups: Ints) -> Floats:
        """As `predict`, with each row's own group's coefficients."""
        linear = [
            np.einsum("ij,ij->i", self._model_matrix(columns[rows]), coefficients[groups[rows]])
            for rows in chunks(len(columns))
        ]
        return self._mean(np.concatenate(linear))

    def _pull(self, blocks: Floats, rows: Ints, covariance: Floats) -> Floats:
        """How far each block of rows moves the coefficients, by the smaller of two systems."""
        score, information = (part[rows][..., None] for part in self._left)
        across = blocks.transpose(0, 2, 1)
        if blocks.shape[1] > blocks.shape[2]:
            rest = self._precision - across @ (information * blocks)
            return np.asarray(np.linalg.solve(rest, across @ score)[..., 0])
        spread = (blocks.reshape(-1, len(covariance)) @ covariance).reshape(blocks.shape)
        kept = np.eye(blocks.shape[1]) - information * (spread @ across)
        return np.asarray((spread * np.linalg.solve(kept, score)).sum(axis=1))

    def _start(self, count: int, target: Floats, weights: Floats) -> None:
        self.n_features_in_ = count
        self.terms_ = []
        self._prices: dict[Term, float] = {}
        self.coef_ = self._constant(0, target, weights)
        self._ridge = max(count - self.leading, 1) / _PRIOR_VARIANCE_OF_LINES
        self._dispersion = 1.0

    def _constant(self, terms: int, target: Floats, weights: Floats) -> Floats:
        """The coefficients that predict about the mean for everyone."""
        coefficients = np.zeros(1 + self.n_features_in_ + terms)
        if self.family != "gaussian":
            link = special.logit if self.family == "binomial" else np.log
            coefficients[0] = link(np.clip(np.average(target, weights=weights), 1e-6, 1 - 1e-6))
        return coefficients

    def _model_matrix(self, columns: Floats) -> Floats:
        return np.hstack([np.ones((len(columns), 1)), columns, evaluate(self.terms_, columns)])

    def _regression(self, model: Floats) -> Regression:
        return Regression(model, self.coef_, self._precision, self._left, self.terms_, self._prices)

    def _maximise(self, model: Floats, target: Floats, weights: Floats, *, tune: bool) -> None:
        """Newton's method on the penalised likelihood, with MacKay's update of the ridge."""
        lines = slice(1 + self.leading, 1 + self.n_features_in_)
        linear, squares = model @ self.coef_, None
        effects = self._clustering.design_effects(model, weights * (target - self._mean(linear)))
        penalty = LIGHT_PENALTY * effects
        penalty[: lines.start] = _NO_PENALTY
        for _ in range(50):
            mean = self._mean(linear)
            if self.family == "gaussian":
                squares = gram(model, weights) if squares is None else squares
                self._dispersion = _residual_variance(target - mean, weights, len(self.terms_))
                information, curvature = weights / self._dispersion, squares / self._dispersion
            else:
                information = weights * mean * (1 - mean if self.family == "binomial" else 1)
                curvature = gram(model, information)
            penalty[lines] = np.maximum(self._ridge * self._ease, LIGHT_PENALTY) * effects[lines]
            self._left = Residuals(weights * (target - mean) / self._dispersion, information)
            self._precision = curvature + np.diag(penalty)
            covariance = linalg.cho_solve(linalg.cho_factor(self._precision), np.eye(len(penalty)))
            gradient = self._left.score @ model - penalty * self.coef_
            step = covariance @ gradient
            shrunk = penalty * np.diag(covariance)
            ridge = self._likeliest_ridge(self.coef_ + step, shrunk, lines) if tune else None
            if step @ gradient < 1e-4 and abs(np.log((ridge or self._ridge) / self._ridge)) < 0.1:
                return
            change = model @ step
            share = self._safe_share(linear, change, target, weights, penalty, step)
            self.coef_, linear = self.coef_ + share * step, linear + share * change
            self._ridge = ridge or self._ridge

    def _likeliest_ridge(self, coefficients: Floats, shrunk: Floats, lines: slice) -> float:
        fitted = (1 - shrunk[lines]).sum()
        # One imagined line of the prior's size keeps the update from running off.
        imagined = _PRIOR_VARIANCE_OF_LINES * self._dispersion / max(lines.stop - lines.start, 1)
        return float((max(fitted, 0) + 1) / ((coefficients[lines] ** 2).sum() + imagined))

    def _safe_share(
        self,
        linear: Floats,
        change: Floats,
        target: Floats,
        weights: Floats,
        penalty: Floats,
        step: Floats,
    ) -> float:
        """The share of a Newton step that improves the fit."""

        def loss(share: float) -> float:
            moved = linear + share * change
            is_binomial = self.family == "binomial"
            cumulant = np.logaddexp(0, moved) if is_binomial else np.exp(np.minimum(moved, 300))
            shrinkage = penalty @ (self.coef_ + share * step) ** 2 / 2
            return float(weights @ (cumulant - target * moved) + shrinkage)

        if self.family == "gaussian" or np.abs(change).max() < 0.5:
            return 1.0
        before = loss(0)
        return next((share for share in 0.5 ** np.arange(20) if loss(share) <= before), 0.0)

    def _mean(self, linear: Floats) -> Floats:
        if self.family == "gaussian":
            return linear
        bounded = np.clip(linear, -30, 30)
        return np.asarray(special.expit(bounded) if self.family == "binomial" else np.exp(bounded))


def _residual_variance(residuals: Floats, weights: Floats, terms: int) -> float:
    return max(float(weights @ residuals**2) / max(weights.sum() - terms - 2, 1), 1e-6)
