"""What the tables have in common."""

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
from domain.text.normalisation import LONGEST_NAME
from storage.database.wall import DraftKey, WallManager
from storage.index import Edition
from storage.models.declarations import OnPurge, ProvenanceScope

MAX_TITLE_LENGTH = 80

Choice = TypeVar("Choice", bound=StrEnum)


def choice(values: type[Choice], **options: Any) -> fields.Field[Choice]:
    """A column of fixed width and no comment, so that a new value needs no migration."""
    return fields.CharEnumField(values, max_length=32, description="", **options)


def optional_choice(values: type[Choice]) -> fields.Field[Choice | None]:
    return cast(fields.Field[Choice | None], choice(values, null=True))


def sha256(**options: Any) -> Any:
    return fields.CharField(max_length=64, **options)


def belongs_to(model: str, **options: Any) -> Any:
    """A foreign key with no reverse accessor: related rows are fetched in batches, never one by one."""
    return fields.ForeignKeyField(f"leadline.{model}", related_name=False, db_index=True, **options)


def any_in(columns: Iterable[str], values: list[Any]) -> Q:
    """Return the condition that at least one of the columns holds one of the values."""
    conditions: dict[str, Any] = {f"{column}__in": values for column in columns}
    return Q(join_type=Q.OR, **conditions)


class _Uncommented(ModelMeta):
    @classmethod
    def __prepare__(cls, *_: Any, **__: Any) -> dict[str, Any]:
        """Or Tortoise parses a table's whole module to look for comments, and every command starts late."""
        return {"_no_comments": True}


class Table(Model, metaclass=_Uncommented):
    """The base of every model."""

    on_purge: ClassVar[OnPurge] = OnPurge()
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
        """Return a condition that holds for every row that names one of these files."""
        return any_in(cls.blob_columns, hashes)


class LineageNode:
    """What lineage graphs and provenance reports show of a corpus or an entity."""

    entity_kind: ClassVar[EntityKind]

    def describe_briefly(self) -> str:
        """Return a few words that tell it from others of its kind. Every model gives its own."""
        raise NotImplementedError(type(self))

    @property
    def node_title(self) -> str:
        """Its brief description on one line, shortened if need be."""
        text = " ".join(self.describe_briefly().split())
        return text if len(text) <= MAX_TITLE_LENGTH else text[: MAX_TITLE_LENGTH - 1] + "…"

    def node_status(self, document_generation: int | None = None) -> str:
        """Return its state in one word. An `Extracted` entity's depends on its document's generation."""
        return "CURRENT"


class Corpus(Table, LineageNode):
    entity_kind = EntityKind.CORPUS
    on_purge = OnPurge(keep=("name", "head_hash", "embedding_model", "prices"))

    id = fields.UUIDField(primary_key=True)
    name = fields.CharField(max_length=LONGEST_NAME, unique=True)
    created_at = fields.DatetimeField()
    # Raised first in every ledger transaction: it locks the corpus, and tells subscribers to look.
    revision = fields.BigIntField(default=0)
    head_seq = fields.BigIntField(default=0)
    head_hash: str = sha256(default=GENESIS)
    registry_size = fields.IntField(default=0)
    # Which of its indexes is in use, and what the vectors in that were made with.
    index_edition = fields.BigIntField(default=0)
    embedding_model = fields.TextField(null=True)
    embedding_dimensions = fields.IntField(null=True)
    outside_models = fields.BooleanField(default=True)
    designated_to_outside_models = fields.BooleanField(default=False, db_default=False)
    # By model: the dollars for a million input and output tokens, as a manager gave them.
    prices: dict[str, list[float]] | None = fields.JSONField(null=True)
    budget_usd = fields.FloatField(null=True)
    budget_tokens = fields.BigIntField(null=True)
    # Kept here, and not summed from the requests, so that purging a document does not refund it.
    spent_usd = fields.FloatField(default=0)
    spent_tokens = fields.BigIntField(default=0)

    class Meta:
        manager = WallManager("id")

    @property
    def edition(self) -> Edition:
        return Edition(self.id, self.index_edition)

    @property
    def space(self) -> VectorSpace | None:
        """None until its first vector is made."""
        return (
            VectorSpace(self.embedding_model, self.embedding_dimensions or 0)
            if self.embedding_model
            else None
        )

    def price_of(self, model: str) -> Price | None:
        """Return the price that a manager gave for a model."""
        given = (self.prices or {}).get(model)
        return Price(*given) if given else None

    async def adopt(self, space: VectorSpace) -> None:
        self.embedding_model, self.embedding_dimensions = space
        await self.save(update_fields=("embedding_model", "embedding_dimensions"))

    def describe_briefly(self) -> str:
        return self.name


class Walled(Table):
    """A row that belongs to one corpus, and is invisible from any other."""

    purged_by: ClassVar[str | None] = None
    """The column that names its document, if the row is hidden while that is being purged."""
    drafted_by: ClassVar[DraftKey | None] = None
    """How to find its draft, if the row is written ahead and hidden until that is published."""

    corpus: Corpus = belongs_to("Corpus")
    corpus_id: UUID

    class Meta:
        abstract = True

    def __init_subclass__(cls) -> None:
        # Tortoise does not pass `Meta.manager` on to subclasses.
        cls._meta.manager = WallManager("corpus_id", cls.purged_by, cls.drafted_by)


class Entity(Walled, LineageNode):
    """A row that has a place in lineage."""

    provenance_fields: ClassVar[tuple[str, ...] | None] = None
    """The fields that provenance reports show. None leaves the model out of them."""

    id = fields.UUIDField(primary_key=True)
    created_at = fields.DatetimeField()

    class Meta:
        abstract = True

    @classmethod
    async def with_corpus(cls, id_: UUID | None) -> Self:
        """The entity that a caller named. One behind the wall is refused like one that does not exist."""
        found = await cls.filter(id=id_).select_related("corpus").first() if id_ else None
        if found is None:
            raise Refusal(ErrorCode.NOT_FOUND, f"There is no such {cls.entity_kind.noun}.")
        return found

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        """Return the condition for the rows that one document's provenance report shows."""
        return Q(document_id=scope.document_id)

    def provenance_facts(self) -> dict[str, object]:
        """Return what a provenance report says of it, by the name that the report uses."""
        return {name: getattr(self, name) for name in self.provenance_fields or ()}


class Stateful(Entity):
    """An entity that only the ledger changes."""

    machine: ClassVar[Machine[Any]]

    state: Any
    version = fields.IntField(default=1)
    # The place of its first event in the corpus's chain, which orders entities by arrival.
    seq = fields.BigIntField()

    class Meta:
        abstract = True

    def node_status(self, document_generation: int | None = None) -> str:
        return str(self.state)
