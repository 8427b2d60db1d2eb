"""Opens review tasks for the pages and other content that could not be read, and counts what is undecided."""

from typing import Any, NamedTuple

from tortoise.expressions import Q, Subquery

from actors.runtime.tasks import open_task
from domain.audit.events import Relation
from domain.documents.notices import NoticeKind, describe_unread
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, ReviewQuestion, TaskPriority, TaskType
from storage.ledger.change import Change
from storage.models import Document, Notice, Page, Task
from storage.queries.generations import of_document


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
        if question not in {task.question for task in covered}:
            await _open(change, document, ReviewQuestion(TaskType.UNREAD_CONTENT, question))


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
