from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from domain.documents.content import BlockKind
from domain.documents.markdown import MarkdownBlock, markdown
from domain.text.normalisation import normalise

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def block(kind, text, level=None):
    return MarkdownBlock(BlockKind(kind), level, text)


def test_headings_tables_and_legends():
    blocks = [
        block("HEADING", "Claims", 2),
        block("TABLE", "Part\tSize\na|b"),
        block("PARAGRAPH", "1. A valve"),
    ]
    assert markdown(blocks, ["CONFIDENTIAL"]) == (
        "> **CONFIDENTIAL**\n\n## Claims\n\n| Part | Size |\n| --- | --- |\n| a\\|b |  |\n\n1\\. A valve\n"
    )


@given(st.text("a1 \n\t#*_-+=.)[]()<>!`~|&;\\:", min_size=1).map(normalise).filter(bool))
def test_text_is_never_read_as_markup(text):
    tokens = PARSER.parse(markdown([block("PARAGRAPH", text)]))
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in tokens} == {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} <= {"text", "hardbreak"}
    assert "".join("".join(child.content for child in inline).split()) == "".join(text.split())
