"""A cohort's figures do not give back the number of an arm's few drop-outs, and stay accurate."""

import numpy as np
import pytest

from app.web.report import render_report
from benchmarks.simulated import table_of
from tests.core.analyses.effect.asking import effect, trial
from tests.support.reports import Document

FOLLOW_UP = {"follow_up": {"time": "time", "horizon": 365}, "event": 1}


def followed(lost, events=(60, 35), size=200, at=180):
    """Of each further arm, `lost` people without the event leave at time `at`."""
    arm, place = np.divmod(np.arange(len(events) * size), size)
    count = np.array(events)[arm]
    time = np.where(place < count, 350 * (place + 1) / (count + 1), 500)
    time[(arm > 0) & (place >= size - lost)] = at
    return table_of(t=np.array(list("ABC"))[arm], y=place < count, time=time, g=place % 2)


def cohort(table, **request):
    return effect(table, adjust_for=(), **FOLLOW_UP, **request)


def numbers(part):
    if isinstance(part, dict | tuple):
        parts = part.values() if isinstance(part, dict) else part
        return [number for each in parts for number in numbers(each)]
    return [part] if isinstance(part, float) else []


@pytest.mark.parametrize("adjust_for", [[], ["g"]])
def test_no_figure_is_left_exact(adjust_for):
    def exact(at):
        table = followed(2, (60, 35, 90), at=at)
        result = effect(table, adjust_for=adjust_for, subgroups=["g"], **FOLLOW_UP)
        return numbers(result.model_dump())

    # Exact figures would follow the time at which the two left, in their last digits.
    changes = [abs(a / b - 1) for a, b in zip(exact(180), exact(190), strict=True) if a != b]
    assert min(changes, default=1) > 1e-3


@pytest.mark.parametrize("events", [(60, 0), (60, 6)])
def test_an_arms_interval_does_not_count_those_followed_to_the_end(events):
    arms = (cohort(followed(lost, events, size=70, at=360)).arms[1] for lost in (1, 2, 3, 4))
    assert len(set(arms)) == 1


def test_the_result_says_what_is_withheld_and_rounded():
    result = cohort(followed(2))
    assert [arm.withheld for arm in result.arms] == [(), ("drop_outs",)]
    assert result.number_needed_to_treat.estimate == 1 / abs(result.effect.estimate)
    assert "1 to 4 people in an arm dropped out" in Document(render_report(result)).text


@pytest.mark.parametrize("lost", [0, 5])
def test_other_cohorts_have_a_trials_figures(lost):
    ours, theirs = cohort(followed(lost)), trial(followed(lost), **FOLLOW_UP)
    assert (ours.arms, ours.effect) == (theirs.arms, theirs.effect)
    assert "dropped out" not in " ".join(ours.methods)


@pytest.mark.parametrize("events", [12, *range(39, 46), 60, 79, 80, 185])
def test_rounding_changes_no_finding(events):
    table = followed(3, (60, events))
    ours, exact = cohort(table), trial(table, **FOLLOW_UP)
    for name in ("effect", "restricted_mean"):
        shown, true = getattr(ours, name), getattr(exact, name)
        assert abs(shown.estimate - true.estimate) <= 0.15 * true.standard_error
        assert shown.standard_error == pytest.approx(true.standard_error, rel=0.04)
        assert (shown.p_value < 0.05) == (true.p_value < 0.05)
    for name, null in {
        "effect": 0,
        "restricted_mean": 0,
        "risk_ratio": 1,
        "hazard_ratio": 1,
    }.items():
        (low, high), (true_low, true_high) = (getattr(r, name).interval for r in (ours, exact))
        assert low <= true_low < true_high <= high
        assert (low <= null <= high) == (true_low <= null <= true_high)
    for arm in ours.arms:
        risks = [point.risk for point in arm.incidence]
        assert risks == sorted(risks)
        assert risks[-1] == arm.mean == arm.unadjusted_mean
        assert arm.interval[1] <= 1
        assert arm.restricted_mean.interval[1] <= 365
