"""The graph's actors: the two generators, the scorer, and what drives a whole-document run."""

from datetime import timedelta

from actors.graph import analysis as graph_analysis
from actors.graph import runs, slots
from actors.graph.analysis import SentenceProgress
from actors.llm import designations, gateway
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.audit.events import Relation
from domain.errors import BadInput, Paused, Unavailable
from domain.graph import gssr
from domain.graph.phases import Checked, material
from domain.graph.scorer import SCORER, as_answer
from domain.graph.states import AnalysisStatus, GraphStatus, VariationStatus
from engines.llm import LanguageModel
from engines.parsing import Replies
from storage.ledger.change import Change
from storage.models import Analysis, GraphRun, ModelRequest, PhaseResult, Sentence, Variation, Work

_SENTENCES_AT_ONCE = 20
# It is woken when a slot is released. This is for one that lapses.
_RECHECK = timedelta(seconds=5)
_NO_ANSWER = 0


async def advance(step: StepRun) -> None:
    """Makes every move that needs no model, and takes more sentences while there are slots."""
    services = step.services
    async with step.commit() as change:
        run = await GraphRun.get(id=step.row.entity_id)
        if run.state is not GraphStatus.IN_PROGRESS:
            return
        held = Analysis.filter(run_id=run.id, state=AnalysisStatus.IN_PROGRESS, held_until__gt=change.now)
        reused, ended = run.reused, run.completed + run.failed
        for analysis in await held.order_by("seq"):
            await _press_on(change, await SentenceProgress.of(services.phases, analysis, run))
        gives_way = run.completed + run.failed > ended and await slots.others_wait(change, run)
        await runs.end_if_done(change, run)
        while not gives_way and (standing := await runs.take(change, services, run)):
            await _press_on(change, standing)
        if run.state is GraphStatus.IN_PROGRESS:
            delay = timedelta(0) if run.reused > reused else _RECHECK
            await step.park(delay, "a sentence that is in progress to end", holds=False)


async def _press_on(change: Change, standing: SentenceProgress) -> None:
    if standing.moves():
        await change.update(standing.analysis, held_until=change.now + slots.LEASE)
    while moves := standing.moves():
        await standing.make(change, moves[0])


async def generate(step: StepRun) -> None:
    variation, standing = await _about(step.services, step.row)
    _check_not_held(standing.run)
    phase, model = standing.definition, await _model(step.services, standing.run)
    assert standing.phase
    if variation.state is VariationStatus.PENDING:
        async with step.checkpoint() as change:
            await change.move(variation, VariationStatus.GENERATING)
    data = material(standing.sentence.text, standing.earlier) | await _what_was_wrong(variation)
    request = await gateway.call(
        step, model, phase.prompt, data, about=standing.phase, temperature=gssr.temperature(variation)
    )
    checked: Checked | str
    try:
        reply = phase.prompt.parse(request.reply or "")
        checked = phase.check(reply, standing.sentence.text, standing.earlier)
    except ValueError as fault:
        checked = f"The reply is not JSON that fits the schema ({fault})."
    async with step.commit() as change:
        await graph_analysis.conclude(change, variation, checked, request_id=request.id)
        change.link(request, Relation.ANSWERED, variation)
        await _go_on(change, variation)


async def _what_was_wrong(variation: Variation) -> dict[str, object]:
    if variation.parent_id is None:
        return {}
    parent = await Variation.get(id=variation.parent_id)
    request = await ModelRequest.get(id=parent.request_id) if parent.request_id else None
    return {"rejected": ((request and request.reply) or "")[:4000], "feedback": parent.feedback[:20]}


async def score(step: StepRun) -> None:
    variation, standing = await _about(step.services, step.row)
    _check_not_held(standing.run)
    sentence = standing.sentence.text
    data = {
        "task": standing.definition.prompt.instructions,
        "sentence": sentence,
        "answer": as_answer(variation.findings or (), sentence),
    }
    how = {"about": standing.phase, "temperature": gssr.SCORER_TEMPERATURES[step.row.part]}
    model = await _model(step.services, standing.run)
    reply, _ = await gateway.ask(step, model, SCORER, data, **how)
    async with step.commit() as change:
        await _mark(change, step.row, reply.score)


async def _mark(change: Change, row: Work, mark: int, reason: str | None = None) -> None:
    variation = await Variation.get(id=row.entity_id)
    marks = [mark if at == row.part else each for at, each in enumerate(variation.marks or ())]
    await change.update(variation, marks=marks)
    change.note(variation, "SCORED", reason, temperature=gssr.SCORER_TEMPERATURES[row.part], score=mark)
    await _go_on(change, variation)


