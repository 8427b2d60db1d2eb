"""Makes the cite of a span of text, such as 4:12-18 or ¶ [0045]. An uncertain number is never cited.

Start at `CiteMap`, in `cite_map`.

- `place`: the cite that it returns.
- `printed_pages`: cites by printed page, and by page and line.
- `margin_lines`: cites by page and line in a patent that has no column numbers.
- `spans`: look-ups that the others share.
"""

from domain.documents.citations.cite_map import CiteMap, NamedParts, NumberedLine, Paragraph, normalise_bates
from domain.documents.citations.place import Place
from domain.documents.citations.spans import overlapping_spans

__all__ = [
    "CiteMap",
    "NamedParts",
    "NumberedLine",
    "Paragraph",
    "Place",
    "normalise_bates",
    "overlapping_spans",
]
