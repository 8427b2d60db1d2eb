"""Decides which verbs of a parse are events, and whether each is passive or negated."""

from spacy.tokens import Token

_STATIVE_VERBS = {"be", "have", "include", "comprise", "contain", "consist"}
_SET_PHRASES = {
    ("based", "on"), ("based", "upon"), ("according", "to"), ("corresponding", "to"), ("related", "to"),
    ("depending", "on"), ("depending", "upon"), ("associated", "with"), ("compared", "to"),
    ("referring", "to"),
}  # fmt: skip
_REMARK_VERBS = {
    "note", "show", "describe", "illustrate", "mention", "discuss", "see", "explain", "understand",
    "appreciate",
}  # fmt: skip
# Three kinds of word that introduce an infinitive and supply its subject: "configured to send", "used to
# send" and "causes it to send".
CAPABILITY_WORDS = {
    "configure",
    "adapt",
    "design",
    "arrange",
    "program",
    "intend",
    "operable",
    "able",
    "operative",
}
USE_VERBS = {"use", "employ", "utilize", "utilise"}
CAUSATIVE_VERBS = {"cause", "allow", "enable", "permit", "force"}

_MAX_INFINITIVE_DISTANCE_TOKENS = 3


def children(token: Token, *relations: str) -> list[Token]:
    """Return the token's dependents that have one of these relations to it."""
    return [child for child in token.children if child.dep_ in relations]


def is_infinitive(verb: Token) -> bool:
    """Return whether the verb is an infinitive with "to"."""
    return any(child.tag_ == "TO" for child in children(verb, "aux"))


def is_passive(verb: Token) -> bool:
    """Return whether the verb is passive, with or without an auxiliary."""
    if verb.tag_ not in ("VBN", "VBD"):
        return False
    if children(verb, "auxpass", "nsubjpass", "agent") or verb.dep_ == "acl":
        return True
    if children(verb, "dobj", "nsubj", "aux"):
        return False
    return is_passive(verb.head) if verb.dep_ == "conj" else verb.tag_ == "VBN"


def infinitives_after(token: Token) -> list[Token]:
    """Return the infinitives that depend on a token and closely follow it, as in "configured to receive"."""
    following = children(token, "xcomp", "advcl", "acl", "relcl", "ccomp")
    return [
        verb
        for verb in following
        if is_infinitive(verb) and 0 < verb.i - token.i <= _MAX_INFINITIVE_DISTANCE_TOKENS
    ]


def is_instrumental(verb: Token) -> bool:
    """Return whether the verb only introduces an instrument, like "using" in "marked (by) using a label"."""
    is_bare = not children(verb, "aux", "nsubj") and (verb.dep_ != "pcomp" or verb.head.lower_ == "by")
    return verb.lower_ in ("using", "utilizing") and is_bare and verb.dep_ not in ("csubj", "ROOT")


def is_event(token: Token) -> bool:
    """Return whether the token is a verb that states an event.

    These do not: stative verbs ("comprises"), participles that act as adjectives ("the heated plate"),
    participles negated by "un-", verbs that only introduce an infinitive or an instrument ("configured to",
    "using"), and asides ("as shown").
    """
    if (
        token.pos_ != "VERB"
        or token.lemma_.lower() in _STATIVE_VERBS
        or not token.text.replace("-", "").isalpha()
    ):
        return False
    is_adjective = token.dep_ in ("amod", "compound", "nmod") and token.i < token.head.i
    if is_adjective or (token.dep_ == "acomp" and not children(token, "prep", "agent")):
        return False
    has_negative_prefix = token.lower_.startswith("un") and not token.lower_.startswith(("under", "uni"))
    if has_negative_prefix and token.tag_ == "VBN":
        return False
    takes_infinitive = token.lemma_ in CAPABILITY_WORDS or (token.lemma_ in USE_VERBS and is_passive(token))
    return not ((takes_infinitive and infinitives_after(token)) or is_instrumental(token) or _is_aside(token))


def _is_aside(verb: Token) -> bool:
    """Return whether the verb is part of a set phrase or a remark, such as "based on" or "as shown"."""
    following = verb.doc[verb.i + 1 : verb.i + 2].text.lower()
    if (verb.lower_, following) in _SET_PHRASES:
        return True
    subjects = [each.lower_ for each in children(verb, "nsubj", "nsubjpass")]
    opens_with_as = any(each.lower_ == "as" for each in children(verb, "mark"))
    is_remark = (
        verb.lemma_.lower() in _REMARK_VERBS
        and subjects in ([], ["it"])
        and verb.dep_ not in ("acl", "conj", "xcomp")
    )
    return is_remark or (opens_with_as and not subjects and verb.tag_ == "VBN")


def is_negated(verb: Token) -> bool:
    """Return whether the verb is negated.

    A "not" before the first of several verbs that are joined by "or" applies to all of them.
    """
    negations = (each for each in children(verb, "neg") if each.i + 1 < len(verb.doc))
    if any(each.lower_ in ("not", "n't", "never") and each.nbor().lower_ != "only" for each in negations):
        return True
    if verb.dep_ != "conj" or children(verb, "aux", "auxpass", "nsubj", "nsubjpass"):
        return False
    is_alternative = any(each.lower_ in ("or", "nor") for each in children(verb.head, "cc"))
    return is_alternative and is_negated(verb.head)
