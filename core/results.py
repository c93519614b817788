"""What the results of every kind share."""

from typing import Any, Literal

from pydantic import Field

from core.base import Frozen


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
    input_sha256: str | None = Field(
        description="Null where guesses at the input could be tried against it, to find a count "
        "of 1 to 4 people."
    )
    model_sha256: str | None = None


class DataWarning(Frozen):
    """Something in the data that a reader of the result should know."""

    code: str
    message: str
    name: str | None = Field(default=None, description="The column that it is about.")
    count: int | None = Field(default=None, description="The rows that it is about.")
    column: Literal["a", "b"] | None = Field(default=None, description="Its side, in a pair.")


class AnalysisResult(Frozen):
    """The base of each kind's result. None holds a row of the data."""

    kind: str
    summary: str
    warnings: tuple[DataWarning, ...] = ()
    provenance: Provenance
