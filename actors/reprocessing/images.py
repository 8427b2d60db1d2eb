"""The steps REEXAMINE and REDESCRIBE, which reprocess one image or one description.

The earlier results stay unchanged until the last step commits.
"""

from typing import Any
from uuid import UUID

from actors.figures import (
    descriptions,
    diagrams,
    duplicate_check,
    images,
    interpretation,
    tasks,
    verification,
)
from actors.figures.images import CLASS_COLUMNS
from actors.figures.verification import Match
from actors.reprocessing import revisions, rollback
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.runtime.tasks import close_tasks
from domain.audit.events import EntityKind, Relation
from domain.errors import BadInput
from domain.figures.classification import Rule
from domain.figures.descriptions import DescriptionDraft
from domain.figures.images import DiagramType
from domain.figures.states import DescriptionState, ImageState
from domain.reprocessing.states import ReprocessingStatus
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change, Stale
from storage.models import Corpus, Description, Diagram, Image, ModelRequest, Reprocessing, Work


async def reexamine(run: StepRun) -> None:
    """Run the step REEXAMINE: read and classify an image again, keeping what people have corrected.

    It is checked for duplicates unless it is decorative, canonical or linked by a person. Reprocessing ends
    here if it is decorative, matches another image, or was linked by a person. Otherwise REDESCRIBE follows.
    """
    services, reprocessing = run.services, await Reprocessing.get(id=run.row.entity_id)
    image = await Image.get(id=reprocessing.subject_id)
    if not image.lines_corrected_by:
        image.lines = Image.encode_lines(await interpretation.read_picture_text(services, image))
    _, verdict = await images.fingerprint_and_classify(services, image)
    if image.rule is not Rule.PERSON:
        image.update_from_dict(images.classification_columns(verdict))
    reprocessing.saved = {name: getattr(image, name) for name in ("lines", *CLASS_COLUMNS)}
    is_decorative, is_canonical = image.diagram_type is DiagramType.DECORATIVE, await _is_canonical(image)
    match = None if is_decorative or is_canonical else await _find_best_match(services, image)
    async with run.commit() as change:
        await change.update(await Reprocessing.get(id=reprocessing.id), saved=reprocessing.saved)
        change.note(image, "STAGE_COMPLETED", None, stage="REEXAMINED", lines=len(image.lines or ()))
        if is_canonical != await _is_canonical(image):
            raise Stale("the image's diagram has changed")
        if is_decorative:
            await _apply_new_results(change, services, reprocessing.id, image)
            await images.ignore(change, image, image.rule_reason or verdict.reason)
        elif match or (not is_canonical and _was_linked_by_a_person(services, image)):
            await _apply_new_results(change, services, reprocessing.id, image)
            await _apply_match(change, services, image, match)
        else:
            await change.enqueue(Step.REDESCRIBE, reprocessing)


async def _is_canonical(image: Image) -> bool:
    return await verification.diagram_of_canonical(image) is not None


def _was_linked_by_a_person(services: Services, image: Image) -> bool:
    """Return whether an image is in a diagram without being similar enough for an automatic link."""
    return image.diagram_id is not None and (image.similarity or 0) < services.thresholds.link_at


async def _find_best_match(services: Services, image: Image) -> Match | None:
    """Return the best duplicate match for an image, or None if there is none.

    The result is also None if a person linked the image to its diagram, or if it is a cover picture whose
    best match would need review.
    """
    if _was_linked_by_a_person(services, image):
        return None
    corpus, excluded = await Corpus.get(id=image.corpus_id), await verification.excluded_diagrams(image)
    matches = await duplicate_check.find_matches(services, corpus, image, excluded, {})
    best = duplicate_check.best_match(matches, services.thresholds)
    return None if best and image.cover and best.found.similarity < services.thresholds.link_at else best


async def _apply_match(change: Change, services: Services, image: Image, match: Match | None) -> None:
    """Link a reprocessed image to its match's diagram, or ask a person if they are not similar enough.

    A `match` of None means that a person linked the image earlier, and that link is kept.
    """
    if match is None:
        await diagrams.move_image(
            change, image, ImageState.DUPLICATE_LINKED, "The link that a person approved is kept."
        )
        return
    diagram = await verification.diagram_of_canonical(match.candidate)
    if diagram is None or diagram.id in await verification.excluded_diagrams(image):
        raise Stale("the candidate has left the registry")
    former_id = image.diagram_id
    await change.update(image, diagram_id=None)
    comparison = await match.save(change, image)
    await duplicate_check.link_or_ask(change, services.thresholds, image, match, comparison, diagram)
    if former_id:
        await diagrams.update_after_duplicate_left(change, await Diagram.get(id=former_id))


async def _apply_new_results(change: Change, services: Services, reprocessing_id: UUID, image: Image) -> None:
    """Archive an image's earlier results, save its new ones, and complete the reprocessing.

    The caller must then move the image to its new state.
    """
    reprocessing = await Reprocessing.get(id=reprocessing_id)
    await revisions.record_image_revision(change, services, reprocessing, await Image.get(id=image.id))
    cleared = {
        "earlier_state": None,
        "ignored_reason": None,
        "ignored_by": None,
        "error_message": None,
        "waiting_for": None,
    }
    await change.update(image, **reprocessing.saved, **cleared)
    await reprocessings.end(change, reprocessing, ReprocessingStatus.COMPLETED, "The new results are in use.")
    await change.cascade(image.document_id)


