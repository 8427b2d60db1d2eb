"""Exposes the enums of the knowledge graph, with their descriptions."""

from domain.graph import export, findings, gssr
from domain.graph.states import AnalysisStatus, GraphStatus, PhaseStatus, VariationStatus
from graphql_schema.core.enums import expose

expose(
    findings.Karaka,
    "A kāraka: the part that something plays in an event. The terms are from Sanskrit grammar.",
    KARTA="The doer of the action.",
    KARMA="The object: what the action is done to.",
    KARANA="The instrument, material or channel.",
    SAMPRADANA="The recipient or end point.",
    APADANA="The source: where something comes from.",
    ADHIKARANA="The place or time of the action.",
)
expose(
    findings.Generator,
    "What analyses sentences for the knowledge graph.",
    LLM="A language model.",
    PARSER="Rules over a dependency parse.",
)
expose(
    export.GraphFormat,
    "A file format for graphs.",
    GRAPHML="GraphML, for Gephi, yEd and the like.",
    JSON_LD="JSON-LD, for RDF tools.",
)
expose(
    gssr.GraphAction,
    "A step of sentence analysis that a client can take. Each has a mutation of the same name.",
    NEXT_SENTENCE="Take the next sentence, with `nextSentence`.",
    START_PHASE="Start the sentence's current phase, with `startPhase`.",
    REFINE_VARIATION="Ask for a corrected variation, with `refineVariation`.",
    GENERATE_VARIATION="Ask for a new variation, with `generateVariation`.",
    CHECK_CONSENSUS="Check whether the variations agree, with `checkConsensus`.",
    RUN_SCORER="Score the variations, with `runScorer`.",
    COMPLETE_PHASE="Select the best variation, with `completePhase`.",
    NEXT_PHASE="Move on to the next phase, with `nextPhase`.",
    COMPLETE_SENTENCE="Add the sentence's results to the graph, with `completeSentence`.",
)
expose(
    GraphStatus,
    "The status of a document's knowledge graph, or of one run that builds it.",
    NOT_STARTED="The document has had no run.",
    IN_PROGRESS="Sentences are being analysed.",
    PAUSED="Paused by a person, or for the reason in `waitingFor`.",
    COMPLETE="Every sentence has ended, and at least one did not fail.",
    FAILED="Every sentence failed.",
    CANCELLED="The run was cancelled. Sentences that were complete by then stay in the graph.",
)
expose(
    AnalysisStatus,
    "The status of a sentence's analysis.",
    PENDING="The analysis has not started.",
    IN_PROGRESS="The analysis is in one of its phases.",
    COMPLETE="The results are in the graph.",
    FAILED="One phase got no reply that could be parsed, or the run was cancelled.",
)
expose(
    PhaseStatus,
    "The status of one phase of a sentence's analysis.",
    NOT_STARTED="The analysis has not reached this phase.",
    IN_PROGRESS="Variations are being generated, compared or scored.",
    COMPLETE="The best variation has been selected.",
    FAILED="No variation's reply could be parsed.",
)
expose(
    VariationStatus,
    "The status of a variation.",
    PENDING="The variation waits for a worker.",
    GENERATING="The request has been sent to the model.",
    COMPLETED="The reply has been checked against the sentence.",
    FAILED="The reply could not be parsed. The variation can be refined.",
)
