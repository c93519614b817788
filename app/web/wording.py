"""Plain words for the codes in a result. The analysis writes the summaries."""

from collections.abc import Mapping
from typing import Any

from core.base import Reason

_TRY_DEFAULT = "Try the default method, which draws on more kinds of evidence."

WAYS_OUT: dict[Reason, str] = {
    "low_probability": (
        "More people, or more exact measurements, may tip the balance. If you measured a likely "
        "common cause, adjust for it."
    ),
    "outside_validated_range": (
        "Look in the scatter for mixed groups, or for codes that stand for a missing value. If "
        "there are any, leave those rows out."
    ),
    "linear_gaussian": (
        "More rows of the same kind will not help. A causal graph with further columns may."
    ),
    "exact_line": "Check whether one column is a copy of the other, and choose another.",
    "too_few_distinct_values": (
        "Use the measurement as it was before it was grouped or rounded. If you know which column "
        "is the treatment, estimate its effect."
    ),
    "failure_region": _TRY_DEFAULT,
    "no_model_fit": _TRY_DEFAULT,
    "no_direction": _TRY_DEFAULT,
    "depends_on_spike": (
        "Find out what the heaped value means. If it is a missing-value code, declare it. If it "
        "is a detection limit, keep only the rows beyond it."
    ),
    "derived_column": "Choose columns that were measured separately.",
    "covariates_inconclusive": "More people, or fewer covariates, would make the test sharper.",
    "dependence_survives_adjustment": (
        "Add any other common cause that you measured. If you know which column is the treatment, "
        "estimate its effect."
    ),
}
"""What might settle an undetermined pair. Its summary says why it is undetermined."""

NO_READING: dict[Reason, str] = {
    "too_few_distinct_values": "A column has too few different values.",
    "failure_region": "Δ lies in a region where the rule gives none.",
    "no_model_fit": "Its model does not fit these data.",
    "no_direction": "It favours neither direction.",
}

DROPPED = {
    "missing": "had a missing value",
    "censored": "had a censored value, such as <5",
    "text": "had text in place of a number",
    "missing_code": "had a missing-value code",
    "missing_subject": "had no identifier",
    "repeated_subject": "were further rows of the same people",
    "sampled_out": "were left out at random, to keep to the limit",
    "outside_window": "had measurements too far apart in time",
    "where": "did not meet the conditions",
}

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

_CONDITIONS = {
    "min": "at least",
    "above": "above",
    "max": "at most",
    "below": "below",
    "in": "one of",
}


def describe_selection(request: Mapping[str, Any]) -> list[str]:
    """How a request chose its rows and values, a sentence for each choice."""
    sentences = []
    for name, condition in (request.get("where") or {}).items():
        tests = [
            f"{words} {_listed(condition[key])}"
            for key, words in _CONDITIONS.items()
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
