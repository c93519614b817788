"""Coverage where the covariates are real, and confound as boosted trees find that they do.

python -m benchmarks.effects_plasmode FOLDER
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from benchmarks.effect_simulations import Simulation
from benchmarks.effects import Tally, show
from benchmarks.effects_known import CASES, Request, selected
from core.data.table import Column, Table

_TABLES = ("nhefs", "rhc", "rotterdam")
_EFFECT = -0.3  # In standard deviations of the noise, or in log odds.


def studies(path: Path, request: Request, rng: Generator) -> Iterator[Simulation]:
    """Real rows, drawn again, whose treatment and outcome are simulated from fits to the real."""
    spec, table = selected(path, request | {"follow_up": None})
    names = spec.adjust_for
    columns = [table.column(name) for name in (spec.treatment, spec.outcome, *names)]
    values = np.column_stack([column.values for column in columns])
    values = values[np.isfinite(values).all(axis=1)]
    treatment, outcome, x = values[:, 0], values[:, 1], values[:, 2:]
    propensity = GradientBoostingClassifier(random_state=0).fit(x, treatment).predict_proba(x)[:, 1]
    if is_risk := len(np.unique(outcome)) == 2:
        mean = GradientBoostingClassifier(random_state=0).fit(x, outcome).decision_function(x)
        truth = float((expit(mean + _EFFECT) - expit(mean)).mean())
    else:
        mean = GradientBoostingRegressor(random_state=0).fit(x, outcome).predict(x)
        noise = outcome - mean
        mean, noise, truth = mean / noise.std(), noise / noise.std(), _EFFECT
    # Any code in a real column is a true value here.
    asked = {"treatment": "t", "outcome": "y"} | dict.fromkeys(("adjust_for", "real_spikes"), names)
    while True:
        rows = rng.integers(len(x), size=len(x))
        treated = 1.0 * (rng.random(len(x)) < propensity[rows])
        y = mean[rows] + _EFFECT * treated
        y = 1.0 * (rng.random(len(x)) < expit(y)) if is_risk else y + rng.choice(noise, len(x))
        drawn = zip(columns[2:], x[rows].T, strict=True)
        covariates = [replace(column, values=own, gaps=None) for column, own in drawn]
        yield Simulation(
            Table([Column("t", treated), Column("y", y), *covariates]),
            asked,
            {"effect": truth},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2014)
    options = parser.parse_args()
    tallies = {name: Tally() for name in _TABLES}
    for index, (name, tally) in enumerate(tallies.items()):
        request = next(case.request for case in CASES if case.file == name)
        rng = np.random.default_rng([options.seed, index])
        for study in islice(studies(options.folder / f"{name}.csv", request, rng), options.draws):
            tally.add(study)
    show(tallies)


if __name__ == "__main__":
    main()
