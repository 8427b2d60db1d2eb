"""The three phases of a sentence's analysis: its entities, its verbs (kriyā) and their roles (kāraka).

Each phase has a prompt, a pydantic class for the reply, and a function that checks the reply against the
sentence. The reply classes have no docstrings, because those would go into the JSON schema sent to the LLM.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Generic

from pydantic import AfterValidator, BaseModel, Field, ValidationInfo
from pydantic.json_schema import SkipJsonSchema

from domain.graph.findings import Finding, Karaka, find_occurrences
from domain.graph.names import without_article
from domain.llm.prompts import Prompt, Reply
from domain.text.normalisation import storable

EarlierFindings = Mapping[str, Sequence[Finding]]
"""The findings of the earlier phases, by phase name."""

ENTITIES, KRIYA, KARAKA = "entities", "kriya", "karaka"

_NEGATION = re.compile(r"(?i)\b(?:not|never|cannot|no|nor|neither|without)\b|n['’]t\b")
_NEGATED_JUST_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|cannot)|n['’]t)(?:\s+(?:be|been|being|have|yet|(?!only)\w+ly))*\s+\Z"
)
_FUNCTION_WORD = re.compile(
    r"(?i)an?|the|th(?:is|at|ese|ose)|and|or|not|of|to|in|on|at|by|for|from|with|it|which|"
    r"be|is|are|was|were|been|being|has|have|had|may|can|will|would|should|must"
)
_PRONOUN = re.compile(r"(?i)it|th(?:is|at|ese|ose)")
_MAX_ENTITY_WORDS = 40
# The pydantic validation context that marks a reply as the dependency parser's.
_PARSER_CONTEXT = "parsed"


@dataclass(frozen=True, slots=True)
class CheckedReply:
    """The result of checking a reply against its sentence.

    `findings` are the items that passed, and `fidelity` is their share. `feedback` says what was wrong with
    the rest.
    """

    findings: tuple[Finding, ...]
    fidelity: float
    feedback: tuple[str, ...]


@dataclass(frozen=True)
class Phase(Generic[Reply]):
    """One phase of a sentence's analysis: a prompt, and the function that checks its replies."""

    name: str
    prompt: Prompt[Reply]
    ground: Callable[[Reply, str, EarlierFindings], Iterator[Finding | str]]
    """The function that checks a reply's items against the sentence.

    It yields a `Finding` for each valid item, and a feedback message for each invalid one.
    """

    def parsed(self, reply: object) -> Reply:
        """Validate a reply from the dependency parser, keeping the offsets that only the parser may give."""
        return self.prompt.reply.model_validate(reply, context=_PARSER_CONTEXT)

    def check(self, reply: Reply, sentence: str, earlier: EarlierFindings) -> CheckedReply:
        """Check each item of a reply against the sentence and the earlier phases' findings."""
        results = list(self.ground(reply, sentence, earlier))
        found = {each.identity: each for each in results if isinstance(each, Finding)}
        faults = tuple(dict.fromkeys(storable(each) for each in results if isinstance(each, str)))
        in_order = tuple(sorted(found.values(), key=lambda each: (each.verb or 0, each.start, each.end)))
        return CheckedReply(in_order, len(found) / (len(found) + len(faults)) if results else 1.0, faults)


def _keep_if_from_parser(value: int | None, info: ValidationInfo) -> int | None:
    return value if info.context == _PARSER_CONTEXT else None


ParserOffset = SkipJsonSchema[Annotated[int | None, AfterValidator(_keep_if_from_parser)]]
"""A reply field for an offset in the sentence, which only the dependency parser may fill in.

It says which of two identical phrases is meant. It is left out of the LLM's schema, and discarded if an LLM
gives it.
"""


class Quoted(BaseModel):
    text: str = Field(description="Copied from the sentence, letter for letter.")
    start: ParserOffset = None

    def places_in(self, sentence: str) -> list[Finding]:
        """Return the quoted text at the parser's offset, or else all its occurrences in the sentence."""
        text, start = self.text, self.start
        if text and start is not None and start >= 0 and sentence.startswith(text, start):
            return [Finding(text, start, start + len(text))]
        return find_occurrences(text, sentence)


