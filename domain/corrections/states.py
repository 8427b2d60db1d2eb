"""The kinds of correction, and their statuses."""

from enum import StrEnum


class CorrectionKind(StrEnum):
    """A person's reading of the page, or a change that a certificate of correction makes."""

    READING = "READING"
    CERTIFICATE = "CERTIFICATE"


class CorrectionStatus(StrEnum):
    """A reading is CORRECTED or CONFIRMED. A certificate's change is OFFERED until a person decides."""

    CORRECTED = "CORRECTED"
    CONFIRMED = "CONFIRMED"
    OFFERED = "OFFERED"
    ACCEPTED = "ACCEPTED"
    DISMISSED = "DISMISSED"

    @classmethod
    def of_reading(cls, before: str, after: str) -> "CorrectionStatus":
        return cls.CONFIRMED if before == after else cls.CORRECTED
