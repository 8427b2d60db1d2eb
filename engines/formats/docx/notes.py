"""The marks of footnotes and endnotes, which Word numbers as it meets them."""

from collections import Counter

from engines.formats.docx.elements import Element, attribute, child, integer, name_of, value
from engines.formats.numerals import spell

_USUAL_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Notes:
    def __init__(self, body: Element) -> None:
        self.marks: dict[str, dict[str | None, str]] = {kind: {} for kind in _USUAL_FORMATS}
        """For each kind, the notes referred to so far, by id."""
        self._sections = (it for it in body.iter("{*}sectPr") if not _is_former(it))
        self._section = next(self._sections, None)
        self._counts: Counter[str] = Counter()

    def refer(self, reference: Element) -> str:
        """Counts a reference, and gives its mark. A mark of the author's own is in the text already."""
        kind = name_of(reference).removesuffix("Reference")
        mark = ""
        if attribute(reference, "customMarkFollows") not in ("1", "true", "on"):
            settings = child(self._section, f"{kind}Pr")
            number = integer(value(settings, "numStart"), 1) + self._counts[kind]
            mark = spell(number, value(settings, "numFmt") or _USUAL_FORMATS[kind])
            self._counts[kind] += 1
        self.marks[kind][attribute(reference, "id")] = mark
        return mark

    def end_section(self) -> None:
        self._section = next(self._sections, None)
        for kind in _USUAL_FORMATS:
            if value(self._section, f"{kind}Pr", "numRestart") == "eachSect":
                self._counts[kind] = 0


def _is_former(section: Element) -> bool:
    return next(section.iterancestors("{*}sectPrChange"), None) is not None
