"""Merges a form's template with its data, to give its text and fields in reading order."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml.etree import _Element as Element

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.pdf.xfa.data import DataNode, FormData, read_text
from engines.pdf.xfa.labels import arrange, column_headings, own_label, widget_of
from engines.pdf.xfa.packets import Packets, UnreadableForm, name_of

_HIDDEN = ("hidden", "invisible", "inactive")
_WITHOUT_TEXT = ("button", "signature", "barcode")
_MAX_PARTS = 50_000
_MAX_CHARACTERS = 5_000_000
_PRESENCE_SCRIPT = re.compile(r"(?<![\w-])([\w-]{1,100})[\"')\]\d\[]{0,8}\.presence")


@dataclass(frozen=True, slots=True)
class Entry:
    """A field, or a piece of the form's own text."""

    text: str
    """The line that shows it, which is empty for a blank field with no caption."""
    path: tuple[str, ...] = ()
    """The names of a field's subforms, and then its own. A radio button has the path of its group."""
    value: str = ""
    """What the data says of the field: its text as displayed, or a ticked box. Empty if it says nothing."""


@dataclass(frozen=True, slots=True)
class _Place:
    """Where the merge has got to in the template, the data and the saved state."""

    scope: DataNode
    state: Element | None
    path: tuple[str, ...] = ()
    has_own_group: bool = False
    is_hidden: bool = False
    may_be_shown: bool = False
    """Whether it is hidden only until a script shows it, which cannot be known without running the script."""


class Merge:
    """The entries of a form, with counts of the values that are left out of them."""

    def __init__(self, packets: Packets) -> None:
        self.hidden_values = self.unread_values = 0
        self._parts = self._characters = 0
        self._data, self._is_saved = FormData(packets.data), packets.state is not None
        self._layouts: dict[Element, list[tuple[Element, str]]] = {}
        self._masters: list[Entry] = []
        self._saved: dict[Element, defaultdict[tuple[str, str], deque[Element]]] = {}
        self._scripted: set[str] = set()
        body: list[Entry] = []
        if packets.template is not None and (root := packets.template.find("{*}subform")) is not None:
            for script in packets.template.iter("{*}script"):
                self._scripted.update(_PRESENCE_SCRIPT.findall(script.text or ""))
            start = _Place(self._data.record, packets.state)
            body = list(self._read_container(root, self._enter(root, start), ()))
        unbound = self._data.unbound_values()
        if any(entry.value for entry in body) or self.hidden_values or self.unread_values:
            self.unbound_values = len(unbound)
        else:
            # The template has no place for any of the data, so its own names must serve as labels.
            body += [Entry(_labelled(it.name, it.value or ""), (it.name,), it.value or "") for it in unbound]
            self.unbound_values = 0
        self.entries = [*{entry.text: entry for entry in self._masters}.values(), *body]

    def _enter(self, part: Element, place: _Place) -> _Place:
        """Return the place within the next instance of a subform or a field."""
        self._parts += 1
        if self._parts > _MAX_PARTS or self._characters > _MAX_CHARACTERS:
            raise UnreadableForm(f"it has more than {_MAX_PARTS:,} parts or {_MAX_CHARACTERS:,} characters")
        name, state = part.get("name", ""), None
        if place.state is not None:
            if place.state not in self._saved:
                self._saved[place.state] = defaultdict(deque)
                for child in place.state:
                    self._saved[place.state][name_of(child), child.get("name", "")].append(child)
            waiting = self._saved[place.state][name_of(part), name]
            state = waiting.popleft() if waiting else None
        hides = ((None if state is None else state.get("presence")) or part.get("presence")) in _HIDDEN
        is_unsure = hides and not self._is_saved and name in self._scripted
        is_named = name and name_of(part) not in ("area", "subformSet", "pageSet")
        return replace(
            place,
            state=state,
            path=(*place.path, name) if is_named else place.path,
            is_hidden=place.is_hidden or hides,
            may_be_shown=place.may_be_shown or is_unsure,
        )

    def _read_container(
        self, container: Element, place: _Place, headings: tuple[str, ...]
    ) -> Iterator[Entry]:
        if container not in self._layouts:
            self._layouts[container] = arrange(container, headings)
        headings = column_headings(container) or headings
        # Values are bound in the order of the template, which need not be that of the page.
        labels, read = dict(self._layouts[container]), {}
        for part in container:
            if part in labels:
                read[part] = list(self._read_part(part, labels[part], place, headings))
        for part, _ in self._layouts[container]:
            yield from read[part]

    def _read_part(self, part: Element, label: str, place: _Place, headings: tuple[str, ...]) -> list[Entry]:
        kind = name_of(part)
        if kind == "subform":
            return [
                it
                for inner in self._instances(part, place)
                for it in self._read_container(part, inner, headings)
            ]
        inner = self._enter(part, place)
        if kind == "draw":
            entries = [Entry(line) for line in _default_value(part, inner).splitlines()]
        elif kind == "field":
            entries = self._read_field(part, label, inner)
        elif kind == "exclGroup":
            entries = self._read_group(part, label, inner)
        elif kind == "pageArea":
            self._masters += self._read_container(part, inner, ())
            return []
        else:
            return list(self._read_container(part, inner, headings))
        self._characters += sum(len(entry.text) for entry in entries)
        if not inner.is_hidden:
            return entries
        filled = sum(1 for entry in entries if entry.value)
        self.unread_values += filled if inner.may_be_shown else 0
        self.hidden_values += 0 if inner.may_be_shown else filled
        return []

    def _instances(self, subform: Element, place: _Place) -> Iterator[_Place]:
        """Yield a place for each instance of a subform: one for each group of data, within its limits."""
        least, most = _occurrences(subform)
        groups: dict[DataNode, None] = {}
        while most < 0 or len(groups) < most:
            group = self._data.bind(subform, place.scope, is_group=True, is_in_own_group=True)
            if group is None or group in groups:
                break
            groups[group] = None
            yield replace(self._enter(subform, place), scope=group, has_own_group=True)
        count = len(groups)
        # A subform with no group of its own repeats for as long as its fields find values.
        while count < least or (not groups and count != most and _has_more_values(subform, place.scope)):
            count += 1
            yield replace(
                self._enter(subform, place), has_own_group=place.has_own_group and not subform.get("name")
            )

    def _bound_value(self, part: Element, place: _Place) -> str | None:
        node = self._data.bind(part, place.scope, is_group=False, is_in_own_group=place.has_own_group)
        return node.value if node else None

    def _read_field(self, field: Element, label: str, place: _Place) -> list[Entry]:
        bound, widget = self._bound_value(field, place), widget_of(field)
        value = _default_value(field, place) if bound is None else bound
        if widget in _WITHOUT_TEXT:
            return []
        if widget in ("passwordEdit", "imageEdit"):
            self.hidden_values += bool(bound and widget == "passwordEdit")
            self.unread_values += bool(bound and widget == "imageEdit")
            return []
        if widget == "checkButton":
            return [_check_box(field, label, place, value == _on_value(field), is_bound=bound is not None)]
        shown = _display_text(field, place, value) if widget == "choiceList" else value
        is_fixed = bound is None and field.get("access") in ("readOnly", "protected", "nonInteractive")
        text = _labelled(label or (own_label(field) if shown and not is_fixed else ""), shown)
        return [Entry(text, place.path, shown if bound else "")]

    def _read_group(self, group: Element, label: str, place: _Place) -> list[Entry]:
        """Return a group of radio buttons. Its value is that of the button that is on."""
        chosen = self._bound_value(group, place)
        entries = [Entry(label)] if label else []
        for button, caption in arrange(group, ()):
            inner = replace(self._enter(button, place), path=place.path)
            if name_of(button) == "field" and (place.is_hidden or not inner.is_hidden):
                own = self._bound_value(button, place) if chosen is None else chosen
                is_on = (_default_value(button, inner) if own is None else own) == _on_value(button)
                entries.append(_check_box(button, caption, inner, is_on, is_bound=own is not None))
        self.unread_values += bool(chosen and chosen != "0" and not any(entry.value for entry in entries))
        return entries


