"""Names for annotations, where types refer to each other in a circle and cannot be imported yet."""

from typing import TYPE_CHECKING

from strawberry.types.lazy_type import LazyType

__all__ = [
    "Analysis", "Chunk", "Citation", "Comparison", "Diagram", "DiagramDescription", "Document", "Event",
    "GraphRun", "Image", "IngestionJob", "Mention", "ModelRequest", "Node", "Patent", "Savings", "Sentence",
    "Task", "TextBlock",
]  # fmt: skip

if TYPE_CHECKING:
    from graphql_schema.citations import Citation
    from graphql_schema.comparisons import Comparison
    from graphql_schema.diagrams import Diagram, DiagramDescription
    from graphql_schema.documents import Document
    from graphql_schema.graph.analyses import Analysis, GraphRun
    from graphql_schema.graph.facts import Event, Mention
    from graphql_schema.images import Image
    from graphql_schema.jobs import IngestionJob
    from graphql_schema.nodes import Node
    from graphql_schema.passages import Chunk, Sentence, TextBlock
    from graphql_schema.patents import Patent
    from graphql_schema.spending import ModelRequest, Savings
    from graphql_schema.tasks import Task
else:
    Analysis = LazyType("Analysis", "graphql_schema.graph.analyses")
    Event = LazyType("Event", "graphql_schema.graph.facts")
    GraphRun = LazyType("GraphRun", "graphql_schema.graph.analyses")
    Mention = LazyType("Mention", "graphql_schema.graph.facts")
    Chunk = LazyType("Chunk", "graphql_schema.passages")
    Citation = LazyType("Citation", "graphql_schema.citations")
    Comparison = LazyType("Comparison", "graphql_schema.comparisons")
    Diagram = LazyType("Diagram", "graphql_schema.diagrams")
    DiagramDescription = LazyType("DiagramDescription", "graphql_schema.diagrams")
    Document = LazyType("Document", "graphql_schema.documents")
    Image = LazyType("Image", "graphql_schema.images")
    IngestionJob = LazyType("IngestionJob", "graphql_schema.jobs")
    ModelRequest = LazyType("ModelRequest", "graphql_schema.spending")
    Node = LazyType("Node", "graphql_schema.nodes")
    Patent = LazyType("Patent", "graphql_schema.patents")
    Savings = LazyType("Savings", "graphql_schema.spending")
    Sentence = LazyType("Sentence", "graphql_schema.passages")
    Task = LazyType("Task", "graphql_schema.tasks")
    TextBlock = LazyType("TextBlock", "graphql_schema.passages")
