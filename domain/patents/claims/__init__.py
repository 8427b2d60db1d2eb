"""Finds a patent's claims, and checks them against their numbering and the count on the front page.

Start with `search`. It follows the numbers that `starts` finds, has `recovery` look again for the claims that
are missing, and has `dependencies` read what each refers to. `checks` reports what still disagrees.
"""

from domain.patents.claims.checks import check_claims, missing_claim_numbers, read_printed_count
from domain.patents.claims.claim import ClaimStatus, FoundClaim
from domain.patents.claims.search import CERTIFICATE, find_claims

__all__ = [
    "CERTIFICATE",
    "ClaimStatus",
    "FoundClaim",
    "check_claims",
    "find_claims",
    "missing_claim_numbers",
    "read_printed_count",
]
