"""Checks a patent's claims against the count on its front page, their numbering and their dependencies."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from domain.patents.claims.claim import ClaimStatus, FoundClaim
from domain.text.misreadings import as_digits

# "20 Claims, 3 Drawing Sheets" or "6 Claims. (Cl. 99-217)", and then "6 Claims." alone on its line.
_CLAIMS = r"C[l1I]a[il1]\w{1,3}"
_PRINTED_COUNTS = (
    re.compile(rf"(?<![\w,])([\dIlOS]{{1,3}}) ?{_CLAIMS}\W{{1,4}}(?:(?:\w{{1,3}}|No) ?Drawing|C[l1I]\b)"),
    re.compile(
        rf"(?m)(?:^\W{{0,3}}|(?:,\d{{3}}|C[l1I]\. \d[^\n]{{0,20}}?)\s)(\d{{1,3}}) ?{_CLAIMS}[^\w\n]{{0,4}}$"
    ),
)
# A claim never starts in the middle of a table's row, unless the column beside it was read into that row.
_CELL_BEFORE = re.compile(r"[^\s\d][^\n]*\t\Z")
_CELL_REACH = 80
_MAX_FRONT_LENGTH = 30_000
_MAX_NUMBERS_NAMED = 8


def read_printed_count(text: str) -> int | None:
    """Return the number of claims that a US patent's front page gives, or None if it gives none."""
    found = (form.search(text, 0, _MAX_FRONT_LENGTH) for form in _PRINTED_COUNTS)
    return next((int(as_digits(each[1])) or None for each in found if each), None)


def missing_claim_numbers(numbers: Sequence[int]) -> list[int]:
    """Return the claim numbers that are missing between 1 and the highest of `numbers`."""
    return sorted(set(range(1, max(numbers, default=0))) - set(numbers))


def check_claims(text: str, claims: Sequence[FoundClaim]) -> Iterator[str]:
    """Yield a sentence for each way in which the claims disagree with the front page or with each other."""
    count = read_printed_count(text)
    # A reissue may or may not count the claims that it has dropped.
    standing = [each for each in claims if each.status is not ClaimStatus.CANCELED]
    if claims and count and count not in (len(claims), len(standing)):
        printed = "1 claim" if count == 1 else f"{count} claims"
        found = "1 was" if len(claims) == 1 else f"{len(claims)} were"
        yield f"The front page says {printed}, but {found} found."
    if missing := missing_claim_numbers([each.number for each in claims]):
        yield f"The numbering of the claims skips {_listed(missing)}."
    if misplaced := [after.number for before, after in pairwise(claims) if after.number < before.number]:
        yield f"The claims are out of order at {_listed(misplaced)}, so their words may be mixed up."
    if in_rows := [
        each.number for each in claims if _CELL_BEFORE.search(text, each.start - _CELL_REACH, each.start)
    ]:
        yield f"Two columns were read as one at {_listed(in_rows)}, so the claims' words may be mixed up."
    if unread := [each.number for each in standing if each.has_unread_dependency]:
        yield f"The reference in {_listed(unread)} is illegible, or is to the claim itself."
    # An amendment may make a claim depend on a new one, which has a higher number.
    if forward := [it.number for it in claims if not it.status and max(it.depends_on, default=0) > it.number]:
        yield f"The reference in {_listed(forward)} is to a later claim, so its number may be misread."


def _listed(numbers: Sequence[int]) -> str:
    """Return "claim 3" or "claims 3, 4 and 9"."""
    names = list(map(str, numbers[:_MAX_NUMBERS_NAMED]))
    if len(numbers) > _MAX_NUMBERS_NAMED:
        names.append(f"{len(numbers) - _MAX_NUMBERS_NAMED} more")
    return f"claims {', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else f"claim {names[0]}"
