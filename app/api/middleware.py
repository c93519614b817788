"""What happens around every request: its id, its log line, its metric, and a last catch."""

import re
import time
import uuid
from http import HTTPMethod

import structlog
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.metrics import REQUEST_SECONDS
from app.api.problems import problem_response

log = structlog.get_logger(__name__)

_ID = re.compile("[0-9a-f]{32}")
_PROBES = ("/healthz", "/readyz", "/metrics")
_FAULT = "This is a fault in Tertium, not in your request. Please report it with its request_id."


class Observe:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request_id = scope["state"]["request_id"] = uuid.uuid4().hex
        started = time.perf_counter()
        status = 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Request-ID"] = request_id
                headers.setdefault("X-Content-Type-Options", "nosniff")
                if scope["path"].startswith("/v1/"):
                    headers.setdefault("Cache-Control", "no-store")
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_headers)
            except Exception:
                log.exception("request raised")
                if not status:
                    await problem_response(scope, 500, _FAULT)(scope, receive, send_with_headers)
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    """Nothing that a caller typed is recorded, but for ids: not even the path or the query."""
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    named = scope.get("path_params", {}) | scope["state"]
    ids = {key: named[key] for key in ("job_id", "dataset_id") if _ID.fullmatch(named.get(key, ""))}
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    write = log.debug if route in _PROBES else log.info
    write("request", method=method, route=route, status=status, ms=round(1000 * seconds, 1), **ids)
