"""The declarations that each model makes, so that purge, lineage and the reports need no list of models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from tortoise.expressions import Subquery

PURGED_NOTICE = "What it was about has been purged."


@dataclass(frozen=True, kw_only=True)
class OnPurge:
    """The rules for what the purge of a document does to a model's rows.

    Every model that has a text field declares one. Below, a column "names something purged" if it holds the
    id of the document, or of a row that is deleted through `delete_with`. If a row can outlast a purge that
    touches it, each of its text fields must be in `blank` or in `keep`. A test checks this for every model.
    """

    delete_later: bool = False
    """Whether the document's rows are hidden at once and deleted in batches, as suits rows that are many."""
    delete_with: tuple[str, ...] = ()
    """The columns that get a row deleted, in the purge's first transaction, if one names something purged."""
    blank_with: tuple[str, ...] = ()
    """The columns that get a surviving row and its events blanked, if one names something purged."""
    blank: Mapping[str, Any] = field(default_factory=dict)
    """The confidential fields, each with the value that replaces it."""
    keep: tuple[str, ...] = ()
    """The text fields that hold nothing of a purged document's, and stay as they are."""
    unlink: tuple[str, ...] = ()
    """The columns that are set to null where they name something purged."""


DELETE_WITH_DOCUMENT = OnPurge(delete_later=True)
"""The rule for a model whose rows hold the words of their own document, and of no other."""


class ProvenanceScope(NamedTuple):
    """The ids that a document's provenance report covers: its own, and those of rows shared with others."""

    document_id: UUID
    job_ids: Subquery
    """The jobs in which the document was submitted."""
    diagram_ids: Subquery
    """The diagrams that the document's images show, or once showed."""
    description_ids: Subquery
    """The descriptions of those diagrams."""
    request_ids: Subquery
    """The LLM requests that produced those descriptions."""
    source_image_ids: Subquery
    """The images that those descriptions were written from."""
    source_document_ids: Subquery
    """The documents of those images."""
