"""Lists, shows and decides review tasks, for `leadline review`."""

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
from api.wiring import foreground_worker
from domain.errors import ErrorCode, Refusal
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, TaskPriority
from storage.models import Comparison, Description, Document, Image, Task
from storage.queries import corpora

_SHORT_ID_LENGTH = 8


async def list_tasks(corpus_name: str, low: bool) -> int:
    """Print a corpus's open tasks, the most urgent first. `low` includes those of low priority."""
    corpus = await corpora.named(corpus_name)
    rows = Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN).order_by("urgency", "seq")
    tasks = await (rows if low else rows.exclude(priority=TaskPriority.LOW))
    if not tasks:
        say(f"Nothing waits for a person in the corpus {corpus.name!r}.")
        return DONE
    table(
        ("Task", "Priority", "Type", "About", "Similar to", "Assignee"),
        [
            (
                str(each.id)[:_SHORT_ID_LENGTH],
                each.priority,
                each.type,
                await _subject_of(each),
                await _candidate_of(each),
                each.assignee,
            )
            for each in tasks
        ],
    )
    say(f"\n{count(len(tasks), 'task')}. `leadline review TASK` shows one, and --decide answers it.")
    return DONE


async def show_tasks(store: Store, names: Sequence[str], picture: Path | None) -> int:
    """Print the named tasks in full, and save a single task's picture to `picture` if that is given."""
    tasks = [await _find_task(name) for name in names]
    if picture and (len(tasks) > 1 or tasks[0].image_id is None):
        raise Refusal(ErrorCode.INVALID, "--picture takes one task, which is about an image.")
    for task in tasks:
        await _print_task(task)
    if picture:
        await save(picture, await _task_picture(store, tasks[0]))
        say(f"The picture is in {picture}.")
    return DONE


async def decide_tasks(
    store: Store, names: Sequence[str], decision: Decision, rationale: str | None, text: str | None
) -> int:
    """Apply one decision to the named tasks, and run a worker until their documents have settled.

    If one of several tasks is refused, the others are still decided, and the result is `FAILED`.
    """
    tasks, status = [await _find_task(name) for name in names], DONE
    for task in tasks:
        try:
            await decisions.resolve(
                store.services, store.principal, task.id, decision, rationale=rationale, text=text
            )
            say(f"{decision}: {await _subject_of(task)}")
        except Refusal as refusal:
            if len(tasks) == 1:
                raise
            notice(f"{await _subject_of(task)}: {refusal.message}")
            status = FAILED
    documents = Document.filter(id__in={task.document_id for task in tasks})
    async with foreground_worker(store.services, store.settings):
        await show_progress(Subquery(documents.values("id")))
    for document in await documents:
        say(f"{document.filename} is {document.state}. {document.state_reason or ''}")
    return status


async def _find_task(name: str) -> Task:
    """Return the one task whose id starts with `name`, which must have at least four characters."""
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


async def _image_cite(image_id: object) -> str:
    image = await Image.get(id=image_id).select_related("document")
    return cite_line(image.document, image.place)


async def _subject_of(task: Task) -> str:
    """Return what a task is about: its image's cite, or else its document and page."""
    if task.image_id:
        return await _image_cite(task.image_id)
    filename = (await Document.get(id=task.document_id)).filename
    return f"{filename}, page {task.page}" if task.page else filename


async def _candidate_of(task: Task) -> str | None:
    """Return the cite and similarity of the possible duplicate that a task asks about, if there is one."""
    return f"{await _image_cite(task.candidate_id)} ({task.similarity:.0%})" if task.candidate_id else None


async def _print_task(task: Task) -> None:
    say(f"{task.type} ({task.priority}, {task.state}) {task.id}", "bold")
    say(f"About: {await _subject_of(task)}")
    if like := await _candidate_of(task):
        say(f"Similar to: {like}")
    say(task.question)
    if task.description_id:
        say(f"\nDescription, not a quotation:\n{(await Description.get(id=task.description_id)).text}\n")
    if task.state is TaskStatus.OPEN:
        say(f"Possible decisions: {', '.join(task.decision_rules.allowed())}\n")
    else:
        say(f"{task.ended_by}: {task.decision or 'closed'}. {task.rationale or ''}\n")


async def _task_picture(store: Store, task: Task) -> bytes:
    """Return a task's picture as a PNG: an overlay if it compares two figures, or else its one image."""
    if task.comparison_id:
        return await verification.render_overlay(store.services, await Comparison.get(id=task.comparison_id))
    async with images.open_specimen(store.services, await Image.get(id=task.image_id)) as specimen:
        return await asyncio.to_thread(specimen.path.read_bytes)
