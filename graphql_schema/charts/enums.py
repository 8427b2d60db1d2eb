"""Exposes the enums of claim charts and their evidence, with their descriptions."""

from domain.charts import sheet
from domain.charts.states import ChartStatus, EvidenceStatus
from graphql_schema.core.enums import expose

expose(
    ChartStatus,
    "The progress of the search for a chart's evidence.",
    PROPOSING="A worker is searching for evidence. What it has found can already be accepted or rejected.",
    READY="Every limitation has been searched.",
    FAILED="The search stopped early. `retry` resumes it.",
)
expose(
    EvidenceStatus,
    "Whether a person has accepted or rejected a piece of evidence.",
    PROPOSED="Nobody has decided yet. Exports mark the evidence as proposed.",
    ACCEPTED="A person accepted the evidence, or added it.",
    REJECTED="A person rejected the evidence. It is left out of exports.",
)
expose(
    sheet.Flag,
    "Why a piece of evidence should be checked again.",
    "EvidenceFlag",
    SOURCE_REPROCESSED="The source document or image was reprocessed after the evidence was taken.",
    SOURCE_IGNORED="The source image is IGNORED.",
)
expose(
    sheet.ChartFormat,
    "The file format of an exported chart.",
    DOCX="A Word document.",
    XLSX="An Excel spreadsheet.",
)
