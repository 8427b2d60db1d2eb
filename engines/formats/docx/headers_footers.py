"""A Word document's headers, footers and watermarks, which are not in the document's text."""

from collections.abc import Iterator
from pathlib import Path

from engines.formats.docx.elements import Element, attribute, child, children, is_on, local_name
from engines.formats.docx.notes import sections_of
from engines.formats.docx.package import Package

_WHITE_SPACE_BY_TAG = {"p": "\n", "br": "\n", "tab": "\t", "ptab": "\t"}


def used_headers_and_footers(package: Package, main: str, body: Element) -> list[Element]:
    """Return the headers and footers that some section shows.

    A file keeps those for first and even pages after the options that show them are switched off.
    """
    relationships = package.relationships(main)
    settings = package.optional_xml(package.related_part(main, "settings"))
    inherited: dict[tuple[str, str], str | None] = {}
    used: list[str | None] = []
    for section in sections_of(body):
        for name in ("headerReference", "footerReference"):
            for reference in children(section, name):
                link = relationships.get(attribute(reference, "id") or "")
                kind = attribute(reference, "type") or ""
                inherited[name, kind if kind in ("first", "even") else "default"] = link and link.part
        options = {"first": child(section, "titlePg"), "even": child(settings, "evenAndOddHeaders")}
        used += (part for (_, kind), part in inherited.items() if kind not in options or is_on(options[kind]))
    return [root for root in map(package.optional_xml, dict.fromkeys(used)) if root is not None]


def header_footer_lines(path: Path) -> Iterator[str]:
    """Yield the words of each header, footer and watermark, whether or not it is used or can be seen."""
    with Package(path) as package:
        for relationship in package.relationships(package.main_part() or "").values():
            if relationship.kind not in ("header", "footer"):
                continue
            if (part := package.optional_xml(relationship.part)) is None:
                continue
            yield "".join(
                (each.text or "")
                if local_name(each) == "t"
                else _WHITE_SPACE_BY_TAG.get(local_name(each), "")
                for each in part.iter()
            )
            yield from (watermark.get("string", "") for watermark in part.iter("{*}textpath"))
