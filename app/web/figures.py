"""Numbers as a reader is shown them."""

import math


def percent(share: float) -> str:
    """Rounding never turns a probability into a certainty."""
    if share > 0.99:
        return ">99%"
    return "<1%" if share < 0.01 else f"{share:.0%}"


def p_value(value: float) -> str:
    """With its sign of comparison, since the far tail is an approximation."""
    return "< 0.001" if value < 0.001 else f"= {value:#.2g}"


def significant(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        text = f"{value:.3g}"
    else:
        text = f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"
    return text.replace("-", "−")


def thousands(number: int) -> str:
    return f"{number:,}"
