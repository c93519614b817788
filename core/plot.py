"""Binned plot data: the look of a pair without any patient's row."""

import numpy as np

from core.base import Floats, Frozen


class Plot(Frozen):
    """Counts on a grid, and the fitted latent curve, in the columns' own units."""

    a_edges: tuple[float, ...]
    b_edges: tuple[float, ...]
    counts: tuple[tuple[int, ...], ...]
    curve: tuple[tuple[float, float], ...] = ()


def plot_pair(a: Floats, b: Floats, curve: Floats | None = None) -> Plot:
    """Bin two complete columns. `curve` has one (a, b) point a row."""
    counts, a_edges, b_edges = np.histogram2d(a, b, bins=40)
    return Plot(
        a_edges=a_edges.tolist(),
        b_edges=b_edges.tolist(),
        counts=counts.astype(int).tolist(),
        curve=() if curve is None else curve.tolist(),
    )
