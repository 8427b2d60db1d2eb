"""The steps that workers run for the knowledge graph: generating, scoring, and advancing automatic runs."""

from datetime import timedelta

from actors.graph import runs, slots
from actors.graph.analysis import SentenceProgress, finish_variation
from actors.llm import designations, gateway
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.audit.events import Relation
from domain.errors import BadInput, Paused, Unavailable
from domain.graph import gssr
from domain.graph.phases import CheckedReply, phase_prompt_input
from domain.graph.scorer import SCORER_PROMPT, findings_for_scorer
from domain.graph.states import AnalysisStatus, GraphStatus, VariationStatus
from engines.llm import LanguageModel
from engines.parsing import Replies
from storage.ledger.change import Change
from storage.models import Analysis, GraphRun, ModelRequest, PhaseResult, Sentence, Variation, Work

_PARSE_BATCH_SIZE = 20
# Releasing a slot wakes the waiting runs at once. This timer covers a slot whose lease expires instead.
_SLOT_RECHECK_DELAY = timedelta(seconds=5)
_SCORE_ON_FAILURE = 0


async def advance(step: StepRun) -> None:
    """Run the step ADVANCE_GRAPH: take an automatic LLM run as far as it can go without waiting for a reply.

    The sentences in progress are advanced, and new ones start while slots are free. If a sentence has just
    ended and another run is waiting for a slot, none starts, so that runs take turns.
    """
    services = step.services
    async with step.commit() as change:
        run = await GraphRun.get(id=step.row.entity_id)
        if run.state is not GraphStatus.IN_PROGRESS:
            return
        held = Analysis.filter(run_id=run.id, state=AnalysisStatus.IN_PROGRESS, held_until__gt=change.now)
        reused, ended = run.reused, run.completed + run.failed
        for analysis in await held.order_by("seq"):
            await _make_available_moves(change, await SentenceProgress.of(services.phases, analysis, run))
        yields_slot = run.completed + run.failed > ended and await slots.another_run_is_waiting(change, run)
        await runs.end_if_done(change, run)
        while not yields_slot and (progress := await runs.take_next_sentence(change, services, run)):
            await _make_available_moves(change, progress)
        if run.state is GraphStatus.IN_PROGRESS:
            delay = timedelta(0) if run.reused > reused else _SLOT_RECHECK_DELAY
            await step.park(delay, "a sentence that is in progress to end", holds=False)


async def generate(step: StepRun) -> None:
    """Run the step GENERATE: ask the LLM for one variation, and check the reply against the sentence."""
    variation, progress = await _load_variation(step.services, step.row)
    _check_not_paused(progress.run)
    phase, model = progress.definition, await _allowed_llm(step.services, progress.run)
    assert progress.phase
    if variation.state is VariationStatus.PENDING:
        async with step.checkpoint() as change:
            await change.move(variation, VariationStatus.GENERATING)
    data = phase_prompt_input(progress.sentence.text, progress.earlier) | await _refinement_feedback(
        variation
    )
    request = await gateway.call(
        step, model, phase.prompt, data, about=progress.phase, temperature=gssr.temperature(variation)
    )
    checked: CheckedReply | str
    try:
        reply = phase.prompt.parse(request.reply or "")
        checked = phase.check(reply, progress.sentence.text, progress.earlier)
    except ValueError as fault:
        checked = f"The reply is not JSON that fits the schema ({fault})."
    async with step.commit() as change:
        await finish_variation(change, variation, checked, request_id=request.id)
        change.link(request, Relation.ANSWERED, variation)
        await _continue_run(change, variation)


async def score(step: StepRun) -> None:
    """Run the step SCORE: ask the LLM to score a variation, at the temperature that the work row selects."""
    variation, progress = await _load_variation(step.services, step.row)
    _check_not_paused(progress.run)
    sentence = progress.sentence.text
    data = {
        "task": progress.definition.prompt.instructions,
        "sentence": sentence,
        "answer": findings_for_scorer(variation.findings or (), sentence),
    }
    options = {"about": progress.phase, "temperature": gssr.SCORER_TEMPERATURES[step.row.part]}
    model = await _allowed_llm(step.services, progress.run)
    reply, _ = await gateway.ask(step, model, SCORER_PROMPT, data, **options)
    async with step.commit() as change:
        await _record_score(change, step.row, reply.score)


async def parse_variation(step: StepRun) -> None:
    """Run the step PARSE_VARIATION: produce one variation with the local parser instead of an LLM."""
    variation, progress = await _load_variation(step.services, step.row)
    (replies,) = await _parse(step.services, progress.run, [progress.sentence.text])
    async with step.commit() as change:
        await finish_variation(change, variation, _check_parsed(progress, replies))
        await _continue_run(change, variation)


async def parse_sentences(step: StepRun) -> None:
    """Run the step PARSE_SENTENCES: analyse an automatic run's next batch of sentences with the parser.

    Each sentence starts and ends within one transaction, and so needs no slot.
    """
    services, run = step.services, await GraphRun.get(id=step.row.entity_id)
    ahead = Sentence.filter(
        document_id=run.document_id, generation=run.generation, position__gte=run.next_position
    )
    begun = Analysis.filter(run_id=run.id, state__in=(AnalysisStatus.PENDING, AnalysisStatus.IN_PROGRESS))
    batch = ahead.filter(position__lt=run.end_position).order_by("position").limit(_PARSE_BATCH_SIZE)
    upcoming = await batch.values_list("text")
    texts = [text for (text,) in (*await begun.values_list("sentence__text"), *upcoming)]
    parsed = dict(zip(texts, await _parse(services, run, texts), strict=True))
    async with step.commit() as change:
        await run.refresh_from_db()
        if run.waiting_for:
            await runs.resume(change, run, "What the run waited for is available.")
        await slots.release(change, run_id=run.id)
        for _ in texts if run.state is GraphStatus.IN_PROGRESS else ():
            progress = await runs.take_next_sentence(change, services, run, needs_slot=False)
            if progress is None or progress.sentence.text not in parsed:
                break
            await _complete_from_parse(change, progress, parsed[progress.sentence.text])
        await runs.end_if_done(change, run)
        await runs.queue_next_step(change, run)


