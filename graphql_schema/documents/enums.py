"""Exposes the enums of documents, pages and jobs, with their descriptions."""

from domain.documents import content, jobs, kinds, notices
from domain.documents.states import DocumentState, JobStatus
from graphql_schema.core.enums import expose

expose(
    DocumentState,
    "A document's state in the pipeline.",
    INGESTED="Stored, and not yet opened.",
    NORMALIZED="The file's format is known, and its text is being read.",
    TEXT_EXTRACTED="The text has been read, and is searchable from this state on.",
    IMAGES_EXTRACTED="The images have been extracted, and are being processed.",
    PARTIALLY_PROCESSED="At least 70% complete, with every critical image done.",
    READY="At least 90% complete, with every critical image done and none blocked.",
    BLOCKED="The document waits for a person. `stateReason` says why.",
    FAILED="The document could not be processed. `errorMessage` says why.",
    REPROCESSING="The document is being processed again.",
)
expose(
    JobStatus,
    "A job's progress. A document is settled when no automatic work remains on it.",
    PENDING="None of the job's documents has been opened.",
    PROCESSING="Some of the job's documents are not settled.",
    COMPLETED="All the documents are settled, and none failed.",
    PARTIAL_SUCCESS="All the documents are settled, and some failed.",
    FAILED="All the documents failed.",
)
expose(
    jobs.ProcessingStatus,
    "A summary of a document's state.",
    PENDING="Not yet opened.",
    PROCESSING="Automatic work remains.",
    COMPLETED="No automatic work remains, though the document may wait for a person.",
    FAILED="The document could not be processed.",
)
expose(
    jobs.JobType,
    "Whether a job has one document or several.",
    SINGLE="The job has one document.",
    BATCH="The job has several documents.",
)
expose(
    content.ContentType,
    "A file's format, as detected from its bytes.",
    PDF="PDF, with a text layer or scanned.",
    TXT="Plain text.",
    DOCX="A Word document.",
    HTML="A web page.",
    XML="A USPTO grant or application.",
    TIFF="A scan of one or more pages.",
    PNG="A PNG picture of a page.",
    JPEG="A JPEG picture of a page.",
)
expose(
    content.PageKind,
    "What a page holds.",
    FRONT="A patent's front page.",
    TEXT="Running text.",
    DRAWING="A drawing sheet.",
    BLANK="An empty page.",
)
expose(
    content.ReadMethod,
    "How a page's text was obtained.",
    TEXT_LAYER="Taken from the file's own text layer.",
    OCR="Recognised in the page's picture by OCR.",
    FORM_DATA="Taken from the data of an XFA form, which the page does not show.",
    PERSON="Typed in by a person.",
    NONE="No text was taken from the page.",
)
expose(
    content.OcrName,
    "An OCR engine.",
    "OcrEngine",
    RAPIDOCR="RapidOCR, the default.",
    DOCTR="docTR, which is installed as an optional extra.",
)
expose(
    content.BlockKind,
    "The type of a block of text.",
    HEADING="A heading.",
    PARAGRAPH="A paragraph, a claim or one of its clauses, a list item or a caption.",
    TABLE="A table: a line for each row, with tabs between its cells.",
    FORMULA="A formula that is a picture. Its text is the placeholder `[formula]`.",
    FOOTNOTE="A footnote or an endnote.",
)
expose(
    kinds.DocumentKind,
    "The type of source that a document is. Being READY does not mean that it may support a claim.",
    PATENT="A patent or a published application.",
    OFFICE_ACTION="A patent office's communication.",
    PRODUCT_DOC="A manual or a data sheet.",
    LEGAL_TEXT="A court paper or other legal text.",
    OTHER="None of the other kinds, as far as could be detected.",
)
expose(
    notices.NoticeKind,
    "What a notice reports.",
    HIDDEN_TEXT="The file has words that cannot be seen on the page. They are left out of the text.",
    REDACTION="Words are blacked out. The text has `[redacted]` in their place.",
    UNREAD="Content could not be read, such as an embedded file.",
)
