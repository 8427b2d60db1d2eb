"""Sends the logs of Leadline and its libraries to standard error, each line with the current trace id."""

import logging
import sys

import structlog
from structlog.typing import Processor

from api.settings import Settings


class _StderrHandler(logging.Handler):
    """A handler that looks up `sys.stderr` for each line, because a progress bar replaces that stream."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(self.format(record) + "\n")


def configure(settings: Settings) -> None:
    """Set up structlog and the standard `logging` module with the level and format in the settings."""
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    # Use plain tracebacks: Rich's print local variables, which may hold a document's text.
    render: list[Processor] = (
        [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
        if settings.log_format == "json"
        else [structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)]
    )
    formatter = structlog.stdlib.ProcessorFormatter
    handler = _StderrHandler()
    handler.setFormatter(
        formatter(foreign_pre_chain=shared, processors=[formatter.remove_processors_meta, *render])
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Only our own loggers go below WARNING: Tortoise's debug log would contain every row.
    for package in ("actors", "api", "graphql_schema", "storage"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *shared, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
