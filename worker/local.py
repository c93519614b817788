"""Workers inside `tertium serve`, for when there is no broker."""

import threading

from worker.runner import Runner
from worker.store.database import Store


class LocalWorkers:
    """A thread for each worker. The thread only supervises; its engine process does the work."""

    def __init__(self, store: Store) -> None:
        self._stopping = threading.Event()
        self._runners = [Runner(store, self._stopping) for _ in range(store.settings.workers)]
        self._bells = [threading.Event() for _ in self._runners]
        self._threads = [
            threading.Thread(target=self._work, args=pair, name="worker", daemon=True)
            for pair in zip(self._runners, self._bells, strict=True)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def announce(self) -> None:
        """Have idle workers look for tasks."""
        for bell in self._bells:
            bell.set()

    def count_workers(self) -> int:
        return sum(runner.can_work for runner in self._runners)

    def stop(self) -> None:
        """Hand running tasks back, and end the engine processes."""
        self._stopping.set()
        self.announce()
        for thread in self._threads:
            thread.join()

    def _work(self, runner: Runner, bell: threading.Event) -> None:
        while not self._stopping.is_set():
            runner.drain()
            bell.wait()
            bell.clear()
        runner.close()
