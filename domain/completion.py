"""Computes how complete a document's images are, and which state that puts the document in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

from domain.documents.states import DocumentState
from domain.figures.images import DiagramType
from domain.figures.states import IN_FLIGHT, ImageState

MIN_READY_COMPLETION = Fraction(9, 10)
MIN_PARTIAL_COMPLETION = Fraction(7, 10)
TIME_TO_COMPLETE = timedelta(hours=24)
"""The time after which a document that is still incomplete becomes BLOCKED."""

# How much an image of each type counts. Exact fractions make nine images in ten exactly 90%.
_WEIGHTS = {
    DiagramType.CRITICAL: Fraction(2),
    DiagramType.SUPPORTING: Fraction(1),
    DiagramType.DECORATIVE: Fraction(1, 10),
    None: Fraction(1),
}


@dataclass(frozen=True, slots=True)
class ImageProgress:
    """The facts about one image that the completion rules use."""

    state: ImageState
    type: DiagramType | None = None
    described: bool = False
    """Whether the image's diagram has a description."""
    held: bool = False
    """Whether the image's work is paused, or its shared diagram's description waits for a person."""
    cover: bool = False
    """Whether the image is a cover picture, such as the drawing on a patent's front page."""

    @property
    def complete(self) -> bool:
        """Whether the image needs no more work. A duplicate is complete once its diagram is described."""
        if self.state is ImageState.DUPLICATE_LINKED:
            return self.described
        return self.state in (ImageState.READY, ImageState.IGNORED)

    @property
    def in_flight(self) -> bool:
        """Whether automatic work on the image, or on its diagram's description, is still under way."""
        awaits_description = self.state is ImageState.DUPLICATE_LINKED and not self.described
        return not self.held and (self.state in IN_FLIGHT or awaits_description)

    @property
    def stopped(self) -> bool:
        """Whether the image has failed or waits for a person."""
        return not (self.complete or self.in_flight)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The state that the completion rules give a document, with the reason to show to users."""

    state: DocumentState
    reason: str


def completion(images: Sequence[ImageProgress]) -> Fraction:
    """Return the share of the images that are complete, from 0 to 1. With no images it is 1.

    Each image is weighted by its type. A cover picture that has failed or waits for a person is left out.
    """
    if not (images := _without_stopped_covers(images)):
        return Fraction(1)
    done = sum((_WEIGHTS[image.type] for image in images if image.complete), Fraction(0))
    return done / sum(_WEIGHTS[image.type] for image in images)


def decide_outcome(
    images: Sequence[ImageProgress],
    *,
    unread_pages: int = 0,
    unread_parts: int = 0,
    overdue: bool = False,
    overridden: bool = False,
) -> Outcome:
    """Return the state that a document should be in, given the progress of its images.

    `unread_pages` counts the unreadable pages on which no person has decided, and `unread_parts` other such
    content, like embedded files. `overdue` says that `TIME_TO_COMPLETE` has passed, and `overridden` that a
    manager has forced the document to READY.
    """
    images = _without_stopped_covers(images)
    critical = [image for image in images if image.type is DiagramType.CRITICAL]
    critical_done = all(image.complete for image in critical)
    share = completion(images)
    if overridden:
        return Outcome(DocumentState.READY, "A manager's override stands.")
    if unread_pages:
        return Outcome(DocumentState.BLOCKED, f"Pages that could not be read: {unread_pages}.")
    if unread_parts:
        return Outcome(DocumentState.BLOCKED, f"Parts that could not be read: {unread_parts}.")
    if any(image.stopped for image in critical):
        return Outcome(DocumentState.BLOCKED, "A critical image waits for a person or has failed.")
    if (
        share >= MIN_READY_COMPLETION
        and critical_done
        and all(image.state is not ImageState.BLOCKED for image in images)
    ):
        return Outcome(DocumentState.READY, _summarise_progress(images))
    if share >= MIN_PARTIAL_COMPLETION and critical_done:
        return Outcome(DocumentState.PARTIALLY_PROCESSED, _summarise_progress(images))
    if not any(image.in_flight for image in images):
        return Outcome(DocumentState.BLOCKED, _summarise_progress(images))
    if overdue:
        return Outcome(DocumentState.BLOCKED, f"Not finished after 24 hours. {_summarise_progress(images)}")
    return Outcome(DocumentState.IMAGES_EXTRACTED, _summarise_progress(images))


def _without_stopped_covers(images: Sequence[ImageProgress]) -> list[ImageProgress]:
    """Drop the cover pictures that have failed or wait for a person, so that none blocks its document."""
    return [image for image in images if not (image.cover and image.stopped)]


def _summarise_progress(images: Sequence[ImageProgress]) -> str:
    """Return a sentence that counts the images by progress: "Images: 3 of 5 complete, 2 failed"."""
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
