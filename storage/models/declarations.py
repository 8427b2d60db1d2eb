"""The declarations that each model makes, so that purge, lineage and the reports need no list of models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from tortoise.expressions import Subquery

PURGED_NOTICE = "What it was about has been purged."


@dataclass(frozen=True, kw_only=True)
class OnPurge:
    """The rules for what happens to a model's rows when a document is purged.

    Every model that has a text field declares one. If a row can survive a purge that touches it, each of its
    text fields must be in `blank` or in `keep`. A test checks this for every model.

    `delete_with`, `blank_with` and `unlink` map an id column to the name of the model that it refers to.
    That is `Document`, or a model that has a `delete_with` of its own, since only such rows are known when
    the purge starts.
    """

    delete_later: bool = False
    """Whether the document's rows are hidden at once and deleted later in batches, for large tables."""
    delete_with: Mapping[str, str] = field(default_factory=dict)
    """Id columns. If one refers to a purged row, this row is deleted in the purge's first transaction."""
    blank_with: Mapping[str, str] = field(default_factory=dict)
    """Id columns. If one refers to a purged row, this row is kept but blanked, as are its audit events."""
    blank: Mapping[str, Any] = field(default_factory=dict)
    """The fields to overwrite when a row is blanked, each with the value that replaces it."""
    keep: tuple[str, ...] = ()
    """The text fields that never hold a document's content, and so are left as they are."""
    unlink: Mapping[str, str] = field(default_factory=dict)
    """Id columns that are set to null if they refer to a purged row."""


DELETE_WITH_DOCUMENT = OnPurge(delete_later=True)
"""The rule for a model whose rows belong to one document: they are deleted when it is purged."""


class ProvenanceScope(NamedTuple):
    """The ids of the rows that one document's provenance report covers.

    Besides the document itself, these are rows that it may share with other documents.
    """

    document_id: UUID
    job_ids: Subquery
    """The jobs in which the document was submitted."""
    diagram_ids: Subquery
    """The diagrams that the document's images show, or once showed."""
    description_ids: Subquery
    """The descriptions of the diagrams in `diagram_ids`."""
    request_ids: Subquery
    """The LLM requests that produced the descriptions in `description_ids`."""
    source_image_ids: Subquery
    """The images from which the descriptions in `description_ids` were written."""
    source_document_ids: Subquery
    """The documents that contain the images in `source_image_ids`."""
