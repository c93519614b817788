"""What a graph search returns."""

from typing import Literal

from pydantic import Field

from core.analyses.graph.spec import Algorithm, IndependenceTest
from core.analyses.pair.result import Probabilities
from core.analyses.pair.structures import Reason, Verdict
from core.base import Frozen
from core.results import AnalysisResult, Rows
from core.stats.rounding import Rounded
from core.wording import counted

Mark = Literal["-->", "<->", "o->", "o-o", "---"]

Doubt = Literal["subsamples", "weak_evidence", "suspected_code", "cycle", "unequal_follow_up"]

STABLE = 0.8
"""The share of subsamples that must agree with an edge."""


class Suggestion(Frozen):
    """The pair detector's verdict on an edge's two columns alone. It is no part of the graph."""

    verdict: Verdict
    reason: Reason | None
    probabilities: Probabilities | None
    conflicts: bool = Field(description="Whether the graph or the given knowledge rules it out.")


class GraphEdge(Frozen):
    """A link that no set of the other columns accounts for."""

    a: str
    b: str
    mark: Mark = Field(
        description="What Tertium stands behind, read from a to b. An `o` is an end left open."
    )
    search_mark: Mark | None = Field(
        default=None, description="What the search read on all rows, before any end was opened."
    )
    left_open: Doubt | None = Field(
        default=None, description="Why `mark` says less than `search_mark`."
    )
    meaning: str = Field(description="The mark in plain words.")
    stability: float = Field(description="Share of subsamples that also link the two columns.")
    mark_stability: float = Field(
        description="Share of subsamples that also give the link and the mark's definite ends."
    )
    depends_on_spike: bool = Field(
        description="Whether the link is lost without the rows whose values may be codes for a "
        "missing value."
    )
    suggestion: Suggestion | None = Field(description="Only where an end stays open.")

    @property
    def firm(self) -> bool:
        return self.mark_stability >= STABLE and not self.in_doubt

    @property
    def in_doubt(self) -> bool:
        """Whether a fault of the data may have made the link."""
        return self.depends_on_spike or self.left_open == "unequal_follow_up"


class DroppedLink(Frozen):
    """Two columns that go together strongly, but not once others are held fixed."""

    a: str
    b: str
    strength: float = Field(description="Of the two alone: from 0 to 1, like a correlation.")
    separated_by: tuple[str, ...]
    explained: bool = Field(
        default=True,
        description="Whether a path in the graph accounts for it. If not, a link is missing.",
    )
    rounded: Rounded = False


class Work(Frozen):
    """What the searches did, and what their budget left undone."""

    tests: int
    budget_used: float = Field(description="From 0 to 1.")
    searches_cut_short: int = Field(description="The searches that spent all of their share.")
    unsearched: tuple[tuple[str, str], ...] = Field(
        description="The links that the search of all rows had not finished trying to separate."
    )


class GraphResult(AnalysisResult):
    """What all causal graphs that fit the tests of independence have in common."""

    kind: Literal["graph"] = "graph"
    algorithm: Algorithm
    test: IndependenceTest
    columns: tuple[str, ...] = Field(description="In the order searched, which is by name.")
    edges: tuple[GraphEdge, ...]
    dropped_links: tuple[DroppedLink, ...] | None = Field(
        default=None, description="The unexplained first, then the strongest."
    )
    work: Work | None = None
    rows: Rows

    @property
    def headline(self) -> str:
        firm = sum(edge.firm for edge in self.edges)
        return f"{counted(len(self.edges), 'link')}, {firm} firm" if self.edges else "No link"
