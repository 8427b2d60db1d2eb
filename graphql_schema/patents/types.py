"""A patent's record."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

import strawberry

from actors.patents.support import Drawings
from domain.documents.kinds import SectionKind
from domain.patents.claims import gaps_in
from domain.patents.numerals import in_order
from domain.patents.record import Fact, Field, kind_code_of
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import optional, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.documents.types import Document
from graphql_schema.patents.claims import Claim, claims_in
from graphql_schema.patents.numerals import Part
from storage import models


@extend(Document, after="withheld_reason")
class DocumentPatent(Document):
    @resolver("Null unless its `kind` is PATENT and its text has been read.")
    async def patent(self, info: Info) -> Patent | None:
        record = await info.context.load.record(models.Patent, self.row)
        return Patent(row=record, owner=self.row) if record else None


@strawberry.type(description="One value of a patent's record, and where it comes from.")
class PatentFact:
    patent: strawberry.Private[models.Patent]
    read: strawberry.Private[Fact | None]

    field: Field = strawberry.field(description="What it is.")
    value: str = strawberry.field(description="In normal form; a date as 1994-07-26.")
    corrected_by: str | None = optional("Who gave it; null if it was read.")
    corrected_at: datetime | None = optional("When.")

    @resolver("Where it was read or, for a corrected one, where the value that it replaces was.")
    async def citation(self, info: Info) -> Citation | None:
        text = await info.context.load.of_generation(
            models.Text, self.patent.document_id, self.patent.generation
        )
        if not (self.read and text):
            return None
        if self.read.page:
            return Citation.of_page(text, self.read.page)
        return Citation.of_span(text, self.read.start, self.read.end)


@strawberry.type(description="A division of a patent's text. One kind may come more than once.")
class Section:
    patent: strawberry.Private[models.Patent]

    kind: SectionKind = strawberry.field(description="What it holds.")
    start: int = strawberry.field(description="Its offset in the document's text, in Unicode code points.")
    end: int = strawberry.field(description="The offset just past its end.")

    @resolver("With all its words.")
    async def citation(self, info: Info) -> Citation:
        return (await cite_spans(info, self.patent, [(self.start, self.end)]))[0]


def _one(field: Field, description: str) -> Any:
    def resolve(root: Patent) -> str | None:
        return root.row.value(field, root.owner)

    return strawberry.field(resolver=resolve, description=description)


def _day(field: Field, description: str) -> Any:
    def resolve(root: Patent) -> date | None:
        return date.fromisoformat(value) if (value := root.row.value(field, root.owner)) else None

    return strawberry.field(resolver=resolve, description=description)


def _several(field: Field, description: str) -> Any:
    def resolve(root: Patent) -> list[str]:
        return root.row.values(field, root.owner)

    return strawberry.field(resolver=resolve, description=description)


@strawberry.type(
    description="What a patent or an application says of itself. Null is not found, or not given."
)
class Patent:
    row: strawberry.Private[models.Patent]
    owner: strawberry.Private[models.Document]

    number = _one(Field.NUMBER, "Country, number and kind code where printed, no punctuation: US10959646B2.")
    title = _one(Field.TITLE, "As printed.")
    abstract = _one(Field.ABSTRACT, "As printed, on one line.")
    application_number = _one(Field.APPLICATION_NUMBER, "As printed.")
    inventors = _several(Field.INVENTOR, "Their names.")
    assignees = _several(Field.ASSIGNEE, "Outside the United States, the applicants.")
    related_applications = _several(Field.RELATED_APPLICATION, "Its parents and provisionals.")
    filing_date = _day(Field.FILING_DATE, "Of this application.")
    priority_date = _day(
        Field.PRIORITY_DATE, "The earliest that the front page claims, whether or not it holds."
    )
    publication_date = _day(Field.PUBLICATION_DATE, "Of the grant or the publication.")

    @resolver("Such as B2.")
    def kind_code(self) -> str | None:
        return kind_code_of(self.row.value(Field.NUMBER, self.owner) or "")

    @resolver("Every value above, each with its citation.")
    def facts(self) -> list[PatentFact]:
        return [fact for field in Field for fact in self._facts_of(field)]

    def _facts_of(self, field: Field) -> list[PatentFact]:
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

    @resolver("In order, and with nothing left out.")
    def sections(self) -> list[Section]:
        return [Section(patent=self.row, **each._asdict()) for each in self.row.sections]

    @resolver("Null if the file has none. Its corrections are not applied to the text or to the claims.")
    def certificate_of_correction(self) -> Section | None:
        return Section(patent=self.row, **found._asdict()) if (found := self.row.certificate) else None

    @resolver("In order.")
    async def claims(self, info: Info) -> list[Claim]:
        return [Claim.of(row) for row in await claims_in(info, self.row)]

    @resolver("Numbers below the last claim's that no claim was found for.")
    async def missing_claims(self, info: Info) -> list[int]:
        return gaps_in([row.number for row in await claims_in(info, self.row)])

    @resolver("Every numeral that the description gives to a part, in order.")
    async def parts(self, info: Info) -> list[Part]:
        glossary = await info.context.load.of_generation(
            models.Glossary, self.row.document_id, self.row.generation
        )
        names = glossary.names if glossary else {}
        return [Part(owner=self.row, numeral=key, name=names[key]) for key in sorted(names, key=in_order)]

    @resolver(
        "Numerals that were read in a figure, and that the text never describes. Some are slips of OCR."
    )
    async def undescribed_numerals(self, info: Info) -> list[str]:
        return (await info.context.load.shared(Drawings.of, self.row)).undescribed()

    @resolver("Parts that the text describes, and whose numeral was read in no figure.")
    async def undrawn_parts(self, info: Info) -> list[Part]:
        drawings = await info.context.load.shared(Drawings.of, self.row)
        return [
            Part(owner=self.row, numeral=key, name=drawings.parts[key].name) for key in drawings.undrawn()
        ]
