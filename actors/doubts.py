"""Keeps a document's one VERIFY_WORDS task in step with the doubts in its record and claims."""

from typing import NamedTuple

from actors.runtime.tasks import close_tasks, open_task
from domain.audit.events import Relation
from domain.documents.citations import Paragraph
from domain.documents.citations.doubts import DoubtedWord
from domain.review.doubts import doubts_to_review, is_settled, question_about
from domain.review.states import TaskStatus
from domain.review.tasks import ReviewQuestion, TaskPriority, TaskType
from storage.ledger.change import Change
from storage.models import Claim, Document, Patent, Record, Task, Text
from storage.queries.generations import of_document


class ToReview(NamedTuple):
    """The doubts in a document's record and claims, and the question that lists them with any discrepancy."""

    doubts: tuple[DoubtedWord, ...] = ()
    question: str | None = None
    priority: TaskPriority = TaskPriority.LOW


async def find_to_review(document: Document) -> ToReview:
    """Return what a person should check in a document. A fact that a person has corrected is left out."""
    patent = await Record.of(document)
    if not isinstance(patent, Patent):
        return ToReview()
    # Not the cached map, since the caller may have changed this one in a transaction that is still open.
    cite_map = (await of_document(Text, document).only("id", "layout").get()).cite_map
    claims = await of_document(Claim, document).values_list("start", "end", "number")
    doubts = doubts_to_review(
        cite_map,
        (fact for fact in patent.facts if fact.field not in document.corrections),
        (Paragraph(start, end, str(number)) for start, end, number in claims),
    )
    # A word in doubt carries its own warning wherever it is quoted, but a missing claim has no word to mark.
    priority = TaskPriority.STANDARD if patent.discrepancies else TaskPriority.LOW
    return ToReview(tuple(doubts), question_about(cite_map, doubts, patent.discrepancies or ()), priority)


async def update_task(change: Change, document: Document) -> None:
    """Open, reword or close a document's VERIFY_WORDS task. Call it once its text or record has changed.

    An open task passes to the document's current generation, so call this before an earlier one is archived.
    What a person has settled is not asked again, in any generation.
    """
    tasks = Task.filter(document_id=document.id, type=TaskType.VERIFY_WORDS)
    _, question, priority = await find_to_review(document)
    if question is None:
        await close_tasks(change, tasks, "Nothing in the record or the claims is in doubt any more.")
        return
    settled = [each for (each,) in await tasks.filter(state=TaskStatus.RESOLVED).values_list("question")]
    if is_settled(question, settled):
        await close_tasks(change, tasks, "A person has already settled what remains in doubt.")
    elif task := await tasks.filter(state=TaskStatus.OPEN).first():
        if (task.question, task.generation) != (question, document.generation):
            await change.update(
                task,
                question=question,
                generation=document.generation,
                priority=priority,
                urgency=priority.rank,
            )
    else:
        task = await open_task(
            change,
            ReviewQuestion(TaskType.VERIFY_WORDS, question),
            priority,
            document_id=document.id,
            generation=document.generation,
        )
        change.link(document, Relation.QUESTIONED, task)
