"""Exposes the enums of the audit trail, lineage and provenance, with their descriptions."""

from domain.audit import provenance
from domain.audit.events import EntityKind, Relation, Trigger
from graphql_schema.core.enums import expose

expose(
    Trigger,
    "What caused a change.",
    AUTOMATIC="The pipeline's own rules.",
    HITL="A person's decision on a task (human in the loop).",
    MANUAL="A person's command, such as a retry or a cancellation.",
    EXTERNAL="A request from outside, such as an upload.",
)
expose(
    provenance.ReportFormat,
    "The file format of a provenance report.",
    PROV="W3C PROV-JSON.",
    HTML="A web page to read or print.",
)
expose(
    EntityKind,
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
    Relation,
    "How a lineage record's target came from its source.",
    SUBMITTED="A job submitted a document.",
    EXTRACTED="The target was extracted from the source, such as a chunk or an image from a document.",
    ATTACHED="The target's file is embedded in the source document, as in a PDF portfolio.",
    SAME_TEXT="A later document has the same text.",
    CANONICAL="An image became a diagram's canonical image.",
    DUPLICATE="An image was linked to a diagram.",
    DESCRIBED="A diagram was given a description.",
    QUESTIONED="A task was opened about an image, a description or a document.",
    ASKED="A request was sent to a language model about an image, or for a phase of an analysis.",
    ANSWERED="A model's reply, or a person's answer to a task, became a description or a variation.",
    REVISED="A document or an image was given a revision.",
    REPROCESSED="An entity was reprocessed, or a reprocessing produced a new revision or description.",
    ANALYSED="A document had a graph run, a sentence was analysed, or an analysis found an event.",
    TRIED="A graph run began an analysis, an analysis began a phase, or a phase began a variation.",
    REUSED="An analysis reused another's results.",
    MENTIONED="A sentence names an entity.",
    TAKES_PART="An entity has a role in an event.",
    CHARTED="A claim or a reference was put in a chart, or a chart's limitation was given evidence.",
    CITED="Evidence was taken from a document's text or from an image.",
    DERIVED_FROM="The target is a later version of the source.",
)
