"""The parts of FHIR R4 that bear on a reading: https://hl7.org/fhir/R4/observation.html"""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from app.tables.names import fold
from core.base import InputError

LOINC = "http://loinc.org"

_SPACE = re.compile(r"\s*")


class _Element(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """FHIR has no nulls, but warehouses export them for absent elements."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class Coding(_Element):
    system: str = ""
    code: str = ""
    display: str = ""


class Concept(_Element):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    def main(self) -> Coding:
        """The LOINC coding, else the first that has a code, else one made of the text."""
        coded = sorted((c for c in self.coding if c.code), key=lambda c: c.system != LOINC)
        return coded[0] if coded else Coding(display=self.text)


class Quantity(_Element):
    value: float | None = None
    comparator: str = ""
    unit: str = ""
    """For people to read; `code` is the computable form."""
    code: str = ""


class Result(_Element):
    """What an Observation and its components have in common."""

    code: Concept = Concept()
    modifier_extension: tuple[Any, ...] = ()
    value_quantity: Quantity | None = None
    value_integer: float | None = None
    value_boolean: bool | None = None
    value_codeable_concept: Concept | None = None
    value_string: str | None = None
    value_range: Any = None
    value_ratio: Any = None


class Identifier(_Element):
    system: str = ""
    value: str = ""


class Reference(_Element):
    reference: str = ""
    type: str = "Patient"
    identifier: Identifier = Identifier()


class Period(_Element):
    start: str = ""


class Meta(_Element):
    last_updated: str = ""


class Observation(Result):
    id: str = ""
    meta: Meta = Meta()
    status: str = "unknown"
    subject: Reference = Reference()
    focus: tuple[Any, ...] = ()
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_period: Period = Period()
    component: tuple[Result, ...] = ()

    @property
    def effective(self) -> str:
        """When it was true of the patient, which `issued` does not say."""
        return self.effective_date_time or self.effective_instant or self.effective_period.start


def observations(text: str, patients: dict[str, str]) -> Iterator[Observation]:
    """The Observations in NDJSON or in Bundles. `patients` gains the id for each Bundle address."""
    decoder, count = json.JSONDecoder(), 0
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"The JSON is broken at line {error.lineno}, column {error.colno}. Export it again."
            ) from None
        for resource in _resources(document, patients):
            count += 1
            try:
                yield Observation.model_validate(resource)
            except ValidationError as error:
                field = ".".join(map(str, error.errors()[0]["loc"]))
                raise InputError(
                    f"Observation number {count} is not FHIR R4: `{field}` has the wrong type."
                ) from None
    if count == 0:
        raise InputError(
            "The JSON holds no FHIR Observation. Send Observations as NDJSON or in a Bundle, or "
            "save the table as CSV."
        )


def _resources(node: object, patients: dict[str, str]) -> Iterator[dict[str, Any]]:
    if isinstance(node, list):
        for item in node:
            yield from _resources(item, patients)
    elif isinstance(node, dict):
        kind = fold(str(node.get("resourceType")))
        if kind == "observation":
            yield node
        elif kind == "bundle":
            yield from _resources(node.get("entry"), patients)
        elif isinstance(resource := node.get("resource"), dict):
            if resource.get("resourceType") == "Patient" and "id" in resource and "fullUrl" in node:
                patients[str(node["fullUrl"]).removeprefix("urn:uuid:")] = str(resource["id"])
            yield from _resources(resource, patients)
