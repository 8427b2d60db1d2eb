"""Prints a patent's record and claims, for `leadline patent`."""

from rich.text import Text

from actors.documents.citations import cite_map_of, marks_of
from actors.patents import corrections
from actors.patents.support import Drawings
from actors.patents.warnings import certificate_warning
from api.cli.core.lookup import find_document
from api.cli.core.output import say, table
from api.cli.core.runner import DONE
from domain.corrections.marks import TextMarks
from domain.documents.citations import CiteMap
from domain.documents.citations.doubts import DOUBT_MARK, DOUBT_NOTE, mark_value
from domain.patents.claims import missing_claim_numbers
from domain.patents.record import Field
from storage.models import Claim, Document, Limitation, Patent
from storage.queries.generations import of_document


async def show(name: str, corpus: str | None) -> int:
    """Print a patent's front-page data and its claims.

    Then list the reference numerals that are in the drawings but not in the text, and the reverse.
    """
    document = await find_document(name, corpus)
    patent = await corrections.patent_of(document)
    cite_map = await cite_map_of(document.id, document.generation)
    marks = await marks_of(document.id, document.generation)
    values = {field: "; ".join(_marked_values(patent, field, document, cite_map, marks)) for field in Field}
    rows = ((field.replace("_", " ").capitalize(), each) for field, each in values.items() if each)
    table((document.source.named(), ""), rows)
    for legend in document.legends:
        say(legend, "bold")
    if warning := await certificate_warning(document, patent):
        say(warning, "yellow")
    for discrepancy in patent.discrepancies or ():
        say(discrepancy, "yellow")
    claims = await of_document(Claim, document).order_by("position")
    await _print_claims(document, claims, marks)
    in_claims = any(cite_map.doubts_in(each.start, each.end) for each in claims)
    if in_claims or any(DOUBT_MARK in each for each in values.values()):
        say(f"\n{DOUBT_NOTE}", "yellow")
    drawings = await Drawings.of(document.id, document.generation)
    undrawn = [f"{drawings.parts[key].name} {key}" for key in drawings.undrawn()]
    for what, found in (
        ("Drawn, and not described", drawings.undescribed()),
        ("Described, and not drawn", undrawn),
    ):
        if found:
            say(f"\n{what}: {', '.join(found)}", "yellow")
    return DONE


def _marked_values(
    patent: Patent, field: Field, document: Document, cite_map: CiteMap, marks: TextMarks
) -> list[str]:
    """Return a field's values, with their words in doubt marked and a certificate's changes after them."""
    if field in document.corrections:
        return patent.values(field, document)
    facts = (each for each in patent.facts if each.field is field)
    return [
        mark_value(each.value, cite_map.doubts_in(each.start, each.end))
        + "".join(f" [{note}]" for note in marks.notes_in(each.start, each.end))
        for each in facts
    ]


async def _print_claims(document: Document, claims: list[Claim], marks: TextMarks) -> None:
    limitations = await of_document(Limitation, document).filter(current=True).order_by("position")
    for claim in claims:
        parents = f", depends on {', '.join(map(str, claim.depends_on))}" if claim.depends_on else ""
        status = f" ({claim.status})" if claim.status else ""
        say(f"\nClaim {claim.number}{status}{parents}, at {claim.place.label}", "bold")
        for each in limitations:
            if each.claim_id == claim.id:
                marked = marks.apply(each.text, each.start)
                say(Text.assemble((f"{each.label} ", "dim"), " ".join(marked.split())))
    if missing := missing_claim_numbers([claim.number for claim in claims]):
        say(f"\nClaims that were not found: {', '.join(map(str, missing))}", "yellow")
    elif not claims:
        say("\nNo numbered claims were found.", "yellow")
