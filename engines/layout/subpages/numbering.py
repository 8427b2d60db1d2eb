"""Puts the subpages of a sheet in order, and decides which of their printed numbers to trust."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from domain.documents.content import ReadMethod
from engines.layout.speech import opens_turn
from engines.layout.subpages.subpage import Folio, Subpage

_NEIGHBOUR_OFFSETS = (-2, -1, 1, 2)
_MIN_LONE_CONFIDENCE = 0.95
_MAX_UNREAD_PAGES = 3


def in_page_order(subpages: Sequence[Subpage]) -> list[Subpage]:
    """Return a sheet's subpages in the order that their page numbers show.

    They are given down each column in turn, which is kept if the numbers do not tell.
    """
    if len(subpages) < 2:
        return list(subpages)
    down, tops = list(range(len(subpages))), [subpage.top for subpage in subpages]
    across = sorted(down, key=lambda n: sum(top < tops[n] - 0.2 for top in tops))
    # A number between two pages is the foot of one or the head of the other, alike for all the pages.
    options = [(order, at_foot) for at_foot in (False, True) for order in (down, across, down[::-1])]
    order, at_foot = max(options, key=lambda option: _agreement([subpages[n] for n in option[0]], option[1]))
    if len({top > 0.4 for top in tops}) > 1:
        for subpage in subpages:
            subpage.folios = [folio for folio in subpage.folios if folio.at_foot == at_foot]
    return [subpages[n] for n in order]


def _agreement(subpages: Sequence[Subpage], at_foot: bool) -> tuple[int, int, int, float]:
    """Score how well the numbers at the subpages' heads, or at their feet, count them in this order."""
    nearest = {
        n: min(folios, key=lambda folio: folio.distance)
        for n, subpage in enumerate(subpages)
        if (folios := [folio for folio in subpage.folios if folio.at_foot == at_foot])
    }
    pairs = [
        (m - n, other.number.value - one.number.value)
        for (n, one), (m, other) in combinations(nearest.items(), 2)
    ]
    # An excerpt skips pages, but never goes back.
    rising = sum(rise > 0 for _, rise in pairs) if all(rise > 0 for _, rise in pairs) else 0
    return (
        rising + sum(step == rise for step, rise in pairs),
        sum(not folio.number.rest for folio in nearest.values()),
        len(nearest),
        -round(sum(folio.distance for folio in nearest.values()), 6),
    )


def assign_numbers(subpages: Sequence[Subpage]) -> None:
    """Set the printed number of each of a document's subpages that has a trustworthy one."""
    is_transcript = any(
        opens_turn(line.text) for each in subpages if each.last_line for line in each.page.lines
    )
    chosen = [_choose_folio(subpages, n, is_transcript) for n in range(len(subpages))]
    known = [(n, folio) for n, folio in enumerate(chosen) if folio]
    for n, folio in known:
        subpages[n].printed = folio.number.text.lstrip("0")
    # A number that was not read is certain if the pages on both sides of it leave room for no other.
    for (n, one), (m, other) in pairwise(known):
        is_sequence = other.number.value - one.number.value == m - n <= _MAX_UNREAD_PAGES + 1
        between = subpages[n + 1 : m]
        if is_sequence and one.number.text.isdigit() and not any(each.is_plain for each in between):
            for step, subpage in enumerate(between, 1):
                subpage.printed = str(one.number.value + step)


def _choose_folio(subpages: Sequence[Subpage], n: int, is_transcript: bool) -> Folio | None:
    """Return a subpage's page number, if a neighbour continues it or it is too plain to be misread."""

    def offsets(steps: Sequence[int], at_foot: bool) -> set[int]:
        near = (n + step for step in steps if 0 <= n + step < len(subpages))
        return {each.number.value - m for m in near for each in subpages[m].folios if each.at_foot == at_foot}

    def is_continued(folio: Folio) -> bool:
        return folio.number.value - n in offsets(_NEIGHBOUR_OFFSETS, folio.at_foot)

    folios = [folio for folio in subpages[n].folios if not folio.number.rest or is_continued(folio)]
    folio = _own_folio(folios, subpages[n].sheet, is_transcript)
    if not folio or is_continued(folio):
        return folio
    is_contradicted = offsets((-1, -2), folio.at_foot) & offsets((1, 2), folio.at_foot)
    has_neighbours = any(0 <= n + step < len(subpages) and subpages[n + step].folios for step in (-1, 1))
    # Beside other numbered pages, a jump in what OCR read is as likely a misreading as an excerpt.
    is_typeset = subpages[n].page.method is ReadMethod.TEXT_LAYER and folio.confidence == 1
    is_legible = is_typeset or (folio.confidence > _MIN_LONE_CONFIDENCE and not has_neighbours)
    return folio if is_legible and not is_contradicted and subpages[n].last_line else None


def _own_folio(folios: Sequence[Folio], sheet: int, is_transcript: bool) -> Folio | None:
    """Return the number that is a page's own, where another may count the pages of an exhibit.

    It is the one nearest to the text. But a reporter numbers pages at the head and a party stamps them at the
    foot, however near, so in a transcript the head's is taken unless it alone counts the file's sheets.
    """

    def counts_sheets(folio: Folio) -> bool:
        return 0 <= sheet - folio.number.value <= 1  # An exhibit's cover may have no number.

    ordered = sorted(folios, key=lambda each: each.distance)
    nearest = next(iter(ordered), None)
    head = next((each for each in ordered if not each.at_foot and not each.number.rest), None)
    if is_transcript and nearest and nearest.at_foot and head:
        return head if counts_sheets(nearest) or not counts_sheets(head) else nearest
    return nearest
