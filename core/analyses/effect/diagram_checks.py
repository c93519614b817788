"""What a diagram adds to an effect's result: each node's role, and the data's objections."""

from collections.abc import Iterator, Sequence

import networkx as nx
import numpy as np

from core.analyses.effect.criteria import Criteria
from core.analyses.effect.identification import identify, not_a_column
from core.analyses.effect.implications import check_independences, implied_independences
from core.analyses.effect.node_roles import describe_nodes
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.analyses.effect.strategy import MUST_NOT_ADJUST, DiagramAccount, Implication
from core.base import InputError
from core.data.table import Table
from core.diagram import Diagram, parse_diagram
from core.results import DataWarning
from core.wording import counted, listed

_MOST_NAMED = 3


def check_selection(spec: EffectSpec, table: Table) -> None:
    """Keeping one value of a column holds it fixed, which can open a path as adjusting does."""
    if spec.diagram is None:
        return
    diagram = parse_diagram(spec.diagram)
    unread = diagram.marked("latent", "no_column") | {spec.treatment, spec.outcome}
    for name in sorted(diagram.nodes.keys() - unread):
        values = table.column(name).values
        count = len(np.unique(values[~np.isnan(values)]))
        if name in diagram.selected and count > 1:
            raise InputError(
                f"`diagram` marks {name!r} as selected, but it varies between the rows. Keep one "
                "of its values with `where`, or remove the mark."
            )
        if name not in diagram.selected and count == 1:
            raise InputError(
                f"Column {name!r} has one value in all the chosen rows. Mark it [selected] in "
                "`diagram`, so that any bias from that choice is allowed for."
            )


def with_diagram(spec: EffectSpec, table: Table, result: EffectResult) -> EffectResult:
    if spec.diagram is None:
        return result
    diagram = parse_diagram(spec.diagram)
    nodes = describe_nodes(Criteria(diagram, spec.treatment, spec.outcome), identify(spec))
    implied, unexamined = implied_independences(
        diagram,
        near=(spec.treatment, spec.outcome),
        # A status also reflects how long each person was followed, which no diagram shows.
        without=(spec.outcome,) if spec.follow_up else (),
    )
    if any(arm.is_coarse for arm in result.arms):
        # The strength of the link between these two would give a withheld count back.
        own = {spec.treatment, spec.outcome}
        implied = [each for each in implied if {each.a, each.b} != own]
    account = DiagramAccount(
        nodes=nodes,
        arrows=diagram.arrows,
        hidden_causes=diagram.hidden_causes,
        must_not_adjust=tuple(node.name for node in nodes if node.role in MUST_NOT_ADJUST),
        implications=check_independences(implied, table, spec.seed),
        pairs_unexamined=unexamined,
    )
    assumption = (
        "The diagram is right: it lacks no arrow and no common cause. Its tests can show a fault, "
        "but many faults leave no trace in the data."
    )
    return result.model_copy(
        update={
            "diagram": account,
            "summary": " ".join([result.summary, *_sentences(spec, diagram, account)]),
            "warnings": (*_warnings(diagram, account), *result.warnings),
            "assumptions": (assumption, *result.assumptions),
        }
    )


def _sentences(spec: EffectSpec, diagram: Diagram, account: DiagramAccount) -> Iterator[str]:
    if not nx.has_path(diagram.graph, spec.treatment, spec.outcome):
        yield (
            f"No arrows lead from {spec.treatment} to {spec.outcome} in the diagram, so by it the "
            "effect is zero."
        )
    if selected := sorted(diagram.selected):
        yield f"This is the effect in those selected by {listed(selected)}, not in everyone."
    if absent := sorted(diagram.marked("no_column") - diagram.selected):
        yield f"The table has no column for {listed(absent)}, taken here as unmeasured."
    if any(implication.contradicted for implication in account.implications):
        yield "The data contradict the diagram, so the estimate may be biased."


def _warnings(diagram: Diagram, account: DiagramAccount) -> Iterator[DataWarning]:
    if failed := [implication for implication in account.implications if implication.contradicted]:
        yield DataWarning(code="diagram_contradicted", message=_contradiction(failed))
    for name in sorted(diagram.marked("no_column") - diagram.selected):
        message = f"{not_a_column(diagram, name)} If that is meant, mark it [latent]."
        yield DataWarning(code="unmeasured_node", message=message, name=name)
    for node in account.nodes:
        if node.role in MUST_NOT_ADJUST and "adjusted" in diagram.nodes[node.name]:
            message = f"{node.name} is marked [adjusted], but was not adjusted for. {node.why}"
            yield DataWarning(code="must_not_adjust", message=message, name=node.name)


def _contradiction(failed: Sequence[Implication]) -> str:
    links = [
        f"{each.a} and {each.b}" + (f", given {listed(each.given)}" if each.given else "")
        for each in failed[:_MOST_NAMED]
    ]
    if more := len(failed[_MOST_NAMED:]):
        links.append(f"and {counted(more, 'other pair')}")
    return (
        f"The data link columns that the diagram says are unrelated: {'; '.join(links)}. It may "
        "lack an arrow or a hidden common cause there. Add what you find plausible, and ask again."
    )
