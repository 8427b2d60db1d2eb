"""The domain's enums, as clients read about them."""

from enum import Enum
from typing import Any

import strawberry

from domain import (
    access,
    actions,
    audit,
    classifying,
    content,
    errors,
    figures,
    jobs,
    kinds,
    likeness,
    prompts,
    provenance,
    search,
    states,
    tasks,
)


def expose(enum: type[Enum], description: str, name: str | None = None, /, **values: str) -> None:
    exposed: Any = strawberry.enum(enum, name=name, description=description)
    for value in exposed.__strawberry_definition__.values:
        value.description = values[value.name]


expose(
    states.DocumentState,
    "Where a document stands in the pipeline.",
    INGESTED="Stored, and not yet opened.",
    NORMALIZED="Its format is known, and it is being read.",
    TEXT_EXTRACTED="Its text is read, and searchable from here on.",
    IMAGES_EXTRACTED="Its images are being worked on.",
    PARTIALLY_PROCESSED="At least 70% complete, with every critical image done.",
    READY="At least 90% complete, with every critical image done and none blocked.",
    BLOCKED="It waits for a person. `stateReason` says why.",
    FAILED="It could not be processed. `errorMessage` says why.",
    REPROCESSING="It is being read again.",
)
expose(
    states.ImageState,
    "Where an image stands in the pipeline.",
    IMAGE_EXTRACTED="Cut from its document.",
    HASHED="Fingerprinted, and waiting to be checked against the registry.",
    DUPLICATE_CHECKED="Checked against the registry.",
    DUPLICATE_LINKED="It shows a diagram that is already registered.",
    UNIQUE="It is the canonical image of a diagram.",
    IGNORED="Not evidence. `ignoredReason` says why.",
    NEEDS_INTERPRETATION="Waiting to be read and described.",
    INTERPRETED="Read and described.",
    NEEDS_HITL="Its description waits for a person.",
    CANONICALIZED="Its description is its diagram's.",
    REPROCESSING="It is being worked on again.",
    READY="Described, and searchable.",
    BLOCKED="It looks like a registered image, and a person must decide.",
    FAILED="It could not be processed. `errorMessage` says why.",
)
expose(
    states.JobStatus,
    "How far a job has come.",
    PENDING="None of its documents has been opened.",
    PROCESSING="Some of its documents are not settled.",
    COMPLETED="All are settled, and none failed.",
    PARTIAL_SUCCESS="All are settled, and some failed.",
    FAILED="All failed.",
)
expose(
    states.TaskStatus,
    "Whether a task still needs a person.",
    OPEN="It waits for a decision.",
    RESOLVED="A person decided it.",
    CLOSED="It lost its point before anyone decided it.",
)
expose(
    states.Trigger,
    "What set a change off.",
    AUTOMATIC="The pipeline's own rules.",
    HITL="A person's decision on a task.",
    MANUAL="An administrative act.",
    EXTERNAL="A request from outside, such as an upload.",
)
expose(
    jobs.ProcessingStatus,
    "A document's state, in brief.",
    PENDING="Not yet opened.",
    PROCESSING="Automatic work remains.",
    COMPLETED="Settled, though it may wait for a person.",
    FAILED="It could not be processed.",
)
expose(jobs.JobType, "The size of a job.", SINGLE="One document.", BATCH="Several documents.")
expose(
    content.ContentType,
    "A file's format, as found in its bytes.",
    PDF="PDF, with a text layer or scanned.",
    TXT="Plain text.",
    DOCX="A Word document.",
    HTML="A web page.",
    XML="A USPTO grant or application.",
    TIFF="A scan of one or more pages.",
    PNG="A picture of a page.",
    JPEG="A picture of a page.",
)
expose(
    content.PageKind,
    "What a page holds.",
    FRONT="A patent's front page.",
    TEXT="Running text.",
    DRAWING="A drawing sheet.",
    BLANK="Nothing.",
)
expose(
    content.ReadMethod,
    "How a page's text was had.",
    TEXT_LAYER="From the file's own text.",
    OCR="By recognising the page's picture.",
    PERSON="Typed in by a person.",
    NONE="No text was taken from it.",
)
expose(
    content.OcrName,
    "An OCR engine.",
    "OcrEngine",
    RAPIDOCR="RapidOCR, the default.",
    DOCTR="docTR, an extra.",
)
expose(
    content.BlockKind,
    "What a block of text is.",
    HEADING="A heading.",
    PARAGRAPH="A paragraph, a claim or one of its clauses, a list item or a caption.",
    TABLE="A table: a line for each row, with tabs between its cells.",
    FORMULA="A formula that is a picture. Its text is the placeholder `[formula]`.",
    FOOTNOTE="A footnote or an endnote.",
)
expose(
    kinds.DocumentKind,
    "What sort of source a document is. Being READY does not mean that it may support a claim.",
    PATENT="A patent or a published application.",
    OFFICE_ACTION="A patent office's communication.",
    PRODUCT_DOC="A manual or a data sheet.",
    LEGAL_TEXT="A court paper or other legal text.",
    OTHER="None of these, as far as could be told.",
)
expose(
    figures.DiagramType,
    "How much an image counts toward its document's completion.",
    CRITICAL="Weight 2. Its document cannot be READY without it.",
    SUPPORTING="Weight 1.",
    DECORATIVE="Weight 0.1.",
)
expose(
    classifying.Rule,
    "Why an image has its class.",
    "ClassificationRule",
    LOGO="Decorative: a logo or an icon.",
    BARCODE="Decorative: a barcode.",
    BORDER="Decorative: a border, a rule or a band.",
    REPEATED="Decorative: small or in the margin, and repeated in its document.",
    TINY="Decorative: no larger than an icon.",
    KEY_WORD="Critical: it or its caption has the word system, method or process.",
    TITLE="Critical: it or its caption has the document's title.",
    FIRST_PAGE="Critical: it is on the first page.",
    LABELLED="Supporting: a numbered figure.",
    DEFAULT="Supporting: no other rule applies.",
    PERSON="A person said so.",
)
expose(
    likeness.Medium,
    "How a picture is compared.",
    INK="Line art: stroke by stroke.",
    TONE="A photograph or a screenshot: by tone and colour.",
)
expose(
    states.DescriptionState,
    "Where a description stands.",
    DRAFT="Proposed, and not in use.",
    READY="Its diagram's current description.",
    REPROCESSING="Current, but out of search while a new version is drafted.",
    BLOCKED="Current, while a new version waits for a person.",
    FAILED="Current: its reprocessing failed or was aborted.",
    ARCHIVED="Replaced, or never adopted.",
)
expose(
    states.ReprocessingStatus,
    "How far a reprocessing has come.",
    RUNNING="Under way.",
    OVERDUE="Still under way past its deadline. Extend or abort it.",
    COMPLETED="Its results are in use, or wait for a person.",
    ABORTED="A person ended it, and the earlier results stand.",
    FAILED="It could not be done, and the earlier results stand.",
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
    provenance.ReportFormat, "The format of a report.", PROV="W3C PROV-JSON.", HTML="A page to read or print."
)
expose(
    prompts.RequestStatus,
    "What came of a request to a model.",
    "ModelRequestStatus",
    SENT="No answer has come, or its worker stopped first.",
    ANSWERED="The reply fits its schema.",
    INVALID="The reply does not fit its schema.",
    FAILED="There was no reply.",
)
expose(
    figures.DescriptionSource,
    "Who wrote a description. None is a quotation.",
    EXTRACTED="Put together from its caption, the passages about it and the words in it.",
    MODEL="A language model.",
    HUMAN="A person.",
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
expose(
    access.Role,
    "What a token may do in a corpus. Each role includes those before it.",
    "AccessRole",
    VIEWER="Read, search and subscribe.",
    REVIEWER="Decide tasks, and act on images and descriptions.",
    MANAGER="Add, override, retry, cancel and reprocess; assign tasks; set budgets.",
    ADMIN="Everything, in every corpus, and make corpora, grant roles and purge.",
)
expose(
    errors.ErrorCode,
    "Why a request was turned down.",
    INVALID="An argument is wrong.",
    NOT_FOUND="There is no such thing, or the token may not see it.",
    FORBIDDEN="The token lacks the role.",
    CONFLICT="Something else happened first.",
)
expose(
    audit.EntityKind,
    "The type of an entity.",
    CORPUS="A `Corpus`.",
    REVISION="A `Revision`.",
    REPROCESSING="A `Reprocessing`.",
    MODEL_REQUEST="A `ModelRequest`.",
    JOB="An `IngestionJob`.",
    DOCUMENT="A `Document`.",
    CHUNK="A `Chunk`.",
    BLOCK="A `TextBlock`.",
    SENTENCE="A `Sentence`.",
    IMAGE="An `Image`.",
    DIAGRAM="A `Diagram`.",
    DESCRIPTION="A `DiagramDescription`.",
    TASK="A `Task`.",
    GRAPH_RUN="A `GraphRun`.",
    ANALYSIS="An `Analysis`.",
    PHASE="A `Phase`.",
    VARIATION="A `Variation`.",
    ENTITY="An `Entity`.",
    EVENT="An `Event`.",
    CLAIM="A `Claim`.",
    LIMITATION="A `Limitation`.",
    CHART="A `Chart`.",
    EVIDENCE="A piece of `Evidence`.",
)
expose(
    audit.Relation,
    "How a lineage record's target came from its source.",
    SUBMITTED="A job brought a document.",
    EXTRACTED="A chunk, a block or an image was taken from a document, or a sentence or an event from those.",
    SAME_TEXT="A later document has the same text.",
    CANONICAL="An image became a diagram's canonical one.",
    DUPLICATE="An image was linked to a diagram.",
    DESCRIBED="A diagram was given a description.",
    QUESTIONED="A task was opened about an image, a description or a document.",
    ASKED="A model was asked about an image, or in a phase.",
    ANSWERED="A model's reply, or a person's answer to a task, became a description or a variation.",
    REVISED="A document or an image was given a revision.",
    REPROCESSED="An entity was reprocessed, or a reprocessing gave a new version.",
    ANALYSED="A document had a graph run, a sentence was analysed, or an analysis found an event.",
    TRIED="A run came to an analysis, that to a phase, or that to a variation.",
    REUSED="An analysis took another's results.",
    MENTIONED="A sentence names an entity.",
    TAKES_PART="An entity has a role in an event.",
    CHARTED="A claim or a reference went into a chart, or a chart's limitation was given evidence.",
    CITED="Evidence was taken from a document's text or from an image.",
    DERIVED_FROM="The target is a later version of the source.",
)
expose(
    search.MatchKind,
    "How a hit was found.",
    KEYWORD="It has words of the query.",
    VECTOR="It is close to the query in meaning.",
)
expose(search.HitKind, "What a hit is.", PASSAGE="A chunk of the text.", FIGURE="An image.")
