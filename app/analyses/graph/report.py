"""What a graph's report template calls."""

from app.analyses.graph.chart import draw_graph
from app.analyses.graph.exports import graph_dot
from app.analyses.graph.groups import grouped, opened, suggested
from core.analyses.graph.result import GraphResult
from core.analyses.pair.wording import strength


def firm_places(result: GraphResult) -> list[int]:
    return [place for place, edge in enumerate(result.edges) if edge.firm]


HELPERS = {
    "algorithms": {"fci": "FCI", "pc": "PC", "cpc": "conservative PC"},
    "signs": {"-->": "→", "<->": "↔", "o->": "o→", "o-o": "o–o", "---": "—"},
    "draw_graph": draw_graph,
    "firm_places": firm_places,
    "graph_dot": graph_dot,
    "grouped": grouped,
    "opened": opened,
    "strength": strength,
    "suggested": suggested,
}
