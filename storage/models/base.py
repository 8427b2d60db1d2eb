"""The base classes and column helpers that all models share, and the `Corpus` model."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, ClassVar, Self, TypeVar, cast
from uuid import UUID

from tortoise import fields
from tortoise.expressions import Q
from tortoise.models import Model, ModelMeta

from domain.audit.events import GENESIS, EntityKind
from domain.errors import ErrorCode, Refusal
from domain.llm.prompts import Price
from domain.search.matches import VectorSpace
from domain.state_machine import Machine
from domain.text.normalisation import MAX_NAME_LENGTH
from storage.database.wall import DraftKey, WallManager
from storage.index import Edition
from storage.models.declarations import OnPurge, ProvenanceScope

MAX_TITLE_LENGTH = 80

Choice = TypeVar("Choice", bound=StrEnum)


def choice(values: type[Choice], **options: Any) -> fields.Field[Choice]:
    """Define an enum column. It has a fixed width and no comment, so that a new value needs no migration."""
    return fields.CharEnumField(values, max_length=32, description="", **options)


def optional_choice(values: type[Choice]) -> fields.Field[Choice | None]:
    return cast(fields.Field[Choice | None], choice(values, null=True))


def sha256(**options: Any) -> Any:
    """Define a column that holds a SHA-256 hash in hexadecimal."""
    return fields.CharField(max_length=64, **options)


def belongs_to(model: str, **options: Any) -> Any:
    """Define an indexed foreign key with no reverse accessor.

    Without one, code cannot fetch a parent's children one parent at a time by accident.
    """
    return fields.ForeignKeyField(f"leadline.{model}", related_name=False, db_index=True, **options)


class _NoCommentsMeta(ModelMeta):
    """A metaclass that stops Tortoise from parsing each model's module for comments, which slows start-up."""

    @classmethod
    def __prepare__(cls, *_: Any, **__: Any) -> dict[str, Any]:
        return {"_no_comments": True}


class Table(Model, metaclass=_NoCommentsMeta):
    """The base of every model."""

    on_purge: ClassVar[OnPurge] = OnPurge()
    """The rules for what the purge of a document does to this model's rows."""
    blob_columns: ClassVar[tuple[str, ...]] = ()
    """The columns that name files in the blob store. Backups, purges and `verify` find the files by these."""

    class Meta:
        abstract = True

    @classmethod
    def blobs_in(cls, values: Iterable[Any]) -> set[str]:
        """Return the hashes of the files that these values of `blob_columns` name."""
        return set(filter(None, values))

    @classmethod
    def may_name_blobs(cls, hashes: list[str]) -> Q:
        """Return a query condition that matches every row which refers to one of these stored files.

        It may match other rows too, so check the rows with `blobs_in`.
        """
        conditions: dict[str, Any] = {f"{column}__in": hashes for column in cls.blob_columns}
        return Q(join_type=Q.OR, **conditions)


class LineageNode:
    """A mixin that gives a corpus or an entity a title and a status, for lineage and provenance reports."""

    entity_kind: ClassVar[EntityKind]

    def describe_briefly(self) -> str:
        """Return a few words that distinguish this row from others of its kind. Each model overrides it."""
        raise NotImplementedError(type(self))

    @property
    def node_title(self) -> str:
        """The row's brief description on one line, shortened to `MAX_TITLE_LENGTH`."""
        text = " ".join(self.describe_briefly().split())
        return text if len(text) <= MAX_TITLE_LENGTH else text[: MAX_TITLE_LENGTH - 1] + "…"

    def node_status(self, document_generation: int | None = None) -> str:
        """Return the row's status in one word, such as CURRENT or ARCHIVED.

        `document_generation` is the current generation of the row's document. Only `Extracted` rows use it.
        """
        return "CURRENT"


