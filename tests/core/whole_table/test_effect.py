import numpy as np
import pytest
from scipy.special import expit

from benchmarks.whole_table_simulations import (
    EFFECT_FAMILIES,
    simpsons_paradox,
    table_of,
    treated_cohort,
)
from core.base import InputError
from core.jobs import run_job
from core.whole_table.specs import EffectSpec


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def effect(table):
    treatment, outcome, *covariates = (column.name for column in table.columns)
    return run_job(EffectSpec(treatment=treatment, outcome=outcome, adjust_for=covariates), table)


def test_adjusting_undoes_simpsons_paradox(rng, capfd):
    result = effect(simpsons_paradox(rng))
    assert 0 < result.effect.interval[0] < 0.12 < result.effect.interval[1]
    assert result.unadjusted.interval[1] < 0
    contrast = result.contrast
    assert (contrast.scale, contrast.event) == ("risk_difference", "yes")
    assert (contrast.treated, contrast.reference) == ("yes", "no")
    for caveat in ("hidden confounder", "could erase", "mediator", "common effect"):
        assert caveat in result.summary
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("family", EFFECT_FAMILIES)
def test_nonlinear_confounding_is_removed(rng, family):
    table, truth = treated_cohort(rng, family)
    result = effect(table)
    assert abs(result.effect.estimate - truth) < 3 * result.effect.standard_error
    assert abs(result.unadjusted.estimate - truth) > 5 * result.effect.standard_error


def test_without_covariates_it_is_the_difference_of_means(rng):
    t = rng.choice([1, 2], 400, p=[0.2, 0.8])
    y = 100 - 3 * t - rng.lognormal(size=400)
    result = effect(table_of(t=t, y=y))
    high, low = y[t == 2], y[t == 1]
    assert result.effect == result.unadjusted
    assert result.effect.estimate == pytest.approx(high.mean() - low.mean())
    welch = np.sqrt(high.var(ddof=1) / len(high) + low.var(ddof=1) / len(low))
    assert result.effect.standard_error == pytest.approx(welch, rel=0.02)
    assert (result.contrast.treated, result.contrast.reference) == ("2", "1")


def test_a_slope_is_in_the_columns_own_units(rng):
    z, e, f = rng.normal(size=(3, 600))
    t = z**2 + e
    y = 2 * t + np.sin(2 * z) + f
    plain = effect(table_of(t=t, y=y, z=z))
    converted = effect(table_of(t=5 - 10 * t, y=1000 * y, z=-z))
    assert plain.contrast.scale == "slope"
    assert converted.effect.estimate == pytest.approx(-100 * plain.effect.estimate)
    assert converted.effect.interval == pytest.approx(-100 * np.array(plain.effect.interval[::-1]))


def test_the_sensitivity_figure_is_the_strength_of_a_confounder_that_made_the_whole_effect(rng):
    z, hidden, e, f = rng.normal(size=(4, 4000))
    # The hidden column explains a fifth of what z leaves of each, and t has no effect.
    result = effect(table_of(t=z + hidden + 2 * e, y=z + hidden + 2 * f, z=z))
    # Of y, given t as well, it explains a sixth; the figure lies between the two shares.
    assert 0.15 < result.sensitivity.to_erase_estimate < 0.22
    assert 0 < result.sensitivity.to_erase_significance < result.sensitivity.to_erase_estimate


@pytest.mark.parametrize(
    "assign",
    [
        lambda z, luck: z > 0,
        lambda z, luck: (z > -0.5) & (luck < 0.6),
        lambda z, luck: 3 * z + luck / 10,
    ],
    ids=["decided by the covariate", "never given to a third", "a dose by formula"],
)
def test_groups_that_do_not_overlap_are_refused(rng, assign):
    z, noise = rng.normal(size=(2, 1000))
    with pytest.raises(InputError, match="do not overlap"):
        effect(table_of(t=assign(z, rng.random(1000)), y=z + noise, z=z))


def test_a_rare_treatment_is_no_lack_of_overlap(rng):
    z, noise = rng.normal(size=(2, 3000))
    t = rng.random(3000) < expit(0.5 * z - 4)
    low, high = effect(table_of(t=t, y=t + z + noise, z=z)).effect.interval
    assert 0 < low < 1 < high
