"""Reads a document's pages, a few at a time."""

from collections.abc import AsyncIterator
from typing import Any

from pydantic import TypeAdapter

from domain.documents.content import PageReading
from storage.models import Document, PageContent

_READING = TypeAdapter(PageReading)
_PAGES_PER_BATCH = 50


async def readings_with_pictures(
    document: Document, numbers: range | None = None
) -> AsyncIterator[PageReading]:
    """Yield the readings of the pages that have pictures, in page order and without word positions."""
    async for contents in _content_batches(document, numbers):
        for content in contents:
            if content["pictures"]:
                yield _READING.validate_python(content)


async def reading_of_page(document: Document, number: int) -> PageReading:
    """Return the reading of one page, without word positions."""
    row = await PageContent.filter(**document.as_owner(), number=number).only("id", "content").get()
    return _READING.validate_python(row.content)


async def printed_lines(document: Document) -> AsyncIterator[str]:
    """Yield all the lines that were read, margins included, as one string for each batch of pages."""
    async for contents in _content_batches(document):
        yield "\n".join(line["text"] for each in contents for line in (*each["margins"], *each["lines"]))


async def _content_batches(
    document: Document, numbers: range | None = None
) -> AsyncIterator[list[dict[str, Any]]]:
    """Yield the stored content of the given pages, or of all pages, in batches."""
    numbers = numbers or range(1, (document.page_count or 0) + 1)
    for first in numbers[::_PAGES_PER_BATCH]:
        end = min(first + _PAGES_PER_BATCH, numbers.stop)
        rows = PageContent.filter(**document.as_owner(), number__gte=first, number__lt=end).order_by("number")
        yield [content for (content,) in await rows.values_list("content")]
