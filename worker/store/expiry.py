"""Erasing what has passed its time, unless an unfinished job needs it."""

import sqlalchemy as sa

from worker.store import audit, jobs, samples, schema
from worker.store.audit import Caller
from worker.store.database import Store

BATCH = 100
"""Erased in one transaction, which is then short enough to hold up nobody."""


def expire(store: Store) -> int:
    """Erase one batch of samples and one of jobs, and count them. Call `Store.scrub` next."""
    stored, job = schema.samples.c, schema.jobs.c
    with store.write() as (connection, now):
        old_samples = connection.execute(
            sa.select(stored.id, stored.client_id, stored.is_dataset)
            .where(stored.expires_at < now, ~samples.in_use())
            .limit(BATCH)
        ).all()
        if old_samples:
            samples.erase(connection, [row.id for row in old_samples])
        for row in old_samples:
            action = "dataset.expire" if row.is_dataset else "job.expire_samples"
            audit.record(connection, now, Caller(row.client_id), action, row.id)

        old_jobs = connection.execute(
            sa.select(job.id, job.client_id)
            .where(job.expires_at < now, job.finished_at.is_not(None))
            .limit(BATCH)
        ).all()
        for job_id, client_id in old_jobs:
            jobs.erase(connection, job_id)
            audit.record(connection, now, Caller(client_id), "job.expire", job_id)
    return len(old_samples) + len(old_jobs)
