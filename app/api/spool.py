"""Request bodies on their way in: bounded in size, and kept inside the data directory."""

import errno
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fastapi import HTTPException, Request
from starlette.types import Message

from worker.errors import UnavailableError
from worker.settings import MEGABYTE
from worker.store.database import private_directory

ABANDONED_SECONDS = 900
"""Far longer than reading any file may take."""


class Spool:
    """The folder of this process's temporary files."""

    def __init__(self, data_dir: Path) -> None:
        self.folder = private_directory(private_directory(data_dir) / "upload-spool")
        tempfile.tempdir = str(self.folder)

    def clear_abandoned(self) -> None:
        """Remove what a killed process left. Other processes may be using the newer files."""
        for path in self.folder.glob("upload-*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    path.unlink()


@contextmanager
def full_disk_as_unavailable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UnavailableError(
            "The server's disk is full. Nothing was stored. Try again once space is freed."
        ) from None


def bounded(request: Request, media_type: str, limit: float, way_out: str) -> Request:
    """The same request, refused as soon as its body is known to be too long or of another type."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise HTTPException(415, f"Send this request with `Content-Type: {media_type}`.")
    too_large = HTTPException(413, f"The limit is {limit / MEGABYTE:,.4g} MB. {way_out}")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return Request(request.scope, receive)
