"""Cross-fitted predictions from scikit-learn's learners, stacked.

Penalised regressions on a sieve follow smooth relations, and boosted trees follow steps and
whatever the sieve leaves out. Importing this module is slow, so only an effect does it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from core.base import Floats, Mask
from core.whole_table.sieve import build_sieve, expand
from core.whole_table.variables import Variable

FOLDS = 5

_MAX_TERMS = 150
_PENALTIES = (0.03, 0.5, 8.0)


@dataclass(frozen=True)
class Features:
    """The same rows as each kind of learner sees them."""

    smooth: Floats
    """Sieve terms, the constant first. Rougher ones are smaller, so a penalty shrinks them more."""
    plain: Floats

    def with_treatment(self, treated: Floats) -> "Features":
        """Features of a model in which the treatment may change every term."""
        sign = treated[:, None] - 0.5
        # The main effect is made large so that it is barely penalised.
        smooth = np.hstack([self.smooth, 100 * sign, sign * self.smooth[:, 1:]])
        return Features(smooth, np.hstack([self.plain, sign]))


def describe(covariates: Sequence[Variable], rows: int) -> Features:
    columns = [expand(covariate) for covariate in covariates]
    basis, costs = build_sieve(columns, rows, min(rows // 4, round(3 * rows**0.5), _MAX_TERMS))
    plain = [
        (z.values[:, None] == np.unique(z.values)) if z.nominal else column.score[:, None]
        for z, column in zip(covariates, columns, strict=True)
    ]
    return Features(basis.T * (2 / costs) ** 2, np.hstack([np.zeros((rows, 1)), *plain]))


def deal_folds(strata: Floats) -> list[Mask]:
    """Deal rows, which are in random order, into folds that share each stratum evenly."""
    fold = np.argsort(np.argsort(strata, kind="stable")) % FOLDS
    return [fold == index for index in range(FOLDS)]


def predict_mean(
    features: Features, target: Floats, folds: Sequence[Mask], *others: Features
) -> Floats:
    """Out-of-fold predictions for `features`, then for each of `others`: one row each."""
    learners = [(Ridge(penalty), "smooth") for penalty in _PENALTIES]
    trees = HistGradientBoostingRegressor(**_tree_settings(len(target)))
    return _stack([*learners, (trees, "plain")], [features, *others], target, folds)


def predict_probability(features: Features, event: Floats, folds: Sequence[Mask]) -> Floats:
    """Out-of-fold probabilities of an event that is coded 0 or 1."""
    learners = [
        (LogisticRegression(C=1 / penalty, solver="newton-cholesky"), "smooth")
        for penalty in _PENALTIES
    ]
    trees = HistGradientBoostingClassifier(**_tree_settings(len(event)))
    return np.asarray(_stack([*learners, (trees, "plain")], [features], event, folds)[0])


def _tree_settings(rows: int) -> dict[str, Any]:
    return {
        "max_iter": round(4 * rows ** (1 / 3)),
        "learning_rate": 0.2,
        "max_leaf_nodes": max(round(0.6 * rows ** (1 / 3)), 3),
        "l2_regularization": 1.0,
        "early_stopping": False,
        "random_state": 0,
    }


def _stack(
    learners: Sequence[tuple[Any, str]],
    queries: Sequence[Features],
    target: Floats,
    folds: Sequence[Mask],
) -> Floats:
    """Fit on the first query's rows, and weight the learners by their out-of-fold errors."""
    predictions = np.empty((len(learners), len(queries), len(target)))
    for (learner, view), predicted in zip(learners, predictions, strict=True):
        tables = [getattr(query, view) for query in queries]
        for held_out in folds:
            learner.fit(tables[0][~held_out], target[~held_out])
            asked = np.vstack([table[held_out] for table in tables])
            classifies = hasattr(learner, "predict_proba")
            answers = learner.predict_proba(asked)[:, 1] if classifies else learner.predict(asked)
            predicted[:, held_out] = answers.reshape(len(queries), -1)
    # Least squares over weights that are not negative, rescaled to add up to one.
    errors = (predictions[:, 0] - target).T / np.sqrt(len(target))
    system = np.vstack([errors, np.ones(len(learners))])
    weights, _ = optimize.nnls(system, np.r_[np.zeros(len(target)), 1])
    return np.asarray(np.tensordot(weights / weights.sum(), predictions, axes=1))
