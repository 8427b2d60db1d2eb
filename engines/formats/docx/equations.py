"""The conversion of Word's equations (OMML) to text."""

from domain.text.exponents import ScriptLevel, format_script
from engines.formats.docx.elements import DELETION_TAGS, Element, child, children, is_on, local_name, value
from engines.formats.formulas.notation import (
    MAX_FORMULA_DEPTH,
    format_root,
    formula_too_deep_error,
    join_terms,
    parenthesize,
)

_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " ", "oMathPara": "\n"}


def linearize(equation: Element) -> str:
    """Return an equation as linear text, such as (a+b)/2, without its deleted and struck-out parts.

    Raise `BadInput` if it is nested too deeply.
    """
    layer = [equation]
    for _ in range(MAX_FORMULA_DEPTH):
        layer = [part for element in layer for part in element]
    if layer:
        raise formula_too_deep_error()
    return _format_element(equation)


def _format_element(element: Element | None) -> str:
    if element is None:
        return ""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name in DELETION_TAGS or name.endswith("Pr"):
        return ""
    if name == "r" and _is_struck(element):
        return ""
    if child(element, f"{name}Pr", "ctrlPr", "del") is not None:
        return "".join(map(_format_element, element))
    return _format_layout(element, name)


def _format_layout(element: Element, name: str) -> str:
    def part(part_name: str) -> str:
        return _format_element(child(element, part_name))

    match name:
        case "f":
            return f"{parenthesize(part('num'))}/{parenthesize(part('den'))}"
        case "rad":
            return format_root(part("e"), part("deg"))
        case "nary":
            return f"{_property_value(element, 'chr', '∫')}{_format_scripts(element)} {part('e')}"
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            limit = format_script(
                part("lim"), ScriptLevel.LOWERED if name == "limLow" else ScriptLevel.RAISED
            )
            base = part("e") if child(element, "e", "f") is None else f"({part('e')})"
            return base + _format_scripts(element) + limit
        case "sPre":
            return _format_scripts(element) + part("e")
        case "d":
            inside = _property_value(element, "sepChr", "|").join(
                map(_format_element, children(element, "e"))
            )
            return _property_value(element, "begChr", "(") + inside + _property_value(element, "endChr", ")")
        case "acc" | "bar":
            return parenthesize(part("e")) + _property_value(
                element, "chr", "\u0302" if name == "acc" else "\u0305"
            )
        case "m" | "mr" | "eqArr" | "func" | "oMathPara":
            return _SEPARATORS[name].join(filter(None, map(_format_element, element)))
        case _:
            return join_terms((_format_element(item), local_name(item) == "f") for item in element)


def _is_struck(run: Element) -> bool:
    return any(map(is_on, run.iter("{*}strike", "{*}dstrike", "{*}vanish")))


def _format_scripts(element: Element) -> str:
    lowered, raised = _format_element(child(element, "sub")), _format_element(child(element, "sup"))
    return format_script(lowered, ScriptLevel.LOWERED) + format_script(raised, ScriptLevel.RAISED)


def _property_value(element: Element, name: str, default: str) -> str:
    found = value(element, f"{local_name(element)}Pr", name)
    return default if found is None else found
