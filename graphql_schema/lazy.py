"""Names for annotations, where types refer to each other in a circle and cannot be imported yet."""

from typing import TYPE_CHECKING

from strawberry.types.lazy_type import LazyType

__all__ = ["Chunk", "Citation", "Document", "Image", "IngestionJob", "Sentence", "Task", "TextBlock"]

if TYPE_CHECKING:
    from graphql_schema.citations import Citation
    from graphql_schema.documents import Document
    from graphql_schema.images import Image
    from graphql_schema.jobs import IngestionJob
    from graphql_schema.passages import Chunk, Sentence, TextBlock
    from graphql_schema.tasks import Task
else:
    Chunk = LazyType("Chunk", "graphql_schema.passages")
    Citation = LazyType("Citation", "graphql_schema.citations")
    Document = LazyType("Document", "graphql_schema.documents")
    Image = LazyType("Image", "graphql_schema.images")
    IngestionJob = LazyType("IngestionJob", "graphql_schema.jobs")
    Sentence = LazyType("Sentence", "graphql_schema.passages")
    TextBlock = LazyType("TextBlock", "graphql_schema.passages")
    Task = LazyType("Task", "graphql_schema.tasks")
