"""The CSS cascade, for the few properties that change a page's text.

Pages mark deletions, superscripts and list numbers with CSS, and hide text with it. These are ignored: linked
sheets, nested rules, and media queries that test anything but the window's width. Rules in a `@layer` rank
like any others.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import tinycss2
import tinycss2.ast
from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.formats.html.lengths import holds_on_desktop
from engines.formats.html.nodes import attribute
from engines.formats.html.selectors import (
    Matcher,
    Selector,
    Specificity,
    Token,
    parse_selector,
    split_at_commas,
)

Css = dict[str, str]
"""The value of each property that is declared for an element, in lower case and without quotes."""

_ALIASES = {
    "list-style": "list-style-type",
    "text-decoration": "text-decoration-line",
    **dict.fromkeys(("padding-top", "padding-bottom"), "padding"),
    "overflow-y": "overflow",
}
_KEYWORD_PROPERTIES = {
    *("display", "font-family", "font-weight", "list-style-type", "text-align", "text-decoration-line"),
    *("vertical-align", "visibility", "white-space", "position", "overflow", "animation", "animation-name"),
    *("background-clip", "-webkit-background-clip", "background-image", "grid-area", "text-shadow"),
    *("-webkit-text-stroke", "-webkit-text-stroke-width"),
}
# These are kept as they are written, with their units and functions.
_VERBATIM_PROPERTIES = {
    *("color", "background-color", "-webkit-text-fill-color", "opacity", "font-size", "clip", "clip-path"),
    *("left", "top", "right", "margin-left", "margin-top", "text-indent", "transform", "padding"),
    *("height", "max-height", "width", "max-width"),
}
_COLOUR_FUNCTION = re.compile(r"rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color")
_NOT_A_COLOUR = re.compile(r"none|(?:no-)?repeat.*|scroll|fixed|local|top|bottom|left|right|center|.*-box")
_FONT_SIZE = re.compile(r"(?<![\w.])(?:0(?![\w.])|[\d.]{1,12}(?:[a-z]+|%))")
_MAX_VALUE_TOKENS = 40
_UP_TO_FONT_SIZE = re.compile(r"\A[^,]*\d[^\s,]*\s+")
_MAX_AT_RULE_DEPTH = 10
# tinycss2 fails on a number too long for Python to convert.
_EXCESS_DIGITS = re.compile(r"(?<=\d{100})\d+")


class _Declaration(NamedTuple):
    """One CSS declaration. Its fields are in order of precedence, so the greater of two tuples wins."""

    is_important: bool
    is_inline: bool
    specificity: Specificity
    position: tuple[int, int]
    name: str
    value: str


_Winners = dict[str, _Declaration]


class Stylesheet:
    """The `<style>` elements and `style` attributes of one page."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._winners: dict[int, _Winners] = defaultdict(dict)
        self._parse_inline = cache(_parse_inline)
        self.has_unseen_rules = _has_unseen_rules(page)
        """Whether rules that the file does not hold, or a dark colour scheme, may colour the page."""
        if rules := _rules_by_selector(page):
            matcher = Matcher(page)
            for selector, winners in rules.items():
                for node in matcher.select(selector):
                    _cascade(self._winners[node.mem_id], winners.values())

    def css_of(self, node: LexborNode) -> Css:
        """Return the values that win the cascade for the element itself, without inherited ones."""
        winners = dict(self._winners.get(node.mem_id, {}))
        _cascade(winners, self._parse_inline(attribute(node, "style")))
        return {name: it.value for name, it in winners.items() if it.value not in ("inherit", "unset")}


def _has_unseen_rules(page: LexborHTMLParser) -> bool:
    if page.css_first("link[rel~=stylesheet i], meta[name=color-scheme]"):
        return True
    return any(re.search(r"@import|[{;\s]color-scheme\s*:", sheet.text()) for sheet in page.css("style"))


def _cascade(winners: _Winners, declarations: Iterable[_Declaration]) -> None:
    for declaration in declarations:
        winners[declaration.name] = max(declaration, winners.get(declaration.name, declaration))


