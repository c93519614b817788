"""Structured logs that hold no data: an exception is logged by its type and place alone."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


def configure_logs(level: str) -> None:
    """Send every log, the libraries' too, to standard error: as JSON unless it is a terminal."""
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _exception_without_text,
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
        cache_logger_on_first_use=True,
    )
    renderer: Processor = (
        structlog.dev.ConsoleRenderer()
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared)
    )
    # Below WARNING, libraries quote what passes through them.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("app", "worker"):
        logging.getLogger(package).setLevel(logging.DEBUG)


def describe_exception(error: BaseException) -> str:
    """The type and the stack. The message is left out, since it may quote a patient's value."""
    frames = traceback.extract_tb(error.__traceback__)
    places = (f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    return "\n".join([type(error).__qualname__, *places])


def _exception_without_text(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    if info := event.pop("exc_info", None):
        error = info[1] if isinstance(info, tuple) else sys.exception()
        if error is not None:
            event["exception"] = describe_exception(error)
    return event
