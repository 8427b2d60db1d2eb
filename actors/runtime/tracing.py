"""Spans, from a mutation through each step that follows from it. The work table carries their parents."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

current_span: ContextVar[str | None] = ContextVar("current_span", default=None)
"""As a W3C `traceparent`."""


class Tracer:
    """This one records nothing."""

    @contextmanager
    def span(self, name: str, parent: str | None, **attributes: str | int) -> Iterator[None]:
        """Attributes are ids and names of our own, never a document's words."""
        with self.record(name, parent, attributes) as own:
            token = current_span.set(own)
            try:
                yield
            finally:
                current_span.reset(token)

    def record(
        self, name: str, parent: str | None, attributes: dict[str, str | int]
    ) -> AbstractContextManager[str | None]:
        return nullcontext()

    def close(self) -> None:
        """Sends what is left."""
