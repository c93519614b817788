"""Results that are awkward to lay out."""

import numpy as np

from benchmarks.simulated import table_of
from tests.core.analyses.effect.asking import effect

ARMS = ["Placebo", *(f"Empagliflozin plus metformin extended release {mg} mg" for mg in (5, 50))]


def few_events():
    """A cohort whose vaccinated have two events and three competing ones."""
    rng = np.random.default_rng(0)
    status = np.repeat(["infected", "died", "alive"] * 2, [60, 20, 420, 2, 3, 495])
    table = table_of(
        vaccinated=np.repeat(["no", "yes"], 500),
        status=status,
        age=rng.uniform(30, 80, 1000),
        days=rng.uniform(1, np.where(status == "alive", 900, 365)),
    )
    follow_up = {"time": "days", "horizon": 365, "censored": ["alive"]}
    return effect(table, adjust_for=["age"], event="infected", follow_up=follow_up)


def long_named_arms():
    """Three arms, with follow-up, competing events, a covariate and subgroups."""
    rng = np.random.default_rng(0)
    arm, days = np.resize(ARMS, 900), rng.uniform(1, 700, 900)
    # Only two of the first arm leave between days 100 and 200.
    days[np.flatnonzero((arm == ARMS[0]) & (days >= 100) & (days < 200))[2:]] = 500
    table = table_of(
        arm=arm,
        status=rng.choice(["alive", "died", "transplant"], 900),
        age=rng.uniform(30, 80, 900),
        sex=rng.choice(["f", "m"], 900, p=[0.2, 0.8]),
        days=days,
    )
    follow_up = {"time": "days", "horizon": 365, "censored": ["alive"]}
    return effect(table, adjust_for=["age"], subgroups=["sex"], event="died", follow_up=follow_up)
