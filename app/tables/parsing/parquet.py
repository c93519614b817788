"""Parquet files."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from app.tables.limits import check_expansion, check_shape
from app.tables.parsing.raw import RawColumn, RawTable, unique_names


def read_parquet(file: BinaryIO) -> RawTable:
    """Read every column, after checking the sizes that the file declares."""
    parquet = pq.ParquetFile(file)
    declared = parquet.metadata
    check_shape(declared.num_rows, declared.num_columns)
    check_expansion(
        sum(declared.row_group(group).total_byte_size for group in range(declared.num_row_groups))
    )
    table = parquet.read(use_threads=False)
    columns = zip(unique_names(table.column_names), table.columns, strict=True)
    return RawTable("parquet", [RawColumn(name, _readable(cells)) for name, cells in columns])


def _readable(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type) or pa.types.is_duration(cells.type):
        return None
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        return cells.cast(pa.timestamp(cells.type.unit))
    if "binary" in str(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return None
    return cells
