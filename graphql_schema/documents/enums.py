"""The descriptions of the enums of documents and jobs."""

from domain.documents import content, jobs, kinds
from domain.documents.states import DocumentState, JobStatus
from graphql_schema.core.enums import expose

expose(
    DocumentState,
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
    JobStatus,
    "How far a job has come.",
    PENDING="None of its documents has been opened.",
    PROCESSING="Some of its documents are not settled.",
    COMPLETED="All are settled, and none failed.",
    PARTIAL_SUCCESS="All are settled, and some failed.",
    FAILED="All failed.",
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
