"""Loads a document as a source of evidence: its passages, its numbered parts and its figures' numerals."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from domain.documents.citations import overlapping_spans
from domain.documents.kinds import SectionKind
from domain.figures.states import ImageState
from domain.patents.numerals import Numeral, find_numerals, numeral_sort_key
from domain.patents.parts import NamedPart, is_letter, parent_numeral
from domain.patents.sections import SPECIFICATION
from domain.patents.support import FigureWithParts, PassageIndex, figures_showing, named_parts
from domain.text.spans import Span
from storage.models import Document, Image, PartList, Patent, Record, Sentence, Text

_UNCITABLE_STATES = (ImageState.IGNORED, ImageState.FAILED, ImageState.REPROCESSING)


@dataclass(frozen=True)
class Drawings:
    """A document's figures, the reference numerals in them, and the parts that those numerals name.

    The parts come from the text: "the valve 12" gives the part "valve" with the numeral 12.
    """

    parts: Mapping[str, NamedPart]
    images: Sequence[Image]
    numerals: Sequence[Sequence[Numeral]]
    """The reference numerals in each image, in the order of `images`."""

    @classmethod
    async def of(cls, document_id: UUID, generation: int) -> Self:
        """Load the figures and numbered parts of one revision of a document.

        Images that are ignored, failed or being reprocessed are left out. So is the cover figure, which only
        repeats a drawing sheet.
        """
        owner: dict[str, Any] = {"document_id": document_id, "generation": generation}
        parts = listed.parts if (listed := await PartList.get_or_none(**owner)) else {}
        images = await Image.filter(**owner, cover=False, state__not_in=_UNCITABLE_STATES).order_by(
            "position"
        )
        names = {key: part.name for key, part in parts.items()}
        return cls(
            parts, images, [find_numerals(each.read or (), names, each.discussion.wording) for each in images]
        )

    def showing(self, limitation: str, passages: Sequence[Span]) -> list[FigureWithParts]:
        """Return the figures that show the parts which a limitation names, best first.

        `passages` are those that support the limitation. They help to tell which parts it means.
        """
        return figures_showing(set(named_parts(limitation, self.parts, passages)), self.numerals)

    def undescribed(self) -> list[str]:
        """Return the numerals that appear in a figure but that the text never names."""
        found = {each.key: each.numeral for own in self.numerals for each in own if each.name is None}
        return [found[key] for key in sorted(found, key=numeral_sort_key)]

    def undrawn(self) -> list[str]:
        """Return the numerals that the text names but no figure shows. Return [] if there are no figures.

        Letters are left out, as is a single digit that is mentioned only once, since they may be no parts.
        """
        drawn = {key for own in self.numerals for each in own for key in (each.key, parent_numeral(each.key))}
        numerals = {key: part for key, part in self.parts.items() if not is_letter(key)}
        certain = (key for key, part in numerals.items() if len(key) > 1 or len(part.mentions) > 1)
        return (
            sorted((key for key in certain if key not in drawn), key=numeral_sort_key) if self.images else []
        )


@dataclass(frozen=True)
class Specification:
    """A document's text, candidate passages and drawings, ready to be searched for a limitation."""

    text: Text
    concordance: PassageIndex
    drawings: Drawings

    @classmethod
    async def of(cls, document_id: UUID, generation: int) -> Self:
        """Load the text, the candidate passages and the drawings of one revision of a document.

        For a patent, only the abstract and the description give passages: its claims and the rest of its
        front page are not evidence.
        """
        owner: dict[str, Any] = {"document_id": document_id, "generation": generation}
        text = await Text.get(**owner)
        patent = await Record.of(await Document.get(id=document_id), generation)
        sentences = await Sentence.filter(**owner).order_by("position").values_list("start", "end")
        spans = [Span(*each) for each in sentences]
        background = []
        if isinstance(patent, Patent):
            kept = [each for each in patent.sections if each.kind in (*SPECIFICATION, SectionKind.ABSTRACT)]
            spans = [span for span in spans if overlapping_spans(kept, *span)]
            background = [Span(each.start, each.end) for each in kept if each.kind is SectionKind.BACKGROUND]
        concordance = await asyncio.to_thread(PassageIndex, text.text, spans, background)
        return cls(text, concordance, await Drawings.of(document_id, generation))
