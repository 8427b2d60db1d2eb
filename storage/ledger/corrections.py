"""Keeps a document's corrections in step with its text: in a new generation, and as its offers change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID, uuid4

from domain.corrections.offers import Offer
from domain.corrections.states import CorrectionKind, CorrectionStatus
from domain.text.edits import Edit, Edits
from storage.ledger.change import Change
from storage.models import Document
from storage.models.corrections import Correction


async def of_generation(document: Document, generation: int) -> list[Correction]:
    """Return the corrections of one generation of a document, oldest first."""
    return await Correction.filter(document_id=document.id, generation=generation).order_by("position")


async def certified_changes(document_id: UUID, generation: int) -> list[Correction]:
    """Return the changes that a generation's certificates make, except dismissed ones, in their order."""
    changes = Correction.filter(
        document_id=document_id, generation=generation, kind=CorrectionKind.CERTIFICATE
    )
    return await changes.exclude(status=CorrectionStatus.DISMISSED).order_by("position")


def readings(corrections: Iterable[Correction]) -> list[Correction]:
    """Return the corrections that are people's readings of the page."""
    return [each for each in corrections if each.kind is CorrectionKind.READING]


def set_spans(corrections: Iterable[Correction]) -> list[Correction]:
    """Give each of a text's applied corrections its span in the corrected text. Return those that moved."""
    applied = {each.edit: each for each in corrections if each.edit}
    edits, moved = Edits(applied), []
    for edit, undoing in zip(edits, edits.inverse(), strict=True):
        if ((row := applied[edit]).start, row.end) != (undoing.start, undoing.end):
            row.start, row.end = undoing.start, undoing.end
            moved.append(row)
    return moved


async def carry_over(
    change: Change, document: Document, earlier: Sequence[Correction], edits: Sequence[Edit | None]
) -> None:
    """Copy an earlier generation's corrections to the current one, and report those that have no place in it.

    `edits` has an edit of the new reading, or None, for each of the `readings` among them.
    """
    copies = [each.clone(uuid4()) for each in earlier]
    for copy in copies:
        copy.generation = document.generation
    for copy, edit in zip(readings(copies), edits, strict=True):
        if edit:
            copy.before, copy.status = edit.before, CorrectionStatus.of_reading(edit.before, edit.after)
        elif not copy.lost:
            _note_loss(change, document, copy)
        copy.update_from_dict(
            {"read_edit": edit and list(edit), "lost": not edit, "start": None, "end": None}
        )
    set_spans(copies)
    await Correction.bulk_create(copies)


async def update_offers(change: Change, document: Document, offers: Sequence[Offer]) -> None:
    """Store the changes that a document's certificates make, in place of those that were found before.

    A change keeps its id and a person's decision while its old and new words are the same. An accepted one
    that is no longer found is kept, as lost.
    """
    rows = await of_generation(document, document.generation)
    position = rows[-1].position if rows else 0
    known, counts = defaultdict(list), Counter((offer.before, offer.after) for offer in offers)
    for row in rows:
        if row.kind is CorrectionKind.CERTIFICATE:
            known[row.before, row.after].append(row)
    # Changes with the same words are told apart by their order, which is safe only if none came or went.
    matches = {}
    for words, alike in known.items():
        choices = ([row for row in alike if not row.lost], alike)
        matches[words] = iter(next((list(each) for each in choices if len(each) == counts[words]), []))
    for offer in offers:
        start, end = offer.span or (None, None)
        place: dict[str, Any] = {"start": start, "end": end, "instruction": list(offer.instruction)}
        if match := next(matches.get((offer.before, offer.after), iter(())), None):
            known[offer.before, offer.after].remove(match)
            await Correction.filter(id=match.id).update(**place, lost=False)
            continue
        position += 1
        await Correction.create(
            **document.as_owner(),
            **place,
            key=uuid4(),
            position=position,
            kind=CorrectionKind.CERTIFICATE,
            status=CorrectionStatus.OFFERED,
            before=offer.before,
            after=offer.after,
        )
    for row in (row for unmatched in known.values() for row in unmatched):
        if row.status is not CorrectionStatus.ACCEPTED:
            await row.delete()
        elif not row.lost:
            await Correction.filter(id=row.id).update(lost=True, start=None, end=None, instruction=None)
            _note_loss(change, document, row)


def _note_loss(change: Change, document: Document, lost: Correction) -> None:
    reason = "The text as it is now read has no certain place for it."
    change.note(document, "CORRECTION_LOST", reason, id=str(lost.key), before=lost.before, after=lost.after)
