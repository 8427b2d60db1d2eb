"""Prints a patent's record and claims, for `leadline patent`."""

from rich.text import Text

from actors.patents import corrections
from actors.patents.support import Drawings
from api.cli.core.lookup import find_document
from api.cli.core.output import say, table
from api.cli.core.runner import DONE
from domain.charts.sheet import CORRECTION_WARNING
from domain.patents.claims import missing_claim_numbers
from domain.patents.record import Field
from storage.models import Claim, Document, Limitation
from storage.queries.generations import of_document


async def show(name: str, corpus: str | None) -> int:
    """Print a patent's front-page data and its claims.

    Then list the reference numerals that are in the drawings but not in the text, and the reverse.
    """
    document = await find_document(name, corpus)
    patent = await corrections.patent_of(document)
    values = ((field.replace("_", " ").capitalize(), patent.values(field, document)) for field in Field)
    table((document.source.named(), ""), ((label, "; ".join(each)) for label, each in values if each))
    for legend in document.legends:
        say(legend, "bold")
    if patent.certificate:
        say(f"It {CORRECTION_WARNING}", "yellow")
    await _print_claims(document)
    drawings = await Drawings.of(document.id, document.generation)
    undrawn = [f"{drawings.parts[key].name} {key}" for key in drawings.undrawn()]
    for what, found in (
        ("Drawn, and not described", drawings.undescribed()),
        ("Described, and not drawn", undrawn),
    ):
        if found:
            say(f"\n{what}: {', '.join(found)}", "yellow")
    return DONE


async def _print_claims(document: Document) -> None:
    claims = await of_document(Claim, document).order_by("position")
    limitations = await of_document(Limitation, document).filter(current=True).order_by("position")
    for claim in claims:
        parents = f", depends on {', '.join(map(str, claim.depends_on))}" if claim.depends_on else ""
        status = f" ({claim.status})" if claim.status else ""
        say(f"\nClaim {claim.number}{status}{parents}, at {claim.place.label}", "bold")
        for each in limitations:
            if each.claim_id == claim.id:
                say(Text.assemble((f"{each.label} ", "dim"), " ".join(each.text.split())))
    if missing := missing_claim_numbers([claim.number for claim in claims]):
        say(f"\nClaims that were not found: {', '.join(map(str, missing))}", "yellow")
    elif not claims:
        say("\nNo numbered claims were found.", "yellow")
