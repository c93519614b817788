"""The upkeep that every process does, so that recovery depends on no one of them."""

import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

import structlog

from worker.errors import UnavailableError
from worker.store import expiry, stats, tasks
from worker.store.database import Store

log = structlog.get_logger(__name__)

SWEEP_SECONDS = 2.0


class Sweeper:
    """A thread that requeues abandoned tasks, does its process's chores and erases what expired."""

    def __init__(
        self,
        store: Store,
        count_workers: Callable[[], int],
        *,
        chores: Sequence[Callable[[], None]],
    ) -> None:
        self._store = store
        self._chores = chores
        self._count_workers = count_workers
        self._id = uuid.uuid4().hex
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="sweeper", daemon=True)
        self.can_write = True
        """Whether the database took the last write."""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            erased = 0
            try:
                erased = self._sweep()
            except UnavailableError:
                self.can_write = False
            except Exception:
                log.exception("sweep failed")
            self._stopping.wait(0.05 if erased >= expiry.BATCH else SWEEP_SECONDS)
        with suppress(UnavailableError):
            stats.check_in(self._store, self._id, workers=0)

    def _sweep(self) -> int:
        stats.check_in(self._store, self._id, self._count_workers())
        self.can_write = True
        tasks.reclaim_abandoned(self._store)
        for chore in self._chores:
            chore()
        erased = expiry.expire(self._store)
        if erased or self._store.needs_scrub:
            with suppress(UnavailableError):
                self._store.scrub(patience=0)
        return erased
