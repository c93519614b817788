"""Routes that give a job's result as a file."""

import json
from datetime import UTC, datetime
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Response
from pydantic import TypeAdapter

from app.api.auth import Client
from app.api.context import Service
from app.api.problems import documented
from app.web import report_response
from core.jobs import Result
from core.whole_table.exports import graph_dot, screen_csv
from core.whole_table.results import GraphResult, ScreenResult
from worker.errors import ConflictError
from worker.store import audit, jobs
from worker.store.audit import Caller
from worker.store.database import Store

router = APIRouter(
    prefix="/v1/jobs/{job_id}",
    tags=["jobs"],
    responses=documented(401, 404, 409, 422, 503),
    default_response_class=Response,
)
RESULTS: TypeAdapter[Result] = TypeAdapter(Result)


def _text(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}


@router.get("/report", responses=_text("text/html"))
async def get_report(job_id: str, service: Service, caller: Client) -> Response:
    """The result as one printable, self-contained HTML file. It needs no samples."""
    result, job = await to_thread.run_sync(_open_result, service.store, caller, job_id)
    request = json.loads(job.request) | {"client_reference": job.client_reference}
    finished_at = datetime.fromtimestamp(job.finished_at, UTC)
    return await report_response(result, job_id, finished_at, request)


@router.get("/pairs.csv", responses=_text("text/csv"))
def get_screen_as_csv(job_id: str, service: Service, caller: Client) -> Response:
    """A screen's pairs, for a spreadsheet."""
    result, _ = _open_result(service.store, caller, job_id)
    if not isinstance(result, ScreenResult):
        raise ConflictError("Only a job of kind `screen` has a table of pairs.")
    # Excel needs the byte-order mark to read UTF-8.
    return _attachment(screen_csv(result).encode("utf-8-sig"), "text/csv", f"pairs-{job_id}.csv")


@router.get("/graph.dot", responses=_text("text/vnd.graphviz"))
def get_graph_as_dot(job_id: str, service: Service, caller: Client) -> Response:
    """A graph, for Graphviz."""
    result, _ = _open_result(service.store, caller, job_id)
    if not isinstance(result, GraphResult):
        raise ConflictError("Only a job of kind `graph` has a graph.")
    return _attachment(graph_dot(result).encode(), "text/vnd.graphviz", f"graph-{job_id}.dot")


def _open_result(store: Store, caller: Caller, job_id: str) -> tuple[Result, jobs.JobRow]:
    job = jobs.get(store, caller, job_id)
    if job.result is None:
        raise ConflictError(f"The job has no result: its status is `{job.status}`.")
    audit.record_read(store, caller, "job.download", job_id)
    return RESULTS.validate_json(job.result), job


def _attachment(content: bytes, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)
