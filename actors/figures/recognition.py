"""Checks an image against its corpus's registry.

Of two look-alikes, the later one waits for a person. So that this never depends on timing, images are
checked as if one by one in order of arrival: a check starts once every earlier image has been hashed,
and waits while an earlier look-alike is unchecked. All other checks run side by side. A cover picture
comes last in its document, so that it links to its sheet and not the reverse.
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
from domain.documents.states import READING, DocumentState
from domain.figures.comparison import Medium
from domain.figures.matching import Thresholds, identical
from domain.figures.states import DescriptionState, ImageState
from domain.review.tasks import Decision
from domain.work import Step
from storage.ledger.change import Change, Stale
from storage.models import Comparison, Corpus, Description, Diagram, Document, Image, Task, Work

# A parked step is woken when its turn comes. This only guards against a missed waking.
_RECHECK = timedelta(minutes=5)
_RELEASED_AT_ONCE = 50
_ORDER = ("document__seq", "cover", "position")


class _RegistryChanged(Exception):
    pass


async def release_checks(run: StepRun) -> None:
    async with run.commit() as change:
        corpus_id = change.corpus.id
        listed = Work.filter(corpus_id=corpus_id, step=Step.CHECK).values("entity_id")
        hashed = _in_state(corpus_id, ImageState.HASHED).exclude(id__in=Subquery(listed))
        unhashed = Subquery(_in_state(corpus_id, ImageState.IMAGE_EXTRACTED).values("document_id"))
        due = hashed.exclude(document_id__in=unhashed)
        if (frontier := await _first_unhashed_document(corpus_id, unhashed)) is not None:
            due = due.filter(document__seq__lt=frontier)
            if await hashed.filter(document__seq__gte=frontier).exists():
                await run.park(_RECHECK, "the images of earlier documents")
        released = await due.order_by(*_ORDER).limit(_RELEASED_AT_ONCE)
        for image in released:
            await change.enqueue(Step.CHECK, image)
        if len(released) == _RELEASED_AT_ONCE:
            await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


def _in_state(corpus_id: UUID, state: ImageState) -> QuerySet[Image]:
    return Image.filter(corpus_id=corpus_id, state=state, archived=False)


async def _first_unhashed_document(corpus_id: UUID, unhashed: Subquery) -> int | None:
    """New work never waits for a document that is being reprocessed."""
    behind = Document.filter(Q(state__in=READING) | Q(id__in=unhashed), corpus_id=corpus_id)
    first = await behind.exclude(state=DocumentState.REPROCESSING).order_by("seq").first()
    return first.seq if first else None


async def check(run: StepRun, image: Image) -> None:
    """Link an image to its diagram, ask a person, or register it as new. It comes with its document."""
    if ahead := await _unchecked_lookalike_ahead(image):
        async with run.commit():
            if not await Image.exists(id=ahead.id, state=ImageState.HASHED, archived=False):
                raise Stale("the look-alike was checked meanwhile")
            await Image.filter(id=image.id).update(awaited_id=ahead.id)
            await run.park(_RECHECK, f"the check of the image {ahead.id}")
        return
    verified: dict[UUID, Match] = {}
    while not run.committed:
        # Verified outside the transaction, which then only has to see that nothing changed meanwhile.
        corpus, barred = await Corpus.get(id=image.corpus_id), await verification.barred_diagrams(image)
        twin = await _twin(image, barred)
        matches = [] if twin else await find_matches(run.services, corpus, image, barred, verified)
        with suppress(_RegistryChanged):
            async with run.commit() as change:
                now = (change.corpus.registry_size, await verification.barred_diagrams(image))
                if now != (corpus.registry_size, barred) or twin != await _twin(image, barred):
                    raise _RegistryChanged
                await mark_checked(change, image, len(matches))
                if twin:
                    await _follow_twin(change, image, twin)
                else:
                    await _conclude(change, run.services.thresholds, image, matches)


async def mark_checked(change: Change, image: Image, verified: int) -> None:
    await change.move(image, ImageState.DUPLICATE_CHECKED, detail={"verified": verified}, awaited_id=None)
    await diagrams.wake_checks_behind(change, image)


async def _unchecked_lookalike_ahead(image: Image) -> Image | None:
    """The last one, so that many copies form a queue in which each is woken once."""
    from engines.figures.shortlist import are_similar

    same_sort = Q(cover=image.cover, position__lt=image.position)
    in_document = Q(same_sort | Q(cover=False) if image.cover else same_sort, document_id=image.document_id)
    earlier = Q(document__seq__lt=image.document.seq, document__state__not=DocumentState.REPROCESSING)
    unchecked = _in_state(image.corpus_id, ImageState.HASHED).filter(earlier | in_document)
    latest_first = unchecked.order_by(*(f"-{column}" for column in _ORDER))
    for id_, *fingerprint in await latest_first.values_list("id", "perceptual_hash", "embedding"):
        if are_similar(*image.outline, *fingerprint):
            return Image(id=id_)
    return None


async def _twin(image: Image, barred: Collection[UUID]) -> Image | None:
    twins = Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, diagram_id__isnull=False)
    return await twins.exclude(diagram_id__in=barred).order_by("seq").first()


async def find_matches(
    services: Services, corpus: Corpus, image: Image, barred: Collection[UUID], verified: dict[UUID, Match]
) -> list[Match]:
    """Verifies the shortlist until one links. `verified` keeps the results, for another round."""
    matches = []
    async with images.specimen(services, image) as taken:
        for candidate in await verification.shortlist(services, corpus, image, barred):
            if candidate.id not in verified:
                verified[candidate.id] = await verification.verify(services, services.cpu, taken, candidate)
            matches.append(verified[candidate.id])
            if matches[-1].found.similarity >= services.thresholds.link_at:
                break
    return matches


async def _follow_twin(change: Change, image: Image, twin: Image) -> None:
    """It is exactly as like the canonical image as its twin is."""
    reason = f"Its pixels are identical to those of the image {twin.id}."
    approvals = Task.filter(image_id=twin.id, candidate_id__isnull=False, decision=Decision.APPROVE)
    if approval := await approvals.first():
        reason += f" {approval.ended_by} linked that one, in the task {approval.id}."
    match = Match(twin, identical(image.medium or Medium.INK))
    if twin.comparison_id:
        earlier = await Comparison.get(id=twin.comparison_id)
        match = Match(await Image.get(id=earlier.candidate_id), earlier.found)
    await _link(change, image, await Diagram.get(id=twin.diagram_id), await match.save(change, image), reason)


async def _conclude(change: Change, limits: Thresholds, image: Image, matches: list[Match]) -> None:
    saved = {match.candidate.id: await match.save(change, image) for match in matches}
    best = best_of(matches, limits)
    if best is None:
        await diagrams.register(change, image, "Nothing in the registry is like it.")
        return
    comparison, diagram = saved[best.candidate.id], await verification.diagram_of(best.candidate)
    if diagram is None:
        raise Stale("the candidate has left the registry")
    if image.cover and comparison.similarity < limits.link_at:
        reason = f"It is like the image {best.candidate.id}, but nobody is asked about a cover picture."
        await diagrams.register(change, image, reason)
    else:
        await link_or_ask(change, limits, image, best, comparison, diagram)


def best_of(matches: list[Match], limits: Thresholds) -> Match | None:
    """Where a person must be asked, it is about a figure and not about its copy on a cover."""

    def rank(match: Match) -> tuple[bool, bool, float]:
        similarity = match.found.similarity
        return similarity >= limits.link_at, not match.candidate.cover, similarity

    return max((each for each in matches if each.found.similarity >= limits.ask_at), key=rank, default=None)


async def link_or_ask(
    change: Change, limits: Thresholds, image: Image, match: Match, comparison: Comparison, diagram: Diagram
) -> None:
    if comparison.similarity >= limits.link_at:
        await _link(change, image, diagram, comparison, "Verification found no difference.")
    else:
        await _ask(change, image, match.candidate, comparison)


async def _ask(change: Change, image: Image, candidate: Image, comparison: Comparison) -> None:
    await diagrams.advance(
        change,
        image,
        ImageState.BLOCKED,
        "It looks like a registered figure, and a person must decide.",
        detail={"candidate": str(candidate.id), "similarity": comparison.similarity},
        similarity=comparison.similarity,
        comparison_id=comparison.id,
    )
    await tasks.ask_if_duplicate(change, image, candidate, comparison)


async def _link(change: Change, image: Image, diagram: Diagram, comparison: Comparison, reason: str) -> None:
    if await Description.exists(diagram_id=diagram.id, state=DescriptionState.REPROCESSING):
        awaited = "its diagram's description to be reprocessed"
        await diagrams.advance(
            change,
            image,
            ImageState.BLOCKED,
            f"It waits for {awaited}.",
            awaited_id=diagram.id,
            waiting_for=awaited,
        )
        return
    await diagrams.link(change, image, diagram, comparison, reason)
    if image.read is None:
        await images.classify_by_words(change, image, (await Image.get(id=diagram.canonical_id)).read or ())
