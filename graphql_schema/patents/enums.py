"""Exposes the enums of a patent's record, sections and claims, with their descriptions."""

from domain.documents import kinds
from domain.patents import claims, record
from graphql_schema.core.enums import expose

expose(
    record.Field,
    "A field of a patent's record.",
    "PatentField",
    NUMBER="The patent's number, with its country and kind code.",
    TITLE="The title.",
    INVENTOR="The inventors: one value for each.",
    ASSIGNEE="The assignees: one value for each.",
    APPLICATION_NUMBER="The number of this application.",
    FILING_DATE="The filing date of this application.",
    PRIORITY_DATE="The earliest priority date that is claimed.",
    PUBLICATION_DATE="The date of the grant or the publication.",
    ABSTRACT="The abstract.",
    RELATED_APPLICATION="The parent and provisional applications: one value for each.",
)
expose(
    kinds.SectionKind,
    "The type of a section of a patent.",
    FRONT="The front page and the lists of references, except the abstract.",
    ABSTRACT="The abstract.",
    BACKGROUND="Related applications, the field and the background.",
    SUMMARY="The summary.",
    DRAWINGS="The list of figures.",
    DESCRIPTION="The detailed description, or all of a description that has no headings.",
    CLAIMS="The claims.",
    CORRECTION="A certificate of correction.",
    APPENDED="Anything else that follows the claims, such as a search report.",
)
expose(
    claims.ClaimStatus,
    "A claim's status identifier, as in 37 CFR 1.121(c).",
    ORIGINAL="As filed.",
    CURRENTLY_AMENDED="Amended in this paper.",
    PREVIOUSLY_PRESENTED="Amended or added earlier.",
    NEW="Added in this paper.",
    CANCELED="Canceled. The claim has no text.",
    WITHDRAWN="Not being examined.",
    NOT_ENTERED="Presented, and not entered.",
)
