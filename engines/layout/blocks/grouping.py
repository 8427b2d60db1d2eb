"""Groups lines into blocks, by deciding where each block ends and the next begins."""

import re
from collections import Counter
from collections.abc import Sequence

from domain.documents.content import EMPTY_BOX, TICKED_BOX, BlockKind, LineRole
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.claims import ends_clause, introduces_claims, starts_claim, starts_claims
from engines.layout.blocks.footnotes import split_footnotes
from engines.layout.blocks.headings import is_larger, is_section_title, mark_headings
from engines.layout.blocks.hyphens import SOFT_HYPHEN, space_between
from engines.layout.blocks.joining import DraftBlock
from engines.layout.blocks.paragraph_numbers import assign_paragraph_numbers, find_paragraph_numbers
from engines.layout.blocks.tables import continues_table, finish_table
from engines.layout.blocks.testimony import ends_turn, mark_turns

_SENTENCE_END = re.compile(r"[.:;!?。：；！？؛؟][\"'”’)]*[⁰¹²³⁴-⁹]{0,3}$|(; |^)(and|or)$")
_ITEM_START = re.compile(r"\[\d{1,5}\]|\(?(\d{1,3}|[a-z]|[ivx]{2,4})[.)] |[-–] ")
_CERTAIN_START = re.compile(r"[•▪◦●■]|(\d{1,2}\.){2,4} [A-Z]|【[^】\d]{1,20}\d*】")
_INID_CODE = re.compile(r"[(\[（] ?[1-8]\d ?[)\]）] ?[^\sa-z\d,.;]")
_CONTENTS_ENTRY = re.compile(r"\.{5} ?\d+$")
_LONE_PARAGRAPH_NUMBER = re.compile(r"[\[【]\d{3,5}[\]】]")
_CHECK_BOX = re.compile(rf"(?:\(?(?:\d{{1,2}}[a-z]?|[a-z])[.)]\s?)?[{EMPTY_BOX}{TICKED_BOX}]")
_KIND_BY_ROLE = {
    LineRole.PROSE: BlockKind.PARAGRAPH,
    LineRole.TABLE_ROW: BlockKind.TABLE,
    LineRole.FORMULA: BlockKind.FORMULA,
}

# A line with no more spare width than this fills its column.
_MAX_FULL_LINE_SPARE_CHARS = 2


def group_into_blocks(lines: Sequence[BodyLine], after_gaps: set[int]) -> list[DraftBlock]:
    """Group the lines into blocks, and mark the headings and paragraph numbers.

    Footnotes follow the block that their page's text ends in. `after_gaps` are the pages before which
    some text is missing. No block continues across such a gap.
    """
    body_size = _body_size(lines)
    lines, notes = split_footnotes(lines, body_size)
    mark_turns(lines)
    numbers = find_paragraph_numbers(lines)
    drafts: list[DraftBlock] = []
    in_claims = False
    for n, line in enumerate(lines):
        kind = _KIND_BY_ROLE[line.role]
        if n in numbers.starts or line.on_front_page:
            in_claims = False
        if (
            not n
            or kind is not drafts[-1].kind
            or n in numbers.starts
            or (after_gaps and not after_gaps.isdisjoint(range(lines[n - 1].page + 1, line.page + 1)))
            or _ends_block(drafts[-1], line, in_claims)
        ):
            drafts.append(DraftBlock(kind))
            in_claims = in_claims or starts_claims(line.text)
        drafts[-1].lines.append(line)
    mark_headings(drafts, body_size)
    assign_paragraph_numbers(drafts, numbers)
    for draft in drafts:
        if draft.kind is BlockKind.TABLE:
            draft.lines, draft.shape = finish_table(draft.lines)
    return sorted(drafts + notes, key=lambda draft: (draft.lines[0].page, draft.lines[0].position))


def _body_size(lines: Sequence[BodyLine]) -> float | None:
    """Return the type size that most of the text is set in, or None if no size is known."""
    lengths: Counter[float] = Counter()
    for line in lines:
        if line.size:
            lengths[round(line.size, 1)] += len(line.text)
    return max(lengths, key=lengths.__getitem__, default=None)


def _ends_block(draft: DraftBlock, line: BodyLine, in_claims: bool) -> bool:
    """Return whether `line` starts a new block after `draft`, which is a block of the same kind."""
    before = draft.lines[-1]
    match draft.kind:
        case BlockKind.FORMULA:
            return True
        case BlockKind.TABLE:
            return not continues_table(draft.lines, line)
    if line.opens_turn or _CHECK_BOX.match(line.text):
        return True
    if draft.lines[0].opens_turn and line.is_numbered:
        return ends_turn(before, line)
    if len(draft.lines) == 1 and _LONE_PARAGRAPH_NUMBER.fullmatch(before.text):
        # A Japanese publication sets each number on a line of its own.
        return False
    if before.text.endswith((SOFT_HYPHEN, "-")) and line.text[0].islower():
        return False
    if line.text in ("and", "or") and not line.has_gap_above:
        return False
    after_first_line = len(draft.lines) == 1
    return _wording_starts_block(before, line, in_claims) or _layout_starts_block(
        before, line, after_first_line
    )


def _ends_sentence(line: BodyLine) -> bool:
    return bool(_SENTENCE_END.search(line.text, len(line.text) - 6))


def _wording_starts_block(before: BodyLine, line: BodyLine, in_claims: bool) -> bool:
    """Return whether the wording shows that a block starts at `line`."""
    if _CERTAIN_START.match(line.text) or _CONTENTS_ENTRY.search(before.text):
        return True
    if before.on_front_page != line.on_front_page or (line.on_front_page and _INID_CODE.match(line.text)):
        return not line.text[0].islower()
    ended = _ends_sentence(before)
    if is_section_title(before.text) and not line.text[0].islower():
        return True
    if is_section_title(line.text) and (ended or not line.text.isascii()):
        return True
    if in_claims and ((ended and starts_claim(line.text)) or ends_clause(before.text)):
        return True
    return ended and line.text[0].isupper() and introduces_claims(line.text)


def _layout_starts_block(before: BodyLine, line: BodyLine, after_first_line: bool) -> bool:
    """Return whether the layout shows that a block starts at `line`.

    `after_first_line` says that `before` is the first line of its block.
    """
    changes_size = is_larger(before, line.size) or is_larger(line, before.size)
    if line.has_gap_above or (changes_size and not line.text[0].islower()):
        return True
    ended = _ends_sentence(before)
    # A full line that ends in an abbreviation may run on under a hanging indent.
    continues = (
        after_first_line
        and before.spare_chars < _MAX_FULL_LINE_SPARE_CHARS
        and before.text.endswith(".")
        and re.match(r"[a-z]|\d+[ ,]", line.text)
    )
    if (
        ended
        and not continues
        and (
            line.is_indented
            or (line.is_outdented and (line.next_is_indented or _ITEM_START.match(line.text)))
        )
    ):
        return True
    if not ended and line.text[0].islower():
        return False
    if before.is_sparse and line.is_sparse:
        return True
    if before.text.isupper() and line.text.isupper() and not ended and not line.starts_column:
        return False
    if after_first_line and before.bold and not line.bold and before.spare_chars > _MAX_FULL_LINE_SPARE_CHARS:
        return True
    # A line that had room for the next word was ended on purpose. In mid-sentence, ask for more room.
    if space_between(before.text, line.text) == "":
        return before.spare_chars > (2 if ended else 4)
    return before.spare_chars > min(len(line.text.split()[0]), 20) + (2 if ended else 8)
