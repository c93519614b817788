"""`tertium audit`."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from app.commands.start_up import DataDir, connect


def audit(
    since: Annotated[
        datetime | None, typer.Option(help="Leave out what happened before this time, in UTC.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Print who did what to which job, dataset or key, as a line of JSON for each deed."""
    from worker.store.audit import export

    for entry in export(connect(data_dir), since and since.replace(tzinfo=UTC)):
        typer.echo(json.dumps(entry))
