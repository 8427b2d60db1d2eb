import pytest

from domain.graph.findings import find_occurrences
from domain.graph.names import parse_entity_name
from domain.graph.phases import PHASES

SENTENCE = "The valve 104 does not open the port, and the cam lifts the port cover and lifts it."
ENTITIES, KRIYA, KARAKA = PHASES


def check(phase, earlier=None, **reply):
    return phase.check(phase.prompt.reply.model_validate(reply), SENTENCE, earlier or {})


def verbs(*said):
    return check(KRIYA, kriyas=[{"text": text, "lemma": "x", "negated": negated} for text, negated in said])


@pytest.mark.parametrize("text", ["valve 10", "alve", "the pump", "", ".*", "the", SENTENCE])
def test_an_entity_is_whole_words_of_the_sentence(text):
    checked = check(ENTITIES, entities=[{"text": "the CAM"}, {"text": text}])
    assert ([each.text for each in checked.findings], checked.fidelity, len(checked.feedback)) == (
        ["the cam"],
        0.5,
        1,
    )


def test_a_wrong_offset_is_not_believed():
    (found,) = check(ENTITIES, entities=[{"text": "the cam", "start": 3}]).findings
    assert SENTENCE[found.start : found.end] == "the cam"


@pytest.mark.parametrize(
    ("verb", "words"),
    [
        (("open", False), "is negated"),
        (("does not open", True), "one word"),
        (("the", False), "not a kriya"),
        (("valve", True), "Nothing"),
    ],
)
def test_a_verb_is_one_word_and_negated_as_the_sentence_has_it(verb, words):
    checked = verbs(verb)
    assert (checked.findings, words in checked.feedback[0]) == ((), True)


def test_a_role_joins_a_known_verb_to_a_known_entity_at_their_nearest():
    earlier = {
        "entities": [*find_occurrences("the port", SENTENCE)[:1], *find_occurrences("it", SENTENCE)],
        "kriya": verbs(("open", True), ("lifts", False), ("lifts", False)).findings,
    }
    roles = [("lifts#2", "it"), ("lifts#1", "port"), ("open", "the cam"), ("lifts", "the port")]
    checked = check(
        KARAKA, earlier, roles=[{"kriya": verb, "text": text, "karaka": "KARMA"} for verb, text in roles]
    )
    assert [(each.verb, each.start) for each in checked.findings] == [(50, 60), (75, 81)]
    assert [each.partition(" is ")[2] for each in checked.feedback] == [
        "not one of the given entities.",
        "not one of the given kriyas.",
    ]


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("The valve 104", "said control valve (104)", True),
        ("valves 104a", "a Valve 104A", True),
        ("the batteries", "each battery", True),
        ("the housings", "a housing", True),
        ("the bases", "the base", True),
        ("the switches", "a switch", True),
        ("valve 104", "valve 106", False),
        ("valve 104", "the valve", False),
        ("valve 104", "step 104", False),
        ("the first valve", "the second valve", False),
        ("the stem of the valve 104", "the valve 104", False),
    ],
)
def test_entities_merge_by_name_and_numeral(one, other, are_same):
    assert (parse_entity_name(one).key == parse_entity_name(other).key) is are_same


def test_a_pronoun_is_no_entity():
    assert [parse_entity_name(each) for each in ("It", "this", "they")] == [None] * 3


@pytest.mark.parametrize(
    ("phrase", "key"),
    [
        ("the valve 104 of the pump 12", "valve 104"),
        ("valves 104, 106", "valve 104"),
        ("the on/off in-line valve 104", "valve 104"),
        ("a plurality of valves", "valve"),
    ],
)
def test_a_longer_phrase_is_named_by_its_first_noun(phrase, key):
    assert parse_entity_name(phrase).key == parse_entity_name(key).key


@pytest.mark.parametrize(("lemma", "kept"), [("lift", "lift"), ("lie to the court", None), ("lower", None)])
def test_a_model_cannot_invent_a_lemma(lemma, kept):
    (verb,) = check(KRIYA, kriyas=[{"text": "lifts", "lemma": lemma, "negated": False}]).findings
    assert verb.lemma == kept


def test_a_model_cannot_point_into_a_word_or_store_a_null():
    checked = check(ENTITIES, entities=[{"text": "alve 1", "start": 5}, {"text": "a\0b"}])
    assert (checked.fidelity, "\0" in str(checked.feedback)) == (0, False)
