"""Numbers as a reader is shown them, in summaries, reports and the terminal alike."""

import math


def uncertain_percent(share: float) -> str:
    """Never 0% or 100%, which would claim certainty."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def percent(share: float, needed: float | None = None) -> str:
    """Rounding never turns a probability into a certainty, nor lifts it to what is needed."""
    if needed is not None and share < needed <= round(share, 2):
        return f"{math.floor(1000 * share) / 10:.1f}%"
    return uncertain_percent(share)


def is_bound(value: float) -> bool:
    """The float just under a round level stands for a p-value below it; under 1, for the rest."""
    return math.nextafter(value, 2) == round(value, 6)


def p_value(value: float) -> str:
    """With its sign of comparison, since the far tail is an approximation."""
    if value < 0.001:
        return "< 0.001"
    if is_bound(value):
        return f"< {value:g}" if value < 0.5 else "≥ 0.05"
    return f"= {value:#.2g}"


def to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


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


def rounded_interval(estimate: float, interval: tuple[float, float]) -> tuple[str, str, str]:
    """An estimate and its interval's ends, to two digits of the interval's half-width."""
    low, high = interval
    error = max((high - low) / 2, 1e-5 * abs(estimate))
    return rounded(estimate, error), rounded(low, error), rounded(high, error)


def with_interval(estimate: float, interval: tuple[float, float], unit: str = "") -> str:
    """Such as `3.4 kg (95% interval 2.4 to 4.4)`."""
    middle, low, high = rounded_interval(estimate, interval)
    return f"{f'{middle} {unit}'.rstrip()} (95% interval {low} to {high})"


def thousands(number: int) -> str:
    return f"{number:,}"
