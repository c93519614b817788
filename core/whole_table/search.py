"""FCI, PC and conservative PC, put together from causal-learn's own steps.

Its `fci` is not called whole. That tries every subset of Possible-D-Sep without a bound, prints,
and turns "b does not cause a" into "a causes b", which hidden causes make untrue.

Importing this module takes seconds, so it is imported only for a search.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from causallearn.graph.Edge import Edge
from causallearn.graph.Endpoint import Endpoint
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased import FCI
from causallearn.utils.cit import CIT_Base
from causallearn.utils.FAS import fas
from causallearn.utils.PCUtils import Meek, SkeletonDiscovery, UCSepset
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge
from causallearn.utils.PCUtils.BackgroundKnowledgeOrientUtils import orient_by_background_knowledge

from core.whole_table.independence import Given, PValue
from core.whole_table.results import Mark
from core.whole_table.specs import Algorithm

Link = tuple[int, int, Mark]

_ALWAYS_SEARCHED_DEPTH = 2
_MARKS: dict[tuple[int, int], Mark] = {
    (Endpoint.TAIL.value, Endpoint.ARROW.value): "-->",
    (Endpoint.ARROW.value, Endpoint.ARROW.value): "<->",
    (Endpoint.CIRCLE.value, Endpoint.ARROW.value): "o->",
    (Endpoint.TAIL.value, Endpoint.TAIL.value): "---",
}


@dataclass(frozen=True)
class Effort:
    """Bounds that keep a search of a densely linked table finite."""

    tests_a_depth: int
    """The search goes no deeper once the next size of conditioning set needs more tests."""
    beam: int
    """In Possible-D-Sep, how many sets of each size are grown into larger ones."""


@dataclass(frozen=True)
class Found:
    links: list[Link]
    stopped_at: int | None
    """The largest size of conditioning set, if larger ones were left untried."""


class _CachedTest(CIT_Base):  # type: ignore[misc]
    """One of our tests, as causal-learn expects it."""

    method = "tertium"

    def __init__(self, p_value: PValue) -> None:
        self._p_value = p_value
        self._known: dict[tuple[int, int, Given], float] = {}

    def __call__(self, x: int, y: int, condition_set: Iterable[int] = ()) -> float:
        key = int(min(x, y)), int(max(x, y)), tuple(sorted(map(int, condition_set)))
        if key not in self._known:
            self._known[key] = self._p_value(*key)
        return self._known[key]

    def __deepcopy__(self, memo: object) -> "_CachedTest":
        return self


class Search:
    """One search of `size` columns. `forbidden` holds (a, b) where a does not cause b."""

    def __init__(
        self,
        size: int,
        p_value: PValue,
        *,
        alpha: float,
        max_depth: int,
        effort: Effort,
        forbidden: Collection[tuple[int, int]] = (),
    ) -> None:
        self._test = _CachedTest(p_value)
        self._alpha = float(alpha)
        self._max_depth = max_depth
        self._effort = effort
        self._forbidden = forbidden
        self._no_data = np.empty((0, size))
        # causal-learn iterates over sets of nodes. Hashes of text would differ between processes.
        self._nodes = [GraphNode(position) for position in range(size)]

    def run(self, algorithm: Algorithm) -> Found:
        depth, stopped = self._affordable_depth()
        graph = self._fci(depth) if algorithm == "fci" else self._pc(depth, algorithm == "cpc")
        links = list(_links(graph.graph))
        if algorithm != "fci":
            links = [link for link in links if not self._ruled_out(*link[:2])]
        return Found(links, depth if stopped else None)

    def _ruled_out(self, a: int, b: int) -> bool:
        return (a, b) in self._forbidden and (b, a) in self._forbidden

    def _skeleton(self, depth: int) -> tuple[Any, dict[tuple[int, int], set[int]]]:
        graph, separators, _ = fas(
            self._no_data, self._nodes, self._test, self._alpha, depth=depth, show_progress=False
        )
        return graph, separators

    def _affordable_depth(self) -> tuple[int, bool]:
        """The depth to search to, and whether that leaves conditioning sets untried."""
        depth = min(_ALWAYS_SEARCHED_DEPTH, self._max_depth)
        while True:
            degrees = (self._skeleton(depth)[0].graph != 0).sum(axis=1).tolist()
            needed = sum(degree * comb(degree - 1, depth + 1) for degree in degrees if degree)
            if not needed:
                return self._max_depth, False
            if depth == self._max_depth or needed > self._effort.tests_a_depth:
                return depth, True
            depth += 1

    def _fci(self, depth: int) -> Any:
        graph, separators = self._skeleton(depth)
        nodes = self._nodes
        FCI.rule0(graph, nodes, separators, None, False)
        for edge in graph.get_graph_edges():
            a, b = edge.get_node1().name, edge.get_node2().name
            given = self._separate(graph, a, b, depth) or self._separate(graph, b, a, depth)
            if given:
                graph.remove_edge(edge)
                separators[a, b] = separators[b, a] = set(given)

        FCI.rule0(graph, nodes, separators, None, False)
        for a, b in sorted(self._forbidden):
            if edge := graph.get_edge(nodes[a], nodes[b]):
                graph.remove_edge(edge)
                far_end = edge.get_proximal_endpoint(nodes[b])
                graph.add_edge(Edge(nodes[a], nodes[b], Endpoint.ARROW, far_end))

        changed = True
        while changed:
            changed = FCI.ruleR3(graph, separators, None, FCI.rulesR1R2cycle(graph, None, False))
            if changed:
                FCI.ruleR4B(graph, -1, None, self._test, self._alpha, separators, changed, None)
            for rule in (FCI.ruleR5, FCI.ruleR6, FCI.ruleR7):
                changed = rule(graph, changed)
            changed = FCI.rule10(graph, FCI.rule9(graph, nodes, FCI.rule8(graph, nodes, changed)))
        return graph

    def _separate(self, graph: Any, a: int, b: int, depth: int) -> Given | None:
        """A subset of a's Possible-D-Sep that separates a from b, found by beam search."""
        pool = [
            node.name for node in FCI.getPossibleDsep(self._nodes[a], self._nodes[b], graph, -1)
        ]
        neighbours = [set(np.flatnonzero(graph.graph[end]).tolist()) for end in (a, b)]
        if any(known.issuperset(pool) for known in neighbours):
            return None
        beam: list[Given] = [()]
        for size in range(1, depth + 1):
            grown = {tuple(sorted({*given, extra})) for given in beam for extra in pool}
            candidates = sorted(
                (given for given in grown if len(given) == size),
                key=lambda given: sorted(map(pool.index, given)),
            )
            for given in candidates:
                untried = size > 1 and not any(known.issuperset(given) for known in neighbours)
                if untried and self._test(a, b, given) > self._alpha:
                    return given
            beam = sorted(candidates, key=lambda given: -self._test(a, b, given))
            del beam[self._effort.beam :]
        return None

    def _pc(self, depth: int, conservative: bool) -> Any:
        pattern = SkeletonDiscovery.skeleton_discovery(
            self._no_data,
            self._alpha,
            self._test,
            show_progress=False,
            node_names=[node.name for node in self._nodes],
            max_k=depth,
        )
        # A pair ruled out both ways is dropped only at the end. Dropped here, it would count as
        # independent, and make a collider of every common neighbour.
        knowledge = BackgroundKnowledge()
        for a, b in self._forbidden:
            if not self._ruled_out(a, b):
                knowledge.add_forbidden_by_node(self._nodes[a], self._nodes[b])
        orient_by_background_knowledge(pattern, knowledge)
        if conservative:
            self._orient_conservatively(pattern, depth)
            return Meek.definite_meek(pattern, knowledge).G
        return Meek.meek(UCSepset.uc_sepset(pattern, 2, knowledge), knowledge).G

    def _orient_conservatively(self, pattern: Any, depth: int) -> None:
        """Ramsey, Zhang and Spirtes (2006): judge a triple only if all separating sets agree."""
        arrows = set()
        for x, middle, y in pattern.find_unshielded_triples():
            if x > y:
                continue
            votes = {
                middle in given
                for end in (x, y)
                for size in range(depth + 1)
                for given in combinations(pattern.neighbors(end), size)
                if self._test(x, y, given) > self._alpha
            }
            if votes == {True}:
                pattern.definite_non_UC.append((x, middle, y))
            elif votes == {False} and not any(pattern.is_fully_directed(middle, e) for e in (x, y)):
                arrows |= {(x, middle), (y, middle)}
        for a, b in sorted(arrows):
            if (b, a) not in arrows and pattern.is_undirected(a, b):
                pattern.G.remove_edge(pattern.G.get_edge(self._nodes[a], self._nodes[b]))
                pattern.G.add_directed_edge(self._nodes[a], self._nodes[b])


def _links(ends: Any) -> Iterator[Link]:
    """`ends[i, j]` is the end at i of the edge to j. A lone tail is reported as open."""
    for a, b in combinations(range(len(ends)), 2):
        if (forward := (ends[a, b], ends[b, a])) in _MARKS:
            yield a, b, _MARKS[forward]
        elif forward[::-1] in _MARKS:
            yield b, a, _MARKS[forward[::-1]]
        elif ends[a, b]:
            yield a, b, "o-o"
