"""A short title and a status for any entity, as graph widgets and reports show them."""

from storage.models import (
    Analysis,
    Chart,
    Claim,
    Corpus,
    Description,
    Diagram,
    Document,
    Entity,
    Event,
    Evidence,
    GraphEntity,
    GraphRun,
    Image,
    Job,
    Limitation,
    ModelRequest,
    Passage,
    PhaseResult,
    Reprocessing,
    Revision,
    Task,
    Variation,
)

READ_OUT = (Passage, GraphEntity, Event)
_LONGEST = 80


def title(row: Entity | Corpus) -> str:
    text = " ".join(_words(row).split())
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _words(row: Entity | Corpus) -> str:  # noqa: C901
    match row:
        case Corpus():
            return row.name
        case Document():
            return row.filename
        case Image():
            return row.place.label
        case Claim():
            return f"Claim {row.number}"
        case Limitation():
            return f"{row.label} {row.text[: 2 * _LONGEST]}"
        case Passage():
            return f"{row.place.label}: {row.text[: 2 * _LONGEST]}"
        case Diagram():
            return f"Diagram {row.serial}"
        case Description():
            return f"Description {row.number} ({row.source.lower()})"
        case Task():
            return row.type.replace("_", " ").capitalize()
        case Job():
            return f"Sent by {row.submitted_by}"
        case ModelRequest():
            return f"{row.model}: {row.prompt}, version {row.prompt_version}"
        case Revision():
            return f"Revision {row.number}"
        case Reprocessing():
            return f"Reprocessing by {row.requested_by}"
        case Chart():
            return row.name or f"Chart by {row.created_by}"
        case Evidence():
            return f"Evidence at {row.place.label}"
    return _graph_words(row)


def _graph_words(row: Entity) -> str:
    match row:
        case GraphRun():
            return f"Graph by {row.model}"
        case Analysis():
            return "Reused analysis" if row.reused_from_id else "Analysis"
        case PhaseResult():
            return f"Phase {row.name}"
        case Variation():
            round_ = f", round {row.round + 1}" if row.round else ""
            refinement = f", refinement {row.attempt}" if row.attempt else ""
            return f"Variation {row.number}{round_}{refinement}"
        case GraphEntity():
            return row.title
        case Event():
            return f"{'not ' * row.negated}{row.text} ({row.place.label})"
    raise TypeError(type(row))


def status(row: Entity | Corpus, document: Document | None = None) -> str:
    """That of what is `READ_OUT` depends on its `document`."""
    if isinstance(row, READ_OUT):
        is_current = document and document.generation == row.generation and getattr(row, "current", True)
        return "CURRENT" if is_current else "ARCHIVED"
    if getattr(row, "archived", None) or getattr(row, "archived_at", None):
        return "ARCHIVED"
    if getattr(row, "retired_at", None):
        return "RETIRED"
    return str(getattr(row, "state", None) or getattr(row, "status", "CURRENT"))
