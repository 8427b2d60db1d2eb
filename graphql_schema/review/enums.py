"""Exposes the enums of review tasks and actions, with their descriptions."""

from domain.review import actions, tasks
from domain.review.states import TaskStatus
from graphql_schema.core.enums import expose

expose(
    TaskStatus,
    "Whether a task still needs a person.",
    OPEN="The task waits for a decision.",
    RESOLVED="A person decided the task.",
    CLOSED="The task became unnecessary before anyone decided it.",
)
expose(
    actions.Action,
    "Something that a person can do to an entity.",
    IGNORE="Leave an image out of the evidence, with `ignoreImage`.",
    RESTORE="Restore an ignored image, with `restoreImage`.",
    RECLASSIFY="Set an image's class, with `reclassifyImage`.",
    UNLINK="Separate a duplicate image from its diagram, with `unlinkImage`.",
    PROMOTE="Make a duplicate its diagram's canonical image, with `promoteImage`.",
    EDIT="Replace a diagram's description, with `editDescription`.",
    DECIDE="Decide a task, with `resolveTask`.",
    CLAIM="Assign a task to yourself, with `claimTask`.",
    RELEASE="Unassign a task, with `releaseTask`.",
    ASSIGN="Assign a task to a reviewer, with `assignTask`.",
    FORCE_READY="Make a document READY as it is, with `forceReady`.",
    RETRY="Retry what has failed, with `retry`.",
    PAUSE="Pause a graph run, with `pauseGraph`.",
    RESUME="Resume a graph run, with `resumeGraph`.",
    UNLOCK="Give a locked PDF its password, with `unlockDocument`.",
    CANCEL="Stop a document, a job or a graph run, with `cancel`.",
    REPROCESS="Process an entity again, with `reprocess`.",
    EXTEND="Extend the deadline of a reprocessing, with `extendReprocessing`.",
    ABORT="Stop a reprocessing, with `abortReprocessing`.",
    PURGE="Permanently delete a document, with `purge`.",
)
expose(
    tasks.TaskType,
    "What a task asks.",
    VERIFY_OCR="Check the words read in a figure, or look at a page that could not be read.",
    APPROVE_DUPLICATE="Say whether two images are the same figure.",
    WRITE_DESCRIPTION="Describe a figure.",
    APPROVE_CANONICALIZATION="Confirm a description that is being reused, or that is of a critical figure.",
    MARK_IGNORE="Say whether an image should be left out of the evidence.",
    CLASSIFY_DIAGRAM="Say whether an image is critical, supporting or decorative.",
    UNREAD_CONTENT="Say whether a document may be used without content that could not be read.",
    VERIFY_WORDS="Confirm or correct the words in doubt in a patent's record and claims.",
)
expose(
    tasks.TaskPriority,
    "How urgent a task is.",
    CRITICAL="The document is blocked until the task is decided.",
    STANDARD="An image waits for the decision.",
    LOW="Nothing waits for the decision.",
)
expose(
    tasks.Decision,
    "An answer to a task. `Task.allowedDecisions` lists those that a task accepts.",
    APPROVE="Accept what the task proposes.",
    REJECT="Decline what the task proposes.",
    CORRECT="Replace what the task proposes with the given `text`.",
    IGNORE="Continue without the image or the page, or leave the words in doubt. Needs a rationale.",
)
