"""`tertium worker`: a Celery worker whose pool processes each hold one runner."""

import math
import os
import threading
import time

import structlog
from celery import signals

from worker.broker import DRAIN, Broker, celery_app
from worker.runner import Runner
from worker.settings import Settings
from worker.store.database import Store
from worker.store.migrations import open_store
from worker.sweeper import SWEEP_SECONDS, Sweeper

log = structlog.get_logger(__name__)

UNASKED_SECONDS = 30
"""An idle worker looks for tasks this often, even if Redis seems well and sends it nothing."""


class _PoolProcess:
    """All that has threads or connections. It is made after the fork, which they do not survive."""

    def __init__(self, settings: Settings, shutdown_pipe: int) -> None:
        store = Store(settings)
        self._stopping = threading.Event()
        self._runner = Runner(store, self._stopping)
        self._draining = threading.Lock()
        self._drained_at = time.monotonic()
        self._broker = Broker(store)
        self._sweeper = Sweeper(
            store, lambda: int(self._runner.can_work), chores=[self._broker.announce]
        )
        self._broker.start()
        self._sweeper.start()
        threading.Thread(target=self._await_shutdown, args=[shutdown_pipe], daemon=True).start()
        threading.Thread(target=self._work_without_broker, daemon=True).start()

    def drain(self, woken_by: str) -> None:
        with self._draining, structlog.contextvars.bound_contextvars(woken_by=woken_by):
            self._runner.drain()
            self._drained_at = time.monotonic()

    def close(self) -> None:
        self._stopping.set()
        with self._draining:
            self._runner.close()
        self._sweeper.stop()

    def _await_shutdown(self, pipe: int) -> None:
        os.read(pipe, 1)
        self._stopping.set()

    def _work_without_broker(self) -> None:
        """Nothing restarts a frozen Redis or a silently dead connection, so do not wait for it."""
        while not self._stopping.wait(SWEEP_SECONDS):
            if not self._broker.reachable or time.monotonic() > self._drained_at + UNASKED_SECONDS:
                self.drain("timer")


def run_worker(settings: Settings) -> int:
    """Work until told to stop, and return the exit code."""
    app = celery_app(settings)
    open_store(settings, patience=math.inf).close()

    # Celery lets running tasks finish before it exits. Closing this pipe has them handed back.
    shutdown_pipe, writing_end = os.pipe()
    keep_working = os.fdopen(writing_end, "wb")
    process: _PoolProcess

    def start_process(**_: object) -> None:
        nonlocal process
        keep_working.close()
        process = _PoolProcess(settings, shutdown_pipe)

    def drain() -> None:
        process.drain("celery")

    app.task(name=DRAIN)(drain)
    signals.worker_process_init.connect(start_process, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: process.close(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: keep_working.close(), weak=False)
    signals.worker_ready.connect(lambda **_: log.info("worker ready"), weak=False)
    # With a receiver here, Celery leaves our logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)

    worker = app.Worker(
        pool="prefork",
        concurrency=max(settings.workers, 1),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
