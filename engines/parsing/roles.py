"""Finds the participants of an event, and the semantic role (kāraka) of each.

The roles are kartā (agent), karma (patient), karaṇa (instrument), sampradāna (recipient or goal), apādāna
(source) and adhikaraṇa (place or time).
"""

from collections.abc import Iterator

from spacy.tokens import Token

from domain.graph.findings import Karaka
from engines.parsing import verbs
from engines.parsing.verbs import children

Participant = tuple[Karaka, Token]
"""A role, and the head word of the phrase that fills it."""

_ROLE_BY_PREPOSITION = {
    word: karaka
    for karaka, words in {
        Karaka.KARANA: "with via through over by",
        Karaka.SAMPRADANA: "to into onto toward towards",
        Karaka.APADANA: "from out off",
        Karaka.ADHIKARANA: "in on at within along during after before between inside under beneath upon "
        "throughout",
    }.items()
    for word in words.split()
}
# Verbs that require a preposition, as in "depend on". There the preposition marks no role.
_PREPOSITIONAL_VERBS = {
    "in": "result differ vary consist participate assist aid",
    "with": "interfere communicate comply compare cooperate deal coincide associate interact correlate",
    "on": "depend rely focus base",
    "upon": "depend rely base",
    "into": "convert transform divide translate turn split separate classify",
    "to": "convert refer relate respond correspond lead compare limit change set contribute subject "
    "conform reduce",
    "from": "differ prevent suffer benefit distinguish",
}
# Nouns of set phrases that name no participant, such as "in one embodiment".
_SET_PHRASE_NOUNS = {
    "embodiment", "example", "case", "addition", "particular", "general", "order", "accordance", "response",
    "turn", "fact", "way", "manner", "fashion", "aspect", "implementation", "respect", "regard",
    "reference", "instance", "contrast", "practice", "detail", "parallel", "series", "term", "form",
    "extent", "least", "rate", "speed", "conjunction", "combination", "figure", "fig", "event", "hand",
}  # fmt: skip
# After a passive verb, "by" with a process or a force gives the instrument and not the agent.
_PROCESS_SUFFIXES = ("ing", "tion", "sion", "sis", "ment", "phy", "try", "copy")
_PROCESS_NOUNS = {
    "heat", "gravity", "pressure", "force", "friction", "method", "process", "technique", "procedure",
    "use",
}  # fmt: skip
# Nouns that end like processes, but name objects.
_OBJECT_NOUNS = {
    "instruction", "application", "station", "portion", "section", "element", "housing", "spring", "ring",
    "bearing", "winding", "coating", "opening", "segment", "equipment", "instrument", "function",
}  # fmt: skip
# With these verbs, a path preposition belongs to the verb, even if the parser attached it to a noun.
_TRANSFER_VERBS = {
    "send", "transmit", "transfer", "couple", "connect", "apply", "supply", "provide", "deliver", "feed",
    "pass", "move", "output", "receive", "obtain", "remove", "add", "attach", "assign", "write", "read",
    "load", "direct", "convey", "carry", "forward", "return", "extend", "route", "retrieve", "derive",
    "extract", "link", "insert", "introduce", "administer", "download", "upload", "shift", "copy", "draw",
    "collect", "fetch", "guide", "pump",
}  # fmt: skip
_PATH_PREPOSITIONS = {"to", "from", "via", "through", "into", "onto"}
_JOINED_TO_PREPOSITION = {"due", "prior", "according", "relative", "up"}
_RELATIVE_PRONOUNS = {"which", "that", "who", "whom"}

_MAX_SHARED_OBJECT_DISTANCE_TOKENS = 3


def find_participants(verb: Token) -> list[Participant]:
    """Return the role and the head word of each participant in the verb's event, without duplicates."""
    found = [*_subject_roles(verb), *_object_roles(verb), *_instrument_roles(verb)]
    found += [
        participant
        for preposition in _prepositions(verb)
        for participant in _preposition_roles(verb, preposition)
    ]
    resolved = [(karaka, _antecedent(head, verb)) for karaka, head in found]
    nouns = ((karaka, head) for karaka, head in resolved if head is not None and _is_noun(head))
    return list(dict.fromkeys(nouns))


