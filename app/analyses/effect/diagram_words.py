"""What the report and the terminal both say of a diagram."""

from collections.abc import Iterator

from core import figures
from core.analyses.effect.strategy import (
    MUST_NOT_ADJUST,
    DiagramAccount,
    DiagramNode,
    Implication,
    NodeRole,
)
from core.wording import counted

_GROUPS: dict[str, tuple[NodeRole, ...]] = {
    "Adjusted for": ("adjusted",),
    "Must not be adjusted for": MUST_NOT_ADJUST,
    "Not measured, or the same in every row": ("unmeasured", "selected"),
}


def grouped_nodes(diagram: DiagramAccount) -> Iterator[tuple[str, list[DiagramNode]]]:
    for title, roles in _GROUPS.items():
        if nodes := [node for node in diagram.nodes if node.role in roles]:
            yield title, nodes


def arrow_words(diagram: DiagramAccount) -> str:
    arrows = (f"{a} causes {b}." for a, b in diagram.arrows)
    return " ".join([*arrows, *(f"{a} and {b} share a cause." for a, b in diagram.hidden_causes)])


def fit_words(diagram: DiagramAccount) -> str:
    tested = [each for each in diagram.implications if each.p_value is not None]
    if not tested:
        sentences = ["It implies nothing that these data can test."]
    elif failed := sum(each.contradicted for each in tested):
        sentences = [f"They contradict {failed} of {counted(len(tested), 'tested independence')}."]
    else:
        sentences = [
            f"In {counted(len(tested), 'test')} they do not contradict it, which is no proof of it."
        ]
    if diagram.pairs_unexamined:
        pairs = counted(diagram.pairs_unexamined, "pair")
        sentences.append(f"Left unexamined: {pairs}, the furthest from the treatment and outcome.")
    return " ".join(sentences)


def finding_words(implication: Implication) -> str:
    if implication.p_value is None:
        return "cannot be tested on these rows"
    chance = f"p {figures.p_value(implication.p_value)}"
    if implication.contradicted:
        digits = 1 if implication.rounded else 2
        return f"linked, with strength {implication.strength:.{digits}f} ({chance})"
    return chance
