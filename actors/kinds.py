"""The kinds of document that have a record. This is the one place where a new one is registered."""

from typing import Any

from actors.patents import record as patents
from actors.runtime.kinds import RecordKind

_KINDS: tuple[RecordKind[Any], ...] = (patents.KIND,)

RECORD_KINDS = {kind.model.document_kind: kind for kind in _KINDS}
