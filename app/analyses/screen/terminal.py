"""A screen's result as plain text."""

from collections.abc import Iterator

from app.commands.terminal import spaced, tabulated, wrapped
from core.analyses.pair.wording import between, headline
from core.analyses.screen.result import ScreenedPair, ScreenResult
from core.analyses.screen.summary import ABOUT_BANDS
from core.figures import is_bound, p_value

_MOST_PAIRS = 40


def describe(result: ScreenResult) -> Iterator[str]:
    yield wrapped(result.summary)
    rows = [
        (
            pair.a,
            pair.b,
            headline(pair, pair.a, pair.b)
            + (f" ({spaced(pair.reason)})" if pair.link == "in_doubt" and pair.reason else ""),
            _correlation(pair),
            "" if pair.q_value is None else _q_value(pair.q_value),
        )
        for pair in result.pairs[:_MOST_PAIRS]
    ]
    header = ("A", "B", "Answer", "Rank corr.", "q-value")
    yield tabulated("Pairs, strongest link first", [header, *rows])
    if any(pair.band for pair in result.pairs[:_MOST_PAIRS]):
        yield wrapped(ABOUT_BANDS)
    if len(result.pairs) > _MOST_PAIRS:
        yield f"{len(result.pairs) - _MOST_PAIRS:,} more pairs are in --csv, --json and --report."


def _correlation(pair: ScreenedPair) -> str:
    if pair.band:
        return between(pair.band)
    return f"{pair.association.estimate:+.{1 if pair.rounded else 2}f}" if pair.association else ""


def _q_value(value: float) -> str:
    return p_value(value) if is_bound(value) else f"{value:.2g}"
