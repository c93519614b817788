"""`tertium worker`."""

from socket import gethostname
from typing import Annotated

import typer

from app.commands.start_up import DataDir, connect, start_up


def worker(
    workers: Annotated[
        int | None,
        typer.Option(
            "--workers",
            "--concurrency",
            min=1,
            help="Analyses run at once.",
            show_default="cores, up to 4",
        ),
    ] = None,
    data_dir: DataDir = None,
    check: Annotated[
        bool, typer.Option("--check", help="Start none, but exit 0 if one is alive on this host.")
    ] = False,
) -> None:
    """Run a Celery worker, for TERTIUM_BROKER_URL (Redis) and TERTIUM_DATABASE_URL (PostgreSQL)."""
    if check:
        from worker.store.stats import count_workers

        alive = count_workers(connect(data_dir), gethostname())
        typer.echo(f"Workers alive on this host: {alive}")
        raise typer.Exit(0 if alive else 1)

    from worker.celery_worker import run_worker

    raise typer.Exit(run_worker(start_up(workers=workers, data_dir=data_dir)))
