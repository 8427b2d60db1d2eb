"""The duplicate check: compares an image with its corpus's registry, and links or registers it.

When two images are similar but not clearly the same, the later one waits for a person. So that timing never
decides which that is, images are checked as if one by one in order of arrival: a check starts once every
earlier image has been hashed, and waits while an earlier similar image is unchecked. All other checks run
concurrently. The picture on a patent's cover is checked last in its document, so that it becomes a duplicate
of the figure on the drawing sheet and not the reverse.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.figures import diagrams, images, tasks, verification
from actors.figures.verification import Match
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.documents.states import READING_STATES, DocumentState
from domain.figures.comparison import Medium
from domain.figures.states import DescriptionState, ImageState
from domain.figures.thresholds import Thresholds, identical_comparison
from domain.review.tasks import Decision
from domain.work import Step
from storage.ledger.change import Change, Stale
from storage.models import Comparison, Corpus, Description, Diagram, Document, Image, Task, Work

# A parked step is woken when its turn comes. This delay is only a fallback.
_RECHECK_DELAY = timedelta(minutes=5)
_RELEASE_BATCH_SIZE = 50
_CHECK_ORDER = ("document__seq", "cover", "position")


class _RegistryChanged(Exception):
    """The signal to repeat a check, because the registry changed while pictures were being compared."""


async def release_checks(run: StepRun) -> None:
    """Run the step RELEASE_CHECKS: queue CHECK for hashed images, in order of arrival.

    An image's check is queued once all the images of its own document and of earlier ones have been hashed.
    """
    async with run.commit() as change:
        corpus_id = change.corpus.id
        queued = Work.filter(corpus_id=corpus_id, step=Step.CHECK).values("entity_id")
        hashed = _in_state(corpus_id, ImageState.HASHED).exclude(id__in=Subquery(queued))
        unhashed = Subquery(_in_state(corpus_id, ImageState.IMAGE_EXTRACTED).values("document_id"))
        due = hashed.exclude(document_id__in=unhashed)
        if (frontier := await _first_unhashed_document(corpus_id, unhashed)) is not None:
            due = due.filter(document__seq__lt=frontier)
            if await hashed.filter(document__seq__gte=frontier).exists():
                await run.park(_RECHECK_DELAY, "the images of earlier documents")
        released = await due.order_by(*_CHECK_ORDER).limit(_RELEASE_BATCH_SIZE)
        for image in released:
            await change.enqueue(Step.CHECK, image)
        if len(released) == _RELEASE_BATCH_SIZE:
            await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


def _in_state(corpus_id: UUID, state: ImageState) -> QuerySet[Image]:
    return Image.filter(corpus_id=corpus_id, state=state, archived=False)


async def _first_unhashed_document(corpus_id: UUID, unhashed: Subquery) -> int | None:
    """Return the `seq` of the first document that is still being read or has unhashed images, or None.

    Documents that are being reprocessed are skipped, since new work never waits for them.
    """
    behind = Document.filter(Q(state__in=READING_STATES) | Q(id__in=unhashed), corpus_id=corpus_id)
    first = await behind.exclude(state=DocumentState.REPROCESSING).order_by("seq").first()
    return first.seq if first else None


async def check(run: StepRun, image: Image) -> None:
    """Check an image for duplicates, and link it to a diagram, ask a person, or register it as new.

    This is the body of the step CHECK. The step parks instead while an earlier, similar image is unchecked.
    The image must have been loaded with its document.
    """
    if ahead := await _earlier_unchecked_lookalike(image):
        async with run.commit():
            if not await Image.exists(id=ahead.id, state=ImageState.HASHED, archived=False):
                raise Stale("the look-alike was checked meanwhile")
            await Image.filter(id=image.id).update(awaited_id=ahead.id)
            await run.park(_RECHECK_DELAY, f"the check of the image {ahead.id}")
        return
    verified: dict[UUID, Match] = {}
    while not run.committed:
        # Compare outside the transaction, which then only has to confirm that nothing changed meanwhile.
        corpus, excluded = await Corpus.get(id=image.corpus_id), await verification.excluded_diagrams(image)
        copy = await _find_identical_image(image, excluded)
        matches = [] if copy else await find_matches(run.services, corpus, image, excluded, verified)
        with suppress(_RegistryChanged):
            async with run.commit() as change:
                now = (change.corpus.registry_size, await verification.excluded_diagrams(image))
                if now != (corpus.registry_size, excluded) or copy != await _find_identical_image(
                    image, excluded
                ):
                    raise _RegistryChanged
                await mark_checked(change, image, len(matches))
                if copy:
                    await _link_like_identical_image(change, image, copy)
                else:
                    await _apply_matches(change, run.services.thresholds, image, matches)


async def mark_checked(change: Change, image: Image, verified: int) -> None:
    """Move an image to DUPLICATE_CHECKED, and wake the checks that waited for it.

    `verified` is the number of candidates that it was compared with.
    """
    await change.move(image, ImageState.DUPLICATE_CHECKED, detail={"verified": verified}, awaited_id=None)
    await diagrams.wake_waiting_checks(change, image)


async def _earlier_unchecked_lookalike(image: Image) -> Image | None:
    """Return the image whose duplicate check this one must wait for, or None.

    That is the last of the earlier images that look like this one and are still unchecked. Choosing the last
    makes many copies form a chain, in which each is woken only once. Only the id of the returned image is
    set.
    """
    from engines.figures.shortlist import are_similar

    same_sort = Q(cover=image.cover, position__lt=image.position)
    in_document = Q(same_sort | Q(cover=False) if image.cover else same_sort, document_id=image.document_id)
    earlier = Q(document__seq__lt=image.document.seq, document__state__not=DocumentState.REPROCESSING)
    unchecked = _in_state(image.corpus_id, ImageState.HASHED).filter(earlier | in_document)
    latest_first = unchecked.order_by(*(f"-{column}" for column in _CHECK_ORDER))
    for id_, *fingerprint in await latest_first.values_list("id", "perceptual_hash", "embedding"):
        if are_similar(*image.shortlist_key, *fingerprint):
            return Image(id=id_)
    return None


async def _find_identical_image(image: Image, excluded: Collection[UUID]) -> Image | None:
    """Return the oldest image with identical pixels that is in a diagram other than the excluded ones."""
    copies = Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, diagram_id__isnull=False)
    return await copies.exclude(diagram_id__in=excluded).order_by("seq").first()


async def find_matches(
    services: Services, corpus: Corpus, image: Image, excluded: Collection[UUID], verified: dict[UUID, Match]
) -> list[Match]:
    """Compare an image with its candidates in turn, stopping at the first that is similar enough to link.

    `verified` caches the results by candidate id, in case the check has to be repeated.
    """
    matches = []
    async with images.open_specimen(services, image) as specimen:
        for candidate in await verification.shortlist_candidates(services, corpus, image, excluded):
            if candidate.id not in verified:
                verified[candidate.id] = await verification.compare_with_candidate(
                    services, services.cpu, specimen, candidate
                )
            matches.append(verified[candidate.id])
            if matches[-1].found.similarity >= services.thresholds.link_at:
                break
    return matches


async def _link_like_identical_image(change: Change, image: Image, copy: Image) -> None:
    """Link an image to the same diagram as `copy`, which has identical pixels, without comparing it again."""
    reason = f"Its pixels are identical to those of the image {copy.id}."
    approvals = Task.filter(image_id=copy.id, candidate_id__isnull=False, decision=Decision.APPROVE)
    if approval := await approvals.first():
        reason += f" {approval.ended_by} linked that one, in the task {approval.id}."
    match = Match(copy, identical_comparison(image.medium or Medium.INK))
    if copy.comparison_id:
        earlier = await Comparison.get(id=copy.comparison_id)
        match = Match(await Image.get(id=earlier.candidate_id), earlier.found)
    await _link_or_wait(
        change, image, await Diagram.get(id=copy.diagram_id), await match.save(change, image), reason
    )


async def _apply_matches(change: Change, thresholds: Thresholds, image: Image, matches: list[Match]) -> None:
    """Save the comparisons, and then link the image, ask a person, or register it as new.

    Nobody is asked about a cover picture: unless it is similar enough to link, it is registered as new.
    """
    saved = {match.candidate.id: await match.save(change, image) for match in matches}
    best = best_match(matches, thresholds)
    if best is None:
        await diagrams.register_as_new(change, image, "No registered figure resembles it.")
        return
    comparison, diagram = saved[best.candidate.id], await verification.diagram_of_canonical(best.candidate)
    if diagram is None:
        raise Stale("the candidate has left the registry")
    if image.cover and comparison.similarity < thresholds.link_at:
        reason = f"It resembles the image {best.candidate.id}, but cover pictures are not sent for review."
        await diagrams.register_as_new(change, image, reason)
    else:
        await link_or_ask(change, thresholds, image, best, comparison, diagram)


def best_match(matches: list[Match], thresholds: Thresholds) -> Match | None:
    """Return the best match that is similar enough to link or to ask a person about, or None.

    Matches that can be linked rank first. Within each group, figures rank above cover pictures, and then the
    more similar wins.
    """

    def rank(match: Match) -> tuple[bool, bool, float]:
        similarity = match.found.similarity
        return similarity >= thresholds.link_at, not match.candidate.cover, similarity

    return max(
        (each for each in matches if each.found.similarity >= thresholds.ask_at), key=rank, default=None
    )


async def link_or_ask(
    change: Change,
    thresholds: Thresholds,
    image: Image,
    match: Match,
    comparison: Comparison,
    diagram: Diagram,
) -> None:
    """Link an image to the diagram if the two are similar enough, or else ask a person."""
    if comparison.similarity >= thresholds.link_at:
        await _link_or_wait(change, image, diagram, comparison, "Verification found no difference.")
    else:
        await _block_for_review(change, image, match.candidate, comparison)


async def _block_for_review(change: Change, image: Image, candidate: Image, comparison: Comparison) -> None:
    """Move an image to BLOCKED, and open a task that asks whether it duplicates the candidate."""
    await diagrams.move_image(
        change,
        image,
        ImageState.BLOCKED,
        "It looks like a registered figure, and a person must decide.",
        detail={"candidate": str(candidate.id), "similarity": comparison.similarity},
        similarity=comparison.similarity,
        comparison_id=comparison.id,
    )
    await tasks.open_duplicate_task(change, image, candidate, comparison)


async def _link_or_wait(
    change: Change, image: Image, diagram: Diagram, comparison: Comparison, reason: str
) -> None:
    """Link an image to a diagram, or block it while that diagram's description is being reprocessed.

    A linked image whose own text has not been read may be reclassified as CRITICAL from the canonical image's
    text.
    """
    if await Description.exists(diagram_id=diagram.id, state=DescriptionState.REPROCESSING):
        awaited = "its diagram's description to be reprocessed"
        await diagrams.move_image(
            change,
            image,
            ImageState.BLOCKED,
            f"It waits for {awaited}.",
            awaited_id=diagram.id,
            waiting_for=awaited,
        )
        return
    await diagrams.link_duplicate(change, image, diagram, comparison, reason)
    if image.read is None:
        await images.classify_by_words(change, image, (await Image.get(id=diagram.canonical_id)).read or ())
