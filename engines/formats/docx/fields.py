"""Word's fields, such as cross-references, each of which is an instruction that produces some text.

The file stores the resulting text of most fields. This module computes it for the few that have none stored,
which include the check boxes and drop-downs of forms.
"""

import re
from dataclasses import dataclass
from itertools import islice

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.formats.docx.elements import (
    Element,
    attribute,
    child,
    children,
    find_outermost,
    is_on,
    local_name,
    parse_int,
    value,
)
from engines.formats.reading import Formula, Inline, Run
from engines.formats.symbol_fonts import decode_symbol_font

_SYMBOL_INSTRUCTION = re.compile(r'SYMBOL\s+(\d{1,4}|0x[\da-f]{1,4})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_MAX_INSTRUCTION_CHARS = 500
_MAX_INSTRUCTION_PARAGRAPHS = 20


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    in_result: bool = False
    is_shown: bool = False
    """Whether a form field's value has been given already, so that any stored result would repeat it."""
    default: str = ""
    """The text that a form's text field shows if it stores no result."""


class Fields:
    """A tracker of the fields that have begun but not ended, as a paragraph is read."""

    def __init__(self) -> None:
        self._open: list[_Field] = []
        self._autonumber = 0

    @property
    def in_instruction(self) -> bool:
        """Whether text at this point belongs to a field's workings, and is not shown."""
        return not all(field.in_result and not field.is_shown for field in self._open)

    def add_instruction(self, text: str) -> None:
        if self._open and len(self._open[-1].instruction) < _MAX_INSTRUCTION_CHARS:
            self._open[-1].instruction += text

    def note_result(self) -> None:
        """Note that the open field has a stored result, even a blank one."""
        if self._open:
            self._open[-1].default = ""

    def read_mark(self, mark: Element) -> Inline:
        """Process a `fldChar` element, which begins a field, starts its result or ends it.

        Return what Word shows at that point: usually nothing, but sometimes a check box or a computed result.
        """
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            is_nested, form = self.in_instruction, child(mark, "ffData")
            shown = _chosen_value(form)
            self._open.append(_Field(is_shown=bool(shown), default=value(form, "textInput", "default") or ""))
            return Run("" if is_nested else shown)
        if not self._open:
            return Run("")
        if kind == "separate":
            self._open[-1].in_result = True
            return Run("")
        field = self._open.pop()
        if self.in_instruction:
            return Run("")
        return Run(field.default) if field.in_result or field.default else self.evaluate(field.instruction)

    def end_paragraph(self, paragraph: Element) -> None:
        """Close any open fields, so that one with no end mark cannot hide the rest of the document.

        An instruction that ends a few paragraphs later stays open, as the branches of an IF field may.
        """
        if not (self.in_instruction and _ends_soon(paragraph, len(self._open))):
            self._open = []

    def evaluate(self, instruction: str) -> Inline:
        """Return what Word shows for a field that stores no result, such as SYMBOL or AUTONUM.

        A list number that cannot be computed becomes U+FFFD, and an unknown field gives no text.
        """
        instruction = instruction.strip()[:_MAX_INSTRUCTION_CHARS]
        name = instruction.partition(" ")[0].upper()
        if name == "EQ":
            return Formula()
        if name == "AUTONUM":
            self._autonumber += 1
            return Run(f"{self._autonumber}.")
        if symbol := _SYMBOL_INSTRUCTION.match(instruction):
            code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            return Run(decode_symbol_font(chr(code), symbol[2]))
        # These numbers depend on lists that only Word keeps count of. They must not vanish unmarked.
        return Run("\ufffd" if name in ("LISTNUM", "AUTONUMLGL", "AUTONUMOUT") else "")


def _ends_soon(paragraph: Element, depth: int) -> bool:
    """Tell whether the `depth` fields that are open after a paragraph all end within the next few."""
    for block in islice(paragraph.itersiblings(), _MAX_INSTRUCTION_PARAGRAPHS):
        if local_name(block) == "tbl":
            break
        for mark in find_outermost(block, ("fldChar",)):
            depth += {"begin": 1, "end": -1}.get(attribute(mark, "fldCharType") or "", 0)
            if not depth:
                return True
    return False


def _chosen_value(form: Element | None) -> str:
    """Return a check box as ☐ or ☒, or a drop-down's chosen entry. Any other field gives ""."""
    if (box := child(form, "checkBox")) is not None:
        state = child(box, "checked")
        return TICKED_BOX if is_on(child(box, "default") if state is None else state) else EMPTY_BOX
    choices = child(form, "ddList")
    entries = [value(entry) or "" for entry in children(choices, "listEntry")]
    index = parse_int(value(choices, "result") or value(choices, "default"), 0)
    if 0 <= index < len(entries):
        return entries[index]
    return "\ufffd" if entries else ""
