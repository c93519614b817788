"""What a pair analysis returns, and the parts that other results share."""

from typing import Any, Literal

from pydantic import Field

from core.base import Frozen, Reason, Verdict
from core.paper.evidence import CanEvidence, DeltaEvidence
from core.plot import Plot


class Rows(Frozen):
    """What became of the rows: `received` is `used` plus all that are `dropped`."""

    received: int
    used: int
    dropped: dict[str, int] = Field(description="Counts by reason.")


class Provenance(Frozen):
    """What is needed to get the same result again."""

    version: str
    seed: int
    options: dict[str, Any]
    input_sha256: str
    model_sha256: str | None = None


class DataWarning(Frozen):
    """Something in the data that a reader of the result should know."""

    code: Literal["spike_at_minimum", "spike_at_maximum", "derived_column"]
    column: Literal["a", "b"]
    count: int | None = None
    message: str


class Dependence(Frozen):
    """The test of whether the two columns are related at all."""

    statistic: float = Field(description="Strength of the dependence, from 0 to 1.")
    p_value: float
    rows: int = Field(description="Rows that the test saw: all of them, even if methods sampled.")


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


class PairResult(Frozen):
    """The verdict on one pair, and all that it rests on."""

    kind: Literal["pair"] = "pair"
    names: Names
    verdict: Verdict
    reason: Reason | None = Field(description="Why the verdict is `undetermined`.")
    warnings: tuple[DataWarning, ...]
    summary: str
    probabilities: Probabilities | None
    dependence: Dependence
    evidence: Evidence
    plot: Plot
    rows: Rows
    provenance: Provenance
