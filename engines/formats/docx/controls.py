"""The values of content controls, such as drop-downs, date pickers and check boxes.

A control's content is normally what Word shows. It is not if it is only a prompt, if it is empty, or if the
control is bound to data that a program has changed. `ContentControls.resolve` rewrites those.
"""

import re
from contextlib import suppress
from datetime import date
from functools import cache, cached_property
from itertools import islice

from lxml import etree

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from domain.errors import BadInput
from engines.formats.docx.elements import (
    Element,
    attribute,
    child,
    children,
    find_outermost,
    is_on,
    local_name,
    value,
)
from engines.formats.docx.package import Package

_MAX_DATA_PARTS = 100
_MAX_BOUND_CHARS = 10_000
_MAX_TOTAL_BOUND_CHARS = 10_000_000
_MAX_BINDINGS = 20_000
_MAX_DATE_FORMAT_CHARS = 100
_STEP = re.compile(r"(@?)(?:[\w.-]+:)?([^\W\d][\w.-]*)(?:\[([1-9][0-9]{0,3})\])?")
_PROPERTY_STORES = {
    "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}": "core-properties",
    "{6668398D-A668-4E3E-A5EB-62B293D839F1}": "extended-properties",
}
_DATE_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "dddd": "%A",
    "ddd": "%a",
    "dd": "%d",
}
_BOXES = {"☐": EMPTY_BOX, "☒": TICKED_BOX, "☑": TICKED_BOX}


class ContentControls:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self._bound_value = cache(self._look_up)
        self._bound_chars = 0

    def resolve(self, root: Element) -> Element:
        """Rewrite the content of each control in a part as the value that it shows, and return the part."""
        for control in list(root.iter("{*}sdt")):
            # A control that holds others, such as a repeating section, has no value of its own.
            is_group = next(control.iterdescendants("{*}sdt"), None) is not None
            if not is_group and (shown := self._shown_value(control)) is not None:
                _replace_content(control, shown)
        return root

    def _shown_value(self, control: Element) -> str | None:
        """Return what a control shows, or None if its content is right as it stands."""
        settings = child(control, "sdtPr")
        if next(control.iter("{*}del"), None) is not None and not is_on(child(settings, "showingPlcHdr")):
            return None  # A tracked change has edited it, and its settings may keep the old value.
        content, bound = _text_in(child(control, "sdtContent")), self._data_of(child(settings, "dataBinding"))
        if (box := child(settings, "checkbox")) is not None:
            return _box_of(box, content, bound)
        is_prompt = is_on(child(settings, "showingPlcHdr")) and self._is_prompt(settings, content)
        is_blank = is_prompt or not content.strip()
        choices = next((it for name in ("dropDownList", "comboBox") for it in children(settings, name)), None)
        picker = child(settings, "date")
        if choices is not None and (
            chosen := bound or (is_blank and not is_prompt and attribute(choices, "lastValue"))
        ):
            return _display_text(choices, chosen)
        if picker is not None:
            stored = bound or (not is_prompt and attribute(picker, "fullDate"))
            if is_blank and stored:
                return _format_date(stored, value(picker, "dateFormat"))
        elif bound and (is_blank or (child(settings, "text") is not None and _differ(bound, content))):
            return bound if child(settings, "picture") is None else None
        return "" if is_prompt else None

    def _is_prompt(self, settings: Element | None, content: str) -> bool:
        """Tell whether content is the control's prompt. A program may fill it in and leave it so marked."""
        prompt = self._prompts.get(value(settings, "placeholder", "docPart"))
        return (
            not prompt
            or not _differ(prompt, content)
            or content.strip().startswith(("[", "Click ", "Choose "))
        )

    @cached_property
    def _prompts(self) -> dict[str | None, str]:
        glossary = self._package.optional_xml(self._package.related_part(self._main, "glossaryDocument"))
        return {
            value(part, "docPartPr", "name"): _text_in(child(part, "docPartBody"))
            for part in children(child(glossary, "docParts"), "docPart")
        }

    def _data_of(self, binding: Element | None) -> str:
        """Return the text that a control is bound to. Raise `BadInput` if the file binds too much."""
        if binding is None:
            return ""
        store_id = (attribute(binding, "storeItemID") or "").upper()
        text = self._bound_value(store_id, attribute(binding, "xpath") or "")
        self._bound_chars += len(text)
        if (
            self._bound_chars > _MAX_TOTAL_BOUND_CHARS
            or self._bound_value.cache_info().currsize > _MAX_BINDINGS
        ):
            raise BadInput("has too much data bound to its form controls", "Save it as a PDF, and add that.")
        return text

    def _look_up(self, store_id: str, path: str) -> str:
        """Return the text at a path in the document's data, or "" if it is missing or is not plain text."""
        stores = [root for each_id, root in self._stores if each_id == store_id or not (each_id and store_id)]
        text = next(filter(None, (_follow_path(root, path) for root in stores)), "")
        return text if len(text) <= _MAX_BOUND_CHARS and not text.startswith(("<?xml", "<pkg:")) else ""

    @cached_property
    def _stores(self) -> list[tuple[str, Element]]:
        """The id and the root of each part that holds data."""
        package = self._package
        parts = {package.related_part("", kind): store_id for store_id, kind in _PROPERTY_STORES.items()}
        linked = [it.part for it in package.relationships(self._main).values() if it.kind == "customXml"]
        for part in filter(None, linked[:_MAX_DATA_PARTS]):
            with suppress(BadInput):
                parts[part] = (attribute(package.related_xml(part, "customXmlProps"), "itemID") or "").upper()
        roots = ((store_id, package.optional_xml(part)) for part, store_id in parts.items())
        return [(store_id, root) for store_id, root in roots if root is not None]


