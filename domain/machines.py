"""The list of all state machines, in the order in which the docs and the API show them."""

from typing import Any

from domain.charts.states import CHART, EVIDENCE
from domain.documents.states import DOCUMENT, JOB
from domain.figures.states import DESCRIPTION, IMAGE
from domain.graph.states import ANALYSIS, GRAPH_RUN, PHASE, VARIATION
from domain.reprocessing.states import REPROCESSING
from domain.review.states import TASK
from domain.state_machine import Machine

MACHINES: tuple[Machine[Any], ...] = (
    *(DOCUMENT, IMAGE, DESCRIPTION, REPROCESSING, TASK, JOB),
    *(GRAPH_RUN, ANALYSIS, PHASE, VARIATION),
    *(CHART, EVIDENCE),
)
