"""Stores a sentence's findings in the knowledge graph, each with its own span and cite."""

from collections.abc import Sequence
from typing import Any

from tortoise.expressions import Subquery

from domain.audit.events import Relation
from domain.graph.findings import Finding, Karaka
from domain.graph.names import parse_entity_name
from domain.graph.phases import ENTITIES, KARAKA, KRIYA
from domain.text.normalisation import content_hash
from storage.ledger.change import Change
from storage.models import Analysis, Event, EventRole, GraphEntity, Mention, Sentence
from storage.models.graph import decode_findings
from storage.queries.graph import stem_of

# An entity's position packs its sentence's position and its offset in that sentence into one number.
_MAX_SENTENCE_LENGTH = 1 << 24


async def store_findings(change: Change, analysis: Analysis, sentence: Sentence) -> None:
    """Store a sentence's completed analysis as entities, mentions, events and roles.

    Whatever an earlier analysis found in the sentence is withdrawn. A verb with no participants gives no
    event.
    """

    def span_columns(finding: Finding) -> dict[str, Any]:
        return {
            "corpus_id": sentence.corpus_id,
            "document_id": sentence.document_id,
            "generation": sentence.generation,
            "sentence_id": sentence.id,
            "position": sentence.position,
            "cite": sentence.cite,
            "start": sentence.start + finding.start,
            "end": sentence.start + finding.end,
            "text": finding.text,
            "verified": analysis.verified,
        }

    phrases, verbs, participants = (
        decode_findings(analysis.results.get(name, [])) for name in (ENTITIES, KRIYA, KARAKA)
    )
    await withdraw_findings(sentence)
    entities = await _upsert_entities(change, sentence, [*phrases, *participants], analysis.verified)
    spans = {(each.start, each.end): each for each in (*phrases, *participants) if each.text in entities}
    await Mention.bulk_create(
        [Mention(**span_columns(each), entity_id=entities[each.text].id) for each in spans.values()]
    )
    roles = []
    for verb in verbs:
        if not (verb_participants := [each for each in participants if each.verb == verb.start]):
            continue
        lemma = verb.lemma or verb.text.lower()
        verb_columns: dict[str, Any] = {
            "lemma": lemma,
            "stem": stem_of(verb.text),
            "lemma_stem": stem_of(lemma),
            "negated": verb.negated,
        }
        event = await Event.create(
            **span_columns(verb), **verb_columns, analysis_id=analysis.id, created_at=change.now
        )
        change.link(sentence, Relation.EXTRACTED, event)
        change.link(analysis, Relation.ANALYSED, event)
        for each in verb_participants:
            entity = entities.get(each.text)
            roles.append(
                EventRole(
                    **span_columns(each),
                    event_id=event.id,
                    karaka=Karaka(each.label or ""),
                    entity_id=entity and entity.id,
                )
            )
        for entity in {entities[each.text] for each in verb_participants if each.text in entities}:
            change.link(entity, Relation.TAKES_PART, event)
    await EventRole.bulk_create(roles)


async def _upsert_entities(
    change: Change, sentence: Sentence, phrases: Sequence[Finding], verified: bool
) -> dict[str, GraphEntity]:
    """Create or update the entity that each phrase names, and return the entities by the phrases' texts.

    An existing entity is revived if it was withdrawn, and becomes verified if `verified` is true. Each entity
    is linked to the sentence in lineage. A pronoun names no entity, and is left out.
    """
    names = [(each, name) for each in phrases if (name := parse_entity_name(each.text))]
    owner: dict[str, Any] = {
        "corpus_id": sentence.corpus_id,
        "document_id": sentence.document_id,
        "generation": sentence.generation,
    }
    known = GraphEntity.filter(**owner, key__in={content_hash(name.key) for _, name in names})
    by_key, new = {each.key: each for each in await known}, []
    for phrase, name in names:
        entity = by_key.get(key := content_hash(name.key))
        if entity and entity.current and (entity.verified or not verified):
            continue
        # An existing entity takes this name if it was withdrawn, or if only this analysis is verified.
        position = sentence.position * _MAX_SENTENCE_LENGTH + phrase.start
        columns: dict[str, Any] = {
            "name": name.words,
            "position": position,
            "current": True,
            "verified": verified,
        }
        if entity:
            await entity.update_from_dict(columns).save(update_fields=columns)
        else:
            identity = {"key": key, "head": name.head[:100], "numeral": name.numeral}
            by_key[key] = GraphEntity(**owner, **columns, **identity, created_at=change.now)
            new.append(by_key[key])
    await GraphEntity.bulk_create(new)
    for entity in by_key.values():
        change.link(sentence, Relation.MENTIONED, entity)
    return {phrase.text: by_key[content_hash(name.key)] for phrase, name in names}


async def withdraw_findings(sentence: Sentence) -> None:
    """Withdraw the events, roles and mentions that an earlier run found in a sentence.

    An entity with no mention left is withdrawn too, and one with no verified mention left becomes unverified.
    """
    await Event.filter(sentence_id=sentence.id).update(current=False)
    await EventRole.filter(sentence_id=sentence.id).update(current=False)
    earlier = Mention.filter(sentence_id=sentence.id)
    if not await earlier.update(current=False):
        return
    entity_ids = Subquery(earlier.values("entity_id"))
    remaining = Mention.filter(entity_id__in=entity_ids, current=True)
    for column, support in (("current", remaining), ("verified", remaining.filter(verified=True))):
        unsupported = GraphEntity.filter(id__in=entity_ids).exclude(
            id__in=Subquery(support.values("entity_id"))
        )
        await unsupported.update(**{column: False})
