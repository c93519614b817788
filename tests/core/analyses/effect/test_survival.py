"""Time to event, against statsmodels."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from benchmarks.effect_simulations import simulate
from benchmarks.simulated import table_of
from core.analyses.effect.spec import EffectSpec
from core.base import InputError, Refusal
from tests.core.analyses.effect.asking import effect, trial


def followed(rng, rows, *, competing=0.0):
    """In whole weeks, so that many times are tied."""
    t = np.arange(rows) % 2
    rates = np.array([np.full(rows, 0.01), 0.02 - 0.008 * t, np.full(rows, competing + 1e-12)])
    times = rng.exponential(1 / rates)
    return t, times.argmin(axis=0), np.ceil(times.min(axis=0))


def by(horizon, time="weeks", **more):
    return {"time": time, "horizon": horizon, **more}


def test_an_unadjusted_trial_gives_kaplan_meier_and_cox(rng):
    t, status, weeks = followed(rng, 400)
    result = trial(table_of(t=t, status=status, weeks=weeks), follow_up=by(52))
    for arm, rows in zip(result.arms, (t == 0, t == 1), strict=True):
        curve = SurvfuncRight(weeks[rows], status[rows])
        within = curve.surv_times <= 52
        assert arm.mean == pytest.approx(1 - curve.surv_prob[within][-1])
        greenwood = curve.surv_prob_se[within][-1]
        assert np.ptp(arm.interval) == pytest.approx(2 * 1.96 * greenwood, rel=0.03)
        area = np.diff(np.r_[0, curve.surv_times[within], 52]) @ np.r_[1, curve.surv_prob[within]]
        assert arm.restricted_mean.estimate == pytest.approx(area)
    cox = PHReg(weeks, t[:, None], status, ties="efron").fit()
    assert result.hazard_ratio.estimate == pytest.approx(np.exp(cox.params[0]), rel=1e-4)
    assert result.hazard_ratio.interval == pytest.approx(np.exp(cox.conf_int()[0]), rel=0.03)
    assert "by 52 weeks" in result.summary


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_other_events_compete_and_are_not_censored(rng):
    t, status, weeks = followed(rng, 400, competing=0.02)
    names = np.array(["alive", "died", "transplant"])[status]
    table = table_of(t=t, status=names, weeks=weeks)
    with pytest.raises(Refusal, match="`event`"):
        trial(table, follow_up=by(40))
    result = trial(table, follow_up=by(40), event="died")
    peer = CumIncidenceRight(weeks[t == 0], status[t == 0])
    assert result.arms[0].mean == pytest.approx(peer.cinc[0][peer.times <= 40][-1])
    censoring = trial(table, follow_up=by(40, censored=["alive", "transplant"]))
    assert censoring.arms[0].mean > result.arms[0].mean + 0.08


def test_discharge_is_not_taken_for_censoring(rng):
    t, died = np.arange(600) % 2, rng.random(600) < 0.2
    days = np.ceil(np.where(died, rng.exponential(10, 600), rng.exponential(12 - 6 * t)))
    table = table_of(t=t, status=np.where(died, "died", "discharged"), days=days)
    with pytest.raises(Refusal, match=r"`follow_up\.censored`"):
        trial(table, event="died", follow_up=by(14, "days"))
    result = trial(table, event="died", follow_up=by(14, "days", censored=[]))
    assert result.arms[1].mean == pytest.approx((died & (days <= 14))[t == 1].mean())


def test_a_status_of_one_and_two_is_not_guessed(rng):
    t, status, weeks = followed(rng, 200)
    table = table_of(t=t, status=2 - status, weeks=weeks)
    with pytest.raises(Refusal, match="`event`"):
        trial(table, follow_up=by(30))
    plain = trial(table_of(t=t, status=status, weeks=weeks), follow_up=by(30))
    found = trial(table, event=1, follow_up=by(30))
    assert found.effect.interval == pytest.approx(plain.effect.interval)


def test_stretches_of_one_follow_up_are_refused(rng):
    t, status, weeks = followed(rng, 200)
    halves = table_of(
        t=np.r_[t, t], status=np.r_[0 * status, status], weeks=np.r_[weeks / 2, weeks]
    )
    with pytest.raises(InputError, match="stretches of one follow-up"):
        trial(replace(halves, subject=np.arange(400.0) % 200), follow_up=by(30))


def test_late_joiners_do_not_reverse_a_trend(rng):
    year = rng.integers(2000, 2015, 3000)
    death = rng.exponential(8 * np.exp(-0.04 * (year - 2000)))
    end = 2018 - year + rng.random(3000)
    table = table_of(year=year, died=death < end, years=np.minimum(death, end))
    assert effect(table, adjust_for=[]).effect.interval[1] < 0
    result = effect(table, adjust_for=[], follow_up=by(3, "years"))
    assert result.effect.interval[0] > 0 > result.restricted_mean.interval[1]
    assert result.hazard_ratio.interval[0] < np.exp(0.04) < result.hazard_ratio.interval[1]


def test_a_horizon_that_few_reach_is_refused_with_one_that_works(rng):
    t, status, weeks = followed(rng, 200)
    table = table_of(t=t, status=status, weeks=weeks)
    with pytest.raises(Refusal, match="Too few people were followed") as refusal:
        trial(table, follow_up=by(365))
    assert trial(table, follow_up=by(refusal.value.details["longest"])).arms


def test_no_step_of_a_curve_has_under_five_events(rng):
    t, status, weeks = followed(rng, 80)
    result = trial(table_of(t=t, status=status, weeks=weeks), follow_up=by(40))
    for code, arm in enumerate(result.arms):
        times = weeks[(t == code) & (status == 1)]
        steps = list(pairwise([0, *(point.time for point in arm.incidence)]))
        assert len(steps) > 1
        assert all(((times > start) & (times <= end)).sum() >= 5 for start, end in steps)


@pytest.mark.parametrize(
    ("outcome", "others", "pair"),
    [
        ("death", ["rtime", "dtime"], ("death", "dtime")),
        ("status", ["age", "time"], ("status", "time")),
        ("OS_STATUS", ["DFS_MONTHS", "OS_MONTHS"], ("OS_STATUS", "OS_MONTHS")),
        ("stroke", ["FollowUpYears"], ("stroke", "FollowUpYears")),
        ("stroke", ["days_to_stroke"], ("stroke", "days_to_stroke")),
        ("futime", ["death"], ("death", "futime")),
        ("survival_days", ["event"], ("event", "survival_days")),
        ("death_d30", ["time"], None),
        ("death", ["age", "smokeyrs", "protime", "sleep time"], None),
        ("diabetes", ["SleepHrsNight", "AlcoholDay", "years"], None),
        ("time", ["age"], None),
    ],
)
def test_follow_up_is_asked_about_where_names_suggest_it(outcome, others, pair):
    is_time = "time" in outcome or "days" in outcome
    table = table_of(**{outcome: np.arange(50) % (50 if is_time else 2)})
    request = {"treatment": "t", "outcome": outcome, "randomised": True}
    columns = dict.fromkeys([outcome, *others], "number")
    EffectSpec(**request, follow_up=None).check_beside(table, columns)
    asked = None
    try:
        EffectSpec(**request).check_beside(table, columns)
    except Refusal as refusal:
        asked = refusal.details["status_column"], refusal.details["time_column"]
    assert asked == pair


def test_the_hazard_ratio_does_not_depend_on_the_horizon():
    study = simulate(np.random.default_rng(0), "follow-up by arm")
    short, long = (
        effect(study.table, **study.request | {"follow_up": by(horizon, "time")}).hazard_ratio
        for horizon in (0.2, 1)
    )
    assert short.interval == pytest.approx(long.interval)
