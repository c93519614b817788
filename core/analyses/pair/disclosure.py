"""A plot that may outlive its samples: no cell, level or extreme stands for only a few people.

Bins are merged until most rows lie in cells that are large enough. The other cells are left out,
and each axis then ends at its last shown cell. It needs only a finer plot, so it also serves for
results that were stored with one.
"""

import sys
from typing import NamedTuple

import numpy as np

from core.analyses.pair.plot import FEW_BINS, Axis, Plot, bin_of
from core.base import SMALLEST_GROUP, Floats, Ints
from core.stats.rounding import has_rare_level, log_ways

# Bins an axis: the share of the rows that they must show. Very wide bins show little anyway.
_GRIDS = {40: 0.9, 20: 0.9, 14: 0.9, 10: 0.9, 8: 0.85, 6: 0.8, 5: 0.75, 4: 0.7, 3: 0.7, 2: 0}
_FEWEST_TABLES = 1e15
"""That must fit a plot with hidden cells, or the exact figures would pick out the true one."""
_NO_AXIS = Axis(edges=(-0.5, 0.5), scale="linear", below=0, above=0)
NO_PLOT = Plot(a=_NO_AXIS, b=_NO_AXIS, counts=((0,),), smallest_cell=SMALLEST_GROUP)


class _Merged(NamedTuple):
    """An axis with wider bins, and for each of the old bins its new one."""

    axis: Axis
    place: Ints


def without_small_cells(plot: Plot, columns: tuple[Floats, Floats] | None = None) -> Plot:
    """With the `columns` that were plotted, it also holds against their exact statistics."""
    if plot.smallest_cell >= SMALLEST_GROUP:
        return plot
    fine = np.array(plot.counts, dtype=np.int64)
    for bins, share in _GRIDS.items():
        a, b = _merge(plot.a, fine.sum(axis=1), bins), _merge(plot.b, fine.sum(axis=0), bins)
        counts = np.zeros((len(a.axis.edges) - 1, len(b.axis.edges) - 1), dtype=np.int64)
        np.add.at(counts, np.ix_(a.place, b.place), fine)
        counts[counts < SMALLEST_GROUP] = 0
        is_enough = counts.sum() >= share * fine.sum()
        if is_enough and not (columns and _can_be_solved(counts, (a.axis, b.axis), columns)):
            break
    blanks = (counts == 0) & np.outer(counts.any(axis=1), counts.any(axis=0))
    margins = fine.sum(axis=0), fine.sum(axis=1)
    is_lone = blanks.sum() == 1 or (any(map(has_rare_level, margins)) and not blanks.any())
    if is_lone and 0 < fine.sum() - counts.sum() < SMALLEST_GROUP:
        # The total would give a lone hidden cell or level away, so the smallest shown one goes too.
        counts.flat[np.where(counts > 0, counts, fine.sum()).argmin()] = 0
    if not counts.any():
        return NO_PLOT

    a_axis, a_kept = _trim(a.axis, counts.sum(axis=1))
    b_axis, b_kept = _trim(b.axis, counts.sum(axis=0))
    points = np.reshape(plot.curve, (-1, 2))
    shown = counts[bin_of(points[:, 0], a.axis), bin_of(points[:, 1], b.axis)] > 0
    return Plot(
        a=a_axis,
        b=b_axis,
        counts=counts[np.ix_(a_kept, b_kept)].tolist(),
        curve=points[shown].tolist(),
        smallest_cell=SMALLEST_GROUP,
    )


def _can_be_solved(counts: Ints, axes: tuple[Axis, Axis], columns: tuple[Floats, Floats]) -> bool:
    """Whether people are hidden, and few tables of the columns' values fit the shown cells."""
    if not (hidden := len(columns[0]) - counts.sum()):
        return False
    a_values, b_values = (
        np.bincount(bin_of(np.unique(values), axis), minlength=len(axis.edges) - 1)
        for axis, values in zip(axes, columns, strict=True)
    )
    room, shown = np.outer(a_values, b_values), counts > 0
    places, people = np.r_[room[shown], room[~shown].sum()], np.r_[counts[shown], hidden]
    return bool(log_ways(people, places) < np.log(_FEWEST_TABLES))


def _merge(axis: Axis, rows: Ints, bins: int) -> _Merged:
    """Join neighbouring bins into about `bins`. Levels and the far outliers' bins stay apart."""
    first, end = int(axis.below > 0), len(rows) - int(axis.above > 0)
    width = -(-(end - first) // bins)
    if axis.levels or width <= 1 or np.count_nonzero(rows[first:end]) <= FEW_BINS:
        return _Merged(axis, np.arange(len(rows)))
    # Counted from the median, and at full width to the ends, so that no edge marks an extreme.
    median = int(np.searchsorted(np.cumsum(rows), rows.sum() / 2))
    group = (np.arange(first, end) - median) // width
    groups = np.arange(group[0] - first, group[-1] + 2 + len(rows) - end)
    edges = _edges_at(axis, median + width * groups)
    place = np.r_[[0] * first, group - groups[0], [len(groups) - 2] * (len(rows) - end)]
    return _Merged(axis.model_copy(update={"edges": tuple(edges.tolist())}), place.astype(np.int64))


def _edges_at(axis: Axis, places: Ints) -> Floats:
    """The edges at these places, continued past the axis's ends at its usual step."""
    edges = np.array(axis.edges)
    inside = np.clip(places, 0, len(edges) - 1)
    with np.errstate(over="ignore"):
        if axis.scale == "log":
            found = edges[inside] * np.median(edges[1:] / edges[:-1]) ** (places - inside)
        else:
            found = edges[inside] + np.median(np.diff(edges)) * (places - inside)
    return np.asarray(np.clip(found, -sys.float_info.max, sys.float_info.max))


def _trim(axis: Axis, rows: Ints) -> tuple[Axis, Ints]:
    """The axis of the shown cells alone, and which of its bins remain."""
    shown = np.flatnonzero(rows)
    if axis.levels:
        levels = tuple(axis.levels[index] for index in shown)
        update = {"levels": levels, "edges": axis.edges[: len(levels) + 1]}
        return axis.model_copy(update=update), shown

    last = len(rows) - 1
    below, above = int(rows[0]) if axis.below else 0, int(rows[last]) if axis.above else 0
    inner = shown[(shown > 0 if below else True) & (shown < last if above else shown >= 0)]
    low, high = (inner[0], inner[-1]) if len(inner) else (1, 0) if below else (last, last - 1)
    # The outliers' bins move up to the last shown cell, or the gap would show where the rest end.
    kept = np.array([*[0] * bool(below), *range(low, high + 1), *[last] * bool(above)])
    edges = axis.edges[low - bool(below) :][: len(kept) + 1]
    return Axis(edges=edges, scale=axis.scale, below=below, above=above), kept
