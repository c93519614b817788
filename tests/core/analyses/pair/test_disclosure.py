import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.analyses.pair.disclosure import without_small_cells
from core.analyses.pair.plot import Plot, plot_pair
from tests.core.analyses.pair.test_plot import SHAPES, column, finite, positive

pytestmark = pytest.mark.filterwarnings("error")


def check_cells(plot):
    counts = np.array(plot.counts)
    assert counts.shape == (len(plot.a.edges) - 1, len(plot.b.edges) - 1)
    assert not ((counts > 0) & (counts < 5)).any()
    for axis, rows in ((plot.a, counts.sum(axis=1)), (plot.b, counts.sum(axis=0))):
        assert list(axis.edges) == sorted(axis.edges)
        assert axis.below in (0, rows[0])
        assert axis.above in (0, rows[-1])
        assert min(rows[0], rows[-1]) >= 5 or not counts.any()


@pytest.mark.parametrize("shape", sorted(set(SHAPES) - {"huge"}))
def test_most_rows_are_shown_each_in_the_cell_where_it_lies(shape):
    a, b = column(shape), np.random.default_rng(2).normal(size=1000)
    plot = without_small_cells(plot_pair(a, b))
    check_cells(plot)
    counts = np.array(plot.counts)
    assert counts.sum() >= 850
    exact = np.histogram2d(a, b, [plot.a.edges, plot.b.edges])[0]
    inner = slice(bool(plot.a.below), -1 if plot.a.above else None)
    assert np.array_equal(counts[inner], np.where(exact >= 5, exact, 0)[inner])


def test_the_most_extreme_people_leave_no_trace():
    usual = np.repeat(np.arange(40.0, 70), 6)
    plots = [
        without_small_cells(plot_pair(values, values, np.column_stack([values, values])[-40:]))
        for values in (np.r_[usual, 72, 75, 76], np.r_[usual, 74, 78, 79])
    ]
    assert plots[0] == plots[1]
    assert plots[0].a.edges[-1] == 69.5


def test_a_heap_of_far_outliers_stays_but_a_few_do_not():
    few, many = (np.r_[column("normal"), [9999] * rows] for rows in (4, 40))
    assert without_small_cells(plot_pair(few, few)).a.above == 0
    assert without_small_cells(plot_pair(many, many)).a.above == 40


def test_rare_and_absent_levels_are_not_named():
    level = np.repeat([0.0, 2, 3], [50, 4, 50])
    plot = plot_pair(level, np.arange(104.0) % 2, levels=(("a", "absent", "rare", "z"), ()))
    shown = without_small_cells(plot)
    # One cell more is hidden, or the total would give the rare level's count.
    assert (shown.a.levels, shown.counts) == (("a", "z"), ((0, 25), (25, 25)))


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.tuples(finite, positive, st.integers(1, 6)), min_size=1, max_size=30))
def test_any_plot_loses_its_small_cells(rows):
    points = np.repeat(np.array(rows)[:, :2], [times for *_, times in rows], axis=0)
    plot = without_small_cells(plot_pair(points[:, 0], points[:, 1], points))
    check_cells(plot)
    assert without_small_cells(Plot.model_validate_json(plot.model_dump_json())) == plot


def test_a_lone_hidden_cell_cannot_be_worked_out_from_the_total():
    sizes = [40, 2, 30, 20]
    a, b = np.repeat([0.0, 0, 1, 1], sizes), np.repeat([0.0, 1, 0, 1], sizes)
    plot = without_small_cells(plot_pair(a, b, levels=(("no", "yes"), ("no", "yes"))))
    assert np.sum(plot.counts) == 70
