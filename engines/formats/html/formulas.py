"""Finds a page's formulas: MathML, and the pictures that stand in for it."""

import re

from selectolax.lexbor import LexborNode

from engines.formats.html.nodes import attribute, child_elements, names
from engines.formats.mathml import Math, linear
from engines.formats.notation import DEEPEST_FORMULA, too_deep
from engines.formats.reading import is_named_formula

# These hold a formula twice: as MathML, and drawn for browsers that lack it.
_WRAPPER_TAGS = ("math", "maths", "mjx-container")
_WRAPPER_CLASSES = {"katex", "mwe-math-element", "mathjax", "mathjax_svg", "mathjax_chtml"}
_CLASS = re.compile(r"(?:^|[-_])(?:maths?|equation|formula|latex|tex|chemistry)(?:$|[-_])")
# The USPTO names the picture of an equation or a structure after its number: -M00001, -C00001.
_SOURCE = re.compile(r"-[MC]\d{5}\.\w+\Z")
_FROM_WORD = re.compile(r"msEquation|ProgID=\"?Equation")


def is_formula(node: LexborNode) -> bool:
    if node.tag in ("math", "mjx-container"):
        return True
    is_wrapper = node.tag in _WRAPPER_TAGS or not _WRAPPER_CLASSES.isdisjoint(names(node))
    return is_wrapper and node.css_first("math") is not None


def formula_text(node: LexborNode) -> str:
    """Empty for a formula that is only drawn."""
    math = node.css_first("math")
    return linear(_math(math, 0)) if math else ""


def is_formula_picture(image: LexborNode) -> bool:
    if attribute(image, "img-content") in ("math", "chem") or _SOURCE.search(attribute(image, "src")[-40:]):
        return True
    alternative = attribute(image, "alt")
    if is_named_formula(alternative) or re.search(r"\\[a-zA-Z]+\s?\{|\{\\displaystyle", alternative):
        return True
    wrappers = [image]
    while len(wrappers) < 3 and _is_alone(wrappers[-1]) and (parent := wrappers[-1].parent):
        wrappers.append(parent)
    labels = (label for it in wrappers for label in (it.tag or "", *names(it)))
    return any(map(_CLASS.search, labels)) or any(map(_follows_equation, wrappers))


def _is_alone(node: LexborNode) -> bool:
    beside = (node.prev, node.next)
    return not any(it and (it.is_element_node or (it.text_content or "").strip()) for it in beside)


def _follows_equation(node: LexborNode) -> bool:
    """Word saves an equation as a comment, and then its picture."""
    before = node.prev
    for _ in range(4):
        if before is None or before.is_element_node or (before.text_content or "").strip():
            return False
        if _FROM_WORD.search(before.html or ""):
            return True
        before = before.prev
    return False


def _math(node: LexborNode, depth: int) -> Math:
    if depth > DEEPEST_FORMULA:
        raise too_deep()
    attributes = {name: setting or "" for name, setting in node.attributes.items()}
    return Math(
        node.tag or "", attributes, node.text(), [_math(it, depth + 1) for it in child_elements(node)]
    )
