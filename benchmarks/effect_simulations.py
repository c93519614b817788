"""Simulated studies whose true effect is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from benchmarks.simulated import random_curve, random_noise, scaled, table_of
from core.base import Floats, Mask
from core.data.table import Table

CURVE_DOSE = 4.0
"""Where a dose's curve is checked."""

Shape = Callable[[Generator, Floats], Floats]
"""How a table's columns combine into one confounder."""


def simpsons_paradox(rng: Generator, rows: int = 2000) -> Table:
    """The drug adds 0.12 to the chance of recovery, but goes mostly to the severe cases."""
    severe = rng.random(rows) < 0.5
    drug = rng.random(rows) < np.where(severe, 0.8, 0.2)
    recovered = rng.random(rows) < np.where(severe, 0.3, 0.8) + 0.12 * drug
    return table_of(
        drug=np.where(drug, "yes", "no"),
        recovered=np.where(recovered, "yes", "no"),
        severity=np.where(severe, "severe", "mild"),
    )


@dataclass(frozen=True)
class Simulation:
    table: Table
    request: dict[str, Any]
    truths: dict[str, float]
    """By the field of the result that estimates each."""


class Cohort:
    """A population in which four columns confound a treatment, along curves drawn at random.

    A truth is an average over all of it, and a table is its first rows.
    """

    SIZE = 20_000

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        age = rng.integers(30, 86, self.SIZE)
        crp = rng.lognormal(1, 0.8, self.SIZE).round(1)
        smoking = rng.choice(3, self.SIZE, p=[0.5, 0.3, 0.2])
        male = rng.random(self.SIZE) < 0.5
        smoker = np.array(["never", "former", "current"])[smoking]
        self.columns: dict[str, Any] = {"age": age, "crp": crp, "smoking": smoker, "male": male}
        self.by_age, by_crp = (scaled(random_curve(rng)(scaled(v))) for v in (age, np.log1p(crp)))
        by_smoking = np.array([0, 0.5, 1.2])[smoking]
        self.risk = scaled(self.by_age + 0.7 * by_crp + by_smoking + 0.6 * male * self.by_age)
        self.baseline = 1.5 * self.risk + 0.5 * scaled(random_curve(rng)(scaled(age))) + 0.5 * male
        self.noise = random_noise(rng, self.SIZE)
        self.propensity = expit(0.9 * self.risk - 0.3)
        self.treated = self.draw(self.propensity)
        self.dose = np.round(2 * np.logaddexp(0, self.risk) + rng.gamma(3, 0.6, self.SIZE), 1)
        self.varying = -0.5 - 0.5 * self.by_age

    def draw(self, chances: Floats | float) -> Mask:
        return np.asarray(self.rng.random(self.SIZE) < chances)

    def study(
        self,
        truth: float | dict[str, float],
        *,
        rows: Any = slice(1000),
        request: dict[str, Any] | None = None,
        **columns: Any,
    ) -> Simulation:
        columns = {"t": self.treated, **self.columns, **columns}
        return Simulation(
            table_of(**{name: values[rows] for name, values in columns.items()}),
            {"treatment": "t", "outcome": "y", "adjust_for": [*self.columns], **(request or {})},
            truth if isinstance(truth, dict) else {"effect": float(truth)},
        )


def _mean(c: Cohort) -> Simulation:
    return c.study(-0.5, y=c.baseline + c.noise - 0.5 * c.treated)


def _varying(c: Cohort, estimand: str = "ate") -> Simulation:
    e = c.propensity
    truth = np.average(c.varying, weights={"ate": None, "att": e, "ato": e * (1 - e)}[estimand])
    y = c.baseline + c.noise + c.treated * (c.varying + 0.5 * c.noise)
    return c.study(truth, y=y, request={"estimand": estimand})


def _risk(c: Cohort, rows: int = 1000, offset: float = -1) -> Simulation:
    untreated, treated = (expit(c.baseline + offset - cut) for cut in (0, 0.7))
    truths = {
        "effect": (treated - untreated).mean(),
        "risk_ratio": treated.mean() / untreated.mean(),
    }
    return c.study(truths, y=c.draw(np.where(c.treated, treated, untreated)), rows=slice(rows))


def _skewed(c: Cohort) -> Simulation:
    luck = c.rng.logistic(size=c.SIZE)
    untreated, treated = (np.round(5 * np.exp(0.3 * c.baseline + 0.2 * luck - x)) for x in (0, 0.2))
    return c.study((treated - untreated).mean(), y=np.where(c.treated, treated, untreated))


def _dose(c: Cohort) -> Simulation:
    truths = {"effect": -0.4, "curve": c.baseline.mean() - 0.4 * CURVE_DOSE}
    return c.study(truths, t=c.dose, y=c.baseline - 0.4 * c.dose + c.noise)


