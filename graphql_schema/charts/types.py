"""The `Chart` type, with its rows, cells and evidence."""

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


@strawberry.type(description="A quotation or a figure that a chart offers as evidence for a limitation.")
class Evidence(Node):
    model = models.Evidence
    row: strawberry.Private[models.Evidence]

    status: EvidenceStatus = column(
        "Whether the evidence is only proposed, or has been accepted or rejected.", "state"
    )
    version: int = column("A counter that increases with every change.")
    quotation: str | None = column("The quoted text, word for word. Null for a figure.", "text")
    numerals: list[str] = column("For a figure: the reference numerals that are cited.")
    reason: str | None = column("Why the evidence was proposed. Null if a person added it.")
    score: float | None = column("For a proposed quotation: how well it fits the limitation, from 0 to 1.")
    decided_by: str | None = column("Who last accepted or rejected the evidence.")
    note: str | None = column("A person's note on the evidence.")

    @resolver("The pin cite of the quotation or the figure.")
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The figure's image. Null for a quotation.")
    async def image(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.image_id)

    @resolver("Why the evidence should be checked again. Null unless its source was reprocessed or ignored.")
    async def flag(self, info: Info) -> Flag | None:
        load, row = info.context.load, self.row
        listed = listing(models.Reprocessing, "subject_id", OLDEST_FIRST)
        runs = await load.rows(listed, row.image_id or row.id)
        document = await load.get(models.Document, row.document_id)
        image = await load.find(models.Image, row.image_id)
        return export.flag_of(row, document, image, runs)

    @resolver("The limitation that the evidence is offered for.")
    async def limitation(self, info: Info) -> Limitation:
        return await Limitation.get(info, self.row.limitation_id)

    @resolver("The chart that the evidence is in.")
    async def chart(self, info: Info) -> Chart:
        return await Chart.get(info, self.row.chart_id)


@strawberry.type(description="The evidence from one reference for one limitation.")
class ChartCell:
    document: Document = strawberry.field(description="The reference that the evidence comes from.")
    evidence: list[Evidence] = strawberry.field(
        description="The evidence, oldest first, including any that was rejected."
    )
    gap: bool = strawberry.field(
        description="Whether the reference has been searched, and nothing fits or everything was rejected."
    )


@strawberry.type(description="One limitation of a chart, with the evidence from each reference.")
class ChartRow:
    limitation: Limitation = strawberry.field(description="The limitation that the row is for.")
    cells: list[ChartCell] = strawberry.field(
        description="One cell for each reference, in the order of the chart's `references`."
    )
    searched: bool = strawberry.field(
        description="Whether the references have been searched for this limitation."
    )
    only_refers_back: bool = strawberry.field(
        description="Whether the limitation only names an earlier claim, and so needs no evidence."
    )
    note: str | None = strawberry.field(description="A person's note on the row.")


@strawberry.type(
    description="A claim chart: claims of one patent, set against the evidence in other documents."
)
class Chart(Node):
    model = models.Chart
    row: strawberry.Private[models.Chart]

    status: ChartStatus = column("The progress of the search for evidence.", "state")
    version: int = column("A counter that increases with every change to the chart or its evidence.")
    created_by: str = column("Who created the chart.")
    created_at: datetime = column("When the chart was created.")
    error_message: str | None = column("Why the chart FAILED.")

    @resolver("The chart's name: as given, or else made from its claims and documents.")
    async def name(self, info: Info) -> str:
        load = info.context.load
        patent = await load.get(models.Document, self.row.document_id)
        claims = await load.get_many(models.Claim, map(UUID, self.row.claim_ids))
        return self.row.name or export.default_name(patent, claims, await self._references(info))

    @resolver("The document whose claims are charted.")
    async def patent(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The documents that the claims are charted against.")
    async def references(self, info: Info) -> list[Document]:
        return [Document.of(row) for row in await self._references(info)]

    @resolver("Warnings for the chart's reader, such as that a patent in it has a certificate of correction.")
    async def warnings(self) -> list[str]:
        return await export.warnings_of(self.row)

    @resolver("One row for each limitation, in the order of the claims.")
    async def rows(self, info: Info) -> list[ChartRow]:
        listed = listing(models.Evidence, "chart_id", OLDEST_FIRST)
        evidence = await info.context.load.rows(listed, self.row.id)
        references = await self._references(info)
        return [self._row(each, references, evidence) for each in await limitations_of(self.row)]

    @resolver(
        "A signed, expiring path that downloads the chart as it is at that time, without rejected evidence."
    )
    def url(
        self,
        info: Info,
        format: Annotated[ChartFormat, strawberry.argument("The export's format.")] = ChartFormat.DOCX,
    ) -> str:
        return f"{info.context.links.path_of(self.row)}?format={format.lower()}"

    async def _references(self, info: Info) -> list[models.Document]:
        """Load the documents that the chart is made against, leaving out any that has been purged."""
        return await info.context.load.get_many(models.Document, map(UUID, self.row.reference_ids))

    def _row(
        self,
        limitation: models.Limitation,
        references: list[models.Document],
        evidence: list[models.Evidence],
    ) -> ChartRow:
        """Build one limitation's row, picking its cells' evidence from all of the chart's `evidence`."""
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
