"""What an event records, and the hash chain that makes a corpus's events tamper-evident."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum

GENESIS = "0" * 64
"""The hash that precedes the first entry of a hash chain."""


class Trigger(StrEnum):
    """The kind of cause of a change.

    AUTOMATIC is a step. HITL (human in the loop) is a decision on a review task. MANUAL is a person's direct
    action. EXTERNAL is a submission from outside, such as an upload.
    """

    AUTOMATIC = "AUTOMATIC"
    HITL = "HITL"
    MANUAL = "MANUAL"
    EXTERNAL = "EXTERNAL"


class EntityKind(StrEnum):
    """The type of a row that events and lineage can refer to."""

    CORPUS = "CORPUS"
    JOB = "JOB"
    DOCUMENT = "DOCUMENT"
    CHUNK = "CHUNK"
    BLOCK = "BLOCK"
    SENTENCE = "SENTENCE"
    IMAGE = "IMAGE"
    DIAGRAM = "DIAGRAM"
    DESCRIPTION = "DESCRIPTION"
    TASK = "TASK"
    REVISION = "REVISION"
    REPROCESSING = "REPROCESSING"
    MODEL_REQUEST = "MODEL_REQUEST"
    GRAPH_RUN = "GRAPH_RUN"
    ANALYSIS = "ANALYSIS"
    PHASE = "PHASE"
    VARIATION = "VARIATION"
    ENTITY = "ENTITY"
    EVENT = "EVENT"
    CLAIM = "CLAIM"
    LIMITATION = "LIMITATION"
    CHART = "CHART"
    EVIDENCE = "EVIDENCE"

    @property
    def noun(self) -> str:
        """The kind as messages write it, such as "graph run"."""
        return self.lower().replace("_", " ")


class Relation(StrEnum):
    """The way in which a lineage record's target was derived from its source."""

    SUBMITTED = "SUBMITTED"
    EXTRACTED = "EXTRACTED"
    ATTACHED = "ATTACHED"
    SAME_TEXT = "SAME_TEXT"
    CANONICAL = "CANONICAL"
    DUPLICATE = "DUPLICATE"
    DESCRIBED = "DESCRIBED"
    QUESTIONED = "QUESTIONED"
    ASKED = "ASKED"
    ANSWERED = "ANSWERED"
    REVISED = "REVISED"
    REPROCESSED = "REPROCESSED"
    DERIVED_FROM = "DERIVED_FROM"
    ANALYSED = "ANALYSED"
    TRIED = "TRIED"
    REUSED = "REUSED"
    MENTIONED = "MENTIONED"
    TAKES_PART = "TAKES_PART"
    CHARTED = "CHARTED"
    CITED = "CITED"


@dataclass(frozen=True, slots=True)
class Cause:
    """The trigger and the actor of a change, and the trace id of the request that led to it."""

    trigger: Trigger
    actor: str
    trace_id: str
    span: str | None = None
    """A W3C `traceparent`, if tracing is on."""


def digest(*values: object) -> str:
    """Return the SHA-256 of the values, serialised as canonical JSON, in hexadecimal."""
    canonical = json.dumps(values, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.sha256(canonical.encode()).hexdigest()
