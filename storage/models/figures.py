"""The tables of images, and of the registry of the diagrams that they show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.documents.content import Box, Guess, Line, Picture
from domain.figures import comparison
from domain.figures.classification import Rule
from domain.figures.descriptions import DescriptionDraft
from domain.figures.discussion import Discussion, Quotation
from domain.figures.images import DescriptionSource, DiagramType
from domain.figures.states import DESCRIPTION, IMAGE, DescriptionState, ImageState
from domain.review.tasks import ReviewQuestion, TaskType
from storage.models.base import Entity, Stateful, Walled, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT, OnPurge, ProvenanceScope
from storage.models.documents import Derived
from storage.models.passages import Cited

StoredPicture = tuple[Picture, str | None]
"""A picture without its pixels, and the hash of the blob that holds them, if any."""

_KEPT = TypeAdapter(list[StoredPicture])
_COMPARISON = TypeAdapter(comparison.Comparison)


class Cutting(Derived):
    # The figures that were cut out of one page. The row is temporary: it is kept until every page is cut, so
    # that the figures' labels can be resolved together.
    on_purge = DELETE_WITH_DOCUMENT
    blob_columns = ("pictures",)

    number = fields.IntField()
    pictures: list[Any] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation", "number"),)

    @property
    def kept(self) -> list[StoredPicture]:
        """The page's pictures, each with the hash of its blob."""
        return _KEPT.validate_python(self.pictures)

    @staticmethod
    def encode(kept: Sequence[StoredPicture]) -> Any:
        """Convert pictures and their blobs' hashes to the JSON that `pictures` stores, without the pixels."""
        return _KEPT.dump_python([(replace(picture, png=None), blob) for picture, blob in kept], mode="json")

    @classmethod
    def blobs_in(cls, values: Iterable[Any]) -> set[str]:
        return {blob for pictures in values for _, blob in _KEPT.validate_python(pictures) if blob}

    @classmethod
    def may_name_blobs(cls, hashes: list[str]) -> Q:
        # Match every row: the hashes are inside JSON, and these rows last only while a document is read.
        return Q()


class Diagram(Entity):
    # One drawing in the corpus's registry, shared by every image that shows it.
    entity_kind = EntityKind.DIAGRAM
    on_purge = OnPurge(delete_with={"canonical_id": "Image"})
    provenance_fields = ()

    # Counts up within the corpus, so that a duplicate check can ask what was registered after it looked.
    serial = fields.IntField()
    # The image that represents the diagram, and the description that is in use.
    canonical_id = fields.UUIDField(db_index=True)
    description_id = fields.UUIDField(null=True)
    # The hash and vector by which it is shortlisted as a possible duplicate, copied from one of its images.
    perceptual_hash = fields.TextField()
    embedding = fields.BinaryField()
    # Set while no image shows the diagram.
    retired_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("corpus", "serial"),)

    def describe_briefly(self) -> str:
        return f"Diagram {self.serial}"

    def node_status(self, document_generation: int | None = None) -> str:
        return "RETIRED" if self.retired_at else "CURRENT"

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return Q(id__in=scope.diagram_ids)


class Description(Stateful):
    # One version of the description of a diagram.
    entity_kind = EntityKind.DESCRIPTION
    machine = DESCRIPTION
    on_purge = OnPurge(delete_with={"image_id": "Image", "diagram_id": "Diagram"})
    provenance_fields = ("text", "source", "confidence", "approved_by")

    state = choice(DescriptionState)
    diagram: Diagram = belongs_to("Diagram")
    diagram_id: UUID
    # The image that it was written from.
    image_id = fields.UUIDField(db_index=True)
    number = fields.IntField()
    text = fields.TextField()
    # The part of `text` that is true wherever the diagram appears.
    seen = fields.TextField()
    source = choice(DescriptionSource)
    confidence = fields.FloatField()
    # The numerals and words that an LLM gave, but that are in neither the figure nor the text.
    unsupported: list[str] = fields.JSONField(default=list)
    request_id = fields.UUIDField(null=True)
    approved_by = fields.TextField(null=True)

    class Meta:
        unique_together = (("diagram", "number"),)

    @property
    def draft(self) -> DescriptionDraft:
        """The description's content as a `DescriptionDraft`, the value that the domain's rules take."""
        return DescriptionDraft(self.text, self.seen, self.source, self.confidence, tuple(self.unsupported))

    def describe_briefly(self) -> str:
        return f"Description {self.number} ({self.source.lower()})"

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return Q(id__in=scope.description_ids)


