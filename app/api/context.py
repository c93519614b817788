"""What the routes share."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from app.api.lanes import Lanes
from app.api.waiting import Watcher
from worker.broker import Broker
from worker.local import LocalWorkers
from worker.store.database import Store
from worker.sweeper import Sweeper


@dataclass(frozen=True)
class Context:
    store: Store
    dispatcher: LocalWorkers | Broker
    sweeper: Sweeper
    watcher: Watcher
    allows_keyless: bool
    """The service is in local mode, and listens on loopback alone."""

    lanes: Lanes = field(default_factory=Lanes)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Service = Annotated[Context, Depends(_context)]
