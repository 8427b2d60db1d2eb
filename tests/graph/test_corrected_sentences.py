"""The knowledge graph after a correction of its document's words."""

from storage.models import Analysis, Work
from tests.support.corrections import correct
from tests.support.graphs import SENTENCE, sentences_of


async def test_a_corrected_sentence_is_analysed_again_and_the_others_only_move(idle, provider):
    text = f"{SENTENCE} The lever 3 holds the cam 5."
    document = (await idle.worked_through({"a.txt": text.encode()}))["a.txt"]
    await idle.ask(f'mutation {{ buildGraph(id: "{document["id"]}") {{ errors {{ code }} }} }}')
    await idle.worked_through()
    await correct(idle, document, {"<pushes>": "does not push"})
    assert (await sentences_of(idle, document))[0]["events"] == []
    # The second correction comes while the model is being asked about the first.
    await idle.work_by_hand(until=lambda: Work.exists(step="generate"))
    await correct(idle, document, {"<valve>": "piston"})
    text = (await idle.worked_through())["a.txt"]["text"]
    (first,), (second,) = (each["events"] for each in await sentences_of(idle, document))
    assert (first["negated"], first["roles"][1]["text"]) == (True, "the piston 104")
    assert [text[role["start"] : role["end"]] for role in second["roles"]] == ["The lever 3", "the cam 5"]
    assert await Analysis.all().count() == 4
