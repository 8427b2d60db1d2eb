"""The values that a page's form controls show, and the difference between a filled form and a site's own."""

import re

from selectolax.lexbor import LexborNode

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.formats.html.nodes import attribute, id_and_classes, sibling_element

_BOX_TYPES = ("checkbox", "radio")
_VALUELESS_TYPES = (
    "hidden",
    "password",
    "submit",
    "reset",
    "button",
    "image",
    "file",
    "search",
    "range",
    "color",
)
_SITE_CONTROL_NAME = re.compile(
    r"search|log-?in|sign-?(?:in|up)|subscri|newsletter|toggle|\b(?:q|s|query|lang|locale|sort|orderby|qty)\b"
)
_SITE_FORM_NAME = re.compile(r"search|log-?in|sign-?(?:in|up)|subscri|newsletter|cart|comment")
_MAX_WRAPPERS = 4


def is_box(node: LexborNode) -> bool:
    if node.tag == "input":
        return attribute(node, "type").lower() in _BOX_TYPES
    return attribute(node, "role") in _BOX_TYPES and "aria-checked" in node.attributes


def shown_value(node: LexborNode) -> str:
    """Return what a box, an `input` or a `select` shows. A prompt is no value, and nor is a search box's."""
    if attribute(node, "role") == "button":  # Some menus are opened by a check box.
        return ""
    if is_box(node):
        if node.tag != "input" and (
            node.css_first("input") or node.text().strip().startswith(("☐", "☑", "☒"))
        ):
            return ""
        is_ticked = "checked" in node.attributes or attribute(node, "aria-checked") == "true"
        return TICKED_BOX if is_ticked else EMPTY_BOX
    if _is_site_control(node):
        return ""
    if node.tag == "select":
        return "; ".join(filter(None, map(_option_text, _shown_options(node))))
    return "" if attribute(node, "type").lower() in _VALUELESS_TYPES else attribute(node, "value")


def label_after(box: LexborNode) -> LexborNode | None:
    """Return a box's label, if that is the next element."""
    label = sibling_element(box, "next")
    is_own = label is not None and label.tag == "label" and attribute(label, "for") == attribute(box, "id")
    return label if is_own and is_box(box) else None


def is_restyled_box(node: LexborNode) -> bool:
    """Tell whether a hidden element is a box in whose place the page draws one of its own, on its label."""
    if node.tag != "input" or not is_box(node) or _is_site_control(node):
        return False
    wrapper = node.parent
    for _ in range(_MAX_WRAPPERS):
        if wrapper is None:
            return False
        is_named = any("check" in it or "radio" in it for it in id_and_classes(wrapper))
        if is_named or wrapper.tag in ("label", "fieldset", "form"):
            return True
        wrapper = wrapper.parent
    return False


def is_filled_form(form: LexborNode) -> bool:
    """Tell whether a form records answers, and is not for searching, signing in or ordering."""
    names = " ".join(
        [*id_and_classes(form), *(attribute(form, it).lower() for it in ("role", "name", "action"))]
    )
    if _SITE_FORM_NAME.search(names) or form.css_first("input[type=password], input[type=search]"):
        return False
    inputs = form.css("input")
    if any(_is_site_control(it) for it in inputs if attribute(it, "type").lower() in ("", "text")):
        return False
    return (
        sum(map(is_box, inputs)) > 1
        or any(shown_value(it) not in ("", EMPTY_BOX) for it in inputs)
        or any(shown_value(it) for it in form.css("select") if it.css_first("option[selected]"))
        or any(it.text().strip() for it in form.css("textarea"))
    )


def _is_site_control(node: LexborNode) -> bool:
    names = " ".join([*id_and_classes(node), attribute(node, "name").lower()])
    goes_elsewhere = re.search(r"location|submit\(", attribute(node, "onchange"))
    return bool(goes_elsewhere or _SITE_CONTROL_NAME.search(names.replace("research", "")))


def _shown_options(select: LexborNode) -> list[LexborNode]:
    options = select.css("option")
    chosen = [it for it in options if "selected" in it.attributes]
    if "multiple" in select.attributes:
        return chosen
    is_list = attribute(select, "size") not in ("", "0", "1")
    return chosen[-1:] or ([] if is_list else [it for it in options if "disabled" not in it.attributes][:1])


def _option_text(option: LexborNode) -> str:
    is_prompt = "value" in option.attributes and not attribute(option, "value")
    return "" if is_prompt else attribute(option, "label") or option.text().strip()
