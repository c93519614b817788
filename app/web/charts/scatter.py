"""A pair's binned counts, drawn to read like a scatter plot."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.axis import YAxis
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from app.web.charts.canvas import ACCENT, HIGHLIGHT, MUTED, as_svg, label
from core.base import Floats, Ints, Mask
from core.plot import Axis, Plot

_AXIS_POINTS = 230
_LARGEST_DOT = 18
_SIZE_STEPS = 16


@dataclass(frozen=True)
class _Bins:
    """An axis in units of 10 ** `power`, which keeps extreme numbers drawable and short."""

    axis: Axis

    @property
    def power(self) -> int:
        power = math.floor(math.log10(max(abs(self.axis.edges[0]), abs(self.axis.edges[-1]))))
        return 0 if -4 <= power <= 6 else power

    def scaled(self, values: tuple[float, ...]) -> Floats:
        return np.array(values) / float(f"1e{self.power}")

    @property
    def centres(self) -> Floats:
        edges = self.scaled(self.axis.edges)
        return np.asarray((edges[:-1] + edges[1:]) / 2)

    def holds_outliers(self, index: Ints) -> Mask:
        last = len(self.axis.edges) - 2
        return np.isin(
            index, [end for end, rows in ((0, self.axis.below), (last, self.axis.above)) if rows]
        )


def draw_scatter(plot: Plot, a_name: str, b_name: str) -> str:
    """A dot for each occupied bin, larger where it holds more rows, under the fitted curve."""
    a, b = _Bins(plot.a), _Bins(plot.b)

    def draw(axes: Axes) -> None:
        axes.set(xscale=plot.a.scale, yscale=plot.b.scale)
        axes.set(xlim=a.scaled(plot.a.edges)[[0, -1]], ylim=b.scaled(plot.b.edges)[[0, -1]])
        _mark_axis(axes.xaxis, a, a_name)
        _mark_axis(axes.yaxis, b, b_name)
        axes.grid()
        key = _draw_counts(axes, np.array(plot.counts), a, b)
        if plot.curve:
            along_a, along_b = zip(*plot.curve, strict=True)
            key += axes.plot(
                a.scaled(along_a),
                b.scaled(along_b),
                color=HIGHLIGHT,
                linewidth=1.8,
                path_effects=[withStroke(linewidth=3.4, foreground="white")],
                label="fitted curve",
            )
        axes.figure.legend(
            handles=key, loc="outside upper right", ncols=4, columnspacing=0.9, handletextpad=0.3
        )

    return as_svg(draw, inches=(4.5, 3.8))


def _mark_axis(drawn: DrawnAxis, bins: _Bins, name: str) -> None:
    edges = bins.scaled(bins.axis.edges)
    notes = [f"× 1e{bins.power}"] if bins.power else []
    if bins.axis.scale == "log":
        notes.append("log scale")
        few_decades = edges[-1] < 1000 * edges[0]
        drawn.set_major_locator(LogLocator(subs=(1, 3) if few_decades else (1,), numticks=7))
        drawn.set_minor_locator(NullLocator())
    elif len(bins.centres) <= 8:
        drawn.set_ticks(bins.centres)
    else:
        drawn.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    drawn.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
    # A tick at the outliers' bin would put a value on them.
    first, last = edges[1 if bins.axis.below else 0], edges[-2 if bins.axis.above else -1]
    drawn.set_ticks([tick for tick in drawn.get_majorticklocs() if first <= tick <= last])
    if levels := bins.axis.levels:
        upright = isinstance(drawn, YAxis) or len(levels) <= 4
        names = [label(level, width=14, lines=1 + (len(levels) <= 4)) for level in levels]
        drawn.set_ticks(bins.centres, names, rotation=0 if upright else 90)
    drawn.set_label_text(label(name, width=40) + (f" ({', '.join(notes)})" if notes else ""))


def _draw_counts(axes: Axes, counts: Ints, a: _Bins, b: _Bins) -> list[Line2D]:
    """Draw the dots, and return the entries of their key."""
    i, j = np.nonzero(counts)
    most = max(int(counts.max()), 1)
    # One crowded bin, such as a spike of zeros, must not shrink all the others to specks.
    full = max(float(np.quantile(counts[i, j], 0.97)) if len(i) else 0, 4)
    largest = min(1.1 * _AXIS_POINTS / max(counts.shape), _LARGEST_DOT)

    def diameter(rows: Ints | int) -> Floats:
        # Dots of one size share their outline in the file, which keeps it small.
        share = np.ceil(np.sqrt(rows / full) * _SIZE_STEPS) / _SIZE_STEPS
        return np.asarray(np.clip(largest * share, 2, _LARGEST_DOT))

    far = a.holds_outliers(i) | b.holds_outliers(j)
    x, y, sizes = a.centres[i], b.centres[j], diameter(counts[i, j])
    for size in np.unique(sizes[~far]):
        chosen = ~far & (sizes == size)
        axes.add_line(_dots(x[chosen], y[chosen], size))
    key = [
        _dots([], [], float(diameter(rows)), f"{rows:,} row{'s' * (rows > 1)}")
        for rows in sorted({int(counts[i, j].min(initial=most)), most})
    ]
    if far.any():
        crosses = f"{counts[i, j][far].sum():,} off the scale"
        key += axes.plot(x[far], y[far], "x", color=MUTED, ms=5, clip_on=False, label=crosses)
    return key


def _dots(x: Floats | list[float], y: Floats | list[float], size: float, name: str = "") -> Line2D:
    return Line2D(
        x, y, ls="", marker="o", ms=size, mew=0, color=ACCENT, alpha=0.7, label=name, clip_on=False
    )
