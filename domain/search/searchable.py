"""What search may return. The index is built by these rules, and every hit is checked against them."""

from collections.abc import Mapping, Sequence

from domain.documents.content import Line
from domain.documents.states import DocumentState
from domain.figures.descriptions import own_words
from domain.figures.discussion import Discussion
from domain.figures.states import DescriptionState, ImageState
from domain.patents.numerals import parts_line

# A FAILED image is still in a diagram only after a rollback, and then its earlier results stand.
SEARCHABLE_IMAGE_STATES = (ImageState.READY, ImageState.DUPLICATE_LINKED, ImageState.FAILED)


def searchable_generation(state: DocumentState, generation: int) -> int | None:
    """Return the one generation of a document that search finds, or None while it is being reprocessed."""
    return None if state is DocumentState.REPROCESSING else generation


def figure_text(
    discussion: Discussion,
    lines: Sequence[Line],
    part_names: Mapping[str, str],
    seen: str,
    description_state: DescriptionState,
) -> str:
    """Return the words that an image is found by.

    They are its own document's words about it, the parts that it shows, and what its diagram's description
    says is `seen` in it, unless that description is being reprocessed.
    """
    shared = None if description_state is DescriptionState.REPROCESSING else seen
    return "\n".join(filter(None, (*own_words(discussion), parts_line(lines, part_names), shared)))
