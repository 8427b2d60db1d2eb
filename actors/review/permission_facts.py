"""Loads the facts that decide what a person may do to an entity. The rules are in `domain.permissions`."""

from typing import Any, Protocol, TypeVar
from uuid import UUID

from tortoise.models import Model

from domain import permissions as rules
from domain.access.roles import Principal, Role
from domain.decisions import page_correction_obstacle
from domain.documents.states import DocumentState
from domain.figures.states import DescriptionState, ImageState
from domain.graph.states import GRAPH_UNDER_WAY
from domain.permissions import ALLOWED_STATES, ImageFacts, Obstacles, Permissions
from domain.review.actions import Action
from domain.review.states import TaskStatus
from domain.review.tasks import TaskType
from storage.ledger.change import Change
from storage.models import Corpus, Description, Diagram, Document, Entity, GraphRun, Image, Task
from storage.queries.paging import Listing, Order

Row = TypeVar("Row", bound=Model)

_OPEN_TASKS = Listing(Task, "image_id", (("state", TaskStatus.OPEN),), Order(("seq",)))
_GRAPH_RUNS = Listing(GraphRun, "document_id", (), Order(("seq",)))


class RowLoader(Protocol):
    """A way to load rows: the API's batching loaders, or `DirectLoader`."""

    async def find(self, model: type[Row], id_: UUID | None) -> Row | None: ...

    async def get(self, model: type[Row], id_: UUID) -> Row: ...

    async def rows(self, listing: Listing, parent: UUID) -> list[Any]: ...


class DirectLoader:
    """A `RowLoader` that queries the database on every call, for use inside a transaction."""

    async def find(self, model: type[Row], id_: UUID | None) -> Row | None:
        return await model.get_or_none(id=id_) if id_ else None

    async def get(self, model: type[Row], id_: UUID) -> Row:
        return await model.get(id=id_)

    async def rows(self, listing: Listing, parent: UUID) -> list[Any]:
        return (await listing.rows([parent]))[parent]


async def permissions_of(rows: RowLoader, entity: Entity, principal: Principal) -> Permissions:
    """Return the `Permissions` that say which actions this person may take on an entity.

    They also give the reason for each action that is barred.
    """
    obstacles: Obstacles = {}
    if isinstance(entity, Document):
        obstacles = rules.document_obstacles(
            is_settled=entity.settled,
            is_locked=entity.locked,
            has_source=bool(entity.blob or entity.source_url),
        )
    elif isinstance(entity, Image):
        obstacles = await _image_obstacles(rows, entity)
    elif isinstance(entity, Description):
        obstacles = await _description_obstacles(rows, entity)
    elif isinstance(entity, Task):
        obstacles = await _task_obstacles(rows, entity, principal)
    elif isinstance(entity, GraphRun):
        obstacles = rules.graph_run_obstacles(is_paused_by_person=entity.is_paused_by_person)
    reserved = await _reserved_for_managers(rows, entity, principal)
    return Permissions(entity.entity_kind, getattr(entity, "state", None), obstacles, reserved)


async def check_allowed(change: Change, principal: Principal, entity: Entity, action: Action) -> None:
    """Refuse, with the reason, unless the person may take the action on the entity now."""
    permissions = await permissions_of(DirectLoader(), entity, principal)
    permissions.check(action, principal.role_in(change.corpus.name))


async def allowed_actions(rows: RowLoader, entity: Entity, principal: Principal) -> list[Action]:
    """Return the actions that this person may take on the entity in its present state."""
    if entity.entity_kind not in ALLOWED_STATES:
        return []
    role = principal.role_in((await rows.get(Corpus, entity.corpus_id)).name)
    return (await permissions_of(rows, entity, principal)).open_to(role)


async def correction_obstacle(rows: RowLoader, task: Task, principal: Principal) -> str | None:
    """Return why this person may not correct the page that a task asks about, or None if nothing bars it."""
    if task.image_id or task.type is TaskType.VERIFY_WORDS or task.state is not TaskStatus.OPEN:
        return None
    has_graph = any(
        run.generation == task.generation and (run.state in GRAPH_UNDER_WAY or run.completed)
        for run in await rows.rows(_GRAPH_RUNS, task.document_id)
    )
    return page_correction_obstacle(is_manager=await _is_manager(rows, task, principal), has_graph=has_graph)


async def _is_manager(rows: RowLoader, entity: Entity, principal: Principal) -> bool:
    return principal.may(Role.MANAGER, (await rows.get(Corpus, entity.corpus_id)).name)


async def _reserved_for_managers(rows: RowLoader, entity: Entity, principal: Principal) -> Obstacles:
    """Return the actions that a reviewer normally may take, but that need a manager on this entity.

    Each maps to its reason, such as that it would close a task that is assigned to somebody else. The result
    is empty for a manager.
    """
    if not isinstance(entity, Image | Description) or await _is_manager(rows, entity, principal):
        return {}
    # For each action, the image whose open tasks it would end.
    affected = (
        dict.fromkeys((Action.IGNORE, Action.RECLASSIFY), entity.id) if isinstance(entity, Image) else {}
    )
    if diagram := await rows.find(Diagram, entity.diagram_id):
        affected[Action.PROMOTE if isinstance(entity, Image) else Action.EDIT] = diagram.canonical_id
    assignees = {
        action: [task.assignee for task in await rows.rows(_OPEN_TASKS, image_id)]
        for action, image_id in affected.items()
    }
    had_failed = isinstance(entity, Image) and bool(entity.error_message)
    return rules.reserved_for_managers(principal.name, assignees, had_failed=had_failed)


async def _image_facts(rows: RowLoader, image: Image) -> ImageFacts:
    return ImageFacts(
        state=image.state,
        document_state=(await rows.get(Document, image.document_id)).state,
        is_archived=image.archived,
        has_picture=bool(image.blob),
        has_fingerprint=bool(image.perceptual_hash),
    )


async def _image_obstacles(rows: RowLoader, image: Image) -> Obstacles:
    canonical, description = None, None
    if diagram := await rows.find(Diagram, image.diagram_id):
        canonical = await _image_facts(rows, await rows.get(Image, diagram.canonical_id))
        description = await rows.find(Description, diagram.description_id)
    return rules.image_obstacles(
        await _image_facts(rows, image), canonical, description.state if description else None
    )


async def _description_obstacles(rows: RowLoader, description: Description) -> Obstacles:
    diagram = await rows.get(Diagram, description.diagram_id)
    canonical = await _image_facts(rows, await rows.get(Image, diagram.canonical_id))
    return rules.description_obstacles(canonical, is_retired=diagram.retired_at is not None)


async def _task_obstacles(rows: RowLoader, task: Task, principal: Principal) -> Obstacles:
    subjects = (
        (await rows.get(Document, task.document_id), DocumentState.REPROCESSING),
        (await rows.find(Image, task.image_id), ImageState.REPROCESSING),
        (await rows.find(Description, task.description_id), DescriptionState.REPROCESSING),
    )
    busy = (row.entity_kind for row, reprocessing in subjects if row and row.state is reprocessing)
    is_manager = await _is_manager(rows, task, principal)
    return rules.task_obstacles(
        task.assignee, principal.name, is_manager=is_manager, being_reprocessed=next(busy, None)
    )
