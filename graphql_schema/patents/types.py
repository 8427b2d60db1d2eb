"""The `Patent` type, which shows a patent's record and sections, and the `patent` field of `Document`."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

import strawberry

from actors.patents.support import Drawings
from domain.documents.kinds import SectionKind
from domain.patents.claims import missing_claim_numbers
from domain.patents.numerals import numeral_sort_key
from domain.patents.record import Fact, Field, kind_code_of
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import optional, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.documents.types import Document
from graphql_schema.patents.claims import Claim, claims_in
from graphql_schema.patents.numerals import Part
from storage import models


@strawberry.type(description="One value of a patent's record, and where it comes from.")
class PatentFact:
    patent: strawberry.Private[models.Patent]
    read: strawberry.Private[Fact | None]

    field: Field = strawberry.field(description="The field of the record that the value belongs to.")
    value: str = strawberry.field(description="The value in normal form. A date is written as 1994-07-26.")
    corrected_by: str | None = optional("Who corrected the value. Null if it was read from the document.")
    corrected_at: datetime | None = optional("When the value was corrected.")

    @resolver("Where the value was read. For a corrected value, where the one that it replaces was read.")
    async def citation(self, info: Info) -> Citation | None:
        text = await info.context.load.of_generation(
            models.Text, self.patent.document_id, self.patent.generation
        )
        if not (self.read and text):
            return None
        if self.read.page:
            return Citation.of_page(text, self.read.page)
        return Citation.of_span(text, self.read.start, self.read.end)


@strawberry.type(description="A section of a patent's text. One kind may occur more than once.")
class Section:
    patent: strawberry.Private[models.Patent]

    kind: SectionKind = strawberry.field(description="The type of section.")
    start: int = strawberry.field(
        description="The section's offset in the document's text, in Unicode code points."
    )
    end: int = strawberry.field(description="The offset just past the end of the section.")

    @resolver("The section's location, with its whole text.")
    async def citation(self, info: Info) -> Citation:
        return (await cite_spans(info, self.patent, [(self.start, self.end)]))[0]


def _text_field(field: Field, description: str) -> Any:
    """Build a `Patent` field that returns one value of the record as text."""

    def resolve(root: Patent) -> str | None:
        return root.row.value(field, root.owner)

    return strawberry.field(resolver=resolve, description=description)


def _date_field(field: Field, description: str) -> Any:
    """Build a `Patent` field that returns one value of the record as a date."""

    def resolve(root: Patent) -> date | None:
        return date.fromisoformat(value) if (value := root.row.value(field, root.owner)) else None

    return strawberry.field(resolver=resolve, description=description)


def _list_field(field: Field, description: str) -> Any:
    """Build a `Patent` field that returns every value of a repeating field of the record."""

    def resolve(root: Patent) -> list[str]:
        return root.row.values(field, root.owner)

    return strawberry.field(resolver=resolve, description=description)


@strawberry.type(
    description="The record of a patent or an application, as read from it. A value is null if it was not "
    "found, or the document does not give it."
)
class Patent:
    row: strawberry.Private[models.Patent]
    owner: strawberry.Private[models.Document]

    number = _text_field(
        Field.NUMBER, "The country, number and kind code where printed, without punctuation: US10959646B2."
    )
    title = _text_field(Field.TITLE, "The title, as printed.")
    abstract = _text_field(Field.ABSTRACT, "The abstract, as printed but on one line.")
    application_number = _text_field(Field.APPLICATION_NUMBER, "The application number, as printed.")
    inventors = _list_field(Field.INVENTOR, "The inventors' names.")
    assignees = _list_field(
        Field.ASSIGNEE, "The assignees' names or, outside the United States, the applicants'."
    )
    related_applications = _list_field(Field.RELATED_APPLICATION, "The parent and provisional applications.")
    filing_date = _date_field(Field.FILING_DATE, "The filing date of this application.")
    priority_date = _date_field(
        Field.PRIORITY_DATE,
        "The earliest priority date that the front page claims, whether or not the claim is valid.",
    )
    publication_date = _date_field(Field.PUBLICATION_DATE, "The date of the grant or the publication.")

    @resolver("The kind code, such as B2.")
    def kind_code(self) -> str | None:
        return kind_code_of(self.row.value(Field.NUMBER, self.owner) or "")

    @resolver("Every value of the record, each with its citation and any correction.")
    def facts(self) -> list[PatentFact]:
        return [fact for field in Field for fact in self._facts_of(field)]

    @resolver(
        "A sentence for each way in which the record or the claims, as read, disagree with the rest of the "
        "document, such as with its printed count of claims."
    )
    def discrepancies(self) -> list[str]:
        return self.row.discrepancies or []

    @resolver("The patent's sections, in order. Together they cover the whole text.")
    def sections(self) -> list[Section]:
        return [Section(patent=self.row, **each._asdict()) for each in self.row.sections]

    @resolver(
        "The certificate of correction, if the file has one. The text stays as printed, and "
        "`Citation.corrections` has the changes."
    )
    def certificate_of_correction(self) -> Section | None:
        return Section(patent=self.row, **found._asdict()) if (found := self.row.certificate) else None

    @resolver("The patent's claims, in order.")
    async def claims(self, info: Info) -> list[Claim]:
        return [Claim.of(row) for row in await claims_in(info, self.row)]

    @resolver("The gaps in the numbering: numbers below the last claim's for which no claim was found.")
    async def missing_claims(self, info: Info) -> list[int]:
        return missing_claim_numbers([row.number for row in await claims_in(info, self.row)])

    @resolver("Every part that the description gives a numeral, sorted by numeral.")
    async def parts(self, info: Info) -> list[Part]:
        glossary = await info.context.load.of_generation(
            models.Glossary, self.row.document_id, self.row.generation
        )
        names = glossary.names if glossary else {}
        return [
            Part(owner=self.row, numeral=key, name=names[key]) for key in sorted(names, key=numeral_sort_key)
        ]

    @resolver("Numerals that were read in a figure, but that the text never describes. Some are OCR errors.")
    async def undescribed_numerals(self, info: Info) -> list[str]:
        return (await info.context.load.compute_once(Drawings.of, self.row)).undescribed()

    @resolver("Parts that the text describes, but whose numeral was not read in any figure.")
    async def undrawn_parts(self, info: Info) -> list[Part]:
        drawings = await info.context.load.compute_once(Drawings.of, self.row)
        return [
            Part(owner=self.row, numeral=key, name=drawings.parts[key].name) for key in drawings.undrawn()
        ]

    def _facts_of(self, field: Field) -> list[PatentFact]:
        """Return one field's values: a person's correction if there is one, or else those that were read.

        A corrected value is cited where the same value was read. Failing that, if the field holds only one
        value, it is cited where the replaced value was read.
        """
        read = [each for each in self.row.facts if each.field is field]
        if (correction := self.owner.corrections.get(field)) is None:
            return [PatentFact(patent=self.row, read=each, field=field, value=each.value) for each in read]
        who = {"corrected_by": correction["by"], "corrected_at": datetime.fromisoformat(correction["at"])}
        replaced = None if field.repeats else next(iter(read), None)
        return [
            PatentFact(
                patent=self.row,
                read=next((each for each in read if each.value == value), replaced),
                field=field,
                value=value,
                **who,
            )
            for value in correction["values"]
        ]


@extend(Document, after="withheld_reason")
class DocumentPatent(Document):
    @resolver("The document's patent record. Null unless `kind` is PATENT and the text has been read.")
    async def patent(self, info: Info) -> Patent | None:
        record = await info.context.load.record(models.Patent, self.row)
        return Patent(row=record, owner=self.row) if record else None
