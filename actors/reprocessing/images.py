"""The steps that reprocess one image or one description. Nothing changes until the last of them commits."""

from typing import Any
from uuid import UUID

from actors.figures import descriptions, diagrams, images, interpretation, recognition, tasks, verification
from actors.figures.images import CLASS_COLUMNS
from actors.figures.verification import Match
from actors.reprocessing import revisions, rollback
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.runtime.tasks import close_tasks
from domain.audit.events import EntityKind, Relation
from domain.errors import BadInput
from domain.figures.classification import Rule
from domain.figures.descriptions import Draft
from domain.figures.images import DiagramType
from domain.figures.states import DescriptionState, ImageState
from domain.reprocessing.states import ReprocessingStatus
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change, Stale
from storage.models import Corpus, Description, Diagram, Image, ModelRequest, Reprocessing, Work


async def reexamine(step: StepRun) -> None:
    """Reads, classifies and checks the image again. If it stands for a diagram, it is described next."""
    services, run = step.services, await Reprocessing.get(id=step.row.entity_id)
    image = await Image.get(id=run.subject_id)
    if not image.lines_corrected_by:
        image.lines = Image.encode_lines(await interpretation.read(services, image))
    _, verdict = await images.examine(services, image)
    if image.rule is not Rule.PERSON:
        image.update_from_dict(images.columns_of(verdict))
    run.saved = {name: getattr(image, name) for name in ("lines", *CLASS_COLUMNS)}
    is_decorative, is_canonical = image.diagram_type is DiagramType.DECORATIVE, await _is_canonical(image)
    match = None if is_decorative or is_canonical else await _best_match(services, image)
    async with step.commit() as change:
        await change.update(await Reprocessing.get(id=run.id), saved=run.saved)
        change.note(image, "STAGE_COMPLETED", None, stage="REEXAMINED", lines=len(image.lines or ()))
        if is_canonical != await _is_canonical(image):
            raise Stale("the image's diagram has changed")
        if is_decorative:
            await _take_results(change, services, run.id, image)
            await images.ignore(change, image, image.rule_reason or verdict.reason)
        elif match or (not is_canonical and _was_linked_by_a_person(services, image)):
            await _take_results(change, services, run.id, image)
            await _place(change, services, image, match)
        else:
            await change.enqueue(Step.REDESCRIBE, run)


async def _is_canonical(image: Image) -> bool:
    return await verification.diagram_of(image) is not None


def _was_linked_by_a_person(services: Services, image: Image) -> bool:
    return image.diagram_id is not None and (image.similarity or 0) < services.thresholds.link_at


async def _best_match(services: Services, image: Image) -> Match | None:
    if _was_linked_by_a_person(services, image):
        return None
    corpus, barred = await Corpus.get(id=image.corpus_id), await verification.barred_diagrams(image)
    matches = await recognition.find_matches(services, corpus, image, barred, {})
    best = recognition.best_of(matches, services.thresholds)
    return None if best and image.cover and best.found.similarity < services.thresholds.link_at else best


async def _place(change: Change, services: Services, image: Image, match: Match | None) -> None:
    if match is None:
        await diagrams.advance(change, image, ImageState.DUPLICATE_LINKED, "A person's link stands.")
        return
    diagram = await verification.diagram_of(match.candidate)
    if diagram is None or diagram.id in await verification.barred_diagrams(image):
        raise Stale("the candidate has left the registry")
    former_id = image.diagram_id
    await change.update(image, diagram_id=None)
    comparison = await match.save(change, image)
    await recognition.link_or_ask(change, services.thresholds, image, match, comparison, diagram)
    if former_id:
        await diagrams.after_duplicate_left(change, await Diagram.get(id=former_id))


async def _take_results(change: Change, services: Services, run_id: UUID, image: Image) -> None:
    """Archives what the image had, and ends the reprocessing. The caller gives the image its state."""
    run = await Reprocessing.get(id=run_id)
    await revisions.supersede(change, services, run, await Image.get(id=image.id))
    cleared = {
        "earlier_state": None,
        "ignored_reason": None,
        "ignored_by": None,
        "error_message": None,
        "waiting_for": None,
    }
    await change.update(image, **run.saved, **cleared)
    await reprocessings.end(change, run, ReprocessingStatus.COMPLETED, "The new results are in use.")
    await change.cascade(image.document_id)


