"""Defines `Services`, the dependencies of commands and steps. `api` builds it once and passes it down."""

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID

import structlog

from actors.runtime.embedders import Embedders
from actors.runtime.kinds import RecordKind
from actors.runtime.outages import Outages
from actors.runtime.pool.processes import CpuPool
from actors.runtime.tracing import Tracer, current_span
from domain.access.roles import Principal
from domain.audit.events import Cause, Trigger
from domain.documents.content import OcrName
from domain.documents.jobs import MAX_FILE_BYTES
from domain.documents.kinds import DocumentKind
from domain.figures.thresholds import Thresholds
from domain.graph.phases import PHASES, Phase
from engines.fetching import Fetcher
from engines.llm import LanguageModel
from engines.parsing import Parser
from storage.blobs import BlobStore
from storage.index import SearchIndex
from storage.ledger.change import SYSTEM_ACTOR, Ledger
from storage.queue.broker import Broker, InProcess

if TYPE_CHECKING:
    from engines.figures.shortlist import Shortlist


class ModelOutage(NamedTuple):
    """A known outage of a language model, remembered so that each step need not discover it again."""

    until: datetime
    corpus_id: UUID
    cause: str
    """The error's text. It may quote the failed request, so it is shown only in the corpus `corpus_id`."""


@dataclass(frozen=True)
class LlmCalls:
    """This process's limit on concurrent calls to language models, and the outages that it knows of."""

    concurrency: int = 4
    outages: dict[str, ModelOutage] = field(default_factory=dict)
    """The known outages, by the language model's name."""


@dataclass
class CachedShortlist:
    """The in-memory fingerprints of a corpus's first `size` diagrams, for finding duplicate candidates."""

    shortlist: "Shortlist"
    size: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(frozen=True)
class Services:
    """The stores, subprocess pools, engines and settings that every command and step is given."""

    ledger: Ledger
    blobs: BlobStore
    index: SearchIndex
    cpu: CpuPool
    """The subprocess pool for background work, such as OCR."""
    interactive_cpu: CpuPool
    """The subprocess pool for interactive work, such as rendering a page, which must not wait for OCR."""
    fetcher: Fetcher
    embedders: Embedders
    data_dir: Path
    """The data folder. Temporary folders go here, so that a purge can find any that a killed process left."""
    database: str | Path = field(repr=False)
    """The database's URL, or the path of its SQLite file."""
    kinds: Mapping[DocumentKind, RecordKind[Any]]
    """The table, reader and writer of the record for each kind of document that has one, such as a patent."""
    open_broker: Callable[[], Broker] = InProcess
    """The function that connects to the message broker. Each worker opens its own connection."""
    tracer: Tracer = field(default_factory=Tracer)
    outages: Outages = field(default_factory=Outages)
    llm: LlmCalls = field(default_factory=LlmCalls)
    vision: LanguageModel | None = None
    """The language model that describes figures, if one is configured."""
    graph_model: LanguageModel | None = None
    parser: Parser = field(default_factory=Parser)
    phases: Sequence[Phase[Any]] = PHASES
    shortlists: dict[UUID, CachedShortlist] = field(default_factory=dict)
    """The cached diagram fingerprints, by corpus id."""
    thresholds: Thresholds = field(default_factory=Thresholds)
    review_critical: bool = False
    """Whether the description of every critical figure goes to a person for review."""
    ocr: OcrName = OcrName.RAPIDOCR
    largest_file: int = MAX_FILE_BYTES
    """The size limit of an uploaded or fetched file, in bytes."""


def new_trace_id() -> str:
    return secrets.token_hex(16)


def caused_by(principal: Principal, trigger: Trigger) -> Cause:
    """Return the `Cause` to record for a caller's change, with the current request's trace id.

    The ledger passes the trace id on to all the work that follows from the change.
    """
    trace_id = structlog.contextvars.get_contextvars().get("trace_id") or new_trace_id()
    return Cause(trigger, principal.name, trace_id, current_span.get())


def automatic_cause() -> Cause:
    """Return the `Cause` to record for a change that Leadline makes by itself."""
    return caused_by(Principal(SYSTEM_ACTOR), Trigger.AUTOMATIC)
