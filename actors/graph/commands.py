"""What a client may ask of a document's graph: a whole run, or one move at a time."""

from dataclasses import asdict
from uuid import UUID

from actors.graph import planning, runs, slots
from actors.graph.analysis import SentenceProgress
from actors.graph.planning import GraphRequest
from actors.runtime.commands import authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.audit.events import Relation
from domain.errors import ErrorCode, Refusal
from domain.graph.gssr import GraphAction, Move
from domain.graph.states import GRAPH_UNDER_WAY, GraphStatus
from storage.ledger.change import Change
from storage.models import Analysis, Document, GraphRun, PhaseResult, Sentence, Variation
from storage.queries.generations import of_document


async def start(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    request: GraphRequest,
    *,
    automatic: bool,
) -> GraphRun:
    """A run that is under way is returned, and goes on by itself if `automatic`.

    Stepping by hand can be started only once, so then a run that has ended is returned too.
    """
    command = await authorise(services, principal, Role.MANAGER, Document, document_id)
    plan = await planning.plan(services, command.target, request)

    async def apply(change: Change, document: Document) -> GraphRun:
        if document.generation != command.target.generation:
            raise Refusal(ErrorCode.CONFLICT, "The document has just been reprocessed.")
        earlier = of_document(GraphRun, document).exclude(state=GraphStatus.CANCELLED)
        last = await earlier.order_by("-seq").first()
        if last and not automatic:
            return last
        if last and last.state in GRAPH_UNDER_WAY:
            return await _take_over(change, last, plan)
        run = await change.create(
            GraphRun,
            document_id=document.id,
            generation=document.generation,
            generator=plan.generator,
            model=plan.model,
            self_driven=automatic,
            requested_by=principal.name,
            next_position=plan.positions.start,
            end_position=plan.positions.stop,
            total=len(plan.positions),
            estimate=asdict(plan.estimate),
        )
        change.link(document, Relation.ANALYSED, run)
        await runs.drive(change, run)
        return run

    return await command.run(apply)


async def _take_over(change: Change, run: GraphRun, plan: planning.Plan) -> GraphRun:
    if (run.model, run.end_position, run.total) != (plan.model, plan.positions.stop, len(plan.positions)):
        other = f"A run with {run.model} on {run.total:,} sentences is {run.state}"
        raise Refusal(ErrorCode.CONFLICT, f"{other}. Let it end, or cancel it: {run.id}.")
    await change.update(run, self_driven=True)
    if run.state is GraphStatus.PAUSED:
        await runs.resume(change, run, "It was asked for again.")
    else:
        await runs.drive(change, run)
    return run


async def next_sentence(
    services: Services, principal: Principal, document_id: UUID | None
) -> tuple[GraphRun, SentenceProgress | None]:
    """No sentence is given when the run has ended, or while it must wait for a slot."""
    command = await authorise(services, principal, Role.MANAGER, Document, document_id)

    async def apply(change: Change, document: Document) -> tuple[GraphRun, SentenceProgress | None, bool]:
        if (run := await of_document(GraphRun, document).order_by("-seq").first()) is None:
            raise Refusal(ErrorCode.CONFLICT, "The document's graph has not been started. Use startGraph.")
        _check_steppable(run)
        reused_before, standing = run.reused, await runs.take(change, services, run)
        return run, standing, run.reused > reused_before

    while True:  # One transaction reuses only so many sentences.
        run, standing, has_reused = await command.run(apply)
        if standing or not has_reused or run.state is not GraphStatus.IN_PROGRESS:
            return run, standing


async def step(
    services: Services, principal: Principal, sentence_id: UUID | None, move: Move, phase: str | None = None
) -> SentenceProgress:
    command = await authorise(services, principal, Role.MANAGER, Sentence, sentence_id)
    if phase not in (None, *(names := [each.name for each in services.phases])):
        raise Refusal(ErrorCode.INVALID, f"The phases are {', '.join(names)}.")

    async def apply(change: Change, sentence: Sentence) -> SentenceProgress:
        if (analysis := await Analysis.filter(sentence_id=sentence.id).order_by("-seq").first()) is None:
            raise Refusal(ErrorCode.CONFLICT, "The sentence is PENDING. Take it with nextSentence.")
        if phase and analysis.phase and phase != analysis.phase:
            raise Refusal(ErrorCode.CONFLICT, f"The sentence is in the phase {analysis.phase}, not {phase}.")
        return await _make(change, await SentenceProgress.of(services.phases, analysis), move)

    return await command.run(apply)


async def refine(services: Services, principal: Principal, variation_id: UUID | None) -> SentenceProgress:
    command = await authorise(services, principal, Role.MANAGER, Variation, variation_id)

    async def apply(change: Change, variation: Variation) -> SentenceProgress:
        phase = await PhaseResult.get(id=variation.phase_id).select_related("analysis")
        standing = await SentenceProgress.of(services.phases, phase.analysis)
        if standing.contest.latest().get(variation.number) != variation:
            raise Refusal(
                ErrorCode.CONFLICT, "That variation has been refined already, or its round is over."
            )
        return await _make(change, standing, Move(GraphAction.REFINE_VARIATION, variation.number))

    return await command.run(apply)


async def _make(change: Change, standing: SentenceProgress, move: Move) -> SentenceProgress:
    analysis = standing.analysis
    _check_steppable(standing.run)
    if move in standing.moves():
        is_held = analysis.held_until is not None and analysis.held_until > change.now
        if not is_held and not await slots.is_free(change):
            raise Refusal(
                ErrorCode.CONFLICT, "The sentence was left, and its slot is taken. Try again later."
            )
        await change.update(analysis, held_until=change.now + slots.LEASE)
    await standing.make(change, move)
    await runs.end_if_done(change, standing.run)
    return standing


def _check_steppable(run: GraphRun) -> None:
    if run.state is not GraphStatus.IN_PROGRESS:
        cause = f" It waits for {run.waiting_for}." if run.waiting_for else ""
        raise Refusal(ErrorCode.CONFLICT, f"The document's graph run is {run.state}.{cause}")
    if run.self_driven:
        raise Refusal(
            ErrorCode.CONFLICT, "The document's graph run goes on by itself, and takes no single steps."
        )
