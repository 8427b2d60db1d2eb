"""The words that a page's CSS strikes out, raises or numbers."""

import pytest

from domain.errors import BadInput

STRUCK, LIVE = "text-decoration: line-through", "text-decoration: none"
BODY = '<div id=claims class=a><p>a <i></i><span id=old class="b c" lang=en style="{}">red </span>cap</div>'


@pytest.fixture
def is_struck(text_of):
    def read(css, inline="", attributes=""):
        text = text_of(f"<!doctype html><style {attributes}>{css}</style>{BODY.format(inline)}")
        assert text in ("a cap", "a red cap")
        return text == "a cap"

    return read


@pytest.mark.parametrize(
    "selector",
    [
        *("#old", "SPAN", ".b.c", "span.b#old", ".a .b", "#claims span", "div > p > .b", "p>*", "i + span"),
        *("i ~ .b", "[lang=en]", "span:last-child", "p :nth-child(2)", "span:not(.x, #y)", ":is(.x, .b)"),
        *("h1, .b", "a:visited, .b", "p::before, .b", ".a /* note */ .b", r"#\6f ld"),
    ],
)
def test_a_selector_that_matches_strikes_the_word(is_struck, selector):
    assert is_struck(f"{selector} {{ {STRUCK} }}")


@pytest.mark.parametrize(
    "selector",
    [
        *("#new", ".B", ".b.x", ".b .a", ".a > .b", ".a.b", "span + i", "span:not(.b)", "span:first-child"),
        *(".b::before", ".b:after", ".b::first-letter", ".b:hover", ".b:unknown", "p:lexbor-contains(red)"),
        *("", ".b >", "> .b", "..b", "p > > .b", "svg|span", "#1", ".b:not()", r'[lang="\d800"]', ".b:"),
        pytest.param(":is(" * 3000 + ".x" + ")" * 3000, id="deep pseudo-classes"),
        pytest.param("[" * 3000 + "]" * 3000, id="deep brackets"),
    ],
)
def test_another_selector_leaves_the_word(is_struck, selector):
    assert not is_struck(f"{selector} {{ {STRUCK} }}")


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("#old", "div.a p span.b.c"),
        (".b", "html body div p span"),
        (".a .b", ".b"),
        ("span.b", ".b"),
        ("[lang]", "p span"),
        ("span:not(#x)", ".a .b.c"),
        ("span", ":where(#old)"),
        (".b.c", "#x, .b"),
    ],
)
def test_the_more_specific_rule_wins(is_struck, winner, loser):
    assert is_struck(f"{winner} {{ {STRUCK} }} {loser} {{ {LIVE} }}")
    assert not is_struck(f"{winner} {{ {LIVE} }} {loser} {{ {STRUCK} }}")


@pytest.mark.parametrize(
    ("css", "inline", "expected"),
    [
        (f".c {{ {LIVE} }} .b {{ {STRUCK} }}", "", True),
        (f".c {{ {STRUCK} }} .b {{ {LIVE} }}", "", False),
        (f"span {{ {STRUCK} !important }} #old {{ {LIVE} }}", "", True),
        (f".b {{ {STRUCK} ! IMPORTANT; {LIVE} }}", "", True),
        (f"#old {{ {STRUCK} }}", LIVE, False),
        (f"span {{ {STRUCK} !important }}", LIVE, True),
        (f"#old {{ {STRUCK} !important }}", f"{LIVE} !important", False),
        (f".b {{ text-decoration-line: line-through }} #old {{ {LIVE} }}", "", False),
        (f".b {{ {STRUCK}; text-decoration-line: underline }}", "", False),
        (f".b {{ {STRUCK}; text-decoration: }}", "", True),
        (f'.b {{ content: "}}"; *zoom: 1; {STRUCK} }}', "", True),
        (f'.b {{ content: "; {STRUCK}" }}', "", False),
        (f"<!-- @import 'a.css'; .b {{ {STRUCK} }} -->", "", True),
        pytest.param(f".b {{ order: {'9' * 5000}; {STRUCK} }}", "", True, id="long number"),
        ("", f"/* {STRUCK} */", False),
    ],
)
def test_the_cascade_decides(is_struck, css, inline, expected):
    assert is_struck(css, inline) is expected


@pytest.mark.parametrize(
    ("media", "expected"),
    [
        *((media, True) for media in ("", "all", "SCREEN", "only screen", "print, screen", "not print")),
        *((media, False) for media in ("print", "not screen", "screen and (max-width: 400px)")),
    ],
)
def test_only_rules_for_every_screen_apply(is_struck, media, expected):
    rule = f".b {{ {STRUCK} }}"
    assert is_struck(f"@media {media} {{ {rule} }}") is expected
    assert is_struck(rule, attributes=f'media="{media}"') is expected


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("@layer utilities", True),
        ("@supports (display: grid)", True),
        ("@supports not (display: grid)", False),
        ("@keyframes fade", False),
    ],
)
def test_rules_in_a_layer_or_for_a_modern_browser_apply(is_struck, group, expected):
    assert is_struck(f"{group} {{ .b {{ {STRUCK} }} }}") is expected


@pytest.mark.parametrize(
    ("css", "body", "expected"),
    [
        (".f span { vertical-align: super }", "<p class=f>10<span>6</span>", "10⁶"),
        ("#u { font: italic 12pt/1.2 'Symbol', serif }", "<p>5 <span id=u>m</span>m", "5 μm"),
        ("* { font: inherit }", "<p>5 <font face=Symbol><b>m</b></font>m", "5 μm"),
        ("ol { list-style-type: none } div > ol { list-style: upper-roman }", "<div><ol><li>A", "I. A"),
        ("#tabs .tab { display: none }", "<div id=tabs><p class=tab>Sizes", "Sizes"),
        (f"del b {{ {LIVE} }}", "<p>a <del><b>red </b></del>cap", "a cap"),
    ],
)
def test_other_properties_follow_the_cascade(text_of, css, body, expected):
    assert text_of(f"<style>{css}</style>{body}") == expected


def test_a_rule_for_each_paragraph_stays_within_the_budget(text_of, monkeypatch):
    monkeypatch.setattr("engines.formats.html.selectors.MAX_STEPS_PER_PAGE", 0)
    css = "".join(f"#p{number} span {{ {STRUCK} }}" for number in range(4000))
    body = "".join(f"<p id=p{number}>a <span>red </span>cap" for number in range(4000))
    assert set(text_of(f"<style>{css}</style>{body}").split("\n\n")) == {"a cap"}


@pytest.mark.parametrize(
    ("selector", "body"),
    [("div " * 12, "<div>" * 100), (".x ~ p ~ p ~ p", "<p>a" * 2000 + "<p class=x>")],
    ids=["descendants", "siblings"],
)
def test_rules_that_could_take_hours_are_refused(text_of, selector, body):
    with pytest.raises(BadInput, match="too complex"):
        text_of(f"<style>{selector} {{ {STRUCK} }}</style>{body}")
