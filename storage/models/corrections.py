"""The table of corrections to documents' words."""

from functools import cached_property
from typing import Any

from pydantic import TypeAdapter
from tortoise import fields

from domain.corrections.anchors import Anchor
from domain.corrections.marks import touches
from domain.corrections.states import CorrectionKind, CorrectionStatus
from domain.text.edits import Edit
from storage.models.base import choice
from storage.models.declarations import DELETE_WITH_DOCUMENT
from storage.models.documents import Derived

_ANCHOR = TypeAdapter(Anchor)


class Correction(Derived):
    # One correction of a document's words. Each generation has its own copy, so a rollback needs nothing.
    on_purge = DELETE_WITH_DOCUMENT

    # The id that users see, which all the copies share.
    key = fields.UUIDField(db_index=True)
    # Counts up within the document, in the order in which the corrections were made or found.
    position = fields.IntField()
    kind = choice(CorrectionKind)
    status = choice(CorrectionStatus)
    # The words as read or printed, and those that the person or the certificate gives.
    before = fields.TextField()
    after = fields.TextField()
    # The span in the text: of `after` for a reading, and of `before` for a certificate. Null if it has none.
    start = fields.IntField(null=True)
    end = fields.IntField(null=True)
    # Whether this generation has no place for what a person did in an earlier one.
    lost = fields.BooleanField(default=False)
    # A reading's `Edit` of this generation's text as read, unless it is lost, and its `Anchor`.
    read_edit: list[Any] | None = fields.JSONField(null=True)
    read_anchor: dict[str, Any] | None = fields.JSONField(null=True)
    # The span of a certificate's own sentence.
    instruction: list[int] | None = fields.JSONField(null=True)
    decided_by = fields.TextField(null=True)
    decided_at = fields.DatetimeField(null=True)
    reason = fields.TextField(null=True)

    class Meta:
        indexes = (("document_id", "generation", "position"),)

    @property
    def edit(self) -> Edit | None:
        """The edit that the correction makes in the text as read. None if it makes none."""
        return Edit(*self.read_edit) if self.read_edit else None

    @cached_property
    def anchor(self) -> Anchor:
        """The place of a person's reading, in the text and on the page."""
        return _ANCHOR.validate_python(self.read_anchor)

    def is_shown_in(self, start: int, end: int) -> bool:
        """Return whether a citation of a span shows the correction. An empty one counts at either end too."""
        if self.start is None or self.end is None or self.status is CorrectionStatus.DISMISSED:
            return False
        return touches(self.start, self.end, start, end)

    @staticmethod
    def encode_anchor(anchor: Anchor) -> Any:
        """Convert an anchor to the JSON that `read_anchor` stores."""
        return _ANCHOR.dump_python(anchor, mode="json")
