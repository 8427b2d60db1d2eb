"""Word's fields. Most store what they show; the few that do not are worked out here."""

import re
from dataclasses import dataclass

from engines.formats.docx.elements import Element, attribute, child, is_on
from engines.formats.reading import Formula, Inline, Run
from engines.formats.symbols import in_font

_SYMBOL = re.compile(r'SYMBOL\s+(\d{1,4}|0x[\da-f]{1,4})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_LONGEST_INSTRUCTION = 500


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    showing: bool = False


class Fields:
    def __init__(self) -> None:
        self._open: list[_Field] = []
        self._autonumber = 0

    @property
    def in_instruction(self) -> bool:
        return not all(field.showing for field in self._open)

    def instruct(self, text: str) -> None:
        if self._open and len(self._open[-1].instruction) < _LONGEST_INSTRUCTION:
            self._open[-1].instruction += text

    def follow(self, mark: Element) -> Inline:
        """Takes a field's next mark, and gives what Word shows there."""
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._open.append(_Field())
            return Run(_check_box(mark))
        if kind == "separate" and self._open:
            self._open[-1].showing = True
        elif self._open and not (field := self._open.pop()).showing and not self.in_instruction:
            return self.worked_out(field.instruction)
        return Run("")

    def end_paragraph(self) -> None:
        """A field that is never closed must not swallow the rest."""
        self._open = []

    def worked_out(self, instruction: str) -> Inline:
        instruction = instruction.strip()[:_LONGEST_INSTRUCTION]
        name = instruction.partition(" ")[0].upper()
        if name == "EQ":
            return Formula()
        if name == "AUTONUM":
            self._autonumber += 1
            return Run(f"{self._autonumber}.")
        if symbol := _SYMBOL.match(instruction):
            code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            return Run(in_font(chr(code), symbol[2]))
        # These numbers depend on lists that only Word keeps count of. They must not vanish unmarked.
        return Run("\ufffd" if name in ("LISTNUM", "AUTONUMLGL", "AUTONUMOUT") else "")


def _check_box(field_mark: Element) -> str:
    box = child(field_mark, "ffData", "checkBox")
    if box is None:
        return ""
    state = child(box, "checked")
    return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
