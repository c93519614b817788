"""No interface gives a band's end as if it were an estimate."""

import csv

import numpy as np
import pytest

from app.analyses.screen.exports import screen_csv
from app.analyses.screen.matrix import matrix_cells
from app.analyses.screen.terminal import describe
from app.web.report import render_report
from benchmarks.simulated import table_of
from core.analyses.screen.result import ScreenResult
from core.analyses.screen.spec import ScreenSpec
from core.jobs import run_job
from tests.core.analyses.pair.test_rounding import people
from tests.support.reports import Document


def screen(**columns):
    return run_job(ScreenSpec(), table_of(**columns))


def first_line(result):
    return next(csv.DictReader(screen_csv(result).splitlines()))


@pytest.fixture(scope="module")
def rare():
    """Two rare flags with a correlation of 0.87, and two common ones with 0.20."""
    row = np.arange(5000)
    smoker = row % 2
    copd = np.where(row % 10 < 4, 1 - smoker, smoker)
    return screen(hit=row < 8, argatroban=(row > 0) & (row < 9), smoker=smoker, copd=copd)


def test_a_strong_link_of_rare_flags_is_given_as_a_range(rare):
    pair = rare.pairs[0]
    assert (pair.a, pair.b, pair.band) == ("hit", "argatroban", (0, 1))
    assert "higher argatroban, with a rank correlation between 0.0 and 1.0." in pair.summary
    terminal, html = "\n".join(describe(rare)), render_report(rare)
    for text in (terminal, Document(html).text):
        assert "between 0.0 and 1.0" in text
        assert "the middle of its range" in " ".join(text.split())
    assert "+0.0 " not in terminal
    assert "rank correlation 0.0," not in Document(html).text
    assert 'title="Rank correlation between 0.0 and 1.0"' in html
    cells = matrix_cells(rare)
    assert cells["hit", "argatroban"].shade > cells["smoker", "copd"].shade


def test_the_csv_has_a_band_in_place_of_an_estimate(rare):
    banded, exact, *_ = csv.DictReader(screen_csv(rare).splitlines())
    assert list(banded.items())[-2:] == [("band_low", "0.0"), ("band_high", "1.0")]
    assert banded["strength"] == banded["rank_correlation"] == exact["band_low"] == ""
    assert float(exact["rank_correlation"]) == pytest.approx(0.2)


def test_only_a_banded_pair_has_the_field(rare):
    assert ["band" in pair for pair in rare.model_dump()["pairs"][:2]] == [True, False]
    assert ScreenResult.model_validate_json(rare.model_dump_json()) == rare


def test_no_link_is_called_the_strongest_while_a_band_could_exceed_it():
    row = np.arange(60)
    drug = row < 30
    result = screen(drug=drug, admitted=drug == np.isin(row, [5, 35]), walked=drug ^ (row % 6 == 0))
    assert "Which link is the strongest cannot be told" in result.summary
    assert (result.pairs[0].a, result.pairs[0].b) == ("drug", "admitted")


def test_a_band_above_every_other_link_is_called_the_strongest():
    row = np.arange(600)
    a = row < 300
    result = screen(a=a, b=a ^ np.isin(row, [5, 305]), c=a ^ (row % 3 == 0))
    assert result.pairs[0].band
    assert "The strongest link is between a and b." in result.summary


def test_a_direction_is_not_stated_beside_an_interval_that_crosses_zero():
    result = run_job(ScreenSpec(), people([[95, 12], [489, 4]]))
    (pair,) = result.pairs
    assert pair.association.interval[1] > 0 >= pair.band[1]
    assert "goes with lower b" in pair.summary
    assert "95% interval" not in pair.summary
    assert first_line(result)["rank_correlation_high"] == ""


def test_an_interval_that_agrees_with_the_direction_is_kept():
    result = run_job(ScreenSpec(), people([[298, 2], [3, 297]]))
    assert "95% interval" in result.pairs[0].summary
    assert float(first_line(result)["rank_correlation_low"]) > 0
