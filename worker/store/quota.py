"""Each client's share: its unfinished jobs and its stored bytes."""

import sqlalchemy as sa

from core.base import InputError
from worker.errors import QuotaError
from worker.settings import MEGABYTE
from worker.store.database import Store
from worker.store.schema import clients, jobs

UNFINISHED = ("queued", "running")

_STORED = sa.select(clients.c.stored_bytes).where(clients.c.id == sa.bindparam("client"))
_CHARGE = (
    clients.update()
    .where(clients.c.id == sa.bindparam("client"))
    .values(stored_bytes=clients.c.stored_bytes + sa.bindparam("size", type_=sa.BigInteger))
)
_UNFINISHED_JOBS = sa.select(sa.func.count()).where(
    jobs.c.status.in_(UNFINISHED), jobs.c.client_id == sa.bindparam("client")
)


def check_jobs(store: Store, connection: sa.Connection, client_id: str) -> None:
    """Refuse unless the client may have one more unfinished job."""
    limit = store.settings.max_unfinished_jobs
    if connection.execute(_UNFINISHED_JOBS, {"client": client_id}).scalar_one() >= limit:
        raise QuotaError(
            f"You have {limit:,} unfinished jobs, which is the limit. Wait for some to finish, "
            "or cancel some."
        )


def check_bytes(store: Store, connection: sa.Connection, client_id: str, size: int = 1) -> None:
    """Refuse unless the client may store `size` more bytes."""
    limit = store.settings.max_stored_mb
    if size > limit * MEGABYTE:
        raise InputError(
            f"This data alone takes more than the {limit:,g} MB that a client may store. "
            "Send fewer rows or columns."
        )
    if connection.execute(_STORED, {"client": client_id}).scalar_one() + size > limit * MEGABYTE:
        raise QuotaError(
            f"This would take your stored data past the limit of {limit:,g} MB. Delete datasets "
            "or jobs, or wait for them to expire."
        )


def charge(connection: sa.Connection, client_id: str, size: int) -> None:
    """Count bytes that were stored or, if negative, erased."""
    connection.execute(_CHARGE, {"client": client_id, "size": size})
