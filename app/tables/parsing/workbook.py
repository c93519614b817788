"""Spreadsheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.tables.limits import check_shape
from app.tables.names import fold, quoted
from app.tables.options import ReadOptions
from app.tables.parsing.grid import read_grid
from app.tables.parsing.raw import RawTable
from core.base import InputError

_TALLEST_COVER_SHEET = 50


def read_workbook(file: BinaryIO, options: ReadOptions) -> RawTable:
    """Read the named sheet, or else the only one that holds a table."""
    with CalamineWorkbook.from_filelike(file) as workbook:
        sheet = _sheet(workbook, options.sheet)
        check_shape(sheet.height, sheet.width)
        columns, notices = read_grid(_rows(sheet), options)
        if len(workbook.sheet_names) > 1:
            notices.insert(0, f"Sheet {sheet.name!r} was read. Set `sheet` to read another.")
    return RawTable("excel", columns, notices)


def _sheet(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    load = partial(workbook.get_sheet_by_name, load_merged_cells=True)
    if wanted is not None:
        for sheet in sheets:
            if fold(sheet.name) == fold(wanted):
                return load(sheet.name)
        listed = quoted(sheet.name for sheet in sheets)
        raise InputError(f"There is no sheet named {wanted!r}. The sheets are {listed}.")
    visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in map(load, visible) if sheet.height]
    if not filled:
        raise InputError("The workbook has no visible sheet with cells in it.")
    tables = [sheet for sheet in filled if sheet.height > _TALLEST_COVER_SHEET]
    if len(tables) > 1:
        listed = quoted(sheet.name for sheet in tables)
        raise InputError(f"Several sheets hold tables: {listed}. Set `sheet` to one of them.")
    return max(filled, key=lambda sheet: sheet.height)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """A cell merged down several rows, such as a patient's over their visits, is in each."""
    _, margin = sheet.start or (0, 0)
    continued = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if margin <= left < margin + sheet.width:
            for number in range(top + 1, min(bottom, sheet.total_height) + 1):
                continued[number].append(left - margin)
    above = [""] * sheet.width
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        cells = list(map(_text, row))
        if any(cells):
            for place in continued.get(number, ()):
                cells[place] = above[place]
            above = cells
        yield cells


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # An error such as #DIV/0! is stray text.
    if cell.is_integer():
        return f"{cell:.0f}"
    # A stored number is never ambiguous, so it must not look like 1.234.
    text = repr(cell)
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
