"""The mutations that build a knowledge graph, automatically or step by step, and change its settings."""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import asdict
from typing import Annotated, Any

import strawberry
import structlog

from actors.graph import commands, planning, slots
from actors.graph.analysis import SentenceProgress
from domain.graph.gssr import GraphAction, Move
from domain.graph.states import GraphStatus
from domain.review.actions import Action
from graphql_schema.audit.actions import action_mutation
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import optional, parse_id, resolver
from graphql_schema.graph.analyses import Analysis, GraphMove, GraphRun, Phase, Variation, allowed_moves
from graphql_schema.graph.types import (
    ChosenGenerator,
    ClaimsOnly,
    DocumentId,
    FirstPage,
    GraphSettings,
    LastPage,
)
from storage import models

SentenceId = Annotated[strawberry.ID, strawberry.argument("The sentence's id.")]
PhaseName = Annotated[
    str, strawberry.argument("The sentence's current phase: `entities`, `kriya` or `karaka`.")
]

_RunAndProgress = tuple[models.GraphRun, SentenceProgress | None]


def _trace_id() -> str:
    return str(structlog.contextvars.get_contextvars().get("trace_id", ""))


@strawberry.type(
    description="The result of a step in building a graph. With errors, only `traceId` is also set."
)
class GraphPayload:
    run: GraphRun | None = optional("The document's graph run.")
    analysis: Analysis | None = optional("The analysis of the current sentence.")
    phase: Phase | None = optional("The phase that the current sentence is in.")
    variation: Variation | None = optional("The newest variation of that phase.")
    waiting: bool = strawberry.field(
        description="Set by `nextSentence`: true if no sentence can be taken yet, so ask again later.",
        default=False,
    )
    next: list[GraphMove] = strawberry.field(
        description="The steps that may be taken next. Empty while a model call is in progress.",
        default_factory=list,
    )
    trace_id: str = strawberry.field(
        description="The trace id of this request, and of all the work that follows from it.",
        default_factory=_trace_id,
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


@strawberry.input(
    description="Changes to the settings of sentence analysis. An omitted field stays unchanged."
)
class GraphSettingsInput:
    max_concurrent_sentences: int | None = optional(
        "The limit on sentences in progress at once, in all corpora together: from 1 to 1000."
    )
    variations_per_phase: int | None = optional("The number of variations in each round: from 1 to 10.")
    max_refinement_attempts: int | None = optional(
        "The limit on refinements of each variation: from 0 to 10."
    )
    scorer_score_threshold: float | None = optional(
        "The mean score that the best variation must reach: from 0 to 100."
    )
    fidelity_score_threshold: float | None = optional(
        "The fidelity below which a variation is refined: from 0 to 1."
    )
    max_regeneration_attempts: int | None = optional(
        "The limit on extra rounds when the scores are too low: from 0 to 10."
    )


@strawberry.type(description="The result of `configureGraph`.")
class GraphSettingsPayload:
    settings: GraphSettings | None = optional("The updated settings. Null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


async def _payload(command: Awaitable[models.GraphRun | SentenceProgress | _RunAndProgress]) -> GraphPayload:
    """Await a graph command, and build the mutation's payload from its result or its refusal.

    The result is a graph run, the progress of one sentence, or a pair of both.
    """
    result, errors = await outcome_of(command)
    if result is None:
        return GraphPayload(errors=errors)
    progress: SentenceProgress | None
    if isinstance(result, SentenceProgress):
        run, progress = result.run, result
    elif isinstance(result, tuple):
        run, progress = result
    else:
        run, progress = result, None
    payload = GraphPayload(run=GraphRun.of(run), next=allowed_moves(run, progress))
    if progress is None:
        # Only `next_sentence` returns a pair.
        payload.waiting = isinstance(result, tuple) and run.state is GraphStatus.IN_PROGRESS
        return payload
    payload.analysis = Analysis.of(progress.analysis)
    payload.phase = Phase.of(progress.phase) if progress.phase else None
    payload.variation = Variation.of(progress.variations[-1]) if progress.variations else None
    return payload


def _start_mutation(description: str, *, automatic: bool) -> Any:
    """Build a mutation field that starts a graph run."""

    async def resolve(
        info: Info,
        id: DocumentId,
        generator: ChosenGenerator = None,
        first_page: FirstPage = None,
        last_page: LastPage = None,
        claims_only: ClaimsOnly = False,
    ) -> GraphPayload:
        request = planning.GraphRequest(generator, first_page, last_page, claims_only)
        return await _payload(
            commands.start(*info.context.caller, parse_id(id), request, automatic=automatic)
        )

    return strawberry.field(resolver=resolve, description=f"{description} Needs MANAGER.")


async def _take_step(info: Info, id_: str, move: Move, phase: str | None = None) -> GraphPayload:
    return await _payload(commands.make_move(*info.context.caller, parse_id(id_), move, phase))


def _phase_mutation(action: GraphAction, description: str) -> Any:
    """Build the mutation field for a step that takes a sentence's id and the name of its phase."""

    async def resolve(info: Info, id: SentenceId, phase: PhaseName) -> GraphPayload:
        return await _take_step(info, id, Move(action), phase)

    return strawberry.field(resolver=resolve, description=f"{description} Needs MANAGER.")


def _sentence_mutation(action: GraphAction, description: str) -> Any:
    """Build the mutation field for a step that takes only a sentence's id."""

    async def resolve(info: Info, id: SentenceId) -> GraphPayload:
        return await _take_step(info, id, Move(action))

    return strawberry.field(resolver=resolve, description=f"{description} Needs MANAGER.")


@strawberry.type
class GraphMutations:
    build_graph = _start_mutation(
        "Builds a document's knowledge graph automatically. A running or paused run continues.",
        automatic=True,
    )
    start_graph = _start_mutation(
        "Starts a graph run that the client drives step by step. If the document already has a run that was "
        "not cancelled, returns that.",
        automatic=False,
    )
    start_phase = _phase_mutation(GraphAction.START_PHASE, "Starts the sentence's current phase.")
    check_consensus = _phase_mutation(
        GraphAction.CHECK_CONSENSUS,
        "Checks whether a phase's variations agree. If they do, they need no scoring.",
    )
    run_scorer = _phase_mutation(
        GraphAction.RUN_SCORER,
        "Asks the model to score each distinct, faithful variation, at two temperatures.",
    )
    complete_phase = _phase_mutation(
        GraphAction.COMPLETE_PHASE, "Completes a phase by selecting its best variation."
    )
    next_phase = _sentence_mutation(
        GraphAction.NEXT_PHASE, "Moves a sentence from a completed phase to the next one."
    )
    complete_sentence = _sentence_mutation(
        GraphAction.COMPLETE_SENTENCE, "Adds a sentence's results to the graph."
    )

    @resolver(
        "Takes the next sentence that needs analysis, if `maxConcurrentSentences` allows. Needs MANAGER."
    )
    async def next_sentence(self, info: Info, id: DocumentId) -> GraphPayload:
        return await _payload(commands.next_sentence(*info.context.caller, parse_id(id)))

    @resolver("Requests a new variation. After low scores, number 1 starts another round. Needs MANAGER.")
    async def generate_variation(
        self,
        info: Info,
        id: SentenceId,
        phase: PhaseName,
        number: Annotated[int, strawberry.argument("The variation's number. Request them in order, from 1.")],
    ) -> GraphPayload:
        return await _take_step(info, id, Move(GraphAction.GENERATE_VARIATION, number), phase)

    @resolver(
        "Requests a correction of an unfaithful or unreadable variation, using its feedback. Needs MANAGER."
    )
    async def refine_variation(
        self, info: Info, id: Annotated[strawberry.ID, strawberry.argument("The variation's id.")]
    ) -> GraphPayload:
        return await _payload(commands.refine(*info.context.caller, parse_id(id)))

    @resolver(
        "Changes the settings of sentence analysis for all corpora. The default corpus's audit trail records "
        "the change. Needs ADMIN."
    )
    async def configure_graph(
        self,
        info: Info,
        settings: Annotated[GraphSettingsInput, strawberry.argument("The settings to change.")],
    ) -> GraphSettingsPayload:
        changes = {name: value for name, value in vars(settings).items() if value is not None}
        rules, errors = await outcome_of(slots.configure(*info.context.caller, **changes))
        return GraphSettingsPayload(settings=GraphSettings(**asdict(rules)) if rules else None, errors=errors)


@strawberry.type
class GraphRunMutations:
    pause_graph = action_mutation(
        Action.PAUSE, "Pauses a graph run. Model calls that are in progress finish."
    )
    resume_graph = action_mutation(Action.RESUME, "Resumes a paused graph run.")
