"""The pair's form and report in a real browser."""

import numpy as np
from playwright.sync_api import expect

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


def test_a_pair_can_be_adjusted_for_a_covariate(page, server):
    open_cohort(page, server, "A pair")
    unfold(page, "Adjust for other columns")
    tick(control(page, "adjust_for"), "Severity")
    press(page, "Analyse")
    remaining = shown_job(page, server)["result"]["adjustment"]["remaining"]
    expect(page.locator(".bars")).to_contain_text(f"With Severity held fixed {remaining:.2f}")
    check_pictures_and_width(page)


def test_a_click_each_finds_a_candidate_adjusts_for_it_and_asks_for_the_effect(page, server):
    open_cohort(page, server, "A pair")
    press(page, "Analyse")
    press(page, "Look for a column that explains the link")
    expect(page.locator(".candidates li").first).to_contain_text("Severity")
    check_pictures_and_width(page)

    press(page, "Adjust for Severity")
    expect(page.locator("#result")).to_contain_text("With Severity held fixed")
    assert shown_job(page, server)["request"]["adjust_for"] == ["Severity"]

    press(page, "Estimate the effect of CRP on Days in hospital")
    expect(control(page, "treatment")).to_have_value("CRP")
    expect(control(page, "outcome")).to_have_value("Days in hospital")


def test_every_row_is_drawn_only_on_screen_and_while_the_data_is_there(page, server):
    open_cohort(page, server, "A pair")
    press(page, "Analyse")
    job = shown_job(page, server)
    coarse, fine = page.locator(".scatter"), page.locator(".every-row")
    expect(fine).to_be_visible()
    expect(coarse).to_be_hidden()
    page.emulate_media(media="print")
    expect(fine).to_be_hidden()
    expect(coarse).to_be_visible()

    page.emulate_media(media="screen")
    server.http.delete(f"/v1/datasets/{job['request']['dataset']}").raise_for_status()
    page.reload()
    expect(coarse).to_be_visible()
    expect(fine).to_have_count(0)


def test_an_open_pair_leads_to_what_the_user_knows(page, server):
    open_cohort(page, server, "A pair")
    control(page, "a").select_option("Treated")
    press(page, "Analyse")
    press(page, "Say what you know")
    tick(page.locator("#exogenous"), "Treated")
    press(page, "Analyse")
    expect(page.locator(".verdict h2")).to_have_text("Treated causes Days in hospital")
    expect(page.locator(".verdict")).to_contain_text("given what you stated")


def test_unequal_follow_up_leads_to_the_effect_form(page, server):
    rng = np.random.default_rng(0)
    entry, event = rng.uniform(0, 8, 300), rng.exponential(8, 300)
    columns = {"death": 1 * (event < 9 - entry), "futime": np.fmin(event, 9 - entry).round(2)}
    page.goto(server.page_url)
    upload(page, table(entry=entry.round(), **columns))
    control(page, "a").select_option("entry")
    control(page, "b").select_option("death")
    press(page, "Analyse")
    assert shown_job(page, server)["result"]["reason"] == "unequal_follow_up"
    press(page, "Estimate an effect that allows for it")
    expect(control(page, "treatment")).to_have_value("entry")
    expect(control(page, "outcome")).to_have_value("death")
    expect(control(page, "follow_up.time")).to_be_focused()


def test_a_withheld_plot_is_drawn_only_while_the_data_is_there(page, server):
    cells = [160, 3, 90, 47]
    smoker, cough = np.repeat([0, 0, 1, 1], cells), np.repeat([0, 1, 0, 1], cells)
    page.goto(server.page_url)
    upload(page, table(smoker=smoker, cough=cough))
    control(page, "a").select_option("smoker")
    control(page, "b").select_option("cough")
    press(page, "Analyse")
    job = shown_job(page, server)
    expect(page.locator(".every-row")).to_be_visible()
    check_pictures_and_width(page)

    server.http.delete(f"/v1/datasets/{job['request']['dataset']}").raise_for_status()
    page.reload()
    expect(page.get_by_text("The plot is left out")).to_be_visible()
    expect(page.locator(".every-row")).to_have_count(0)
