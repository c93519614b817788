"""Compressed files, expanded in memory and only up to the limit."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO, BinaryIO

from app.tables.limits import MIB, check_expansion
from core.base import InputError

ZIP = b"PK\x03\x04"

_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


def unpacked(file: BinaryIO) -> BinaryIO:
    """The one file inside a gzip, bzip2, xz or zip file; any other file as it is."""
    if not file.seekable():
        file = _expanded(file)
    start = peek(file)
    if start.startswith(b"\x1f\x8b"):
        return _expanded(gzip.open(file))
    if re.match(rb"BZh\d1AY&SY", start):
        return _expanded(bz2.open(file))
    if start.startswith(b"\xfd7zXZ\x00"):
        return _expanded(lzma.open(file))
    if start.startswith(ZIP) and not is_workbook(file):
        archive = zipfile.ZipFile(file)
        members = [member for member in archive.infolist() if _is_content(member)]
        if len(members) != 1:
            raise InputError(f"The zip file holds {len(members)} files. Send one table at a time.")
        return _expanded(archive.open(members[0]))
    return file


def is_workbook(file: BinaryIO) -> bool:
    """Whether a zip file is a workbook. Refuses any zip file that expands too far."""
    archive = zipfile.ZipFile(file)
    check_expansion(sum(member.file_size for member in archive.infolist()))
    file.seek(0)
    return bool(_WORKBOOK_PARTS.intersection(archive.namelist()))


def peek(file: BinaryIO) -> bytes:
    """A file's first bytes."""
    file.seek(0)
    start = file.read(128)
    file.seek(0)
    return start


def _is_content(member: zipfile.ZipInfo) -> bool:
    # macOS adds hidden files to the archives that it makes.
    return not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")


def _expanded(stream: io.BufferedIOBase | IO[bytes]) -> BinaryIO:
    content = io.BytesIO()
    with stream:
        while block := stream.read(MIB):
            check_expansion(content.tell() + len(block))
            content.write(block)
    content.seek(0)
    return content
