"""`tertium worker`."""

from typing import Annotated

import typer

from app.commands.setup import DataDir, start_up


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
) -> None:
    """Run a Celery worker, for TERTIUM_BROKER_URL (Redis) and TERTIUM_DATABASE_URL (PostgreSQL)."""
    from worker.celery_worker import run_worker

    raise typer.Exit(run_worker(start_up(workers=workers, data_dir=data_dir)))