async def parse_variation(step: StepRun) -> None:
    variation, standing = await _about(step.services, step.row)
    (replies,) = await _parse(step.services, standing.run, [standing.sentence.text])
    async with step.commit() as change:
        await graph_analysis.conclude(change, variation, _checked(standing, replies))
        await _go_on(change, variation)


async def parse_sentences(step: StepRun) -> None:
    """A batch at a time. Each sentence begins and ends within one transaction, and so needs no slot."""
    services, run = step.services, await GraphRun.get(id=step.row.entity_id)
    ahead = Sentence.filter(
        document_id=run.document_id, generation=run.generation, position__gte=run.next_position
    )
    begun = Analysis.filter(run_id=run.id, state__in=(AnalysisStatus.PENDING, AnalysisStatus.IN_PROGRESS))
    batch = ahead.filter(position__lt=run.end_position).order_by("position").limit(_SENTENCES_AT_ONCE)
    coming = await batch.values_list("text")
    texts = [text for (text,) in (*await begun.values_list("sentence__text"), *coming)]
    parsed = dict(zip(texts, await _parse(services, run, texts), strict=True))
    async with step.commit() as change:
        await run.refresh_from_db()
        if run.waiting_for:
            await runs.resume(change, run, "What it waited for has come.")
        await slots.release(change, run_id=run.id)
        for _ in texts if run.state is GraphStatus.IN_PROGRESS else ():
            standing = await runs.take(change, services, run, needs_slot=False)
            if standing is None or standing.sentence.text not in parsed:
                break
            await _finish_parsed(change, standing, parsed[standing.sentence.text])
        await runs.end_if_done(change, run)
        await runs.drive(change, run)


async def _finish_parsed(change: Change, standing: SentenceProgress, replies: Replies) -> None:
    while moves := standing.moves():
        await standing.make(change, moves[0], answered_by_caller=True)
        if moves[0].action is gssr.GraphAction.GENERATE_VARIATION:
            await graph_analysis.conclude(change, standing.variations[-1], _checked(standing, replies))


async def _parse(services: Services, run: GraphRun, texts: list[str]) -> list[Replies]:
    try:
        is_ours = services.parser.name() == run.model
    except Unavailable:
        is_ours = False
    if not is_ours:
        raise Paused(f"a worker that has the parser {run.model}")
    return await services.cpu.run(services.parser.parse, texts)


def _checked(standing: SentenceProgress, replies: Replies) -> Checked:
    """In a phase that it does not know, the parser finds nothing."""
    phase = standing.definition
    if phase.name not in replies:
        return Checked((), 1.0, ())
    return phase.check(phase.parsed(replies[phase.name]), standing.sentence.text, standing.earlier)


async def _about(services: Services, row: Work) -> tuple[Variation, SentenceProgress]:
    variation = await Variation.get(id=row.entity_id)
    phase = await PhaseResult.get(id=variation.phase_id).select_related("analysis")
    return variation, await SentenceProgress.of(services.phases, phase.analysis)


def _check_not_held(run: GraphRun) -> None:
    if run.is_paused_by_person:
        raise Paused("somebody to resume its run")


async def _model(services: Services, run: GraphRun) -> LanguageModel:
    if services.graph_model is None or services.graph_model.name != run.model:
        raise Paused(f"a worker whose LEADLINE_GRAPH_MODEL is {run.model}")
    if withheld := await designations.check(services, services.graph_model, run.document_id):
        raise Paused(withheld.waiting_for)
    return services.graph_model


async def _go_on(change: Change, variation: Variation) -> None:
    for run in await runs.under_way(document_id=variation.document_id):
        if run.waiting_for:
            await runs.resume(change, run, "What it waited for has come.")
        else:
            await runs.drive(change, run)


async def pause_run(change: Change, row: Work, waiting_for: str) -> None:
    for run in await runs.under_way(document_id=row.document_id, state=GraphStatus.IN_PROGRESS):
        await runs.pause(change, run, f"It waits for {waiting_for}.", waiting_for)


async def fail_variation(change: Change, row: Work, fault: BadInput) -> None:
    variation = await Variation.get(id=row.entity_id)
    await graph_analysis.conclude(change, variation, f"It {fault.cause}.")
    await _go_on(change, variation)


async def fail_score(change: Change, row: Work, fault: BadInput) -> None:
    await _mark(change, row, _NO_ANSWER, f"It {fault.cause}.")


async def fail_sentence(change: Change, row: Work, fault: BadInput) -> None:
    """The first sentence of the batch takes the blame, so that the run always gets on."""
    run = await GraphRun.get(id=row.entity_id)
    await runs.fail_next(change, run, f"The sentence {fault.cause}.")
    await runs.drive(change, run)
