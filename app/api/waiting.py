"""Long polls. However many there are, they take no thread, and one query a tick between them."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, Header

from worker.errors import UnavailableError
from worker.store import jobs
from worker.store.database import Store

MAX_WAIT_SECONDS = 60
TICK_SECONDS = 0.01


class Watcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Event, str] = {}
        self._watching: asyncio.Task[None] | None = None
        self._closed = False

    async def wait(self, job_id: str, seconds: float) -> None:
        """Return when the job has ended or is gone, or the time is up."""
        if self._closed:
            return
        ended = asyncio.Event()
        self._waiting[ended] = job_id
        if self._watching is None or self._watching.done():
            self._watching = asyncio.create_task(self._watch())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), seconds)
        finally:
            del self._waiting[ended]

    def close(self) -> None:
        """Answer every poll now, so that none holds up a shutdown."""
        self._closed = True
        for ended in self._waiting:
            ended.set()

    async def _watch(self) -> None:
        while self._waiting:
            watched = dict(self._waiting)
            try:
                unfinished = await to_thread.run_sync(
                    jobs.still_unfinished, self._store, set(watched.values())
                )
            except UnavailableError:
                await asyncio.sleep(1)
                continue
            for ended, job_id in watched.items():
                if job_id not in unfinished:
                    ended.set()
            await asyncio.sleep(TICK_SECONDS)


async def _seconds_to_wait(
    prefer: Annotated[
        list[str] | None,
        Header(
            description=f"`wait=N` holds the answer for up to N seconds (at most "
            f"{MAX_WAIT_SECONDS}), until the job has ended.",
            examples=[["wait=30"]],
        ),
    ] = None,
) -> float:
    # RFC 7240: a preference that is not understood is ignored.
    wish = re.search(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+)', ",".join(prefer or ()), re.IGNORECASE)
    return min(float(wish[1]), MAX_WAIT_SECONDS) if wish else 0


Wait = Annotated[float, Depends(_seconds_to_wait)]
