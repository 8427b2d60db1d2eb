"""Registers the kinds of document from which a record is extracted. Add any new kind here.

A record holds the facts that are particular to one kind, such as a patent's number and dates.
"""

from typing import Any

from actors.patents import record as patents
from actors.runtime.kinds import RecordKind

_KINDS: tuple[RecordKind[Any], ...] = (patents.KIND,)

RECORD_KINDS = {kind.model.document_kind: kind for kind in _KINDS}
