"""Faults that the service must ride out unaided, and a drill that pushes jobs through them."""

import json
import signal
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import httpx
import psutil

from tests.support.processes import PATIENCE, Process, is_running, wait_for
from tests.support.service import Json, Mode, Service

OUTAGE_SECONDS = 3.0

Fault = Callable[[Service], None]
"""Breaks something, and brings back only what a process manager would."""


def kill_engine(service: Service) -> None:
    wait_for(service.engines, "an engine")[0].kill()


def kill_pool_process(service: Service) -> None:
    engine = wait_for(service.engines, "an engine")[0]
    engine.parent().kill()
    wait_for(lambda: not is_running(engine), "the orphaned engine to exit")


def _restart_alone(process: Process, number: int) -> None:
    """Signal a parent and none of its children, which must then exit by themselves."""
    children = process.descendants()
    process.end(number)
    try:
        wait_for(lambda: not any(map(is_running, children)), "the orphans to exit", 30)
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.start()


def kill_api(service: Service) -> None:
    _restart_alone(service.api, signal.SIGKILL)


def stop_api(service: Service) -> None:
    _restart_alone(service.api, signal.SIGTERM)


def kill_all_of_serve(service: Service) -> None:
    service.api.kill()
    service.api.start()


def kill_celery_parent(service: Service) -> None:
    _restart_alone(service.celery_workers[0], signal.SIGKILL)


def stop_celery_worker(service: Service) -> None:
    _restart_alone(service.celery_workers[0], signal.SIGTERM)


def kill_celery_worker(service: Service) -> None:
    service.celery_workers[0].kill()
    service.celery_workers[0].start()


def kill_redis(service: Service) -> None:
    service.redis.kill()
    time.sleep(OUTAGE_SECONDS)
    service.redis.start()


def empty_redis(service: Service) -> None:
    service.redis.client.flushall()


def freeze_redis(service: Service) -> None:
    service.redis.signal(signal.SIGSTOP)
    time.sleep(2 * OUTAGE_SECONDS)  # past the sockets' timeout
    service.redis.signal(signal.SIGCONT)


def restart_postgres(service: Service) -> None:
    service.postgres.crash()
    time.sleep(OUTAGE_SECONDS)
    service.postgres.start()


FAULTS: dict[Mode, tuple[Fault, ...]] = {
    "local": (kill_engine, kill_api, kill_all_of_serve, stop_api),
    "celery": (
        *(kill_engine, kill_pool_process, kill_celery_parent, kill_celery_worker),
        *(stop_celery_worker, kill_api, kill_redis, empty_redis, freeze_redis, restart_postgres),
    ),
}


@dataclass(frozen=True)
class Drill:
    """What became of the jobs that were pushed through a fault."""

    jobs: list[Json]
    unfinished_at_fault: int
    cut_short: int
    """Jobs whose worker died or handed them back."""
    redone_after: float
    """Seconds from the fault until the last of those had ended."""
    longest_pause: float
    """The most seconds, after the fault, in which no job ended."""


def drill(service: Service, fault: Fault, bodies: Sequence[Json]) -> Drill:
    """Strike while jobs run and others are being submitted, then wait for all of them."""
    ids: list[str] = []
    half_sent = threading.Event()

    def submit_all() -> None:
        for body in bodies:
            ids.append(_submit_until_accepted(service, body))
            if len(ids) == len(bodies) // 2:
                half_sent.set()

    with ThreadPoolExecutor(1) as pool:
        submitting = pool.submit(submit_all)
        wait_for(lambda: half_sent.is_set() or submitting.done(), "half of the submissions")
        running = wait_for(lambda: _listed(service, "running"), "a running job")
        unfinished = len(running) + len(_listed(service, "queued"))
        struck = time.time()
        fault(service)
        submitting.result()
    service.wait_until_up()
    wait_for(lambda: service.http.get("/readyz").is_success, "the database")
    jobs = [service.finished(job_id) for job_id in ids]
    ends = {job["id"]: datetime.fromisoformat(job["finished_at"]).timestamp() for job in jobs}
    redone = [ends[job_id] - struck for job_id in _cut_short(service) & ends.keys()]
    since = sorted([struck, *(end for end in ends.values() if end > struck)])
    pause = max((later - earlier for earlier, later in pairwise(since)), default=0)
    return Drill(jobs, unfinished, len(redone), max(redone, default=0), pause)


def count_audit(service: Service, *actions: str) -> Counter[str]:
    """For each job, how many of these actions the audit log has."""
    entries = map(json.loads, service.command("audit").stdout.splitlines())
    return Counter(entry["target"] for entry in entries if entry["action"] in actions)


def _cut_short(service: Service) -> set[str]:
    lines = service.logs().splitlines()
    cuts = (line for line in lines if "worker lost" in line or "task handed back" in line)
    return {json.loads(line)["job_id"] for line in cuts}


def _listed(service: Service, status: str) -> list[Json]:
    page = service.http.get("/v1/jobs", params={"status": status, "limit": 200})
    return list(page.json()["jobs"])


def _submit_until_accepted(service: Service, body: Json) -> str:
    """As a careful client does: the same key again, whenever there is no answer or a 503."""
    headers = {"Idempotency-Key": uuid.uuid4().hex}

    def accepted() -> str | None:
        with suppress(httpx.TransportError):
            response = service.http.post("/v1/jobs", json=body, headers=headers)
            if response.status_code != 503:
                return str(response.raise_for_status().json()["id"])
        return None

    return wait_for(accepted, "the job to be accepted", PATIENCE)
