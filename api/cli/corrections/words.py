"""Lists, makes, decides and undoes corrections, for `leadline corrections`."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from tortoise.expressions import Subquery

from actors.corrections import commands
from actors.corrections.rewrite import load_text_state
from actors.documents import citations
from api.cli.core.lookup import find_document
from api.cli.core.output import say, table
from api.cli.core.progress import settle_with_attachments
from api.cli.core.runner import DONE, Store
from api.wiring import foreground_worker
from domain.corrections.requests import CorrectionRequest
from domain.corrections.states import CorrectionStatus
from domain.documents.citations.doubts import DOUBT_MARK
from domain.documents.cite_lookup import resolve_cite
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import content_hash, join_first_few, normalise
from domain.text.spans import Span
from storage.ledger import corrections
from storage.models import Document, Text
from storage.models.corrections import Correction

_MAX_LISTED_PLACES = 10
_SHOWN_CONTEXT = 25
_ALPHABETIC = "[0-9A-Za-zÀ-ɏͰ-ԯ]"


class Target(NamedTuple):
    """The words that a command is about, and what tells them from others like them."""

    document: str
    corpus: str | None
    words: str
    cite: str | None
    occurrence: int | None


async def list_corrections(name: str, corpus: str | None) -> int:
    """Print a document's corrections, oldest first."""
    document = await find_document(name, corpus)
    if rows := await corrections.of_generation(document, document.generation):
        await _print_corrections(rows)
    else:
        say(f"{document.filename} has no corrections.")
    return DONE


async def correct(store: Store, target: Target, new: str | None, reason: str | None) -> int:
    """Replace the target's words or, if `new` is None, confirm them. Wait until search has followed."""
    document = await find_document(target.document, target.corpus)
    text = (await load_text_state(document.id)).text
    request = CorrectionRequest(*_find_words(text, target), new)
    made = await commands.correct_words(
        store.services, store.principal, document.id, content_hash(text.text), [request], reason
    )
    await _print_corrections(made)
    return await _settle(store, document)


async def decide(store: Store, id_: UUID, status: CorrectionStatus, reason: str | None) -> int:
    """Accept or dismiss a certificate's change, and print it."""
    await _print_corrections([await commands.decide(store.services, store.principal, id_, status, reason)])
    return DONE


async def undo(store: Store, id_: UUID, reason: str | None) -> int:
    """Undo a correction, and wait until search has followed."""
    document = await commands.undo(store.services, store.principal, id_, reason)
    say(f"The correction of {document.filename} is undone.")
    return await _settle(store, document)


def _find_words(text: Text, target: Target) -> Span:
    """Return the one span of the text that the target names, or refuse and list the choices."""
    within = Span(0, len(text.text))
    if target.cite is not None:
        if (cited := resolve_cite(target.cite, text.cite_map, len(text.text))) is None:
            raise Refusal(ErrorCode.NOT_FOUND, f"The document has no one place at {target.cite!r}.")
        within = cited
    words = normalise(target.words.replace(DOUBT_MARK, ""))
    # A word is not found inside a longer one, except in scripts that have no spaces.
    before = f"(?<!{_ALPHABETIC})" if re.match(_ALPHABETIC, words[:1]) else ""
    after = f"(?!{_ALPHABETIC})" if re.match(_ALPHABETIC, words[-1:]) else ""
    matches = re.finditer(before + re.escape(words) + after, text.text) if words else ()
    found = [
        Span(*each.span()) for each in matches if each.start() < within.end and within.start < each.end()
    ]
    if len(found) < (target.occurrence or 1):
        raise Refusal(ErrorCode.NOT_FOUND, f"{words!r} occurs {len(found)} times there.")
    if len(found) > 1 and target.occurrence is None:
        places = [
            f"\n  {number}. {text.cite_map.place(start, end).pinpoint}: "
            + " ".join(text.text[max(start - _SHOWN_CONTEXT, 0) : end + _SHOWN_CONTEXT].split())
            for number, (start, end) in enumerate(found, 1)
        ]
        choices = join_first_few(places, _MAX_LISTED_PLACES, " ")
        raise Refusal(
            ErrorCode.INVALID, f"{words!r} is in several places. Give --at or --occurrence:{choices}"
        )
    return found[(target.occurrence or 1) - 1]


async def _print_corrections(rows: Sequence[Correction]) -> None:
    if not rows:
        return
    cite_map = await citations.cite_map_of(rows[0].document_id, rows[0].generation)

    def cite(row: Correction) -> str:
        if row.start is None or row.end is None:
            return "lost: not applied" if row.lost else "not found"
        return cite_map.place(row.start, row.end).pinpoint

    table(
        ("Id", "Kind", "Status", "At", "Before", "After", "By", "Reason"),
        (
            (it.key, it.kind, it.status, cite(it), it.before, it.after, it.decided_by, it.reason)
            for it in rows
        ),
    )


async def _settle(store: Store, document: Document) -> int:
    async with foreground_worker(store.services, store.settings):
        await settle_with_attachments(Subquery(Document.filter(id=document.id).values("id")))
    return DONE
