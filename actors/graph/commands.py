"""Commands that build a document's knowledge graph, either automatically or one move at a time."""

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
    """Start a graph run on a document, or return the run that it already has.

    With `automatic`, workers drive the run. If a run is already under way, it becomes automatic, provided
    that it has the requested model and sentences. Otherwise a new run starts.

    Without `automatic`, the client drives the run. If the document has a run that was not cancelled, the
    latest is returned even if it has ended.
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
            return await _continue_automatically(change, last, plan)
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
        await runs.queue_next_step(change, run)
        return run

    return await command.run(apply)


async def next_sentence(
    services: Services, principal: Principal, document_id: UUID | None
) -> tuple[GraphRun, SentenceProgress | None]:
    """Start the next sentence of a document's manual graph run. Return the run and that sentence's progress.

    The progress is None if no sentence is left, or if none can start yet, as when every slot is taken. Refuse
    if the run is automatic or is not in progress.
    """
    command = await authorise(services, principal, Role.MANAGER, Document, document_id)

    async def apply(change: Change, document: Document) -> tuple[GraphRun, SentenceProgress | None, bool]:
        if (run := await of_document(GraphRun, document).order_by("-seq").first()) is None:
            raise Refusal(ErrorCode.CONFLICT, "The document's graph has not been started. Use startGraph.")
        _check_steppable(run)
        reused_before, progress = run.reused, await runs.take_next_sentence(change, services, run)
        return run, progress, run.reused > reused_before

    while True:  # One transaction reuses a limited number of sentences, so several may be needed.
        run, progress, has_reused = await command.run(apply)
        if progress or not has_reused or run.state is not GraphStatus.IN_PROGRESS:
            return run, progress


async def make_move(
    services: Services, principal: Principal, sentence_id: UUID | None, move: Move, phase: str | None = None
) -> SentenceProgress:
    """Advance a sentence's analysis by one move that a client chose, such as START_PHASE.

    If `phase` is given, refuse when the analysis is in a different phase.
    """
    command = await authorise(services, principal, Role.MANAGER, Sentence, sentence_id)
    if phase not in (None, *(names := [each.name for each in services.phases])):
        raise Refusal(ErrorCode.INVALID, f"The phases are {', '.join(names)}.")

    async def apply(change: Change, sentence: Sentence) -> SentenceProgress:
        if (analysis := await Analysis.filter(sentence_id=sentence.id).order_by("-seq").first()) is None:
            raise Refusal(ErrorCode.CONFLICT, "The sentence is PENDING. Take it with nextSentence.")
        if phase and analysis.phase and phase != analysis.phase:
            raise Refusal(ErrorCode.CONFLICT, f"The sentence is in the phase {analysis.phase}, not {phase}.")
        return await _make_client_move(change, await SentenceProgress.of(services.phases, analysis), move)

    return await command.run(apply)


async def refine(services: Services, principal: Principal, variation_id: UUID | None) -> SentenceProgress:
    """Ask for a variation to be generated again, with feedback on what was wrong with it."""
    command = await authorise(services, principal, Role.MANAGER, Variation, variation_id)

    async def apply(change: Change, variation: Variation) -> SentenceProgress:
        phase = await PhaseResult.get(id=variation.phase_id).select_related("analysis")
        progress = await SentenceProgress.of(services.phases, phase.analysis)
        if progress.contest.latest().get(variation.number) != variation:
            raise Refusal(
                ErrorCode.CONFLICT, "That variation has been refined already, or its round is over."
            )
        return await _make_client_move(change, progress, Move(GraphAction.REFINE_VARIATION, variation.number))

    return await command.run(apply)


async def _continue_automatically(change: Change, run: GraphRun, plan: planning.Plan) -> GraphRun:
    """Switch an unfinished run to automatic, and resume it if it is paused.

    Refuse if its model or its sentences differ from the plan's.
    """
    if (run.model, run.end_position, run.total) != (plan.model, plan.positions.stop, len(plan.positions)):
        other = f"A run with {run.model} on {run.total:,} sentences is {run.state}"
        raise Refusal(ErrorCode.CONFLICT, f"{other}. Let it end, or cancel it: {run.id}.")
    await change.update(run, self_driven=True)
    if run.state is GraphStatus.PAUSED:
        await runs.resume(change, run, "It was asked for again.")
    else:
        await runs.queue_next_step(change, run)
    return run


async def _make_client_move(change: Change, progress: SentenceProgress, move: Move) -> SentenceProgress:
    """Make a move that a client asked for, and end the run if that finishes its last sentence.

    The move renews the sentence's slot. Refuse if the sentence has lost its slot and none is free.
    """
    analysis = progress.analysis
    _check_steppable(progress.run)
    if move in progress.moves():
        is_held = analysis.held_until is not None and analysis.held_until > change.now
        if not is_held and not await slots.has_free_slot(change):
            raise Refusal(
                ErrorCode.CONFLICT, "The sentence was idle or paused, and its slot is taken. Try again later."
            )
        await change.update(analysis, held_until=change.now + slots.LEASE)
    await progress.make_move(change, move)
    await runs.end_if_done(change, progress.run)
    return progress


def _check_steppable(run: GraphRun) -> None:
    """Refuse unless the run is in progress and manual, which means that a client drives it."""
    if run.state is not GraphStatus.IN_PROGRESS:
        cause = f" It waits for {run.waiting_for}." if run.waiting_for else ""
        raise Refusal(ErrorCode.CONFLICT, f"The document's graph run is {run.state}.{cause}")
    if run.self_driven:
        raise Refusal(ErrorCode.CONFLICT, "The document's graph run is automatic, and takes no single steps.")
