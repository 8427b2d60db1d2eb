"""Finds the marks that identify each page: its Bates number, its legends and its printed page number.

Positions and distances are fractions of the page's width or height.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from domain.documents.content import Line, PageKind, PageMarks
from engines.layout.furniture.edges import Edges, edge_distance, is_at_foot
from engines.layout.geometry import centre_x
from engines.layout.stamps import Bates, PageNumber, find_bates, find_legend, find_page_number

_NEARBY_PAGE_OFFSETS = (-3, -2, -1, 1, 2, 3)

_MAX_STAMP_X_OFFSET = 0.1
_MIN_CORNER_X = 0.6
_MIN_LONE_STAMP_DIGITS = 6
_MIN_LONE_STAMP_CONFIDENCE = 0.9
_MAX_PAGE_NUMBER_EDGE_DISTANCE = 0.14
# A column number's distance from the middle of the page.
_MIN_COLUMN_NUMBER_OFFSET = 0.1
_MAX_COLUMN_NUMBER_OFFSET = 0.28


class _Stamp(NamedTuple):
    """A possible Bates number, and the line that it is in."""

    bates: Bates
    line: Line


class _PageSequence(NamedTuple):
    """A key that all the printed page numbers of one sequence share, such as i, ii, iii at the foot."""

    offset: int
    """The printed number minus the page's number in the file."""
    roman: bool
    at_foot: bool


def find_page_marks(edges: Sequence[Edges]) -> tuple[PageMarks, ...]:
    """Return each page's printed page number, Bates number and legends.

    A patent's drawing sheets get no printed page number.
    """
    lines = {page_edges.page.number: list(page_edges.marginal_lines()) for page_edges in edges}
    watermarks = {page_edges.page.number: page_edges.page.watermarks for page_edges in edges}
    legends = {number: _find_legends(found, watermarks[number]) for number, found in lines.items()}
    bates = _find_bates_numbers(lines, legends)
    drawing_sheets = {
        page_edges.page.number for page_edges in edges if page_edges.page.kind is PageKind.DRAWING
    }
    printed = _find_printed_numbers(
        {number: found for number, found in lines.items() if number not in drawing_sheets}
    )
    return tuple(PageMarks(n, printed.get(n), bates.get(n), legends[n]) for n in lines)