class Corpus(Table, LineageNode):
    # One matter: a set of documents, with its own audit chain, search index, and rules and budget for LLMs.
    entity_kind = EntityKind.CORPUS
    on_purge = OnPurge(keep=("name", "head_hash", "embedding_model", "prices"))

    id = fields.UUIDField(primary_key=True)
    name = fields.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    created_at = fields.DatetimeField()
    # A change counter. Every ledger transaction raises it first, which locks the corpus and wakes
    # subscribers.
    revision = fields.BigIntField(default=0)
    # The number and the hash of the last event in the audit chain.
    head_seq = fields.BigIntField(default=0)
    head_hash: str = sha256(default=GENESIS)
    # The serial of the diagram that was registered last.
    registry_size = fields.IntField(default=0)
    # The edition of the search index that is in use, and the embedding model that made its vectors.
    index_edition = fields.BigIntField(default=0)
    embedding_model = fields.TextField(null=True)
    embedding_dimensions = fields.IntField(null=True)
    # Whether documents may be sent to outside LLMs, and whether designated documents may be too.
    outside_models = fields.BooleanField(default=True)
    designated_to_outside_models = fields.BooleanField(default=False, db_default=False)
    # By LLM: the dollars for a million input tokens and for a million output tokens, as a manager set them.
    prices: dict[str, list[float]] | None = fields.JSONField(null=True)
    budget_usd = fields.FloatField(null=True)
    budget_tokens = fields.BigIntField(null=True)
    # Spending is kept here, not summed from the requests, so that purging a document does not refund it.
    spent_usd = fields.FloatField(default=0)
    spent_tokens = fields.BigIntField(default=0)

    class Meta:
        manager = WallManager("id")

    @property
    def edition(self) -> Edition:
        """The edition of the search index that is in use."""
        return Edition(self.id, self.index_edition)

    @property
    def space(self) -> VectorSpace | None:
        """The embedding model and dimensions of the corpus's vectors, or None if it has no vectors yet."""
        return (
            VectorSpace(self.embedding_model, self.embedding_dimensions or 0)
            if self.embedding_model
            else None
        )

    def price_of(self, model: str) -> Price | None:
        """Return the price that a manager set for an LLM, if any."""
        given = (self.prices or {}).get(model)
        return Price(*given) if given else None

    async def adopt(self, space: VectorSpace) -> None:
        """Save the embedding model and dimensions that the corpus's vectors use."""
        self.embedding_model, self.embedding_dimensions = space
        await self.save(update_fields=("embedding_model", "embedding_dimensions"))

    def describe_briefly(self) -> str:
        return self.name


class Walled(Table):
    """A row that belongs to one corpus, and is invisible from any other."""

    purged_by: ClassVar[str | None] = None
    """The column that holds the id of the row's document. If set, the row is hidden during its purge."""
    drafted_by: ClassVar[DraftKey | None] = None
    """The columns that match the row to its draft, if the row is hidden until that draft is published."""

    corpus: Corpus = belongs_to("Corpus")
    corpus_id: UUID

    class Meta:
        abstract = True

    def __init_subclass__(cls) -> None:
        # Tortoise does not pass `Meta.manager` on to subclasses.
        cls._meta.manager = WallManager("corpus_id", cls.purged_by, cls.drafted_by)


class Entity(Walled, LineageNode):
    """A row that has an id in lineage."""

    provenance_fields: ClassVar[tuple[str, ...] | None] = None
    """The fields that provenance reports show. If None, the reports leave out this model's rows."""

    id = fields.UUIDField(primary_key=True)
    created_at = fields.DatetimeField()

    class Meta:
        abstract = True

    @classmethod
    async def with_corpus(cls, id_: UUID | None) -> Self:
        """Return the entity with this id, with its corpus loaded, or refuse as NOT_FOUND.

        An entity that the caller may not see is refused exactly like one that does not exist.
        """
        found = await cls.filter(id=id_).select_related("corpus").first() if id_ else None
        if found is None:
            raise Refusal(ErrorCode.NOT_FOUND, f"There is no such {cls.entity_kind.noun}.")
        return found

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        """Return the condition for the rows that one document's provenance report shows."""
        return Q(document_id=scope.document_id)

    def provenance_facts(self) -> dict[str, object]:
        """Return the facts that a provenance report shows for this entity, by their names in the report."""
        return {name: getattr(self, name) for name in self.provenance_fields or ()}


class Stateful(Entity):
    """An entity with a state machine and a version. Only the ledger changes it."""

    machine: ClassVar[Machine[Any]]

    state: Any
    version = fields.IntField(default=1)
    # The number of its first event in the corpus's audit chain, which orders entities by arrival.
    seq = fields.BigIntField()

    class Meta:
        abstract = True

    def node_status(self, document_generation: int | None = None) -> str:
        return str(self.state)
