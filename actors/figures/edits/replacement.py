"""Replaces some of a page's images with others, and updates all that depends on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from tortoise.expressions import F

from actors.figures import diagrams, images
from actors.figures.discussion import sentence_spans
from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.audit.events import Relation
from domain.documents.content import PageKind, Picture
from domain.figures.discussion import Discussion, find_discussions
from domain.figures.edits import REPLACED_BY_EDIT, overlap
from domain.figures.images import DescriptionSource, figure_cites, is_cover
from domain.figures.label_assignment import missing_labels
from domain.figures.labels import caption_label, split_label
from domain.figures.states import ImageState
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, Page, Placement, Text
from storage.queries.generations import of_document

_RESTORED = "The edit that replaced it has been undone."
_RELABELLED = "The figure that it was written from no longer has that label."
_NO_DISCUSSION = Discussion(None, ())


@dataclass(frozen=True)
class NewFigure:
    """A figure that is about to become an image."""

    picture: Picture
    blob: str | None
    source: Image | None = None
    """The image whose picture it keeps, if it was not cut anew."""
    discussion: Discussion = _NO_DISCUSSION

    @classmethod
    def copy_of(cls, image: Image, label: str | None) -> Self:
        return cls(replace(image.picture, label=label), image.blob, image)

    def is_same_as(self, image: Image) -> bool:
        """Return whether an image has this figure's picture, place and label."""
        own, other = self.picture, image.picture
        return (self.blob, own.box, own.label) == (image.blob, other.box, other.label)


async def on_page(document: Document, page: int) -> list[Image]:
    """Return the images that are now on a page, in order."""
    return await of_document(Image, document).filter(page=page, archived=False).order_by("position")


async def text_offset(document: Document, page: int) -> int | None:
    """Return where a page's pictures stand in the document's text, or None for a drawing sheet."""
    if await of_document(Page, document).filter(number=page, kind=PageKind.DRAWING).exists():
        return None
    return (await of_document(Placement, document).get(number=page)).start


async def with_discussions(
    services: Services,
    document: Document,
    text: Text,
    page: int,
    figures: Sequence[NewFigure],
    replaced: Collection[UUID | None],
) -> list[NewFigure]:
    """Return the figures, each with the caption and the passages that its label gives it."""
    offset = await text_offset(document, page)
    pictures = [replace(_without_foreign_caption(each.picture), offset=offset) for each in figures]
    # "The single figure" means an unlabelled drawing only if the document has no other.
    sheets = of_document(Image, document).filter(archived=False, on_sheet=True)
    others = [Picture(None)] if await sheets.exclude(id__in=list(replaced)).exists() else []
    sentences = await sentence_spans(document.id, document.generation)
    found = await compute(
        services,
        document.corpus_id,
        len(text.text),
        find_discussions,
        text.text,
        sentences,
        pictures + others,
    )
    return [replace(each, discussion=own) for each, own in zip(figures, found, strict=False)]


def _without_foreign_caption(picture: Picture) -> Picture:
    """Drop a picture's caption if that names another figure."""
    is_own = caption_label(picture.caption or "") in (None, picture.label)
    return picture if is_own else replace(picture, caption=None)


async def replace_images(
    change: Change,
    document: Document,
    text: Text,
    page: int,
    removed: Sequence[Image],
    added: Sequence[NewFigure],
) -> list[Image]:
    """Archive the `removed` images, put the `added` figures on their page, and return the new images."""
    for image in removed:
        keeps_label = any(
            each.picture.label == image.label and overlap(each.picture.box, image.box) for each in added
        )
        await _archive(change, await Image.get(id=image.id), keeps_label=keeps_label)
    created = [
        await _restore(change, document, each) or await _create(change, document, text, each)
        for each in added
    ]
    for image in created:
        for earlier in removed:
            await _succeed(change, earlier, image)
    await _put_in_order(document, page)
    await _update_cites(change, document, text, {each.label for each in (*removed, *created)})
    for step in (Step.INDEX, Step.EVALUATE):
        await change.enqueue(step, document)
    return created


async def _archive(change: Change, image: Image, *, keeps_label: bool) -> None:
    """Take an image out of its diagram and its document. A duplicate takes its place if it was canonical."""
    if image.diagram_id and not keeps_label:
        await _withdraw_description(change, image, await Diagram.get(id=image.diagram_id))
        await image.refresh_from_db()
    if image.state is not ImageState.IGNORED:
        await images.ignore(change, image, REPLACED_BY_EDIT)
    await diagrams.archive_images(change, [await Image.get(id=image.id)], REPLACED_BY_EDIT)


