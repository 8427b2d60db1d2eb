"""Writes a document's words as plain text, with their doubts and a certificate's changes beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.documents.citations.doubts import DOUBT_MARK, DoubtedWord, mark_offsets

CERTIFICATE = "Certificate of correction"


class CertificateNote(NamedTuple):
    """A change that a certificate of correction makes to the printed words from `start` to `end`."""

    start: int
    end: int
    before: str
    after: str
    is_checked: bool

    def __str__(self) -> str:
        before, after = (" ".join(each.split()) for each in (self.before, self.after))
        source = CERTIFICATE if self.is_checked else f"{CERTIFICATE}, not yet checked"
        if not before:
            return f"{source}: insert “{after}”"
        return f"{source}: “{before}” should read “{after}”" if after else f"{source}: delete “{before}”"


@dataclass(frozen=True, slots=True)
class TextMarks:
    """What must be shown beside the words of one text, wherever they are quoted."""

    doubts: Sequence[DoubtedWord] = ()
    notes: Sequence[CertificateNote] = ()

    def notes_in(self, start: int, end: int) -> list[CertificateNote]:
        """Return the changes that a certificate makes in a span."""
        return [note for note in self.notes if touches(note.start, note.end, start, end)]

    def insertions(self, text: str, start: int = 0) -> list[tuple[int, str]]:
        """Return each mark with its offset in `text`, the part of the document that begins at `start`."""
        found = [(at, DOUBT_MARK) for at in mark_offsets(text, self.doubts, start)]
        notes = self.notes_in(start, start + len(text))
        found += [(min(note.end - start, len(text)), f" [{note}]") for note in notes]
        return sorted(found, key=lambda each: each[0])

    def apply(self, text: str, start: int = 0) -> str:
        """Return the part of the document that begins at `start`, with its marks."""
        pieces, done = [], 0
        for at, mark in self.insertions(text, start):
            pieces += [text[done:at], mark]
            done = at
        return "".join([*pieces, text[done:]])


def touches(first: int, past: int, start: int, end: int) -> bool:
    """Return whether a correction of `first` to `past` is in a span. An insertion counts at its ends too."""
    return start <= first <= end if first == past else first < end and start < past
