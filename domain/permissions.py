"""Which actions a person may take on an entity now. Commands and the API's `actions` share these rules.

`ALLOWED_STATES` gives the states in which each action is possible. The functions below it name the
obstacles that can bar an action even then, each as a sentence for the user.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from domain.access.roles import Role
from domain.audit.events import EntityKind
from domain.charts.states import ChartStatus
from domain.documents.states import (
    FINAL_JOB_STATUSES,
    OUTCOME_STATES,
    READING_STATES,
    DocumentState,
    JobStatus,
)
from domain.errors import ErrorCode, Refusal
from domain.figures.states import DescriptionState, ImageState
from domain.graph.states import GRAPH_UNDER_WAY, GraphStatus
from domain.review.actions import Action
from domain.review.states import TaskStatus

Obstacles = dict[Action, str]
"""The actions that are barred, each with the reason."""

_ACTIVE_IMAGE_STATES = set(ImageState) - {ImageState.IGNORED, ImageState.REPROCESSING}

ALLOWED_STATES: dict[EntityKind, dict[Action, Collection[StrEnum]]] = {
    EntityKind.DOCUMENT: {
        Action.FORCE_READY: OUTCOME_STATES - {DocumentState.READY},
        Action.RETRY: {DocumentState.FAILED},
        Action.UNLOCK: {DocumentState.FAILED},
        Action.CANCEL: READING_STATES | OUTCOME_STATES,
        Action.REPROCESS: {DocumentState.READY, DocumentState.BLOCKED},
        Action.EXTEND: {DocumentState.REPROCESSING},
        Action.ABORT: {DocumentState.REPROCESSING},
        Action.PURGE: set(DocumentState),
    },
    EntityKind.IMAGE: {
        Action.IGNORE: _ACTIVE_IMAGE_STATES,
        Action.RESTORE: {ImageState.IGNORED},
        Action.RECLASSIFY: _ACTIVE_IMAGE_STATES - {ImageState.IMAGE_EXTRACTED, ImageState.FAILED},
        Action.UNLINK: {ImageState.DUPLICATE_LINKED},
        Action.PROMOTE: {ImageState.DUPLICATE_LINKED},
        Action.RETRY: {ImageState.FAILED},
        Action.REPROCESS: {
            ImageState.READY,
            ImageState.CANONICALIZED,
            ImageState.DUPLICATE_LINKED,
            ImageState.BLOCKED,
            ImageState.IGNORED,
        },
        Action.EXTEND: {ImageState.REPROCESSING},
        Action.ABORT: {ImageState.REPROCESSING},
    },
    EntityKind.DESCRIPTION: {
        Action.EDIT: {DescriptionState.READY, DescriptionState.BLOCKED, DescriptionState.FAILED},
        Action.RETRY: {DescriptionState.FAILED},
        Action.REPROCESS: {DescriptionState.READY},
        Action.EXTEND: {DescriptionState.REPROCESSING},
        Action.ABORT: {DescriptionState.REPROCESSING},
    },
    EntityKind.TASK: dict.fromkeys(
        (Action.DECIDE, Action.CLAIM, Action.RELEASE, Action.ASSIGN), (TaskStatus.OPEN,)
    ),
    EntityKind.JOB: {Action.CANCEL: set(JobStatus) - FINAL_JOB_STATUSES},
    EntityKind.CHART: {Action.RETRY: {ChartStatus.FAILED}},
    EntityKind.GRAPH_RUN: {
        Action.PAUSE: GRAPH_UNDER_WAY,
        Action.RESUME: {GraphStatus.PAUSED},
        Action.CANCEL: GRAPH_UNDER_WAY,
    },
}


@dataclass(frozen=True, slots=True)
class Permissions:
    """The actions that are possible on one entity, given its state and any obstacles."""

    kind: EntityKind
    state: StrEnum | None
    obstacles: Obstacles
    reserved: Obstacles = field(default_factory=dict)
    """The actions that a reviewer could usually take but that here need a manager, each with the reason."""

    def open_to(self, role: Role | None) -> list[Action]:
        """Return the actions that a person with this role may take on the entity now."""
        table = ALLOWED_STATES.get(self.kind, {})
        in_state = (action for action, states in table.items() if self.state in states)
        unhindered = (each for each in in_state if each not in self.obstacles)
        return [each for each in unhindered if role and role.covers(self._role_for(each))]

    def _role_for(self, action: Action) -> Role:
        return Role.MANAGER if action in self.reserved else action.role

    def check(self, action: Action, role: Role | None) -> None:
        """Refuse an action that this role may not take now, saying why and which actions are allowed."""
        if action in self.open_to(role):
            return
        name, allowed = self.kind.noun, ", ".join(self.open_to(role)) or "nothing"
        states = ALLOWED_STATES.get(self.kind, {}).get(action)
        if states is None:
            raise Refusal(ErrorCode.INVALID, f"No {name} takes {action}. Allowed now: {allowed}.")
        if action in self.reserved and action in self.open_to(Role.MANAGER):
            raise Refusal(ErrorCode.FORBIDDEN, f"{self.reserved[action]} Allowed now: {allowed}.")
        cause = f"The {name} is {self.state}, and {action} needs it to be {' or '.join(sorted(states))}."
        raise Refusal(
            ErrorCode.CONFLICT,
            f"{self.obstacles.get(action, cause) if self.state in states else cause} Allowed now: {allowed}.",
        )


def document_obstacles(*, is_settled: bool, is_locked: bool, has_source: bool) -> Obstacles:
    """Return the actions that are barred on a document, each with the reason.

    `is_locked` says that it waits for a password, and `has_source` that its file was kept or can be fetched.
    """
    found = {}
    if is_settled:
        found[Action.CANCEL] = "The document has settled, so there is no work to cancel."
    else:
        found[Action.REPROCESS] = "The document is still being worked on. Wait until it has settled."
    if is_locked:
        found[Action.RETRY] = "The document waits for its password."
    else:
        found[Action.UNLOCK] = "The document is not a PDF that waits for its password."
    if not has_source:
        found[Action.RETRY] = "The file was not kept. Send it again."
    return found


@dataclass(frozen=True, slots=True)
class ImageFacts:
    """The facts about one image that the permission rules use."""

    state: ImageState
    document_state: DocumentState
    is_archived: bool
    has_picture: bool
    has_fingerprint: bool

    @property
    def read_only_reason(self) -> str | None:
        """The reason why no action at all may be taken on the image, or None."""
        if self.is_archived:
            return "The image belongs to an earlier revision of its document, or an edit has replaced it."
        if self.document_state is DocumentState.REPROCESSING:
            return "The image's document is being reprocessed."
        return None


def image_obstacles(
    image: ImageFacts, canonical: ImageFacts | None, description_state: DescriptionState | None
) -> Obstacles:
    """Return the actions that are barred on an image, each with the reason.

    `canonical` is the canonical image of the image's diagram, and `description_state` is the state of that
    diagram's description. Each is None if there is none.
    """
    if image.read_only_reason:
        return dict.fromkeys(Action, image.read_only_reason)
    found = {}
    if not image.has_fingerprint:
        found = dict.fromkeys(
            (Action.RESTORE, Action.REPROCESS), "The picture has no content that can be processed."
        )
    if not image.has_picture:
        found[Action.RETRY] = "The picture could not be extracted from its file. Reprocess the document."
    if canonical and (canonical.state is not ImageState.READY or canonical.read_only_reason):
        found[Action.PROMOTE] = "The current canonical image is not READY, or is being reprocessed."
    if description_state is DescriptionState.REPROCESSING:
        found[Action.REPROCESS] = "Its diagram's description is being reprocessed."
    return found


def description_obstacles(canonical: ImageFacts, *, is_retired: bool) -> Obstacles:
    """Return the actions that are barred on a diagram's description, each with the reason.

    `canonical` is the diagram's canonical image. `is_retired` says that no image shows the diagram any more.
    """
    cause = "No image shows its diagram any more." if is_retired else canonical.read_only_reason
    if canonical.state is ImageState.REPROCESSING:
        cause = "Its diagram's canonical image is being reprocessed."
    return dict.fromkeys((Action.EDIT, Action.REPROCESS), cause) if cause else {}


def task_obstacles(
    assignee: str | None, person: str, *, is_manager: bool, being_reprocessed: EntityKind | None
) -> Obstacles:
    """Return the actions that `person` is barred from taking on a task, each with the reason.

    If an entity that the task concerns is being reprocessed, `being_reprocessed` is that entity's kind.
    """
    found = {}
    if assignee is None:
        found[Action.RELEASE] = "The task is not assigned to anybody."
    elif assignee == person:
        found[Action.CLAIM] = "The task is already assigned to you."
    else:
        barred = (Action.CLAIM,) if is_manager else (Action.CLAIM, Action.RELEASE, Action.DECIDE)
        found = dict.fromkeys(barred, f"{assignee} has the task.")
    if being_reprocessed:
        found[Action.DECIDE] = f"The task's {being_reprocessed.noun} is being reprocessed."
    return found


def graph_run_obstacles(*, is_paused_by_person: bool) -> Obstacles:
    """Return the actions that are barred on a graph run, each with the reason.

    PAUSE is barred only if a person paused the run, and not if the run paused automatically.
    """
    return {Action.PAUSE: "The run is paused already."} if is_paused_by_person else {}


def reserved_for_managers(
    person: str, assignees: Mapping[Action, Iterable[str | None]], *, had_failed: bool
) -> Obstacles:
    """Return the actions that a reviewer could usually take but that here need a manager, with the reasons.

    These are restoring an image that `had_failed`, since that retries it, and any action that would end a
    task assigned to somebody other than `person`. `assignees` gives, for each action, the assignees of the
    open tasks that it would end.
    """
    found = {
        action: f"This would end a task that is assigned to {name}. That needs the role MANAGER."
        for action, names in assignees.items()
        for name in names
        if name not in (None, person)
    }
    if had_failed:
        found[Action.RESTORE] = (
            "The image had failed or been cancelled, so restoring it retries it. That needs the role MANAGER."
        )
    return found
