"""Prints a document's overview, its text or excerpts from it, for `leadline show`."""

import sys
from collections.abc import Sequence

from rich.text import Text as Styled
from tortoise.expressions import Q

from actors.documents import citations, portfolios
from actors.patents.warnings import certificate_warning
from api.cli.core.lookup import find_document
from api.cli.core.output import cite_line, coloured_state, count, say, table
from api.cli.core.runner import DONE, Store
from api.cli.documents.besides_text import print_besides_text
from domain.documents.citations.doubts import DOUBT_MARK, DOUBT_NOTE, insert_marks
from domain.documents.content import ReadMethod
from domain.errors import ErrorCode, Refusal
from domain.figures.captions import doubts_in_figure_text
from domain.llm.designations import explain_withholding
from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority, TaskType
from storage.models import AuditEvent, Diagram, Document, Image, Page, Patent, Task, Text
from storage.queries import designated
from storage.queries.generations import of_document


async def show(
    store: Store,
    name: str,
    corpus_name: str | None,
    only_text: bool,
    as_markdown: bool,
    cite: str | None,
    quote: str | None,
) -> int:
    """Print an overview of a document, or the part of it that an option asks for.

    `only_text` and `as_markdown` print the whole text, `cite` the text at a cite, and `quote` each place
    where a quotation appears.
    """
    document = await find_document(name, corpus_name)
    if not (only_text or as_markdown) and cite is None and quote is None:
        return await _print_overview(document)
    text = await of_document(Text, document).first()
    if text is None:
        raise Refusal(ErrorCode.NOT_FOUND, f"{document.filename} has no text yet: it is {document.state}.")
    if cite is not None:
        return await _print_excerpts(
            document,
            [(document, excerpt)] if (excerpt := citations.excerpt_at_cite(text, cite)) else [],
            f"text at {cite!r}, or has that place twice",
        )
    if quote is not None:
        return await _print_excerpts(document, await _locate(store, document, quote), "those words")
    if as_markdown:
        written = await citations.as_markdown(store.services, document)
    else:
        parts = [*document.legends, await _marked_text(text)]
        for file in await portfolios.files_of(document):
            parts += [portfolios.heading_of(file), await _marked_text(await of_document(Text, file).get())]
        written = "\n\n".join(parts) + "\n"
    sys.stdout.buffer.write(written.encode())
    return DONE


async def _marked_text(text: Text) -> str:
    """Return a whole text with its doubts and a certificate's changes, after any note on the marks."""
    marks = await citations.marks_of(text.document_id, text.generation)
    return "\n\n".join([*text.cite_map.doubt_notes, marks.apply(text.text)])


async def _locate(store: Store, document: Document, quote: str) -> list[tuple[Document, citations.Excerpt]]:
    """Find a quotation in a document and, if that is a portfolio, in its files."""
    found = []
    for each in (document, *await portfolios.files_of(document)):
        excerpts, _ = await citations.locate_quotation(
            store.services, await of_document(Text, each).get(), quote
        )
        found += [(each, excerpt) for excerpt in excerpts]
    return found


async def _print_excerpts(
    document: Document, excerpts: Sequence[tuple[Document, citations.Excerpt]], wanted: str
) -> int:
    """Print each excerpt under its cite. If there are none, refuse: "<file> does not have <wanted>"."""
    if not excerpts:
        raise Refusal(ErrorCode.NOT_FOUND, f"{document.filename} does not have {wanted}.")
    has_marks, sources = False, {source for source, _ in excerpts}
    marks = {each: await citations.marks_of(each.id, each.generation) for each in sources}
    for source, excerpt in excerpts:
        marked = marks[source].apply(excerpt.text, excerpt.start)
        has_marks |= DOUBT_MARK in marked
        say(cite_line(source, excerpt.place) + _describe_match(excerpt), "bold")
        say(marked)
    if has_marks:
        say(DOUBT_NOTE, "yellow")
    return DONE


def _describe_match(excerpt: citations.Excerpt) -> str:
    if excerpt.find is None or excerpt.find.verbatim:
        return ""
    return (
        " (word for word, except where in doubt)"
        if excerpt.find.verbatim_except_doubts
        else " (not word for word)"
    )


