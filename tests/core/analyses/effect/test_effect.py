from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.effect_simulations import FAMILIES, simpsons_paradox
from benchmarks.simulated import table_of
from core.base import InputError, Refusal
from core.data.table import GAP_REASONS, Table
from tests.core.analyses.effect.asking import effect, simulated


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


@pytest.mark.parametrize(("name", "code", "rows"), [("y", 0, 150), ("y", -999, 3), ("z", 0, 300)])
def test_an_effect_that_rests_on_a_code_is_refused(rng, name, code, rows):
    z, noise = rng.normal(size=(2, 800))
    t = 1.0 * (rng.random(800) < expit(z))
    columns = {"t": t, "y": 100 - 2 * t + 6 * z + noise, "z": 50 + z}
    columns[name][np.flatnonzero(t == 0)[:rows] if name == "y" else slice(rows)] = code
    with pytest.raises(InputError, match=f"values of {name} .*`missing_values`.*`real_spikes`"):
        effect(table_of(**columns))


def test_heaps_that_continue_a_column_are_real(rng):
    z, noise = rng.normal(size=(2, 800))
    t, pack_years = 1.0 * (rng.random(800) < 0.5), np.maximum(z, 0)
    result = effect(table_of(t=t, y=t + pack_years + noise, z=pack_years))
    assert result.effect.estimate == pytest.approx(1, abs=0.2)
    assert result.warnings == ()

    cost = np.where(rng.random(800) < 0.2 + 0.6 * t, 10 + noise, 0)
    result = effect(table_of(t=t, cost=cost))
    assert result.effect.estimate == pytest.approx(6, abs=0.7)


def test_a_censored_outcome_is_refused_unless_that_is_rare(rng):
    t = rng.integers(2, size=500)
    y = rng.normal(size=500) - t

    def censored(limit):
        treatment, outcome = table_of(t=t, y=np.where(y < limit, np.nan, y)).columns
        gaps = np.full(500, GAP_REASONS.index("censored"), dtype=np.uint8)
        return Table((treatment, replace(outcome, gaps=gaps)))

    with pytest.raises(InputError, match="only a bound"):
        effect(censored(-1))
    assert effect(censored(-3)).effect.estimate == pytest.approx(-1, abs=0.25)


@pytest.mark.parametrize("derived", [{"t": ("y", "z")}, {"y": ("t", "z")}])
def test_a_formula_is_no_effect(rng, derived):
    t, z = rng.normal(size=(2, 200))
    with pytest.raises(InputError, match="computed from"):
        effect(replace(table_of(t=t, y=t + z), derived=derived))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "weak instrument"])
def test_each_kind_of_study_gives_its_truth(family):
    result, truths = simulated(family)
    for field, truth in truths.items():
        if field != "curve":
            found = getattr(result, field)
            low, high = found.interval
            assert (
                1.5 * (low - found.estimate)
                < truth - found.estimate
                < 1.5 * (high - found.estimate)
            )


def test_a_confounders_far_tail_is_allowed_for(rng):
    z, (e, f) = rng.lognormal(0, 1.5, 2000), rng.normal(size=(2, 2000))
    found = effect(table_of(t=0.3 * z + e, y=0.5 * z + f, z=z)).effect
    assert found.interval == pytest.approx((0, 0), abs=0.1)


def test_the_overlap_histogram_keeps_a_gap_between_propensities(rng):
    for histogram in effect(simpsons_paradox(rng)).overlap.histograms:
        lower, upper = histogram.bins
        assert lower.high < 0.3 < 0.7 < upper.low


def test_a_curve_follows_a_dose_that_has_no_slope(rng):
    z, e, f = rng.normal(size=(3, 3000))
    t = 0.6 * z + e
    result = effect(table_of(t=10 * t, y=t**2 + 2 * z + t * z + f, z=z))
    doses = np.array([point.dose for point in result.curve])
    assert doses.min() < -15 < 15 < doses.max()
    assert [point.mean for point in result.curve] == pytest.approx((doses / 10) ** 2, abs=0.35)


def test_where_overlap_fails_the_estimand_that_works_is_named(rng):
    z, noise = rng.normal(size=(2, 2000))
    t = (z > 0) & (rng.random(2000) < 0.5)
    table = table_of(t=t, y=z + t * z + noise, z=z)
    for seed in (0, 1):
        with pytest.raises(Refusal, match="`estimand` to att") as refusal:
            effect(table, seed=seed)
        assert refusal.value.details["estimands"] == ["att", "ato"]
    result = effect(table, estimand="att")
    assert result.effect.estimate == pytest.approx(z[t].mean(), abs=0.2)
    assert result.summary.startswith("Among those whose t is 1")


def test_weighting_balances_the_arms_at_the_cost_of_size(rng):
    z, noise = rng.normal(size=(2, 2000))
    t = rng.random(2000) < expit(z)
    result = effect(table_of(t=t, y=z + noise, z=-z))
    (row,) = result.balance
    pooled = np.sqrt((z[t].var() + z[~t].var()) / 2)
    assert row.before == round((z[~t].mean() - z[t].mean()) / pooled, 2)
    assert abs(row.after) < 0.1
    assert all(0.5 * arm.people < arm.effective_size < 0.9 * arm.people for arm in result.arms)


def test_subgroups_find_an_interaction_and_leave_the_effect_alone(rng):
    z, noise = rng.normal(size=(2, 1500))
    t, sex = rng.random(1500) < expit(z), rng.choice(["f", "m"], 1500)
    table = table_of(t=t, y=z + t * (sex == "m") + noise, z=z, sex=sex)
    result = effect(table, adjust_for=["z"], subgroups=["sex", "z"])
    by_sex, by_z = result.subgroups
    assert [level.effect.estimate for level in by_sex.levels] == pytest.approx([0, 1], abs=0.25)
    assert by_sex.interaction_p_value < 1e-6 < 0.01 < by_z.interaction_p_value
    assert sum(level.people for level in by_z.levels) == 1500
    assert "differs by sex" in result.summary
    assert result.effect == effect(table, adjust_for=["z"]).effect


@pytest.mark.parametrize("size", [5e-324, 1e300])
def test_a_dose_beyond_arithmetic_is_invalid(rng, size):
    dose = rng.integers(100, size=200)
    with pytest.raises(InputError, match="other units"):
        effect(table_of(t=size * dose, y=dose + rng.normal(size=200)))


def test_what_is_known_of_the_order_is_obeyed(rng):
    table = table_of(t=rng.integers(2, size=99), y=rng.normal(size=99), z=rng.normal(size=99))
    with pytest.raises(InputError, match="cannot cause"):
        effect(table, tiers=[["y"], ["t"]])
    with pytest.raises(InputError, match="'z' comes after the treatment"):
        effect(table, tiers=[["t"], ["z"]])
