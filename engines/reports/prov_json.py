"""Writes a provenance report as W3C PROV-JSON.

Each reported item, such as a document or an image, becomes a PROV entity. Each audit event becomes an
activity, and each lineage record a derivation.
"""

from urllib.parse import quote

from prov.model import PROV, ProvDocument

from domain.audit.events import EntityKind, Trigger
from domain.audit.provenance import Provenance, ReportedEntity, ReportedEvent


def as_prov_json(provenance: Provenance) -> str:
    document = ProvDocument()
    document.add_namespace("id", "urn:uuid:")
    document.add_namespace("sha256", "urn:sha256:")
    document.add_namespace("actor", "urn:leadline:actor:")
    document.add_namespace("leadline", "urn:leadline:")
    chain = [("leadline:corpus", provenance.corpus), ("leadline:events", provenance.head_seq)]
    legends = [("leadline:legend", legend) for legend in provenance.legends]
    document.entity(
        f"leadline:head-{provenance.head_hash}", [("prov:label", "Audit chain"), *chain, *legends]
    )
    for item in provenance.items:
        _add_item(document, item)
    for each in provenance.derivations:
        relation = {"leadline:relation": str(each.relation)}
        document.wasDerivedFrom(f"id:{each.target_id}", f"id:{each.source_id}", other_attributes=relation)
    actors = {each.actor: each.trigger is Trigger.AUTOMATIC for each in provenance.events}
    for actor, is_software in actors.items():
        kind = PROV["SoftwareAgent" if is_software else "Person"]
        document.agent(_agent_id(actor), {"prov:type": kind, "prov:label": actor})
    for event in provenance.events:
        _add_event(document, event)
    return f"{document.serialize(format='json', indent=1)}\n"


def _add_item(document: ProvDocument, item: ReportedEntity) -> None:
    """Add a reported item as a PROV entity. For a document, add its file as its primary source."""
    facts = {f"leadline:{name.replace(' ', '_')}": value for name, value in item.facts.items()}
    named = {"prov:label": item.title, "leadline:entity_kind": str(item.kind), "leadline:status": item.status}
    document.entity(f"id:{item.id}", named | facts)
    if item.kind is EntityKind.DOCUMENT and (sha256 := item.facts.get("sha256")):
        document.entity(f"sha256:{sha256}", {"prov:label": "Original file"})
        document.hadPrimarySource(f"id:{item.id}", f"sha256:{sha256}")


def _add_event(document: ProvDocument, event: ReportedEvent) -> None:
    """Add an audit event as an activity, linked to its actor and to the entity that it created or used."""
    name, entity = f"leadline:event-{event.hash}", f"id:{event.entity_id}"
    facts: dict[str, str | int] = {
        "prov:label": event.what,
        "leadline:seq": event.seq,
        "leadline:trigger": str(event.trigger),
    }
    reason = {"leadline:reason": event.reason} if event.reason else {}
    document.activity(name, event.at, event.at, facts | reason)
    document.wasAssociatedWith(name, _agent_id(event.actor))
    if event.creates:
        document.wasGeneratedBy(entity, name, event.at)
    else:
        document.used(name, entity, event.at)


def _agent_id(actor: str) -> str:
    return f"actor:{quote(actor, safe='')}"
