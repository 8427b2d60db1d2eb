"""Reads a Word document's headers, footers and watermarks, which are no part of its text."""

from collections.abc import Iterator
from pathlib import Path

from domain.errors import BadInput
from engines.formats.docx.elements import name_of
from engines.formats.docx.package import Package

_BREAKS = {"p": "\n", "br": "\n", "tab": "\t", "ptab": "\t"}


def furniture_lines(path: Path) -> Iterator[str]:
    """Yield the words of each header and footer, and of each watermark in them."""
    with Package(path) as package:
        for link in package.links(package.main_part() or "").values():
            if link.kind not in ("header", "footer") or link.part is None:
                continue
            try:
                part = package.xml(link.part)
            except BadInput:  # A damaged header shows nothing, and the body can be read without it.
                continue
            yield "".join(
                (each.text or "") if name_of(each) == "t" else _BREAKS.get(name_of(each), "")
                for each in part.iter()
            )
            yield from (watermark.get("string", "") for watermark in part.iter("{*}textpath"))