class Entities(BaseModel):
    entities: list[Quoted]


class Kriya(Quoted):
    lemma: str = Field(description="Its dictionary form.")
    negated: bool = Field(description="Whether not, cannot or never applies to it.")


class Kriyas(BaseModel):
    kriyas: list[Kriya]


class Role(Quoted):
    kriya: str = Field(description="One of the given kriyas, with its # and number if it has one.")
    karaka: Karaka
    verb: ParserOffset = None


class Roles(BaseModel):
    roles: list[Role]


def _not_in_sentence_feedback(text: str) -> str:
    return f"“{text[:200]}” is not in the sentence. Copy its words exactly, or leave this out."


def _ground_entities(reply: Entities, sentence: str, _: EarlierFindings) -> Iterator[Finding | str]:
    """Yield a finding for each valid entity in the reply, and a feedback message for each invalid one.

    An entity is valid if it is in the sentence and could be a single noun phrase.
    """
    for entity in reply.entities:
        if not (found := entity.places_in(sentence)):
            yield _not_in_sentence_feedback(entity.text)
        elif entity.start is None and not _may_be_noun_phrase(entity.text, sentence):
            yield f"“{entity.text[:200]}” is not one noun phrase."
        else:
            yield found[0]


def _may_be_noun_phrase(text: str, sentence: str) -> bool:
    words = text.split()
    is_whole_sentence = len(words) > 6 and len(words) == len(sentence.split())
    is_function_word = _FUNCTION_WORD.fullmatch(text) and not _PRONOUN.fullmatch(text)
    return len(words) <= _MAX_ENTITY_WORDS and not is_whole_sentence and not is_function_word


def _ground_kriyas(reply: Kriyas, sentence: str, _: EarlierFindings) -> Iterator[Finding | str]:
    """Yield a finding for each valid verb in the reply, and a feedback message for each invalid one.

    A verb is invalid if it is not in the sentence, is not a single content word, or has a `negated` flag that
    the sentence contradicts.
    """
    seen: Counter[str] = Counter()
    for kriya in reply.kriyas:
        if not (found := kriya.places_in(sentence)):
            yield _not_in_sentence_feedback(kriya.text)
            continue
        # A verb that occurs twice is listed twice, so its nth listing is its nth occurrence.
        verb = found[min(seen[kriya.text.lower()], len(found) - 1)]
        seen[kriya.text.lower()] += 1
        if not verb.text.replace("-", "").isalpha() or _FUNCTION_WORD.fullmatch(verb.text):
            yield f"“{verb.text[:200]}” is not a kriya. Give the one word that names the action."
        elif kriya.negated and not _NEGATION.search(sentence, 0, verb.start):
            yield f"Nothing in the sentence negates “{verb.text}”."
        elif not kriya.negated and _NEGATED_JUST_BEFORE.search(sentence, 0, verb.start):
            yield f"“{verb.text}” is negated in the sentence."
        else:
            yield replace(verb, lemma=_checked_lemma(kriya, verb.text.lower()), negated=kriya.negated)


def _checked_lemma(kriya: Kriya, verb: str) -> str | None:
    """Return the dictionary form that the reply gives for a verb, or None if it cannot be trusted.

    An LLM's lemma is accepted only if `verb` is that lemma or a regular inflection of it. The parser's comes
    from a dictionary, and is always accepted.
    """
    lemma = kriya.lemma.strip().lower()
    if kriya.start is not None:
        return lemma
    forms = rf"(?:{re.escape(lemma)}\w?|{re.escape(lemma[:-1])}i?)(?:e?[sdn]|ing|t)|{re.escape(lemma)}"
    return lemma if lemma.isalpha() and re.fullmatch(forms, verb) else None