async def pause_run(change: Change, row: Work, waiting_for: str) -> None:
    """Pause the graph run of a step that has to wait, and record what it waits for."""
    for run in await runs.under_way(document_id=row.document_id, state=GraphStatus.IN_PROGRESS):
        await runs.pause(change, run, f"It waits for {waiting_for}.", waiting_for)


async def fail_variation(change: Change, row: Work, fault: BadInput) -> None:
    """Fail a variation whose GENERATE or PARSE_VARIATION step has failed for good, and continue the run."""
    variation = await Variation.get(id=row.entity_id)
    await finish_variation(change, variation, f"It {fault.cause}.")
    await _continue_run(change, variation)


async def fail_score(change: Change, row: Work, fault: BadInput) -> None:
    """Record a score of 0 for a SCORE step that has failed for good, and continue the run."""
    await _record_score(change, row, _SCORE_ON_FAILURE, f"It {fault.cause}.")


async def fail_sentence(change: Change, row: Work, fault: BadInput) -> None:
    """Handle a PARSE_SENTENCES step that has failed for good: fail one sentence, and queue the rest again.

    The batch's first sentence is the one that fails, so that the run always makes progress.
    """
    run = await GraphRun.get(id=row.entity_id)
    await runs.fail_next_sentence(change, run, f"The sentence {fault.cause}.")
    await runs.queue_next_step(change, run)


async def _make_available_moves(change: Change, progress: SentenceProgress) -> None:
    """Renew a sentence's slot, and make moves until it ends or must wait for the LLM."""
    if progress.moves():
        await change.update(progress.analysis, held_until=change.now + slots.LEASE)
    while moves := progress.moves():
        await progress.make_move(change, moves[0])


async def _refinement_feedback(variation: Variation) -> dict[str, object]:
    """Return the rejected reply and its faults, for a refinement's prompt. A first attempt has neither."""
    if variation.parent_id is None:
        return {}
    parent = await Variation.get(id=variation.parent_id)
    request = await ModelRequest.get(id=parent.request_id) if parent.request_id else None
    return {"rejected": ((request and request.reply) or "")[:4000], "feedback": parent.feedback[:20]}


async def _record_score(change: Change, row: Work, mark: int, reason: str | None = None) -> None:
    """Store a variation's score for the work row's temperature, and continue the run."""
    variation = await Variation.get(id=row.entity_id)
    marks = [mark if at == row.part else each for at, each in enumerate(variation.marks or ())]
    await change.update(variation, marks=marks)
    change.note(variation, "SCORED", reason, temperature=gssr.SCORER_TEMPERATURES[row.part], score=mark)
    await _continue_run(change, variation)


async def _complete_from_parse(change: Change, progress: SentenceProgress, replies: Replies) -> None:
    """Take a sentence through all its phases, using the parser's output as each phase's only variation."""
    while moves := progress.moves():
        await progress.make_move(change, moves[0], answered_by_caller=True)
        if moves[0].action is gssr.GraphAction.GENERATE_VARIATION:
            await finish_variation(change, progress.variations[-1], _check_parsed(progress, replies))


async def _parse(services: Services, run: GraphRun, texts: list[str]) -> list[Replies]:
    """Parse sentences in a subprocess. Raise `Paused` if this worker lacks the parser that the run uses."""
    try:
        has_parser = services.parser.name() == run.model
    except Unavailable:
        has_parser = False
    if not has_parser:
        raise Paused(f"a worker that has the parser {run.model}")
    return await services.cpu.run(services.parser.parse, texts)


def _check_parsed(progress: SentenceProgress, replies: Replies) -> CheckedReply:
    """Validate the parser's output for the current phase. If it has none, return no findings."""
    phase = progress.definition
    if phase.name not in replies:
        return CheckedReply((), 1.0, ())
    return phase.check(phase.parsed(replies[phase.name]), progress.sentence.text, progress.earlier)


async def _load_variation(services: Services, row: Work) -> tuple[Variation, SentenceProgress]:
    """Load the variation that a work row is about, and the progress of its sentence."""
    variation = await Variation.get(id=row.entity_id)
    phase = await PhaseResult.get(id=variation.phase_id).select_related("analysis")
    return variation, await SentenceProgress.of(services.phases, phase.analysis)


def _check_not_paused(run: GraphRun) -> None:
    """Raise `Paused` if a person has paused the run."""
    if run.is_paused_by_person:
        raise Paused("somebody to resume its run")


async def _allowed_llm(services: Services, run: GraphRun) -> LanguageModel:
    """Return the run's LLM. Raise `Paused` if this worker lacks it, or the document is withheld from it."""
    if services.graph_model is None or services.graph_model.name != run.model:
        raise Paused(f"a worker whose LEADLINE_GRAPH_MODEL is {run.model}")
    if withheld := await designations.check(services, services.graph_model, run.document_id):
        raise Paused(withheld.waiting_for)
    return services.graph_model


async def _continue_run(change: Change, variation: Variation) -> None:
    """Queue the next step of a variation's run, and resume the run if it had paused itself."""
    for run in await runs.under_way(document_id=variation.document_id):
        if run.waiting_for:
            await runs.resume(change, run, "What the run waited for is available.")
        else:
            await runs.queue_next_step(change, run)
