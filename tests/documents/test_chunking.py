from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st

from domain.documents.chunking import MAX_CHUNK_LENGTH, MIN_CHUNK_LENGTH, split_into_chunks
from domain.text.normalisation import normalise

pieces = st.sampled_from(["valve ", "It turns. ", "\n\n", "\n", "; ", "x", " ", "。", "阀", "𝛼", "\t"])
texts = st.lists(st.builds(str.__mul__, pieces, st.integers(1, 700)), max_size=25).map("".join).map(normalise)


@given(texts)
@example("x" * 2001)
@example("x" * 2000 + " y")
@example("x" + " " * 5000 + "y")
def test_chunks_are_within_bounds_and_lose_nothing(text):
    spans = split_into_chunks(text)
    assert all(min(MIN_CHUNK_LENGTH, len(text)) <= end - start <= MAX_CHUNK_LENGTH for start, end in spans)
    edges = [(0, 0), *spans, (len(text), len(text))]
    for (_, end), (start, _) in pairwise(edges):
        assert end <= start
        assert not text[end:start].strip()


def test_a_short_text_is_one_chunk_and_no_text_is_none():
    assert split_into_chunks("A valve.") == [(0, 8)]
    assert split_into_chunks("") == []


def test_a_paragraph_break_beats_a_nearer_sentence_end():
    paragraph = ("The valve opens. " * 40).strip()
    text = "\n\n".join([paragraph] * 5)
    assert all(set(text[start:end].split("\n\n")) == {paragraph} for start, end in split_into_chunks(text))


def test_a_long_paragraph_breaks_between_sentences_and_not_after_fig():
    text = ("As FIG. 3 shows, the valve opens. " * 200).strip()
    assert all(
        text[start:end].startswith("As") and text[start:end].endswith("opens.")
        for start, end in split_into_chunks(text)
    )
