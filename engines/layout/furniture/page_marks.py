"""What identifies each page: its Bates number, its legends and its printed number."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from domain.content import Line, PageKind, PageMarks
from engines.layout.furniture.edges import Edges, depth, is_at_foot
from engines.layout.geometry import centre
from engines.layout.stamps import Bates, Folio, find_bates, find_folio, find_legend

_NEARBY = (-3, -2, -1, 1, 2, 3)


class _Stamp(NamedTuple):
    bates: Bates
    line: Line


class _Count(NamedTuple):
    """One numbering of pages: equal for all the numbers that belong to it."""

    offset: int
    roman: bool
    at_foot: bool


def find_marks(edges: Sequence[Edges]) -> tuple[PageMarks, ...]:
    lines = {edge.page.number: list(edge.outlying()) for edge in edges}
    legends = {number: _legends(found) for number, found in lines.items()}
    bates = _bates_numbers(lines, legends)
    sheets = {edge.page.number for edge in edges if edge.page.kind is PageKind.DRAWING}
    printed = _printed_numbers({number: found for number, found in lines.items() if number not in sheets})
    return tuple(PageMarks(n, printed.get(n), bates.get(n), legends[n]) for n in lines)


def _legends(lines: Sequence[Line]) -> tuple[str, ...]:
    ordered = sorted(lines, key=lambda line: line.box.y0)
    return tuple(dict.fromkeys(legend for line in ordered if (legend := find_legend(line.text))))


def _bates_numbers(lines: dict[int, list[Line]], legends: dict[int, tuple[str, ...]]) -> dict[int, str]:
    stamps = {
        number: [_Stamp(bates, line) for line in found if (bates := find_bates(line.text))]
        for number, found in lines.items()
    }
    seen = Counter(key for found in stamps.values() for key in {stamp.bates[1:] for stamp in found})
    numbers = {}
    for number, found in stamps.items():
        nearby = [(step, stamp) for step in _NEARBY for stamp in stamps.get(number + step, ())]
        may_stand_alone = len(lines) == 1 or bool(legends[number])
        sure = [stamp for stamp in found if _is_in_sequence(stamp, nearby)] or [
            stamp
            for stamp in found
            # A number that stands on several pages names the document or a product, not a page.
            if seen[stamp.bates[1:]] == 1
            and (_is_in_excerpt(stamp, nearby) if nearby else may_stand_alone and _is_unmistakable(stamp))
        ]
        if sure:
            # Of two productions' stamps, the later is put nearer to the corner.
            numbers[number] = max(sure, key=lambda stamp: stamp.line.box.y1 + stamp.line.box.x1).bates.text
    return numbers


def _rises(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> list[float]:
    """By how much the number grows with each page, towards each stamp of its series."""
    bates, box = stamp.bates, stamp.line.box
    return [
        (int(other.digits) - int(bates.digits)) / step
        for step, (other, line) in nearby
        if other.prefix == bates.prefix
        and len(other.digits) == len(bates.digits)
        and is_at_foot(line) == is_at_foot(stamp.line)
        and min(abs(line.box.x0 - box.x0), abs(line.box.x1 - box.x1)) < 0.1
    ]


def _is_in_sequence(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> bool:
    return 1 in _rises(stamp, nearby)


def _is_in_excerpt(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> bool:
    """An excerpt skips numbers. So does a misreading, which only typeset stamps are safe from."""
    return _is_bare(stamp) and stamp.line.confidence == 1 and min(_rises(stamp, nearby), default=0) >= 1


def _is_unmistakable(stamp: _Stamp) -> bool:
    bates, line = stamp
    has_corner = is_at_foot(line) and line.box.x1 > 0.6
    return has_corner and _is_bare(stamp) and len(bates.digits) >= 6 and line.confidence > 0.9


def _is_bare(stamp: _Stamp) -> bool:
    """Whether it has a prefix and leading zeros, and shares its line with a legend at most."""
    rest = stamp.line.text.replace(stamp.bates.text, "").strip(" -–—|")
    return bool(stamp.bates.prefix) and stamp.bates.is_padded and (not rest or bool(find_legend(rest)))


def _printed_numbers(lines: dict[int, list[Line]]) -> dict[int, str]:
    folios = {number: _folios(number, found) for number, found in lines.items()}
    lengths = Counter(count for found in folios.values() for count in found)
    printed = {}
    for number, found in folios.items():
        before, after = (
            {c for step in steps for c in folios.get(number + step, ())} for steps in ((-1, -2), (1, 2))
        )
        sure = [
            count
            for count, folio in found.items()
            if (count in before | after and (lengths[count] > 2 or not folio.rest or folio.certain))
            or (folio.certain and not before & after)
        ]
        if sure:
            printed[number] = found[max(sure, key=lambda count: (lengths[count], count.at_foot))].text
    return printed


def _folios(page: int, lines: Sequence[Line]) -> dict[_Count, Folio]:
    found = {}
    for line in lines:
        bates = find_bates(line.text)
        folio = find_folio(line.text.replace(bates.text, "").strip() if bates else line.text)
        if folio and depth(line) < 0.14 and not _heads_column(line, folio):
            found[_Count(folio.value - page, not folio.text.isdigit(), is_at_foot(line))] = folio
    return found


def _heads_column(line: Line, folio: Folio) -> bool:
    return (
        not folio.rest
        and not folio.certain
        and not is_at_foot(line)
        and 0.1 < abs(centre(line.box) - 0.5) < 0.28
    )
