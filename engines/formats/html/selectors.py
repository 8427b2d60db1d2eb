"""CSS selectors: their specificity, and the elements that they match.

selectolax does the matching, and can be slow, because it searches a whole tree for each selector and
backtracks. So each search is confined to the subtrees that have the selector's rarest tag, class or id, and
its cost is estimated before it starts.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from math import prod
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from domain.errors import BadInput
from engines.formats.html.nodes import attribute, child_elements

Token = Any
"""A component value from tinycss2, which has no type annotations."""
Specificity = tuple[int, int, int]

# A step is one test of one element by selectolax, and takes some 20 ns.
MAX_STEPS_PER_PAGE = 300_000_000
MAX_EXTRA_STEPS_PER_ELEMENT = 3_000
_STEPS_PER_SEARCH = 150
_STEPS_PER_MATCH = 100
_MAX_SELECTOR_TOKENS = 100
_MAX_PSEUDO_CLASS_DEPTH = 5

_STATIC_PSEUDO_CLASS = re.compile(
    r"root|empty|link|any-link|checked|(?:first|last|only|nth|nth-last)-(?:child|of-type)"
)


class Compound(NamedTuple):
    """The part of a selector that describes one element, such as `p.note`."""

    combinator: str
    """The combinator before it: " ", ">", "+" or "~", or "" for the first."""
    names: tuple[str, ...]
    """The tag, `.class` and `#id` names that the element must have, in lower case. `*` is always included."""
    counts_siblings: bool


class Selector(NamedTuple):
    text: str
    specificity: Specificity
    compounds: tuple[Compound, ...]


def split_at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    return [list(group) for is_comma, group in groupby(tokens, key=lambda it: it == ",") if not is_comma]


def parse_selector(tokens: Sequence[Token]) -> Selector | None:
    """Parse one selector from its tokens. Return None if it is invalid or unsupported.

    These are unsupported: pseudo-elements, `:has()`, states such as `:hover`, and combinators in `:not()`.
    """
    if len(tokens) > _MAX_SELECTOR_TOKENS:
        return None
    compounds: list[Compound] = []
    specificities, combinator = [], ""
    for is_combinator, group in groupby(tokens, key=_is_combinator):
        part = list(group)
        if is_combinator:
            combinator = "".join(it.value for it in part).strip() or " "
            continue
        if (specificity := _specificity(part)) is None:
            return None
        specificities.append(specificity)
        counts_siblings = ":nth-" in tinycss2.serialize(part).lower()
        compounds.append(Compound(combinator if compounds else "", _required_names(part), counts_siblings))
    text = tinycss2.serialize(tokens).strip()
    return Selector(text, _total(specificities), tuple(compounds)) if compounds else None


def _is_combinator(token: Token) -> bool:
    return token.type == "whitespace" or token in (">", "+", "~")


def _required_names(compound: list[Token]) -> tuple[str, ...]:
    names = ["*"]
    for before, token in zip(["", *compound], compound, strict=False):
        if token.type == "hash":
            names.append(f"#{token.value}")
        elif token.type == "ident" and before != ":":
            names.append(f".{token.value}" if before == "." else token.value)
    return tuple(name.lower() for name in names)


def _specificity(compound: list[Token], depth: int = 0) -> Specificity | None:
    """Count a compound selector's ids, classes and tags. Return None if any part is unsupported."""
    counts: list[Specificity | None] = []
    for before, token in zip(["", *compound], compound, strict=False):
        if before == ":":
            counts.append(_pseudo_class_specificity(token, depth))
        elif token.type == "hash" and token.is_identifier:
            counts.append((1, 0, 0))
        elif token.type == "ident":
            counts.append((0, 1, 0) if before == "." else (0, 0, 1))
        elif token.type == "[] block" and _is_flat(token.content):
            counts.append((0, 1, 0))
        elif token not in (".", ":", "*"):
            return None
    return None if None in counts else _total(list(filter(None, counts)))


def _pseudo_class_specificity(token: Token, depth: int) -> Specificity | None:
    if token.type == "ident":
        return (0, 1, 0) if _STATIC_PSEUDO_CLASS.fullmatch(token.lower_value) else None
    if (
        token.type != "function"
        or depth >= _MAX_PSEUDO_CLASS_DEPTH
        or len(token.arguments) > _MAX_SELECTOR_TOKENS
    ):
        return None
    if _STATIC_PSEUDO_CLASS.fullmatch(token.lower_name):
        is_plain = _is_flat(token.arguments) and "of" not in tinycss2.serialize(token.arguments).lower()
        return (0, 1, 0) if is_plain else None
    arguments = [_specificity(_stripped(it), depth + 1) for it in split_at_commas(token.arguments)]
    if token.lower_name not in ("not", "is", "where") or not arguments or None in arguments:
        return None
    return (0, 0, 0) if token.lower_name == "where" else max(filter(None, arguments))


