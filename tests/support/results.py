"""Reduces a corpus's results to a form without ids, so that two runs can be compared."""

from collections import defaultdict

QUERY = """query($corpus: String!) { documents(corpus: $corpus) { nodes {
  filename state settled completion text errorMessage
  pages { number kind method }
  chunks(first: 500) { nodes { text start end citation { label } } }
  images { nodes { pixelHash diagram { id description { text } } } }
  tasks { nodes { type image { pixelHash } candidate { pixelHash } } } } } }"""


def comparable(data):
    """Return a `QUERY` response's documents by name, and the groups of images that share a diagram."""
    documents = {node["filename"]: node for node in data["documents"]["nodes"]}
    groups = defaultdict(set)
    for name, document in documents.items():
        for position, image in enumerate(document["images"]["nodes"]):
            if image["diagram"]:
                groups[image["diagram"].pop("id")].add((name, position))
    return documents, sorted(map(sorted, groups.values()))
