"""Checks an image against its corpus's registry.

Of two look-alikes, the later one waits for a person. So that this never depends on timing, images are
checked as if one by one in order of arrival: a check starts once every earlier image has been hashed,
and waits while an earlier look-alike is unchecked. All other checks run side by side.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from tortoise.expressions import Q, Subquery

from actors import diagrams, images, tasks
from actors.steps import Handler, Run
from domain.errors import BadInput
from domain.figures import ASK_AT, hash_similarity
from domain.states import READING, ImageState
from domain.tasks import Decision
from domain.work import Step
from storage import work
from storage.ledger import Change, Stale
from storage.models import Corpus, Diagram, Document, Image, Task, Work

# A parked step is woken when its turn comes. This only guards against a missed waking.
_RECHECK = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class _Candidate:
    image_id: UUID
    similarity: float


class _RegistryGrew(Exception):
    pass


async def release_checks(run: Run) -> None:
    async with run.commit() as change:
        corpus_id = change.corpus.id
        listed = Work.filter(corpus_id=corpus_id, step=Step.CHECK).values("entity_id")
        hashed = Image.filter(corpus_id=corpus_id, state=ImageState.HASHED).exclude(id__in=Subquery(listed))
        due = hashed
        if (frontier := await _first_unhashed_document(corpus_id)) is not None:
            due = hashed.filter(document__seq__lt=frontier)
            if await hashed.filter(document__seq__gte=frontier).exists():
                await run.park(_RECHECK, "the images of earlier documents")
        for image in await due.order_by("document__seq", "position"):
            await change.enqueue(Step.CHECK, image)


async def _first_unhashed_document(corpus_id: UUID) -> int | None:
    unhashed = Image.filter(corpus_id=corpus_id, state=ImageState.IMAGE_EXTRACTED).values("document_id")
    behind = Document.filter(Q(state__in=READING) | Q(id__in=Subquery(unhashed)), corpus_id=corpus_id)
    first = await behind.order_by("seq").first()
    return first.seq if first else None


async def check(run: Run) -> None:
    image = await Image.get(id=run.row.entity_id).select_related("document")
    if ahead := await _unchecked_lookalike_ahead(image):
        async with run.commit():
            if not await Image.exists(id=ahead, state=ImageState.HASHED):
                raise Stale("the look-alike was checked meanwhile")
            await run.park(_RECHECK, _turn_after(ahead))
        return
    parted = await _parted_from(image)
    candidates: list[_Candidate] = []
    compared = 0
    while not run.committed:
        # Compared outside the transaction, which then only has to see that nothing was added meanwhile.
        size = (await Corpus.get(id=image.corpus_id)).registry_size
        candidates += await _lookalikes(image, range(compared + 1, size + 1), parted)
        compared = size
        with suppress(_RegistryGrew):
            async with run.commit() as change:
                if change.corpus.registry_size != compared:
                    raise _RegistryGrew
                await _conclude(
                    change, image, max(candidates, key=lambda each: each.similarity, default=None), parted
                )


async def _unchecked_lookalike_ahead(image: Image) -> UUID | None:
    """The last one, so that many copies form a queue in which each is woken once."""
    earlier = Q(document__seq__lt=image.document.seq) | Q(
        document_id=image.document_id, position__lt=image.position
    )
    unchecked = Image.filter(earlier, corpus_id=image.corpus_id, state=ImageState.HASHED)
    rows = await unchecked.order_by("-document__seq", "-position").values_list("id", "perceptual_hash")
    return next((id_ for id_, other in rows if _similarity(image, other) >= ASK_AT), None)


def _turn_after(image_id: UUID) -> str:
    return f"the check of the image {image_id}"


async def _give_up(change: Change, row: Work, fault: BadInput) -> None:
    await images.give_up(change, row, fault)
    await work.wake(Step.CHECK, change.now, waiting_for=_turn_after(row.entity_id))


async def _parted_from(image: Image) -> set[UUID]:
    """The diagrams that a person has said these pixels do not show."""
    copies = Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash).values("id")
    rejected = Task.filter(image_id__in=Subquery(copies), decision=Decision.REJECT).values("candidate_id")
    return {other.diagram_id for other in await Image.filter(id__in=Subquery(rejected)) if other.diagram_id}


async def _lookalikes(image: Image, serials: range, parted: set[UUID]) -> list[_Candidate]:
    added = Diagram.filter(corpus_id=image.corpus_id, serial__gte=serials.start, serial__lt=serials.stop)
    standing = added.filter(retired_at=None).exclude(id__in=parted).values("canonical_id")
    canonicals = Image.filter(id__in=Subquery(standing)).order_by("document__seq", "position")
    rows = await canonicals.values_list("id", "perceptual_hash")
    scored = (_Candidate(id_, _similarity(image, other)) for id_, other in rows)
    return [candidate for candidate in scored if candidate.similarity >= ASK_AT]


def _similarity(image: Image, other_hash: str) -> float:
    assert image.perceptual_hash, "set on the way to HASHED"
    return hash_similarity(image.perceptual_hash, other_hash)


async def _conclude(change: Change, image: Image, nearest: _Candidate | None, parted: set[UUID]) -> None:
    await change.move(image, ImageState.DUPLICATE_CHECKED)
    await work.wake(Step.CHECK, change.now, waiting_for=_turn_after(image.id))
    twins = Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, diagram_id__isnull=False)
    if twin := await twins.exclude(diagram_id__in=parted).order_by("seq").first():
        similarity, reason = (
            twin.similarity or 1.0,
            f"Its pixels are identical to those of the image {twin.id}.",
        )
        if approval := await Task.filter(image_id=twin.id, decision=Decision.APPROVE).first():
            reason += f" {approval.ended_by} linked that one, in the task {approval.id}."
        await diagrams.link(change, image, await Diagram.get(id=twin.diagram_id), similarity, reason)
    elif nearest is None:
        await diagrams.register(change, image)
    else:
        candidate = await Image.get(id=nearest.image_id)
        if candidate.diagram_id is None:
            raise Stale("the candidate has left the registry")
        detail = {"candidate": str(candidate.id), "similarity": nearest.similarity}
        reason = "It looks like a registered picture, and a person must decide."
        await diagrams.advance(
            change, image, ImageState.BLOCKED, reason, detail=detail, similarity=nearest.similarity
        )
        await tasks.ask_if_duplicate(change, image, candidate, nearest.similarity)


HANDLERS = {Step.RELEASE_CHECKS: Handler(release_checks), Step.CHECK: Handler(check, _give_up)}
