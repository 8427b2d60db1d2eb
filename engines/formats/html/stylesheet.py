"""As much of a page's CSS as can change what its text says.

Word processors export superscripts, deletions and list styles as rules for a tag, a class or both.
Other selectors, media queries and linked sheets are ignored.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

Css = dict[str, str]

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)


class Stylesheet:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._rules: dict[str, Css] = defaultdict(dict)
        for sheet in page.css("style:not([media=print])"):
            for selectors, block in _rules(sheet.text()):
                css = _declarations(block)
                # Tabs and panels that a sheet hides are opened by scripts, so their text is the page's.
                css.pop("visibility", None)
                if css.get("display") == "none":
                    del css["display"]
                for selector in selectors.split(","):
                    self._rules[selector.strip()] |= css

    def of(self, node: LexborNode) -> Css:
        """What is declared for the element itself, with the more specific winning."""
        attributes, tag = node.attributes, node.tag or ""
        classes = (attributes.get("class") or "").split()
        css: Css = {}
        for selector in (tag, *(f"{prefix}.{name}" for prefix in ("", tag) for name in classes)):
            css |= self._rules.get(selector, {})
        return css | _declarations(attributes.get("style") or "")


def _rules(source: str) -> Iterator[tuple[str, str]]:
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", _COMMENT.sub("", source)):
        if brace == "{" and depth == 0:
            selectors = text.rpartition(";")[2]
        elif brace == "}" and depth == 1:
            yield selectors, text
        depth = max(0, depth + (1 if brace == "{" else -1))


def _declarations(block: str) -> Css:
    pairs = (declaration.partition(":") for declaration in block.lower().split(";"))
    return {name.strip(): setting.partition("!")[0].strip() for name, colon, setting in pairs if colon}
