"""Works out what a reader must be told about a patent's record and its certificate of correction."""

from collections.abc import Sequence

from actors.documents.citations import cite_map_of
from domain.patents.record import Field
from storage.ledger import corrections
from storage.models import Document, Patent


async def doubted_fields(document: Document, patent: Patent, fields: Sequence[Field]) -> list[Field]:
    """Return those of the fields whose first value, which is the one shown, was read from words in doubt."""
    cite_map = await cite_map_of(document.id, patent.generation)
    facts = {each.field: each for each in reversed(patent.facts) if each.field not in document.corrections}
    return [it for it in fields if it in facts and cite_map.doubts_in(facts[it].start, facts[it].end)]


async def certificate_warning(document: Document, patent: Patent, *, is_current: bool = True) -> str | None:
    """Return the warning that a patent has a certificate of correction, or None if it has none.

    `is_current` is false if some of the words that the warning goes with are from an earlier revision.
    """
    changes = await corrections.certified_changes(document.id, patent.generation)
    places = [each.instruction[0] for each in changes if each.instruction]
    if (start := patent.certificate.start if patent.certificate else min(places, default=None)) is None:
        return None
    page = (await cite_map_of(document.id, patent.generation)).place(start, start + 1).page
    shown = sum(each.start is not None for each in changes)
    if not (shown and is_current):
        advice = "Its changes may not be shown here, so read it."
    elif shown < len(changes):
        advice = f"Only {shown} of its {len(changes)} changes could be placed and shown, so read it."
    else:
        advice = "The changes that were read from it are shown beside the printed words."
    where = f", at PDF p. {page}" if page else ""
    return f"{document.source.short_name} has a certificate of correction{where}. {advice}"
