"""Formats a document's name for a cite."""

from datetime import date
from typing import NamedTuple

from domain.documents.citations import Place
from domain.text.dates import format_cite_date


class SourceName(NamedTuple):
    """The short name, exhibit number and date by which a document is cited."""

    short_name: str
    exhibit: str | None = None
    dated: date | None = None

    def named(self, *, with_date: bool = False) -> str:
        """Return the name as a brief gives it, such as "Ex. 1003 (Guttag '024, Jan. 5, 1988)"."""
        day = format_cite_date(self.dated) if self.dated and with_date else None
        if self.exhibit is None:
            return f"{self.short_name} ({day})" if day else self.short_name
        exhibit = self.exhibit if self.exhibit.lower().startswith("ex") else f"Ex. {self.exhibit}"
        return f"{exhibit} ({', '.join(filter(None, (self.short_name, day)))})"

    def cite(self, place: Place, *, with_date: bool = False) -> str:
        """Return a full cite: the document's name, the place in it, and any Bates number or headings."""
        bates = f" ({place.bates})" if place.bates and place.bates not in place.label else ""
        headings = f" ({place.headings})" if place.headings else ""
        return f"{self.named(with_date=with_date)}, {place.pinpoint}{bates}{headings}"
