"""W3C PROV-JSON: each entity is an entity, each event an activity, and each lineage record a derivation."""

from urllib.parse import quote

from prov.model import PROV, ProvDocument

from domain.audit.events import EntityKind, Trigger
from domain.audit.provenance import Item, Provenance, ReportedEvent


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
    actors = {each.actor: each.trigger is Trigger.AUTOMATIC for each in provenance.happenings}
    for actor, is_software in actors.items():
        kind = PROV["SoftwareAgent" if is_software else "Person"]
        document.agent(_agent(actor), {"prov:type": kind, "prov:label": actor})
    for happening in provenance.happenings:
        _add_happening(document, happening)
    return f"{document.serialize(format='json', indent=1)}\n"


def _add_item(document: ProvDocument, item: Item) -> None:
    facts = {f"leadline:{name.replace(' ', '_')}": value for name, value in item.facts.items()}
    named = {"prov:label": item.title, "leadline:entity_kind": str(item.kind), "leadline:status": item.status}
    document.entity(f"id:{item.id}", named | facts)
    if item.kind is EntityKind.DOCUMENT and (sha256 := item.facts.get("sha256")):
        document.entity(f"sha256:{sha256}", {"prov:label": "Original file"})
        document.hadPrimarySource(f"id:{item.id}", f"sha256:{sha256}")


def _add_happening(document: ProvDocument, happening: ReportedEvent) -> None:
    name, entity = f"leadline:event-{happening.hash}", f"id:{happening.entity_id}"
    facts: dict[str, str | int] = {
        "prov:label": happening.what,
        "leadline:seq": happening.seq,
        "leadline:trigger": str(happening.trigger),
    }
    reason = {"leadline:reason": happening.reason} if happening.reason else {}
    document.activity(name, happening.at, happening.at, facts | reason)
    document.wasAssociatedWith(name, _agent(happening.actor))
    if happening.creates:
        document.wasGeneratedBy(entity, name, happening.at)
    else:
        document.used(name, entity, happening.at)


def _agent(actor: str) -> str:
    return f"actor:{quote(actor, safe='')}"
