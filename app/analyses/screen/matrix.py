"""A screen's pairs, arranged by row and column."""

from typing import NamedTuple

from core.analyses.pair.association import Span
from core.analyses.pair.structures import mirror
from core.analyses.pair.wording import ruled_out, ruled_out_label, verdict_label
from core.analyses.screen.result import ScreenedPair, ScreenResult

_DARKEST = 4


class Sign(NamedTuple):
    symbol: str
    meaning: str


_VERDICTS = {
    "a_causes_b": Sign("→", verdict_label("a_causes_b", "Row", "column")),
    "b_causes_a": Sign("←", verdict_label("b_causes_a", "row", "Column")),
    "common_cause": Sign("C", verdict_label("common_cause", "", "")),
}
_RULED_OUT = {
    "b_causes_a": Sign("o→", ruled_out_label("b_causes_a", "row", "Column")),
    "a_causes_b": Sign("←o", ruled_out_label("a_causes_b", "Row", "column")),
    "common_cause": Sign("⇄", ruled_out_label("common_cause", "", "")),
}
_OPEN = Sign("?", "Linked, and nothing is ruled out")
_CONTRADICTED = Sign("!", "Linked, against your statements")
_IN_DOUBT = Sign("~", "The link is in doubt")
_UNLINKED = Sign("·", verdict_label("independent", "", ""))
_SKIPPED = Sign("×", verdict_label(None, "", ""))


class Cell(NamedTuple):
    """A pair's place in the ranking, and its sign with the row as A."""

    rank: int
    sign: Sign
    shade: int
    stated: bool
    """Whether the sign rests on the user's statements."""
    band: Span | None
    """Of a link whose shade is only that of its band's middle."""


def matrix_cells(result: ScreenResult) -> dict[tuple[str, str], Cell]:
    """Each pair under both (row, column) and (column, row)."""
    cells = {}
    for rank, pair in enumerate(result.pairs):
        shade = min(1 + int(pair.strength * _DARKEST), _DARKEST) if pair.is_linked else 0
        band = pair.band if pair.is_linked else None
        stated = pair.is_linked and "knowledge" in (pair.basis or ())
        cells[pair.a, pair.b] = Cell(rank, _sign(pair, turned=False), shade, stated, band)
        cells[pair.b, pair.a] = Cell(rank, _sign(pair, turned=True), shade, stated, band)
    return cells


def signs_in(cells: dict[tuple[str, str], Cell]) -> list[Sign]:
    """The key to a matrix."""
    used = {cell.sign for cell in cells.values()}
    others = (_OPEN, _CONTRADICTED, _IN_DOUBT, _UNLINKED, _SKIPPED)
    return [sign for sign in (*_VERDICTS.values(), *_RULED_OUT.values(), *others) if sign in used]


def _sign(pair: ScreenedPair, *, turned: bool) -> Sign:
    if pair.verdict in (None, "independent"):
        return _UNLINKED if pair.verdict else _SKIPPED
    if not pair.is_linked:
        return _IN_DOUBT
    if pair.verdict in ("a_causes_b", "b_causes_a", "common_cause"):
        return _VERDICTS[mirror(pair.verdict) if turned else pair.verdict]
    if pair.possible and len(pair.possible) == 2:
        (gone,) = ruled_out(pair.possible)
        return _RULED_OUT[mirror(gone) if turned else gone]
    return _CONTRADICTED if pair.reason == "knowledge_contradicted" else _OPEN
