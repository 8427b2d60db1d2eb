"""The descriptions of the enums of the audit trail, lineage and purges."""

from domain.audit import provenance
from domain.audit.events import EntityKind, Relation, Trigger
from graphql_schema.core.enums import expose

expose(
    Trigger,
    "What set a change off.",
    AUTOMATIC="The pipeline's own rules.",
    HITL="A person's decision on a task.",
    MANUAL="An administrative act.",
    EXTERNAL="A request from outside, such as an upload.",
)
expose(
    provenance.ReportFormat, "The format of a report.", PROV="W3C PROV-JSON.", HTML="A page to read or print."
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
