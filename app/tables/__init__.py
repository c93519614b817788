"""From a user's file to the table that a job analyses.

`read_dataset` parses a file once, in a bounded subprocess. `select` then applies a request to
the result. The parsers are imported only in that subprocess.
"""

from app.tables.dataset import Dataset, Summary
from app.tables.limits import MAX_FILE_BYTES
from app.tables.options import Condition, ReadOptions, Selection
from app.tables.process import read_dataset
from app.tables.selection import RepeatedSubjectError, select, stored_names, subject_codes

__all__ = [
    "MAX_FILE_BYTES",
    "Condition",
    "Dataset",
    "ReadOptions",
    "RepeatedSubjectError",
    "Selection",
    "Summary",
    "read_dataset",
    "select",
    "stored_names",
    "subject_codes",
]