def _is_noun(token: Token) -> bool:
    """Return whether the token can head a participant's phrase."""
    return token.pos_ in ("NOUN", "PROPN", "PRON", "NUM", "DET", "X", "ADJ") or token.tag_ == "VBG"


def _antecedent(token: Token, verb: Token) -> Token | None:
    """Resolve a relative pronoun, such as "which", to the noun that it refers to.

    Return None if there is no such noun, and for "there" and "what". Return any other token unchanged.
    """
    if token.lower_ not in _RELATIVE_PRONOUNS or token.tag_ == "DT":
        return None if token.lower_ in ("there", "what") else token
    while verb.dep_ != "relcl" and verb.dep_ != "ROOT":
        verb = verb.head
    if verb.dep_ == "relcl":
        return verb.head
    return next((each for each in reversed(token.doc[: token.i]) if each.pos_ in ("NOUN", "PROPN")), None)


def _subject_roles(verb: Token) -> Iterator[Participant]:
    """Yield the verb's subject: as the agent if the verb is active, and as the patient if it is passive.

    The subject may be shared with an earlier verb ("the valve opens and closes"), or implied by the words
    before an infinitive.
    """
    role = Karaka.KARMA if verbs.is_passive(verb) else Karaka.KARTA
    first = verb
    while first.dep_ == "conj" and first.head.pos_ in ("VERB", "AUX") and not _own_subjects(first):
        first = first.head
    if verbs.is_infinitive(first) and not _own_subjects(first):
        yield from _implied_subject_roles(first, role)
    else:
        yield from ((role, each) for each in _subjects(first) if not _is_dummy(each, first))


def _own_subjects(verb: Token) -> list[Token]:
    return children(verb, "nsubj", "nsubjpass")


def _subjects(verb: Token) -> list[Token]:
    """Return the verb's subject as a list of one token, or an empty list if none is found.

    A verb with no subject of its own takes the noun that it modifies ("a valve controlling the flow"), or the
    subject of the verb that it depends on.
    """
    if own := _own_subjects(verb):
        return own[-1:]
    if verb.dep_ in ("acl", "relcl", "amod") and verb.head.pos_ != "VERB":
        return [verb.head]
    return _subjects(verb.head) if verb.dep_ in ("conj", "acomp") else []


def _is_dummy(subject: Token, verb: Token) -> bool:
    """Return whether the subject is an empty "it", as in "it is known that"."""
    return subject.lower_ == "it" and verbs.is_passive(verb) and bool(children(verb, "ccomp"))


def _implied_subject_roles(infinitive: Token, role: Karaka) -> Iterator[Participant]:
    """Yield the implied subject of an infinitive, with its role.

    In "causes the valve to open" and "a valve configured to open", the valve gets `role`. In "a key is used
    to open", the key is the instrument.
    """
    head = infinitive.head
    if head.lemma_ in verbs.CAUSATIVE_VERBS:
        yield from ((role, each) for each in children(head, "dobj", "nsubjpass"))
    elif infinitive in verbs.infinitives_after(head):
        if head.lemma_ in verbs.CAPABILITY_WORDS:
            yield from ((role, each) for each in _subjects(head))
        elif head.lemma_ in verbs.USE_VERBS and verbs.is_passive(head):
            yield from ((Karaka.KARANA, each) for each in _subjects(head))


def _object_roles(verb: Token) -> Iterator[Participant]:
    """Yield the verb's direct objects as patients, and its indirect objects as recipients.

    An active verb with no object shares that of a verb joined to it, as in "calculate and analyze the
    result". A causative verb with an infinitive, as in "cause the valve to open", yields nothing, because its
    object belongs to the infinitive.
    """
    objects = children(verb, "dobj")
    if verb.lemma_ in verbs.CAUSATIVE_VERBS and any(map(verbs.is_infinitive, children(verb, "xcomp"))):
        return
    if not objects and not verbs.is_passive(verb):
        # Coordinated verbs may share an object, as in "calculate and analyze the result".
        sharing = [
            each
            for each in children(verb, "conj")
            if each.i - verb.i <= _MAX_SHARED_OBJECT_DISTANCE_TOKENS and not children(verb, "prep")
        ]
        yield from (
            participant
            for each in sharing
            for participant in _object_roles(each)
            if participant[0] is Karaka.KARMA
        )
    yield from ((Karaka.KARMA, each) for each in objects)
    yield from ((Karaka.SAMPRADANA, each) for each in children(verb, "dative") if each.pos_ != "ADP")


