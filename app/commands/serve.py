"""`tertium serve`."""

import os
from typing import Annotated

import typer

from app.commands.start_up import DataDir, start_up


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port to listen on.", show_default="8000")
    ] = None,
    data_dir: DataDir = None,
    workers: Annotated[
        int | None,
        typer.Option(help="Analyses run at once, without a broker.", show_default="cores, up to 4"),
    ] = None,
) -> None:
    """Run the API and the page. Unless TERTIUM_BROKER_URL is set, run the jobs too."""
    settings = start_up(host=host, port=port, data_dir=data_dir, workers=workers)

    from threadpoolctl import threadpool_limits

    from app.api.server import run_server
    from worker.engine import ONE_THREAD

    # The cores are for the workers, not for this process or its other children.
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    run_server(settings)
