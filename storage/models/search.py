"""The table of vectors from which the search index is built."""

from tortoise import fields

from storage.models.base import sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT
from storage.models.documents import Derived


class Embedding(Derived):
    # The vectors of one chunk's or image's text, from one embedding model. A row is looked up by the hash of
    # the text, so a vector can never be paired with words that it was not made from.
    on_purge = DELETE_WITH_DOCUMENT

    text_hash: str = sha256()
    model = fields.CharField(max_length=200)
    dimensions = fields.IntField()
    # Little-endian float32 values: one vector for each window of the text.
    vectors = fields.BinaryField()

    class Meta:
        unique_together = (("document", "generation", "text_hash", "model"),)
