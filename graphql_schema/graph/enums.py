"""The graph's enums, as clients read about them."""

from domain.graph import export, findings, gssr
from domain.graph.states import AnalysisStatus, GraphStatus, PhaseStatus, VariationStatus
from graphql_schema.core.enums import expose

expose(
    findings.Karaka,
    "The part that something takes in an event.",
    KARTA="The doer.",
    KARMA="What it is done to.",
    KARANA="The instrument, material or channel.",
    SAMPRADANA="The recipient or end point.",
    APADANA="The source.",
    ADHIKARANA="The place or time.",
)
expose(
    findings.Generator,
    "What analyses sentences.",
    LLM="A language model.",
    PARSER="Rules over a dependency parse.",
)
expose(
    export.GraphFormat,
    "A file format for graphs.",
    GRAPHML="For Gephi, yEd and the like.",
    JSON_LD="For RDF tools.",
)
expose(
    gssr.GraphAction,
    "A control point of GSSR.",
    NEXT_SENTENCE="`nextSentence`.",
    START_PHASE="`startPhase`.",
    REFINE_VARIATION="`refineVariation`.",
    GENERATE_VARIATION="`generateVariation`.",
    CHECK_CONSENSUS="`checkConsensus`.",
    RUN_SCORER="`runScorer`.",
    COMPLETE_PHASE="`completePhase`.",
    NEXT_PHASE="`nextPhase`.",
    COMPLETE_SENTENCE="`completeSentence`.",
)
expose(
    GraphStatus,
    "Where a document's graph stands.",
    NOT_STARTED="It has had no run.",
    IN_PROGRESS="Its sentences are being analysed.",
    PAUSED="By a person, or else `waitingFor` says why.",
    COMPLETE="Every sentence has ended, and at least one did not fail.",
    FAILED="Every sentence failed.",
    CANCELLED="What was complete by then stays in the graph.",
)
expose(
    AnalysisStatus,
    "Where a sentence's analysis stands.",
    PENDING="It has not been begun.",
    IN_PROGRESS="It is in one of the phases.",
    COMPLETE="Its results are in the graph.",
    FAILED="No reply in one of its phases could be read, or its run was cancelled.",
)
expose(
    PhaseStatus,
    "Where a phase stands.",
    NOT_STARTED="The sentence has not come to it.",
    IN_PROGRESS="Its variations are being generated, compared or scored.",
    COMPLETE="One has been selected.",
    FAILED="None could be read.",
)
expose(
    VariationStatus,
    "Where a variation stands.",
    PENDING="It waits for a worker.",
    GENERATING="A model has been asked.",
    COMPLETED="Its reply has been checked against the sentence.",
    FAILED="Its reply could not be read. It can be refined.",
)
