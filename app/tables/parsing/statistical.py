"""The files of SAS, SPSS and Stata."""

from typing import Any, BinaryIO, Literal

import pyarrow as pa
import pyreadstat

from app.tables.dataset import Format
from app.tables.limits import check_shape
from app.tables.parsing.raw import RawColumn, RawTable, tidy, unique_names

Kind = Literal["sas7bdat", "xport", "sav", "dta"]

_FORMATS: dict[Kind, Format] = {"sas7bdat": "sas", "xport": "sas", "sav": "spss", "dta": "stata"}
_CELLS_A_PASS = 10_000_000


def read_statistical(file: BinaryIO, kind: Kind) -> RawTable:
    """Read the variables with their labels. Values declared as missing are missing."""

    def read(**settings: Any) -> tuple[Any, Any]:
        file.seek(0)
        result: tuple[Any, Any] = getattr(pyreadstat, f"read_{kind}")(
            file, output_format="dict", **settings
        )
        return result

    _, meta = read(metadataonly=True)
    variables: list[str] = meta.column_names
    check_shape(meta.number_rows or 0, len(variables))
    # Cells arrive as Python objects, so a large file is read some rows at a time.
    step = _CELLS_A_PASS // max(1, len(variables))
    chunks: dict[str, list[pa.Array]] = {variable: [] for variable in variables}
    total = 0
    while True:
        data, part = read(row_offset=total, row_limit=step)
        total += part.number_rows
        check_shape(total, len(variables))
        for variable in variables:
            single = meta.readstat_variable_types[variable] == "float"
            chunks[variable].append(pa.array(data.pop(variable), pa.float32() if single else None))
        if part.number_rows < step or total == meta.number_rows:
            break

    columns = [
        RawColumn(
            name,
            _joined(chunks[variable]),
            label=tidy(meta.column_names_to_labels.get(variable) or "") or None,
            value_labels={
                float(code): str(text)
                for code, text in meta.variable_value_labels.get(variable, {}).items()
                if not isinstance(code, str)
            },
        )
        for name, variable in zip(unique_names(variables), variables, strict=True)
    ]
    return RawTable(_FORMATS[kind], columns)


def _joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    # A chunk in which every value is missing has no type.
    known = next((chunk.type for chunk in chunks if chunk.type != pa.null()), pa.string())
    return pa.chunked_array([chunk.cast(known) for chunk in chunks])
