"""Gathers what decides which actions an entity is open to. The rules are in `domain.actions`."""

from typing import Any, Protocol, TypeVar
from uuid import UUID

from tortoise.models import Model

from domain.access import Principal, Role
from domain.actions import FROM_STATES, Action, Situation
from domain.states import (
    GRAPH_UNDER_WAY,
    DescriptionState,
    DocumentState,
    GraphStatus,
    ImageState,
    TaskStatus,
)
from storage.models import Corpus, Description, Diagram, Document, Entity, GraphRun, Image, Task
from storage.paging import Listing, Order

Row = TypeVar("Row", bound=Model)
Obstacles = dict[Action, str]

_OPEN_TASKS = Listing(Task, "image_id", (("state", TaskStatus.OPEN),), Order(("seq",)))
_GRAPH_RUNS = Listing(GraphRun, "document_id", (), Order(("seq",)))


class Rows(Protocol):
    """The API's batching loaders, or `Fresh`."""

    async def find(self, model: type[Row], id_: UUID | None) -> Row | None: ...

    async def get(self, model: type[Row], id_: UUID) -> Row: ...

    async def rows(self, listing: Listing, parent: UUID) -> list[Any]: ...


class Fresh:
    async def find(self, model: type[Row], id_: UUID | None) -> Row | None:
        return await model.get_or_none(id=id_) if id_ else None

    async def get(self, model: type[Row], id_: UUID) -> Row:
        return await model.get(id=id_)

    async def rows(self, listing: Listing, parent: UUID) -> list[Any]:
        return (await listing.rows([parent]))[parent]


async def situation(rows: Rows, entity: Entity, principal: Principal) -> Situation:
    obstacles: Obstacles = {}
    if isinstance(entity, Document):
        obstacles = _of_document(entity)
    elif isinstance(entity, Image):
        obstacles = await _of_image(rows, entity)
    elif isinstance(entity, Description):
        obstacles = await _of_description(rows, entity)
    elif isinstance(entity, Task):
        obstacles = await _of_task(rows, entity, principal)
    elif isinstance(entity, GraphRun) and entity.state is GraphStatus.PAUSED and not entity.waiting_for:
        obstacles = {Action.PAUSE: "The run is paused already."}
    reserved = await _reserved_for_managers(rows, entity, principal)
    return Situation(entity.entity_kind, getattr(entity, "state", None), obstacles, reserved)


async def open_actions(rows: Rows, entity: Entity, principal: Principal) -> list[Action]:
    if entity.entity_kind not in FROM_STATES:
        return []
    role = principal.role_in((await rows.get(Corpus, entity.corpus_id)).name)
    return (await situation(rows, entity, principal)).open_to(role)


async def correction_obstacle(rows: Rows, task: Task, principal: Principal) -> str | None:
    """Return why this person may not type in the task's page, if that would discard a manager's graph."""
    if task.image_id or task.state is not TaskStatus.OPEN or await _manages(rows, task, principal):
        return None
    runs = [
        run for run in await rows.rows(_GRAPH_RUNS, task.document_id) if run.generation == task.generation
    ]
    if not any(run.state in GRAPH_UNDER_WAY or run.completed for run in runs):
        return None
    return (
        "Typing in this page changes the document's text, which ends its knowledge graph. "
        "That needs the role MANAGER."
    )


async def _manages(rows: Rows, entity: Entity, principal: Principal) -> bool:
    return principal.may(Role.MANAGER, (await rows.get(Corpus, entity.corpus_id)).name)


