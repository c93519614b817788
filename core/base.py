"""The vocabulary that every analysis shares."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

Progress = Callable[[float], None]
"""Receives the share of the work that is done, from 0 to 1."""

Structure = Literal["a_causes_b", "b_causes_a", "common_cause"]
STRUCTURES: tuple[Structure, ...] = ("a_causes_b", "b_causes_a", "common_cause")

Reading = Literal[Structure, "undetermined"]
"""What one method's own rule says of a dependent pair."""

Verdict = Literal[Reading, "independent", "explained_by_covariates"]

Reason = Literal[
    "low_probability",
    "outside_validated_range",
    "linear_gaussian",
    "exact_line",
    "too_few_distinct_values",
    "failure_region",
    "no_model_fit",
    "no_direction",
    "depends_on_spike",
    "derived_column",
    "covariates_inconclusive",
    "dependence_survives_adjustment",
]
"""Why a verdict is `undetermined`."""

Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
ColumnName = Annotated[str, Field(min_length=1, max_length=256)]


class Frozen(BaseModel):
    """An immutable model that refuses unknown fields and keeps its input out of errors."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )


class InputError(ValueError):
    """The input cannot be analysed.

    The message goes to the user. It names the cause and the way out, and never a data value.
    """


def no_progress(_share: float) -> None:
    """Discard a progress report."""


def mirror(reading: Reading) -> Reading:
    """The same reading with the two columns exchanged."""
    if reading == "a_causes_b":
        return "b_causes_a"
    if reading == "b_causes_a":
        return "a_causes_b"
    return reading
