"""Whether words can be seen in their colours, and the marks and notices for those that cannot."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from domain.documents.content import REDACTION_MARK
from domain.documents.notices import Notice, NoticeKind

Colour = tuple[int, int, int]
"""Red, green and blue, each from 0 to 255."""

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)
MAX_UNREADABLE_POINTS = 2
BAR = "██"
"""What a reader writes in place of blacked-out words. `mark_redactions` turns it into the mark."""

# Word's palest grey, F2F2F2, can be made out on white, and watermarks use it.
_MAX_INVISIBLE_DIFFERENCE = 12
_MAX_BLACK_LEVEL = 48
_MIN_BLANK_BAR_CHARS = 3
_BARS = re.compile(r"█++(?:[^\S\n\t]++█++)*")
# Next to these, full blocks are a gauge or a progress bar.
_GAUGE_PARTS = frozenset("|▀▁▂▃▄▅▆▇▉▊▋▌▍▎▏▐░▒▓")
_WORD = re.compile(r"\w\S*")


class Sight(Enum):
    SEEN = auto()
    HIDDEN = auto()
    BLACKED_OUT = auto()


def sight_of(ink: Colour | None, backdrop: Colour | None) -> Sight:
    """Return how words in one colour look on another. An unknown colour is None, and hides nothing."""
    if ink is None or backdrop is None:
        return Sight.SEEN
    if is_black(ink) and is_black(backdrop):
        return Sight.BLACKED_OUT
    difference = max(abs(one - other) for one, other in zip(ink, backdrop, strict=True))
    return Sight.HIDDEN if difference <= _MAX_INVISIBLE_DIFFERENCE else Sight.SEEN


def is_black(colour: Colour | None) -> bool:
    return colour is not None and max(colour) <= _MAX_BLACK_LEVEL


def is_blank_bar(text: str) -> bool:
    """Tell whether text on a black highlight is a row of spaces, which stands for words that were removed."""
    return len(text) >= _MIN_BLANK_BAR_CHARS and text.isspace()


def black_out(text: str) -> str:
    """Return a black bar in place of a text's words, with the spaces at its ends kept."""
    return text.replace(text.strip(), BAR, 1)


def count_words(text: str) -> int:
    return sum(1 for _ in _WORD.finditer(text))


def mark_redactions(text: str) -> str:
    """Replace each black bar, which is a row of █, with the mark of a redaction."""

    def mark(bars: re.Match[str]) -> str:
        beside = {text[bars.start() - 1 : bars.start()], text[bars.end() : bars.end() + 1]}
        return REDACTION_MARK if len(bars[0]) > 1 and _GAUGE_PARTS.isdisjoint(beside) else bars[0]

    return _BARS.sub(mark, text) if "█" in text else text


def visibility_notices(hidden_words: int, text: str) -> Iterator[Notice]:
    """Yield one notice for a file's hidden words, and one for the redactions in its text, if it has any."""
    if hidden_words:
        words = "1 hidden word is" if hidden_words == 1 else f"{hidden_words:,} hidden words are"
        yield Notice(NoticeKind.HIDDEN_TEXT, f"{words} left out of the text.")
    if count := text.count(REDACTION_MARK):
        places = "1 redaction is" if count == 1 else f"{count:,} redactions are"
        yield Notice(NoticeKind.REDACTION, f"{places} marked {REDACTION_MARK} in the text.")
