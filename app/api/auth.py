"""Who is calling."""

import ipaddress
import re
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers

from app.api.context import Service
from worker.settings import Settings
from worker.store import keys
from worker.store.audit import Caller

_bearer = HTTPBearer(
    auto_error=False,
    description="A key from `tertium keys create`. None is needed on the server's own machine "
    "until the first is created.",
)
_HOW = "Send `Authorization: Bearer KEY`, with a key from `tertium keys create`."
_LOCAL_HOST = re.compile(r"(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.*|x-real-ip|.*-(connecting|client)-ip")


def allows_keyless(settings: Settings, listening_on: str) -> bool:
    """Only a server that is evidently one person's own may ever do without keys."""
    return settings.broker_url is None and ipaddress.ip_address(listening_on).is_loopback


async def _authenticate(
    request: Request,
    service: Service,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    request_id = request.state.request_id
    if credentials is not None:
        caller = await to_thread.run_sync(
            keys.identify, service.store, credentials.credentials, request_id
        )
        if caller is None:
            raise HTTPException(401, f"The API key is unknown or has been revoked. {_HOW}")
        return caller
    if not service.allows_keyless or await to_thread.run_sync(keys.any_created, service.store):
        raise HTTPException(401, f"This service needs an API key. {_HOW}")
    if why := _not_from_this_machine(request.headers):
        raise HTTPException(401, f"A request that {why} needs an API key. {_HOW}")
    return Caller(keys.FIRST_CLIENT, "keyless", request_id)


def _not_from_this_machine(headers: Headers) -> str | None:
    """Loopback is also reached by a reverse proxy, and by any page open in a local browser."""
    host = headers.get("host", "")
    if any(_PROXY_HEADER.fullmatch(name) for name in headers):
        return "came through a proxy"
    if not _LOCAL_HOST.fullmatch(host):
        return "is not addressed to localhost"
    own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    if not own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "comes from another site's page"
    return None


Client = Annotated[Caller, Depends(_authenticate)]
