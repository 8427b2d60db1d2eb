"""`leadline review`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from tortoise.expressions import Subquery

from actors.figures import images, verification
from actors.review import decisions
from api.cli.core.output import cite_line, count, notice, save, say, table
from api.cli.core.progress import show_progress
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import working_in_foreground
from domain.errors import ErrorCode, Refusal
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, TaskPriority
from storage.models import Comparison, Description, Document, Image, Task
from storage.queries import corpora

_SHORT_ID = 8


async def list_tasks(corpus_name: str, low: bool) -> int:
    corpus = await corpora.named(corpus_name)
    rows = Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN).order_by("urgency", "seq")
    tasks = await (rows if low else rows.exclude(priority=TaskPriority.LOW))
    if not tasks:
        say(f"Nothing waits for a person in the corpus {corpus.name!r}.")
        return DONE
    table(
        ("Task", "Priority", "Type", "About", "Like", "Has it"),
        [
            (
                str(each.id)[:_SHORT_ID],
                each.priority,
                each.type,
                await _about(each),
                await _like(each),
                each.assignee,
            )
            for each in tasks
        ],
    )
    say(f"\n{count(len(tasks), 'task')}. `leadline review TASK` shows one, and --decide answers it.")
    return DONE


async def show(store: Store, names: Sequence[str], picture: Path | None) -> int:
    tasks = [await _find(name) for name in names]
    if picture and (len(tasks) > 1 or tasks[0].image_id is None):
        raise Refusal(ErrorCode.INVALID, "--picture takes one task, which is about an image.")
    for task in tasks:
        await _show(task)
    if picture:
        await save(picture, await _picture(store, tasks[0]))
        say(f"The picture is in {picture}.")
    return DONE


async def decide(
    store: Store, names: Sequence[str], decision: Decision, why: str | None, text: str | None
) -> int:
    """Returns when what follows from the decisions has settled."""
    tasks, status = [await _find(name) for name in names], DONE
    for task in tasks:
        try:
            await decisions.resolve(
                store.services, store.principal, task.id, decision, rationale=why, text=text
            )
            say(f"{decision}: {await _about(task)}")
        except Refusal as refusal:
            if len(tasks) == 1:
                raise
            notice(f"{await _about(task)}: {refusal.message}")
            status = FAILED
    documents = Document.filter(id__in={task.document_id for task in tasks})
    async with working_in_foreground(store.services, store.settings):
        await show_progress(Subquery(documents.values("id")))
    for document in await documents:
        say(f"{document.filename} is {document.state}. {document.state_reason or ''}")
    return status


async def _find(name: str) -> Task:
    """By its id, or the start of that."""
    start = name.strip().lower()
    ids = []
    with suppress(ValueError):  # Not the start of any id.
        digits = start.replace("-", "")
        lowest, highest = (UUID(digits.ljust(32, filler)) for filler in "0f")
        within = Task.filter(id__gte=lowest, id__lte=highest).limit(2)
        ids = [id_ for (id_,) in await within.values_list("id") if len(start) >= 4]
    if len(ids) != 1:
        problem = "Several tasks have an id that starts" if ids else "No task has an id that starts"
        raise Refusal(ErrorCode.INVALID if ids else ErrorCode.NOT_FOUND, f"{problem} with {name!r}.")
    return await Task.get(id=ids[0])


async def _cite(image_id: object) -> str:
    image = await Image.get(id=image_id).select_related("document")
    return cite_line(image.document, image.place)


async def _about(task: Task) -> str:
    if task.image_id:
        return await _cite(task.image_id)
    return f"{(await Document.get(id=task.document_id)).filename}, page {task.page}"


async def _like(task: Task) -> str | None:
    return f"{await _cite(task.candidate_id)} ({task.similarity:.0%})" if task.candidate_id else None


async def _show(task: Task) -> None:
    say(f"{task.type} ({task.priority}, {task.state}) {task.id}", "bold")
    say(f"About: {await _about(task)}")
    if like := await _like(task):
        say(f"Like: {like}")
    say(task.question)
    if task.description_id:
        say(f"\nDescription, not a quotation:\n{(await Description.get(id=task.description_id)).text}\n")
    if task.state is TaskStatus.OPEN:
        say(f"It takes: {', '.join(task.decision_rules.allowed())}\n")
    else:
        say(f"{task.ended_by}: {task.decision or 'closed'}. {task.rationale or ''}\n")


async def _picture(store: Store, task: Task) -> bytes:
    if task.comparison_id:
        return await verification.overlay(store.services, await Comparison.get(id=task.comparison_id))
    async with images.specimen(store.services, await Image.get(id=task.image_id)) as taken:
        return await asyncio.to_thread(taken.path.read_bytes)
