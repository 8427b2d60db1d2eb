"""The steps of the pipeline: where each runs, and in which order they are served."""

from datetime import timedelta
from enum import StrEnum

TRIES = 3
PAGES_IN_RANGE = 8
CHUNKS_IN_RANGE = 64
SPARE_PLACES = 2
"""How many rows a worker may have out beyond a lane's bound, for corpora that have none out."""


class Lane(StrEnum):
    """Each has its own threads, so that bookkeeping never waits behind OCR or a slow site."""

    QUICK = "quick"
    CPU = "cpu"
    NETWORK = "network"
    MODEL = "model"

    def bound(self, slots: int) -> int:
        """How many rows a worker has out: one more than its cores, so that none idles during a commit."""
        return slots + (self is Lane.CPU)


class Queue(StrEnum):
    """What a worker can be told to take, or to leave to others."""

    BOOKKEEPING = "bookkeeping"
    FETCHING = "fetching"
    READING = "reading"
    FIGURES = "figures"
    MODELS = "models"
    REPROCESSING = "reprocessing"
    PARSING = "parsing"

    @property
    def lane(self) -> Lane:
        lanes = {Queue.BOOKKEEPING: Lane.QUICK, Queue.FETCHING: Lane.NETWORK, Queue.MODELS: Lane.MODEL}
        return lanes.get(self, Lane.CPU)


class Step(StrEnum):
    """Most urgent first: text becomes searchable before any figure is worked on."""

    EVALUATE = "evaluate"
    INDEX = "index"
    RELEASE_CHECKS = "release_checks"
    DEADLINE = "deadline"
    ADVANCE_GRAPH = "advance_graph"
    REPAIR_INDEX = "repair_index"
    SCRUB = "scrub"
    FETCH = "fetch"
    INSPECT = "inspect"
    EXTRACT_TEXT = "extract_text"
    EMBED = "embed"
    PROPOSE = "propose"
    READ_PAGES = "read_pages"
    EXTRACT_IMAGES = "extract_images"
    CUT_FIGURES = "cut_figures"
    HASH = "hash"
    CHECK = "check"
    INTERPRET = "interpret"
    REEXAMINE = "reexamine"
    PARSE_SENTENCES = "parse_sentences"
    PARSE_VARIATION = "parse_variation"
    DESCRIBE = "describe"
    REDESCRIBE = "redescribe"
    GENERATE = "generate"
    SCORE = "score"

    @property
    def priority(self) -> int:
        return list(Step).index(self)

    def priority_of(self, part: int) -> int:
        """Return the priority of one row, which keeps a short document from waiting for long ones."""
        if self is Step.EMBED and part:
            return Step.READ_PAGES.priority  # Its later ranges take turns with ranges of pages.
        if self is Step.EXTRACT_IMAGES:
            return Step.PROPOSE.priority  # It is brief, and is the last step of a document with no figures.
        return self.priority

    @property
    def queue(self) -> Queue:
        """For a document that is being reprocessed, READING and FIGURES become REPROCESSING."""
        return next(queue for last, queue in _LAST_STEPS.items() if self.priority <= last.priority)


_LAST_STEPS = {
    Step.SCRUB: Queue.BOOKKEEPING,
    Step.FETCH: Queue.FETCHING,
    Step.READ_PAGES: Queue.READING,
    Step.INTERPRET: Queue.FIGURES,
    Step.REEXAMINE: Queue.REPROCESSING,
    Step.PARSE_VARIATION: Queue.PARSING,
    Step.SCORE: Queue.MODELS,
}
GRAPH_STEPS = (Step.ADVANCE_GRAPH, Step.PARSE_SENTENCES, Step.PARSE_VARIATION, Step.GENERATE, Step.SCORE)
ASIDE = (*GRAPH_STEPS, Step.PROPOSE)
"""They are asked for apart from the pipeline, and so do not keep a document unsettled."""


class WorkStatus(StrEnum):
    PENDING = "PENDING"
    HANDED = "HANDED"
    RUNNING = "RUNNING"


def back_off(setbacks: int) -> timedelta:
    """Half a second after the first setback, doubling up to about a minute."""
    return timedelta(seconds=2 ** min(setbacks, 8) / 4)
