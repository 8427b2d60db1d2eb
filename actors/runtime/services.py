"""The adapters that commands and steps work with. They are chosen once, in `api`, and passed down."""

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
from domain.documents.jobs import LARGEST_FILE
from domain.documents.kinds import DocumentKind
from domain.figures.matching import Thresholds
from domain.graph.phases import PHASES, Phase
from engines.fetching import Fetcher
from engines.llm import LanguageModel
from engines.parsing import Parser
from storage.blobs import BlobStore
from storage.index import SearchIndex
from storage.ledger.change import SYSTEM, Ledger
from storage.queue.broker import Broker, InProcess

if TYPE_CHECKING:
    from engines.figures.shortlist import Shortlist


class ModelOutage(NamedTuple):
    """A language model that is known to be out of order, so that other steps need not each find that out."""

    until: datetime
    corpus_id: UUID
    cause: str
    """It may quote the provider, who may quote the request, so no other corpus is told it."""


@dataclass(frozen=True)
class LlmCalls:
    """How many calls to language models this process makes at once, and which models it knows to be out."""

    concurrency: int = 4
    outages: dict[str, ModelOutage] = field(default_factory=dict)
    """By the model's name."""


@dataclass
class CachedShortlist:
    """The fingerprints of a corpus's first `size` diagrams, held in memory."""

    shortlist: "Shortlist"
    size: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(frozen=True)
class Services:
    ledger: Ledger
    blobs: BlobStore
    index: SearchIndex
    cpu: CpuPool
    prompt_cpu: CpuPool
    """For what a person is waiting on, such as a page's picture, which must not queue behind OCR."""
    fetcher: Fetcher
    model: Embedders
    data_dir: Path
    """Temporary folders go here, where a purge finds those of killed processes."""
    database: str | Path = field(repr=False)
    kinds: Mapping[DocumentKind, RecordKind[Any]]
    """The kinds of document that have a record."""
    open_broker: Callable[[], Broker] = InProcess
    """Each worker opens its own."""
    tracer: Tracer = field(default_factory=Tracer)
    outages: Outages = field(default_factory=Outages)
    llm: LlmCalls = field(default_factory=LlmCalls)
    vision: LanguageModel | None = None
    graph_model: LanguageModel | None = None
    parser: Parser = field(default_factory=Parser)
    phases: Sequence[Phase[Any]] = PHASES
    shortlists: dict[UUID, CachedShortlist] = field(default_factory=dict)
    """By corpus."""
    thresholds: Thresholds = field(default_factory=Thresholds)
    review_critical: bool = False
    ocr: OcrName = OcrName.RAPIDOCR
    largest_file: int = LARGEST_FILE


def new_trace_id() -> str:
    return secrets.token_hex(16)


def caused_by(principal: Principal, trigger: Trigger) -> Cause:
    """Carries the trace id of the request in hand into the ledger, and so into the work that follows."""
    trace_id = structlog.contextvars.get_contextvars().get("trace_id") or new_trace_id()
    return Cause(trigger, principal.name, trace_id, current_span.get())


def automatic_cause() -> Cause:
    return caused_by(Principal(SYSTEM), Trigger.AUTOMATIC)
