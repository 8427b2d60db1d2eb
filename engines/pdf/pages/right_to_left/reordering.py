"""Converts one printed line from visual to logical order, by the Unicode bidirectional algorithm.

The algorithm maps logical order to visual order. Applied to visual order, it undoes that for all but a few
lines, which look the same in two logical orders.
"""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

from domain.text.direction import MIRRORED, RIGHT_TO_LEFT
from engines.ocr.tokens import Row, Token, bounding_box

# A character of each bidirectional class. A line is reordered as a string with one of these for each token.
_STAND_INS = {"L": "a", "R": "א", "AL": "ا", "EN": "1", "AN": "١", "ES": "+", "ET": "%", "CS": ","}
_NEUTRAL = "!"
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# A sign to the left of a number belongs to it, though the algorithm would move it to the other end.
_SIGNED_NUMBER = re.compile(r"(?<![^ !])\+(?=[1١])")
# A bracketed aside belongs with the word that it follows, if both run against the line.
_ASIDES = {
    True: re.compile(r"(a[1+%, ]*)\(([a1+%,! ]+)\)"),
    False: re.compile(r"\(([אا1١+%,! ]*?[אا][אا1١+%,! ]*)\)(?= ?[אا])"),
}
_MAX_PAIRED_TOKENS = 500


def reorder_line(line: Row, is_right_to_left: bool) -> Row:
    """Return the words of a line in logical order, given its tokens from left to right."""
    slots: list[Token | None] = []  # None is a space.
    for token in line:
        slots += [None, token] if slots and token.lead else [token]
    words: Row = []
    is_spaced = True
    for n, level in _find_order(_as_stand_ins(slots, is_right_to_left), is_right_to_left):
        piece = slots[n]
        if piece is None:
            is_spaced = True
            continue
        text = MIRRORED.get(piece.text, piece.text) if level % 2 else piece.text
        piece = replace(piece, text=text, lead=" " if is_spaced else "")
        if not is_spaced and _can_join(words[-1], piece):
            piece = _join(words.pop(), piece)
        words.append(piece)
        is_spaced = False
    return words


def _as_stand_ins(slots: list[Token | None], is_right_to_left: bool) -> str:
    text = "".join(_stand_in(token) if token else " " for token in slots)
    if len(text) <= _MAX_PAIRED_TOKENS:
        # The library does not pair brackets.
        text = _ASIDES[is_right_to_left].sub(r"\1a\2a" if is_right_to_left else r"א\1א", text)
    text = _SIGNED_NUMBER.sub(
        lambda sign: text[sign.end()], text.replace("(", _NEUTRAL).replace(")", _NEUTRAL)
    )
    return text


def _stand_in(token: Token) -> str:
    """Return a character that the algorithm treats as it would the token."""
    if token.text in _BRACKETS or token.text in _BRACKETS.values():
        return "(" if token.text in _BRACKETS else ")"
    # A placeholder, such as that of a redaction, could stand for words of either direction.
    if not token.text or token.text[0] == "[":
        return _NEUTRAL
    classes = [unicodedata.bidirectional(character) for character in token.text]
    strong = next((it for it in classes if it in ("L", "R", "AL")), None)
    return _STAND_INS.get(strong or next((it for it in classes if it in ("EN", "AN")), classes[0]), _NEUTRAL)


def _find_order(text: str, is_right_to_left: bool) -> list[tuple[int, int]]:
    """Return the index and the embedding level of each character, in the other order."""
    from bidi import algorithm  # type: ignore[import-untyped,unused-ignore]

    # A number takes its class from the letter before it, so one at the left end needs a letter there too.
    first = RIGHT_TO_LEFT.search(text)
    prefix = first[0] if first and is_right_to_left else ""
    storage = algorithm.get_empty_storage()
    storage.update(base_level=int(is_right_to_left), base_dir="R" if is_right_to_left else "L")
    # These are the steps of `get_display`, which does not say where each character went.
    algorithm.get_embedding_levels(prefix + text, storage)
    for n, character in enumerate(storage["chars"], start=-len(prefix)):
        character["index"] = n
    for step in (
        algorithm.explicit_embed_and_overrides,
        algorithm.resolve_weak_types,
        algorithm.resolve_neutral_types,
        algorithm.resolve_implicit_levels,
        algorithm.reorder_resolved_levels,
    ):
        step(storage, False)
    return [(it["index"], it["level"]) for it in storage["chars"] if it["index"] >= 0]


def _can_join(before: Token, after: Token) -> bool:
    return all(token.text and not token.is_formula for token in (before, after))


def _join(before: Token, after: Token) -> Token:
    return replace(
        max(before, after, key=lambda token: len(token.text)),
        text=before.text + after.text,
        box=bounding_box((before.box, after.box)),
        confidence=min(before.confidence, after.confidence),
        lead=before.lead,
    )


def split_into_lines(row: Row) -> list[Row]:
    """Split tokens where they go on to another printed line, as in a table's cell."""
    lines = [row[:1]]
    for before, token in pairwise(row):
        overlap = min(before.box[3], token.box[3]) - max(before.box[1], token.box[1])
        height = min(before.box[3] - before.box[1], token.box[3] - token.box[1])
        if overlap < 0.3 * height or token.box[2] < before.box[0]:
            lines.append([])
        lines[-1].append(token)
    return lines