async def _reserved_for_managers(rows: Rows, entity: Entity, principal: Principal) -> Obstacles:
    """Find the acts by which a reviewer would retry failed work, or end a task that somebody else has."""
    if not isinstance(entity, Image | Description) or await _manages(rows, entity, principal):
        return {}
    found: Obstacles = {}
    answers: list[tuple[Action, UUID]] = []
    if isinstance(entity, Image):
        answers += [(Action.IGNORE, entity.id), (Action.RECLASSIFY, entity.id)]
        if entity.error_message:
            found[Action.RESTORE] = (
                "The image had failed or been cancelled, so bringing it back retries it. "
                "That needs the role MANAGER."
            )
    if diagram := await rows.find(Diagram, entity.diagram_id):
        answers.append((Action.PROMOTE if isinstance(entity, Image) else Action.EDIT, diagram.canonical_id))
    for action, image_id in answers:
        for task in await rows.rows(_OPEN_TASKS, image_id):
            if task.assignee not in (None, principal.name):
                found[action] = (
                    f"This would end a task that {task.assignee} has. That needs the role MANAGER."
                )
    return found


def _of_document(document: Document) -> Obstacles:
    found = {}
    if document.settled:
        found[Action.CANCEL] = "The document has settled, so there is no work to cancel."
    else:
        found[Action.REPROCESS] = "The document is still being worked on. Wait until it has settled."
    if document.locked:
        found[Action.RETRY] = "The document waits for its password."
    else:
        found[Action.UNLOCK] = "The document is not a PDF that waits for its password."
    if not (document.blob or document.source_url):
        found[Action.RETRY] = "The file was not kept. Send it again."
    return found


async def _frozen(rows: Rows, image: Image) -> str | None:
    if image.archived:
        return "The image belongs to an earlier reading of its document."
    if (await rows.get(Document, image.document_id)).state is DocumentState.REPROCESSING:
        return "The image's document is being reprocessed."
    return None


async def _of_image(rows: Rows, image: Image) -> Obstacles:
    if cause := await _frozen(rows, image):
        return dict.fromkeys(Action, cause)
    found = {}
    if not image.perceptual_hash:
        found = dict.fromkeys(
            (Action.RESTORE, Action.REPROCESS), "There is nothing in the picture to work on."
        )
    if not image.blob:
        found[Action.RETRY] = "The picture could not be taken from its file. Reprocess the document."
    if diagram := await rows.find(Diagram, image.diagram_id):
        canonical = await rows.get(Image, diagram.canonical_id)
        if canonical.state is not ImageState.READY or await _frozen(rows, canonical):
            found[Action.PROMOTE] = "The present canonical image is not READY, or is being reprocessed."
        description = await rows.find(Description, diagram.description_id)
        if description and description.state is DescriptionState.REPROCESSING:
            found[Action.REPROCESS] = "Its diagram's description is being reprocessed."
    return found


async def _of_description(rows: Rows, description: Description) -> Obstacles:
    diagram = await rows.get(Diagram, description.diagram_id)
    canonical = await rows.get(Image, diagram.canonical_id)
    cause = "No image shows its diagram any more." if diagram.retired_at else await _frozen(rows, canonical)
    if canonical.state is ImageState.REPROCESSING:
        cause = "Its diagram's canonical image is being reprocessed."
    return dict.fromkeys((Action.EDIT, Action.REPROCESS), cause) if cause else {}


async def _of_task(rows: Rows, task: Task, principal: Principal) -> Obstacles:
    found = {}
    if task.assignee is None:
        found[Action.RELEASE] = "Nobody has the task."
    elif task.assignee == principal.name:
        found[Action.CLAIM] = "You have the task already."
    else:
        manages = await _manages(rows, task, principal)
        barred = (Action.CLAIM,) if manages else (Action.CLAIM, Action.RELEASE, Action.DECIDE)
        found = dict.fromkeys(barred, f"{task.assignee} has the task.")
    about = (
        await rows.get(Document, task.document_id),
        await rows.find(Image, task.image_id),
        await rows.find(Description, task.description_id),
    )
    if busy := next((each for each in about if each and each.state.name == "REPROCESSING"), None):
        found[Action.DECIDE] = f"The task's {busy.machine.subject} is being reprocessed."
    return found
