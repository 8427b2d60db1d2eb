"""What a model says about itself, so that purge, lineage and the reports need no list of models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from tortoise.expressions import Subquery

PURGED_NOTICE = "What it was about has been purged."


@dataclass(frozen=True, kw_only=True)
class OnPurge:
    """What the purge of a document does to a model's rows. Every model that has a text field declares one.

    Below, a column "names something purged" if it holds the id of the document, or of a row that is deleted
    through `delete_with`. If a row can outlast a purge that touches it, each of its text fields must be in
    `blank` or in `keep`. A test holds every model to this.
    """

    delete_later: bool = False
    """Hide the document's own rows at once, and delete them in batches. For rows that grow with its text."""
    delete_with: tuple[str, ...] = ()
    """Delete a row in the purge's first transaction if one of these columns names something purged."""
    blank_with: tuple[str, ...] = ()
    """Blank a row that stays, and its events, if one of these columns names something purged."""
    blank: Mapping[str, Any] = field(default_factory=dict)
    """The confidential fields, each with the value that replaces it."""
    keep: tuple[str, ...] = ()
    """The text fields that hold nothing of a purged document's, and stay as they are."""
    unlink: tuple[str, ...] = ()
    """Set each of these columns to null where it names something purged."""


DELETE_WITH_DOCUMENT = OnPurge(delete_later=True)
"""For a model whose rows hold the words of their own document, and of no other."""


class ProvenanceScope(NamedTuple):
    """The ids of one document, and of what it shares with others, that its provenance report covers."""

    document_id: UUID
    job_ids: Subquery
    """The jobs that named it."""
    diagram_ids: Subquery
    """The diagrams that its images show, or once showed."""
    description_ids: Subquery
    """Their descriptions."""
    request_ids: Subquery
    """The requests that a model answered with those."""
    source_image_ids: Subquery
    """The images that those descriptions were written from."""
    source_document_ids: Subquery
    """The documents of those images."""