def _occurrences(subform: Element) -> tuple[int, int]:
    """Return the least and the most times that a subform appears. A most of -1 is no limit."""
    occur = subform.find("{*}occur")
    stated = {} if occur is None else {k: int(v) for k, v in occur.items() if re.fullmatch(r"-?\d{1,6}", v)}
    least = max(stated.get("min", 1), 0)
    return least, stated.get("max", max(least, 1))


def _has_more_values(subform: Element, scope: DataNode) -> bool:
    fields = (it for it in subform.iterfind("{*}field") if it.find("{*}bind") is None)
    nodes = (scope.next_unbound(field.get("name", "")) for field in fields)
    return any(node and node.value is not None for node in nodes)


def _default_value(part: Element, place: _Place) -> str:
    saved = None if place.state is None else place.state.find("{*}value")
    value = part.find("{*}value") if saved is None else saved
    return "" if value is None or value.find("{*}image") is not None else read_text(value)


def _on_value(field: Element) -> str:
    first = field.find("{*}items/*")
    return "1" if first is None else read_text(first)


def _check_box(field: Element, label: str, place: _Place, is_on: bool, is_bound: bool) -> Entry:
    box = TICKED_BOX if is_on else EMPTY_BOX
    return Entry(f"{box} {label or own_label(field)}", place.path, box if is_on and is_bound else "")


def _display_text(field: Element, place: _Place, value: str) -> str:
    """Return the text that a choice list shows for its value, or for each of several."""
    lists = (place.state is not None and place.state.findall("{*}items")) or field.findall("{*}items")
    if len(lists) < 2:
        return ", ".join(value.splitlines())
    saved, shown = lists[:2] if lists[0].get("save") == "1" else lists[1::-1]
    texts = dict(zip(map(read_text, saved), map(read_text, shown), strict=False))
    return ", ".join(texts.get(choice, choice) for choice in value.splitlines())


def _labelled(label: str, value: str) -> str:
    separator = " " if label.endswith((":", "?", "：")) else ": "
    return " ".join(f"{label}{separator if label else ''}{value}".split())
