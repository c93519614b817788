"""Results as plain text. Nothing here is markup, so a column's name is shown as it is."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from core.base import Verdict
from core.jobs import Result
from core.results import PairResult, Rows
from core.whole_table.results import EffectResult, Estimate, GraphResult, ScreenResult
from core.wording import METHOD_NAMES, uncertain_percent

_MOST_PAIRS = 40


def describe(result: Result) -> str:
    """The result for a person to read."""
    match result:
        case ScreenResult():
            blocks = _screen(result)
        case GraphResult():
            blocks = _graph(result)
        case EffectResult():
            blocks = _effect(result)
        case _:
            blocks = _pair(result)
    return "\n\n".join(filter(None, blocks))


def _in_words(verdict: Verdict | None, a: str, b: str) -> str:
    return {
        "a_causes_b": f"{a} causes {b}",
        "b_causes_a": f"{b} causes {a}",
        "common_cause": "a common cause drives both",
        "independent": "no dependence found",
        "explained_by_covariates": "explained by the covariates",
        "undetermined": "undetermined",
        None: "not analysed",
    }[verdict]


def _spaced(code: str) -> str:
    return code.replace("_", " ")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, min(100, shutil.get_terminal_size().columns), break_on_hyphens=False)


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n  ".join([title, *lines]) if rows else ""


def _rows(rows: Rows) -> str:
    dropped = [(_spaced(why), f"{count:,}") for why, count in rows.dropped.items()]
    used = f"Rows: {rows.used:,} used of {rows.received:,}"
    return _table(f"{used}. Left out:", dropped) or used


def _pair(result: PairResult) -> Iterator[str]:
    a, b = result.names.a, result.names.b
    reason = f" ({_spaced(result.reason)})" if result.reason else ""
    yield f"Verdict: {_in_words(result.verdict, a, b)}{reason}"
    yield _wrapped(result.summary)
    for warning in result.warnings:
        if warning.message not in result.summary:
            yield _wrapped(f"Warning: {warning.message}")
    shares = [
        (_in_words(key, a, b), uncertain_percent(share))  # type: ignore[arg-type]
        for key, share in result.probabilities or ()
    ]
    yield _table("Probabilities", shares)
    readings = [
        (title, _in_words(found.verdict, a, b))
        for method, title in METHOD_NAMES.items()
        if (found := getattr(result.evidence, method))
    ]
    yield _table("Supporting evidence (each method's own rule, not the verdict)", readings)
    found = result.dependence
    yield f"Dependence: strength {found.statistic:.2f}, p = {found.p_value:.2g}"
    yield _rows(result.rows)


def _screen(result: ScreenResult) -> Iterator[str]:
    yield _wrapped(result.summary)
    rows = [
        (
            pair.a,
            pair.b,
            "" if pair.q_value is None else f"{pair.q_value:.2g}",
            _in_words(pair.verdict, pair.a, pair.b)
            + (f" ({_spaced(pair.reason)})" if pair.verdict and pair.reason else ""),
        )
        for pair in result.pairs[:_MOST_PAIRS]
    ]
    yield _table("Pairs, strongest link first", [("A", "B", "q-value", "Verdict"), *rows])
    if len(result.pairs) > _MOST_PAIRS:
        yield f"{len(result.pairs) - _MOST_PAIRS:,} more pairs are in --csv, --json and --report."


def _graph(result: GraphResult) -> Iterator[str]:
    yield _wrapped(result.summary)
    rows = [
        (
            f"{edge.a} {edge.mark} {edge.b}",
            f"{edge.stability:.0%}",
            edge.meaning,
        )
        for edge in result.edges
    ]
    yield _table("Edges", [("Edge", "Stability", "Meaning"), *rows] if rows else [])
    suggestions = [
        (
            f"{edge.a}, {edge.b}",
            _in_words(hint.verdict, edge.a, edge.b)
            + " (conflicts with the graph)" * hint.conflicts,
        )
        for edge in result.edges
        if (hint := edge.suggestion) and hint.verdict != "undetermined"
    ]
    yield _table("Suggestions for open ends (from each pair alone, not the graph)", suggestions)
    yield _rows(result.rows)


def _effect(result: EffectResult) -> Iterator[str]:
    def figures(title: str, found: Estimate) -> tuple[str, str, str]:
        low, high = found.interval
        return title, f"{found.estimate:.4g}", f"95% interval {low:.4g} to {high:.4g}"

    yield _table(
        _wrapped(f"Effect: {result.contrast.description}"),
        [figures("Adjusted", result.effect), figures("Unadjusted", result.unadjusted)],
    )
    yield _wrapped(result.summary)
    yield "\n".join(["Assumptions", *(_wrapped(f"- {text}") for text in result.assumptions)])
    yield _rows(result.rows)
