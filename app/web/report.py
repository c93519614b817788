"""A result as one HTML file, which has no script and loads nothing."""

import base64
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from app.analyses import piece
from app.web import wording
from app.web.policy import REPORT_POLICY
from app.web.templating import environment
from core import figures
from core.jobs import Result


def render_report(
    result: Result,
    job_id: str | None = None,
    finished_at: datetime | None = None,
    request: Mapping[str, Any] | None = None,
) -> str:
    """The report on a result of any kind. Save it as UTF-8.

    `request` is the job's request as JSON, from which the report says how rows were chosen.
    """
    return _templates.get_template(f"{result.kind}/report.html").render(
        **piece(result.kind, "report").HELPERS,
        result=result,
        job_id=job_id,
        request=request or {},
        selection=wording.describe_selection(request or {}),
        finished_at=finished_at and f"{finished_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
    )


def _data_url(text: str, media_type: str = "image/svg+xml", encoding: str = "utf-8") -> str:
    return f"data:{media_type};base64,{base64.b64encode(text.encode(encoding)).decode()}"


_templates = environment()
_templates.filters.update(
    data_url=_data_url,
    json=lambda value: json.dumps(value, ensure_ascii=False),
    percent=figures.percent,
    p_value=figures.p_value,
    rounded=figures.rounded,
    significant=figures.significant,
    thousands=figures.thousands,
)
_templates.globals.update(policy=REPORT_POLICY, wording=wording)
