"""Strong links that the search dropped, and whether the graph still accounts for them."""

from collections.abc import Mapping, Sequence

from core.analyses.graph.discovery import Discovery, Names
from core.analyses.graph.result import DroppedLink, GraphEdge
from core.data.variables import Variable
from core.stats.conditional import SieveRegression
from core.stats.rounding import has_small_cell, round_strength
from core.stats.sieve import expand

_STRONG = 0.2
_WORTH_MISSING = 0.1
_PLAIN_P_VALUE = 1e-4
_ROWS = 5_000


def measure_dropped(found: Discovery, variables: Mapping[str, Variable]) -> tuple[DroppedLink, ...]:
    columns = {name: expand(variable.take(slice(_ROWS))) for name, variable in variables.items()}
    alone = SieveRegression([], next(iter(columns.values())).rows)
    centred = {name: alone.residualise(column) for name, column in columns.items()}
    measured = (
        (a, b, given, alone.test(centred[a], centred[b]))
        for a, b, given in found.separators
        if given
    )
    return tuple(
        DroppedLink(
            a=a,
            b=b,
            strength=round(link.strength, 3),
            separated_by=given,
            rounded=has_small_cell(variables[a].values[:_ROWS], variables[b].values[:_ROWS]),
        )
        for a, b, given, link in measured
        if link.strength >= _WORTH_MISSING and link.p_value < _PLAIN_P_VALUE
    )


def with_paths_checked(
    dropped: Sequence[DroppedLink], edges: Sequence[GraphEdge], impossible: Sequence[Names]
) -> tuple[DroppedLink, ...]:
    """Two columns go together only if a path joins them on which no arrowheads meet."""
    steps = [(edge.a, edge.b, edge.mark[0] == "<", edge.mark[2] == ">") for edge in edges]
    steps += [(a, b, False, False) for a, b in impossible]
    steps += [(b, a, into_b, into_a) for a, b, into_a, into_b in steps]

    def joined(start: str, goal: str) -> bool:
        reached = [(start, False)]
        for here, by_arrowhead in reached:
            for near, far, into_near, into_far in steps:
                if near == here and not (by_arrowhead and into_near):
                    reached += {(far, into_far)}.difference(reached)
        return goal in dict(reached)

    checked = (link.model_copy(update={"explained": joined(link.a, link.b)}) for link in dropped)
    kept = (link for link in checked if link.strength >= _STRONG or not link.explained)
    shown = (
        link.model_copy(update={"strength": round_strength(link.strength)} if link.rounded else {})
        for link in kept
    )
    # By what is shown, since a link's place between two others would tell its strength.
    return tuple(sorted(shown, key=lambda link: (link.explained, -link.strength)))
