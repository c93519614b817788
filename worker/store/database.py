"""Connections and transactions, alike on SQLite and PostgreSQL."""

import shutil
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa
import structlog

from worker.errors import ServiceError, UnavailableError
from worker.settings import MEGABYTE, Settings

log = structlog.get_logger(__name__)

SQLITE_FILE = "tertium.sqlite"
LOCK_WAIT_SECONDS = 20

_POSTGRES_CLOCK = "SELECT extract(epoch FROM clock_timestamp())::float8"
# The timeouts keep a frozen process from holding the lock for good. 0x54657274 spells "Tert".
_POSTGRES_LOCK = (
    f"{_POSTGRES_CLOCK} FROM (SELECT set_config('lock_timeout', '{LOCK_WAIT_SECONDS}s', true),"
    f" set_config('idle_in_transaction_session_timeout', '{LOCK_WAIT_SECONDS}s', true),"
    f" pg_advisory_xact_lock({0x54657274})) AS locked"
)


class Store:
    """The database and the settings that govern it. Safe to share between threads.

    Changes to the queue happen one at a time, under `lock`. They take milliseconds and jobs take
    seconds, so this costs little, and it leaves no interleavings to reason about.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if settings.database_url is None:
            path = private_directory(settings.data_dir) / SQLITE_FILE
            path.touch(mode=0o600)
            url = sa.URL.create("sqlite", database=str(path))
        else:
            url = _parse_url(settings.database_url.get_secret_value())
        self.location = url.set(query={}).render_as_string(hide_password=True)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._engine = _sqlite_engine(url) if self._is_sqlite else _postgres_engine(url)
        # SQLite makes a second writer sleep and retry; threads do better to queue up here.
        self._writer = threading.Lock() if self._is_sqlite else nullcontext()
        self.needs_scrub = self._is_sqlite
        """The last scrub did not finish; at the start, an earlier process's may not have."""

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection on which each statement sees what was committed before it."""
        with _outage_as_unavailable(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """A transaction that has not taken the lock yet, so that bulk writes hold nobody up."""
        # The drivers begin none themselves, which spares every read two round trips.
        begin = "BEGIN IMMEDIATE" if self._is_sqlite else "BEGIN ISOLATION LEVEL READ COMMITTED"
        with self._writer, self.read() as connection, connection.begin():
            connection.exec_driver_sql(begin)
            yield connection

    def lock(self, connection: sa.Connection) -> float:
        """Shut out other changes until the transaction ends, and give the time."""
        return self._ask_time(connection, _POSTGRES_LOCK)

    @contextmanager
    def write(self) -> Iterator[tuple[sa.Connection, float]]:
        """A transaction that holds the lock, and the time."""
        with self.transaction() as connection:
            yield connection, self.lock(connection)

    def now(self, connection: sa.Connection) -> float:
        """The database's clock, on which all machines agree."""
        return self._ask_time(connection, _POSTGRES_CLOCK)

    def _ask_time(self, connection: sa.Connection, query: str) -> float:
        return time.time() if self._is_sqlite else connection.exec_driver_sql(query).scalar_one()

    def scrub(self, patience: float = LOCK_WAIT_SECONDS) -> None:
        """Empty SQLite's write-ahead log, where deleted rows would otherwise linger."""
        give_up = time.monotonic() + patience
        while self._is_sqlite and not self._truncate_log():
            if time.monotonic() > give_up:
                raise UnavailableError(
                    "The data is deleted, but a reader of the database, such as a backup, keeps "
                    "it from being overwritten. The service will do so as soon as it can."
                )
            time.sleep(0.1)

    def _truncate_log(self) -> bool:
        with self._writer, self.read() as connection:
            self.needs_scrub = True
            # Writers are held up for as long as this waits for readers.
            connection.exec_driver_sql("PRAGMA busy_timeout=100")
            try:
                outcome = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * LOCK_WAIT_SECONDS}")
            self.needs_scrub = bool(outcome.busy)
            return not outcome.busy

    def check_disk(self) -> None:
        """Refuse new data while there is still room to finish and delete what is here."""
        free = shutil.disk_usage(self.settings.data_dir).free
        if free < self.settings.min_free_disk_mb * MEGABYTE:
            raise UnavailableError(
                "The server's disk is full. Nothing was stored. Try again once space is freed."
            )

    def close(self) -> None:
        self._engine.dispose()


def private_directory(path: Path) -> Path:
    """Make the directory if need be, and close it to all but its owner."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & stat.S_ISVTX:
            raise ServiceError(f"{path} is shared by all users. Name a directory inside it.")
        path.chmod(0o700)
    except OSError as error:
        raise ServiceError(
            f"Cannot use {path} as the data directory: {error.strerror}. Name a directory that "
            "this user owns, with --data-dir or TERTIUM_DATA_DIR."
        ) from None
    return path.resolve()


def _parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
        if url.drivername in ("postgresql", "postgresql+psycopg", "sqlite"):
            return url
    except (sa.exc.ArgumentError, ValueError):
        pass
    raise ServiceError("TERTIUM_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME.")


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        pool_size=8,
        max_overflow=-1,
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON;"
            "PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY;"
        )

    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    return sa.create_engine(
        url,
        hide_parameters=True,
        isolation_level="AUTOCOMMIT",
        pool_size=15,
        max_overflow=0,
        pool_use_lifo=True,
        pool_timeout=LOCK_WAIT_SECONDS,
        connect_args={"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000},
    )


@contextmanager
def _outage_as_unavailable() -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
        if isinstance(error, sa.exc.DBAPIError) and not _is_outage(error):
            raise
        # The first line tells of the connection or the disk; later ones may quote a row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        log.warning("database unavailable", cause=cause)
        raise UnavailableError(
            "The database cannot be reached, or its disk is full. Try again shortly."
        ) from None


def _is_outage(error: sa.exc.DBAPIError) -> bool:
    read_only = getattr(error.orig, "sqlstate", None) == "25006"  # a standby, during a failover
    return isinstance(error, sa.exc.OperationalError) or error.connection_invalidated or read_only
