"""The effect's form and report in a real browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.core.analyses.effect.test_rounded_times import in_whole_years
from tests.core.data.test_accrual import claims
from tests.core.data.test_ages import relatives
from tests.support.browser import (
    check_pictures_and_width,
    control,
    open_cohort,
    press,
    shown_job,
    table,
    tick,
    unfold,
    upload,
)


def test_an_effect_is_shown_beside_the_unadjusted_figure(page, server):
    open_cohort(page, server, "Effect")
    press(page, "Analyse")
    expect(page.locator("#question-problem")).to_contain_text("Tick the columns to adjust for")
    tick(control(page, "adjust_for"), "Severity")
    press(page, "Analyse")
    # In the example, treatment saves two days, but goes to the sickest.
    expect(page.get_by_role("row", name="adjusted for Severity")).to_contain_text(
        re.compile(r"Severity\s*−(1\.[7-9]|2\.[0-2])")
    )
    expect(page.get_by_role("row", name="The same, unadjusted")).not_to_contain_text("−")
    check_pictures_and_width(page)


def test_a_trial_of_three_arms_with_follow_up(page, server):
    rng = np.random.default_rng(1)
    columns = {
        "arm": rng.choice(["low", "high", "placebo"], 300),
        "status": rng.integers(3, size=300),
        "followup_days": rng.integers(1, 900, 300),
        "sex": rng.choice(["f", "m"], 300),
    }
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(server.page_url)
    upload(page, table(**columns))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("arm")
    control(page, "outcome").select_option("status")
    control(page, "reference").select_option("low")
    control(page, "randomised").check()
    tick(control(page, "adjust_for"), "followup_days")
    unfold(page, "Subgroups")
    tick(control(page, "subgroups"), "sex")
    press(page, "Analyse")
    press(page, "Use the time to status")
    expect(control(page, "follow_up.horizon")).to_be_focused()
    control(page, "follow_up.horizon").fill("365")
    press(page, "Analyse")
    press(page, "2")

    result = shown_job(page, server)["result"]
    assert [arm["level"] for arm in result["arms"]] == ["low", "placebo", "high"]
    assert (result["contrast"]["event"], result["follow_up"]["competing"]) == ("2", ["1"])
    assert result["subgroups"][0]["column"] == "sex"
    check_pictures_and_width(page)
    press(page, "Take placebo as the reference")
    expect(page.locator(".verdict")).to_contain_text("arm: high against placebo")

    control(page, "treatment").select_option("sex")
    expect(control(page, "randomised")).not_to_be_checked()


def test_times_in_whole_years_are_settled_by_a_click(page, server):
    page.goto(server.page_url)
    upload(page, table(4000, **in_whole_years(4000)))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("arm")
    control(page, "outcome").select_option("died")
    control(page, "follow_up.time").select_option("years")
    control(page, "follow_up.horizon").fill("4")
    control(page, "randomised").check()
    press(page, "Analyse")
    press(page, "Rounded up")
    assert shown_job(page, server)["result"]["follow_up"]["is_rounded"]
    expect(control(page, "follow_up.rounding")).to_have_value("up")


def test_a_cluster_trial_is_settled_by_a_click(page, server):
    site = np.arange(300) % 20
    page.goto(server.page_url)
    upload(page, table(site=site + 1, arm=np.array(["new", "placebo"])[site % 2]))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("arm")
    control(page, "outcome").select_option("response")
    control(page, "randomised").check()
    press(page, "Analyse")
    press(page, "Count each site once")
    assert shown_job(page, server)["request"]["subject"] == "site"


def test_follow_up_that_only_dates_hold_is_asked_about(page, server):
    row = np.arange(300)
    seen = (np.datetime64("2015-01-01") + 7 * row).astype(str)
    page.goto(server.page_url)
    upload(page, table(arm=row % 2, dead=row % 3 // 2, last_contact=seen))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("arm")
    control(page, "outcome").select_option("dead")
    tick(control(page, "adjust_for"), "dose")
    press(page, "Analyse")
    expect(page.locator("#question-problem")).to_contain_text("Add a column of the days")
    press(page, "Everyone was followed equally long")
    assert shown_job(page, server)["result"]["unadjusted"]["estimate"] == 0


@pytest.mark.parametrize(
    ("outcome", "said", "choice"),
    [
        (
            "admissions",
            "changes with followup_years",
            "Use admissions as it was recorded",
        ),
        ("followup_years", "ends before the event", "Everyone's time is complete"),
    ],
)
def test_an_outcome_that_rests_on_follow_up_is_settled_by_a_click(
    page, server, outcome, said, choice
):
    page.goto(server.page_url)
    columns = {name: values[:300] for name, values in claims().items()}
    upload(page, table(**columns, sex=np.arange(300) % 2))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("V1")
    control(page, "outcome").select_option(outcome)
    control(page, "randomised").check()
    press(page, "Analyse")
    expect(page.locator("#question-problem")).to_contain_text(said)
    press(page, choice)
    assert shown_job(page, server)["request"]["follow_up"] is None


@pytest.mark.parametrize("is_the_time", [True, False])
def test_an_age_that_may_be_the_follow_up_is_settled_by_a_click(page, server, is_the_time):
    page.goto(server.page_url)
    upload(page, table(3000, **relatives()))
    page.get_by_role("radio", name="Effect").check()
    control(page, "treatment").select_option("V1")
    control(page, "outcome").select_option("cancer")
    tick(control(page, "adjust_for"), "dose")
    press(page, "Analyse")
    expect(page.locator("#question-problem")).to_contain_text("age may be the age at cancer")
    if is_the_time:
        press(page, "All were followed from birth: use it as the time")
        control(page, "follow_up.horizon").fill("60")
        press(page, "Analyse")
        low, high = shown_job(page, server)["result"]["effect"]["interval"]
        assert low < 0 < high
    else:
        press(page, "It is the age at the start: adjust for it")
        assert shown_job(page, server)["request"]["adjust_for"] == ["dose", "age"]