def _verbs_by_name(verbs: Sequence[Finding]) -> dict[str, Finding]:
    """Return the verbs by the names that prompts use. One that occurs twice is "sends#1" and "sends#2"."""
    totals, seen, named = Counter(each.text.lower() for each in verbs), Counter[str](), {}
    for verb in verbs:
        seen[word := verb.text.lower()] += 1
        named[f"{verb.text}#{seen[word]}" if totals[word] > 1 else verb.text] = verb
    return named


def _ground_roles(reply: Roles, sentence: str, earlier: EarlierFindings) -> Iterator[Finding | str]:
    """Yield a finding for each valid role in the reply, and a feedback message for each invalid one.

    A role is valid if the earlier phases found both its verb and its entity, and the entity's words do not
    contain the verb.
    """
    entities = {without_article(each.text) for each in earlier[ENTITIES]}
    named = {name.lower(): verb for name, verb in _verbs_by_name(earlier[KRIYA]).items()}
    for role in reply.roles:
        asked = role.kriya.strip().lower()
        verbs = [verb for name, verb in named.items() if name == asked or verb.start == role.verb]
        found = role.places_in(sentence)
        pairs = [(verb, each) for verb in verbs for each in found if not each.start <= verb.start < each.end]
        if not verbs:
            yield f"“{role.kriya[:200]}” is not one of the given kriyas."
        elif not found:
            yield _not_in_sentence_feedback(role.text)
        elif without_article(role.text) not in entities:
            yield f"“{role.text[:200]}” is not one of the given entities."
        elif not pairs:
            yield f"“{role.text[:200]}” holds its own kriya."
        else:
            verb, nearest = min(pairs, key=lambda pair: _distance(*pair))
            yield replace(nearest, label=role.karaka.value, verb=verb.start)


def _distance(one: Finding, other: Finding) -> int:
    return max(one.start - other.end, other.start - one.end)


_OPENING = "You analyse one sentence of a patent or a technical document. "
_REFINING = " If `rejected` is given, it is your earlier answer: mend it as `feedback` says."

PHASES: tuple[Phase[Any], ...] = (
    Phase(
        ENTITIES,
        Prompt(
            "graph-entities",
            1,
            f"{_OPENING}List its entities: each noun phrase or pronoun that names a thing, a person, a place "
            "or a time. Keep its article, the words before the noun, its reference numeral and any "
            "of-phrase. Leave out the preposition before it and any clause after it. Nouns joined by and "
            f"or or are one entity.{_REFINING}",
            Entities,
        ),
        _ground_entities,
    ),
    Phase(
        KRIYA,
        Prompt(
            "graph-kriya",
            1,
            f"{_OPENING}List its kriyas: each verb that names an action, as one word and as written, in "
            "order. Leave out auxiliaries; be, have, include, comprise and contain; participles that stand "
            "before a noun; and configured, adapted or used where they only lead to another verb."
            f"{_REFINING}",
            Kriyas,
        ),
        _ground_kriyas,
    ),
    Phase(
        KARAKA,
        Prompt(
            "graph-karaka",
            1,
            f"{_OPENING}Say which of the given entities takes part in each given kriya, and as what. KARTA "
            "does it, also as the by-phrase of a passive. KARMA undergoes it: an object, or the subject of a "
            "passive. KARANA is its instrument or channel (with, using, via, through). SAMPRADANA is its "
            "recipient or end point (to, into). APADANA is its source (from). ADHIKARANA is its place or "
            "time (in, on, at, during). Give no role for a purpose or a manner, and infer none that is not "
            f"written.{_REFINING}",
            Roles,
        ),
        _ground_roles,
    ),
)


def phase_prompt_input(sentence: str, earlier: EarlierFindings) -> dict[str, object]:
    """Return the input for a phase's prompt: the sentence, and the earlier phases' findings as text."""

    def listed(name: str, found: Sequence[Finding]) -> list[str]:
        return list(_verbs_by_name(found) if name == KRIYA else dict.fromkeys(each.text for each in found))

    return {"sentence": sentence} | {name: listed(name, found) for name, found in earlier.items()}