def _instrument_roles(verb: Token) -> Iterator[Participant]:
    """Yield the objects of "using" and "utilizing" near the verb, as instruments."""
    near = [*verb.children, *(each for child in children(verb, "prep", "agent") for each in child.children)]
    near += [each for noun in _nouns_after(verb) for each in noun.children]
    for using in filter(verbs.is_instrumental, near):
        yield from ((Karaka.KARANA, each) for each in children(using, "dobj"))


def _nouns_after(verb: Token) -> list[Token]:
    """Return the verb's direct objects, and the nouns in the chains of prepositional phrases after it."""
    nouns = children(verb, "dobj")
    prepositions = [each for each in children(verb, "prep", "agent", "dative") if each.i > verb.i]
    prepositions += [each for noun in nouns for each in children(noun, "prep")]
    for preposition in prepositions:
        for noun in children(preposition, "pobj"):
            nouns.append(noun)
            prepositions += children(noun, "prep")
    return nouns


def _prepositions(verb: Token) -> list[Token]:
    """Return the prepositions that depend on the verb.

    This includes some that the parser tends to attach to a later noun by mistake: "via", and words such as
    "to" and "from" after a verb of transfer.
    """
    found = children(verb, "prep", "agent", "dative")
    on_nouns = (each for noun in _nouns_after(verb) for each in children(noun, "prep"))
    found += [
        each
        for each in on_nouns
        if each.lower_ == "via" or (verb.lemma_ in _TRANSFER_VERBS and each.lower_ in _PATH_PREPOSITIONS)
    ]
    for preposition in found:
        found += [
            each
            for each in children(preposition, "conj", "prep")
            if each.pos_ == "ADP" and each.lower_ != "of"
        ]
    return found


def _preposition_roles(verb: Token, preposition: Token) -> Iterator[Participant]:
    """Yield the objects of one preposition, each with the role that the preposition marks.

    Nothing is yielded if it marks no role, as in "depend on", "due to" or "in one embodiment". After a
    passive verb, "by" marks the agent, unless its object is a process such as "etching".
    """
    word = preposition.lower_
    karaka = _ROLE_BY_PREPOSITION.get(word)
    is_compound = preposition.i and preposition.nbor(-1).lower_ in _JOINED_TO_PREPOSITION
    if karaka is None or is_compound or verb.lemma_ in _PREPOSITIONAL_VERBS.get(word, "").split():
        return
    nouns = children(preposition, "pobj")
    nouns += [
        each for of in children(preposition, "prep") if of.lower_ == "of" for each in children(of, "pobj")
    ]
    nouns += [
        each
        for each in children(preposition, "pcomp")
        if word == "by" and not list(each.rights) and each.tag_ == "VBG"
    ]
    for noun in nouns:
        is_means = word in ("by", "through", "with") and noun.lower_ in ("means", "way", "use")
        if is_means and (of := children(noun, "prep")):
            yield from ((Karaka.KARANA, each) for each in children(of[0], "pobj"))
        elif word == "by" and verbs.is_passive(verb) and not _is_process(noun):
            yield Karaka.KARTA, noun
        elif word == "by" or not _is_in_set_phrase(noun):
            yield karaka, noun


def _is_in_set_phrase(noun: Token) -> bool:
    """Return whether the noun belongs to a stock phrase that names no participant, like "in one embodiment".

    The parser may take "one" for the noun there, so the word after a number is checked too.
    """
    words = noun.doc[noun.i : noun.i + (2 if noun.pos_ == "NUM" else 1)]
    return any(each.lemma_.lower().rstrip(".") in _SET_PHRASE_NOUNS for each in words)


def _is_process(noun: Token) -> bool:
    """Return whether the noun names a process or a force, such as "etching" or "heat"."""
    lemma = noun.lower_.removesuffix("s") if noun.tag_ == "NNS" else noun.lower_
    return lemma in _PROCESS_NOUNS or (lemma.endswith(_PROCESS_SUFFIXES) and lemma not in _OBJECT_NOUNS)
