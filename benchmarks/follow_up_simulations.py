"""Cohorts whose follow-up an event cuts short, and numbers that only resemble such a time."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special, stats

from core.base import Floats

Rng = np.random.Generator
Columns = dict[str, Floats]


def _yearly_visits(rng: Rng, late: Floats) -> Floats:
    return np.ceil(10 - 8 * late)


ENDS: dict[str, Callable[[Rng, Floats], Floats]] = {
    "entry over the first half": lambda rng, late: 10 - 5 * late,
    "entry until the end": lambda rng, late: 10 - 10 * late,
    "entry, and drop-out": lambda rng, late: np.fmin(10 - 7 * late, rng.exponential(20, len(late))),
    "two waves": lambda rng, late: np.where(late > 0.5, 4.0, 10.0),
    "whole years": _yearly_visits,
    "a fixed end, and drop-out": lambda rng, late: np.fmin(10, rng.exponential(30 - 25 * late)),
    "drop-out alone": lambda rng, late: rng.exponential(10 - 8 * late),
}
"""When follow-up would end without the event. `late`, from 0 to 1, shortens it."""


def cohort(
    rng: Rng, rows: int, ends: str, share: float, *, dose: bool = False, rising: bool = False
) -> Columns:
    """The treatment does nothing, and goes to those who are followed less long."""
    late = rng.random(rows)
    end = ENDS[ends](rng, late)
    hazard_shape = rng.choice([2.5, 4.0] if rising else [0.7, 1.0, 1.5])
    event = (rng.exponential(size=rows) / rng.lognormal(0, 0.5, rows)) ** (1 / hazard_shape)
    event *= np.quantile(end / event, 1 - share)
    time = np.fmin(event, end)
    lot = rng.random(rows)
    return {
        "treatment": np.round(50 * (late + lot)) if dose else 1.0 * (lot < 0.1 + 0.8 * late),
        "status": 1.0 * (event < end),
        "number": np.ceil(time) if ends == "whole years" else np.ceil(365 * time),
    }


def from_a_landmark(columns: Columns) -> Columns:
    """Without the quarter who were followed least long."""
    stayed = columns["number"] > np.quantile(columns["number"], 0.25)
    return {name: values[stayed] for name, values in columns.items()}


def with_a_count(rng: Rng, rows: int, ends: str, share: float) -> Columns:
    """The outcome builds up during follow-up, which another event ends."""
    treatment, ending, time = cohort(rng, rows, ends, share).values()
    count = rng.poisson(rng.gamma(2, 1.5, rows) * time / time.mean())
    return {"treatment": treatment, "status": 1.0 * count, "number": time, "ending": ending}


def with_a_second_event(rng: Rng, rows: int, ends: str, share: float) -> Columns:
    columns = with_a_count(rng, rows, ends, share)
    happened = rng.binomial(columns["status"].astype(int), 0.15) > 0
    return columns | {"status": np.where(happened, 1.0, 0.0)}


def with_reversed_codes(rng: Rng, rows: int, ends: str, share: float) -> Columns:
    columns = cohort(rng, rows, ends, share)
    return columns | {"status": np.where(columns["status"], 0.0, 1.0)}


def with_the_time_as_outcome(
    rng: Rng, rows: int, ends: str, share: float, *, rising: bool = False
) -> Columns:
    columns = cohort(rng, rows, ends, share, rising=rising)
    return {name: columns[name] for name in ("treatment", "number", "status")}


def with_an_age(rng: Rng, rows: int, share: float, effect: float, *, at_the_start: bool) -> Columns:
    """The treated are younger. The age is that at the start, or at the onset or last contact."""
    treated = 1.0 * rng.integers(2, size=rows)
    age = np.clip(rng.normal(65 - rng.choice([5, 15]) * treated, 13), 18, 100)
    if at_the_start:
        risk = rng.logistic(size=rows) + rng.choice([0.03, 0.08]) * age + effect * treated
        event = risk > np.quantile(risk, 1 - share)
    else:
        shape = rng.choice([2, 4, 7])
        onset = (rng.exponential(size=rows) / np.exp(effect * treated)) ** (1 / shape)
        onset *= np.quantile(age / onset, 1 - share)
        event, age = onset < age, np.fmin(onset, age)
    return {"treatment": treated, "status": 1.0 * event, "number": np.ceil(age)}


A_TRIAL = "A trial whose arms are followed unequally"
HARDER: dict[str, Callable[[Rng, int, str, float], Columns]] = {
    "A count": with_a_count,
    "A second event, with no time of its own": with_a_second_event,
    A_TRIAL: cohort,
    "A flag whose 1 means no event": with_reversed_codes,
    "A steeply rising rate of events": partial(cohort, rising=True),
    "40 rows": lambda rng, _, ends, share: cohort(rng, 40, ends, share),
    "The outcome is the time": with_the_time_as_outcome,
    "The same, with a steeply rising rate": partial(with_the_time_as_outcome, rising=True),
}

LOOKALIKES: dict[str, Callable[[Floats], Floats]] = {
    "an adult's age": lambda u: np.round(18 + 72 * stats.beta.ppf(u, 2, 2)),
    "any age": lambda u: np.floor(90 * stats.beta.ppf(u, 1, 1.3)),
    "a normal biomarker": lambda u: np.round(40 + 7 * special.ndtri(u), 1),
    "a skewed biomarker": lambda u: np.round(np.exp(3 + special.ndtri(u)), 1),
    "a score": lambda u: np.round(100 * stats.beta.ppf(u, 3, 2)),
    "a score with a ceiling": lambda u: np.round(np.clip(24 + 6 * special.ndtri(u), 0, 30)),
    "a percentile": lambda u: np.ceil(100 * u),
    "a dose": lambda u: np.array([0.0, 5, 10, 20, 40, 60, 80, 120])[(8 * u).astype(int)],
    "income": lambda u: np.round(np.exp(10 + 0.7 * special.ndtri(u))) * (u > 0.1),
    "a count": lambda u: stats.nbinom.ppf(u, 2, 0.3),
}
"""Each one's quantile function."""


def lookalike(rng: Rng, rows: int, kind: str, share: float) -> Columns:
    """The hard case: the number protects from the event, and the treatment depends on it."""
    normal = rng.normal(size=rows)
    risk = rng.logistic(size=rows) - rng.choice([0.3, 0.7, 1.5]) * normal
    return {
        "treatment": 1.0 * (rng.logistic(size=rows) < normal),
        "status": 1.0 * (risk > np.quantile(risk, 1 - share)),
        "number": LOOKALIKES[kind](special.ndtr(normal)),
    }