def _follow_path(root: Element, path: str) -> str:
    """Return the text at a path of names and positions, such as /a:claim[1]/a:date[1].

    That is the only XPath that Word writes, and other expressions could take any time to evaluate.
    """
    steps = [_STEP.fullmatch(step) for step in path.strip("/").split("/")]
    if not steps[0] or steps[0][2] != local_name(root):
        return ""
    element = root
    for step in steps[1:]:
        if step is None:
            return ""
        if step[1]:
            return (attribute(element, step[2]) or "").strip()
        matches = islice(children(element, step[2]), int(step[3] or 1) - 1, None)
        if (found := next(matches, None)) is None:
            return ""
        element = found
    return "" if len(element) else (element.text or "").strip()


def _text_in(content: Element | None) -> str:
    return "" if content is None else "".join(it.text or "" for it in find_outermost(content, ("t",)))


def _differ(one: str, other: str) -> bool:
    return "".join(one.split()) != "".join(other.split())


def _box_of(box: Element, content: str, bound: str) -> str | None:
    """Return ☐ or ☒ for a check box, whichever signs it is drawn with."""
    sign = content.strip()
    if len(sign) > 1:  # The control has been stretched over other words.
        return None
    if bound:
        return TICKED_BOX if bound.lower() in ("1", "true") else EMPTY_BOX
    for state, shown in (("checkedState", TICKED_BOX), ("uncheckedState", EMPTY_BOX)):
        if sign and (value(box, state) or "").upper().zfill(4) == f"{ord(sign):04X}":
            return shown
    return _BOXES.get(sign) or (TICKED_BOX if is_on(child(box, "checked")) else EMPTY_BOX)


def _display_text(choices: Element, chosen: str) -> str:
    item = next((it for it in children(choices, "listItem") if attribute(it, "value") == chosen), None)
    return attribute(item, "displayText") or chosen


def _format_date(stored: str, pattern: str | None) -> str:
    """Write an ISO date in one of Word's formats, such as "MMMM d, yyyy". Return any other text as it is."""
    try:
        day = date.fromisoformat(stored[:10])
    except ValueError:
        return stored
    fields = {name: day.strftime(code) for name, code in _DATE_FIELDS.items()}
    fields |= {"M": str(day.month), "d": str(day.day)}
    pieces = re.findall(r"y+|M+|d+|'[^']*'|.", (pattern or "")[:_MAX_DATE_FORMAT_CHARS])
    if not pieces or any(it.isascii() and it.isalpha() and it not in fields for it in pieces):
        return day.isoformat()
    return "".join(fields.get(it, it.strip("'")) for it in pieces)


def _replace_content(control: Element, text: str) -> None:
    """Make text a control's only words, in the formatting of its first run."""
    content = _ensure(control, "sdtContent")
    runs = list(find_outermost(content, ("r",)))
    for run in runs:
        for piece in list(run.iterchildren("{*}t", "{*}sym", "{*}br", "{*}tab")):
            run.remove(piece)
    if not text:
        return
    if not runs:
        holder = next(control.iterancestors("{*}p", "{*}tr", "{*}tc", "{*}txbxContent"), content)
        missing = {"p": ["r"], "tr": ["tc", "p", "r"]}.get(local_name(holder), ["p", "r"])
        for name in missing:
            content = _ensure(content, name)
        runs = [content]
    etree.SubElement(runs[0], "t").text = text


def _ensure(parent: Element, name: str) -> Element:
    """Return the first descendant with this name, adding a child if there is none."""
    found = next(find_outermost(parent, (name,)), None)
    return etree.SubElement(parent, name) if found is None else found
