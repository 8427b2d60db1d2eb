"""The text of Word's runs (stretches with one formatting), and their collection into a paragraph."""

from dataclasses import dataclass, field

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from domain.text.exponents import ScriptLevel
from engines.formats.docx.elements import Element, attribute, children, local_name, parse_int, value
from engines.formats.reading import EmbeddedPicture, Inline, Run
from engines.formats.symbol_fonts import decode_symbol_font

_MAX_SHIFTED_CHARS = 5
_MIN_RAISE_HALF_POINTS = 5
_MIN_DROP_HALF_POINTS = 4
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The codes that forms use for boxes, in each dingbat font.
_BOXES = {
    "wingdings": dict.fromkeys(b"op\xa8", EMPTY_BOX) | dict.fromkeys(b"x\xfd\xfe", TICKED_BOX),
    "wingdings 2": dict.fromkeys(b"*\xa3", EMPTY_BOX) | dict.fromkeys(b"QRST", TICKED_BOX),
    "webdings": dict.fromkeys(b"c", EMPTY_BOX),
}


@dataclass(slots=True)
class OpenParagraph:
    """The content of the paragraph that is being read."""

    style: str | None = None
    heading: int | None = None
    runs: list[Inline] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)
    drawn_texts: list[str] = field(default_factory=list)
    """The words of its WordArt and SmartArt."""
    _gap: str | None = None

    def leave_gap(self, *, takes_room: bool = False) -> None:
        """Note that words are left out here. If they take room on the page, those around them stay apart."""
        self._gap = " " if takes_room else self._gap or ""

    def add(self, run: Run) -> Run:
        """Add a run, with one space at most where words were left out, and return it as it was added."""
        if self._gap is not None and run.text and self.runs:
            before = self.runs[-1]
            if isinstance(before, Run) and before.text[-1:].isspace():
                run = run._replace(text=run.text.lstrip(" "))
            elif run.text[0].isalnum():
                run = run._replace(text=self._gap + run.text)
        if run.text:
            self.runs.append(run)
            self._gap = None
        return run


def level_of(run: Element, properties: dict[str, Element]) -> ScriptLevel:
    alignment = value(properties.get("vertAlign"))
    # An exponent can also be shifted by hand. A slight shift, or a shift of a long run, is only layout.
    shift = parse_int(value(properties.get("position")), 0)
    if shift and sum(len(text.text or "") for text in children(run, "t")) > _MAX_SHIFTED_CHARS:
        shift = 0
    if alignment == "superscript" or shift >= _MIN_RAISE_HALF_POINTS:
        return ScriptLevel.RAISED
    return (
        ScriptLevel.LOWERED
        if alignment == "subscript" or shift <= -_MIN_DROP_HALF_POINTS
        else ScriptLevel.BASELINE
    )


def characters_of(element: Element, font: str | None) -> str:
    """Return the text that one child element of a run shows: its words, a symbol, a tab or a line break."""
    name = local_name(element)
    if name == "t":
        return decode_font(element.text or "", font).replace("\xad", "")
    if name in ("sym", "symEx"):
        try:
            code = int((attribute(element, "char") or "")[: 4 if name == "sym" else 6], 16)
            return decode_font(chr(code), attribute(element, "font"))
        except ValueError:
            return "\ufffd"
    return _CHARACTERS.get(name, "")


def decode_font(text: str, font: str | None) -> str:
    """Return the characters that text in a font appears as, with a dingbat font's boxes as ☐ and ☒."""
    if boxes := _BOXES.get((font or "").lower()):
        # Word also stores a dingbat in the private use area, from U+F000.
        text = text.translate(boxes | {0xF000 + code: box for code, box in boxes.items()})
    return decode_symbol_font(text, font)
