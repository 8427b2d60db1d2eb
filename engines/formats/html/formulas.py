"""The recognition of a page's formulas: MathML, and the pictures that stand in for it."""

import re

from selectolax.lexbor import LexborNode

from engines.formats.formulas.mathml import MathElement, linearize
from engines.formats.formulas.notation import MAX_FORMULA_DEPTH, formula_too_deep_error
from engines.formats.html.nodes import attribute, child_elements, id_and_classes
from engines.formats.reading import is_formula_name

# These hold a formula twice: as MathML, and drawn for browsers that lack it.
_WRAPPER_TAGS = ("math", "maths", "mjx-container")
_WRAPPER_CLASSES = {"katex", "mwe-math-element", "mathjax", "mathjax_svg", "mathjax_chtml"}
_FORMULA_CLASS = re.compile(r"(?:^|[-_])(?:maths?|equation|formula|latex|tex|chemistry)(?:$|[-_])")
# The USPTO names the picture of an equation or a structure after its number: -M00001, -C00001.
_USPTO_FORMULA_FILE = re.compile(r"-[MC]\d{5}\.\w+\Z")
_WORD_EQUATION_COMMENT = re.compile(r"msEquation|ProgID=\"?Equation")
_FILE_NAME_TAIL_CHARS = 40
_MAX_WRAPPERS = 2
_MAX_NODES_BACK_TO_COMMENT = 4


def is_formula(node: LexborNode) -> bool:
    if node.tag in ("math", "mjx-container"):
        return True
    is_wrapper = node.tag in _WRAPPER_TAGS or not _WRAPPER_CLASSES.isdisjoint(id_and_classes(node))
    return is_wrapper and node.css_first("math") is not None


def formula_text(node: LexborNode) -> str:
    """Return a formula's MathML as text, or "" if it has none."""
    math = node.css_first("math")
    return linearize(_to_math_element(math, 0)) if math else ""


def is_formula_picture(img: LexborNode) -> bool:
    """Tell whether an `img` is a formula, by its attributes and the elements that wrap it."""
    file_name = attribute(img, "src")[-_FILE_NAME_TAIL_CHARS:]
    if attribute(img, "img-content") in ("math", "chem") or _USPTO_FORMULA_FILE.search(file_name):
        return True
    alt_text = attribute(img, "alt")
    if is_formula_name(alt_text) or re.search(r"\\[a-zA-Z]+\s?\{|\{\\displaystyle", alt_text):
        return True
    wrappers = [img]
    while len(wrappers) <= _MAX_WRAPPERS and _is_alone(wrappers[-1]) and (parent := wrappers[-1].parent):
        wrappers.append(parent)
    labels = (label for it in wrappers for label in (it.tag or "", *id_and_classes(it)))
    return any(map(_FORMULA_CLASS.search, labels)) or any(map(_follows_word_equation, wrappers))


def _is_alone(node: LexborNode) -> bool:
    beside = (node.prev, node.next)
    return not any(it and (it.is_element_node or (it.text_content or "").strip()) for it in beside)


def _follows_word_equation(node: LexborNode) -> bool:
    """Tell whether a node comes just after an HTML comment that holds a Word equation.

    When Word saves a web page, it writes each equation as such a comment, followed by a picture.
    """
    before = node.prev
    for _ in range(_MAX_NODES_BACK_TO_COMMENT):
        if before is None or before.is_element_node or (before.text_content or "").strip():
            return False
        if _WORD_EQUATION_COMMENT.search(before.html or ""):
            return True
        before = before.prev
    return False


def _to_math_element(node: LexborNode, depth: int) -> MathElement:
    if depth > MAX_FORMULA_DEPTH:
        raise formula_too_deep_error()
    attributes = {name: setting or "" for name, setting in node.attributes.items()}
    return MathElement(
        node.tag or "",
        attributes,
        node.text(),
        [_to_math_element(it, depth + 1) for it in child_elements(node)],
    )
