"""Exposes the enums of corrections, with their descriptions."""

from domain.corrections.states import CorrectionKind, CorrectionStatus
from graphql_schema.core.enums import expose

expose(
    CorrectionKind,
    "Where a correction comes from.",
    READING="A person read the page. The document's text has their words.",
    CERTIFICATE="A certificate of correction makes the change. The text stays as printed.",
)
expose(
    CorrectionStatus,
    "What a person did with a correction's words.",
    CORRECTED="A person replaced the words as read.",
    CONFIRMED="A person found the words as read to be right.",
    OFFERED="Nobody has decided yet whether the certificate's change was read rightly.",
    ACCEPTED="A person accepted the certificate's change.",
    DISMISSED="A person dismissed the certificate's change. Citations leave it out.",
)
