"""A result does not give back the number of an arm's few drop-outs, and stays accurate."""

from dataclasses import replace

import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from benchmarks.simulated import table_of
from tests.core.analyses.effect.asking import effect

HORIZON = 365


def followed(left, size=200, events=35):
    """In the second arm, people without the event leave at the times in `left`."""
    arm, place = np.divmod(np.arange(2 * size), size)
    count = np.where(arm, events, size // 3)
    time = np.where(place < count, 350 * (place + 1) / (count + 1), 500)
    time[2 * size - len(left) :] = left
    return table_of(t=arm, y=place < count, time=time, g=place % 2)


def analysed(table, **request):
    follow_up = {"time": "time", "horizon": HORIZON}
    return effect(table, follow_up=follow_up, event=1, **{"adjust_for": ()} | request)


def shown(result):
    return result.model_dump(exclude={"provenance"})


@pytest.mark.parametrize("randomised", [False, True])
@pytest.mark.parametrize(("size", "events"), [(200, 35), (43, 7), (40, 2), (40, 0)])
@pytest.mark.parametrize("lost", [1, 2, 3, 4])
def test_every_figure_fits_five_drop_outs_as_well(lost, size, events, randomised):
    left = [40, 110, 180, 250][:lost]
    few, five = (
        analysed(followed(times, size, events), randomised=randomised)
        for times in (left, left + [360] * (5 - lost))
    )
    assert shown(few) == shown(five)


def test_the_digits_do_not_tell_one_early_drop_out_from_two_later_ones():
    def figures(left):
        result = analysed(followed(left), randomised=True)
        return result.arms[1].mean, result.arms[1].interval, result.effect, result.risk_ratio

    assert figures([20]) == figures([180, 190]) != figures([])


def test_a_curve_hides_the_first_few_of_many_drop_outs():
    arm = analysed(followed([20, 30] + [340] * 10), randomised=True).arms[1]
    assert [point.risk == round(point.risk, 3) for point in arm.incidence[-2:]] == [True, False]


@pytest.mark.parametrize(("size", "step"), [(40, 0.001), (200, 0.001), (5000, 0.0001)])
def test_the_risk_is_kaplan_and_meier_s_to_rounding(size, step):
    table = followed([40, 110, 180], size, events=size // 6)
    result = analysed(table, randomised=True)
    curve = SurvfuncRight(*(table.column(name).values[size:] for name in ("time", "y")))
    assert result.arms[1].mean == pytest.approx(1 - curve.surv_prob[-1], abs=step / 2)
    assert result.effect.estimate == result.arms[1].mean - result.arms[0].mean
    assert "1 to 5 people in an arm left" in " ".join(result.methods)


@pytest.mark.parametrize("lost", [0, 6])
def test_other_studies_are_exact(lost):
    table = followed([100] * lost)
    result = analysed(table, randomised=True)
    curve = SurvfuncRight(*(table.column(name).values[200:] for name in ("time", "y")))
    assert result.arms[1].mean == pytest.approx(1 - curve.surv_prob[-1], abs=1e-9)
    assert "privacy" not in " ".join(result.methods)


def visits(lost, **request):
    arm = np.r_[np.full(6, 180), np.full(9, HORIZON), np.full(45, HORIZON)]
    time = np.r_[arm, arm[: 60 - lost], np.full(lost, 180)]
    table = table_of(t=np.repeat([0, 1], 60), y=np.tile(np.arange(60) < 15, 2), time=time)
    return analysed(table, **request)


@pytest.mark.parametrize("lost", range(1, 6))
def test_a_trial_with_set_visits_keeps_kaplan_and_meier_s_risk(lost):
    assert visits(lost, randomised=True).arms[1].mean == round(1 - 0.9 * (1 - 9 / (54 - lost)), 3)


@pytest.mark.parametrize(("size", "events"), [(20, 6), (20, 12), (50, 15), (50, 35)])
def test_a_small_cohort_does_not_tell_how_many_left_before_the_last_event(size, events):
    def risks(lost):
        gaps = 350 * (np.arange(events) + 0.5) / (events + 1)
        return {analysed(followed([gap] * lost, size, events)).arms[1].mean for gap in gaps}

    assert risks(1) <= risks(2) | {events / size}


def test_set_visits_give_a_cohort_the_figures_of_three_drop_outs():
    first, *others = map(visits, range(1, 6))
    assert [shown(other) for other in others] == [shown(first)] * 4
    assert first.arms[1].mean == round(120 * (1 - 0.9 * (1 - 9 / 51))) / 120
    assert "set visits" in " ".join(first.methods)
    assert visits(6).arms[1].mean == pytest.approx(1 - 0.9 * (1 - 9 / 48))


@pytest.mark.parametrize("size", [390, 400])
def test_rounding_makes_no_effect_of_equal_rare_events(size):
    time = np.tile(np.r_[100.0, np.full(size - 1, 500)], 2)
    time[-1] = 200
    table = table_of(t=np.repeat([0, 1], size), y=np.tile(np.arange(size) < 1, 2), time=time)
    assert analysed(table, randomised=True).risk_ratio.estimate == pytest.approx(1)


def test_many_drop_outs_at_a_few_sites_are_not_a_few():
    table = followed([100] * 40)
    sites = replace(table, subject=np.arange(400.0) // 20)
    assert "privacy" not in " ".join(analysed(sites, randomised=True).methods)


def in_subgroups(*lost, events=24, **request):
    """Each level has arms of 40, with events at the one visit. The second arm loses `lost`."""
    level, rest = np.divmod(np.arange(80 * len(lost)), 80)
    arm, place = np.divmod(rest, 40)
    time = np.where((arm == 1) & (place >= 40 - np.take(lost, level)), 180, HORIZON)
    y = place < np.broadcast_to(events, len(lost))[level]
    table = table_of(t=arm, y=y, time=time, g=level, z=np.sin(np.arange(len(y))))
    return analysed(table, subgroups=["g"], **request)


def differences(result):
    return [level.effect.estimate for level in result.subgroups[0].levels]


@pytest.mark.parametrize("lost", range(1, 6))
def test_set_visits_do_not_count_a_subgroup_s_few_drop_outs(lost):
    assert differences(in_subgroups(8, lost)) == []
    assert differences(in_subgroups(8, lost, adjust_for=["g"])) == []
    assert differences(in_subgroups(8, lost, events=(24, 0))) == []
    assert differences(in_subgroups(8, 0, lost)) == [], "The whole, less the others, would."
    assert differences(in_subgroups(8, 0, lost, 5)) == pytest.approx([24 / 32 - 0.6, 0])


def test_subgroups_stay_where_no_few_drop_outs_would_show():
    assert differences(in_subgroups(8, 6)) == pytest.approx([24 / 32 - 0.6, 24 / 34 - 0.6])
    assert len(differences(in_subgroups(1, 0))) == 2, "The whole arm's are taken as three."
    assert len(differences(in_subgroups(8, 2, adjust_for=["z"]))) == 2


def test_a_trial_s_subgroups_keep_kaplan_and_meier_s_risks():
    result = in_subgroups(8, 2, randomised=True)
    assert differences(result) == pytest.approx([24 / 32 - 0.6, 24 / 38 - 0.6], abs=0.0005)
    assert "1 to 5 people in a subgroup's arm left" in " ".join(result.methods)