class Image(Cited, Stateful):
    # One figure or picture on one page of a document, with all that is known about it.
    entity_kind = EntityKind.IMAGE
    machine = IMAGE
    on_purge = OnPurge(delete_with={"document_id": "Document"}, unlink={"comparison_id": "Comparison"})
    blob_columns = ("blob",)
    provenance_fields = ("generation", "page", "caption", "diagram_type", "rule_reason", "similarity")

    state = choice(ImageState)
    page = fields.IntField(null=True)
    box: list[float] | None = fields.JSONField(null=True)
    # The degrees clockwise by which the picture was rotated to be upright.
    turned = fields.IntField(default=0)
    # Whether it is on a patent's drawing sheet, and whether it is on a front page or a cover.
    on_sheet = fields.BooleanField(default=False)
    cover = fields.BooleanField(default=False)
    blob: str | None = sha256(null=True)
    label = fields.TextField(null=True)
    label_boxes: list[list[float]] = fields.JSONField(default=list)
    caption = fields.TextField(null=True)
    # [start, end, text] for each passage that discusses it or, if `passages_nearby`, is merely near it.
    passages: list[list[Any]] = fields.JSONField(default=list)
    passages_nearby = fields.BooleanField(default=False)
    # [text, box, confidence] for each line of text that was read in it, then any guesses.
    lines: list[list[Any]] | None = fields.JSONField(null=True)
    lines_corrected_by = fields.TextField(null=True)

    diagram_type = optional_choice(DiagramType)
    rule = optional_choice(Rule)
    rule_reason = fields.TextField(null=True)
    # [task type, question], if a person is to be asked about its classification.
    class_doubt: list[str] | None = fields.JSONField(null=True)

    width = fields.IntField(null=True)
    height = fields.IntField(null=True)
    medium = optional_choice(comparison.Medium)
    pixel_hash: str | None = sha256(null=True)
    perceptual_hash = fields.TextField(null=True)
    embedding = fields.BinaryField(null=True)

    diagram: Diagram | None = belongs_to("Diagram", null=True)
    diagram_id: UUID | None
    similarity = fields.FloatField(null=True)
    comparison_id = fields.UUIDField(null=True)
    waiting_for = fields.TextField(null=True)
    # If HASHED, the similar image that must be checked before this one. If BLOCKED, the diagram that it will
    # link to once that diagram's description has been reprocessed.
    awaited_id = fields.UUIDField(null=True, db_index=True)
    ignored_reason = fields.TextField(null=True)
    # The person who ignored it, or null if a rule did.
    ignored_by = fields.TextField(null=True)
    error_message = fields.TextField(null=True)

    # Whether an edit replaced it, or it belongs to a generation that has been replaced or rolled back.
    archived = fields.BooleanField(default=False)
    # The image in the same place in the previous generation, and whether this one is unchanged from it.
    predecessor_id = fields.UUIDField(null=True)
    inherits = fields.BooleanField(default=False)
    # Its state before reprocessing. Set while it is reprocessed, and after a rollback.
    earlier_state = optional_choice(ImageState)

    class Meta:
        unique_together = (("document", "generation", "position"),)
        indexes = (("corpus_id", "seq"), ("corpus_id", "state"), ("corpus_id", "pixel_hash"))

    @property
    def shortlist_key(self) -> tuple[str, bytes]:
        """The perceptual hash and the vector by which possible duplicates of the image are shortlisted."""
        assert self.perceptual_hash, "set on the way to HASHED"
        return self.perceptual_hash, self.embedding or b""

    @property
    def read(self) -> tuple[Line, ...] | None:
        """The lines of text that were read in the picture, or None if it has not been read."""
        if self.lines is None:
            return None
        return tuple(
            Line(text, Box(*box), confidence, guesses=tuple(Guess(*each) for each in guesses))
            for text, box, confidence, *guesses in self.lines
        )

    @staticmethod
    def encode_lines(lines: Sequence[Line] | None) -> list[list[Any]] | None:
        """Convert lines of text to the JSON that `lines` stores."""
        if lines is None:
            return None
        return [[line.text, list(line.box), line.confidence, *map(list, line.guesses)] for line in lines]

    @property
    def picture(self) -> Picture:
        """The picture that the image was created from, without its pixels."""
        return Picture(
            None,
            self.page,
            Box(*self.box) if self.box else None,
            # A sheet prints no captions: there, the caption is the label's entry in the list of figures.
            caption=None if self.on_sheet else self.caption,
            problem=None if self.blob else self.error_message,
            label=self.label,
            label_boxes=tuple(Box(*box) for box in self.label_boxes),
            lines=self.read,
            turned=self.turned,
        )

    @property
    def discussion(self) -> Discussion:
        """The image's caption, and the passages of the document that discuss it."""
        return Discussion(
            self.caption, tuple(Quotation(*each) for each in self.passages), self.passages_nearby
        )

    @property
    def doubt(self) -> ReviewQuestion | None:
        """The question to ask a person about the image's classification, if any."""
        return (
            ReviewQuestion(TaskType(self.class_doubt[0]), self.class_doubt[1]) if self.class_doubt else None
        )

    def describe_briefly(self) -> str:
        return self.place.label

    def node_status(self, document_generation: int | None = None) -> str:
        return "ARCHIVED" if self.archived else super().node_status()

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return super().in_provenance_of(scope) | Q(id__in=scope.source_image_ids)

    def provenance_facts(self) -> dict[str, object]:
        return super().provenance_facts() | {"sha256": self.blob, "ignored_reason": self.ignored_reason}


