"""Writes a knowledge graph as GraphML or JSON-LD."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from lxml import etree

from domain.graph.export import Edge, GraphFormat, Vertex, VertexAttributes

_GRAPHML_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_GRAPHML_TYPES = {bool: "boolean", int: "int", str: "string"}
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(vertices: Collection[Vertex], edges: Collection[Edge], form: GraphFormat) -> str:
    return _as_graphml(vertices, edges) if form is GraphFormat.GRAPHML else _as_json_ld(vertices, edges)


def _as_graphml(vertices: Collection[Vertex], edges: Collection[Edge]) -> str:
    def tag(name: str) -> str:
        return f"{{{_GRAPHML_NAMESPACE}}}{name}"

    def add(kind: str, facts: VertexAttributes, **attributes: str) -> None:
        element = etree.SubElement(graph, tag(kind), attributes)
        for name, value in facts.items():
            keys[f"{kind}-{name}"] = {
                "for": kind,
                "attr.name": name,
                "attr.type": _GRAPHML_TYPES[type(value)],
            }
            text = _ILLEGAL_IN_XML.sub("\ufffd", value) if isinstance(value, str) else json.dumps(value)
            etree.SubElement(element, tag("data"), key=f"{kind}-{name}").text = text

    keys: dict[str, dict[str, str]] = {}
    root = etree.Element(tag("graphml"), nsmap={None: _GRAPHML_NAMESPACE})
    graph = etree.Element(tag("graph"), edgedefault="directed")
    for vertex in vertices:
        add("node", {"type": vertex.type} | vertex.facts, id=str(vertex.id))
    for edge in edges:
        role: VertexAttributes = {"karaka": edge.karaka, "text": edge.text}
        add("edge", role, source=str(edge.source), target=str(edge.target))
    for id_, attributes in keys.items():
        etree.SubElement(root, tag("key"), attributes, id=id_)
    root.append(graph)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True).decode()


def _as_json_ld(vertices: Collection[Vertex], edges: Collection[Edge]) -> str:
    roles: defaultdict[UUID, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in edges:
        roles[edge.source][edge.karaka.lower()].append(edge.target.urn)
    # The context is inline, so that a JSON-LD processor has nothing to fetch.
    context = {"@vocab": "urn:leadline:", "label": "http://www.w3.org/2000/01/rdf-schema#label"}
    links = {karaka: {"@type": "@id"} for karaka in sorted({edge.karaka.lower() for edge in edges})}
    nodes = [{"@id": each.id.urn, "@type": each.type, **each.facts, **roles[each.id]} for each in vertices]
    return json.dumps({"@context": context | links, "@graph": nodes}, ensure_ascii=False, indent=1)
