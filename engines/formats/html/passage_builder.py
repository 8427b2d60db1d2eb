"""The collection of a page's inline text, pictures and formulas into passages."""

import re
from dataclasses import replace

from domain.documents.content import BlockKind
from domain.text.exponents import ScriptLevel
from engines.formats.captions import CaptionMatcher
from engines.formats.html.boilerplate import Region, is_worth_keeping
from engines.formats.html.styles import Style
from engines.formats.plain_text import split_plain_text
from engines.formats.reading import (
    PARAGRAPH_GAP,
    EmbeddedPicture,
    Formula,
    Inline,
    Passage,
    Run,
    anchor_pictures_before,
    introduces_formula,
    split_at_formulas,
    typed_note_mark,
)
from engines.formats.visibility import BAR, Sight, black_out, count_words, is_blank_bar

_SPACE = re.compile(r"[ \t\n\r\f]+")
# How the USPTO's full-text pages mark the place of an equation or a chemical structure.
_FORMULA_PLACEHOLDER = re.compile(r"##(?:EQU|STR)\d+##")
_TITLE = re.compile(r"[^\W\d][^\n]{0,80}[^\W]")
_LINE_BREAK = Run("\n")
_LEAD_IN_INLINES = 12


class PassageBuilder:
    """A builder that collects a web page's text into passages, one paragraph at a time."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.label = ""
        """The list or paragraph number to put before the next passage."""
        self.caption_matcher = CaptionMatcher()
        self._pictures: list[EmbeddedPicture] = []
        """The pictures in the current paragraph."""
        self._unanchored: list[EmbeddedPicture] = []
        self._inlines: list[Inline] = []
        self._styles: list[Style] = []
        self._linked_chars = 0
        self._unlinked: list[str] = []
        """The current paragraph's text, with a tab in place of each link."""
        self._keeps_apart = False
        """Whether a space must come before the next word, as after a form's value."""
        self.margins: list[str] = []
        """The words outside links in each paragraph of a banner or a footer, whether or not it is kept."""
        self.hidden_words = 0
        self.plain_runs = 0
        """The number of stretches of text so far that are not bold."""

    def write(self, text: str, style: Style) -> None:
        """Add text to the current paragraph as it is seen: as it is, as a black bar, or not at all."""
        sight = style.paint.sight
        if sight is Sight.BLACKED_OUT and is_blank_bar(text.strip(" \t\r\n")):
            text = f" {BAR} "
        if sight is Sight.SEEN or not text.strip():
            self._write(text, style)
        elif sight is Sight.BLACKED_OUT:
            self._write(black_out(text), replace(style, level=ScriptLevel.BASELINE))
        else:
            # A link's hidden words are its label for screen readers.
            is_prose = style.region is Region.CONTENT and not style.in_link
            self.hidden_words += count_words(text) if is_prose else 0
            self._keeps_apart = True

    def write_value(self, text: str, style: Style) -> None:
        """Add the value of a form's control, apart from the words around it."""
        if text:
            self.write(f" {text}", style)
            self._keeps_apart = True

    def _write(self, text: str, style: Style) -> None:
        """Add text, collapsing white space unless it is preformatted."""
        if self._keeps_apart and text:
            text, self._keeps_apart = (
                " " * (text[0] not in ".,;:!?)]" and not text[0].isspace()) + text,
                False,
            )
        self._unlinked.append("\t" if style.in_link else _SPACE.sub(" ", text))
        if not style.preformatted:
            text = _SPACE.sub(" ", text)
            last = self._inlines[-1] if self._inlines else _LINE_BREAK
            if isinstance(last, Run) and last.text.endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text.strip():
            self._styles.append(style)
            self.plain_runs += not style.bold
            self._linked_chars += len(text) if style.in_link else 0
        for index, piece in enumerate(_FORMULA_PLACEHOLDER.split(text.replace("\xad", ""))):
            self._inlines += [Formula()] if index else []
            self._inlines += [Run(piece, style.level)] if piece else []

    def add_picture(self, picture: EmbeddedPicture) -> None:
        self._pictures.append(picture)

    def add_formula(self, formula: Formula, style: Style) -> None:
        self._inlines.append(formula)
        self._styles.append(style)

    def expects_formula(self) -> bool:
        """Tell whether the text so far ends with words that introduce a formula, such as "is given by"."""
        words = "".join(it.text if isinstance(it, Run) else "." for it in self._inlines[-_LEAD_IN_INLINES:])
        return introduces_formula(words if words.strip() or not self.passages else self.passages[-1].text)

    def end_line(self) -> None:
        """Add a line break for a `<br>`. A second in a row ends the paragraph, as older pages intend."""
        if self._inlines[-1:] == [_LINE_BREAK]:
            self.end_paragraph()
        else:
            self._inlines.append(_LINE_BREAK)
            self._unlinked.append("\n")

    def end_paragraph(self, kind: BlockKind = BlockKind.PARAGRAPH) -> None:
        pictures, self._pictures = self._pictures, []
        text, passages = self._take_paragraph(kind)
        self.caption_matcher.add_paragraph(text, pictures)
        if passages:
            self.passages += anchor_pictures_before(passages, self._unanchored)
            self._unanchored = []
        self._unanchored += pictures

    def _take_paragraph(self, kind: BlockKind) -> tuple[str, list[Passage]]:
        """Close the current paragraph, and return its text and its passages.

        Return ("", []) if the paragraph is empty or is not worth keeping.
        """
        inlines, styles, linked_chars = self._inlines, self._styles, self._linked_chars
        if any(it.region is not Region.CONTENT or it.in_margin for it in styles):
            self.margins.append("".join(self._unlinked))
        self._inlines, self._styles, self._linked_chars, self._unlinked = [], [], 0, []
        self._keeps_apart = False
        if not styles or not (passages := split_at_formulas(inlines, _passage_template(styles, kind))):
            return "", []
        text = " ".join(passage.text for passage in passages)
        is_data = _is_peripheral_table_data(styles, linked_chars, text)
        is_kept = is_data or any(it.heading == 1 or it.in_note for it in styles)
        region = Region.CONTENT if any(it.region is Region.CONTENT for it in styles) else Region.PERIPHERAL
        if is_kept or is_worth_keeping(text, linked_chars=linked_chars, region=region):
            return text, self._number_notes(self._apply_label(_refine_paragraph(passages, styles)))
        return "", []

    def _number_notes(self, passages: list[Passage]) -> list[Passage]:
        """Give a footnote's passages the number that it opens with, or that of the note before them."""
        if not passages or passages[0].kind is not BlockKind.FOOTNOTE:
            return passages
        note = typed_note_mark(passages[0].text) or (self.passages[-1].note if self.passages else None)
        return [replace(passage, note=note) for passage in passages]

    def _apply_label(self, passages: list[Passage]) -> list[Passage]:
        label, self.label = self.label, ""
        if not label or not passages or passages[0].text.startswith(label):
            return passages
        first, *rest = passages
        if first.kind is BlockKind.FORMULA:
            return [Passage(label.strip()), replace(first, gap=" "), *rest]
        return [replace(first, text=label + first.text), *rest]


def _is_peripheral_table_data(styles: list[Style], linked_chars: int, text: str) -> bool:
    return styles[0].in_cell and styles[0].region is Region.PERIPHERAL and linked_chars < len(text) / 2


def _passage_template(styles: list[Style], kind: BlockKind) -> Passage:
    if styles[0].in_note:
        return Passage("", BlockKind.FOOTNOTE)
    return Passage("", BlockKind.HEADING, styles[0].heading) if styles[0].heading else Passage("", kind)


def _refine_paragraph(passages: list[Passage], styles: list[Style]) -> list[Passage]:
    """Split preformatted text into its blocks, and make a short, bold, centred line a heading."""
    first = passages[0]
    if len(passages) > 1 or first.kind is not BlockKind.PARAGRAPH:
        return passages
    if all(it.preformatted for it in styles) and "\n" in first.text:
        blocks = split_plain_text(first.text)
        return [it if index else replace(it, gap=PARAGRAPH_GAP) for index, it in enumerate(blocks)]
    if all(it.bold and it.centred and not it.in_cell for it in styles) and _TITLE.fullmatch(first.text):
        return [replace(first, kind=BlockKind.HEADING, level=1)]
    return passages