def _is_flat(tokens: list[Token]) -> bool:
    return not any(it.type.endswith(("block", "function", "error")) for it in tokens)


def _stripped(tokens: list[Token]) -> list[Token]:
    kept = [index for index, token in enumerate(tokens) if token.type != "whitespace"]
    return tokens[kept[0] : kept[-1] + 1] if kept else []


def _total(counts: list[Specificity]) -> Specificity:
    ids, classes, tags = map(sum, zip((0, 0, 0), *counts, strict=True))
    return ids, classes, tags


@dataclass(slots=True)
class _Occurrences:
    """Where one tag, class or id occurs in a page."""

    count: int = 0
    outermost: list[LexborNode] = field(default_factory=list)
    subtree_size: int = 0
    """The total number of elements in the subtrees of `outermost`, counting their roots."""
    nesting: int = 0
    """The greatest depth to which the occurrences are nested in one another."""
    siblings: int = 0
    """The greatest number of child elements that the parent of any occurrence has."""

    @property
    def search_steps(self) -> int:
        return self.subtree_size + _STEPS_PER_SEARCH * len(self.outermost)


class Matcher:
    """A matcher of CSS selectors against one page, with a work budget that grows with the page's size."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._index = _index_names(page)
        self._steps_left = MAX_STEPS_PER_PAGE + MAX_EXTRA_STEPS_PER_ELEMENT * self._index["*"].count

    def select(self, selector: Selector) -> list[LexborNode]:
        """Return the elements that a selector matches. Raise `BadInput` if the page's budget runs out."""
        compounds = selector.compounds
        if any(name not in self._index for it in compounds for name in it.names):
            return []
        # A match lies at or inside the element of each compound, unless a sibling combinator leads away.
        enclosing = [it for it, after in pairwise(compounds) if after.combinator in (" ", ">")]
        scopes = [self._index[name] for it in (*enclosing, compounds[-1]) for name in it.names]
        scope = min(scopes, key=lambda it: it.search_steps)
        candidates = min(scope.subtree_size, self._least("count", compounds[-1]))
        self._spend(scope.search_steps + candidates * self._steps_per_candidate(compounds))
        try:
            matches = [node for root in scope.outermost for node in root.css(selector.text)]
        except (SelectolaxError, UnicodeError):
            return []
        self._spend(_STEPS_PER_MATCH * len(matches))
        return matches

    def _steps_per_candidate(self, compounds: Sequence[Compound]) -> int:
        """Estimate the most steps that selectolax could take to test one element against a selector.

        This is the number of ways in which ancestors and siblings could match the compounds, times the number
        of elements that are visited for each way.
        """
        walk = sum(self._least("siblings", it) for it in compounds if it.counts_siblings)
        ways = []
        for before, compound in pairwise(compounds):
            if compound.combinator == " ":
                walk += self._index["*"].nesting
                ways.append(self._least("nesting", before))
            elif compound.combinator == "~":
                walk += self._least("siblings", compound)
                ways.append(min(self._least("siblings", before), self._least("count", before)))
            else:
                ways.append(1)
        # The leftmost compound's first match ends the search.
        return prod(ways[1:]) * (walk + len(compounds))

    def _least(self, measure: str, compound: Compound) -> int:
        return min(int(getattr(self._index[name], measure)) for name in compound.names)

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            # Skipping the remaining rules could leave struck-out words in the text.
            raise BadInput(
                "has style rules that are too complex to apply", "Print it to a PDF, and add that."
            )


def _index_names(page: LexborHTMLParser) -> dict[str, _Occurrences]:
    """Map each tag, `.class` and `#id`, in lower case, to its occurrences. `*` is every element."""
    index: dict[str, _Occurrences] = defaultdict(_Occurrences)
    open_counts: dict[str, int] = defaultdict(int)
    visited = 0
    # An element is pushed once to be entered, and again, with its names and position, to be left.
    stack: list[tuple[LexborNode, int] | tuple[set[str], int]] = [(page.root, 1)] if page.root else []
    while stack:
        match stack.pop():
            case LexborNode() as node, siblings:
                classes = (f".{name}" for name in attribute(node, "class").split())
                names = set(map(str.lower, ("*", node.tag or "", f"#{attribute(node, 'id')}", *classes)))
                for name in names:
                    found = index[name]
                    open_counts[name] += 1
                    found.count += 1
                    found.outermost += [node] if open_counts[name] == 1 else []
                    found.nesting = max(found.nesting, open_counts[name])
                    found.siblings = max(found.siblings, siblings)
                children = child_elements(node)
                stack += [(names, visited), *((child, len(children)) for child in children)]
                visited += 1
            case set() as names, position:
                for name in names:
                    open_counts[name] -= 1
                    index[name].subtree_size += 0 if open_counts[name] else visited - position
    return index
