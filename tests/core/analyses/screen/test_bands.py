"""A reader who knows a pair's margins, and tries every table that has them, finds no small cell."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from benchmarks.simulated import table_of
from core.analyses.pair.association import rank_correlation
from core.analyses.screen.bands import BANDED
from core.analyses.screen.spec import ScreenSpec
from core.jobs import run_job
from core.stats.rounding import any_small


def columns(counts):
    return [np.repeat(side.ravel(), np.ravel(counts)) for side in np.indices(np.shape(counts))]


def screened(counts):
    a, b = columns(counts)
    (pair,) = run_job(ScreenSpec(), table_of(a=a, b=b)).pairs
    return pair


def tables_with(rare_rows, totals):
    """Those with a small cell. The first row takes whoever is left."""
    choices = (
        [row for row in product(range(size + 1), repeat=len(totals)) if sum(row) == size]
        for size in rare_rows
    )
    tables = (np.array([totals - np.sum(rows, axis=0), *rows]) for rows in product(*choices))
    return [table for table in tables if table.min() >= 0 and any_small(table)]


def pinned(tables, seen):
    """The small cells that are the same in every table that looks alike."""
    alike = defaultdict(list)
    for table, key in zip(tables, seen, strict=True):
        alike[key].append(table)
    fixed = {key: np.ptp(group, axis=0) == 0 for key, group in alike.items()}
    return np.array([fixed[key] for key in seen]) & np.isin(tables, range(1, 5))


@pytest.mark.parametrize(
    ("rare_rows", "totals"),
    [((8,), (100, 100, 100)), ((5,), (30, 25, 25, 20)), ((5, 1), (18, 22, 20))],
)
def test_no_cell_is_pinned_beyond_what_the_verdict_and_sign_pin(rare_rows, totals):
    tables = tables_with(rare_rows, totals)
    pairs = [screened(table) for table in tables]
    exact = [rank_correlation(*columns(table)) for table in tables]
    answers = [
        (pair.link, pair.is_linked and own.estimate > 0)
        for pair, own in zip(pairs, exact, strict=True)
    ]
    shown = [pair.model_dump_json() for pair in pairs]
    assert not (pinned(tables, shown) & ~pinned(tables, answers)).any()
    for pair, own in zip(pairs, exact, strict=True):
        assert pair.summary.endswith(BANDED)
        assert pair.band[0] <= round(own.estimate, 9) <= pair.band[1]
        if found := pair.association:
            assert found.interval[0] <= own.interval[0] <= own.interval[1] <= found.interval[1]
            assert abs(found.estimate) <= abs(own.estimate) + 0.05


@pytest.mark.parametrize("order", [1, -1])
def test_a_strong_link_stays_strong(order):
    counts = [[300, 150, 40, 8, 2], [3, 12, 45, 160, 280]][::order]
    pair, exact = screened(counts), rank_correlation(*columns(counts)).estimate
    assert pair.summary.endswith(BANDED)
    assert pair.association.estimate == pytest.approx(exact, abs=0.1)
    assert pair.dependence.p_value < 0.001


def test_two_scales_in_many_rows_are_only_rounded():
    counts = 12 + 40 * np.eye(5, dtype=int)
    counts[0, 4] = 2
    pair = screened(counts)
    assert (pair.rounded, BANDED in pair.summary) == (True, False)
    assert pair.association.estimate == round(rank_correlation(*columns(counts)).estimate, 1)


def test_a_link_that_rises_and_falls_is_given_no_direction():
    pair = screened([[40, 60, 60, 60, 40], [15, 1, 0, 2, 14]])
    assert pair.is_linked
    assert "no steady rise or fall" in pair.summary


def test_an_unlinked_pair_does_not_quote_its_bound_as_its_own_p_value():
    assert "(alone" not in screened([[100, 100, 92], [0, 2, 6]]).summary
