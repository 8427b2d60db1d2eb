import os

import pytest

from domain.errors import Unavailable
from domain.graph.phases import PHASES
from engines.parsing import Parser
from tests.support.graphs import mutate, sentences_of
from tests.support.patents import patent


@pytest.fixture(scope="module")
def parser():
    parser = Parser(os.environ.get("LEADLINE_TEST_PARSER_MODEL"))
    try:
        parser.name()
    except Unavailable as absence:
        pytest.skip(f"{absence} LEADLINE_TEST_PARSER_MODEL can name its folder.")
    return parser


def events(parser, sentence):
    """Through the same checks of fidelity as a model's replies."""
    (replies,), found = parser.parse([sentence]), {}
    for phase in PHASES:
        checked = phase.check(phase.parsed(replies[phase.name]), sentence, found)
        assert checked.feedback == ()
        found[phase.name] = checked.findings
    return [
        f"{'not ' * verb.negated}{verb.text}: "
        + "; ".join(f"{each.label} {each.text}" for each in found["karaka"] if each.verb == verb.start)
        for verb in found["kriya"]
    ]


CASES = {
    "In step 20, the pump 12 draws water from the tank 14 through a pipe (16).": [
        "draws: ADHIKARANA step 20; KARTA the pump 12; KARMA water; APADANA the tank 14; KARANA a pipe (16)"
    ],
    "The lever 5a is not moved by the operator.": ["not moved: KARMA The lever 5a; KARTA the operator"],
    "The controller is configured to open and close the valves 104 and 106.": [
        "open: KARTA The controller; KARMA the valves 104 and 106",
        "close: KARTA The controller; KARMA the valves 104 and 106",
    ],
    "A laser is used to cut the foil.": ["cut: KARANA A laser; KARMA the foil"],
    "The oxide is removed by etching.": ["removed: KARMA The oxide; KARANA etching"],
    "The frame has a spring which pushes the pin into a groove.": [
        "pushes: KARTA a spring; KARMA the pin; SAMPRADANA a groove"
    ],
    "The heat causes the wax to melt.": ["causes: KARTA The heat", "melt: KARTA the wax"],
    "As shown in FIG. 2, the housing comprises a molded cover.": [],
    "[0045] In one embodiment, data stored in the memory\nis encrypted using a key.": [
        "stored: KARMA data; ADHIKARANA the memory",
        "encrypted: KARMA data; KARANA a key",
    ],
    "(12)": [],
}


@pytest.mark.parametrize(("sentence", "expected"), CASES.items())
def test_a_kind_of_sentence(parser, sentence, expected):
    assert events(parser, sentence) == expected


@pytest.mark.slow
async def test_the_parser_builds_a_graph_and_sends_nothing(parser, idle, provider):
    document = (
        await idle.worked_through({"a": " ".join(f"The cam {n} turns the pin." for n in range(25)).encode()})
    )["a"]
    await mutate(idle, "startGraph", document, generator="PARSER")
    sentence = (await mutate(idle, "nextSentence", document))["analysis"]["sentence"]
    await mutate(idle, "startPhase", sentence, phase='"entities"')
    await mutate(idle, "generateVariation", sentence, phase='"entities"', number=1)
    await idle.work_by_hand()
    await mutate(idle, "buildGraph", document, generator="PARSER")
    await idle.worked_through()
    assert [
        [event["verified"] for event in each["events"]] for each in await sentences_of(idle, document)
    ] == [[True]] * 25
    assert (await idle.field(document, "Document", "graphStatus"), provider.requests) == (
        {"graphStatus": "COMPLETE"},
        [],
    )


async def test_a_graph_can_be_limited_to_the_claims(parser, idle):
    document = (await idle.worked_through({"a": patent(1, 2001)}))["a"]
    build = """mutation($id: ID!) {
      buildGraph(id: $id, generator: PARSER, claimsOnly: true) { errors { code } } }"""
    assert (await idle.ask(build, id=document["id"]))["buildGraph"]["errors"] == []
    await idle.work_by_hand()
    found = await idle.field(document, "Document", "sentences { nodes { text events { kriya } } }")
    analysed = [each["text"] for each in found["sentences"]["nodes"] if each["events"]]
    assert analysed
    assert all("A pump comprising" in text or "of claim 1" in text for text in analysed)
