"""Stores a document's text with a new set of corrections, and brings all that is derived from it in step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from uuid import UUID

from actors import doubts
from actors.charts import proposals
from actors.corrections import claims, passages
from actors.documents import records
from actors.documents.editing import check_not_reprocessing, load_running_heads
from actors.graph import corrections as graph
from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.corrections.layout import corrected_cite_map
from domain.corrections.rereading import Rereading, reread
from domain.documents.citations import CiteMap
from domain.documents.states import READING_STATES
from domain.errors import ErrorCode, Refusal
from domain.patents.reading import ParsedPatent
from domain.text.edits import Edit, Edits
from domain.text.normalisation import content_hash
from domain.work import Step
from storage import database
from storage.ledger import corrections
from storage.ledger.change import Change, Stale
from storage.models import Document, Text
from storage.models.corrections import Correction
from storage.models.passages import ReadLayout
from storage.queries.generations import of_document


@dataclass(frozen=True)
class TextState:
    """A document's text and its corrections, as they were at one moment."""

    document: Document
    text: Text
    read_layout: ReadLayout | None
    applied: list[Correction]
    """The corrections that are in the text."""

    @cached_property
    def edits(self) -> Edits:
        """The edits that lead from the text as read to the current text."""
        return Edits(each.edit for each in self.applied if each.edit)

    @property
    def read_cite_map(self) -> CiteMap:
        return (self.read_layout or self.text).cite_map

    async def reload(self, document: Document) -> list[Correction]:
        """Return all the corrections of the locked document. Raise `Stale` if this state is no longer its."""
        _check_correctable(document)
        then = (self.document.generation, self.document.correction_version, self.document.kind)
        if (document.generation, document.correction_version, document.kind) != then:
            raise Stale(f"document {document.id} has been corrected")
        return await corrections.of_generation(document, document.generation)


async def load_text_state(document_id: UUID) -> TextState:
    """Load a document's text and corrections. Refuse if it cannot be corrected now."""
    async with database.snapshot():
        document = await Document.with_corpus(document_id)
        _check_correctable(document)
        return TextState(
            document,
            await of_document(Text, document).get(),
            await of_document(ReadLayout, document).first(),
            await of_document(Correction, document).filter(read_edit__isnull=False),
        )


def _check_correctable(document: Document) -> None:
    check_not_reprocessing(document)
    if document.state in READING_STATES:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} is still being read. Try again soon.")
    if document.content_hash is None:
        raise Refusal(ErrorCode.INVALID, f"{document.filename} has no text to correct.")


@dataclass(frozen=True)
class Rewrite:
    """A change of a document's corrections, with the slow work done, ready to be stored."""

    state: TextState
    step: Edits
    """The edits that lead from the current text to the new one."""
    edits: Edits
    """The edits that lead from the text as read to the new one."""
    removed: Sequence[Correction]
    text: Text
    rereading: Rereading | None
    """What the new text says. None if its words are the same, as after a confirmation."""

    @classmethod
    async def prepare(
        cls,
        services: Services,
        state: TextState,
        step: Edits,
        added: Sequence[Edit],
        removed: Sequence[Correction],
    ) -> Self:
        """Compute the new text, its cite map and its records. Call this before locking the corpus."""
        document, gone = state.document, {each.edit for each in removed}
        edits = Edits([*(each for each in state.edits if each not in gone), *added])
        step = Edits(each for each in step if each.before != each.after)
        words = step.apply(state.text.text)
        size, named = (services, document.corpus_id, len(words)), state.text.cite_map.named
        rereading = None
        if step:
            # A record of an earlier kind is used again if the document is given that kind again.
            readers = {
                name: (kind.read, kind.named_parts)
                for name, kind in services.kinds.items()
                if await of_document(kind.model, document).exists()
            }
            heads = await load_running_heads(document) if readers else ()
            rereading = await compute(*size, reread, words, heads, state.read_cite_map, edits, readers)
            cite_map = rereading.cite_map
        else:
            cite_map = await compute(*size, corrected_cite_map, state.read_cite_map, edits, named)
        text = Text(**document.as_owner(), id=state.text.id, text=words, layout=Text.encode(cite_map))
        text.cite_map = cite_map
        return cls(state, step, edits, removed, text, rereading)

    async def store(
        self, change: Change, services: Services, document: Document, added: Sequence[Correction]
    ) -> None:
        """Save the text and the `added` corrections. First check the state, with `TextState.reload`."""
        await self._store_corrections(added)
        if self.state.read_layout is None:
            await ReadLayout.create(**document.as_owner(), layout=self.state.text.layout)
        await Text.filter(id=self.text.id).update(text=self.text.text, layout=self.text.layout)
        text_hash = content_hash(self.text.text)
        await change.update(
            document,
            corrected_hash=None if text_hash == document.content_hash else text_hash,
            correction_version=document.correction_version + 1,
        )
        await passages.move_pages(document, self.state.read_cite_map, self.edits)
        if self.rereading:
            changed = await passages.move_passages(change, document, self.text, self.step)
            await passages.move_discussions(change, document, self.state.text.text, self.text.text, self.step)
            await graph.analyse_again(change, document, changed)
            await self._store_records(change, services, document, self.rereading)
            await proposals.search_gaps_again(change, document, self.step)
        await doubts.update_task(change, document)
        await change.enqueue(Step.INDEX, document)

    async def _store_corrections(self, added: Sequence[Correction]) -> None:
        removed_ids = {each.id for each in self.removed}
        kept = [each for each in self.state.applied if each.id not in removed_ids]
        moved = corrections.set_spans([*kept, *added])
        await Correction.filter(id__in=removed_ids).delete()
        await Correction.bulk_create(added)
        if moved := [each for each in moved if each not in added]:
            await Correction.bulk_update(moved, ("start", "end"), passages.UPDATE_BATCH_SIZE)

    async def _store_records(
        self, change: Change, services: Services, document: Document, rereading: Rereading
    ) -> None:
        for name, record in rereading.records.items():
            kind = services.kinds[name]
            await of_document(kind.model, document).delete()
            if isinstance(record, ParsedPatent):
                await claims.store_again(change, document, self.text, record)
            else:
                await kind.store(change, document, self.text, record)
        await records.set_names_from_record(change, document)
        await corrections.update_offers(change, document, rereading.offers)
