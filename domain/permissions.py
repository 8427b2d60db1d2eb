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
from domain.documents.states import JOB_ENDINGS, OUTCOMES, READING, DocumentState, JobStatus
from domain.errors import ErrorCode, Refusal
from domain.figures.states import DescriptionState, ImageState
from domain.graph.states import GRAPH_UNDER_WAY, GraphStatus
from domain.review.actions import Action
from domain.review.states import TaskStatus

Obstacles = dict[Action, str]
"""For each action that is barred, the reason."""

_D, _I, _S = DocumentState, ImageState, DescriptionState
_AT_WORK = set(_I) - {_I.IGNORED, _I.REPROCESSING}

ALLOWED_STATES: dict[EntityKind, dict[Action, Collection[StrEnum]]] = {
    EntityKind.DOCUMENT: {
        Action.FORCE_READY: OUTCOMES - {_D.READY},
        Action.RETRY: {_D.FAILED},
        Action.UNLOCK: {_D.FAILED},
        Action.CANCEL: READING | OUTCOMES,
        Action.REPROCESS: {_D.READY, _D.BLOCKED},
        Action.EXTEND: {_D.REPROCESSING},
        Action.ABORT: {_D.REPROCESSING},
        Action.PURGE: set(_D),
    },
    EntityKind.IMAGE: {
        Action.IGNORE: _AT_WORK,
        Action.RESTORE: {_I.IGNORED},
        Action.RECLASSIFY: _AT_WORK - {_I.IMAGE_EXTRACTED, _I.FAILED},
        Action.UNLINK: {_I.DUPLICATE_LINKED},
        Action.PROMOTE: {_I.DUPLICATE_LINKED},
        Action.RETRY: {_I.FAILED},
        Action.REPROCESS: {_I.READY, _I.CANONICALIZED, _I.DUPLICATE_LINKED, _I.BLOCKED, _I.IGNORED},
        Action.EXTEND: {_I.REPROCESSING},
        Action.ABORT: {_I.REPROCESSING},
    },
    EntityKind.DESCRIPTION: {
        Action.EDIT: {_S.READY, _S.BLOCKED, _S.FAILED},
        Action.RETRY: {_S.FAILED},
        Action.REPROCESS: {_S.READY},
        Action.EXTEND: {_S.REPROCESSING},
        Action.ABORT: {_S.REPROCESSING},
    },
    EntityKind.TASK: dict.fromkeys(
        (Action.DECIDE, Action.CLAIM, Action.RELEASE, Action.ASSIGN), (TaskStatus.OPEN,)
    ),
    EntityKind.JOB: {Action.CANCEL: set(JobStatus) - JOB_ENDINGS},
    EntityKind.CHART: {Action.RETRY: {ChartStatus.FAILED}},
    EntityKind.GRAPH_RUN: {
        Action.PAUSE: GRAPH_UNDER_WAY,
        Action.RESUME: {GraphStatus.PAUSED},
        Action.CANCEL: GRAPH_UNDER_WAY,
    },
}


@dataclass(frozen=True, slots=True)
class Permissions:
    """An entity's state, and why some of the actions that its state allows are not open all the same."""

    kind: EntityKind
    state: StrEnum | None
    obstacles: Obstacles
    reserved: Obstacles = field(default_factory=dict)
    """A reviewer's actions that would here do what only a manager may, each with the reason."""

    def open_to(self, role: Role | None) -> list[Action]:
        table = ALLOWED_STATES.get(self.kind, {})
        in_state = (action for action, states in table.items() if self.state in states)
        unhindered = (each for each in in_state if each not in self.obstacles)
        return [each for each in unhindered if role and role.covers(self._role_for(each))]

    def _role_for(self, action: Action) -> Role:
        return Role.MANAGER if action in self.reserved else action.role

    def check(self, action: Action, role: Role | None) -> None:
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
    """Return what bars actions on a document. It `has_source` if its file was kept, or can be fetched."""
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
    """What the rules need to know of an image."""

    state: ImageState
    document_state: DocumentState
    is_archived: bool
    has_picture: bool
    has_fingerprint: bool

    @property
    def read_only_reason(self) -> str | None:
        """Why no action at all may be taken on it, if that is so."""
        if self.is_archived:
            return "The image belongs to an earlier reading of its document."
        if self.document_state is DocumentState.REPROCESSING:
            return "The image's document is being reprocessed."
        return None


def image_obstacles(
    image: ImageFacts, canonical: ImageFacts | None, description_state: DescriptionState | None
) -> Obstacles:
    """Return what bars actions on an image, given its diagram's canonical image and description, if any."""
    if image.read_only_reason:
        return dict.fromkeys(Action, image.read_only_reason)
    found = {}
    if not image.has_fingerprint:
        found = dict.fromkeys(
            (Action.RESTORE, Action.REPROCESS), "There is nothing in the picture to work on."
        )
    if not image.has_picture:
        found[Action.RETRY] = "The picture could not be taken from its file. Reprocess the document."
    if canonical and (canonical.state is not ImageState.READY or canonical.read_only_reason):
        found[Action.PROMOTE] = "The present canonical image is not READY, or is being reprocessed."
    if description_state is DescriptionState.REPROCESSING:
        found[Action.REPROCESS] = "Its diagram's description is being reprocessed."
    return found


def description_obstacles(canonical: ImageFacts, *, is_retired: bool) -> Obstacles:
    """Return what bars actions on a description, given its diagram's canonical image."""
    cause = "No image shows its diagram any more." if is_retired else canonical.read_only_reason
    if canonical.state is ImageState.REPROCESSING:
        cause = "Its diagram's canonical image is being reprocessed."
    return dict.fromkeys((Action.EDIT, Action.REPROCESS), cause) if cause else {}


def task_obstacles(
    assignee: str | None, person: str, *, is_manager: bool, being_reprocessed: EntityKind | None
) -> Obstacles:
    """Return what bars a person's actions on a task. `being_reprocessed` is any subject of it that is."""
    found = {}
    if assignee is None:
        found[Action.RELEASE] = "Nobody has the task."
    elif assignee == person:
        found[Action.CLAIM] = "You have the task already."
    else:
        barred = (Action.CLAIM,) if is_manager else (Action.CLAIM, Action.RELEASE, Action.DECIDE)
        found = dict.fromkeys(barred, f"{assignee} has the task.")
    if being_reprocessed:
        found[Action.DECIDE] = f"The task's {being_reprocessed.noun} is being reprocessed."
    return found


def graph_run_obstacles(*, is_paused_by_person: bool) -> Obstacles:
    """Return what bars actions on a graph run. One that paused by itself can still be paused by a person."""
    return {Action.PAUSE: "The run is paused already."} if is_paused_by_person else {}


def reserved_for_managers(
    person: str, assignees: Mapping[Action, Iterable[str | None]], *, had_failed: bool
) -> Obstacles:
    """Return the reviewer's actions that would here retry failed work, or end somebody else's task.

    `assignees` gives, for each action, who has the open tasks that it would end.
    """
    found = {
        action: f"This would end a task that {name} has. That needs the role MANAGER."
        for action, names in assignees.items()
        for name in names
        if name not in (None, person)
    }
    if had_failed:
        found[Action.RESTORE] = (
            "The image had failed or been cancelled, so bringing it back retries it. "
            "That needs the role MANAGER."
        )
    return found
