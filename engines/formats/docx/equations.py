"""Word's equations, written on one line."""

from engines.formats.docx.elements import Element, child, children, name_of, value
from engines.formats.reading import Level, at_level, grouped


def linear(element: Element | None) -> str:
    if element is None:
        return ""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""
    if child(element, f"{name}Pr", "ctrlPr", "del") is not None:
        return "".join(map(linear, element))
    return _structure(element, name)


def _structure(element: Element, name: str) -> str:
    def part(part_name: str) -> str:
        return linear(child(element, part_name))

    match name:
        case "f":
            return f"{grouped(part('num'))}/{grouped(part('den'))}"
        case "rad":
            return f"{at_level(part('deg'), Level.RAISED)}√({part('e')})"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{_scripts(element)} {part('e')}"
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            limit = at_level(part("lim"), Level.LOWERED if name == "limLow" else Level.RAISED)
            return part("e") + _scripts(element) + limit
        case "sPre":
            return _scripts(element) + part("e")
        case "d":
            inside = _setting(element, "sepChr", "|").join(map(linear, children(element, "e")))
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "acc" | "bar":
            return grouped(part("e")) + _setting(element, "chr", "\u0302" if name == "acc" else "\u0305")
        case _:
            separator = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " ", "oMathPara": "\n"}.get(name, "")
            return separator.join(filter(None, map(linear, element)))


def _scripts(element: Element) -> str:
    lowered, raised = linear(child(element, "sub")), linear(child(element, "sup"))
    return at_level(lowered, Level.LOWERED) + at_level(raised, Level.RAISED)


def _setting(element: Element, name: str, default: str) -> str:
    found = value(element, f"{name_of(element)}Pr", name)
    return default if found is None else found
