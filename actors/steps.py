"""Maps every `Step` to the functions that run it and that handle its failure or pause."""

from collections.abc import Collection
from datetime import timedelta
from functools import partial

from actors.audit import scrub
from actors.charts import proposals
from actors.documents import completion, files, pages, text_extraction
from actors.figures import duplicate_check, extraction, images, interpretation
from actors.graph import steps as graph
from actors.reprocessing import carry_over, deadline, finish
from actors.reprocessing.images import give_up_on_reprocessing, record_pause, redescribe, reexamine
from actors.reprocessing.rollback import give_up_on_document
from actors.runtime.services import Services
from actors.runtime.steps import Handler
from actors.runtime.worker import Worker
from actors.search import embedding, indexing, repair
from domain.work import Queue, Step

HANDLERS = {
    # Documents
    Step.FETCH: Handler(files.fetch, give_up_on_document),
    Step.INSPECT: Handler(files.inspect, give_up_on_document),
    Step.READ_PAGES: Handler(pages.read_pages, give_up_on_document),
    Step.EXTRACT_TEXT: Handler(text_extraction.extract_text, give_up_on_document),
    Step.EVALUATE: Handler(partial(completion.evaluate, finish_reprocessing=finish.finish_if_done)),
    # Figures
    Step.EXTRACT_IMAGES: Handler(extraction.extract_images, give_up_on_document),
    Step.CUT_FIGURES: Handler(extraction.cut_figures, give_up_on_document),
    Step.HASH: Handler(
        partial(images.fingerprint, inherit_decisions=carry_over.inherit_decisions), images.give_up_on_image
    ),
    Step.RELEASE_CHECKS: Handler(duplicate_check.release_checks),
    Step.CHECK: Handler(carry_over.inherit_or_check, images.give_up_on_image),
    Step.INTERPRET: Handler(interpretation.interpret, images.give_up_on_image),
    Step.DESCRIBE: Handler(
        interpretation.describe, interpretation.describe_without_model, interpretation.record_pause
    ),
    # Search
    Step.INDEX: Handler(indexing.index),
    Step.EMBED: Handler(embedding.embed),
    Step.REPAIR_INDEX: Handler(repair.repair),
    # Reprocessing
    Step.DEADLINE: Handler(deadline.watch_deadline),
    Step.REEXAMINE: Handler(reexamine, give_up_on_reprocessing),
    Step.REDESCRIBE: Handler(redescribe, give_up_on_reprocessing, record_pause),
    # Audit
    Step.SCRUB: Handler(scrub.scrub),
    # Graph
    Step.ADVANCE_GRAPH: Handler(graph.advance),
    Step.GENERATE: Handler(graph.generate, graph.fail_variation, graph.pause_run),
    Step.SCORE: Handler(graph.score, graph.fail_score, graph.pause_run),
    Step.PARSE_VARIATION: Handler(graph.parse_variation, graph.fail_variation, graph.pause_run),
    Step.PARSE_SENTENCES: Handler(graph.parse_sentences, graph.fail_sentence, graph.pause_run),
    # Charts
    Step.PROPOSE: Handler(proposals.propose, proposals.give_up),
}


def new_worker(services: Services, lease: timedelta, queues: Collection[Queue] = tuple(Queue)) -> Worker:
    """Return a worker that runs the steps on these queues, and keeps the search index up to date."""
    return Worker(services, HANDLERS, indexing.catch_up, lease, queues)
