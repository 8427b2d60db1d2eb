"""Commands that split and merge a claim's limitations, and update the charts of that claim."""

from uuid import UUID

from actors.charts import proposals
from actors.documents.editing import check_text_hash, load_current_text, require_current_text
from actors.patents import record
from actors.patents.corrections import patent_of
from actors.runtime.commands import authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.patents.limitations import split_at_offsets
from domain.text.spans import Span
from storage.ledger.change import Change
from storage.models import Claim, Document, Evidence, Limitation, Text


async def split(
    services: Services,
    principal: Principal,
    limitation_id: UUID | None,
    at: int,
    text_hash: str | None = None,
) -> Claim:
    """Split a limitation in two at the character offset `at` in its text, and return its claim.

    The first part keeps the id and the evidence. Each chart of the claim is searched for the second part.
    """
    command = await authorise(services, principal, Role.REVIEWER, Limitation, limitation_id)
    loaded = await load_current_text(command.target.document_id)

    async def apply(change: Change, limitation: Limitation) -> Claim:
        claim, text, siblings = await _load_editable_claim(limitation, loaded)
        check_text_hash(await Document.get(id=limitation.document_id), text_hash)
        cut = limitation.start + at
        is_between_words = (
            0 < at < len(limitation.text) and not limitation.text[at - 1 : at + 1].encode().isalnum()
        )
        spans = (
            split_at_offsets(text.text, limitation.start, limitation.end, [cut]) if is_between_words else []
        )
        if len(spans) < 2:
            raise Refusal(ErrorCode.INVALID, "Split it between two words, with some on each side.")
        first, second = (record.span_columns(text.text, text.cite_map, span) for span in spans)
        await limitation.update_from_dict(first).save()
        added = record.new_limitation(change, claim, limitation.position + 1, second)
        await added.save()
        change.note(claim, "LIMITATION_SPLIT", None, limitation=limitation.label, at=at)
        await _renumber(
            claim, [*siblings[: limitation.position], limitation, added, *siblings[limitation.position + 1 :]]
        )
        await proposals.propose_after_split(change, claim)
        return claim

    return await command.run(apply)


async def merge(services: Services, principal: Principal, limitation_id: UUID | None) -> Claim:
    """Merge a limitation with the one that follows it, and return their claim.

    The first keeps its id, and takes over the evidence and notes of the second.
    """
    command = await authorise(services, principal, Role.REVIEWER, Limitation, limitation_id)
    loaded = await load_current_text(command.target.document_id)

    async def apply(change: Change, limitation: Limitation) -> Claim:
        claim, text, siblings = await _load_editable_claim(limitation, loaded)
        if limitation.position + 1 == len(siblings):
            raise Refusal(
                ErrorCode.INVALID, f"{limitation.label} is the last of its claim, so none follows it."
            )
        following = siblings.pop(limitation.position + 1)
        joined = record.span_columns(text.text, text.cite_map, Span(limitation.start, following.end))
        await limitation.update_from_dict(joined).save()
        await Limitation.filter(id=following.id).update(current=False)
        await Evidence.filter(limitation_id=following.id).update(limitation_id=limitation.id)
        change.note(claim, "LIMITATIONS_MERGED", None, limitations=[limitation.label, following.label])
        await _renumber(claim, siblings)
        await proposals.merge_notes(change, claim, following, limitation)
        return claim

    return await command.run(apply)


async def _load_editable_claim(
    limitation: Limitation, loaded: Text | None
) -> tuple[Claim, Text, list[Limitation]]:
    """Return a limitation's claim, the patent's text, and all the claim's limitations in order.

    Refuse if the limitation has been merged away, or belongs to an earlier revision.
    """
    document = await Document.get(id=limitation.document_id)
    await patent_of(document)
    if not limitation.current or limitation.generation != document.generation:
        raise Refusal(
            ErrorCode.CONFLICT, "That limitation has been merged, or its patent has been reprocessed."
        )
    siblings = await Limitation.filter(claim_id=limitation.claim_id, current=True).order_by("position")
    return await Claim.get(id=limitation.claim_id), require_current_text(loaded, document), siblings


async def _renumber(claim: Claim, limitations: list[Limitation]) -> None:
    """Store the order of a claim's limitations, and mark the claim as edited by a person."""
    await Claim.filter(id=claim.id).update(is_recut=True)
    for position, each in enumerate(limitations):
        await Limitation.filter(id=each.id).update(position=position)
