"""Jobs as their clients see them: submit, read, list, cancel and delete."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from core.data.table import Table
from worker.errors import ConflictError, NotFoundError
from worker.store import audit, datasets, deliveries, quota, samples, stats
from worker.store.audit import Caller
from worker.store.database import Store
from worker.store.quota import UNFINISHED
from worker.store.schema import FORMAT, jobs, results, tasks
from worker.store.schema import samples as stored

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
JobRow = sa.Row[Any]
"""A row of `jobs`, and `progress`, `samples_expire_at`, `full_request`; `get` adds `result`."""

DAY = 86_400

_in_hand = (
    sa.select(sa.func.coalesce(sa.func.sum(tasks.c.progress), 0.0))
    .where(tasks.c.state == "running", tasks.c.job_id == jobs.c.id)
    .scalar_subquery()
)
_JOBS = (
    sa.select(
        jobs,
        ((jobs.c.tasks_done + _in_hand) / sa.cast(jobs.c.task_count, sa.Double)).label("progress"),
        stored.c.expires_at.label("samples_expire_at"),
        sa.func.coalesce(stored.c.request, jobs.c.request).label("full_request"),
    )
    .outerjoin(stored, stored.c.id == jobs.c.id)
    .where(jobs.c.client_id == sa.bindparam("client"))
)
_JOB = (
    _JOBS.add_columns(results.c.document.label("result"))
    .outerjoin(results, results.c.job_id == jobs.c.id)
    .where(jobs.c.id == sa.bindparam("job"))
)
_STILL_UNFINISHED = sa.select(jobs.c.id).where(
    jobs.c.id.in_(sa.bindparam("ids", expanding=True)), jobs.c.finished_at.is_(None)
)


@dataclass(frozen=True)
class NewJob:
    """A request that has been checked. `spec` and `request` are JSON."""

    kind: str
    spec: str
    request: str
    table: Table
    task_count: int
    dataset_id: str | None = None
    client_reference: str | None = None
    full_request: str | None = None
    """Kept with the samples, if `request` withholds something."""


@dataclass(frozen=True)
class Fingerprint:
    """Hashes of a request and of its `Idempotency-Key`, if it had one."""

    request: str
    key: str | None = None


class _RepeatedError(Exception):
    """Rolls back a submission whose twin was committed first."""


def admit(store: Store, caller: Caller, key_sha256: str | None) -> None:
    """Refuse, before its body is read, a submission that could not be accepted."""
    with store.read() as connection:
        if _with_key(connection, caller, key_sha256) is None:
            store.check_disk()
            quota.check_jobs(store, connection, caller.client_id)
            quota.check_bytes(store, connection, caller.client_id)


def find_repeat(store: Store, caller: Caller, fingerprint: Fingerprint) -> JobRow | None:
    """The job that an earlier request with this `Idempotency-Key` made."""
    with store.read() as connection:
        earlier = _with_key(connection, caller, fingerprint.key)
    if earlier is not None and earlier.request_sha256 != fingerprint.request:
        raise ConflictError(
            "This Idempotency-Key was used for a different request. Use a new key for a new job."
        )
    return None if earlier is None else get(store, caller, earlier.id)


def submit(store: Store, caller: Caller, job: NewJob, fingerprint: Fingerprint) -> JobRow:
    """Commit the samples, the job, its tasks and its idempotency key together."""
    while True:
        try:
            return _insert(store, caller, job, fingerprint)
        except _RepeatedError:
            if twin := find_repeat(store, caller, fingerprint):
                return twin


def _insert(store: Store, caller: Caller, job: NewJob, fingerprint: Fingerprint) -> JobRow:
    job_id, client_id = uuid.uuid4().hex, caller.client_id
    own_size = len(job.spec) + len(job.request)
    with store.transaction() as connection:
        source = {"copied_from": job.dataset_id, "request": job.full_request}
        size = samples.insert_table(store, connection, job_id, client_id, job.table, **source)
        now = store.lock(connection)
        if _with_key(connection, caller, fingerprint.key) is not None:
            raise _RepeatedError
        if job.dataset_id is not None:
            # Checked under the lock, so that no copy appears after its dataset was erased.
            dataset = datasets.find(connection, caller, job.dataset_id)
            if dataset.expires_at < now:
                # Otherwise a chain of jobs, each needing it in turn, would keep it for good.
                raise NotFoundError("The dataset has expired. Upload the file again.")
            connection.execute(
                stored.update().where(stored.c.id == job_id).values(expires_at=dataset.expires_at)
            )
        quota.check_jobs(store, connection, client_id)
        quota.check_bytes(store, connection, client_id, size + own_size)
        quota.charge(connection, client_id, size + own_size)
        row = {
            "id": job_id,
            "client_id": client_id,
            "kind": job.kind,
            "status": "queued",
            "format": FORMAT,
            "spec": job.spec,
            "request": job.request,
            "client_reference": job.client_reference,
            "idempotency_sha256": fingerprint.key,
            # It is a digest of any inline samples too, so it is kept only to know a repeat.
            "request_sha256": fingerprint.request if fingerprint.key else "",
            "task_count": job.task_count,
            "tasks_done": 0,
            "bytes": own_size,
            "served_at": now,
            "created_at": now,
            "expires_at": now + store.settings.result_days * DAY,
        }
        connection.execute(jobs.insert(), row)
        queue_tasks(connection, job_id, job.task_count)
        audit.record(connection, now, caller, "job.submit", job_id)
        return _find(connection, caller, job_id)


def queue_tasks(connection: sa.Connection, job_id: str, count: int) -> None:
    fresh = {"job_id": job_id, "state": "queued", "dead_attempts": 0, "overdue": False}
    rows = [{**fresh, "position": index, "progress": 0} for index in range(count)]
    connection.execute(tasks.insert(), rows)


def get(store: Store, caller: Caller, job_id: str) -> JobRow:
    with store.read() as connection:
        return _find(connection, caller, job_id)


def list_page(
    store: Store,
    caller: Caller,
    *,
    status: Status | None,
    before: tuple[float, str] | None,
    limit: int,
) -> list[JobRow]:
    """Newest first. `before` is the `created_at` and `id` of the last job already seen."""
    query = _JOBS.order_by(jobs.c.created_at.desc(), jobs.c.id.desc()).limit(limit)
    if status is not None:
        query = query.where(jobs.c.status == status)
    if before is not None:
        query = query.where(sa.tuple_(jobs.c.created_at, jobs.c.id) < before)
    with store.read() as connection:
        return list(connection.execute(query, {"client": caller.client_id}))


def still_unfinished(store: Store, job_ids: Collection[str]) -> set[str]:
    with store.read() as connection:
        return set(connection.scalars(_STILL_UNFINISHED, {"ids": list(job_ids)}))


def cancel(store: Store, caller: Caller, job_id: str) -> JobRow:
    """A worker that has one of its tasks finds out when it next renews its lease."""
    with store.write() as (connection, now):
        job = _find(connection, caller, job_id)
        if job.status in UNFINISHED:
            end(store, connection, now, job_id, "canceled", caller=caller)
        elif job.status != "canceled":
            raise ConflictError(f"The job has already {job.status}. Delete it to erase it.")
        return _find(connection, caller, job_id)


def delete(store: Store, caller: Caller, job_id: str) -> None:
    """Erase a job with its samples and result, stopping it if it is unfinished."""
    with store.write() as (connection, now):
        if _find(connection, caller, job_id).status in UNFINISHED:
            end(store, connection, now, job_id, "canceled", caller=caller)
        erase(connection, job_id)
        audit.record(connection, now, caller, "job.delete", job_id)
    store.scrub()


def end(
    store: Store,
    connection: sa.Connection,
    now: float,
    job_id: str,
    status: Literal["succeeded", "failed", "canceled"],
    *,
    caller: Caller | None = None,
    **values: object,
) -> str:
    """The one way in which a job ends. Its tasks go, and every lease with them.

    Needs the lock. Returns the client's id.
    """
    expires_at = now + store.settings.result_days * DAY
    job = connection.execute(
        jobs.update()
        .where(jobs.c.id == job_id, jobs.c.finished_at.is_(None))
        # Only tasks read the spec, and it may name a level that few people have.
        .values(status=status, finished_at=now, expires_at=expires_at, spec="", **values)
        .returning(jobs.c.client_id, jobs.c.kind, jobs.c.started_at)
    ).one()
    connection.execute(tasks.delete().where(tasks.c.job_id == job_id))
    deliveries.add(connection, now, job.client_id, job_id, status)
    stats.tally(connection, job.kind, status, now - (job.started_at or now))
    audit.record(connection, now, caller or Caller(job.client_id), f"job.{status}", job_id)
    return str(job.client_id)


def erase(connection: sa.Connection, job_id: str) -> None:
    """Needs the lock. Call `Store.scrub` after the commit."""
    samples.erase(connection, [job_id])
    job = connection.execute(
        jobs.delete().where(jobs.c.id == job_id).returning(jobs.c.client_id, jobs.c.bytes)
    ).one()
    quota.charge(connection, job.client_id, -job.bytes)


def _find(connection: sa.Connection, caller: Caller, job_id: str) -> JobRow:
    names = {"client": caller.client_id, "job": job_id}
    job = connection.execute(_JOB, names).first() if job_id.isalnum() else None
    if job is None:
        raise NotFoundError(
            "You have no job with that id. It may have expired or been deleted. GET /v1/jobs "
            "lists your jobs."
        )
    return job


def _with_key(
    connection: sa.Connection, caller: Caller, key: str | None
) -> sa.Row[str, str] | None:
    if key is None:
        return None
    return connection.execute(
        sa.select(jobs.c.id, jobs.c.request_sha256).where(
            jobs.c.client_id == caller.client_id, jobs.c.idempotency_sha256 == key
        )
    ).first()
