"""The parts of the OpenAPI document that FastAPI cannot see, since routes read their own bodies."""

from typing import Any

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from app.api.problems import Problem
from app.api.requests import DATASET_REQUESTS, InlineRequest
from app.tables import ReadOptions

_REFERENCE = "#/components/schemas/{model}"
_REQUESTS: list[type[BaseModel]] = [InlineRequest, *DATASET_REQUESTS.values()]


def _examples() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, 120)
    response = 100 * dose / (2 + dose) + rng.uniform(-6, 6, len(dose))
    dataset = {"dataset": "the id from POST /v1/datasets"}
    bodies = {
        "Simulated dose and response, ready to run": {
            "a": dose.round(2).tolist(),
            "b": response.round(1).tolist(),
            "names": {"a": "dose", "b": "response"},
        },
        "Two columns of a dataset": {
            **dataset,
            "a": "Age",
            "b": "BPSysAve",
            "subject": "ID",
            "where": {"Age": {"min": 20}},
        },
        "A screen": {"kind": "screen", **dataset},
        "A graph": {"kind": "graph", **dataset, "columns": ["Age", "BMI", "BPSysAve"]},
        "An effect": {
            "kind": "effect",
            **dataset,
            "treatment": "PhysActive",
            "outcome": "BPSysAve",
            "adjust_for": ["Age", "Gender"],
        },
    }
    names = ("inline", *DATASET_REQUESTS)
    return {
        name: {"summary": summary, "value": body}
        for name, (summary, body) in zip(names, bodies.items(), strict=True)
    }


def _upload_schema() -> dict[str, Any]:
    schema = ReadOptions.model_json_schema()
    file = {"type": "string", "format": "binary", "description": "The table."}
    return schema | {"properties": {"file": file, **schema["properties"]}, "required": ["file"]}


def _body(media_type: str, **content: object) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: content}}}


JOB_BODY = _body(
    "application/json",
    schema={"anyOf": [{"$ref": _REFERENCE.format(model=model.__name__)} for model in _REQUESTS]},
    examples=_examples(),
)
UPLOAD_BODY = _body("multipart/form-data", schema=_upload_schema())


def complete_document(app: FastAPI) -> None:
    """Add the schemas that request bodies and errors refer to. FastAPI keeps the document."""
    models: list[type[BaseModel]] = [*_REQUESTS, Problem]
    _, added = models_json_schema([(m, "validation") for m in models], ref_template=_REFERENCE)
    components = app.openapi()["components"]
    components["schemas"] = added["$defs"] | components["schemas"]