async def _print_overview(document: Document) -> int:
    """Print a document's summary, images, open tasks and changes of state."""
    await _print_summary(document)
    await print_besides_text(document)
    if images := await of_document(Image, document).filter(archived=False).order_by("position"):
        text = await of_document(Text, document).first()
        say()
        table(
            ("Image", "Class", "State", ""),
            [
                (
                    each.place.label,
                    each.diagram_type,
                    coloured_state(each.state),
                    await _image_note(each, text),
                )
                for each in images
            ],
        )
    if document.missing_figures:
        say(f"Named in the text, and not found: FIG. {', '.join(document.missing_figures)}", "yellow")
    is_listed = Q(priority__not=TaskPriority.LOW) | Q(type=TaskType.VERIFY_WORDS)
    waiting = Task.filter(is_listed, document_id=document.id, state=TaskStatus.OPEN)
    for task in await waiting.order_by("seq"):
        say(f"\nOpen task {task.id} ({task.type}, page {task.page or '-'})\n{task.question}")
    events = await AuditEvent.filter(entity_id=document.id, to_state__isnull=False).order_by("seq")
    say()
    table(
        ("Time (UTC)", "Became", "By", ""),
        ((f"{each.at:%Y-%m-%d %H:%M:%S}", each.to_state, each.actor, each.reason) for each in events),
    )
    return DONE


async def _print_summary(document: Document) -> None:
    """Print a document's name, size, state and confidentiality, and any page that could not be read."""
    pages = await of_document(Page, document).order_by("number")
    say(document.filename, "bold")
    say(f"{document.id}, in the corpus {document.corpus.name}")
    facts = [document.kind, document.content_type, count(document.file_size_bytes, "byte")]
    if document.page_count:
        by_ocr = sum(page.method is ReadMethod.OCR for page in pages)
        facts.append(f"{len(pages)} of {count(document.page_count, 'page')} read ({by_ocr} by OCR)")
    say(", ".join(filter(None, [*facts, count(document.chunk_count or 0, "passage")])))
    progress = f", {document.completion:.0%} complete, {'settled' if document.settled else 'not settled'}. "
    say(Styled.assemble(coloured_state(document.state), progress, document.state_reason or ""))
    for legend in document.legends:
        say(legend, "red")
    if why := explain_withholding(await designated.why_withheld(document.corpus, document.id)):
        say(why, "yellow")
    if document.duplicate_of_id:
        say(f"It has the same text as {(await Document.get(id=document.duplicate_of_id)).filename}.")
    if document.content_hash and (
        doubts := (await citations.cite_map_of(document.id, document.generation)).doubts
    ):
        say(f"Words that may have been misread: {len(doubts):,}. --text marks them.", "yellow")
    patent = await of_document(Patent, document).first()
    if patent and (warning := await certificate_warning(document, patent)):
        say(warning, "yellow")
    for page in pages:
        if page.problem:
            say(f"Page {page.number} could not be read: {page.problem}", "yellow")


async def _image_note(image: Image, text: Text | None) -> str | None:
    """Return a remark on an image: the figure that it repeats or resembles, or its error or caption."""
    task = await Task.filter(image_id=image.id, state=TaskStatus.OPEN, candidate_id__isnull=False).first()
    diagram = await Diagram.get(id=image.diagram_id) if image.diagram_id else None
    other_id = task.candidate_id if task else diagram.canonical_id if diagram else None
    if other_id in (None, image.id):
        return image.error_message or image.ignored_reason or _marked_caption(image, text)
    other = await Image.get(id=other_id).select_related("document")
    relation = f"{image.similarity:.0%} like" if task else "the same as"
    return f"{relation} {other.document.filename}, {other.place.label}"


def _marked_caption(image: Image, text: Text | None) -> str | None:
    if not (image.caption and text):
        return image.caption
    doubted = doubts_in_figure_text(image.caption, image.discussion, text.text, text.cite_map.doubts)
    return insert_marks(image.caption, [each.end for each in doubted])
