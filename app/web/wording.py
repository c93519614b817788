"""Plain words for the codes in a result. The analysis writes the summaries."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from core.base import Reason


class Obstacle(NamedTuple):
    """Why a pair is undetermined, and what might settle it."""

    title: str
    way_out: str


_OUTSIDE_KNOWLEDGE = "Knowing which came first, or an experiment, could settle it."

OBSTACLES: dict[Reason, Obstacle] = {
    "low_probability": Obstacle(
        "No structure is probable enough",
        "More people, or more exact measurements, may tip the balance. " + _OUTSIDE_KNOWLEDGE,
    ),
    "outside_validated_range": Obstacle(
        "The pair is unlike those on which the method was tested",
        "Look in the scatter for mixed groups or for codes that stand for a missing value, and "
        "leave those rows out. " + _OUTSIDE_KNOWLEDGE,
    ),
    "evidence_conflicts": Obstacle(
        "The kinds of evidence disagree",
        "A direct effect and a common cause may both be at work. Try adjusting for a common cause "
        "that you measured.",
    ),
    "linear_gaussian": Obstacle(
        "A straight line with normal noise looks the same from either side",
        "More rows of the same kind will not help. A causal graph with further columns may. "
        + _OUTSIDE_KNOWLEDGE,
    ),
    "exact_line": Obstacle(
        "One column is an exact copy of the other, up to scale",
        "Check whether they are one measurement in two units.",
    ),
    "too_few_distinct_values": Obstacle(
        "A column has too few different values to show a direction",
        "Use the measurement as it was before it was grouped or rounded. If you know which column "
        "is the treatment, estimate its effect.",
    ),
    "failure_region": Obstacle(
        "Δ lies where the method gives no reading",
        "The default method draws on more kinds of evidence.",
    ),
    "no_model_fit": Obstacle(
        "The method's model does not fit these data",
        "The default method draws on more kinds of evidence.",
    ),
    "no_direction": Obstacle(
        "The method favours neither direction",
        "The default method draws on more kinds of evidence.",
    ),
    "depends_on_spike": Obstacle(
        "The answer depends on a pile of identical values",
        "If that value stands for a missing measurement, declare it as a missing-value code and "
        "run the analysis again.",
    ),
    "derived_column": Obstacle(
        "One column is computed from the other",
        "The link is at least partly arithmetic. Choose columns that were measured separately.",
    ),
    "covariates_inconclusive": Obstacle(
        "It is not clear whether the covariates account for the link",
        "More people, or fewer covariates, would make the test sharper.",
    ),
    "dependence_survives_adjustment": Obstacle(
        "A link remains with the covariates held fixed",
        "What remains may be a direct effect, or a common cause that is not in the list. "
        + _OUTSIDE_KNOWLEDGE,
    ),
}

DROPPED = {
    "missing": "had a missing value",
    "censored": "had a censored value, such as <5",
    "text": "had text in place of a number",
    "missing_code": "had a missing-value code",
    "missing_subject": "had no identifier",
    "repeated_subject": "were further rows of the same people",
    "sampled_out": "were left out at random, to keep to the limit",
    "where": "did not meet the conditions",
}

METHODS = {"mod_igci": "modIGCI", "mod_kcdc": "modKCDC", "can": "CAN"}
ALGORITHMS = {"fci": "FCI", "pc": "PC", "cpc": "conservative PC"}

CELLS = {
    "a_causes_b": ("→", "row probably causes column"),
    "b_causes_a": ("←", "column probably causes row"),
    "common_cause": ("C", "probably a common cause"),
    "undetermined": ("?", "linked, undetermined"),
    "independent": ("·", "no link found"),
    None: ("×", "not analysed"),
}
"""A verdict's sign in a screen's matrix, and its meaning."""


def describe_selection(request: Mapping[str, Any]) -> list[str]:
    """How a request chose its rows and values, a sentence for each choice."""
    sentences = []
    for name, condition in (request.get("where") or {}).items():
        tests = [
            f"{words} {_listed(condition[key])}"
            for key, words in (("min", "at least"), ("max", "at most"), ("in", "one of"))
            if condition.get(key) is not None
        ]
        sentences.append(f"Only rows where {name} is {' and '.join(tests)}.")
    for name, codes in (request.get("missing_values") or {}).items():
        sentences.append(f"Read as missing in {name}: {_listed(codes)}.")
    if isinstance(request.get("subject"), str):
        sentences.append(f"One row for each {request['subject']}.")
    if request.get("window_days") is not None:
        sentences.append(f"Measurements up to {request['window_days']:g} days apart were paired.")
    return sentences


def _listed(values: object) -> str:
    items = values if isinstance(values, list | tuple) else [values]
    return ", ".join(item if isinstance(item, str) else f"{item:.12g}" for item in items)
