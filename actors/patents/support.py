"""A document as the source of evidence: its passages, its parts, and the numerals in its figures."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from domain.documents.citations import touched
from domain.documents.kinds import SectionKind
from domain.figures.states import ImageState
from domain.patents.numerals import Numeral, in_order, numerals_in
from domain.patents.parts import Part, whole_of
from domain.patents.sections import SPECIFICATION
from domain.patents.support import Concordance, Showing, figures_showing, named_parts
from domain.text.spans import Span
from storage.models import Document, Image, PartList, Patent, Record, Sentence, Text

_NO_EVIDENCE = (ImageState.IGNORED, ImageState.FAILED, ImageState.REPROCESSING)


@dataclass(frozen=True)
class Drawings:
    parts: Mapping[str, Part]
    images: Sequence[Image]
    numerals: Sequence[Sequence[Numeral]]
    """Of each image."""

    @classmethod
    async def of(cls, document_id: UUID, generation: int) -> Self:
        """A cover only repeats a sheet."""
        owner: dict[str, Any] = {"document_id": document_id, "generation": generation}
        parts = listed.parts if (listed := await PartList.get_or_none(**owner)) else {}
        images = await Image.filter(**owner, cover=False, state__not_in=_NO_EVIDENCE).order_by("position")
        names = {key: part.name for key, part in parts.items()}
        return cls(parts, images, [numerals_in(each.read or (), names) for each in images])

    def showing(self, limitation: str, passages: Sequence[Span]) -> list[Showing]:
        return figures_showing(set(named_parts(limitation, self.parts, passages)), self.numerals)

    def undescribed(self) -> list[str]:
        found = {each.key: each.numeral for own in self.numerals for each in own if each.name is None}
        return [found[key] for key in sorted(found, key=in_order)]

    def undrawn(self) -> list[str]:
        """One mention of a single digit may be any number. Without figures, nothing is missing from them."""
        drawn = {key for own in self.numerals for each in own for key in (each.key, whole_of(each.key))}
        sure = (key for key, part in self.parts.items() if len(key) > 1 or len(part.mentions) > 1)
        return sorted((key for key in sure if key not in drawn), key=in_order) if self.images else []


@dataclass(frozen=True)
class Specification:
    text: Text
    concordance: Concordance
    drawings: Drawings

    @classmethod
    async def of(cls, document_id: UUID, generation: int) -> Self:
        """Of a patent, only what describes the invention: its claims and its front page support nothing."""
        owner: dict[str, Any] = {"document_id": document_id, "generation": generation}
        text, patent = (
            await Text.get(**owner),
            await Record.of(await Document.get(id=document_id), generation),
        )
        sentences = await Sentence.filter(**owner).order_by("position").values_list("start", "end")
        spans = [Span(*each) for each in sentences]
        background = []
        if isinstance(patent, Patent):
            kept = [each for each in patent.sections if each.kind in (*SPECIFICATION, SectionKind.ABSTRACT)]
            spans = [span for span in spans if touched(kept, *span)]
            background = [Span(each.start, each.end) for each in kept if each.kind is SectionKind.BACKGROUND]
        concordance = await asyncio.to_thread(Concordance, text.text, spans, background)
        return cls(text, concordance, await Drawings.of(document_id, generation))
