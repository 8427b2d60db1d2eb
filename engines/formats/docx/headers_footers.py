"""The reader of a Word document's headers, footers and watermarks, which are not in the document's text."""

from collections.abc import Iterator
from pathlib import Path

from domain.errors import BadInput
from engines.formats.docx.elements import local_name
from engines.formats.docx.package import Package

_WHITE_SPACE_BY_TAG = {"p": "\n", "br": "\n", "tab": "\t", "ptab": "\t"}


def header_footer_lines(path: Path) -> Iterator[str]:
    """Yield the words of each header and footer, and of each watermark in them."""
    with Package(path) as package:
        for relationship in package.relationships(package.main_part() or "").values():
            if relationship.kind not in ("header", "footer") or relationship.part is None:
                continue
            try:
                part = package.read_xml(relationship.part)
            except BadInput:  # A damaged header shows nothing, and the body can be read without it.
                continue
            yield "".join(
                (each.text or "")
                if local_name(each) == "t"
                else _WHITE_SPACE_BY_TAG.get(local_name(each), "")
                for each in part.iter()
            )
            yield from (watermark.get("string", "") for watermark in part.iter("{*}textpath"))
