"""Claim charts, as they are read."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated
from uuid import UUID

import strawberry

from actors.charts import export
from actors.charts.proposals import limitations_of, only_refers_back
from domain.charts.sheet import ChartFormat, Flag
from domain.charts.states import ChartStatus, EvidenceStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import OLDEST_FIRST, listing
from graphql_schema.core.context import Info
from graphql_schema.core.views import column, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.types import Document
from graphql_schema.figures.types import Image
from graphql_schema.patents.claims import Limitation
from storage import models


@strawberry.type(description="A quotation or a figure that is put against a limitation.")
class Evidence(Node):
    model = models.Evidence
    row: strawberry.Private[models.Evidence]

    status: EvidenceStatus = column("It is only a proposal until a person accepts it.", "state")
    version: int = column("Rises with every change.")
    quotation: str | None = column("Word for word. Null for a figure.", "text")
    numerals: list[str] = column("For a figure: the items that are cited.")
    reason: str | None = column("Why it was proposed. Null if a person added it.")
    score: float | None = column("For a proposed quotation: how well it fits, from 0 to 1.")
    decided_by: str | None = column("Who last accepted or rejected it.")
    note: str | None = column("A person's remark.")

    @resolver("Its pin cite.")
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The figure.")
    async def image(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.image_id)

    @resolver("Set once its source has been reprocessed or ignored.")
    async def flag(self, info: Info) -> Flag | None:
        load, row = info.context.load, self.row
        listed = listing(models.Reprocessing, "subject_id", OLDEST_FIRST)
        runs = await load.rows(listed, row.image_id or row.id)
        document = await load.get(models.Document, row.document_id)
        image = await load.find(models.Image, row.image_id)
        return export.flag_of(row, document, image, runs)

    @resolver("The limitation that it is put against.")
    async def limitation(self, info: Info) -> Limitation:
        return await Limitation.get(info, self.row.limitation_id)

    @resolver("Its chart.")
    async def chart(self, info: Info) -> Chart:
        return await Chart.get(info, self.row.chart_id)


@strawberry.type(description="What one document has for one limitation.")
class ChartCell:
    document: Document = strawberry.field(description="The reference.")
    evidence: list[Evidence] = strawberry.field(description="Oldest first, with what was rejected.")
    gap: bool = strawberry.field(description="It has been searched, and nothing fits or all was rejected.")


@strawberry.type(description="One limitation, against each reference.")
class ChartRow:
    limitation: Limitation = strawberry.field(description="The claim language.")
    cells: list[ChartCell] = strawberry.field(description="In the order of the references.")
    searched: bool = strawberry.field(description="Whether its proposals have been made.")
    only_refers_back: bool = strawberry.field(
        description="It only names an earlier claim, and needs no evidence."
    )
    note: str | None = strawberry.field(description="A person's remark.")


@strawberry.type(description="Claims of one patent, set against the evidence in other documents.")
class Chart(Node):
    model = models.Chart
    row: strawberry.Private[models.Chart]

    status: ChartStatus = column("Whether proposals are still being made.", "state")
    version: int = column("Rises with every change to it or to its evidence.")
    created_by: str = column("Who started it.")
    created_at: datetime = column("When.")
    error_message: str | None = column("Why it FAILED.")

    @resolver("As given, or else made from its claims and documents.")
    async def name(self, info: Info) -> str:
        load = info.context.load
        patent = await load.get(models.Document, self.row.document_id)
        claims = await load.get_many(models.Claim, map(UUID, self.row.claim_ids))
        return self.row.name or export.usual_name(patent, claims, await self._references(info))

    async def _references(self, info: Info) -> list[models.Document]:
        """Without any that has been purged."""
        found = await info.context.load.get_many(models.Document, map(UUID, self.row.reference_ids))
        return list(filter(None, found))

    @resolver("The document whose claims it charts.")
    async def patent(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The documents that it is made against.")
    async def references(self, info: Info) -> list[Document]:
        return [Document.of(row) for row in await self._references(info)]

    @resolver("What its reader must know, such as that a patent in it has a certificate of correction.")
    async def warnings(self) -> list[str]:
        return await export.warnings_of(self.row)

    @resolver("In the order of the claims.")
    async def rows(self, info: Info) -> list[ChartRow]:
        listed = listing(models.Evidence, "chart_id", OLDEST_FIRST)
        evidence = await info.context.load.rows(listed, self.row.id)
        references = await self._references(info)
        return [self._row(each, references, evidence) for each in await limitations_of(self.row)]

    def _row(
        self,
        limitation: models.Limitation,
        references: list[models.Document],
        evidence: list[models.Evidence],
    ) -> ChartRow:
        searched = str(limitation.id) in self.row.searched_ids
        needs_none = only_refers_back(limitation, limitation.claim)
        in_row = [each for each in evidence if each.limitation_id == limitation.id]

        def cell(document: models.Document) -> ChartCell:
            own = [each for each in in_row if each.document_id == document.id]
            gap = searched and not needs_none and all(each.state is EvidenceStatus.REJECTED for each in own)
            return ChartCell(document=Document.of(document), evidence=list(map(Evidence.of, own)), gap=gap)

        return ChartRow(
            limitation=Limitation.of(limitation),
            cells=list(map(cell, references)),
            searched=searched,
            only_refers_back=needs_none,
            note=self.row.notes.get(str(limitation.id)),
        )

    @resolver("A signed, expiring path that downloads it as it then stands, without what was rejected.")
    def url(
        self,
        info: Info,
        format: Annotated[ChartFormat, strawberry.argument("The file's.")] = ChartFormat.DOCX,
    ) -> str:
        return f"{info.context.links.path_of(self.row)}?format={format.lower()}"
