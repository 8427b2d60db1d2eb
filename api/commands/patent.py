"""`leadline patent` and `leadline edit`."""

from typing import Any

from rich.text import Text

from actors import editing
from actors.mapping import Drawings
from api.commands import DONE, Store
from api.commands.output import say, table
from api.commands.show import find_document
from domain.charts import CORRECTED
from domain.patents.claims import gaps_in
from domain.patents.record import Field
from storage.models import Claim, Document, Limitation
from storage.searchable import of_document


async def edit(store: Store, name: str, corpus: str | None, changes: dict[str, Any]) -> int:
    found = await find_document(name, corpus)
    document = await editing.edit_document(store.services, store.principal, found.id, changes)
    say(f"{document.filename} is a {document.kind}, and is cited as {document.source.named(with_date=True)}.")
    return DONE


async def show(name: str, corpus: str | None) -> int:
    document = await find_document(name, corpus)
    patent = await editing.patent_of(document)
    values = ((field.replace("_", " ").capitalize(), patent.values(field, document)) for field in Field)
    table((document.source.named(), ""), ((label, "; ".join(each)) for label, each in values if each))
    for legend in document.legends:
        say(legend, "bold")
    if patent.certificate:
        say(f"It {CORRECTED}", "yellow")
    await _claims(document)
    drawings = await Drawings.of(document.id, document.generation)
    undrawn = [f"{drawings.parts[key].name} {key}" for key in drawings.undrawn()]
    for what, found in (
        ("Drawn, and not described", drawings.undescribed()),
        ("Described, and not drawn", undrawn),
    ):
        if found:
            say(f"\n{what}: {', '.join(found)}", "yellow")
    return DONE


async def _claims(document: Document) -> None:
    claims = await of_document(Claim, document).order_by("position")
    limitations = await of_document(Limitation, document).filter(current=True).order_by("position")
    for claim in claims:
        parents = f", depends on {', '.join(map(str, claim.depends_on))}" if claim.depends_on else ""
        status = f" ({claim.status})" if claim.status else ""
        say(f"\nClaim {claim.number}{status}{parents}, at {claim.place.label}", "bold")
        for each in limitations:
            if each.claim_id == claim.id:
                say(Text.assemble((f"{each.label} ", "dim"), " ".join(each.text.split())))
    if missing := gaps_in([claim.number for claim in claims]):
        say(f"\nClaims that were not found: {', '.join(map(str, missing))}", "yellow")
    elif not claims:
        say("\nNo numbered claims were found.", "yellow")
