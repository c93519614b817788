"""Our effect beside DoubleML's with boosted trees, on tables of 5,000 rows and 50 covariates.

pip install -e '.[peers]' && python -m benchmarks.effects_peer
"""

import argparse
import time
import warnings
from collections.abc import Callable

import numpy as np
from doubleml import DoubleMLData, DoubleMLIRM
from doubleml.irm.datasets import make_irm_data
from numpy.random import Generator
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.effect_simulations import sum_of_leaves
from benchmarks.simulated import scaled, table_of
from core.analyses.effect.figures import Estimate
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.base import Floats
from core.jobs import run_job

ROWS, COVARIATES, EFFECT = 5000, 50, 0.5

Study = tuple[Floats, Floats, Floats]
"""Covariates, outcome and treatment."""
Answer = tuple[float, float, float]
"""An estimate and its interval."""


def _confounded(rng: Generator, x: Floats, shared: Floats, own: Floats) -> Study:
    treated = 1.0 * (rng.random(ROWS) < expit(0.9 * scaled(shared)))
    return (
        x,
        1.5 * scaled(shared) + 0.7 * scaled(own) + EFFECT * treated + rng.normal(size=ROWS),
        treated,
    )


def _doublemls_own(rng: Generator) -> Study:
    np.random.seed(rng.integers(2**32))  # noqa: NPY002 (it draws from NumPy's global state)
    x, y, treated = make_irm_data(ROWS, COVARIATES, theta=EFFECT, return_type="array")
    return x, y, treated


def _friedman(rng: Generator) -> Study:
    x = rng.random((ROWS, COVARIATES))
    a, b, c, d, e, f, g = x.T[:7]
    shared = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return _confounded(rng, x, shared, np.exp(f * g))


def _thresholds(rng: Generator) -> Study:
    """A sum of random trees of depth three, which is what boosting is best at."""
    x = rng.normal(size=(ROWS, COVARIATES))
    return _confounded(rng, x, sum_of_leaves(rng, x), sum_of_leaves(rng, x, 3))


def _many_weak(rng: Generator) -> Study:
    """Every covariate matters a little, and a third of them along a curve."""
    x = rng.normal(size=(ROWS, COVARIATES)) + 0.5 * rng.normal(size=(ROWS, 1))
    curved = np.where(np.arange(COVARIATES) % 3, x, np.abs(x))
    return _confounded(rng, x, curved @ rng.normal(size=COVARIATES), x[:, 0] * x[:, 1])


DESIGNS: dict[str, Callable[[Generator], Study]] = {
    "DoubleML's own": _doublemls_own,
    "Friedman's": _friedman,
    "Thresholds": _thresholds,
    "Many weak": _many_weak,
}


def ours(x: Floats, y: Floats, treated: Floats) -> Answer:
    covariates = {f"x{index}": column for index, column in enumerate(x.T)}
    spec = EffectSpec(treatment="t", outcome="y", adjust_for=tuple(covariates))
    result = run_job(spec, table_of(t=treated, y=y, **covariates))
    assert isinstance(result, EffectResult)
    assert isinstance(result.effect, Estimate)
    return result.effect.estimate, *result.effect.interval


def peers(x: Floats, y: Floats, treated: Floats) -> Answer:
    """Five folds, and small trees that stop early, which is faster than their defaults."""
    settings = {"early_stopping": True, "max_leaf_nodes": 15, "random_state": 0}
    learners = HistGradientBoostingRegressor(**settings), HistGradientBoostingClassifier(**settings)
    with warnings.catch_warnings(action="ignore"):
        fit = DoubleMLIRM(DoubleMLData.from_arrays(x, y, treated), *learners).fit()
    low, high = fit.confint().to_numpy()[0]
    return fit.coef[0], low, high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2014)
    options = parser.parse_args()
    print("Each cell is ours, then DoubleML's. The gap in RMSE has its standard error.\n")
    print("| Design | RMSE | Gap | Covered | CPU s |\n|---|---|---|---|---|")
    everything = []
    for index, (name, design) in enumerate(DESIGNS.items()):
        rng, runs = np.random.default_rng([options.seed, index]), []
        for _ in range(options.draws):
            study, run = design(rng), []
            for estimator in (ours, peers):
                start = time.process_time()
                estimate, low, high = estimator(*study)
                seconds = time.process_time() - start
                run.append(((estimate - EFFECT) ** 2, low <= EFFECT <= high, seconds))
            runs.append(run)
        everything += runs
        _show(name, np.array(runs))
    _show("All", np.array(everything))


def _show(name: str, runs: Floats) -> None:
    squares, covered, seconds = runs.mean(axis=0).T
    errors = squares**0.5
    gaps = (runs[:, 0, 0] - runs[:, 1, 0]) / errors.sum()
    cells = (
        "{:.4f}; {:.4f}".format(*errors),
        f"{gaps.mean():+.4f} ± {gaps.std() / len(gaps) ** 0.5:.4f}",
        "{:.0%}; {:.0%}".format(*covered),
        "{:.1f}; {:.1f}".format(*seconds),
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
