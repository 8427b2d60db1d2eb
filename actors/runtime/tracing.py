"""Tracing spans, which link a request to each step that follows from it.

A work row stores its parent span, so a trace continues across processes.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

current_span: ContextVar[str | None] = ContextVar("current_span", default=None)
"""The current tracing span, as a W3C `traceparent` header."""


class Tracer:
    """The default tracer, which records nothing. To export spans, override `record` and `close`."""

    @contextmanager
    def span(self, name: str, parent: str | None, **attributes: str | int) -> Iterator[None]:
        """Run the block in a new tracing span, which becomes `current_span`.

        Pass only ids and Leadline's own names as attributes, never a document's text.
        """
        with self.record(name, parent, attributes) as traceparent:
            token = current_span.set(traceparent)
            try:
                yield
            finally:
                current_span.reset(token)

    def record(
        self, name: str, parent: str | None, attributes: dict[str, str | int]
    ) -> AbstractContextManager[str | None]:
        """Return a context manager that records one span and yields its `traceparent`, or None."""
        return nullcontext()

    def close(self) -> None:
        """Export any spans that are still buffered."""
