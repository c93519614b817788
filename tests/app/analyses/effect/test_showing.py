"""What a report says of several arms, of an instrument, and of its own making."""

import re
from dataclasses import replace

import numpy as np
import pytest

from app.analyses.effect import grids
from app.analyses.effect.chart_names import distinct_labels
from app.commands.terminal import describe
from app.web.report import render_report
from benchmarks.simulated import table_of
from core.figures import significant
from tests.app.analyses.effect.studies import ARMS, few_events, long_named_arms
from tests.core.analyses.effect.asking import effect
from tests.support.reports import Document, labels, section, words

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def arms():
    return long_named_arms()


@pytest.fixture(scope="module")
def html(arms):
    return render_report(arms, request={"read_options": {"header_row": 2, "day_first": False}})


def charts(html):
    return [labels(svg) for svg in Document(html).embedded("image/svg+xml")]


def test_each_comparison_has_its_subgroups_beside_the_plot_of_all_arms(arms, html):
    assert "Each arm against the reference" in html
    assert sum("Overall" in chart for chart in charts(html)) == 2
    for each in arms.comparisons:
        level = each.subgroups[0].levels[0]
        counts = " ".join(f"{arm.events} / {arm.people}" for arm in level.arms)
        for text in (words(html), " ".join(describe(arms).split())):
            assert counts in text.split(f"Subgroups, for arm: {each.treated} against Placebo")[1]


def test_a_withheld_count_is_shown_as_its_range():
    result = few_events()
    for text in (words(render_report(result)), " ".join(describe(result).split())):
        assert re.search(r"yes 500 1 to 4 [^a-z]+ to [^a-z]+ withheld 1 to 4", text)
        assert "The risk takes it as 2.5" in text


def test_a_subgroup_s_events_stand_beside_its_rows_where_people_have_several():
    person, visit = np.divmod(np.arange(160), 4)
    table = table_of(t=person % 2, y=visit <= person % 3, g=person // 20)
    result = effect(
        replace(table, subject=1.0 * person), adjust_for=(), randomised=True, subgroups=["g"]
    )
    grid = grids.subgroup_grid(result, result)
    assert (grid.rows[1][1], grid.note) == (
        "19 / 40 / 10",
        "Under each arm: events / rows / people.",
    )


def test_a_column_of_subgroups_has_one_precision(arms):
    cells = " ".join(row[-2] for row in grids.subgroup_grid(arms, arms).rows)
    assert [len(decimals) for decimals in re.findall(r"\d+\.?(\d*)", cells)] == [1] * 6


def test_long_arms_stay_distinct_in_every_chart_that_names_them(html):
    naming = [chart for chart in charts(html) if "Empagliflozin" in "".join(chart)]
    assert len(naming) == 3
    for chart in naming:
        assert {"Empagliflozin … 5 mg", "Empagliflozin … 50 mg"} <= set(map(str.strip, chart))


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["Drug plus another 5 mg", "Placebo"], ["Drug plus\nanother 5 mg", "Placebo"]),
        (
            [f"{drug} plus metformin at a dose of {mg}" for drug in "AB" for mg in (5, 10)],
            ["A … 5", "A … 10", "B … 5", "B … 10"],
        ),
        (["x" * 24 + end for end in "ab"], [f"{'x' * 12}\n{'x' * 12}\n{end}" for end in "ab"]),
    ],
)
def test_names_keep_what_tells_them_apart(names, shown):
    assert distinct_labels(names, width=12) == shown


def test_people_at_risk_are_counted_at_the_charts_ticks(arms, html):
    grid, ticks = grids.at_risk_grid(arms), ["0", "100", "200", "300", "365"]
    assert list(grid.header[1:]) == ticks == charts(html)[0][:5]
    assert {cell[-1] for row in grid.rows for cell in row[2:]} <= set("05")
    assert "rounded to the nearest five" in html


def test_the_notes_say_what_they_are_about(html):
    assert f"For {ARMS[1]} against Placebo only." in words(html)
    assert "censored at level alive. The event competes" in words(html)


def test_provenance_is_in_words(html):
    text = section(html, "provenance")
    for part in ("Header row 2", "Day first no", "Subgroups sex", "days, to a horizon of 365"):
        assert part in text
    assert not set(text) & set('{}[]"_')


def test_an_instrument_that_tells_nothing_shows_no_estimate():
    z, x = np.arange(400) % 2, np.arange(400) < 201
    table = table_of(x=x, y=7 * z + np.sin(np.arange(400)), z=z)
    result = effect(table, adjust_for=[], instrument="z")
    assert result.effect.p_value < 0.001
    assert result.summary.startswith("The instrument is too weak to give a size")
    assert "It would then be no instrument" in result.summary
    html = render_report(result)
    assert not charts(html)
    for text in (words(html), " ".join(describe(result).split())):
        assert significant(result.effect.estimate) not in text
        assert "by the instrument unknown has no ends The same" in text
        assert "does not stand out from chance" in text
        assert "z: 0 200 z: 1 200 x: 0 199 x: 1 201" in text


def test_the_front_door_gives_its_groups():
    rng = np.random.default_rng(0)
    x = np.arange(500) < 200
    table = table_of(x=x, y=np.arange(500) % 10 < 3, m=x + rng.normal(size=500))
    html = render_report(effect(table, adjust_for=[], diagram="x -> m -> y  x <-> y"))
    assert "x: 0 300 90 x: 1 200 60" in words(html)
    assert "common cause. The shaded" in words(html)
