"""Plans a graph run: chooses the LLM or the parser, selects the sentences, and estimates the cost."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from tortoise.queryset import QuerySet

from actors.graph import slots
from actors.llm import designations
from actors.patents.corrections import patent_of
from actors.runtime.services import Services
from domain.audit.events import digest
from domain.documents.kinds import SectionKind
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.graph.findings import Generator
from domain.graph.phases import Phase
from domain.graph.states import AnalysisStatus
from domain.llm.prompts import CHARACTERS_PER_TOKEN
from engines.llm import listed_price
from engines.parsing import INSTALL_ADVICE
from storage.models import Analysis, Corpus, Document, Placement, Sentence
from storage.queries.batches import BATCH_SIZE
from storage.queries.generations import of_document

_SET_MODEL_ADVICE = "set LEADLINE_GRAPH_MODEL to a LiteLLM model"


@dataclass(frozen=True)
class GraphRequest:
    """A caller's options for a graph run: the LLM or the parser, and which pages or claims to analyse.

    By default the whole document is analysed.
    """

    generator: Generator | None = None
    first_page: int | None = None
    last_page: int | None = None
    claims_only: bool = False


@dataclass(frozen=True)
class Estimate:
    """The expected size and cost of a graph run.

    `tokens` and `cost_usd` assume the fewest calls, which is when each phase's variations agree.
    """

    sentences: int
    reusable: int
    fewest_calls: int = 0
    most_calls: int = 0
    tokens: int = 0
    cost_usd: float | None = None


@dataclass(frozen=True)
class Plan:
    """The plan of a graph run: which LLM or parser it uses, on which sentences, and at what expected cost."""

    generator: Generator
    model: str
    positions: range
    estimate: Estimate


def reuse_key(phases: Sequence[Phase[Any]], generator: Generator, model: str, text: str) -> str:
    """Return the cache key of a sentence's analysis: a hash of its text, the model and the prompts."""
    return digest(generator, model, [(each.name, each.prompt.version) for each in phases], text)


async def plan(services: Services, document: Document, request: GraphRequest) -> Plan:
    """Plan a graph run without starting it. `document.corpus` must already be loaded."""
    if document.chunk_count is None or document.state is DocumentState.REPROCESSING:
        raise Refusal(
            ErrorCode.CONFLICT, f"The document is {document.state}, and has no sentences to analyse now."
        )
    generator, model = await _choose_generator(services, document, request.generator)
    sentences = await _select_sentences(document, request)
    done = Analysis.filter(corpus_id=document.corpus_id, state=AnalysisStatus.COMPLETE)
    positions: list[int] = []
    lengths: dict[str, int] = {}  # The length of each sentence with no result to reuse, by reuse key.
    while batch := await _batch_after(sentences, positions[-1] if positions else -1):
        positions += (position for position, _ in batch)
        keyed = {reuse_key(services.phases, generator, model, text): len(text) for _, text in batch}
        known = {key for (key,) in await done.filter(key__in=list(keyed)).distinct().values_list("key")}
        lengths |= {key: length for key, length in keyed.items() if key not in known}
    if not positions:
        raise Refusal(ErrorCode.INVALID, "The chosen part of the document has no sentences.")
    estimate = Estimate(len(positions), len(positions) - len(lengths))
    if generator is Generator.LLM and lengths:
        estimate = await _estimate_llm_usage(services, document.corpus, model, estimate, lengths.values())
    return Plan(generator, model, range(positions[0], positions[-1] + 1), estimate)


async def _batch_after(sentences: QuerySet[Sentence], position: int) -> list[tuple[Any, ...]]:
    """Return the positions and texts of the next batch of sentences, few enough to hash on the event loop."""
    return await sentences.filter(position__gt=position).limit(BATCH_SIZE).values_list("position", "text")


async def _choose_generator(
    services: Services, document: Document, wanted: Generator | None
) -> tuple[Generator, str]:
    """Choose between the LLM and the local parser. Return the choice and that model's name.

    Unless `wanted` says otherwise, the LLM is used if one is configured and may see the document. Refuse if
    the wanted one cannot be used, or if neither can.
    """
    model, cause, remedy = services.graph_model, "No language model is set", _SET_MODEL_ADVICE
    if model and wanted is not Generator.PARSER:
        if (withheld := await designations.check(services, model, document.id)) is None:
            return Generator.LLM, model.name
        cause = f"Nothing is sent to the outside model {model.name}, since {withheld.cause}"
        remedy = "ask a manager to allow it, or set LEADLINE_GRAPH_MODEL to a local model"
    if wanted is Generator.LLM:
        raise Refusal(ErrorCode.CONFLICT, f"{cause}. Use the parser, or {remedy}.")
    try:
        return Generator.PARSER, services.parser.name()
    except Unavailable as error:
        neither = f"There is no generator. {cause}. Either {INSTALL_ADVICE}, or {remedy}."
        raise Refusal(ErrorCode.CONFLICT, str(error) if wanted else neither) from error


async def _select_sentences(document: Document, request: GraphRequest) -> QuerySet[Sentence]:
    """Select the requested sentences, in order. A sentence belongs to the page where it starts."""
    rows = of_document(Sentence, document).order_by("position")
    if request.claims_only:
        claims = [each for each in (await patent_of(document)).sections if each.kind is SectionKind.CLAIMS]
        start, end = (claims[0].start, claims[-1].end) if claims else (0, 0)
        rows = rows.filter(end__gt=start, start__lt=end)
    if request.first_page is not None or request.last_page is not None:
        if not document.page_count:
            raise Refusal(ErrorCode.INVALID, "The document has no pages to limit the run to.")
        first = 1 if request.first_page is None else request.first_page
        last = document.page_count if request.last_page is None else request.last_page
        if not 1 <= first <= last <= document.page_count:
            raise Refusal(ErrorCode.INVALID, f"Give pages from 1 to {document.page_count}, in order.")
        pages = of_document(Placement, document).filter(
            number__gte=first, number__lte=last, start__isnull=False
        )
        spans = await pages.values_list("start", "end")
        start, end = min((a for a, _ in spans), default=0), max((b for _, b in spans), default=0)
        rows = rows.filter(start__gte=start, start__lt=end)
    return rows


async def _estimate_llm_usage(
    services: Services, corpus: Corpus, model: str, estimate: Estimate, lengths: Collection[int]
) -> Estimate:
    """Add LLM calls, tokens and cost to an estimate, for sentences of these lengths.

    Each phase sends its prompt, the sentence and the earlier findings. Its reply is assumed to be twice as
    long as the sentence.
    """
    rules, characters = await slots.rules(), sum(lengths)
    sent = sum(
        len(lengths) * len(phase.prompt.system_message) + (1 + at / 2) * characters
        for at, phase in enumerate(services.phases)
    )
    tokens = [
        round(rules.variations_per_phase * each / CHARACTERS_PER_TOKEN)
        for each in (sent, 2 * characters * len(services.phases))
    ]
    phases = len(lengths) * len(services.phases)
    calls = phases * rules.variations_per_phase, phases * rules.most_calls_in_phase
    price = corpus.price_of(model) or await asyncio.to_thread(listed_price, model)
    cost = price.of(*tokens) if price else None
    return Estimate(estimate.sentences, estimate.reusable, *calls, sum(tokens), cost)
