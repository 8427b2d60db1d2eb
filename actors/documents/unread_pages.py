"""Opens review tasks for the pages that could not be read, and counts those pages."""

from tortoise.expressions import Q, Subquery

from actors.runtime.tasks import open_task
from domain.audit.events import Relation
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, ReviewQuestion, TaskPriority, TaskType
from storage.ledger.change import Change
from storage.models import Document, Page, Task
from storage.queries.generations import of_document


async def open_unread_page_tasks(change: Change, document: Document) -> None:
    """Open a review task for each unreadable page that has no open one.

    A page that a person has chosen to ignore, in this revision or an earlier one, is skipped.
    """
    about_pages = Task.filter(document_id=document.id, image_id=None)
    ignored_or_open = Q(decision=Decision.IGNORE) | Q(state=TaskStatus.OPEN, generation=document.generation)
    covered = {page for (page,) in await about_pages.filter(ignored_or_open).values_list("page")}
    for page in await of_document(Page, document).filter(problem__isnull=False).order_by("number"):
        if page.number not in covered:
            doubt = ReviewQuestion(
                TaskType.VERIFY_OCR, f"Page {page.number} could not be read: {page.problem}"
            )
            where = {"document_id": document.id, "generation": document.generation, "page": page.number}
            task = await open_task(change, doubt, TaskPriority.CRITICAL, **where)
            change.link(document, Relation.QUESTIONED, task)


async def count_unread_pages(document: Document) -> tuple[int, int]:
    """Return how many unreadable pages await a decision, and how many a person has chosen to ignore."""
    unread = of_document(Page, document).filter(problem__isnull=False)
    decided = Task.filter(document_id=document.id, image_id=None, decision=Decision.IGNORE)
    ignored = await unread.filter(number__in=Subquery(decided.values("page"))).count()
    return await unread.count() - ignored, ignored
