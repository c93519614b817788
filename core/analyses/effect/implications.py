"""Testing a diagram: two columns without an arrow must be unrelated once others are held fixed."""

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from core.analyses.effect.strategy import Implication
from core.base import InputError
from core.data.table import Table
from core.data.variables import check_columns, draw_variables
from core.diagram import Diagram
from core.stats.conditional import ConditionalDependence, measure_conditional_dependence
from core.stats.rounding import has_small_cell, p_bound, round_strength
from core.stats.sieve import expand

MAX_PAIRS = 150
MAX_ROWS = 5_000
FALSE_ALARM_RATE = 0.01
"""Of calling a true diagram contradicted, over all its tests."""


class Independence(NamedTuple):
    a: str
    b: str
    given: tuple[str, ...]


class _Test(NamedTuple):
    found: ConditionalDependence
    rounded: bool


def implied_independences(
    diagram: Diagram, near: Collection[str], without: Collection[str] = ()
) -> tuple[list[Independence], int]:
    """One for each pair that measured columns can separate; and how many pairs were not examined.

    Pairs close to the nodes `near` come first. The columns `without` take no part.
    """
    graph, usable = diagram.graph, diagram.measured.difference(without)
    steps = nx.multi_source_dijkstra_path_length(graph.to_undirected(), set(near))
    linked = {frozenset(pair) for pair in (*diagram.arrows, *diagram.hidden_causes)}
    pairs = [pair for pair in combinations(sorted(usable), 2) if frozenset(pair) not in linked]
    pairs.sort(key=lambda pair: sorted(steps.get(name, len(graph)) for name in pair))
    found = []
    for a, b in pairs[:MAX_PAIRS]:
        given = nx.find_minimal_d_separator(
            graph, a, b, included=diagram.selected, restricted=usable | diagram.selected
        )
        if given is not None:
            found.append(Independence(a, b, tuple(sorted(given - diagram.selected))))
    return found, len(pairs[MAX_PAIRS:])


def check_independences(
    implied: Collection[Independence], table: Table, seed: int
) -> tuple[Implication, ...]:
    """Each on the rows that have its own columns, one row a person. The least likely first."""
    tests = {independence: _test(independence, table, seed) for independence in implied}
    level = FALSE_ALARM_RATE / max(sum(test is not None for test in tests.values()), 1)
    checked = (_shown(independence, test, level) for independence, test in tests.items())
    return tuple(sorted(checked, key=lambda i: (i.p_value is None, i.p_value, -(i.strength or 0))))


def _shown(independence: Independence, test: _Test | None, level: float) -> Implication:
    if test is None:
        return Implication(
            **independence._asdict(), p_value=None, strength=None, contradicted=False
        )
    found, rounded = test
    return Implication(
        **independence._asdict(),
        p_value=p_bound(found.p_value) if rounded else found.p_value,
        strength=round_strength(found.strength) if rounded else found.strength,
        contradicted=found.p_value < level,
        rounded=rounded,
    )


def _test(independence: Independence, table: Table, seed: int) -> _Test | None:
    names = (independence.a, independence.b, *independence.given)
    try:
        check_columns(table, names)
        drawn = draw_variables(table, names, limit=MAX_ROWS, seed=seed).variables
    except InputError:  # Too few rows, or too many levels.
        return None
    a, b, *given = (expand(drawn[name]) for name in names)
    test = measure_conditional_dependence(a, b, given)
    rounded = has_small_cell(drawn[independence.a].values, drawn[independence.b].values)
    return _Test(test, rounded) if test.testable else None
