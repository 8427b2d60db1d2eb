"""Who or what takes part in an event, and as which kāraka."""

from collections.abc import Iterator

from spacy.tokens import Token

from domain.graph.findings import Karaka
from engines.parsing import verbs
from engines.parsing.verbs import children

Part = tuple[Karaka, Token]

_BY_PREPOSITION = {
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
# A preposition that the verb demands says nothing of a role.
_FIXED = {
    "in": "result differ vary consist participate assist aid",
    "with": "interfere communicate comply compare cooperate deal coincide associate interact correlate",
    "on": "depend rely focus base",
    "upon": "depend rely base",
    "into": "convert transform divide translate turn split separate classify",
    "to": "convert refer relate respond correspond lead compare limit change set contribute subject "
    "conform reduce",
    "from": "differ prevent suffer benefit distinguish",
}
_FRAMES = {
    "embodiment", "example", "case", "addition", "particular", "general", "order", "accordance", "response",
    "turn", "fact", "way", "manner", "fashion", "aspect", "implementation", "respect", "regard",
    "reference", "instance", "contrast", "practice", "detail", "parallel", "series", "term", "form",
    "extent", "least", "rate", "speed", "conjunction", "combination", "figure", "fig", "event", "hand",
}  # fmt: skip
_PROCESSES = ("ing", "tion", "sion", "sis", "ment", "phy", "try", "copy")
_FORCES = {
    "heat", "gravity", "pressure", "force", "friction", "method", "process", "technique", "procedure",
    "use",
}  # fmt: skip
_THINGS = {
    "instruction", "application", "station", "portion", "section", "element", "housing", "spring", "ring",
    "bearing", "winding", "coating", "opening", "segment", "equipment", "instrument", "function",
}  # fmt: skip
# With one of these, "to", "from" and "via" are the verb's, wherever the parser has hung them.
_MOVES = {
    "send", "transmit", "transfer", "couple", "connect", "apply", "supply", "provide", "deliver", "feed",
    "pass", "move", "output", "receive", "obtain", "remove", "add", "attach", "assign", "write", "read",
    "load", "direct", "convey", "carry", "forward", "return", "extend", "route", "retrieve", "derive",
    "extract", "link", "insert", "introduce", "administer", "download", "upload", "shift", "copy", "draw",
    "collect", "fetch", "guide", "pump",
}  # fmt: skip
_PATHS = {"to", "from", "via", "through", "into", "onto"}
_JOINED_TO_PREPOSITION = {"due", "prior", "according", "relative", "up"}
_RELATIVES = {"which", "that", "who", "whom"}


def parts_of(verb: Token) -> list[Part]:
    found = [*_subject(verb), *_object(verb), *_instruments(verb)]
    found += [part for preposition in _prepositions(verb) for part in _by_preposition(verb, preposition)]
    resolved = [(karaka, _antecedent(head, verb)) for karaka, head in found]
    nouns = ((karaka, head) for karaka, head in resolved if head is not None and _is_noun(head))
    return list(dict.fromkeys(nouns))


def _is_noun(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN", "PRON", "NUM", "DET", "X", "ADJ") or token.tag_ == "VBG"


def _antecedent(token: Token, verb: Token) -> Token | None:
    if token.lower_ not in _RELATIVES or token.tag_ == "DT":
        return None if token.lower_ in ("there", "what") else token
    while verb.dep_ != "relcl" and verb.dep_ != "ROOT":
        verb = verb.head
    if verb.dep_ == "relcl":
        return verb.head
    return next((each for each in reversed(token.doc[: token.i]) if each.pos_ in ("NOUN", "PROPN")), None)


def _subject(verb: Token) -> Iterator[Part]:
    voice = Karaka.KARMA if verbs.is_passive(verb) else Karaka.KARTA
    first = verb
    while first.dep_ == "conj" and first.head.pos_ in ("VERB", "AUX") and not _own_subjects(first):
        first = first.head
    if verbs.is_infinitive(first) and not _own_subjects(first):
        yield from _controller(first, voice)
    else:
        yield from ((voice, each) for each in _subjects(first) if not _is_dummy(each, first))


def _own_subjects(verb: Token) -> list[Token]:
    return children(verb, "nsubj", "nsubjpass")


def _subjects(verb: Token) -> list[Token]:
    if own := _own_subjects(verb):
        return own[-1:]
    if verb.dep_ in ("acl", "relcl", "amod") and verb.head.pos_ != "VERB":
        return [verb.head]
    return _subjects(verb.head) if verb.dep_ in ("conj", "acomp") else []


def _is_dummy(subject: Token, verb: Token) -> bool:
    return subject.lower_ == "it" and verbs.is_passive(verb) and bool(children(verb, "ccomp"))


def _controller(infinitive: Token, voice: Karaka) -> Iterator[Part]:
    """The doer of "to V" is named only after a few words."""
    head = infinitive.head
    if head.lemma_ in verbs.CAUSES_TO:
        yield from ((voice, each) for each in children(head, "dobj", "nsubjpass"))
    elif infinitive in verbs.purposes(head):
        if head.lemma_ in verbs.FITTED_TO:
            yield from ((voice, each) for each in _subjects(head))
        elif head.lemma_ in verbs.USED_TO and verbs.is_passive(head):
            yield from ((Karaka.KARANA, each) for each in _subjects(head))


def _object(verb: Token) -> Iterator[Part]:
    objects = children(verb, "dobj")
    if verb.lemma_ in verbs.CAUSES_TO and any(map(verbs.is_infinitive, children(verb, "xcomp"))):
        return
    if not objects and not verbs.is_passive(verb):
        # As in "calculate and analyze the result".
        sharing = [
            each for each in children(verb, "conj") if each.i - verb.i <= 3 and not children(verb, "prep")
        ]
        yield from (part for each in sharing for part in _object(each) if part[0] is Karaka.KARMA)
    yield from ((Karaka.KARMA, each) for each in objects)
    yield from ((Karaka.SAMPRADANA, each) for each in children(verb, "dative") if each.pos_ != "ADP")


def _instruments(verb: Token) -> Iterator[Part]:
    near = [*verb.children, *(each for child in children(verb, "prep", "agent") for each in child.children)]
    near += [each for noun in _nouns_after(verb) for each in noun.children]
    for using in filter(verbs.is_instrumental, near):
        yield from ((Karaka.KARANA, each) for each in children(using, "dobj"))


def _nouns_after(verb: Token) -> list[Token]:
    """Its objects, direct or not, and those of their prepositions in turn."""
    nouns = children(verb, "dobj")
    prepositions = [each for each in children(verb, "prep", "agent", "dative") if each.i > verb.i]
    prepositions += [each for noun in nouns for each in children(noun, "prep")]
    for preposition in prepositions:
        for noun in children(preposition, "pobj"):
            nouns.append(noun)
            prepositions += children(noun, "prep")
    return nouns


def _prepositions(verb: Token) -> list[Token]:
    found = children(verb, "prep", "agent", "dative")
    strays = (each for noun in _nouns_after(verb) for each in children(noun, "prep"))
    found += [
        each for each in strays if each.lower_ == "via" or (verb.lemma_ in _MOVES and each.lower_ in _PATHS)
    ]
    for preposition in found:
        found += [
            each
            for each in children(preposition, "conj", "prep")
            if each.pos_ == "ADP" and each.lower_ != "of"
        ]
    return found


def _by_preposition(verb: Token, preposition: Token) -> Iterator[Part]:
    word = preposition.lower_
    karaka = _BY_PREPOSITION.get(word)
    is_compound = preposition.i and preposition.nbor(-1).lower_ in _JOINED_TO_PREPOSITION
    if karaka is None or is_compound or verb.lemma_ in _FIXED.get(word, "").split():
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
        elif word == "by" or not _is_frame(noun):
            yield karaka, noun


def _is_frame(noun: Token) -> bool:
    """As in "in one embodiment", where the parser may take "one" for the noun."""
    words = noun.doc[noun.i : noun.i + (2 if noun.pos_ == "NUM" else 1)]
    return any(each.lemma_.lower().rstrip(".") in _FRAMES for each in words)


def _is_process(noun: Token) -> bool:
    lemma = noun.lower_.removesuffix("s") if noun.tag_ == "NNS" else noun.lower_
    return lemma in _FORCES or (lemma.endswith(_PROCESSES) and lemma not in _THINGS)