def _follow_up(c: Cohort, competing: float = 0.0) -> Simulation:
    """The treated are followed for less time, and the sick drop out sooner."""
    others = competing * np.exp(0.4 * c.by_age)

    def by_horizon(arm: int) -> tuple[float, float]:
        rate = 0.4 * np.exp(0.4 * c.baseline - 0.4 * arm)
        either = rate + others
        reached = -np.expm1(-either)
        return (rate / either * reached).mean(), (rate / either * (1 - reached / either)).mean()

    (risk, lost), (treated_risk, treated_lost) = by_horizon(0), by_horizon(1)
    rates = [
        0.4 * np.exp(0.5 * c.risk + 0.7 * c.treated),
        0.4 * np.exp(0.4 * c.baseline - 0.4 * c.treated),
        others + 1e-12,
    ]
    times = c.rng.exponential(size=(3, c.SIZE)) / rates
    times[0] = np.minimum(times[0], 3)
    truths = {
        "effect": treated_risk - risk,
        "risk_ratio": treated_risk / risk,
        "restricted_mean": lost - treated_lost,
        "hazard_ratio": np.exp(-0.4),
    }
    request = {"follow_up": {"time": "time", "horizon": 1}, "event": 1}
    return c.study(truths, y=times.argmin(axis=0), time=times.min(axis=0), request=request)


def _dose_and_follow_up(c: Cohort) -> Simulation:
    """Risk is a straight line in the dose, and a higher dose is followed for less time."""
    dose = 2 * expit(c.risk) + 2 * c.rng.random(c.SIZE)
    risk = 0.3 + 0.3 * expit(c.baseline) - 0.05 * dose
    event = c.rng.exponential(size=c.SIZE) / -np.log1p(-risk)
    end = np.minimum(c.rng.exponential(size=c.SIZE) / (0.2 * np.exp(0.4 * dose)), 2)
    request = {"follow_up": {"time": "time", "horizon": 1}}
    return c.study(-0.05, t=dose, y=event < end, time=np.minimum(event, end), request=request)


def _clusters(c: Cohort) -> Simulation:
    """Of 300 people, those on whom the treatment works best come most often."""
    visits = 1 + c.rng.binomial(5, expit(c.by_age[:300]))
    person = np.repeat(np.arange(300), visits)
    y = c.baseline + c.noise + c.treated * c.varying
    study = c.study(c.varying.mean(), y=y, rows=person)
    outcome = study.table.column("y")
    outcome = replace(outcome, values=outcome.values + 0.7 * c.rng.normal(size=len(person)))
    return replace(
        study, table=replace(study.table.replacing([outcome]), subject=person.astype(float))
    )


def _sites(c: Cohort) -> Simulation:
    """Twenty hospitals of a hundred patients, with habits and results of their own."""
    site = np.arange(c.SIZE) % 20
    habit, result, response = c.rng.normal(size=(3, 20))[:, site]
    c.treated = c.draw(expit(0.8 * c.risk + 0.4 * habit - 0.3))
    y = c.baseline + c.noise + 0.5 * result + c.treated * (0.2 * response - 0.5)
    study = c.study(-0.5, y=y, rows=slice(2000))
    return replace(study, table=replace(study.table, subject=site[:2000].astype(float)))


def _few_events(c: Cohort) -> Simulation:
    """A trial whose events are few and late, and in which most of one arm leaves early."""
    c.treated, c.columns = np.arange(c.SIZE) % 2 == 0, {}
    event = (c.rng.exponential(size=c.SIZE) / 0.03) ** (1 / 3)
    end = np.where(c.treated & c.draw(0.85), c.rng.uniform(0, 0.4, c.SIZE), 1.4)
    request = {"follow_up": {"time": "time", "horizon": 1}, "randomised": True}
    return c.study(0, y=event < end, time=np.minimum(event, end), request=request)


def _many_covariates(c: Cohort) -> Simulation:
    """Twenty further columns each confound a little, in 300 rows."""
    weak = c.rng.normal(size=(20, c.SIZE))
    shared = scaled(c.rng.uniform(0, 1, 20) @ weak)
    c.columns |= {f"x{index}": column for index, column in enumerate(weak)}
    c.treated, c.baseline = c.draw(expit(0.5 * c.risk + 0.6 * shared)), 0.4 * c.baseline + shared
    return _risk(c, 300)


def _intricate(c: Cohort, shape: Shape, study: Callable[[Cohort], Simulation]) -> Simulation:
    """Ten columns confound, in more ways than a thousand rows can show."""
    x = c.rng.normal(size=(c.SIZE, 10))
    c.risk, c.columns = scaled(shape(c.rng, x)), {f"x{i}": column for i, column in enumerate(x.T)}
    c.treated, c.baseline = c.draw(expit(0.9 * c.risk)), 1.5 * c.risk
    return study(c)


