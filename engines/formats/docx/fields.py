"""Word's fields, such as cross-references, each of which is an instruction that produces some text.

The file stores the resulting text of most fields. This module computes it for the few that have none stored.
"""

import re
from dataclasses import dataclass

from engines.formats.docx.elements import Element, attribute, child, is_on
from engines.formats.reading import Formula, Inline, Run
from engines.formats.symbol_fonts import decode_symbol_font

_SYMBOL_INSTRUCTION = re.compile(r'SYMBOL\s+(\d{1,4}|0x[\da-f]{1,4})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_MAX_INSTRUCTION_CHARS = 500


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    in_result: bool = False


class Fields:
    """A tracker of the fields that have begun but not ended, as a paragraph is read."""

    def __init__(self) -> None:
        self._open: list[_Field] = []
        self._autonumber = 0

    @property
    def in_instruction(self) -> bool:
        return not all(field.in_result for field in self._open)

    def add_instruction(self, text: str) -> None:
        if self._open and len(self._open[-1].instruction) < _MAX_INSTRUCTION_CHARS:
            self._open[-1].instruction += text

    def read_mark(self, mark: Element) -> Inline:
        """Process a `fldChar` element, which begins a field, starts its result or ends it.

        Return what Word shows at that point: usually nothing, but sometimes a check box or a computed result.
        """
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._open.append(_Field())
            return Run(_check_box_symbol(mark))
        if kind == "separate" and self._open:
            self._open[-1].in_result = True
        elif self._open and not (field := self._open.pop()).in_result and not self.in_instruction:
            return self.evaluate(field.instruction)
        return Run("")

    def end_paragraph(self) -> None:
        """Close any open fields, so that one with no end mark cannot hide the rest of the document."""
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


def _check_box_symbol(field_mark: Element) -> str:
    box = child(field_mark, "ffData", "checkBox")
    if box is None:
        return ""
    state = child(box, "checked")
    return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
