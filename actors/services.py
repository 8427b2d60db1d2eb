"""The adapters that commands and steps work with. They are chosen once, in `api`, and passed down."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import structlog

from actors.cpu import CpuPool
from actors.gateway import Gateway
from actors.model_source import ModelSource
from actors.outages import Outages
from actors.registry import Registry
from actors.tracing import Tracer, current_span
from domain.access import Principal
from domain.audit import Cause
from domain.content import OcrName
from domain.graph.phases import PHASES, Phase
from domain.jobs import LARGEST_FILE
from domain.matching import Thresholds
from domain.states import Trigger
from engines.fetching import Fetcher
from engines.language import LanguageModel
from engines.parsing import Parser
from storage.blobs import BlobStore
from storage.broker import InProcess, Post
from storage.index import SearchIndex
from storage.ledger import SYSTEM, Ledger


@dataclass(frozen=True)
class Services:
    ledger: Ledger
    blobs: BlobStore
    index: SearchIndex
    cpu: CpuPool
    prompt_cpu: CpuPool
    """For what a person is waiting on, such as a page's picture, which must not queue behind OCR."""
    fetcher: Fetcher
    model: ModelSource
    data_dir: Path
    """Temporary folders go here, where a purge finds those of killed processes."""
    database: str | Path = field(repr=False)
    post: Callable[[], Post] = InProcess
    """Each worker opens its own."""
    tracer: Tracer = field(default_factory=Tracer)
    outages: Outages = field(default_factory=Outages)
    gateway: Gateway = field(default_factory=Gateway)
    vision: LanguageModel | None = None
    graph_model: LanguageModel | None = None
    parser: Parser = field(default_factory=Parser)
    phases: Sequence[Phase[Any]] = PHASES
    registry: Registry = field(default_factory=Registry)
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


def by_itself() -> Cause:
    return caused_by(Principal(SYSTEM), Trigger.AUTOMATIC)
