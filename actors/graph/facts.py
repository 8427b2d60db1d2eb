"""Puts a sentence's findings into the graph, each with its own place and cite."""

from collections.abc import Sequence
from typing import Any

from tortoise.expressions import Subquery

from domain.audit.events import Relation
from domain.graph.findings import Finding, Karaka
from domain.graph.names import name_of
from domain.graph.phases import ENTITIES, KARAKA, KRIYA
from domain.text.normalisation import content_hash
from storage.ledger.change import Change
from storage.models import Analysis, Event, EventRole, GraphEntity, Mention, Sentence
from storage.models.graph import findings_in
from storage.queries.graph import stem_of

_LONGEST_SENTENCE = 1 << 24


async def record(change: Change, analysis: Analysis, sentence: Sentence) -> None:
    def spanning(finding: Finding) -> dict[str, Any]:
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

    things, verbs, parts = (findings_in(analysis.results.get(name, [])) for name in (ENTITIES, KRIYA, KARAKA))
    await _withdraw_earlier(sentence)
    entities = await _entities(change, sentence, [*things, *parts], analysis.verified)
    spans = {(each.start, each.end): each for each in (*things, *parts) if each.text in entities}
    await Mention.bulk_create(
        [Mention(**spanning(each), entity_id=entities[each.text].id) for each in spans.values()]
    )
    roles = []
    for verb in verbs:
        if not (own := [each for each in parts if each.verb == verb.start]):
            continue
        lemma = verb.lemma or verb.text.lower()
        naming: dict[str, Any] = {
            "lemma": lemma,
            "stem": stem_of(verb.text),
            "lemma_stem": stem_of(lemma),
            "negated": verb.negated,
        }
        event = await Event.create(**spanning(verb), **naming, analysis_id=analysis.id, created_at=change.now)
        change.link(sentence, Relation.EXTRACTED, event)
        change.link(analysis, Relation.ANALYSED, event)
        for each in own:
            entity = entities.get(each.text)
            roles.append(
                EventRole(
                    **spanning(each),
                    event_id=event.id,
                    karaka=Karaka(each.label or ""),
                    entity_id=entity and entity.id,
                )
            )
        for entity in {entities[each.text] for each in own if each.text in entities}:
            change.link(entity, Relation.TAKES_PART, event)
    await EventRole.bulk_create(roles)


async def _entities(
    change: Change, sentence: Sentence, phrases: Sequence[Finding], verified: bool
) -> dict[str, GraphEntity]:
    """By phrase, made if they are new to the document. A pronoun has none."""
    names = [(each, name) for each in phrases if (name := name_of(each.text))]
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
        # A name stands only as long as the analysis that gave it is the best there is.
        position = sentence.position * _LONGEST_SENTENCE + phrase.start
        called: dict[str, Any] = {
            "name": name.words,
            "position": position,
            "current": True,
            "verified": verified,
        }
        if entity:
            await entity.update_from_dict(called).save(update_fields=called)
        else:
            kind = {"key": key, "head": name.head[:100], "numeral": name.numeral}
            by_key[key] = GraphEntity(**owner, **called, **kind, created_at=change.now)
            new.append(by_key[key])
    await GraphEntity.bulk_create(new)
    for entity in by_key.values():
        change.link(sentence, Relation.MENTIONED, entity)
    return {phrase.text: by_key[content_hash(name.key)] for phrase, name in names}


async def _withdraw_earlier(sentence: Sentence) -> None:
    """What an earlier run found in it. An entity stands for as long as some mention of it does."""
    await Event.filter(sentence_id=sentence.id).update(current=False)
    await EventRole.filter(sentence_id=sentence.id).update(current=False)
    earlier = Mention.filter(sentence_id=sentence.id)
    if not await earlier.update(current=False):
        return
    named = Subquery(earlier.values("entity_id"))
    left = Mention.filter(entity_id__in=named, current=True)
    for column, support in (("current", left), ("verified", left.filter(verified=True))):
        unsupported = GraphEntity.filter(id__in=named).exclude(id__in=Subquery(support.values("entity_id")))
        await unsupported.update(**{column: False})
