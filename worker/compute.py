"""The engine process: it runs analyses for its parent, and uses neither database nor broker."""

import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

PROGRESS_SECONDS = 0.1


def main() -> None:
    # A signal to the whole group is the parent's to act on: it hands the task back first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        _serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        os._exit(0)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _serve(parent: Connection) -> None:
    # These take seconds, so they come after the signals are dealt with.
    from pydantic import TypeAdapter

    from core.base import InputError
    from core.jobs import Spec, combine, run_task
    from worker.logs import describe_exception
    from worker.messages import Combine, Done, Failed, RunTask

    specs: TypeAdapter[Spec] = TypeAdapter(Spec)
    reported_at = 0.0

    def report(share: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > PROGRESS_SECONDS:
            reported_at = time.monotonic()
            parent.send(float(share))

    # From here on this process has patients' values, and a library's warning may quote one.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    parent.send("ready")
    job = None
    while True:
        request = parent.recv()
        try:
            if isinstance(request, RunTask) and request.job is not None:
                job = specs.validate_json(request.job[0]), request.job[1]
            if isinstance(request, RunTask) and job is not None:
                parent.send(Done(run_task(*job, request.index, report)))
            elif isinstance(request, Combine) and job is not None:
                result = combine(*job, request.parts)
                parent.send(Done(result.model_dump_json(), getattr(result, "verdict", None)))
            else:
                job = None
        except InputError as error:
            parent.send(Failed("invalid_input", str(error)))
        except Exception as error:
            parent.send(Failed("internal_error", describe_exception(error)))


if __name__ == "__main__":
    main()
