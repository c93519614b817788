"""The regression behind every adjustment, and what is done about what it misses."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.effect_simulations import simulate, sum_of_leaves
from benchmarks.simulated import scaled, table_of
from core.analyses.effect.analysis import plan_study
from core.analyses.effect.boxes import is_box
from core.analyses.effect.findings import find
from core.analyses.effect.instrument import by_instrument
from core.analyses.effect.learners import AdaptiveRegression
from core.analyses.effect.nuisance import CrossFitted
from core.analyses.effect.spec import EffectSpec
from tests.core.analyses.effect.asking import effect


@pytest.mark.parametrize("size", [1, 3, 60])
def test_leaving_a_person_out_in_closed_form_equals_refitting(rng, size):
    x, groups = np.arange(120.0)[:, None] % 2, np.arange(120) // size
    y = x[:, 0] + rng.normal(size=120)
    learner = AdaptiveRegression(leading=1).fit(x, y)
    assert learner.terms_ == []
    rest = np.column_stack([np.ones(120), x])[groups != 1]
    refitted = np.linalg.lstsq(rest, y[groups != 1])[0]
    assert learner.coefficients_without(x, groups)[1] == pytest.approx(refitted, abs=1e-3)


def test_repeating_peoples_rows_adds_no_terms(rng):
    x, y = rng.normal(size=(80, 4)), rng.normal(size=80)
    person = np.repeat(np.arange(80), 30)
    once = AdaptiveRegression().fit(x, y)
    often = AdaptiveRegression().fit(x[person], y[person], groups=person)
    assert often.terms_ == once.terms_ == []
    assert often.predict(x) == pytest.approx(once.predict(x), abs=0.03)
    assert len(AdaptiveRegression().fit(x[person], y[person]).terms_) > 10


def test_a_rule_of_three_thresholds_is_found_as_one_box(rng):
    x = rng.normal(size=(3000, 12))
    inside = (x[:, 2] > -0.4) & (x[:, 5] <= 0.3) & (x[:, 9] > 0.15)
    learner = AdaptiveRegression().fit(x, 2 * inside + rng.normal(size=3000))
    boxes = [[(f.column, f.knot) for f in term] for term in learner.terms_ if is_box(term)]
    sides = [(2, -0.4), (5, 0.3), (9, 0.15)]
    assert any(len(box) == 3 and np.allclose(box, sides, atol=0.03) for box in boxes)


def test_a_box_in_which_nobody_is_treated_is_kept(rng):
    x = rng.normal(size=(2000, 5))
    barred = (x[:, 0] > 0.8) & (x[:, 1] > 0.5)
    treated = 1.0 * (rng.random(2000) < 0.5) * ~barred
    chances = AdaptiveRegression("binomial").fit(x, treated).predict(x)
    assert np.median(chances[barred]) < 0.01


def test_confounding_by_a_sum_of_trees_is_removed(rng):
    x = rng.normal(size=(5000, 10))
    shared = scaled(sum_of_leaves(rng, x))
    t = rng.random(5000) < expit(0.9 * shared)
    noise = rng.normal(size=5000)
    columns = {f"x{index}": column for index, column in enumerate(x.T)}
    confounded, clean = (
        effect(table_of(t=t, y=noise + size * shared, **columns)) for size in (1.5, 0)
    )
    assert confounded.unadjusted.estimate > 0.9
    assert confounded.effect.estimate == pytest.approx(clean.effect.estimate, abs=0.035)


@pytest.mark.parametrize("family", ["trees, mean", "surface, mean"])
def test_intervals_hold_where_rows_are_too_few_to_find_every_term(family):
    studies = [simulate(np.random.default_rng(seed), family) for seed in range(30)]
    intervals = np.array([effect(s.table, **s.request).effect.interval for s in studies])
    assert ((intervals[:, 0] < -0.5) & (intervals[:, 1] > -0.5)).sum() >= 27


@pytest.mark.parametrize("seed", range(6))
def test_a_hazard_that_follows_a_long_tail_is_fitted(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, 1500))
    b, t = np.exp(2 * b), rng.integers(0, 2, 1500)
    event, end = rng.exponential(np.exp(-np.clip(a * scaled(b), -3, 3))), rng.uniform(0, 3, 1500)
    table = table_of(t=t, y=event < end, a=a, b=b, time=np.minimum(event, end))
    result = effect(table, adjust_for=("a", "b"), follow_up={"time": "time", "horizon": 1})
    assert 0.7 < result.hazard_ratio.interval[0] < result.hazard_ratio.interval[1] < 1.4


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_and_the_names_of_columns_change_nothing(seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(5, 1500))
    shared = 2 * np.sin(z[0] * z[1] + z[2]) + np.cos(z[3] * z[2])
    t, y = rng.random(1500) < expit(shared / 2), shared + rng.normal(size=1500)
    first, second = (
        effect(table_of(t=t[rows], y=y[rows], **dict(zip(names, z[:, rows], strict=True)))).effect
        for names, rows in (("abcde", np.arange(1500)), ("ecdab", rng.permutation(1500)))
    )
    assert first.interval == pytest.approx(second.interval, abs=1e-3)


def sample_of(rng, *, confounded, kind):
    """The outcome follows a sum of trees, and so may the exposure."""
    x = rng.normal(size=(3000, 10))
    shared = scaled(sum_of_leaves(rng, x))
    pull = confounded * shared + rng.logistic(size=3000)
    columns = {"t": pull if kind == "dose" else pull > 0, "y": shared + rng.normal(size=3000)}
    request = {"adjust_for": [f"x{index}" for index in range(10)]}
    if kind == "follow_up":
        time = rng.exponential(np.exp(-shared))
        columns |= {"y": time < 2, "time": np.minimum(time, 2)}
        request["follow_up"] = {"time": "time", "horizon": 1}
    if kind == "instrument":
        columns |= {"z": pull, "t": pull + rng.normal(size=3000)}
        request["instrument"] = "z"
    table = table_of(**columns, **dict(zip(request["adjust_for"], x.T, strict=True)))
    return plan_study(EffectSpec(treatment="t", outcome="y", **request), table).sample


@pytest.mark.parametrize("kind", ["arms", "dose", "follow_up"])
def test_the_allowance_follows_the_confounding(kind):
    def shares(confounded):
        sample = sample_of(np.random.default_rng(0), confounded=confounded, kind=kind)
        found = find(sample, "ate", full=True)
        fits = [*found.effects, *found.log_hazard_ratios]
        return np.array([abs(fit.allowance) / fit.standard_error for fit in fits])

    assert shares(0).max() < 0.2 < shares(1).min()


def test_an_instrument_has_the_allowance_too():
    samples = (sample_of(np.random.default_rng(0), confounded=c, kind="instrument") for c in (0, 1))
    free, confounded = (by_instrument(sample, "z").effect.standard_error for sample in samples)
    assert confounded > 1.1 * free


def errors_in(family, draws):
    """Of the effect, in its standard errors without the allowance."""
    for seed in range(draws):
        study = simulate(np.random.default_rng(seed), family)
        sample = plan_study(EffectSpec(**study.request), study.table).sample
        fit = replace(find(sample, "ate").effects[0], allowance=0) * sample.outcome.unit
        yield (fit.estimate - study.truths["effect"]) / fit.standard_error


def corrections_in(family, draws, monkeypatch):
    corrected = np.array([*errors_in(family, draws)])
    monkeypatch.setattr(CrossFitted, "remainder", lambda *_: None)
    return corrected, np.array([*errors_in(family, draws)])


@pytest.mark.parametrize("family", ["surface, risk", "surface, follow-up"])
def test_confounding_too_faint_for_any_one_term_is_taken_off(family, monkeypatch):
    corrected, plain = corrections_in(family, 20, monkeypatch)
    assert plain.mean() > 0.8
    assert abs(corrected.mean()) < 0.65 * plain.mean()


def test_a_persons_own_residual_is_not_taken_for_bias(monkeypatch):
    # The heavily weighted have a smaller effect, which no covariate predicts.
    corrected, plain = corrections_in("weights", 20, monkeypatch)
    assert abs((corrected - plain).mean()) < 0.2


def test_nobody_outweighs_their_arms_average_by_more_than_the_root_of_its_size(rng):
    x = np.arange(1000) < 90
    t = np.r_[True, ~x[1:] & (rng.random(999) < 0.25)]
    table = table_of(t=t, y=x + rng.normal(size=1000), x=x)
    sample = plan_study(EffectSpec(treatment="t", outcome="y", adjust_for=["x"]), table).sample
    weights = find(sample, "ate").weighting.weights
    assert weights.max() * t.mean() == pytest.approx(t.sum() ** 0.5)
