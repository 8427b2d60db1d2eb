"""The descriptions of the enums of review tasks and recovery."""

from domain.review import actions, tasks
from domain.review.states import TaskStatus
from graphql_schema.core.enums import expose

expose(
    TaskStatus,
    "Whether a task still needs a person.",
    OPEN="It waits for a decision.",
    RESOLVED="A person decided it.",
    CLOSED="It lost its point before anyone decided it.",
)
expose(
    actions.Action,
    "Something that a person can do to an entity.",
    IGNORE="`ignoreImage`",
    RESTORE="`restoreImage`",
    RECLASSIFY="`reclassifyImage`",
    UNLINK="`unlinkImage`",
    PROMOTE="`promoteImage`",
    EDIT="`editDescription`",
    DECIDE="`resolveTask`",
    CLAIM="`claimTask`",
    RELEASE="`releaseTask`",
    ASSIGN="`assignTask`",
    FORCE_READY="`forceReady`",
    RETRY="`retry`",
    PAUSE="`pauseGraph`.",
    RESUME="`resumeGraph`.",
    UNLOCK="`unlockDocument`",
    CANCEL="`cancel`",
    REPROCESS="`reprocess`",
    EXTEND="`extendReprocessing`",
    ABORT="`abortReprocessing`",
    PURGE="`purge`",
)
expose(
    tasks.TaskType,
    "What a task asks.",
    VERIFY_OCR="Check the words read in a figure, or look at a page that could not be read.",
    APPROVE_DUPLICATE="Say whether two images are the same figure.",
    WRITE_DESCRIPTION="Describe a figure.",
    APPROVE_CANONICALIZATION="Confirm a description that is being reused, or a critical figure's.",
    MARK_IGNORE="Say whether an image is evidence.",
    CLASSIFY_DIAGRAM="Say how much an image counts.",
)
expose(
    tasks.TaskPriority,
    "How urgent a task is.",
    CRITICAL="Its document is blocked until it is decided.",
    STANDARD="An image waits for it.",
    LOW="Nothing waits for it.",
)
expose(
    tasks.Decision,
    "An answer to a task. `Task.allowedDecisions` lists those that it takes.",
    APPROVE="Yes, as proposed.",
    REJECT="No.",
    CORRECT="Use the text that is given instead.",
    IGNORE="Go on without the image or the page. Needs a rationale.",
)
