"""The descriptions of the enums of patents."""

from domain.documents import kinds
from domain.patents import claims, record
from graphql_schema.core.enums import expose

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
