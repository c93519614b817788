"""Repeated people, gaps and weights."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.simulated import table_of
from core.base import InputError
from core.data.table import ABOVE_LIMIT, PAST_LIMIT
from tests.core.analyses.effect.asking import effect, trial


def test_repeating_peoples_rows_changes_nothing(rng):
    t, y = np.arange(60) % 2, rng.normal(size=60)
    person = np.repeat(np.arange(60), rng.integers(1, 6, 60))
    once = trial(table_of(t=t, y=y))
    often = trial(replace(table_of(t=t[person], y=y[person]), subject=1.0 * person))
    assert often.effect.estimate == pytest.approx(once.effect.estimate)
    assert often.effect.standard_error == pytest.approx(once.effect.standard_error)
    assert (often.rows.used, often.arms[0].people) == (len(person), 30)


def test_a_crossover_gains_from_comparing_people_with_themselves(rng):
    person, t = np.arange(80) // 2, np.arange(80) % 2
    y = 10 * rng.normal(size=40)[person] + t + rng.normal(size=80)
    found = trial(replace(table_of(t=t, y=y), subject=1.0 * person)).effect
    assert found.standard_error == pytest.approx(np.std(y[1::2] - y[::2], ddof=1) / np.sqrt(40))


def test_a_confounder_with_gaps_is_still_allowed_for(rng):
    z, noise = rng.normal(size=(2, 1000))
    t = rng.random(1000) < expit(z)
    table = table_of(t=t, y=2 * z + noise, z=np.where(rng.random(1000) < 0.3, np.nan, z))
    result = effect(table)
    # A mean with a flag for the gap would give 0.5.
    assert abs(result.effect.estimate) < 0.2
    assert result.rows.used == 1000
    assert any("imputed" in sentence for sentence in result.methods)
    assert [warning.code for warning in result.warnings] == ["covariate_missing"]


def test_missing_outcomes_are_weighted_for(rng):
    z, noise = rng.normal(size=(2, 2000))
    t = np.arange(2000) % 2
    y = np.where(rng.random(2000) < t * expit(z - 0.5), np.nan, 2 * z + noise)
    result = effect(table_of(t=t, y=y, z=z), randomised=True)
    assert result.effect.interval[0] < 0 < result.effect.interval[1]
    assert result.unadjusted.interval[1] < -0.3
    assert result.arms[1].missing_outcomes == np.isnan(y).sum()


def test_weights_give_the_weighted_means_on_any_scale(rng):
    t, y, w = np.arange(200) % 2, rng.normal(size=200), rng.integers(0, 9, 200)
    result = trial(table_of(t=t, y=y, w=w), weights="w")
    assert result.arms[1].mean == pytest.approx(np.average(y[t == 1], weights=w[t == 1]))
    assert result.rows.dropped == {"zero_weight": (w == 0).sum()}
    scaled = trial(table_of(t=t, y=y, w=1000 * w), weights="w")
    assert scaled.effect.interval == pytest.approx(result.effect.interval)
    with pytest.raises(InputError, match=r"`weights` must be .* none of them negative"):
        trial(table_of(t=t, y=y, w=w - 1), weights="w")


def test_two_hundred_covariates_are_taken(rng):
    x = rng.normal(size=(200, 1000))
    t = rng.random(1000) < expit(x[0] - 0.5 * x[1])
    y = t + 2 * x[0] + x[1] ** 2 + rng.normal(size=1000)
    found = effect(table_of(t=t, y=y, **{f"x{i}": column for i, column in enumerate(x)})).effect
    assert found.estimate == pytest.approx(1, abs=0.25)


def test_a_few_large_sites_are_adjusted_as_fully_as_their_patients(rng):
    x = rng.normal(size=(6, 4000))
    risk = x.sum(axis=0) / 2
    t, y = rng.random(4000) < expit(0.8 * risk), risk + rng.normal(size=4000)
    table = table_of(t=t, y=y, **{f"x{index}": column for index, column in enumerate(x)})
    by_site = effect(replace(table, subject=np.arange(4000.0) % 20))
    assert by_site.unadjusted.estimate > 0.9
    assert by_site.effect.estimate == pytest.approx(effect(table).effect.estimate, abs=0.01)
    assert by_site.effect.interval[0] < 0 < by_site.effect.interval[1]


def test_values_below_and_above_the_limits_are_adjusted_for_apart(rng):
    crp = rng.normal(size=3000)
    table = table_of(t=rng.random(3000) < expit(crp), y=crp + rng.normal(size=3000), crp=crp)
    gaps = np.select([crp < -1.3, crp > 1.5], [PAST_LIMIT, ABOVE_LIMIT]).astype(np.uint8)
    bounded = replace(table.column("crp"), values=np.where(gaps, np.nan, crp), gaps=gaps)
    known, found = (effect(each).effect for each in (table, table.replacing([bounded])))
    assert found.estimate == pytest.approx(known.estimate, abs=known.standard_error)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Systolic (mmHg)", "mmHg"),
        ("LDL [mg/dL]", "mg/dL"),
        ("BMI (kg/m2)", "kg/m2"),
        ("Stay (days)", "days"),
        ("Pain (0-10)", None),
        ("Sleep (baseline)", None),
    ],
)
def test_only_a_unit_in_brackets_is_taken_for_one(rng, name, unit):
    table = table_of(t=np.arange(60) % 2, **{name: rng.normal(size=60)})
    assert trial(table).contrast.unit == unit


def test_no_one_stands_in_for_people_in_whom_the_outcome_is_never_measured(rng):
    age = rng.uniform(0, 80, 2000)
    y = np.where(age < 16, np.nan, rng.normal(size=2000))
    with pytest.raises(InputError, match="no one can stand in"):
        effect(table_of(t=np.arange(2000) % 2, y=y, age=age))


def test_an_effect_that_hangs_on_why_a_covariate_is_missing_is_given_both_ways(rng):
    x = rng.normal(size=2000)
    t, y = rng.random(2000) < expit(x), x + rng.normal(size=2000)

    def codes(chance):
        result = effect(table_of(t=t, y=y, x=np.where(rng.random(2000) < chance, np.nan, x)))
        return {warning.code for warning in result.warnings if warning.message in result.summary}

    assert "depends_on_gaps" in codes(expit(-2.5 + 2 * t + 1.2 * y))
    assert "depends_on_gaps" not in codes(expit(-2.5 + 2 * t))
