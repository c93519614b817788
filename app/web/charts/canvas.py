"""The look that all charts share, and the way from a drawing to SVG text."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK = "#1b2a32"
MUTED = "#55666f"
RULE = "#d5dde1"
ACCENT = "#0b6674"
HIGHLIGHT = "#b4500f"

_STYLE = {
    # Text stays text, so that the browser's fonts supply every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "tertium",
    "text.parse_math": False,
    "font.size": 10,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e9eef0",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "legend.fontsize": 9,
    "legend.frameon": False,
}
# Matplotlib's settings are global.
_lock = threading.Lock()


def as_svg(draw: Callable[[Axes], None], *, inches: tuple[float, float]) -> str:
    """Let `draw` fill one pair of axes, and return the picture."""
    text = io.StringIO()
    with _lock, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=inches, layout="constrained")
        draw(figure.subplots())
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type"]))
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def label(name: str, *, width: int, lines: int = 2) -> str:
    """A column's name, wrapped to fit, without the characters that XML forbids."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    wrapped = textwrap.wrap(printable, width)
    return "\n".join(wrapped[:lines]) + ("…" if len(wrapped) > lines else "")