async def redescribe(step: StepRun) -> None:
    services, run = step.services, await Reprocessing.get(id=step.row.entity_id)
    if run.subject_kind is EntityKind.IMAGE:
        image = (await Image.get(id=run.subject_id)).update_from_dict(run.saved)
    else:
        diagram = await Diagram.get(id=(await Description.get(id=run.subject_id)).diagram_id)
        image = await Image.get(id=diagram.canonical_id)
    lines = image.read if image.read is not None else await interpretation.read(services, image)
    draft, request = await interpretation.draft_for(step, image, lines)
    if run.subject_kind is EntityKind.IMAGE:
        await _end_image(step, run, image, draft, request)
        return
    async with step.commit() as change:
        await _finish_description(change, services, await Reprocessing.get(id=run.id), image, draft, request)


async def _end_image(
    step: StepRun, run: Reprocessing, image: Image, draft: Draft, request: ModelRequest | None
) -> None:
    """Checked once more, since a copy may have been registered while it was described."""
    services, size = step.services, (await Corpus.get(id=image.corpus_id)).registry_size
    is_canonical = await _is_canonical(image)
    match = None if is_canonical else await _best_match(services, image)
    async with step.commit() as change:
        if not is_canonical and change.corpus.registry_size != size:
            raise Stale("the registry has grown")
        await _take_results(change, services, run.id, image)
        if match:
            await _place(change, services, image, match)
        else:
            await _finish_image(change, services, image, draft, request)


async def _finish_image(
    change: Change, services: Services, image: Image, draft: Draft, request: ModelRequest | None
) -> None:
    former = await Diagram.get(id=image.diagram_id) if image.diagram_id else None
    diagram = await verification.diagram_of(image) or await diagrams.new_diagram(change, image)
    doubt = interpretation.doubt_about(services, image, draft)
    waits = doubt is not None and not diagram.description_id and not image.cover
    placed: dict[str, Any] = {"diagram_id": diagram.id, "similarity": None, "comparison_id": None}
    await diagrams.advance(change, image, ImageState.NEEDS_HITL if waits else ImageState.READY, **placed)
    if former:
        await diagrams.after_duplicate_left(change, former)
    description = await descriptions.write(change, diagram, image, draft, request)
    if doubt and waits:
        await tasks.ask_about_description(change, image, description, doubt)
        await descriptions.refresh_documents(change, diagram)
    elif doubt and diagram.description_id:
        await descriptions.archive(change, description, f"The earlier one stands. {doubt.question}")
    else:
        await descriptions.offer(change, diagram, description)


async def _finish_description(
    change: Change,
    services: Services,
    run: Reprocessing,
    source: Image,
    draft: Draft,
    request: ModelRequest | None,
) -> None:
    earlier = await Description.get(id=run.subject_id)
    diagram = await Diagram.get(id=earlier.diagram_id)
    if diagram.canonical_id != source.id:
        raise Stale("another image now stands for the diagram")
    image = await Image.get(id=source.id)
    description = await descriptions.write(change, diagram, image, draft, request)
    change.link(run, Relation.REPROCESSED, description)
    is_at_rest = image.state is ImageState.READY and not diagram.retired_at
    doubt = interpretation.doubt_about(services, image, draft) if is_at_rest else None
    if doubt:
        await change.move(earlier, DescriptionState.BLOCKED, doubt.question)
        await close_tasks(change, tasks.about(earlier), "A new version waits for a decision.")
        await tasks.ask_about_description(change, image, description, doubt, has_fallback=True)
    else:
        await change.move(earlier, DescriptionState.READY)
        await descriptions.adopt(change, diagram, description)
    outcome = f"Version {description.number} {'waits for a person' if doubt else 'is in use'}."
    await reprocessings.end(change, run, ReprocessingStatus.COMPLETED, outcome)
    await diagrams.release_waiting(change, diagram)


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    run = await Reprocessing.get(id=row.entity_id)
    name = f"The {run.subject_kind.lower()}"
    await rollback.roll_back(change, run, f"{fault.about(name)} Its earlier results stand.")


async def record_pause(change: Change, row: Work, waiting_for: str) -> None:
    run = await Reprocessing.get(id=row.entity_id)
    if run.waiting_for != waiting_for:
        await change.update(run, waiting_for=waiting_for)
        if run.subject_kind is EntityKind.IMAGE:
            await change.update(await Image.get(id=run.subject_id), waiting_for=waiting_for)
            await change.enqueue_for_document(Step.EVALUATE, run.document_id)
