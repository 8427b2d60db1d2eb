"""Look-ups among spans of text, and among numbers that may be repeated."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar


class _Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Key = TypeVar("Key")
Value = TypeVar("Value")
Spanning = TypeVar("Spanning", bound=_Spanning)


def overlapping_spans(spans: Sequence[Spanning], start: int, end: int) -> Sequence[Spanning]:
    """Return the spans that overlap `start` to `end`. `spans` must be in order and must not overlap."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.start)]


def unambiguous(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, Value]:
    """Return the pairs as a dictionary, leaving out every key that occurs more than once."""
    listed = list(pairs)
    counts = Counter(key for key, _ in listed)
    return {key: value for key, value in listed if counts[key] == 1}