def _rules_by_selector(page: LexborHTMLParser) -> dict[Selector, _Winners]:
    """Return the winning declarations of each distinct selector in the page's `<style>` elements.

    Rules that share a selector are merged, since pasted fragments repeat a sheet many times.
    """
    merged: dict[Selector, _Winners] = defaultdict(dict)
    for position, rule in enumerate(_page_rules(page)):
        if declarations := list(_declarations(rule.content, position)):
            for selector in filter(None, map(parse_selector, split_at_commas(rule.prelude))):
                ranked = (it._replace(specificity=selector.specificity) for it in declarations)
                _cascade(merged[selector], ranked)
    return merged


def _page_rules(page: LexborHTMLParser) -> Iterator[Token]:
    for sheet in page.css("style"):
        if _is_for_screens(_tokenize(attribute(sheet, "media"))):
            yield from _style_rules(_tokenize(sheet.text()))


def _style_rules(tokens: list[Token], depth: int = 0) -> Iterator[Token]:
    for rule in tinycss2.parse_stylesheet(tokens):
        if isinstance(rule, tinycss2.ast.QualifiedRule):
            yield rule
        elif isinstance(rule, tinycss2.ast.AtRule) and depth < _MAX_AT_RULE_DEPTH and _applies(rule):
            yield from _style_rules(rule.content or [], depth + 1)


def _applies(group: Token) -> bool:
    """Tell whether a present-day browser on a screen would apply the rules inside an at-rule."""
    if group.lower_at_keyword == "media":
        return _is_for_screens(group.prelude)
    if group.lower_at_keyword == "supports":
        return not _as_text(group.prelude).startswith("not")
    return bool(group.lower_at_keyword == "layer")


def _is_for_screens(media_queries: list[Token]) -> bool:
    return any(holds_on_desktop(_as_written(query)) for query in split_at_commas(media_queries) or [[]])


def _parse_inline(style: str) -> list[_Declaration]:
    return [it._replace(is_inline=True) for it in _declarations(_tokenize(style), 0)]


def _declarations(block: list[Token], position: int) -> Iterable[_Declaration]:
    """Return a block's winning declaration for each property that matters, with shorthands expanded."""
    winners: _Winners = {}
    for index, item in enumerate(tinycss2.parse_blocks_contents(block)):
        if not isinstance(item, tinycss2.ast.Declaration):
            continue
        values = _expand(_ALIASES.get(item.lower_name, item.lower_name), item.value)
        _cascade(
            winners,
            (
                _Declaration(item.important, False, (0, 0, 0), (position, index), name, value)
                for name, value in values.items()
                if value
            ),
        )
    return winners.values()


def _expand(name: str, tokens: list[Token]) -> dict[str, str]:
    """Return the value that a declaration gives to each property that matters."""
    if name == "font":
        size = _FONT_SIZE.search(_as_written(tokens))
        return {
            "font-family": _UP_TO_FONT_SIZE.sub("", _as_text(tokens)),
            "font-size": size[0] if size else "",
        }
    if name == "background":
        return _expand_background(tokens)
    if name in _VERBATIM_PROPERTIES:
        return {name: _as_written(tokens)}
    return {name: _as_text(tokens)} if name in _KEYWORD_PROPERTIES else {}


def _expand_background(tokens: list[Token]) -> dict[str, str]:
    colour, picture = "transparent", "none"
    for token in tokens:
        if token.type == "url" or (
            token.type == "function" and not _COLOUR_FUNCTION.fullmatch(token.lower_name)
        ):
            picture = "?"
        elif token.type in ("hash", "function", "ident") and not _NOT_A_COLOUR.fullmatch(_as_text([token])):
            colour = _as_written([token])
    return {"background-color": colour, "background-image": picture}


def _tokenize(css: str) -> list[Token]:
    return list(tinycss2.parse_component_value_list(_EXCESS_DIGITS.sub("", css), skip_comments=True))


def _as_written(tokens: list[Token]) -> str:
    """Return tokens as their source in lower case, or "?" if they are many or are nested."""
    inner = [each for it in tokens for each in getattr(it, "arguments", None) or getattr(it, "content", ())]
    if len(tokens) + len(inner) > _MAX_VALUE_TOKENS or any(
        it.type.endswith(("block", "function")) for it in inner
    ):
        return "?"
    return " ".join(tinycss2.serialize(tokens).lower().split())


def _as_text(tokens: list[Token]) -> str:
    """Join tokens into lowercase words, with "?" for each function or bracket."""
    words = (getattr(it, "representation", None) or getattr(it, "value", "?") for it in tokens)
    return " ".join("".join(words).lower().split())