class FigureEdit(Derived):
    # A person's edit of the figures on one page. It was made in `generation`, and holds in all later ones.
    on_purge = DELETE_WITH_DOCUMENT

    page = fields.IntField()
    # The number of its event in the corpus's audit chain, which orders the edits.
    seq = fields.BigIntField()
    # The ids of all the page's images, before the edit and after it.
    before: list[str] = fields.JSONField()
    after: list[str] = fields.JSONField()
    reason = fields.TextField()
    edited_by = fields.TextField()
    created_at = fields.DatetimeField()
    undone_by = fields.TextField(null=True)
    undone_at = fields.DatetimeField(null=True)

    class Meta:
        table = "figure_edit"


class Comparison(Walled):
    # The result of comparing an image with one candidate duplicate.
    on_purge = OnPurge(delete_with={"image_id": "Image", "candidate_id": "Image"})

    id = fields.UUIDField(primary_key=True)
    created_at = fields.DatetimeField()
    image_id = fields.UUIDField(db_index=True)
    candidate_id = fields.UUIDField(db_index=True)
    similarity = fields.FloatField()
    result: dict[str, Any] = fields.JSONField()

    @property
    def found(self) -> comparison.Comparison:
        """The stored result, as the domain's `Comparison`."""
        return _COMPARISON.validate_python(self.result)

    @staticmethod
    def encode(found: comparison.Comparison) -> dict[str, Any]:
        """Return the column values that store the result of a comparison."""
        return {"similarity": found.similarity, "result": _COMPARISON.dump_python(found, mode="json")}


class Parting(Walled):
    # A person's decision that two images are not duplicates, which also applies to their exact copies. Each
    # decision has two rows, one in each direction.
    on_purge = OnPurge(delete_with={"image_id": "Image", "other_id": "Image"})

    id = fields.UUIDField(primary_key=True)
    image_id = fields.UUIDField()
    pixel_hash: str = sha256(db_index=True)
    other_id = fields.UUIDField()
    other_hash: str = sha256()
