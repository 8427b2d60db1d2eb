"""Gathers a page's inline pieces into passages."""

import re
from dataclasses import replace

from domain.documents.content import BlockKind
from engines.formats.captions import Captioner
from engines.formats.html.furniture import Part, is_worth_keeping
from engines.formats.html.styles import Style
from engines.formats.plain import plain_passages
from engines.formats.reading import (
    PARAGRAPH_GAP,
    EmbeddedPicture,
    Formula,
    Inline,
    Passage,
    Run,
    after_pictures,
    introduces_formula,
    passages_of,
)

_SPACE = re.compile(r"[ \t\n\r\f]+")
# How the USPTO's full-text pages mark the place of an equation or a chemical structure.
_PLACEHOLDER = re.compile(r"##(?:EQU|STR)\d+##")
_TITLE = re.compile(r"[^\W\d][^\n]{0,80}[^\W]")
_BREAK = Run("\n")


class Draft:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.label = ""
        """A list's number or a paragraph's, for the next words that come."""
        self.captioner = Captioner()
        self._pictures: list[EmbeddedPicture] = []
        """Those of the paragraph in hand."""
        self._unanchored: list[EmbeddedPicture] = []
        self._inlines: list[Inline] = []
        self._styles: list[Style] = []
        self._linked = 0

    def write(self, text: str, style: Style) -> None:
        if not style.preformatted:
            text = _SPACE.sub(" ", text)
            last = self._inlines[-1] if self._inlines else _BREAK
            if isinstance(last, Run) and last.text.endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text.strip():
            self._styles.append(style)
            self._linked += len(text) if style.in_link else 0
        for index, piece in enumerate(_PLACEHOLDER.split(text.replace("\xad", ""))):
            self._inlines += [Formula()] if index else []
            self._inlines += [Run(piece, style.level)] if piece else []

    def picture(self, picture: EmbeddedPicture) -> None:
        self._pictures.append(picture)

    def formula(self, formula: Formula, style: Style) -> None:
        self._inlines.append(formula)
        self._styles.append(style)

    def expects_formula(self) -> bool:
        words = "".join(it.text if isinstance(it, Run) else "." for it in self._inlines[-12:])
        return introduces_formula(words if words.strip() or not self.passages else self.passages[-1].text)

    def end_line(self) -> None:
        """Older pages part their paragraphs with two line breaks."""
        if self._inlines[-1:] == [_BREAK]:
            self.end_paragraph()
        else:
            self._inlines.append(_BREAK)

    def end_paragraph(self, kind: BlockKind = BlockKind.PARAGRAPH) -> None:
        pictures, self._pictures = self._pictures, []
        text, passages = self._take(kind)
        self.captioner.follow(text, pictures)
        if passages:
            self.passages += after_pictures(passages, self._unanchored)
            self._unanchored = []
        self._unanchored += pictures

    def _take(self, kind: BlockKind) -> tuple[str, list[Passage]]:
        """The paragraph in hand, whole and in passages, if it is worth keeping."""
        inlines, styles, linked = self._inlines, self._styles, self._linked
        self._inlines, self._styles, self._linked = [], [], 0
        if not styles or not (passages := passages_of(inlines, _pattern(styles, kind))):
            return "", []
        text = " ".join(passage.text for passage in passages)
        is_kept = any(it.heading == 1 or it.in_note for it in styles) or _is_data(styles, linked, text)
        part = Part.CONTENT if any(it.part is Part.CONTENT for it in styles) else Part.EDGE
        if is_kept or is_worth_keeping(text, linked=linked, part=part):
            return text, self._labelled(_refined(passages, styles))
        return "", []

    def _labelled(self, passages: list[Passage]) -> list[Passage]:
        label, self.label = self.label, ""
        if not label or not passages or passages[0].text.startswith(label):
            return passages
        first, *rest = passages
        if first.kind is BlockKind.FORMULA:
            return [Passage(label.strip()), replace(first, gap=" "), *rest]
        return [replace(first, text=label + first.text), *rest]


def _is_data(styles: list[Style], linked: int, text: str) -> bool:
    return styles[0].in_cell and styles[0].part is Part.EDGE and linked < len(text) / 2


def _pattern(styles: list[Style], kind: BlockKind) -> Passage:
    if styles[0].in_note:
        return Passage("", BlockKind.FOOTNOTE)
    return Passage("", BlockKind.HEADING, styles[0].heading) if styles[0].heading else Passage("", kind)


def _refined(passages: list[Passage], styles: list[Style]) -> list[Passage]:
    first = passages[0]
    if len(passages) > 1 or first.kind is not BlockKind.PARAGRAPH:
        return passages
    if all(it.preformatted for it in styles) and "\n" in first.text:
        blocks = plain_passages(first.text)
        return [it if index else replace(it, gap=PARAGRAPH_GAP) for index, it in enumerate(blocks)]
    if all(it.bold and it.centred and not it.in_cell for it in styles) and _TITLE.fullmatch(first.text):
        return [replace(first, kind=BlockKind.HEADING, level=1)]
    return passages
