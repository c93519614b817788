"""Telling a file's format from its content, and handing it to that format's reader.

Readers with libraries or models of their own are imported when they are needed.
"""

import io
import re
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import chardet

from app.tables.dataset import Dataset
from app.tables.limits import MAX_EXPANDED_BYTES
from app.tables.options import ReadOptions
from app.tables.parsing.archives import ZIP, is_workbook, peek, unpacked
from app.tables.parsing.long import read_long
from app.tables.parsing.omop import is_omop, read_omop
from app.tables.parsing.raw import RawTable
from app.tables.parsing.wide import read_wide
from core.base import InputError

if TYPE_CHECKING:
    from app.tables.parsing.statistical import Kind

_SUPPORTED = "Send CSV, TSV, xlsx, Parquet, a SAS, SPSS or Stata file, or FHIR as JSON."
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_STATISTICAL: dict["Kind", bytes] = {
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}
# Among all code pages, a few accented letters are too little to choose by.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def parse(file: BinaryIO, options: ReadOptions) -> Dataset:
    """Read a file of any supported format."""
    found = _read(unpacked(file), options)
    if isinstance(found, Dataset):
        return found
    if not is_omop(found):
        return read_wide(found, options)
    dataset = read_long(read_omop(found, options))
    notices = (*found.notices, *dataset.notes.notices)
    return replace(dataset, notes=dataset.notes.model_copy(update={"notices": notices}))


def _read(file: BinaryIO, options: ReadOptions) -> RawTable | Dataset:
    start = peek(file)
    if start.startswith(_OLD_EXCEL) or (start.startswith(ZIP) and is_workbook(file)):
        from app.tables.parsing.workbook import read_workbook

        return read_workbook(file, options)
    if start.startswith(b"PAR1\x15"):
        from app.tables.parsing.parquet import read_parquet

        return read_parquet(file)
    for kind, signature in _STATISTICAL.items():
        if re.match(signature, start):
            from app.tables.parsing.statistical import read_statistical

            return read_statistical(file, kind)

    text = _decoded(file)
    opening = text.read(4096)
    text.seek(0)
    if re.match(r"\s*(%PDF|<\?xml|<!doctype|<html)", opening, re.IGNORECASE):
        raise InputError(f"The file is not a table in a format that can be read. {_SUPPORTED}")
    if re.match(r'\s*(\[\s*)?\{\s*"', opening):
        from app.tables.parsing.fhir import read_fhir

        return read_long(read_fhir(text.read()))

    from app.tables.parsing.delimited import read_delimited

    return read_delimited(text, options)


def _decoded(file: BinaryIO) -> io.TextIOWrapper:
    encoding = chardet.detect(
        file.read(),
        max_bytes=MAX_EXPANDED_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError(f"The file is not text in UTF-8, UTF-16 or Windows-1252. {_SUPPORTED}")
    file.seek(0)
    return io.TextIOWrapper(file, encoding)
