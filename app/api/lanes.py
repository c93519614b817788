"""Queues for the work that requests do on data.

Little of it runs at once, which bounds memory and leaves threads free for polls. Each kind has
its own queue, so that a small request never waits behind a large one.
"""

from asyncio import Semaphore
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from worker.errors import QuotaError
from worker.settings import MEGABYTE

MAX_UPLOADS = 16
"""Those that one client may have under way; each takes room on the disk while it waits."""


class Lanes:
    def __init__(self) -> None:
        self.files = Semaphore(2)
        self._small = Semaphore(4)
        self._large = Semaphore(2)
        self._uploads: Counter[str] = Counter()

    def for_size(self, size: int) -> Semaphore:
        return self._large if size > MEGABYTE else self._small

    @contextmanager
    def receiving_file(self, client_id: str) -> Iterator[None]:
        if self._uploads[client_id] >= MAX_UPLOADS:
            raise QuotaError(
                f"You have {MAX_UPLOADS} uploads under way, which is the limit. Let one finish."
            )
        self._uploads[client_id] += 1
        try:
            yield
        finally:
            self._uploads[client_id] -= 1
