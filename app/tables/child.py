"""The subprocess that parses one file: it reads standard input and answers on standard output."""

import contextlib
import gc
import os
import resource
import signal
import sys

from app.tables.dataset import Dataset
from app.tables.limits import MAX_MEMORY_BYTES, MAX_SECONDS
from app.tables.options import ReadOptions
from app.tables.process import OUT_OF_MEMORY, send
from core.base import InputError


class _WithoutPandas:
    """Arrow imports pandas if it can, which nothing here needs and which slows the start."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def main() -> None:
    # Whatever a library prints must stay out of the answer.
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        _bound_resources()
        send(pipe, _outcome(ReadOptions.model_validate_json(os.environ["READ_OPTIONS"])))


def _bound_resources() -> None:
    signal.alarm(MAX_SECONDS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the cells.
    with contextlib.suppress(ValueError):  # The limit that was inherited is lower already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _outcome(options: ReadOptions) -> Dataset | str:
    sys.meta_path.insert(0, _WithoutPandas())
    gc.disable()  # Rows hold no cycles, so it would scan them in vain.
    from app.tables.parsing.formats import parse

    try:
        return parse(sys.stdin.buffer, options)
    except InputError as error:
        return str(error)
    except MemoryError:
        return OUT_OF_MEMORY
    except ImportError:
        raise
    except BaseException as error:  # Rust's panics are no `Exception`.
        # The library's own message may quote a cell.
        return (
            f"The file is damaged, cut short or protected by a password ({type(error).__name__}). "
            "Save it again, as CSV if possible."
        )


if __name__ == "__main__":
    main()