async def _withdraw_description(change: Change, image: Image, diagram: Diagram) -> None:
    """Have a diagram described again if its description was generated from this figure's old label."""
    current = await Description.get(id=diagram.description_id) if diagram.description_id else None
    if current is None or current.source is DescriptionSource.HUMAN:
        return
    # The description may have been written from the same figure in an earlier generation.
    if await Image.exists(id=current.image_id, document_id=image.document_id, page=image.page):
        await diagrams.withdraw_description(change, diagram, _RELABELLED)
        if diagram.canonical_id != image.id:
            await diagrams.requeue_interpretation(change, diagram)


async def _restore(change: Change, document: Document, figure: NewFigure) -> Image | None:
    """Bring back the replaced image that is exactly this figure, so that what refers to it is valid again.

    Return None if the current generation has none, or if it was replaced before it had been fingerprinted.
    """
    if not (figure.source and figure.is_same_as(figure.source)):
        return None
    image = await Image.get(id=figure.source.id)
    was_in_use = image.ignored_reason == REPLACED_BY_EDIT
    if image.generation != document.generation or (was_in_use and not image.perceptual_hash):
        return None
    await change.update(image, archived=False)
    change.note(image, "UNARCHIVED", _RESTORED)
    if was_in_use:
        await diagrams.requeue_check(change, image, _RESTORED, ignored_reason=None, error_message=None)
    return image


async def _create(change: Change, document: Document, text: Text, figure: NewFigure) -> Image:
    """Create a figure's image at the end of its document, and queue HASH."""
    picture = figure.picture
    kind = (await of_document(Page, document).get(number=picture.page)).kind
    on_sheet, position = kind is PageKind.DRAWING, await of_document(Image, document).count()
    (place,) = figure_cites([picture], [text.cite_map.picture_place(picture.page, position)], [on_sheet])
    await images.create_image(
        change,
        document,
        picture,
        place,
        figure.discussion,
        figure.source,
        position=position,
        blob=figure.blob,
        on_sheet=on_sheet,
        cover=is_cover(picture, kind, document.page_count),
    )
    return await of_document(Image, document).get(position=position)


async def _succeed(change: Change, earlier: Image, image: Image) -> None:
    """Record that an image takes the place of an earlier one, if they overlap on their page.

    If it has the same picture, it is also given the earlier one's retired diagram, which it revives with any
    description that a person wrote.
    """
    if image.id == earlier.id or not overlap(earlier.box, image.box):
        return
    if image.created_at == change.now and image.predecessor_id != earlier.id:
        change.link(earlier, Relation.DERIVED_FROM, image)
    retired = Diagram.filter(canonical_id=earlier.id, retired_at__isnull=False, description_id__isnull=False)
    if image.blob == earlier.blob and (diagram := await retired.first()):
        await diagrams.set_canonical_image(change, diagram, image)


async def _put_in_order(document: Document, page: int) -> None:
    """Renumber a document's images so that a page's new ones stand with its others, in label order."""
    every = of_document(Image, document)
    own = await every.filter(page=page).order_by("position")
    own.sort(key=lambda each: (not each.label, split_label(each.label or "")))
    first, total = await every.filter(page__lt=page).count(), await every.count()
    # Positions must be unique at every moment, so those that change are first made negative.
    await every.filter(page__gte=page).update(position=F("position") - total)
    for position, image in enumerate(own, first):
        await Image.filter(id=image.id).update(position=position)
    later = every.filter(page__gt=page)
    if following := await later.order_by("position").first():
        await later.update(position=F("position") + (first + len(own) - following.position))


async def _update_cites(
    change: Change, document: Document, text: Text, labels: Collection[str | None]
) -> None:
    """Update the document's missing figures, and the cites of the images with these labels.

    A cite names the page only while several images share its label.
    """
    current = of_document(Image, document).filter(archived=False)
    affected = await current.filter(label__in=[each for each in labels if each])
    places = [text.cite_map.picture_place(each.page, each.position) for each in affected]
    cites = figure_cites([each.picture for each in affected], places, [each.on_sheet for each in affected])
    for image, place in zip(affected, cites, strict=True):
        if place.label != image.place.label:
            await change.update(image, cite=place.stated())
    found = [label for (label,) in await current.values_list("label")]
    wanted = [*document.listed_figures, *document.missing_figures]
    await change.update(document, missing_figures=missing_labels(wanted, found))
