"""The enums of patents and charts, as clients read about them."""

from domain import charts, kinds, states
from domain.patents import claims, record
from graphql_schema.enums import expose

expose(
    record.Field,
    "A field of a patent's record.",
    "PatentField",
    NUMBER="Country, number and kind code.",
    TITLE="Its title.",
    INVENTOR="One for each.",
    ASSIGNEE="One for each.",
    APPLICATION_NUMBER="That of this application.",
    FILING_DATE="That of this application.",
    PRIORITY_DATE="The earliest that it claims.",
    PUBLICATION_DATE="That of the grant or the publication.",
    ABSTRACT="Its abstract.",
    RELATED_APPLICATION="One for each parent or provisional.",
)
expose(
    kinds.SectionKind,
    "What a part of a patent holds.",
    FRONT="The front page and the lists of references, but for the abstract.",
    ABSTRACT="The abstract.",
    BACKGROUND="Related applications, the field and the background.",
    SUMMARY="The summary.",
    DRAWINGS="The list of figures.",
    DESCRIPTION="The detailed description, or all of a description that has no headings.",
    CLAIMS="The claims.",
    CORRECTION="A certificate of correction.",
    APPENDED="What else follows the claims, such as a search report.",
)
expose(
    claims.ClaimStatus,
    "A claim's status identifier, as in 37 CFR 1.121(c).",
    ORIGINAL="As filed.",
    CURRENTLY_AMENDED="Amended in this paper.",
    PREVIOUSLY_PRESENTED="Amended or added earlier.",
    NEW="Added in this paper.",
    CANCELED="It has no text.",
    WITHDRAWN="Not being examined.",
    NOT_ENTERED="Presented, and not entered.",
)
expose(
    states.ChartStatus,
    "Where a chart stands.",
    PROPOSING="A worker is looking for evidence. What it has found can be decided already.",
    READY="Every limitation has been searched.",
    FAILED="The search was cut short. `retry` takes it on.",
)
expose(
    states.EvidenceStatus,
    "What people have said of a piece of evidence.",
    PROPOSED="Nothing yet. Exports mark it so.",
    ACCEPTED="A person accepted it, or added it.",
    REJECTED="It is left out of the exports.",
)
expose(
    charts.Flag,
    "Why a piece of evidence should be looked at again.",
    "EvidenceFlag",
    SOURCE_REPROCESSED="Its document or its image has been reprocessed since.",
    SOURCE_IGNORED="Its image is IGNORED.",
)
expose(charts.ChartFormat, "What a chart is exported as.", DOCX="For Word.", XLSX="For a spreadsheet.")