def _find_legends(lines: Sequence[Line], watermarks: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct legends among a page's lines, from top to bottom, and then among its watermarks."""
    texts = (line.text for line in sorted(lines, key=lambda line: line.box.y0))
    return tuple(dict.fromkeys(filter(None, map(find_legend, (*texts, *watermarks)))))


def _find_bates_numbers(lines: dict[int, list[Line]], legends: dict[int, tuple[str, ...]]) -> dict[int, str]:
    """Return the Bates number of each page that has a trustworthy one, by page number.

    A number is trusted if it fits a series with nearby pages. A number with no others nearby must be
    unmistakable, and be on a page that has a legend or is the only page.
    """
    stamps = {
        number: [_Stamp(bates, line) for line in found if (bates := find_bates(line.text))]
        for number, found in lines.items()
    }
    page_counts = Counter(key for found in stamps.values() for key in {stamp.bates[1:] for stamp in found})
    numbers = {}
    for number, found in stamps.items():
        nearby = [(step, stamp) for step in _NEARBY_PAGE_OFFSETS for stamp in stamps.get(number + step, ())]
        may_stand_alone = len(lines) == 1 or bool(legends[number])
        confirmed = [stamp for stamp in found if _is_in_sequence(stamp, nearby)] or [
            stamp
            for stamp in found
            # A number that stands on several pages names the document or a product, not a page.
            if page_counts[stamp.bates[1:]] == 1
            and (_is_in_excerpt(stamp, nearby) if nearby else may_stand_alone and _is_unmistakable(stamp))
        ]
        if confirmed:
            # A page that was produced twice has two stamps. The later one is nearer to the corner.
            numbers[number] = max(
                confirmed, key=lambda stamp: stamp.line.box.y1 + stamp.line.box.x1
            ).bates.text
    return numbers


def _increases_per_page(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> list[float]:
    """Return how much the Bates number rises per page, between this stamp and each nearby one of its series.

    A series has one prefix, one number of digits and one position on the page. `nearby` pairs each stamp with
    its distance in pages, which is negative for earlier pages.
    """
    bates, box = stamp.bates, stamp.line.box
    return [
        (int(other.digits) - int(bates.digits)) / step
        for step, (other, line) in nearby
        if other.prefix == bates.prefix
        and len(other.digits) == len(bates.digits)
        and is_at_foot(line) == is_at_foot(stamp.line)
        and min(abs(line.box.x0 - box.x0), abs(line.box.x1 - box.x1)) < _MAX_STAMP_X_OFFSET
    ]


def _is_in_sequence(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> bool:
    """Return whether a nearby stamp continues this one's series at one number per page."""
    return 1 in _increases_per_page(stamp, nearby)


def _is_in_excerpt(stamp: _Stamp, nearby: Sequence[tuple[int, _Stamp]]) -> bool:
    """Return whether a Bates stamp fits a rising series that may skip numbers, as an excerpt's pages do.

    A misread number also looks like a skip, so only stamps that were read with full confidence qualify.
    """
    return (
        _has_standard_form(stamp)
        and stamp.line.confidence == 1
        and min(_increases_per_page(stamp, nearby), default=0) >= 1
    )


def _is_unmistakable(stamp: _Stamp) -> bool:
    """Return whether a stamp can be trusted as a Bates number without others on nearby pages.

    It must be long, legible, in the standard form and at the bottom right.
    """
    bates, line = stamp
    is_in_corner = is_at_foot(line) and line.box.x1 > _MIN_CORNER_X
    return (
        is_in_corner
        and _has_standard_form(stamp)
        and len(bates.digits) >= _MIN_LONE_STAMP_DIGITS
        and line.confidence > _MIN_LONE_STAMP_CONFIDENCE
    )


def _has_standard_form(stamp: _Stamp) -> bool:
    """Return whether the stamp has a prefix and leading zeros, and shares its line with at most a legend."""
    rest = stamp.line.text.replace(stamp.bates.text, "").strip(" -–—|")
    return bool(stamp.bates.prefix) and stamp.bates.is_padded and (not rest or bool(find_legend(rest)))


def _find_printed_numbers(lines: dict[int, list[Line]]) -> dict[int, str]:
    """Return the page number that is printed on each page, by the page's number in the file.

    A number is accepted if a nearby page continues its sequence. One in an unambiguous form, such as "Page 3
    of 9", is also accepted alone, unless the pages before and after it agree on another sequence.
    """
    candidates = {number: _page_number_candidates(number, found) for number, found in lines.items()}
    lengths = Counter(sequence for found in candidates.values() for sequence in found)
    printed = {}
    for number, found in candidates.items():
        before, after = (
            {c for step in steps for c in candidates.get(number + step, ())} for steps in ((-1, -2), (1, 2))
        )
        confirmed = [
            sequence
            for sequence, page_number in found.items()
            if (
                sequence in before | after
                and (lengths[sequence] > 2 or not page_number.rest or page_number.is_certain)
            )
            or (page_number.is_certain and not before & after)
        ]
        if confirmed:
            printed[number] = found[
                max(confirmed, key=lambda sequence: (lengths[sequence], sequence.at_foot))
            ].text
    return printed


def _page_number_candidates(page: int, lines: Sequence[Line]) -> dict[_PageSequence, PageNumber]:
    """Return the possible page numbers among a page's lines, by the sequence that each would belong to."""
    found = {}
    for line in lines:
        bates = find_bates(line.text)
        page_number = find_page_number(line.text.replace(bates.text, "").strip() if bates else line.text)
        if (
            page_number
            and edge_distance(line) < _MAX_PAGE_NUMBER_EDGE_DISTANCE
            and not _is_column_number(line, page_number)
        ):
            found[
                _PageSequence(page_number.value - page, not page_number.text.isdigit(), is_at_foot(line))
            ] = page_number
    return found


def _is_column_number(line: Line, page_number: PageNumber) -> bool:
    """Return whether a bare number stands where a patent prints a column number."""
    return (
        not page_number.rest
        and not page_number.is_certain
        and not is_at_foot(line)
        and _MIN_COLUMN_NUMBER_OFFSET < abs(centre_x(line.box) - 0.5) < _MAX_COLUMN_NUMBER_OFFSET
    )
