"""A screen as CSV and a graph as DOT. Columns' names stay text in both."""

import csv
import io

from core.base import STRUCTURES
from core.whole_table.results import GraphEdge, GraphResult, Mark, ScreenResult

_SCREEN_HEADER = (
    *("a", "b", "verdict", "reason", "q_value", "p_value", "strength", "rows"),
    *STRUCTURES,
    "summary",
)
_ARROW_ENDS: dict[Mark, tuple[str, str]] = {
    "-->": ("none", "normal"),
    "<->": ("normal", "normal"),
    "o->": ("odot", "normal"),
    "o-o": ("odot", "odot"),
    "---": ("none", "none"),
}


def screen_csv(result: ScreenResult) -> str:
    """One line a pair, in rank order. Encode it as `utf-8-sig`, so that Excel reads accents."""
    text = io.StringIO()
    # Quoted text cannot be split into further cells where the list separator is a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_SCREEN_HEADER)
    for pair in result.pairs:
        test = pair.dependence
        writer.writerow(
            [
                *(_as_text(pair.a), _as_text(pair.b), pair.verdict, pair.reason, pair.q_value),
                *((test.p_value, test.statistic, test.rows) if test else (None, None, None)),
                *(getattr(pair.probabilities, name, None) for name in STRUCTURES),
                _as_text(pair.summary),
            ]
        )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet may read a cell that does not start with a letter as a formula or a number."""
    return cell if cell[:1].isalpha() else f"'{cell}"


def graph_dot(result: GraphResult) -> str:
    """The graph for Graphviz. Each edge is labelled with its stability and any suggestion."""
    node = {name: f"n{index}" for index, name in enumerate(result.columns)}
    lines = [f"  {node[name]} [label={_quoted(name)}];" for name in result.columns]
    for edge in result.edges:
        tail, head = _ARROW_ENDS[edge.mark]
        lines.append(
            f"  {node[edge.a]} -> {node[edge.b]} "
            f"[dir=both, arrowtail={tail}, arrowhead={head}, label={_quoted(_label(edge))}];"
        )
    return "\n".join(["digraph tertium {", *lines, "}", ""])


def _label(edge: GraphEdge) -> str:
    if edge.depends_on_spike:
        return f"{edge.stability:.0%} (depends on a spike)"
    hint = edge.suggestion
    if hint is None or hint.conflicts or hint.verdict not in STRUCTURES:
        return f"{edge.stability:.0%}"
    words = {
        "a_causes_b": f"{edge.a} causes {edge.b}",
        "b_causes_a": f"{edge.b} causes {edge.a}",
        "common_cause": "common cause",
    }
    return f"{edge.stability:.0%} (suggestion: {words[hint.verdict]})"


def _quoted(text: str) -> str:
    """Graphviz expands backslash escapes and HTML entities in a quoted label."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    escaped = printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