async def redescribe(run: StepRun) -> None:
    """Run the step REDESCRIBE: draft a new description, and complete the reprocessing that asked for it."""
    services, reprocessing = run.services, await Reprocessing.get(id=run.row.entity_id)
    if reprocessing.subject_kind is EntityKind.IMAGE:
        image = (await Image.get(id=reprocessing.subject_id)).update_from_dict(reprocessing.saved)
    else:
        diagram = await Diagram.get(id=(await Description.get(id=reprocessing.subject_id)).diagram_id)
        image = await Image.get(id=diagram.canonical_id)
    lines = image.read if image.read is not None else await interpretation.read_picture_text(services, image)
    draft, request = await interpretation.draft_description(run, image, lines)
    if reprocessing.subject_kind is EntityKind.IMAGE:
        await _commit_image(run, reprocessing, image, draft, request)
        return
    async with run.commit() as change:
        await _finish_description(
            change, services, await Reprocessing.get(id=reprocessing.id), image, draft, request
        )


async def _commit_image(
    run: StepRun,
    reprocessing: Reprocessing,
    image: Image,
    draft: DescriptionDraft,
    request: ModelRequest | None,
) -> None:
    """Commit a reprocessed image's results, after one more duplicate check.

    The check is repeated because a copy may have been registered while the image was being described.
    """
    services, size = run.services, (await Corpus.get(id=image.corpus_id)).registry_size
    is_canonical = await _is_canonical(image)
    match = None if is_canonical else await _find_best_match(services, image)
    async with run.commit() as change:
        if not is_canonical and change.corpus.registry_size != size:
            raise Stale("the registry has grown")
        await _apply_new_results(change, services, reprocessing.id, image)
        if match:
            await _apply_match(change, services, image, match)
        else:
            await _finish_as_canonical(change, services, image, draft, request)


async def _finish_as_canonical(
    change: Change, services: Services, image: Image, draft: DescriptionDraft, request: ModelRequest | None
) -> None:
    """Make a reprocessed image the canonical image of its own diagram, and save its draft description."""
    former = await Diagram.get(id=image.diagram_id) if image.diagram_id else None
    diagram = await verification.diagram_of_canonical(image) or await diagrams.create_or_revive_diagram(
        change, image
    )
    doubt = interpretation.find_doubt(services, image, draft, is_first=not diagram.description_id)
    needs_review = doubt is not None and not diagram.description_id and not image.cover
    placed: dict[str, Any] = {"diagram_id": diagram.id, "similarity": None, "comparison_id": None}
    await diagrams.move_image(
        change, image, ImageState.NEEDS_HITL if needs_review else ImageState.READY, **placed
    )
    if former:
        await diagrams.update_after_duplicate_left(change, former)
    description = await descriptions.create_draft(change, diagram, image, draft, request)
    if doubt and needs_review:
        await tasks.open_description_task(change, image, description, doubt)
        await descriptions.refresh_documents(change, diagram)
    elif doubt and diagram.description_id:
        await descriptions.archive(change, description, f"The earlier description is kept. {doubt.question}")
    else:
        await descriptions.adopt_or_archive(change, diagram, description)


async def _finish_description(
    change: Change,
    services: Services,
    reprocessing: Reprocessing,
    source: Image,
    draft: DescriptionDraft,
    request: ModelRequest | None,
) -> None:
    """Complete a description's reprocessing: adopt the new version, or send it for review if in doubt."""
    earlier = await Description.get(id=reprocessing.subject_id)
    diagram = await Diagram.get(id=earlier.diagram_id)
    if diagram.canonical_id != source.id:
        raise Stale("the diagram has another canonical image")
    image = await Image.get(id=source.id)
    description = await descriptions.create_draft(change, diagram, image, draft, request)
    change.link(reprocessing, Relation.REPROCESSED, description)
    is_ready = image.state is ImageState.READY and not diagram.retired_at
    doubt = interpretation.find_doubt(services, image, draft) if is_ready else None
    if doubt:
        await change.move(earlier, DescriptionState.BLOCKED, doubt.question)
        await close_tasks(change, tasks.tasks_about(earlier), "A new version waits for a decision.")
        await tasks.open_description_task(change, image, description, doubt, has_fallback=True)
    else:
        await change.move(earlier, DescriptionState.READY)
        await descriptions.adopt(change, diagram, description)
    outcome = f"Version {description.number} {'waits for a person' if doubt else 'is in use'}."
    await reprocessings.end(change, reprocessing, ReprocessingStatus.COMPLETED, outcome)
    await diagrams.release_after_reprocessing(change, diagram)


async def give_up_on_reprocessing(change: Change, row: Work, fault: BadInput) -> None:
    """Roll back the reprocessing of an image or a description whose step has failed for good."""
    reprocessing = await Reprocessing.get(id=row.entity_id)
    name = f"The {reprocessing.subject_kind.lower()}"
    await rollback.roll_back(change, reprocessing, f"{fault.about(name)} Its earlier results are kept.")


async def record_pause(change: Change, row: Work, waiting_for: str) -> None:
    """Record what a paused REDESCRIBE step waits for, on its `Reprocessing` and on any image it is for."""
    reprocessing = await Reprocessing.get(id=row.entity_id)
    if reprocessing.waiting_for != waiting_for:
        await change.update(reprocessing, waiting_for=waiting_for)
        if reprocessing.subject_kind is EntityKind.IMAGE:
            await change.update(await Image.get(id=reprocessing.subject_id), waiting_for=waiting_for)
            await change.enqueue_for_document(Step.EVALUATE, reprocessing.document_id)
