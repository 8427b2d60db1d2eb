"""Which verbs are events."""

from spacy.tokens import Token

_STATES = {"be", "have", "include", "comprise", "contain", "consist"}
_SET_PHRASES = {
    ("based", "on"), ("based", "upon"), ("according", "to"), ("corresponding", "to"), ("related", "to"),
    ("depending", "on"), ("depending", "upon"), ("associated", "with"), ("compared", "to"),
    ("referring", "to"),
}  # fmt: skip
_REMARKS = {
    "note", "show", "describe", "illustrate", "mention", "discuss", "see", "explain", "understand",
    "appreciate",
}  # fmt: skip
FITTED_TO = {"configure", "adapt", "design", "arrange", "program", "intend", "operable", "able", "operative"}
USED_TO = {"use", "employ", "utilize", "utilise"}
CAUSES_TO = {"cause", "allow", "enable", "permit", "force"}


def children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def is_infinitive(verb: Token) -> bool:
    return any(child.tag_ == "TO" for child in children(verb, "aux"))


def is_passive(verb: Token) -> bool:
    if verb.tag_ not in ("VBN", "VBD"):
        return False
    if children(verb, "auxpass", "nsubjpass", "agent") or verb.dep_ == "acl":
        return True
    if children(verb, "dobj", "nsubj", "aux"):
        return False
    return is_passive(verb.head) if verb.dep_ == "conj" else verb.tag_ == "VBN"


def purposes(token: Token) -> list[Token]:
    """The verbs that follow it with "to", as in "is configured to receive"."""
    following = children(token, "xcomp", "advcl", "acl", "relcl", "ccomp")
    return [verb for verb in following if is_infinitive(verb) and 0 < verb.i - token.i <= 3]


def is_instrumental(verb: Token) -> bool:
    """As "using" is in "marked (by) using a label"."""
    is_bare = not children(verb, "aux", "nsubj") and (verb.dep_ != "pcomp" or verb.head.lower_ == "by")
    return verb.lower_ in ("using", "utilizing") and is_bare and verb.dep_ not in ("csubj", "ROOT")


def is_event(token: Token) -> bool:
    if token.pos_ != "VERB" or token.lemma_.lower() in _STATES or not token.text.replace("-", "").isalpha():
        return False
    is_adjective = token.dep_ in ("amod", "compound", "nmod") and token.i < token.head.i
    if is_adjective or (token.dep_ == "acomp" and not children(token, "prep", "agent")):
        return False
    has_negative_prefix = token.lower_.startswith("un") and not token.lower_.startswith(("under", "uni"))
    if has_negative_prefix and token.tag_ == "VBN":
        return False
    is_helper = token.lemma_ in FITTED_TO or (token.lemma_ in USED_TO and is_passive(token))
    return not ((is_helper and purposes(token)) or is_instrumental(token) or _is_aside(token))


def _is_aside(verb: Token) -> bool:
    following = verb.doc[verb.i + 1 : verb.i + 2].text.lower()
    if (verb.lower_, following) in _SET_PHRASES:
        return True
    subjects = [each.lower_ for each in children(verb, "nsubj", "nsubjpass")]
    opens_with_as = any(each.lower_ == "as" for each in children(verb, "mark"))
    is_remark = (
        verb.lemma_.lower() in _REMARKS
        and subjects in ([], ["it"])
        and verb.dep_ not in ("acl", "conj", "xcomp")
    )
    return is_remark or (opens_with_as and not subjects and verb.tag_ == "VBN")


def is_negated(verb: Token) -> bool:
    """A "not" before the first of several verbs with "or" holds for all."""
    negations = (each for each in children(verb, "neg") if each.i + 1 < len(verb.doc))
    if any(each.lower_ in ("not", "n't", "never") and each.nbor().lower_ != "only" for each in negations):
        return True
    if verb.dep_ != "conj" or children(verb, "aux", "auxpass", "nsubj", "nsubjpass"):
        return False
    is_alternative = any(each.lower_ in ("or", "nor") for each in children(verb.head, "cc"))
    return is_alternative and is_negated(verb.head)
