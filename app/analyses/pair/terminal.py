"""A pair's result as plain text."""

from collections.abc import Iterator

from app.analyses.pair.wording import WAYS_OUT
from app.commands.terminal import row_account, spaced, tabulated, wrapped
from core.analyses.pair.paper.evidence import CanEvidence, DeltaEvidence
from core.analyses.pair.result import PairResult
from core.analyses.pair.structures import STRUCTURES
from core.analyses.pair.wording import METHOD_NAMES, correlation, headline, strength, verdict_label
from core.figures import p_value, uncertain_percent

_MOST_CANDIDATES = 10


def describe(result: PairResult) -> Iterator[str]:
    a, b = result.names.a, result.names.b
    if result.reason and "shape" in (result.basis or ()):
        yield f"Partial answer: {headline(result, a, b)}"
    else:
        reason = f" (undetermined: {spaced(result.reason)})" if result.reason else ""
        yield f"Verdict: {headline(result, a, b)}{reason}"
    yield wrapped(result.summary)
    if result.reason:
        yield wrapped(f"What could help: {WAYS_OUT[result.reason]}")
    if result.probabilities or (result.possible and result.possible != STRUCTURES):
        explanations = [
            (
                verdict_label(structure, a, b),
                "possible" if structure in (result.possible or STRUCTURES) else "ruled out",
                uncertain_percent(share)
                if (share := getattr(result.probabilities, structure, None))
                else "",
            )
            for structure in STRUCTURES
        ]
        yield tabulated("Explanations", explanations)
    yield from _describe_candidates(result)
    readings = [
        (title, _reading(found, a, b))
        for method, title in METHOD_NAMES.items()
        if (found := getattr(result.evidence, method))
    ]
    yield tabulated("Supporting evidence (each method's own rule, not the verdict)", readings)
    test, ranks = result.dependence, result.association
    size = "" if result.candidates else f"strength {strength(test.statistic, result.rounded)}, "
    lines = [f"Dependence: {size}p {p_value(test.p_value)}"]
    if ranks:
        lines.append(f"Rank correlation: {correlation(ranks, result.rounded)}")
    yield "\n".join(lines)
    yield row_account(result.rows)


def _reading(found: DeltaEvidence | CanEvidence, a: str, b: str) -> str:
    if found.out_of_range:
        return "Out of its range"
    return "No reading" if found.verdict == "undetermined" else verdict_label(found.verdict, a, b)


def _describe_candidates(result: PairResult) -> Iterator[str]:
    if ranked := result.candidates:
        before = strength(ranked[0].before, result.rounded)
        title = f"Strength of the link with each column held fixed ({before} without)"
        rows = [
            (c.column, strength(c.remaining, result.rounded), f"{c.rows:,} rows") for c in ranked
        ]
        if len(rows) > _MOST_CANDIDATES:
            rows[_MOST_CANDIDATES:] = [(f"{len(rows) - _MOST_CANDIDATES:,} more in --json", "", "")]
        yield tabulated(title, rows)
    apart = [(entry.column, spaced(entry.reason)) for entry in result.candidates_set_apart or ()]
    yield tabulated("Candidates set apart", apart)
