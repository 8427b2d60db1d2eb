"""What a run ended with, in a form that holds no ids, so that two runs can be compared."""

from collections import defaultdict

QUERY = """query($corpus: String!) { documents(corpus: $corpus) { nodes {
  filename state settled completion text errorMessage
  pages { number kind method }
  chunks(first: 500) { nodes { text start end citation { label } } }
  images { nodes { pixelHash diagram { id description { text } } } }
  tasks { nodes { type image { pixelHash } candidate { pixelHash } } } } } }"""


def comparable(data):
    documents = {node["filename"]: node for node in data["documents"]["nodes"]}
    groups = defaultdict(set)
    for name, document in documents.items():
        for position, image in enumerate(document["images"]["nodes"]):
            if image["diagram"]:
                groups[image["diagram"].pop("id")].add((name, position))
    return documents, sorted(map(sorted, groups.values()))
