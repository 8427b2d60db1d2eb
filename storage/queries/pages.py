"""Reads a document's pages, a few at a time."""

from collections.abc import AsyncIterator
from typing import Any

from pydantic import TypeAdapter

from domain.documents.content import PageReading
from storage.models import Document, PageContent

_READING = TypeAdapter(PageReading)
_AT_ONCE = 50


async def readings_with_pictures(
    document: Document, numbers: range | None = None
) -> AsyncIterator[PageReading]:
    """In order, without their words."""
    async for contents in _batches(document, numbers):
        for content in contents:
            if content["pictures"]:
                yield _READING.validate_python(content)


async def printed_lines(document: Document) -> AsyncIterator[str]:
    """Yield the lines of a few pages at a time as they were read, with those that the text leaves out."""
    async for contents in _batches(document):
        yield "\n".join(line["text"] for each in contents for line in (*each["margins"], *each["lines"]))


async def _batches(document: Document, numbers: range | None = None) -> AsyncIterator[list[dict[str, Any]]]:
    numbers = numbers or range(1, (document.page_count or 0) + 1)
    for first in numbers[::_AT_ONCE]:
        end = min(first + _AT_ONCE, numbers.stop)
        rows = PageContent.filter(**document.as_owner(), number__gte=first, number__lt=end).order_by("number")
        yield [content for (content,) in await rows.values_list("content")]
