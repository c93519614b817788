"""CSV, TSV and their kin."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import clevercsv

from app.tables.options import ReadOptions
from app.tables.parsing.grid import read_grid
from app.tables.parsing.raw import RawTable
from core.base import InputError

_SPELLED = {"tab": "\t", "space": " "}
_LINES_SAMPLED = 100
_CHARACTERS_SAMPLED = 30_000
_LONGEST_CELL = 2**20


def read_delimited(text: TextIO, options: ReadOptions) -> RawTable:
    """Read a table from text whose line ends have been made uniform."""
    sample = list(islice(text, _LINES_SAMPLED))
    stated = options.delimiter
    delimiter = _SPELLED.get(stated, stated) if stated else _find_delimiter(sample)
    columns, notices = read_grid(_rows(chain(sample, text), delimiter), options)
    # Semicolons are what spreadsheets write where the decimal mark is a comma.
    return RawTable("csv", columns, notices, usual_decimal=None if delimiter == ";" else ".")


def _find_delimiter(lines: list[str]) -> str:
    if not (sample := "".join(filter(str.strip, lines)).replace("\0", " ")):
        raise InputError("The file is empty.")
    dialect = clevercsv.Detector().detect(sample[:_CHARACTERS_SAMPLED], delimiters=list(",;\t|"))
    if dialect is None or not dialect.delimiter:
        raise InputError(
            "No delimiter was found. The file needs at least two columns; if it has them, set "
            "`delimiter` to ',', ';', '|', 'tab' or 'space'."
        )
    return str(dialect.delimiter)


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(_LONGEST_CELL)
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    read = 0
    try:
        # Without `strict`, an unclosed quote would swallow the rows after it.
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            read += 1
            yield cells
    except csv.Error:
        raise InputError(
            f"Row {read + 1} has a quotation mark that is not closed at the end of its cell, or a "
            f"cell of more than {_LONGEST_CELL:,} characters. Inside quotes, write the mark twice."
        ) from None
