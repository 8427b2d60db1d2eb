"""What search may return. The index is built by these rules, and every hit is checked against them."""

from collections.abc import Mapping, Sequence

from domain.documents.content import Line
from domain.documents.states import DocumentState
from domain.figures.descriptions import caption_and_passages
from domain.figures.discussion import Discussion
from domain.figures.states import DescriptionState, ImageState
from domain.patents.numerals import describe_parts

# A FAILED image belongs to a diagram only after a rollback, which leaves its earlier results valid.
SEARCHABLE_IMAGE_STATES = (ImageState.READY, ImageState.DUPLICATE_LINKED, ImageState.FAILED)


def searchable_generation(state: DocumentState, generation: int) -> int | None:
    """Return the generation of a document that search may return, or None while it is being reprocessed."""
    return None if state is DocumentState.REPROCESSING else generation


def figure_text(
    discussion: Discussion,
    lines: Sequence[Line],
    part_names: Mapping[str, str],
    seen: str,
    description_state: DescriptionState,
) -> str:
    """Return the text under which an image is indexed.

    It consists of what the image's own document says about it, the names of the parts that it shows, and
    `seen`. That is the part of its diagram's description that is about the picture alone, and it is left out
    while the description is being reprocessed.
    """
    shared = None if description_state is DescriptionState.REPROCESSING else seen
    return "\n".join(
        filter(
            None,
            (
                *caption_and_passages(discussion),
                describe_parts(lines, part_names, discussion.wording),
                shared,
            ),
        )
    )
