"""The tables of what is read out of a patent's text: its record, its claims, and its numbered parts."""

from datetime import date
from functools import cached_property
from typing import Any
from uuid import UUID

from tortoise import fields

from domain.audit.events import EntityKind
from domain.documents.kinds import DocumentKind, Section, SectionKind
from domain.patents.claims import ClaimStatus
from domain.patents.limitations import limitation_label
from domain.patents.parts import NamedPart
from domain.patents.record import Fact, Field, short_name_of
from domain.text.spans import Span
from storage.models.base import MAX_TITLE_LENGTH, belongs_to, optional_choice
from storage.models.declarations import DELETE_WITH_DOCUMENT
from storage.models.documents import Derived, Document, Record, RecordSummary
from storage.models.passages import Passage


class Patent(Record):
    # A patent's record: the facts on its front page, and the sections of its text.
    document_kind = DocumentKind.PATENT
    on_purge = DELETE_WITH_DOCUMENT

    # The stored forms of `facts` and `sections`.
    read_facts: list[list[Any]] = fields.JSONField()
    divisions: list[list[Any]] = fields.JSONField()
    # A sentence for each way in which the record or the claims disagree with the rest of the document.
    discrepancies: list[str] | None = fields.JSONField(null=True)

    class Meta:
        unique_together = (("document", "generation"),)

    @cached_property
    def facts(self) -> list[Fact]:
        """The facts as they were read, without people's corrections."""
        return [Fact(Field(field), *rest) for field, *rest in self.read_facts]

    @cached_property
    def sections(self) -> list[Section]:
        return [Section(SectionKind(kind), *span) for kind, *span in self.divisions]

    @property
    def certificate(self) -> Section | None:
        """The section that holds the patent's certificate of correction, if it has one."""
        return next((each for each in self.sections if each.kind is SectionKind.CORRECTION), None)

    def values(self, field: Field, document: Document) -> list[str]:
        """Return a field's values as a person corrected them or, without a correction, as they were read."""
        if correction := document.corrections.get(field):
            return list(correction["values"])
        return [each.value for each in self.facts if each.field is field]

    def value(self, field: Field, document: Document) -> str | None:
        """Return the first of a field's `values`, or None if it has none."""
        return next(iter(self.values(field, document)), None)

    def summary(self, document: Document) -> RecordSummary:
        number, inventor, day, title = (
            self.value(field, document)
            for field in (Field.NUMBER, Field.INVENTOR, Field.PUBLICATION_DATE, Field.TITLE)
        )
        return RecordSummary(
            short_name_of(number, inventor), date.fromisoformat(day) if day else None, number, title
        )


class Glossary(Derived):
    # The names of a patent's numbered parts, such as "valve" for 104. It is separate from `PartList` because
    # every search for a figure needs the names, and not the mentions.
    on_purge = DELETE_WITH_DOCUMENT

    # Each part's name, by its reference numeral.
    names: dict[str, str] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation"),)


class PartList(Derived):
    # All the numbered parts of a patent, with every place where the text mentions them.
    on_purge = DELETE_WITH_DOCUMENT

    # By reference numeral: the part's name, and the span of each mention.
    entries: dict[str, list[Any]] = fields.JSONField()

    class Meta:
        table = "part_list"
        unique_together = (("document", "generation"),)

    @cached_property
    def parts(self) -> dict[str, NamedPart]:
        """The patent's parts, by reference numeral."""
        return {
            key: NamedPart(name, tuple(Span(*each) for each in spans))
            for key, (name, spans) in self.entries.items()
        }


class Claim(Passage):
    # One claim of a patent.
    entity_kind = EntityKind.CLAIM
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    status = optional_choice(ClaimStatus)
    depends_on: list[int] = fields.JSONField()
    # Whether a person has split or merged its limitations.
    is_recut = fields.BooleanField(default=False)

    class Meta:
        unique_together = (("document", "generation", "position"),)

    def describe_briefly(self) -> str:
        return f"Claim {self.number}"


class Limitation(Passage):
    # One limitation of a claim. `position` counts within the claim, from 0 for the preamble, and changes when
    # limitations are split or merged.
    entity_kind = EntityKind.LIMITATION
    on_purge = DELETE_WITH_DOCUMENT

    claim: Claim = belongs_to("Claim")
    claim_id: UUID
    claim_number = fields.IntField()
    # False once it has been merged into the limitation before it.
    current = fields.BooleanField(default=True)

    @property
    def label(self) -> str:
        return limitation_label(self.claim_number, self.position)

    def describe_briefly(self) -> str:
        return f"{self.label} {self.text[: 2 * MAX_TITLE_LENGTH]}"
