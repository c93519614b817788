"""A screen's result as plain text."""

from collections.abc import Iterator

from app.commands.terminal import spaced, tabulated, wrapped
from core.analyses.pair.wording import headline
from core.analyses.screen.result import ScreenResult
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
            f"{pair.association.estimate:+.{1 if pair.rounded else 2}f}"
            if pair.association
            else "",
            "" if pair.q_value is None else _q_value(pair.q_value),
        )
        for pair in result.pairs[:_MOST_PAIRS]
    ]
    header = ("A", "B", "Answer", "Rank corr.", "q-value")
    yield tabulated("Pairs, strongest link first", [header, *rows])
    if len(result.pairs) > _MOST_PAIRS:
        yield f"{len(result.pairs) - _MOST_PAIRS:,} more pairs are in --csv, --json and --report."


def _q_value(value: float) -> str:
    return p_value(value) if is_bound(value) else f"{value:.2g}"
