"""A screen as CSV, in which columns' names stay text."""

import csv
import io

from app.analyses import Export
from core.analyses.pair.association import blurs_direction
from core.analyses.pair.structures import STRUCTURES
from core.analyses.pair.wording import headline
from core.analyses.screen.result import ScreenedPair, ScreenResult
from core.figures import is_bound

_SCREEN_HEADER = (
    *("a", "b", "verdict", "reason", "q_value", "p_value", "strength", "rows"),
    *STRUCTURES,
    *("summary", "headline", "link", "possible", "basis"),
    *("rank_correlation", "rank_correlation_low", "rank_correlation_high"),
    *("rounded", "band_low", "band_high"),
)


def screen_csv(result: ScreenResult) -> str:
    """One line a pair, in rank order. Encode it as `utf-8-sig`, so that Excel reads accents."""
    text = io.StringIO()
    # Quoted text cannot be split into further cells where the list separator is a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_SCREEN_HEADER)
    for pair in result.pairs:
        test = pair.dependence
        strength = test.statistic if test and not pair.band else None
        writer.writerow(
            [
                *(_as_text(pair.a), _as_text(pair.b), pair.verdict, pair.reason, pair.q_value),
                *((test.p_value, strength, test.rows) if test else (None, None, None)),
                *(getattr(pair.probabilities, name, None) for name in STRUCTURES),
                *(_as_text(pair.summary), _as_text(headline(pair, pair.a, pair.b)), pair.link),
                *(" ".join(pair.possible or ()), " ".join(pair.basis or ())),
                *_correlation(pair),
                "yes" if pair.rounded or is_bound(pair.q_value or 0.5) else "no",
                *(pair.band or (None, None)),
            ]
        )
    return text.getvalue()


def _correlation(pair: ScreenedPair) -> tuple[float | None, ...]:
    """A band's end would be sorted and plotted as an estimate, so its cell stays empty."""
    ranks = pair.association
    if not ranks or blurs_direction(ranks.interval, pair.band):
        return None, None, None
    return None if pair.band else ranks.estimate, *ranks.interval


def _as_text(cell: str) -> str:
    """A spreadsheet may read a cell that does not start with a letter as a formula or a number."""
    return cell if cell[:1].isalpha() else f"'{cell}"


def _csv_bytes(result: ScreenResult) -> bytes:
    # Excel needs the byte-order mark to read UTF-8.
    return screen_csv(result).encode("utf-8-sig")


PAIRS_CSV = Export("pairs.csv", "text/csv", "A screen's pairs, for a spreadsheet.", _csv_bytes)
EXPORTS = (PAIRS_CSV,)
