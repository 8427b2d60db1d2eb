"""Reads the pages that have pictures on them, a few at a time."""

from collections.abc import AsyncIterator

from pydantic import TypeAdapter

from domain.content import PageReading
from storage.models import Document, PageContent

_READING = TypeAdapter(PageReading)
_AT_ONCE = 50


async def readings_with_pictures(
    document: Document, numbers: range | None = None
) -> AsyncIterator[PageReading]:
    """In order, without their words."""
    numbers = numbers or range(1, (document.page_count or 0) + 1)
    for first in numbers[::_AT_ONCE]:
        end = min(first + _AT_ONCE, numbers.stop)
        rows = PageContent.filter(**document.as_owner(), number__gte=first, number__lt=end).order_by("number")
        for (content,) in await rows.values_list("content"):
            if content["pictures"]:
                yield _READING.validate_python(content)
