"""A graph as plain text."""

from collections.abc import Iterator

from app.analyses.graph.groups import grouped, opened, suggested
from app.commands.terminal import row_account, tabulated, wrapped
from core.analyses.graph.result import GraphResult
from core.analyses.pair.wording import strength
from core.wording import listed

_MOST_EXPLAINED = 5


def describe(result: GraphResult) -> Iterator[str]:
    yield wrapped(result.summary)
    if result.edges:
        yield "Each link has the share of subsamples that give it as shown."
    for title, edges in grouped(result):
        yield tabulated(
            title, [(f"{e.a} {e.mark} {e.b}", f"{e.mark_stability:.0%}") for e in edges]
        )
    yield tabulated(
        "Left more open than the search read them",
        [(f"{e.a}, {e.b}", why) for why, edges in opened(result) for e in edges],
    )
    yield tabulated(
        "Suggestions for open ends (from each pair alone, not the graph)",
        [(f"{edge.a}, {edge.b}", suggested(edge)) for edge in result.edges if suggested(edge)],
    )
    dropped = result.dropped_links or ()
    shown = dropped[: sum(not link.explained for link in dropped) + _MOST_EXPLAINED]
    yield tabulated(
        "The strongest pairs that have no link of their own",
        [
            (
                f"{p.a}, {p.b}",
                strength(p.strength, p.rounded),
                f"separated by {listed(p.separated_by)}",
            )
            for p in shown
        ],
    )
    yield row_account(result.rows)
