"""Scripted LLM replies for knowledge-graph tests, and queries that fetch the resulting graph."""

import json
import re

SENTENCE = "The spring 12 pushes the valve 104 into the seat."
_PATTERN = re.compile(
    r"(?P<KARTA>.+?) (?:does (?P<negated>not) )?(?P<verb>push|pushes|holds|turns) "
    r"(?P<KARMA>.+?)(?: into (?P<SAMPRADANA>.+?))?\."
)

PAYLOAD = """errors { code message } traceId waiting next { action phase number variationId }
  run { id status sentencesTotal } analysis { id status sentence { id } }
  phase { status consensus } variation { id }"""
GRAPH = """query($id: ID!) { document(id: $id) { sentences { nodes { text graphStatus
  mentions { text entity { title } } events(includeUnverified: true) { kriya negated verified
  roles { karaka text start end entity { title } } } } } } }"""
PHASES = """query($id: ID!) { document(id: $id) { sentences { nodes { analysis { failureReason phases {
  name status calls consensus verified best { round number refinement }
  variations { status round number refinement fidelity feedback scores } } } } } } }"""


def parse_request(request):
    """Return what an LLM request asks for (a phase's name, or "scorer") and the data that it sends."""
    schema = request["response_format"]["json_schema"]["name"]
    names = {"Entities": "entities", "Kriyas": "kriya", "Roles": "karaka", "Score": "scorer"}
    return names.get(schema, schema), json.loads(request["messages"][1]["content"][0]["text"])


def faithful_reply(request):
    """Return the correct reply to an LLM request about a sentence that has the form of `SENTENCE`."""
    phase, data = parse_request(request)
    found = _PATTERN.fullmatch(data["sentence"]).groupdict()
    parts = {name: text for name, text in found.items() if name.isupper() and text}
    return {
        "entities": entities(*parts.values()),
        "kriya": {
            "kriyas": [
                {
                    "text": found["verb"],
                    "lemma": re.sub("e?s$", "", found["verb"]),
                    "negated": bool(found["negated"]),
                }
            ]
        },
        "karaka": {
            "roles": [{"kriya": found["verb"], "karaka": name, "text": text} for name, text in parts.items()]
        },
        "scorer": {"score": 90},
    }[phase]


def entities(*texts):
    """Return a reply to the entities phase that lists these texts."""
    return {"entities": [{"text": text} for text in texts]}


async def mutate(leadline, mutation, entity, **arguments):
    """Run a graph mutation on an entity, and return the payload. `arguments` are GraphQL literals."""
    literals = "".join(f", {name}: {value}" for name, value in arguments.items())
    return (await leadline.ask(f'mutation {{ {mutation}(id: "{entity["id"]}"{literals}) {{ {PAYLOAD} }} }}'))[
        mutation
    ]


async def sentences_of(leadline, document, query=GRAPH):
    """Return a document's sentences, with the fields that `query` selects."""
    return (await leadline.ask(query, id=document["id"]))["document"]["sentences"]["nodes"]
