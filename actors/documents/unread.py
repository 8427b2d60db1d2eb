"""Opens review tasks for the pages and other content that could not be read, and counts what is undecided."""

from typing import Any, NamedTuple

from tortoise.expressions import Q, Subquery

from actors.runtime.tasks import close_tasks, open_task
from domain.audit.events import Relation
from domain.documents.notices import UNREAD_FILE, NoticeKind, describe_unread
from domain.documents.states import OUTCOME_STATES, DocumentState
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, ReviewQuestion, TaskPriority, TaskType
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Attachment, Document, Notice, Page, Task
from storage.queries.attachments import holders_of
from storage.queries.generations import of_document

# The notices of failed files come last, in the files' order, so that the question is the same each time.
_FIRST_FAILED_FILE_POSITION = 1_000_000


class Unread(NamedTuple):
    """How many unread things await a decision, and how many a person has chosen to ignore."""

    undecided: int = 0
    ignored: int = 0


async def open_tasks(change: Change, document: Document) -> None:
    """Open a review task for each unreadable page, and one for all the other content that was not read.

    Nothing is asked twice: not if it has an open task, or a person has ignored it in any revision.
    """
    ignored_or_open = Q(decision=Decision.IGNORE) | Q(state=TaskStatus.OPEN, generation=document.generation)
    covered = await Task.filter(ignored_or_open, document_id=document.id, image_id=None)
    covered_pages = {task.page for task in covered}
    for page in await of_document(Page, document).filter(problem__isnull=False).order_by("number"):
        if page.number not in covered_pages:
            question = f"Page {page.number} could not be read: {page.problem}"
            await _open(change, document, ReviewQuestion(TaskType.VERIFY_OCR, question), page=page.number)
    if notices := await _unread_notices(document):
        question = describe_unread(notices)
        asked = Task.filter(
            document_id=document.id, generation=document.generation, type=TaskType.UNREAD_CONTENT
        )
        await close_tasks(change, asked.exclude(question=question), "More of the document is unread.")
        if question not in {task.question for task in covered}:
            await _open(change, document, ReviewQuestion(TaskType.UNREAD_CONTENT, question))


async def report_to_holders(change: Change, failed: Document) -> None:
    """Report a document that failed before it had text on each document that its file is embedded in.

    A holder that has no text yet is left to find the failure itself, by `note_failed_files`.
    """
    for holder in await holders_of(failed.id).filter(content_hash__isnull=False):
        if await note_failed_files(holder) and holder.state is not DocumentState.FAILED:
            await open_tasks(change, holder)
            if holder.state in OUTCOME_STATES:
                await change.enqueue(Step.EVALUATE, holder)


async def note_failed_files(holder: Document) -> bool:
    """Add a notice for each embedded file that has failed without text. Return whether any is new."""
    if not holder.attachment_count:
        return False
    files = Attachment.filter(parent_id=holder.id)
    failed = Document.filter(
        id__in=Subquery(files.values("document_id")), state=DocumentState.FAILED, content_hash=None
    )
    errors = dict(await failed.values_list("id", "error_message"))
    reported = [message for _, message in await _unread_notices(holder)]
    is_new = False
    for file in await files.filter(document_id__in=Subquery(failed.values("id"))):
        opening, error = f"{UNREAD_FILE} {file.filename} ", errors[file.document_id]
        if any(message.startswith(opening) for message in reported):
            continue
        # The corpus may have had the same file under another name.
        cause = error.removeprefix(f"{file.filename} ")
        await Notice.create(
            **holder.as_owner(),
            position=_FIRST_FAILED_FILE_POSITION + file.position,
            kind=NoticeKind.UNREAD,
            message=opening + (f"failed. {error}" if cause == error else cause),
            page=file.page,
        )
        is_new = True
    return is_new


async def count_pages(document: Document) -> Unread:
    """Count a document's unreadable pages."""
    unread = of_document(Page, document).filter(problem__isnull=False)
    decided = Task.filter(document_id=document.id, image_id=None, decision=Decision.IGNORE)
    ignored = await unread.filter(number__in=Subquery(decided.values("page"))).count()
    return Unread(await unread.count() - ignored, ignored)


async def count_parts(document: Document) -> Unread:
    """Count the other parts of a document that were not read, such as embedded files."""
    if not (notices := await _unread_notices(document)):
        return Unread()
    decided = Task.filter(document_id=document.id, type=TaskType.UNREAD_CONTENT, decision=Decision.IGNORE)
    is_ignored = await decided.filter(question=describe_unread(notices)).exists()
    return Unread(ignored=len(notices)) if is_ignored else Unread(undecided=len(notices))


async def _unread_notices(document: Document) -> list[tuple[int | None, str]]:
    notices = of_document(Notice, document).filter(kind=NoticeKind.UNREAD).order_by("position")
    return list(await notices.values_list("page", "message"))


async def _open(change: Change, document: Document, question: ReviewQuestion, **subject: Any) -> None:
    where = {"document_id": document.id, "generation": document.generation, **subject}
    change.link(
        document, Relation.QUESTIONED, await open_task(change, question, TaskPriority.CRITICAL, **where)
    )
