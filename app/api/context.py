"""What the routes share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from app.api.waiting import Watcher
from worker.broker import Broker
from worker.local import LocalWorkers
from worker.settings import MEGABYTE
from worker.store.database import Store
from worker.sweeper import Sweeper

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    store: Store
    dispatcher: LocalWorkers | Broker
    sweeper: Sweeper
    watcher: Watcher
    allows_keyless: bool
    """The service is in local mode, and listens on loopback alone."""

    _small: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(4))
    _large: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))

    async def work_on(self, size: float, work: Callable[[], T]) -> T:
        """Do work on `size` bytes of data in a thread.

        Few such threads run at once, which bounds memory and leaves threads free for polls.
        Small inputs have a queue of their own, and so never wait behind large ones.
        """
        return await to_thread.run_sync(
            work, limiter=self._large if size > MEGABYTE else self._small
        )


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Service = Annotated[Context, Depends(_context)]
