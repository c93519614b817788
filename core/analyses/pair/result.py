"""What a pair analysis returns."""

from typing import Literal

from pydantic import Field

from core.analyses.pair.association import Association
from core.analyses.pair.paper.evidence import CanEvidence, DeltaEvidence
from core.analyses.pair.plot import Plot
from core.analyses.pair.structures import Basis, Link, Reason, Structure, Verdict
from core.base import Frozen
from core.results import AnalysisResult, Rows
from core.stats.dependence import Dependence
from core.stats.rounding import Rounded


class Probabilities(Frozen):
    """A share for each structure; they add up to 1."""

    a_causes_b: float
    b_causes_a: float
    common_cause: float


class ClassifierEvidence(Frozen):
    """The detector's raw output, present even where it cannot be read as probabilities."""

    scores: Probabilities


class Evidence(Frozen):
    """What each method's own rule says. Only the top-level verdict is Tertium's answer."""

    mod_igci: DeltaEvidence | None = None
    mod_kcdc: DeltaEvidence | None = None
    can: CanEvidence | None = None
    classifier: ClassifierEvidence | None = None


class Names(Frozen):
    """The two columns' own names."""

    a: str
    b: str


class Answer(Frozen):
    """What is said of a pair beside its verdict. A result of release 0.1.0 has none of it."""

    headline: str | None = Field(default=None, description="The answer in a few words.")
    link: Link | None = Field(default=None, description="Whether the two are related at all.")
    possible: tuple[Structure, ...] | None = Field(
        default=None, description="The structures that are not ruled out. Empty for `independent`."
    )
    basis: tuple[Basis, ...] | None = Field(default=None, description="What ruled the others out.")
    association: Association | None = None
    rounded: Rounded = False


class Candidate(Frozen):
    """A measured column, and how far holding it fixed weakens the link."""

    column: str
    remaining: float = Field(description="The link's strength with this column held fixed.")
    before: float = Field(description="Its strength without, which is the same for all.")
    rows: int = Field(description="The rows on which the fall in strength was measured.")


class SetApart(Frozen):
    """A candidate that is not ranked, since weakening the link would not explain it."""

    column: str
    reason: Literal["near_copy", "computed", "cannot_cause_either", "cannot_be_analysed"]
    message: str


class PairResult(AnalysisResult, Answer):
    """The verdict on one pair, and all that it rests on."""

    kind: Literal["pair"] = "pair"
    names: Names
    verdict: Verdict
    reason: Reason | None = Field(description="Why the verdict is `undetermined`.")
    probabilities: Probabilities | None = Field(
        description="From the shape, shared among the structures that the user's statements allow."
    )
    candidates: tuple[Candidate, ...] | None = Field(
        default=None, description="Strongest first. Null unless asked for, of a linked pair."
    )
    candidates_set_apart: tuple[SetApart, ...] | None = None
    dependence: Dependence
    evidence: Evidence
    plot: Plot
    rows: Rows


Finding = Literal["explained", "survives", "inconclusive", "nothing_to_explain"]


class Adjustment(Frozen):
    """What is left of a pair's dependence once the covariates are held fixed."""

    covariates: tuple[str, ...]
    finding: Finding
    p_value: float | None = Field(
        description="Of the test that nothing is left. Null if the covariates all but fix a or b."
    )
    before: float = Field(description="Strength of the dependence, on a correlation's scale.")
    remaining: float | None = Field(description="The same with the covariates held fixed.")
    upper_bound: float = Field(description="An upper confidence bound on `remaining`.")
    margin: float = Field(description="`explained` needs `upper_bound` to be below this.")


class AdjustedPairResult(PairResult):
    """The result of a pair job with `adjust_for`. `dependence` and `plot` show the plain pair."""

    adjustment: Adjustment
