"""`leadline show`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from rich.text import Text as Styled

from actors import citing, corpora
from api.commands import DONE, Store
from api.commands.output import cite_line, count, say, state, table
from domain.content import ReadMethod
from domain.designations import explain
from domain.errors import ErrorCode, Refusal
from domain.states import TaskStatus
from domain.tasks import TaskPriority
from domain.text import normalise
from storage import designated
from storage.models import AuditEvent, Diagram, Document, Image, Page, Task, Text
from storage.searchable import of_document

_MOST_CHOICES = 10


async def show(
    store: Store,
    name: str,
    corpus_name: str | None,
    only_text: bool,
    as_markdown: bool,
    cite: str | None,
    quote: str | None,
) -> int:
    document = await find_document(name, corpus_name)
    if not (only_text or as_markdown) and cite is None and quote is None:
        return await _overview(document)
    text = await of_document(Text, document).first()
    if text is None:
        raise Refusal(ErrorCode.NOT_FOUND, f"{document.filename} has no text yet: it is {document.state}.")
    if cite is not None:
        return _quote(
            document,
            [excerpt] if (excerpt := citing.text_at(text, cite)) else [],
            f"text at {cite!r}, or has that place twice",
        )
    if quote is not None:
        excerpts, _ = await citing.locate(store.services, text, quote)
        return _quote(document, excerpts, "those words")
    if as_markdown:
        written = await citing.as_markdown(store.services, document)
    else:
        written = "\n\n".join([*document.legends, text.text]) + "\n"
    sys.stdout.buffer.write(written.encode())
    return DONE


def _quote(document: Document, excerpts: Sequence[citing.Excerpt], wanted: str) -> int:
    if not excerpts:
        raise Refusal(ErrorCode.NOT_FOUND, f"{document.filename} does not have {wanted}.")
    for excerpt in excerpts:
        differs = " (not word for word)" if excerpt.find and not excerpt.find.verbatim else ""
        say(cite_line(document, excerpt.place) + differs, "bold")
        say(excerpt.text)
    return DONE


async def _overview(document: Document) -> int:
    await _summary(document)
    if images := await of_document(Image, document).order_by("position"):
        say()
        table(
            ("Image", "Class", "State", ""),
            [(each.place.label, each.diagram_type, state(each.state), await _about(each)) for each in images],
        )
    if document.missing_figures:
        say(f"Listed in the text, and not found: FIG. {', '.join(document.missing_figures)}", "yellow")
    waiting = Task.filter(document_id=document.id, state=TaskStatus.OPEN).exclude(priority=TaskPriority.LOW)
    for task in await waiting.order_by("seq"):
        say(f"\nOpen task {task.id} ({task.type}, page {task.page or '-'})\n{task.question}")
    events = await AuditEvent.filter(entity_id=document.id, to_state__isnull=False).order_by("seq")
    say()
    table(
        ("Time (UTC)", "Became", "By", ""),
        ((f"{each.at:%Y-%m-%d %H:%M:%S}", each.to_state, each.actor, each.reason) for each in events),
    )
    return DONE


async def find_document(name: str, corpus_name: str | None) -> Document:
    name = normalise(name)
    chosen = [corpus.id for corpus in await corpora.chosen(corpus_name)]
    documents = Document.filter(corpus_id__in=chosen).select_related("corpus").order_by("created_at")
    matching = documents.filter(filename=name[:255])
    if not await matching.exists():
        matching = documents.filter(folded_name__contains=name.casefold())
    with suppress(ValueError):
        if await documents.filter(id=UUID(name)).exists():
            matching = documents.filter(id=UUID(name))
    found = await matching.limit(_MOST_CHOICES)
    if not found:
        raise Refusal(ErrorCode.NOT_FOUND, f"No document has the id or the name {name!r}.")
    if len(found) > 1:
        choices = "".join(f"\n  {each.id}  {each.filename}, in {each.corpus.name}" for each in found)
        if more := await matching.count() - len(found):
            choices += f"\n  and {more:,} more"
        raise Refusal(ErrorCode.INVALID, f"Several documents match {name!r}. Give an id:{choices}")
    return found[0]


async def _summary(document: Document) -> None:
    pages = await of_document(Page, document).order_by("number")
    say(document.filename, "bold")
    say(f"{document.id}, in the corpus {document.corpus.name}")
    facts = [document.kind, document.content_type, count(document.file_size_bytes, "byte")]
    if document.page_count:
        by_ocr = sum(page.method is ReadMethod.OCR for page in pages)
        facts.append(f"{len(pages)} of {count(document.page_count, 'page')} read ({by_ocr} by OCR)")
    say(", ".join(filter(None, [*facts, count(document.chunk_count or 0, "passage")])))
    progress = f", {document.completion:.0%} complete, {'settled' if document.settled else 'not settled'}. "
    say(Styled.assemble(state(document.state), progress, document.state_reason or ""))
    for legend in document.legends:
        say(legend, "red")
    if why := explain(await designated.withheld(document.corpus, document.id)):
        say(why, "yellow")
    if document.duplicate_of_id:
        say(f"It has the same text as {(await Document.get(id=document.duplicate_of_id)).filename}.")
    for page in pages:
        if page.problem:
            say(f"Page {page.number} could not be read: {page.problem}", "yellow")


async def _about(image: Image) -> str | None:
    task = await Task.filter(image_id=image.id, state=TaskStatus.OPEN, candidate_id__isnull=False).first()
    diagram = await Diagram.get(id=image.diagram_id) if image.diagram_id else None
    other_id = task.candidate_id if task else diagram.canonical_id if diagram else None
    if other_id in (None, image.id):
        return image.error_message or image.ignored_reason or image.caption
    other = await Image.get(id=other_id).select_related("document")
    relation = f"{image.similarity:.0%} like" if task else "the same as"
    return f"{relation} {other.document.filename}, {other.place.label}"
