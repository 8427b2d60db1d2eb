"""Turns a parse into the replies of the three phases, with each phrase's place in the sentence."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from engines.parsing import Replies, roles, verbs
from engines.parsing.masking import Masked, masked
from engines.parsing.verbs import children

_BEFORE_NOUN = ("det", "predet", "poss", "amod", "compound", "nummod", "nmod", "quantmod")


def read(language: Language, sentences: Sequence[str]) -> list[Replies]:
    views = [masked(sentence) for sentence in sentences]
    parses = language.pipe(_as_one_sentence(language.make_doc(view.text)) for view in views)
    return [_replies(*each) for each in zip(sentences, views, parses, strict=True)]


def _as_one_sentence(doc: Doc) -> Doc:
    for token in doc[1:]:
        token.is_sent_start = False
    return doc


def _replies(sentence: str, view: Masked, parse: Doc) -> Replies:
    def said(first: Token, last: Token, *, with_numerals: bool = True) -> dict[str, Any]:
        start, final = view.starts[first.idx], last.idx + len(last) - 1
        end = view.ends[final] if with_numerals else view.starts[final] + 1
        return {"text": sentence[start:end], "start": start}

    kriyas, parts = [], []
    for verb in filter(verbs.is_event, parse):
        own = [(karaka, said(*_phrase(head, verb))) for karaka, head in roles.parts_of(verb)]
        if own:
            word = said(verb, verb, with_numerals=False)
            kriyas.append(word | {"lemma": verb.lemma_, "negated": verbs.is_negated(verb)})
            parts += [
                phrase | {"karaka": karaka, "kriya": word["text"], "verb": word["start"]}
                for karaka, phrase in own
            ]
    things = [said(*_bare(chunk.root)) for chunk in parse.noun_chunks if chunk.root.pos_ in ("NOUN", "PROPN")]
    things += [{"text": part["text"], "start": part["start"]} for part in parts]
    return {"entities": {"entities": things}, "kriya": {"kriyas": kriyas}, "karaka": {"roles": parts}}


def _bare(noun: Token) -> tuple[Token, Token]:
    """A noun with what leads up to it, and a name that follows, as in "the key R"."""
    before = [each.left_edge for each in children(noun, *_BEFORE_NOUN) if each.i < noun.i]
    names = [each for each in children(noun, "appos", "nummod") if each.i == noun.i + 1]
    return min([noun, *before], key=lambda token: token.i), (names or [noun])[0]


def _phrase(noun: Token, verb: Token) -> tuple[Token, Token]:
    """With its of-phrases and the nouns that are joined to it, but never across the verb."""
    first, last = _bare(noun)
    for child in noun.rights:
        following = (
            children(child, "pobj") if child.lower_ == "of" else [child] if child.dep_ == "conj" else []
        )
        for other in following:
            start, end = _phrase(other, verb)
            between = noun.doc[last.i + 1 : start.i]
            is_joined = all(each.lower_ in (",", "and", "or", "of", "/", "and/or") for each in between)
            if is_joined and other.pos_ != "VERB" and not first.i < verb.i <= end.i:
                last = end
    return first, last
