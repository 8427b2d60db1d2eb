"""Finds a patent's claims, as the run of consecutively numbered paragraphs that looks most like claims."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from domain.patents.claims.checks import missing_claim_numbers, read_printed_count
from domain.patents.claims.claim import ClaimStatus, FoundClaim
from domain.patents.claims.dependencies import read_dependencies
from domain.patents.claims.recovery import recover_claims
from domain.patents.claims.starts import CLAIM_OPENING, ClaimStart, find_claim_starts
from domain.text.spans import Span

CERTIFICATE = re.compile(
    r"(?:UNITED STATES PATENT (?:AND TRADEMARK )?OFFICE\s+)?CERTIFICATE\s?OF\s?CORRECTION"
    r"|(?m:^)Certificate of Correction(?m:$)"
)
# Other papers that are bound after a patent, and quote or amend its claims.
_LATER_PAPER = re.compile(
    r"(?m)(?:REEXAMINATION|(?:INTER PARTES|POST[- ]GRANT) REVIEW)\s+CERTIFICATE"
    r"|^(?i:disclaimer)\W+(?:Re\w*\W+)?\d{1,3}[,.]\d{3}|^It is hereby certified that"
    r"|^(?i:amended claims\W+(?:received by the International|in accordance with Rule))"
)
_CLAIM = r"c[l1i]a[il1]\w{1,2}?"
_FORMULA = (
    rf"what (?:is|are|i|we|[l1]) ?{_CLAIM}[^\n:]{{0,120}}?|\b(?:[il1]|we),? (?:\w+,? )?claim[^\n:]{{0,120}}?"
    rf"|it is claimed|(?:invention|design) {_CLAIM}ed is|by letters patent[^\n:]{{0,50}}?"
    r"|(?:property|privilege) (?:is|are) claimed[^\n:]{0,40}?"
)
_HEADING = (
    r"^\W{0,2}(?:listing of |amendments to |the |patent )*claims?(?: \(\d+\))?"
    r"|^(?:patent)?ansprüche|^revendications|^权 ?利 ?要 ?求 ?书?|請求の範囲"
)
# A line number or a speck may come between the introduction and the first claim.
_INTRODUCTION = re.compile(
    rf"(?im)(?:{_FORMULA}|{_HEADING})[\s:：.\]】—-]*(?:NUM  1\.\s+PAR  |(?<=\s)\S{{1,3}}\s+)?\Z"
)
_INTRODUCTION_WITH_COLON = re.compile(
    rf"(?im:{_FORMULA}|^claim(?=[.:]\n))(?:[:—]|-(?=\s)|\.?(?=\n))[\s:—-]*(?:\d{{1,3}}\s+)?"
)
_HEADING_ALONE = re.compile(rf"(?im)(?:{_HEADING})\W*$")
_WITHIN_SENTENCE = r"(?:[^.]|(?:(?<=\b[A-Z])|(?<=\b(?:Mr|Dr|St|No|cv))|(?<=\b(?:Mrs|var)))\.(?!\n|\Z))"
_DESIGN_OR_PLANT_CLAIM = re.compile(
    rf"(?P<design>The orna\w+ design (?:for|of) {_WITHIN_SENTENCE}{{3,400}}\.)"
    rf"|(?i:claim(?:ed is)?)\W+(?P<plant>(?:A|The) new and distinct{_WITHIN_SENTENCE}{{3,1000}}\.)"
)
# A claim is one sentence, so the last claim ends at its first full stop that ends a paragraph.
_SENTENCE_END = re.compile(r"[.。](?=\s*\Z|\n\n(?![a-z]|\(?[a-z]{1,4}[.)] |\[formula)|\nNUM )")
# The line number or speck that is left after a claim's full stop.
_STRAY_AT_END = re.compile(r"(?<=[a-z)]\.)(?:\s+[^\sa-zA-Z.]{1,3}){1,2}\Z")
_CLOSING = re.compile(
    r"\bIn (?:testimony|witness) wh|\bSigned (?:at|by me|this)\b"
    r"|\bTh\w+ (?:\w+ )?specification [^.]{0,30}signed|^\W{0,2}(?:Wit\w{1,3}sses|References Cited)\b"
    r"|^(?:Patentansprüche|Revendications)$|(?<=[a-z]\. )(?:\d+ )?[A-Z]{3,}(?: [A-Z][A-Z.]+){1,3}\.$",
    re.MULTILINE,
)
# Text that is no part of a claim, and may follow the last claim or come between two.
_AFTER_CLAIMS = re.compile(
    r"(?m)^(?:[* ]{5,}$|(?<![a-z:,;]\n\n)(?<![a-z:,;]\n)[A-Z][A-Z .]{12,}$"
    rf"|INTERNATIONAL SEARCH|Description$|NUM  \d)|{_CLOSING.pattern}"
)
# Nothing but claims comes between the first claim and one of these: a closing formula, stars or a signature.
_CLOSED = re.compile(rf"(?m){_CLOSING.pattern}|[* ]{{5,}}$|[A-Z]{{2,}}(?: [A-Z][A-Z.]+){{1,3}}\.$")
_CLAIM_WORDS = re.compile(r"compris|consist|combination|substantially as")
_MAX_CLAIM_LENGTH = 15_000
_MAX_LOST_CLAIM_LENGTH = 5000
_SAME_OPENING_LENGTH = 8
_MAX_CANDIDATE_RUNS = 200
# How many of the following numbers are considered for the next claim, and how many claims it may skip.
_LOOKAHEAD_STARTS = 200
_MAX_NUMBER_JUMP = 30
# The highest number that a run may start with, if the claims before it were misread.
_MAX_FIRST_NUMBER = 3
# In characters: how far before the first claim its introduction may start, and how much may follow the last.
_MAX_INTRODUCTION_LENGTH = 200
_MAX_TRAILING_LENGTH = 2000


def find_claims(text: str) -> list[FoundClaim]:
    """Return a patent's claims in the order of the text, or an empty list if none are found.

    The search stops at a certificate or a disclaimer, since those quote claims.
    """
    limit = found.start() if (found := CERTIFICATE.search(text)) else len(text)
    later = _LATER_PAPER.search(text, _MAX_TRAILING_LENGTH, limit)
    limit, count = later.start() if later else limit, read_printed_count(text)
    marks = list(find_claim_starts(text, limit))
    # An introduced number that 2 follows is a misread 1, which is recovered from the run that starts at 2.
    starts = [
        at
        for at, (mark, following) in enumerate(pairwise([*marks, None]))
        if mark
        and not (following and following.first == 2 and mark.first > 2)
        and _is_introduced(text, mark.start)
    ]
    for number in range(1, _MAX_FIRST_NUMBER + 1):
        starts += [at for at, mark in enumerate(marks) if mark.first == number and mark.is_clear]
    runs = [_follow_numbering(text, marks, at) for at in list(dict.fromkeys(starts))[:_MAX_CANDIDATE_RUNS]]
    scored = [(_score_run(text, run, limit, count), run) for run in runs]
    score, best = max(scored, key=lambda pair: pair[0], default=((0, 0), []))
    if not (score[1] and _start_of_claims(text, best[0]) is not None):
        if (count == 1 or not score[1]) and (sole := _DESIGN_OR_PLANT_CLAIM.search(text, 0, limit)):
            start, end = sole.span(sole.lastgroup or 0)
            return [FoundClaim(1, start, start, end, None, ())]
        if unnumbered := _find_unnumbered(text, best[-1].start if score[1] else 0, limit, count):
            return _claims_of_run(text, unnumbered, limit)
    return _claims_of_run(text, _completed(text, best, marks, limit, count), limit) if score[1] else []


def _is_clear(text: str, mark: ClaimStart) -> bool:
    """Return whether a number starts a line or a table's cell, and a claim's usual first word follows it."""
    is_first = mark.is_clear or text.endswith("\t", 0, mark.start)
    return is_first and bool(CLAIM_OPENING.match(text, mark.body))


def _is_introduced(text: str, start: int) -> bool:
    """Return whether words such as "What is claimed is" come directly before an offset."""
    return bool(_INTRODUCTION.search(text, max(start - _MAX_INTRODUCTION_LENGTH, 0), start))


def _start_of_claims(text: str, first: ClaimStart) -> int | None:
    """Return where the introduction of a run ends, allowing for lost claims before `first`, or None."""
    if _is_introduced(text, first.start):
        return first.start
    reach = min(first.first - 1, _MAX_FIRST_NUMBER) * _MAX_LOST_CLAIM_LENGTH
    forms = (_INTRODUCTION_WITH_COLON, _HEADING_ALONE)
    ends = (
        each.end() for form in forms for each in form.finditer(text, max(first.start - reach, 0), first.start)
    )
    return max(ends, default=None)


def _follow_numbering(text: str, marks: Sequence[ClaimStart], at: int) -> list[ClaimStart]:
    """Return the run of claim starts that begins at `marks[at]` and continues in rising order of number."""
    run = [marks[at]]
    while True:
        last = run[-1]
        near = [
            each
            for each in marks[at + 1 : at + _LOOKAHEAD_STARTS]
            if 0 < each.start - last.start < _MAX_CLAIM_LENGTH
        ]
        claim_like = [each for each in near if each.status or _opens_as_claim(text, each, run[0])]
        beyond = [
            each
            for each in claim_like
            if each.is_clear and last.last + 1 < each.first <= last.last + _MAX_NUMBER_JUMP
        ][:2]
        # A number that comes after two higher ones is out of order or misread, and would hide them.
        reach = beyond[1].start if len(beyond) > 1 else len(text)
        expected = [
            each
            for each in near
            if each.first == last.last + 1 and each.start < reach and (each.is_clear or each in claim_like)
        ]
        following = next(
            iter([each for each in expected if each in claim_like] or expected or sorted(beyond)), None
        )
        # Past what looks like the end of the claims, a run goes on only if the numbering plainly does.
        goes_on = expected or [each.first - last.last for each in beyond] == [2, 3]
        if following is None or (not goes_on and _AFTER_CLAIMS.search(text, last.body, following.start)):
            return run
        restarts = (each for each in claim_like if each.first == 1 and each.is_clear)
        if not _is_one_misread(last, following, claim_like) and any(
            it.start < following.start for it in restarts
        ):
            return run
        run.append(following)
        at = marks.index(following, at)


def _opens_as_claim(text: str, mark: ClaimStart, first: ClaimStart) -> bool:
    """Return whether a claim's usual first word follows a number, or the opening of the run's `first`."""
    opening = text[first.body : first.body + _SAME_OPENING_LENGTH]
    return bool(CLAIM_OPENING.match(text, mark.body)) or text.startswith(opening, mark.body)


def _is_one_misread(last: ClaimStart, following: ClaimStart, claim_like: Sequence[ClaimStart]) -> bool:
    """Return whether one number is skipped and one claim lies between, as when 11 is read as 1."""
    between = sum(each.start < following.start for each in claim_like)
    return following.first == last.last + 2 and between == 1


def _completed(
    text: str, run: Sequence[ClaimStart], marks: Sequence[ClaimStart], limit: int, count: int | None
) -> list[ClaimStart]:
    """Return the run with whichever of its missing claims can be found."""
    start = _start_of_claims(text, run[0])
    if start is None:
        start = max(run[0].start - (run[0].first - 1) * _MAX_TRAILING_LENGTH, 0)
    end = min(limit, run[-1].start + _MAX_CLAIM_LENGTH)
    after = _AFTER_CLAIMS.search(text, run[-1].body, end)
    end = after.start() if after else end
    is_closed = bool(after and _CLOSED.match(text, end))
    run = recover_claims(text, run, Span(start, end), count, is_closed)
    numbers = [number for each in run for number in range(each.first, each.last + 1)]
    missing = missing_claim_numbers([*numbers, (count or 0) + 1])
    # Where two columns were read as one, a claim may come after those that follow it.
    misplaced = {
        each.first: each
        for each in marks
        if each.first in missing
        and start <= each.start < end + _MAX_TRAILING_LENGTH
        and _is_clear(text, each)
    }
    if misplaced:
        return sorted(
            {each.body: each for each in (*run, *misplaced.values())}.values(), key=lambda it: it.start
        )
    if missing and len(run) == count and all(each.first == each.last for each in run):
        return [each._replace(first=number, last=number) for number, each in enumerate(run, 1)]
    return run


def _claims_of_run(text: str, run: Sequence[ClaimStart], limit: int) -> list[FoundClaim]:
    """Turn a run of claim starts into claims, finding where each ends and which claims it depends on."""
    claims = []
    for mark, following in pairwise([*run, None]):
        assert mark
        end = following.start if following else min(limit, mark.start + _MAX_CLAIM_LENGTH)
        if after := _AFTER_CLAIMS.search(text, mark.body, end):
            end = after.start() if not following or after[0].startswith("NUM") else end
        if not following and mark.status is ClaimStatus.CANCELED:
            end = mark.body
        elif not following and (stop := _SENTENCE_END.search(text, mark.body, end)):
            end = stop.end()
        end = mark.start + len(_STRAY_AT_END.sub("", text[mark.start : end].rstrip()))
        parents = read_dependencies(text[mark.body : end], mark.first)
        claim = FoundClaim(mark.first, mark.start, min(mark.body, end), end, mark.status, *parents)
        claims += [replace(claim, number=number) for number in range(mark.first, mark.last + 1)]
    return claims


def _score_run(text: str, run: Sequence[ClaimStart], limit: int, count: int | None) -> tuple[int, int]:
    """Return a sort key that is higher the more a run of numbered paragraphs looks like claims.

    The first item weighs what surrounds the run: words such as "What is claimed is" before it, a closing
    formula after it, and the printed count. The second counts signs of a claim: a reference to another claim,
    an amendment status, or an opening such as "A" or "The". Openings alone do not count, since numbered
    steps, headings and references have them too.
    """
    claims = _claims_of_run(text, run, limit)
    dependent_or_amended = sum(bool(each.depends_on or each.status) for each in claims)
    opening_as_claims = sum(bool(CLAIM_OPENING.match(text, each.body)) for each in claims)
    is_introduced, end = _start_of_claims(text, run[0]) is not None, claims[-1].end
    is_closed = bool(_CLOSING.search(text, run[-1].body, min(end + _MAX_INTRODUCTION_LENGTH, limit)))
    is_last = limit - end < _MAX_TRAILING_LENGTH and _CLAIM_WORDS.search(text, run[0].body, end)
    is_counted = claims[-1].number == count and limit - end < _MAX_CLAIM_LENGTH
    surroundings = 2 if is_introduced or is_counted else int(is_closed)
    is_placed = surroundings or (is_last and 2 * opening_as_claims > len(claims))
    signs = dependent_or_amended + opening_as_claims * bool(dependent_or_amended or is_placed) + is_introduced
    return surroundings if signs else 0, signs


def _find_unnumbered(text: str, start: int, limit: int, count: int | None) -> list[ClaimStart]:
    """Return the start of a sole claim, which has no number, or of as many such as the front page counts."""
    starts = [each.end() for each in _INTRODUCTION_WITH_COLON.finditer(text, start, limit)]
    if not starts or not text[starts[-1] : limit][:1].isupper():
        return []
    first = ClaimStart(1, 1, starts[-1], starts[-1], None, is_clear=False)
    run = _completed(text, [first], (), limit, count)
    if count:
        return run if len(run) == count else []
    (claim,) = _claims_of_run(text, [first], limit)
    rest = text[claim.end : limit].lstrip()
    return run if len(run) == 1 and (_CLOSING.match(rest) or not CLAIM_OPENING.match(rest)) else []
