"""The steps of the pipeline, with the queue that each runs in and its priority."""

from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

MAX_TRIES = 3
"""The number of times that a step may fail before its entity fails."""
PAGES_PER_RANGE = 8
"""The number of pages that one work row reads."""
CHUNKS_PER_RANGE = 64
"""The number of chunks that one work row embeds."""
SPARE_SLOTS = 2
"""The number of extra work rows that a worker may take when a lane is full.

They are only for corpora that have no work running, so that those need not wait for a busy corpus.
"""


class Lane(StrEnum):
    """A group of queues that share a pool of threads.

    Each lane has its own pool, so that quick bookkeeping never waits behind OCR or a slow site.
    """

    QUICK = "quick"
    CPU = "cpu"
    NETWORK = "network"
    MODEL = "model"

    def bound(self, slots: int) -> int:
        """Return how many work rows a worker with this many slots may hold at once in the lane.

        The CPU lane gets one more than its slots, so that no core idles during a commit.
        """
        return slots + (self is Lane.CPU)


class Queue(StrEnum):
    """A category of work that a worker can be configured to take, or to leave to other workers."""

    BOOKKEEPING = "bookkeeping"
    FETCHING = "fetching"
    READING = "reading"
    FIGURES = "figures"
    MODELS = "models"
    REPROCESSING = "reprocessing"
    PARSING = "parsing"

    @property
    def lane(self) -> Lane:
        return _LANES[self]


_LANES = {
    Queue.BOOKKEEPING: Lane.QUICK,
    Queue.FETCHING: Lane.NETWORK,
    Queue.READING: Lane.CPU,
    Queue.FIGURES: Lane.CPU,
    Queue.MODELS: Lane.MODEL,
    Queue.REPROCESSING: Lane.CPU,
    Queue.PARSING: Lane.CPU,
}


class Step(StrEnum):
    """A unit of automatic work. Its value is stored in the work table."""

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

    def priority_of(self, part: int) -> int:
        """Return the priority of one of the step's work rows. The lowest number is served first.

        `part` tells apart the rows of a step that is split into ranges, and is 0 for the first range.
        """
        if self is Step.EMBED and part:
            # Later ranges take turns with ranges of pages, so that a short document need not wait for them.
            return _ROUTES[Step.READ_PAGES].priority
        return _ROUTES[self].priority

    @property
    def queue(self) -> Queue:
        """The step's usual queue. CPU work on a document under reprocessing goes to REPROCESSING instead."""
        return _ROUTES[self].queue


class _Route(NamedTuple):
    queue: Queue
    priority: int


# Text becomes searchable before any figure is worked on. Two steps may share a priority.
_ROUTES = {
    Step.EVALUATE: _Route(Queue.BOOKKEEPING, priority=0),
    Step.INDEX: _Route(Queue.BOOKKEEPING, priority=1),
    Step.RELEASE_CHECKS: _Route(Queue.BOOKKEEPING, priority=2),
    Step.DEADLINE: _Route(Queue.BOOKKEEPING, priority=3),
    Step.ADVANCE_GRAPH: _Route(Queue.BOOKKEEPING, priority=4),
    Step.REPAIR_INDEX: _Route(Queue.BOOKKEEPING, priority=5),
    Step.SCRUB: _Route(Queue.BOOKKEEPING, priority=6),
    Step.FETCH: _Route(Queue.FETCHING, priority=7),
    Step.INSPECT: _Route(Queue.READING, priority=8),
    Step.EXTRACT_TEXT: _Route(Queue.READING, priority=9),
    Step.EMBED: _Route(Queue.READING, priority=10),
    Step.PROPOSE: _Route(Queue.READING, priority=11),
    Step.READ_PAGES: _Route(Queue.READING, priority=12),
    # Ahead of pages, since it is brief, and is the last step of a document with no figures.
    Step.EXTRACT_IMAGES: _Route(Queue.FIGURES, priority=11),
    Step.CUT_FIGURES: _Route(Queue.FIGURES, priority=14),
    Step.HASH: _Route(Queue.FIGURES, priority=15),
    Step.CHECK: _Route(Queue.FIGURES, priority=16),
    Step.INTERPRET: _Route(Queue.FIGURES, priority=17),
    Step.REEXAMINE: _Route(Queue.REPROCESSING, priority=18),
    Step.PARSE_SENTENCES: _Route(Queue.PARSING, priority=19),
    Step.PARSE_VARIATION: _Route(Queue.PARSING, priority=20),
    Step.DESCRIBE: _Route(Queue.MODELS, priority=21),
    Step.REDESCRIBE: _Route(Queue.MODELS, priority=22),
    Step.GENERATE: _Route(Queue.MODELS, priority=23),
    Step.SCORE: _Route(Queue.MODELS, priority=24),
}
GRAPH_STEPS = (Step.ADVANCE_GRAPH, Step.PARSE_SENTENCES, Step.PARSE_VARIATION, Step.GENERATE, Step.SCORE)
NON_BLOCKING_STEPS = (*GRAPH_STEPS, Step.PROPOSE)
"""The steps that a document can settle without: those of its knowledge graph and of claim charts."""


class WorkStatus(StrEnum):
    """The status of a work row. HANDED means that it was sent to the broker, and no actor has claimed it."""

    PENDING = "PENDING"
    HANDED = "HANDED"
    RUNNING = "RUNNING"


def retry_delay(failures: int) -> timedelta:
    """Return the delay before a retry: half a second after one failure, doubling up to about a minute."""
    return timedelta(seconds=2 ** min(failures, 8) / 4)
