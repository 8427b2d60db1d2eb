"""Fits a patent's claims and limitations to its corrected text, and keeps the ids that charts refer to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tortoise.expressions import F, Q

from actors.charts import proposals
from actors.patents import record
from domain.audit.events import Relation
from domain.errors import ErrorCode, Refusal
from domain.patents.claims import FoundClaim
from domain.patents.reading import ParsedPatent
from domain.text.spans import Span
from storage.ledger.change import Change
from storage.models import (
    Chart,
    Claim,
    Document,
    Evidence,
    Glossary,
    Limitation,
    LineageRecord,
    PartList,
    Text,
)
from storage.queries.generations import of_document


async def store_again(change: Change, document: Document, text: Text, read: ParsedPatent) -> None:
    """Store a patent's record and parts anew, and update its claims, which already have their new offsets.

    The caller has deleted its `Patent` row. Refuse if a claim that is in a chart is no longer found.
    """
    for model in (Glossary, PartList):
        await of_document(model, document).delete()
    await record.store(change, document, text, replace(read, claims=[]))
    stored = await of_document(Claim, document).order_by("position")
    matches = _match_claims(stored, [found for found, _ in read.claims])
    await _delete_claims(document, [each for each in stored if each not in matches])
    if is_reordered := any(claim is None or claim.position != at for at, claim in enumerate(matches)):
        # Positions are unique, so the old ones must first be out of the way.
        await of_document(Claim, document).update(position=F("position") + (len(stored) + len(matches)))
    limitations: dict[Any, list[Limitation]] = {each.id: [] for each in stored}
    for each in await of_document(Limitation, document).filter(current=True).order_by("position"):
        limitations[each.claim_id].append(each)
    for position, (claim, (found, spans)) in enumerate(zip(matches, read.claims, strict=True)):
        facts = {"number": found.number, "status": found.status, "depends_on": list(found.depends_on)}
        columns: dict[str, Any] = facts | {"position": position}
        if is_resized := claim is None or (claim.start, claim.end) != (found.start, found.end):
            columns |= record.span_columns(text.text, text.cite_map, Span(found.start, found.end))
        if claim is None:
            claim = await Claim.create(**document.as_owner(), **columns, created_at=change.now)
            change.link(document, Relation.EXTRACTED, claim)
        elif is_reordered or any(getattr(claim, name) != value for name, value in columns.items()):
            await claim.update_from_dict(columns).save()
            await Limitation.filter(claim_id=claim.id).update(claim_number=claim.number)
        own = limitations.get(claim.id, [])
        if claim.is_recut:
            spans = _persons_cuts(own, spans) if is_resized else [Span(it.start, it.end) for it in own]
        if spans != [Span(each.start, each.end) for each in own]:
            await _fit_limitations(change, text, claim, own, spans)


def _match_claims(stored: Sequence[Claim], found: Sequence[FoundClaim]) -> list[Claim | None]:
    """Return the stored claim that each found one is: the one in its place with its number, or its start."""
    unmatched = {each.id: each for each in stored}
    by_number, by_start = {(it.number, it.start): it for it in stored}, {it.start: it for it in stored}
    matches = [by_number.get((each.number, each.start)) for each in found]
    for matched in filter(None, matches):
        unmatched.pop(matched.id, None)
    for at, each in enumerate(found):
        if matches[at] is None:
            same = (it for it in unmatched.values() if it.number == each.number and _overlap(it, each) > 0)
            claim = next(same, by_start.get(each.start))
            matches[at] = unmatched.pop(claim.id, None) if claim else None
    return matches


async def _delete_claims(document: Document, claims: Sequence[Claim]) -> None:
    if not claims:
        return
    charted = {id_ for chart in await of_document(Chart, document) for id_ in chart.claim_ids}
    if claim := next((each for each in claims if str(each.id) in charted), None):
        raise Refusal(
            ErrorCode.CONFLICT, f"After this, claim {claim.number} would not be found, and it is in a chart."
        )
    claim_ids = [each.id for each in claims]
    limitations = Limitation.filter(claim_id__in=claim_ids)
    ids = [*claim_ids, *(id_ for (id_,) in await limitations.values_list("id"))]
    await LineageRecord.filter(Q(source_id__in=ids) | Q(target_id__in=ids)).delete()
    await limitations.delete()
    await Claim.filter(id__in=claim_ids).delete()


def _persons_cuts(own: Sequence[Limitation], spans: list[Span]) -> list[Span]:
    """Return the limitations that a person cut, as far as they are in the claim, and `spans` for the rest."""
    if not spans:
        return []
    start, end = spans[0].start, spans[-1].end
    kept = [Span(max(it.start, start), min(it.end, end)) for it in own if it.start < end and start < it.end]
    return sorted([*kept, *(span for span in spans if all(_overlap(span, each) <= 0 for each in kept))])


async def _fit_limitations(
    change: Change, text: Text, claim: Claim, own: Sequence[Limitation], spans: Sequence[Span]
) -> None:
    """Give a claim these limitations. As in a split or a merge, the first in each place keeps its id."""
    left, fitted, has_new = list(own), [], False
    for position, span in enumerate(spans):
        columns = record.span_columns(text.text, text.cite_map, span)
        if limitation := next((each for each in left if _overlap(each, span) > 0), None):
            left.remove(limitation)
            limitation.update_from_dict(columns | {"position": position, "claim_number": claim.number})
        else:
            limitation, has_new = record.new_limitation(change, claim, position, columns), True
        await limitation.save()
        fitted.append(limitation)
    for merged in left:
        await Limitation.filter(id=merged.id).update(current=False)
        # Words that have left the claim take their evidence with them.
        if into := next((each for each in fitted if _overlap(each, merged) > 0), None):
            await Evidence.filter(limitation_id=merged.id).update(limitation_id=into.id)
            await proposals.merge_notes(change, claim, merged, into)
    if has_new:
        await proposals.propose_after_split(change, claim)


def _overlap(one: Any, other: Any) -> int:
    return int(min(one.end, other.end) - max(one.start, other.start))
