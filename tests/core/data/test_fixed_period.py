"""An outcome whose name gives a period, which some people did not complete."""

import numpy as np
import pytest

from tests.core.data.test_accrual import claims
from tests.core.data.test_follow_up_values import asked
from tests.core.data.test_possible_follow_up import with_drop_out


def flagged(days, *, landmark=0, **cohort):
    """The flag is 0 for those who left early. Nobody leaves before the landmark."""
    arm, _, status, time = map(with_drop_out(**cohort).get, ("V1", "V2", "V3", "V4"))
    time = np.where(status, time, time + landmark)
    return {"V1": arm, "flag": status * (time <= days), "time": time}


def asked_as(columns, outcome, time="futime", **request):
    named = {"V1": columns["V1"], outcome: columns["flag"], time: columns["time"]}
    return asked(named, outcome=outcome, **request)


@pytest.mark.parametrize("randomised", [False, True])
@pytest.mark.parametrize(("outcome", "time"), [("death_3y", "futime"), ("mi_3y", "days_to_mi")])
def test_a_flag_is_asked_about_where_one_arm_left_sooner(outcome, time, randomised):
    assert asked_as(flagged(1095), outcome, time, randomised=randomised) == (outcome, time)


def test_a_flag_whose_1_means_no_event_is_too():
    columns = flagged(1095)
    columns["flag"] = 1 - columns["flag"]
    assert asked_as(columns, "alive_3y") == ("alive_3y", "futime")


def test_those_who_leave_after_the_period_do_not_matter():
    assert asked_as(flagged(365, landmark=365, hazard_ratio=0.3), "death_1y") is None


def test_nor_does_the_time_to_another_event():
    columns = flagged(365, landmark=365)
    columns["flag"] = np.random.default_rng(1).binomial(1, 0.2 - 0.1 * columns["V1"])
    assert asked_as(columns, "bleed_30d") is None


def test_a_count_that_still_builds_up_is_asked_about():
    columns = claims()
    columns["admissions_5y"] = columns.pop("admissions")
    assert asked(columns, outcome="admissions_5y") == (None, "followup_years")


def test_days_that_death_cuts_short_by_design_are_not():
    columns = flagged(90, landmark=90, hazard_ratio=8)
    columns["flag"] = np.fmin(columns["time"], 90)
    assert asked_as(columns, "days_alive_90d", randomised=True) is None
