"""Parses sentences, and builds the reply of each phase: entities, events (kriya) and roles (karaka)."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from engines.parsing import Replies, roles, verbs
from engines.parsing.masking import MaskedSentence, mask
from engines.parsing.verbs import children

_PREMODIFIERS = ("det", "predet", "poss", "amod", "compound", "nummod", "nmod", "quantmod")


def parse_sentences(language: Language, sentences: Sequence[str]) -> list[Replies]:
    """Parse each sentence, and return its entities, events and roles."""
    masked_sentences = [mask(sentence) for sentence in sentences]
    parses = language.pipe(_as_one_sentence(language.make_doc(masked.text)) for masked in masked_sentences)
    return [_build_replies(*each) for each in zip(sentences, masked_sentences, parses, strict=True)]


def _as_one_sentence(doc: Doc) -> Doc:
    """Mark the tokens as one sentence, so that the parser does not split them."""
    for token in doc[1:]:
        token.is_sent_start = False
    return doc


def _build_replies(sentence: str, masked: MaskedSentence, parse: Doc) -> Replies:
    """Return the entities, events and roles of one parsed sentence.

    A verb with no participants is left out.
    """

    def quote(first: Token, last: Token, *, with_numerals: bool = True) -> dict[str, Any]:
        """Return the original text of the tokens from `first` to `last`, and its offset in the sentence.

        With `with_numerals`, the text includes any reference numerals that follow `last`.
        """
        start, final = masked.starts[first.idx], last.idx + len(last) - 1
        end = masked.ends[final] if with_numerals else masked.starts[final] + 1
        return {"text": sentence[start:end], "start": start}

    kriyas, participants = [], []
    for verb in filter(verbs.is_event, parse):
        verb_roles = [
            (karaka, quote(*_full_phrase(head, verb))) for karaka, head in roles.find_participants(verb)
        ]
        if verb_roles:
            word = quote(verb, verb, with_numerals=False)
            kriyas.append(word | {"lemma": verb.lemma_, "negated": verbs.is_negated(verb)})
            participants += [
                phrase | {"karaka": karaka, "kriya": word["text"], "verb": word["start"]}
                for karaka, phrase in verb_roles
            ]
    entities = [
        quote(*_base_phrase(chunk.root))
        for chunk in parse.noun_chunks
        if chunk.root.pos_ in ("NOUN", "PROPN")
    ]
    entities += [{"text": participant["text"], "start": participant["start"]} for participant in participants]
    return {
        "entities": {"entities": entities},
        "kriya": {"kriyas": kriyas},
        "karaka": {"roles": participants},
    }


def _base_phrase(noun: Token) -> tuple[Token, Token]:
    """Return the first and last tokens of a noun's short phrase.

    It includes the modifiers before the noun, and a name or number directly after it, as in "the secret key
    R".
    """
    before = [each.left_edge for each in children(noun, *_PREMODIFIERS) if each.i < noun.i]
    names = [each for each in children(noun, "appos", "nummod") if each.i == noun.i + 1]
    return min([noun, *before], key=lambda token: token.i), (names or [noun])[0]


def _full_phrase(noun: Token, verb: Token) -> tuple[Token, Token]:
    """Return the first and last tokens of a noun's whole phrase, as in "the top of the lid and the base".

    It includes phrases with "of" and coordinated nouns, but never extends across `verb`.
    """
    first, last = _base_phrase(noun)
    for child in noun.rights:
        following = (
            children(child, "pobj") if child.lower_ == "of" else [child] if child.dep_ == "conj" else []
        )
        for other in following:
            start, end = _full_phrase(other, verb)
            between = noun.doc[last.i + 1 : start.i]
            is_joined = all(each.lower_ in (",", "and", "or", "of", "/", "and/or") for each in between)
            if is_joined and other.pos_ != "VERB" and not first.i < verb.i <= end.i:
                last = end
    return first, last
