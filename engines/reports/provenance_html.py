"""Writes a provenance report as one self-contained HTML page, with no scripts."""

import base64
from collections import defaultdict
from importlib.resources import files
from uuid import UUID

from jinja2 import Environment, StrictUndefined

from domain.audit.events import EntityKind, Relation
from domain.audit.provenance import Provenance, ReportedEntity


def as_html(provenance: Provenance) -> str:
    items = {item.id: item for item in provenance.items}
    owned: dict[tuple[UUID | None, EntityKind], list[ReportedEntity]] = defaultdict(list)
    for item in provenance.items:
        owned[item.document_id, item.kind].append(item)
    diagram_of, described_by = {}, defaultdict(list)
    for each in provenance.derivations:
        if each.relation in (Relation.CANONICAL, Relation.DUPLICATE):
            diagram_of[each.source_id] = (each.relation.lower(), items[each.target_id])
        elif each.relation is Relation.DESCRIBED:
            described_by[each.source_id].append(items[each.target_id])
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = environment.from_string(
        files("engines.reports").joinpath("provenance.html").read_text("utf-8")
    )
    return template.render(
        report=provenance,
        items=items,
        documents=[item for item in provenance.items if item.kind is EntityKind.DOCUMENT],
        owned=owned,
        diagram_of=diagram_of,
        described_by=described_by,
    )
