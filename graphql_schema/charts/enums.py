"""The descriptions of the enums of claim charts."""

from domain.charts import sheet
from domain.charts.states import ChartStatus, EvidenceStatus
from graphql_schema.core.enums import expose

expose(
    ChartStatus,
    "Where a chart stands.",
    PROPOSING="A worker is looking for evidence. What it has found can be decided already.",
    READY="Every limitation has been searched.",
    FAILED="The search was cut short. `retry` takes it on.",
)
expose(
    EvidenceStatus,
    "What people have said of a piece of evidence.",
    PROPOSED="Nothing yet. Exports mark it so.",
    ACCEPTED="A person accepted it, or added it.",
    REJECTED="It is left out of the exports.",
)
expose(
    sheet.Flag,
    "Why a piece of evidence should be looked at again.",
    "EvidenceFlag",
    SOURCE_REPROCESSED="Its document or its image has been reprocessed since.",
    SOURCE_IGNORED="Its image is IGNORED.",
)
expose(sheet.ChartFormat, "What a chart is exported as.", DOCX="For Word.", XLSX="For a spreadsheet.")