def sum_of_leaves(rng: Generator, x: Floats, count: int = 8) -> Floats:
    """Each is of a tree of depth three in the first ten columns."""

    def leaf() -> Floats:
        columns, cuts = rng.choice(10, 3, replace=False), rng.uniform(-0.8, 0.5, 3)
        return np.asarray(rng.normal() * (x[:, columns] > cuts).all(axis=1))

    return np.asarray(np.sum([leaf() for _ in range(count)], axis=0))


def _network(rng: Generator, x: Floats) -> Floats:
    hidden = np.maximum(x @ rng.normal(size=(x.shape[1], 10)) + rng.normal(size=10), 0)
    return np.asarray(hidden @ rng.normal(size=10))


def _surface(rng: Generator, x: Floats) -> Floats:
    """A Gaussian process in five columns, which is no sum of parts in two or three."""
    phases = x[:, :5] @ rng.normal(size=(5, 60)) / 1.5 + rng.uniform(0, 2 * np.pi, 60)
    return np.asarray(np.cos(phases) @ rng.normal(size=60))


def _missing_covariates(c: Cohort) -> Simulation:
    """A fifth lack crp, more of them treated or male, and a tenth lack their age."""
    crp = np.where(
        c.draw(expit(-1.9 + c.treated + 0.3 * c.columns["male"])), np.nan, c.columns["crp"]
    )
    age = np.where(c.draw(0.1), np.nan, c.columns["age"])
    return c.study(-0.5, y=c.baseline + c.noise - 0.5 * c.treated, crp=crp, age=age)


def _missing_outcomes(c: Cohort) -> Simulation:
    y = c.baseline + c.noise + c.treated * c.varying
    lost = c.draw(expit(-1.5 + 0.5 * c.treated + 0.7 * c.by_age))
    return c.study(c.varying.mean(), y=np.where(lost, np.nan, y))


def _rare_exposure(c: Cohort, *, binary: bool = False) -> Simulation:
    """About 45 of 2,000 are exposed."""
    c.treated = c.draw(expit(0.6 * c.risk - 4))
    if binary:
        return _risk(c, 2000)
    return c.study(-0.5, y=c.baseline + c.noise - 0.5 * c.treated, rows=slice(2000))


def _weights(c: Cohort) -> Simulation:
    """Sampling depends on a column that changes the effect, and is no covariate."""
    stratum = c.rng.normal(size=c.SIZE)
    chance = 0.02 + 0.1 * expit(1.5 * stratum)
    y = c.baseline + c.noise + c.treated * (stratum - 0.5)
    rows = np.flatnonzero(c.draw(chance))[:1000]
    return c.study(-0.5, y=y, w=1 / chance, rows=rows, request={"weights": "w"})


def _small_trial(c: Cohort, *, binary: bool = False) -> Simulation:
    c.treated, c.columns = np.arange(c.SIZE) % 2 == 0, {"score": c.baseline}
    study = _risk(c, 60) if binary else _varying(c)
    table = Table(
        [replace(x, values=x.values[: 60 if binary else 30]) for x in study.table.columns]
    )
    return replace(study, table=table, request=study.request | {"randomised": True})


def _weak_instrument(c: Cohort) -> Simulation:
    """The first stage's F is about 4."""
    offer, hidden = c.draw(expit(0.5 * c.risk)), c.rng.normal(size=c.SIZE)
    t = c.risk + 0.17 * offer + hidden + c.rng.normal(size=c.SIZE)
    y = c.baseline - 0.4 * t + 1.5 * hidden + c.noise
    return c.study(-0.4, t=t, y=y, z=offer, request={"instrument": "z"})


INTRICATE = {
    f"{name}, {outcome}": partial(_intricate, shape=shape, study=study)
    for name, shape in {"trees": sum_of_leaves, "network": _network, "surface": _surface}.items()
    for outcome, study in {"mean": _mean, "risk": _risk, "follow-up": _follow_up}.items()
}

FAMILIES: dict[str, Callable[[Cohort], Simulation]] = {
    "mean": _mean,
    "varying effect": _varying,
    "in the treated": partial(_varying, estimand="att"),
    "overlap weights": partial(_varying, estimand="ato"),
    "risk": _risk,
    "skewed outcome": _skewed,
    "dose": _dose,
    "follow-up by arm": _follow_up,
    "competing events": partial(_follow_up, competing=0.3),
    "dose and follow-up": _dose_and_follow_up,
    "clusters": _clusters,
    "missing covariates": _missing_covariates,
    "missing outcomes": _missing_outcomes,
    "rare exposure": _rare_exposure,
    "rare exposure, risk": partial(_rare_exposure, binary=True),
    "weights": _weights,
    "trial of 30": _small_trial,
    "trial of 60, risk": partial(_small_trial, binary=True),
    "weak instrument": _weak_instrument,
    "twenty sites": _sites,
    "few events, drop-out": _few_events,
    "many covariates, risk": _many_covariates,
    **INTRICATE,
}


def simulate(rng: Generator, family: str) -> Simulation:
    return FAMILIES[family](Cohort(rng))
