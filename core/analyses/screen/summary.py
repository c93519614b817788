"""A screen's result in words."""

from collections.abc import Iterator, Sequence

from core.analyses.pair.structures import STRUCTURES
from core.analyses.pair.summary import describe_missed
from core.analyses.screen.result import ScreenedPair
from core.data.sample import SHARED_WINDOW, WIDEN_WINDOW
from core.figures import p_value
from core.wording import counted

ABOUT_BANDS = (
    "A correlation that is given as a range may lie anywhere in it, which hides a count of a few "
    "people. Such a link is ranked by the middle of its range."
)
_ARITHMETIC = ("derived_column", "exact_line")


def count_links(pairs: Sequence[ScreenedPair]) -> str:
    linked = sum(pair.is_linked for pair in pairs)
    return counted(linked, "linked pair") if linked else "No linked pairs"


def summarise_screen(pairs: Sequence[ScreenedPair], rate: float, left_out: int) -> str:
    linked = [pair for pair in pairs if pair.is_linked]
    skipped = sum(pair.verdict is None for pair in pairs)
    sentences = [
        f"Found {counted(len(linked), 'link') if linked else 'no link'} in "
        f"{counted(len(pairs) - skipped, 'pair')}, at a false discovery rate of {100 * rate:g}%."
    ]
    if linked:
        sentences += _describe_links(linked)
    if doubtful := sum(pair.link == "in_doubt" for pair in pairs):
        sentences.append(
            f"For {counted(doubtful, 'other pair' if linked else 'pair')}, whether there is a link "
            "turns on values that may be codes for a missing value, on a detection limit, or on "
            "unequal follow-up."
        )
    if rounded := sum(pair.rounded for pair in pairs):
        sentences.append(f"The figures of {counted(rounded, 'pair')} are rounded, for privacy.")
    if banded := sum(pair.band is not None for pair in pairs):
        sentences.append(f"For {banded:,} of them, the correlation is given only as a range.")
    if skipped:
        sentences.append(f"{counted(skipped, 'pair')} could not be analysed.")
    if cut := sum(map(_lost_to_window, pairs)):
        sentences.append(f"For {counted(cut, 'pair')}, many readings lie {SHARED_WINDOW}.")
        sentences.append(WIDEN_WINDOW)
    if left_out:
        sentences.append(
            f"It leaves out {counted(left_out, 'column')} of three or more categories."
        )
    return " ".join(sentences)


def _lost_to_window(pair: ScreenedPair) -> bool:
    """A pair that could not be analysed has only its summary to say so."""
    return any(WIDEN_WINDOW in text for text in (pair.summary, *(w.message for w in pair.warnings)))


def _describe_links(linked: Sequence[ScreenedPair]) -> Iterator[str]:
    decided = [pair for pair in linked if pair.verdict in STRUCTURES]
    narrowed = [pair for pair in linked if len(pair.possible or ()) == 2]
    if decided or narrowed:
        counts = (
            (len(decided), "only one explanation remains"),
            (len(narrowed), "one of the three explanations is ruled out"),
        )
        yield f"For {', and for '.join(f'{n:,} of them, {what}' for n, what in counts if n)}."
        stated = sum("knowledge" in (pair.basis or ()) for pair in (*decided, *narrowed))
        if stated:
            yield f"For {stated:,} of these, that rests on what you stated, wholly or in part."
    else:
        yield "The data rule out no explanation for any of them."
    if against := sum(pair.reason == "knowledge_contradicted" for pair in linked):
        yield f"Your statements leave no explanation for {against:,} of the links."
    if disputed := sum(any(w.code == "shape_disagrees" for w in pair.warnings) for pair in linked):
        yield f"For {disputed:,}, the shape of the scatter disagrees with your statements."
    yield from _name_strongest(linked)
    yield "Each pair is judged alone, so a link may run through other columns."


def _name_strongest(linked: Sequence[ScreenedPair]) -> Iterator[str]:
    first = next((pair for pair in linked if pair.reason not in _ARITHMETIC), None)
    if first is None:
        return
    least, _ = first.strength_limits
    above = [pair for pair in linked if pair is not first and pair.strength_limits[1] > least]
    if any(pair.reason not in _ARITHMETIC for pair in above):
        yield "Which link is the strongest cannot be told, since some have only a range."
    else:
        aside = above or first is not linked[0]
        which = "Formulas aside, the strongest link" if aside else "The strongest link"
        yield f"{which} is between {first.a} and {first.b}."


def describe_passed_over(pair: ScreenedPair) -> str:
    """Of a pair whose own p-value may be low, but does not survive the correction."""
    assert pair.dependence is not None
    missed = f" {describe_missed(pair.association)}" if pair.association else ""
    alone = "" if pair.band else f" (alone, p {p_value(pair.dependence.p_value)})"
    return (
        f"No link between {pair.a} and {pair.b} stands out from chance, allowing for the number of "
        f"pairs that were tested{alone}.{missed}"
    )
