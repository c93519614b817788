"""The names of a pair's verdicts and methods, for every interface."""

from collections.abc import Sequence
from typing import Protocol

from core.analyses.pair.association import Association, Span, blurs_direction
from core.analyses.pair.structures import STRUCTURES, Basis, Link, Structure, Verdict
from core.figures import with_interval

METHOD_NAMES = {"mod_igci": "modIGCI", "mod_kcdc": "modKCDC", "can": "CAN"}


class Said(Protocol):
    """A pair's result, alone or in a screen. Release 0.1.0's have only a verdict and a reason."""

    @property
    def verdict(self) -> Verdict | None: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def link(self) -> Link | None: ...
    @property
    def possible(self) -> Sequence[Structure] | None: ...
    @property
    def basis(self) -> Sequence[Basis] | None: ...


def strength(value: float, rounded: bool) -> str:
    return f"{value:.{1 if rounded else 2}f}"


def between(band: Span) -> str:
    return f"between {band[0]:.1f} and {band[1]:.1f}".replace("-", "−")


def correlation(found: Association, rounded: bool, band: Span | None = None) -> str:
    if not rounded:
        return with_interval(found.estimate, found.interval)
    low, high = found.interval
    interval = f" (95% interval {low:.1f} to {high:.1f})".replace("-", "−")
    if band:
        return between(band) + ("" if blurs_direction(found.interval, band) else interval)
    return (f"{found.estimate:.1f}".replace("-", "−") if found.estimate else "≈0") + interval


def verdict_label(verdict: Verdict | None, a: str, b: str, *, hedged: bool = False) -> str:
    hedge = "probably " * hedged
    return {
        "a_causes_b": f"{a} {hedge}causes {b}",
        "b_causes_a": f"{b} {hedge}causes {a}",
        "common_cause": f"A common cause {hedge}drives both",
        "independent": "No link was found",
        "explained_by_covariates": "The covariates account for the link",
        "undetermined": "The data cannot tell",
        None: "Not analysed",
    }[verdict]


def ruled_out_label(structure: Structure, a: str, b: str, *, hedged: bool = False) -> str:
    hedge = "probably " * hedged
    return {
        "a_causes_b": f"{a} {hedge}does not cause {b}",
        "b_causes_a": f"{b} {hedge}does not cause {a}",
        "common_cause": f"One {hedge}causes the other",
    }[structure]


def ruled_out(possible: Sequence[Structure]) -> list[Structure]:
    return [structure for structure in STRUCTURES if structure not in possible]


def headline(said: Said, a: str, b: str) -> str:
    """The answer in a few words: the verdict, or else what is ruled out."""
    by_shape = said.basis is None or "shape" in said.basis
    if said.reason == "knowledge_contradicted":
        return "Linked, though your statements allow no link"
    if said.reason == "derived_column":
        return "One is computed from the other"
    if said.link == "weak" and said.verdict == "independent":
        return "There is only weak evidence of a link"
    if said.verdict == "explained_by_covariates" and said.possible and len(said.possible) == 1:
        if said.possible[0] == "common_cause":
            return "A common cause drives both, by way of the covariates"
        return f"{verdict_label(said.possible[0], a, b)} through the covariates"
    if said.verdict != "undetermined" or said.link != "found" or said.possible is None:
        return verdict_label(said.verdict, a, b, hedged=by_shape)
    if len(said.possible) != 2:
        return "Linked, but the data do not say how"
    (gone,) = ruled_out(said.possible)
    label = ruled_out_label(gone, a, b, hedged=by_shape)
    return label if by_shape else f"Linked; as you stated, {label}"
