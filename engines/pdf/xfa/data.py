"""A form's data, and the rules by which its values are bound to the template's fields."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property

from lxml.etree import _Element as Element

from engines.pdf.xfa.packets import UnreadableForm, name_of

_STEP = re.compile(r"((?:\\.|[^.\[])+)(?:\[(\*|\d{1,6})\])?")
_ROOT = re.compile(r"(\$record|\$data|!data|xfa\.datasets\.data|xfa\.record|\$)(?:\.|$)")
_XHTML = "{http://www.w3.org/1999/xhtml}"
_NODE_KIND = "{http://www.xfa.org/schema/xfa-data/1.0/}dataNode"
_MAX_NODES = 200_000


def read_text(element: Element | None) -> str:
    """Return an element's text, with a line for each paragraph. Hidden and struck-out text is left out."""
    lines = "".join(_text_parts(element)).splitlines() if element is not None else []
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _text_parts(element: Element) -> Iterator[str]:
    is_rich = str(element.tag).startswith(_XHTML)
    if is_rich and re.search(r"line-through|display: ?none", element.get("style", "")):
        return
    for text, child in ((element.text, None), *((child.tail, child) for child in element)):
        if child is not None:
            yield from _text_parts(child)
            yield "\n" if name_of(child) in ("p", "br", "li", "value") else ""
        yield (text or "").replace("\n", " ") if is_rich else text or ""


class DataNode:
    """A value, or a group of them. An attribute counts as a value."""

    def __init__(self, name: str, parent: "DataNode | None", value: str | None) -> None:
        self.name, self.parent, self.value = name, parent, value
        self.children: defaultdict[str, list[DataNode]] = defaultdict(list)
        self.is_bound = False
        self.is_attribute = False

    @cached_property
    def lineage(self) -> "dict[DataNode | None, DataNode]":
        """This node and its ancestors, nearest first, each keyed by its parent."""
        return {self.parent: self} | (self.parent.lineage if self.parent else {})

    @cached_property
    def _waiting(self) -> "dict[str, deque[DataNode]]":
        return {name: deque(nodes) for name, nodes in self.children.items()}

    def next_unbound(self, name: str) -> "DataNode | None":
        return _next_unbound(self._waiting.get(name))


def _next_unbound(waiting: deque[DataNode] | None) -> DataNode | None:
    while waiting and waiting[0].is_bound:
        waiting.popleft()
    return waiting[0] if waiting else None


class FormData:
    """A form's data. Each value or group is bound once, in order, unless a field refers to it by path."""

    def __init__(self, data: Element | None) -> None:
        self.nodes: list[DataNode] = []
        self.root = DataNode("", None, None)
        for element in () if data is None else data:
            self._add(element, self.root)
        self.record = self.nodes[0] if self.nodes and self.nodes[0].value is None else self.root
        self._values: defaultdict[str, deque[DataNode]] = defaultdict(deque)
        for node in self.nodes:
            if node.value is not None:
                self._values[node.name].append(node)
        self._globals = {name: nodes[0] for name, nodes in self._values.items()}

    def _add(self, element: Element, parent: DataNode) -> None:
        is_value = all(str(it.tag).startswith(_XHTML) or name_of(it) == "value" for it in element)
        is_value = (is_value and element.get(_NODE_KIND) != "dataGroup") or element.get(
            _NODE_KIND
        ) == "dataValue"
        node = self._append(name_of(element), parent, read_text(element) if is_value else None)
        for name, value in element.items():
            if not name.startswith("{"):
                self._append(name, node, value).is_attribute = True
        for child in () if is_value else element:
            self._add(child, node)

    def _append(self, name: str, parent: DataNode, value: str | None) -> DataNode:
        if len(self.nodes) >= _MAX_NODES:
            raise UnreadableForm(f"it has more than {_MAX_NODES:,} values")
        self.nodes.append(node := DataNode(name, parent, value))
        parent.children[name].append(node)
        return node

    def bind(
        self, container: Element, scope: DataNode, is_group: bool, is_in_own_group: bool
    ) -> DataNode | None:
        """Return the next node for a field or a subform of the template, or None if there is none.

        `is_in_own_group` says whether `scope` is the data of the subform that holds the container.
        """
        rule = container.find("{*}bind")
        match, name = "once" if rule is None else rule.get("match", "once"), container.get("name", "")
        node = None
        if rule is not None and match == "dataRef":
            node = self._resolve(rule.get("ref", ""), scope)
        elif match == "global":
            node = scope.next_unbound(name) or self._globals.get(name)
        elif match == "once":
            node = next(filter(None, (it.next_unbound(name) for it in scope.lineage.values())), None)
            if not node and not is_group and not is_in_own_group:
                node = _next_unbound(self._values.get(name))
        if not node or (node.value if is_group else node.value is None):
            return None
        node.is_bound = True
        return node

    def _resolve(self, path: str, scope: DataNode) -> DataNode | None:
        """Return the node at a path such as "$record.inventors[*].name".

        A step with [*] takes the group that is being filled, or else the next one that is not yet bound.
        """
        root = _ROOT.match(path)
        node: DataNode | None = scope
        if root and root[1] != "$":
            node = self.record if "record" in root[1] else self.root
        for name, index in _STEP.findall(path[root.end() if root else 0 :]):
            if node is None:
                return None
            name = name.replace("\\", "")
            siblings, current = node.children.get(name, []), scope.lineage.get(node)
            if current and current.name == name and not index.isdigit():
                node = current
            elif index == "*":
                node = node.next_unbound(name)
            else:
                node = siblings[int(index or 0)] if int(index or 0) < len(siblings) else None
        return node

    def unbound_values(self) -> list[DataNode]:
        return [node for node in self.nodes if node.value and not node.is_bound and not node.is_attribute]
