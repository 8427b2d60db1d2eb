"""The mutations for the knowledge graph."""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import asdict
from typing import Annotated, Any

import strawberry
import structlog

from actors.graph import commands, planning, slots
from actors.graph.analysis import SentenceProgress
from domain.errors import Refusal
from domain.graph.gssr import GraphAction, Move
from domain.graph.states import GraphStatus
from domain.review.actions import Action
from graphql_schema.audit.actions import action_mutation
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError
from graphql_schema.core.views import optional, parse_id, resolver
from graphql_schema.graph.analyses import Analysis, GraphMove, GraphRun, Phase, Variation, moves_of
from graphql_schema.graph.types import (
    ChosenGenerator,
    ClaimsOnly,
    DocumentId,
    FirstPage,
    GraphSettings,
    LastPage,
)
from storage import models


@strawberry.type
class GraphRunMutations:
    pause_graph = action_mutation(Action.PAUSE, "Pauses a graph run. Calls that are under way finish.")
    resume_graph = action_mutation(Action.RESUME, "Takes a paused graph run on.")


SentenceId = Annotated[strawberry.ID, strawberry.argument("The sentence's.")]
PhaseName = Annotated[
    str, strawberry.argument("`entities`, `kriya` or `karaka`: the one that the sentence is in.")
]

Result = tuple[models.GraphRun, SentenceProgress | None]


def _trace_id() -> str:
    return str(structlog.contextvars.get_contextvars().get("trace_id", ""))


@strawberry.type(
    description="The result of a step in building a graph. With errors, it has only its trace id."
)
class GraphPayload:
    run: GraphRun | None = optional("The document's run.")
    analysis: Analysis | None = optional("That of the sentence in hand.")
    phase: Phase | None = optional("The phase that it is in.")
    variation: Variation | None = optional("That phase's newest.")
    waiting: bool = strawberry.field(
        description="From `nextSentence`: none can be taken yet. Ask again.", default=False
    )
    next: list[GraphMove] = strawberry.field(
        description="What may be done now. Empty while a model is at work.", default_factory=list
    )
    trace_id: str = strawberry.field(
        description="Of this request, and of all that follows from it.", default_factory=_trace_id
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


async def _payload(command: Awaitable[models.GraphRun | SentenceProgress | Result]) -> GraphPayload:
    try:
        result = await command
    except Refusal as refusal:
        return GraphPayload(errors=[UserError.of(refusal)])
    standing: SentenceProgress | None
    if isinstance(result, SentenceProgress):
        run, standing = result.run, result
    elif isinstance(result, tuple):
        run, standing = result
    else:
        run, standing = result, None
    payload = GraphPayload(run=GraphRun.of(run), next=moves_of(run, standing))
    if standing is None:
        payload.waiting = isinstance(result, tuple) and run.state is GraphStatus.IN_PROGRESS
        return payload
    payload.analysis = Analysis.of(standing.analysis)
    payload.phase = Phase.of(standing.phase) if standing.phase else None
    payload.variation = Variation.of(standing.variations[-1]) if standing.variations else None
    return payload


def _starting(description: str, *, automatic: bool) -> Any:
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


async def _step(info: Info, id_: str, move: Move, phase: str | None = None) -> GraphPayload:
    return await _payload(commands.step(*info.context.caller, parse_id(id_), move, phase))


def _in_phase(action: GraphAction, description: str) -> Any:
    async def resolve(info: Info, id: SentenceId, phase: PhaseName) -> GraphPayload:
        return await _step(info, id, Move(action), phase)

    return strawberry.field(resolver=resolve, description=f"{description} Needs MANAGER.")


def _on_sentence(action: GraphAction, description: str) -> Any:
    async def resolve(info: Info, id: SentenceId) -> GraphPayload:
        return await _step(info, id, Move(action))

    return strawberry.field(resolver=resolve, description=f"{description} Needs MANAGER.")


@strawberry.input(description="What is left out stays as it is.")
class GraphSettingsInput:
    max_concurrent_sentences: int | None = optional("From 1 to 1000.")
    variations_per_phase: int | None = optional("From 1 to 10.")
    max_refinement_attempts: int | None = optional("From 0 to 10.")
    scorer_score_threshold: float | None = optional("From 0 to 100.")
    fidelity_score_threshold: float | None = optional("From 0 to 1.")
    max_regeneration_attempts: int | None = optional("From 0 to 10.")


@strawberry.type(description="The result of changing the settings of GSSR.")
class GraphSettingsPayload:
    settings: GraphSettings | None = optional("As they now are; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


@strawberry.type
class GraphMutations:
    build_graph = _starting(
        "Takes a document through every step by itself. If its run is under way or paused, that goes on.",
        automatic=True,
    )
    start_graph = _starting(
        "Starts a run to be stepped by hand, once: after that it returns the same.", automatic=False
    )
    start_phase = _in_phase(GraphAction.START_PHASE, "Starts a sentence's phase.")
    check_consensus = _in_phase(
        GraphAction.CHECK_CONSENSUS, "Compares the variations. If they agree, no scorer is needed."
    )
    run_scorer = _in_phase(
        GraphAction.RUN_SCORER, "Has each distinct, faithful variation scored at two temperatures."
    )
    complete_phase = _in_phase(GraphAction.COMPLETE_PHASE, "Selects the best variation.")
    next_phase = _on_sentence(GraphAction.NEXT_PHASE, "Moves a sentence on from a complete phase.")
    complete_sentence = _on_sentence(
        GraphAction.COMPLETE_SENTENCE, "Puts a sentence's results into the graph."
    )

    @resolver("Takes the next sentence that must be analysed, if a slot is free. Needs MANAGER.")
    async def next_sentence(self, info: Info, id: DocumentId) -> GraphPayload:
        return await _payload(commands.next_sentence(*info.context.caller, parse_id(id)))

    @resolver("Asks for a variation. After a low score, number 1 starts another round. Needs MANAGER.")
    async def generate_variation(
        self,
        info: Info,
        id: SentenceId,
        phase: PhaseName,
        number: Annotated[int, strawberry.argument("From 1, in order.")],
    ) -> GraphPayload:
        return await _step(info, id, Move(GraphAction.GENERATE_VARIATION, number), phase)

    @resolver("Asks again for a variation that was not faithful, with its feedback. Needs MANAGER.")
    async def refine_variation(
        self, info: Info, id: Annotated[strawberry.ID, strawberry.argument("The variation's.")]
    ) -> GraphPayload:
        return await _payload(commands.refine(*info.context.caller, parse_id(id)))

    @resolver("Changes the settings of GSSR. The default corpus's audit trail records it. Needs ADMIN.")
    async def configure_graph(
        self, info: Info, settings: Annotated[GraphSettingsInput, strawberry.argument("Those to change.")]
    ) -> GraphSettingsPayload:
        changes = {name: value for name, value in vars(settings).items() if value is not None}
        try:
            rules = await slots.configure(*info.context.caller, **changes)
        except Refusal as refusal:
            return GraphSettingsPayload(errors=[UserError.of(refusal)])
        return GraphSettingsPayload(settings=GraphSettings(**asdict(rules)))
