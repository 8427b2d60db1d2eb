"""Registers the document kinds that have a record, such as a patent's number and dates. Add new ones here."""

from typing import Any

from actors.patents import record as patents
from actors.runtime.kinds import RecordKind

_KINDS: tuple[RecordKind[Any], ...] = (patents.KIND,)

RECORD_KINDS = {kind.model.document_kind: kind for kind in _KINDS}
