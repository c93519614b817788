"""Numbers as a reader is shown them."""

import math

from core.wording import uncertain_percent


def percent(share: float, needed: float | None = None) -> str:
    """Rounding never turns a probability into a certainty, nor lifts it to what is needed."""
    if needed is not None and share < needed <= round(share, 2):
        return f"{math.floor(1000 * share) / 10:.1f}%"
    return uncertain_percent(share)


def p_value(value: float) -> str:
    """With its sign of comparison, since the far tail is an approximation."""
    return "< 0.001" if value < 0.001 else f"= {value:#.2g}"


def significant(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    return rounded(value, abs(value) / 10)


def rounded(value: float, error: float) -> str:
    """To the second significant digit of its error, so that an interval's ends match."""
    if 1e-6 <= error < 1e9:
        text = f"{value:z,.{max(0, 1 - math.floor(math.log10(error)))}f}"
    else:
        text = f"{value:z.3g}"
    return text.replace("-", "−")


def thousands(number: int) -> str:
    return f"{number:,}"
