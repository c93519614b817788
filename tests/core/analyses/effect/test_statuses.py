"""An outcome's levels are read as they are meant, or asked about."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated import table_of
from core.analyses.effect.spec import EffectSpec
from core.base import Refusal
from core.data.table import ABOVE_LIMIT
from tests.core.analyses.effect.asking import effect, trial

ROWS = 1200
ARM = np.arange(ROWS) % 2
FOLLOW_UP = {"time": "days", "horizon": 700}


def refusal_of(ask, table, **request):
    with pytest.raises(Refusal) as raised:
        ask(table, **request)
    return raised.value.code


def with_drop_out(label):
    """The drug does nothing, but its arm often leaves."""
    rng = np.random.default_rng(0)
    death, leaving = rng.exponential(1000, ROWS), rng.exponential(np.where(ARM, 600, 9000))
    days = np.minimum(np.minimum(death, leaving), 800)
    status = np.select([days == death, days == leaving], ["Dead", label], "Alive")
    return table_of(arm=ARM, status=status, days=days)


@pytest.mark.parametrize("label", ["LTFU", "Dropped out", "Lost to follow-up"])
def test_drop_out_is_censored(label):
    result = trial(with_drop_out(label), follow_up=FOLLOW_UP)
    assert set(result.follow_up.censored) == {"Alive", label}
    assert result.effect.interval[0] < 0 < result.effect.interval[1]


@pytest.mark.parametrize("label", ["Emigrated", "Transferred out", "Unknown"])
def test_a_status_that_may_be_drop_out_is_asked_about(label):
    table = with_drop_out(label)
    assert refusal_of(trial, table, follow_up=FOLLOW_UP, event="Dead") == "censored_needed"
    result = trial(table, follow_up=FOLLOW_UP | {"censored": ["Alive", label]})
    assert result.effect.interval[0] < 0 < result.effect.interval[1]


@pytest.mark.parametrize("name", ["alive", "Survived", "OS_CNSR", "os_censored", "event_free"])
@pytest.mark.parametrize(("no", "yes"), [(0, 1), ("No", "Yes")])
def test_a_flag_for_no_event_is_never_read_as_the_event(name, no, yes):
    death = np.random.default_rng(0).exponential(np.where(ARM, 2000, 1000))
    table = table_of(arm=ARM, **{name: np.where(death < 800, no, yes)}, days=np.minimum(death, 800))
    assert refusal_of(trial, table, follow_up=FOLLOW_UP) == "event_needed"
    low, high = trial(table, follow_up=FOLLOW_UP, event=no).hazard_ratio.interval
    assert low < 0.5 < high < 1


@pytest.mark.parametrize("levels", [(0, 1, 99), (0, 1, 9999999), ("No", "Yes", "Unknown")])
def test_a_code_for_no_value_does_not_count_as_no_event(levels):
    stroke = np.random.default_rng(0).choice(levels, ROWS)
    table = table_of(arm=ARM, stroke=stroke)
    assert refusal_of(trial, table, event=levels[1]) == "suspected_code"
    assert trial(table, event=levels[1], real_spikes=["stroke"]).arms[0].people == ROWS // 2


def test_only_a_trial_may_have_an_event_that_few_people_had():
    table = table_of(smoker=ARM, diagnosis=np.where(np.arange(ROWS) < 2, "rare", "asthma"))
    assert refusal_of(effect, table) == "constant_column"
    assert [arm.events for arm in trial(table).arms] == [1, 1]


def test_the_end_of_a_study_is_no_code():
    rng = np.random.default_rng(0)
    died = rng.random(ROWS) < 0.2
    days = np.where(died, rng.integers(1, 30, ROWS), 90)
    follow_up = {"time": "days", "horizon": 28}
    result = trial(table_of(arm=ARM, died=died, days=days), follow_up=follow_up)
    assert not result.warnings
    assert result.arms[1].mean == pytest.approx(np.mean(days[ARM == 1] <= 28))
    coded = table_of(arm=ARM, died=died, days=np.where(died, days, 999))
    assert refusal_of(trial, coded, follow_up=follow_up) == "suspected_code"


def test_times_that_are_only_bounds_are_not_left_out():
    table = with_drop_out("Lost")
    days = table.column("days")
    late = days.values > 365
    gaps = (late * ABOVE_LIMIT).astype(np.uint8)
    bounded = table.replacing(
        [replace(days, values=np.where(late, np.nan, days.values), gaps=gaps)]
    )
    follow_up = {"time": "days", "horizon": 180}
    assert refusal_of(trial, bounded, follow_up=follow_up) == "detection_limit"


def test_a_dose_needs_events_by_the_horizon():
    rng = np.random.default_rng(0)
    table = table_of(dose=rng.uniform(0, 50, ROWS), died=ARM, days=rng.uniform(40, 400, ROWS))
    assert refusal_of(trial, table, follow_up={"time": "days", "horizon": 30}) == "too_few_rows"


def test_a_request_sent_again_states_equal_follow_up_only_if_it_did():
    asked = {"treatment": "arm", "outcome": "died"}
    assert "follow_up" not in EffectSpec(**asked).model_dump()
    assert EffectSpec(**asked, follow_up=None).model_dump()["follow_up"] is None


def test_a_risk_without_follow_up_states_that_it_assumes_it_equal():
    table = table_of(arm=ARM, died=np.arange(ROWS) % 3 == 0)
    assumed = "If died can happen at any time, everyone was followed equally long for it."
    assert assumed in trial(table).assumptions
    assert "no allowance for unequal follow-up" in effect(table, adjust_for=()).summary


@pytest.mark.parametrize("label", ["No recurrence", "Alive without relapse", "Progression-free"])
def test_a_status_that_denies_an_ending_never_competes(label):
    status = np.array([label, "Recurrence", "Lost"])[np.arange(ROWS) % 3]
    table = table_of(arm=ARM, status=status, days=np.arange(ROWS) + 1)
    assert refusal_of(trial, table, follow_up=FOLLOW_UP, event="Recurrence") == "censored_needed"
    table = table_of(
        arm=ARM, status=np.where(status == "Lost", label, status), days=np.arange(ROWS)
    )
    assert trial(table, follow_up=FOLLOW_UP, event="Recurrence").follow_up.censored == (label,)


def test_a_status_may_name_many_causes():
    causes = np.array(["alive", *(f"cause {letter}" for letter in "abcdefghijklmnop")])
    status, follow_up = causes[np.arange(ROWS) % 17], FOLLOW_UP | {"censored": ["alive"]}
    merged = np.where(np.isin(status, causes[:2]), status, "other")
    many, few = (
        trial(table_of(arm=ARM, s=s, days=np.arange(ROWS)), follow_up=follow_up, event="cause a")
        for s in (status, merged)
    )
    assert len(many.follow_up.competing) == 15
    assert many.arms[1].mean == pytest.approx(few.arms[1].mean, rel=1e-4)


def test_everyone_may_have_the_event_in_the_end():
    days = np.random.default_rng(0).exponential(np.where(ARM, 500, 1000))
    table = table_of(arm=ARM, discharged=np.ones(ROWS), days=days)
    result = trial(table, follow_up=FOLLOW_UP | {"censored": []})
    assert result.arms[1].mean == pytest.approx(np.mean(days[ARM == 1] <= 700), abs=1e-6)
