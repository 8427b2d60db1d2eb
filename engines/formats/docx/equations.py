"""Word's equations, written on one line."""

from domain.text.exponents import Level, at_level
from engines.formats.docx.elements import REMOVED, Element, child, children, is_on, name_of, value
from engines.formats.notation import DEEPEST_FORMULA, grouped, in_a_row, root, too_deep

_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " ", "oMathPara": "\n"}


def linear(equation: Element) -> str:
    layer = [equation]
    for _ in range(DEEPEST_FORMULA):
        layer = [part for element in layer for part in element]
    if layer:
        raise too_deep()
    return _linear(equation)


def _linear(element: Element | None) -> str:
    if element is None:
        return ""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name in REMOVED or name.endswith("Pr"):
        return ""
    if name == "r" and _is_struck(element):
        return ""
    if child(element, f"{name}Pr", "ctrlPr", "del") is not None:
        return "".join(map(_linear, element))
    return _structure(element, name)


def _structure(element: Element, name: str) -> str:
    def part(part_name: str) -> str:
        return _linear(child(element, part_name))

    match name:
        case "f":
            return f"{grouped(part('num'))}/{grouped(part('den'))}"
        case "rad":
            return root(part("e"), part("deg"))
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{_scripts(element)} {part('e')}"
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            limit = at_level(part("lim"), Level.LOWERED if name == "limLow" else Level.RAISED)
            base = part("e") if child(element, "e", "f") is None else f"({part('e')})"
            return base + _scripts(element) + limit
        case "sPre":
            return _scripts(element) + part("e")
        case "d":
            inside = _setting(element, "sepChr", "|").join(map(_linear, children(element, "e")))
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "acc" | "bar":
            return grouped(part("e")) + _setting(element, "chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "mr" | "eqArr" | "func" | "oMathPara":
            return _SEPARATORS[name].join(filter(None, map(_linear, element)))
        case _:
            return in_a_row((_linear(item), name_of(item) == "f") for item in element)


def _is_struck(run: Element) -> bool:
    return any(map(is_on, run.iter("{*}strike", "{*}dstrike", "{*}vanish")))


def _scripts(element: Element) -> str:
    lowered, raised = _linear(child(element, "sub")), _linear(child(element, "sup"))
    return at_level(lowered, Level.LOWERED) + at_level(raised, Level.RAISED)


def _setting(element: Element, name: str, default: str) -> str:
    found = value(element, f"{name_of(element)}Pr", name)
    return default if found is None else found
