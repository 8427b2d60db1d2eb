"""How complete a document is, and which state that puts it in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

from domain.documents.states import DocumentState
from domain.figures.images import DiagramType
from domain.figures.states import IN_FLIGHT, ImageState

READY_AT = Fraction(9, 10)
PARTIAL_AT = Fraction(7, 10)
TIME_TO_COMPLETE = timedelta(hours=24)

# Fractions, so that nine images in ten are exactly 90%.
_WEIGHTS = {
    DiagramType.CRITICAL: Fraction(2),
    DiagramType.SUPPORTING: Fraction(1),
    DiagramType.DECORATIVE: Fraction(1, 10),
    None: Fraction(1),
}


@dataclass(frozen=True, slots=True)
class ImageProgress:
    """What the rules need to know of one image."""

    state: ImageState
    type: DiagramType | None = None
    described: bool = False
    """Its diagram has a description."""
    held: bool = False
    """Its work is paused, or it shares a diagram whose description waits for somebody."""
    cover: bool = False

    @property
    def complete(self) -> bool:
        if self.state is ImageState.DUPLICATE_LINKED:
            return self.described
        return self.state in (ImageState.READY, ImageState.IGNORED)

    @property
    def in_flight(self) -> bool:
        awaits_description = self.state is ImageState.DUPLICATE_LINKED and not self.described
        return not self.held and (self.state in IN_FLIGHT or awaits_description)

    @property
    def stopped(self) -> bool:
        return not (self.complete or self.in_flight)


@dataclass(frozen=True, slots=True)
class Outcome:
    state: DocumentState
    reason: str


def completion(images: Sequence[ImageProgress]) -> Fraction:
    """The weighted share of the images that need nothing more. No images is 100%."""
    if not (images := _counted(images)):
        return Fraction(1)
    done = sum((_WEIGHTS[image.type] for image in images if image.complete), Fraction(0))
    return done / sum(_WEIGHTS[image.type] for image in images)


def outcome(
    images: Sequence[ImageProgress], *, unread_pages: int = 0, overdue: bool = False, overridden: bool = False
) -> Outcome:
    """The first rule that holds decides. `unread_pages` counts those that no person has ruled on."""
    images = _counted(images)
    critical = [image for image in images if image.type is DiagramType.CRITICAL]
    critical_done = all(image.complete for image in critical)
    share = completion(images)
    if overridden:
        return Outcome(DocumentState.READY, "A manager's override stands.")
    if unread_pages:
        return Outcome(DocumentState.BLOCKED, f"Pages that could not be read: {unread_pages}.")
    if any(image.stopped for image in critical):
        return Outcome(DocumentState.BLOCKED, "A critical image waits for a person or has failed.")
    if share >= READY_AT and critical_done and all(image.state is not ImageState.BLOCKED for image in images):
        return Outcome(DocumentState.READY, _tally(images))
    if share >= PARTIAL_AT and critical_done:
        return Outcome(DocumentState.PARTIALLY_PROCESSED, _tally(images))
    if not any(image.in_flight for image in images):
        return Outcome(DocumentState.BLOCKED, _tally(images))
    if overdue:
        return Outcome(DocumentState.BLOCKED, f"Not finished after 24 hours. {_tally(images)}")
    return Outcome(DocumentState.IMAGES_EXTRACTED, _tally(images))


def _counted(images: Sequence[ImageProgress]) -> list[ImageProgress]:
    """A cover picture never holds up its document."""
    return [image for image in images if not (image.cover and image.stopped)]


def _tally(images: Sequence[ImageProgress]) -> str:
    if not images:
        return "It has no images."
    failed = sum(image.state is ImageState.FAILED for image in images)
    others = {
        "in progress": sum(image.in_flight for image in images),
        "waiting for a person": sum(image.stopped for image in images) - failed,
        "failed": failed,
    }
    done = f"{sum(image.complete for image in images)} of {len(images)} complete"
    return f"Images: {', '.join([done, *(f'{count} {what}' for what, count in others.items() if count)])}."
