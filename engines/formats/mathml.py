"""MathML, written on one line as Word's equations are."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.text.exponents import Level, at_level
from engines.formats.notation import grouped, in_a_row, root

_TOKENS = ("mi", "mn", "mo", "mtext", "ms")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")
# Function application, times, separator and plus: they carry meaning for programs, and print nothing.
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))
_SCRIPTS = {
    **dict.fromkeys(("msup", "mover"), (Level.RAISED,)),
    **dict.fromkeys(("msub", "munder"), (Level.LOWERED,)),
    **dict.fromkeys(("msubsup", "munderover"), (Level.LOWERED, Level.RAISED)),
}
_ACCENTS = {
    **dict.fromkeys("_¯‾―", "\u0305"),
    **dict.fromkeys("^ˆ⋀", "\u0302"),
    **dict.fromkeys("~˜∼", "\u0303"),
    **dict.fromkeys(".˙", "\u0307"),
    **dict.fromkeys("→⇀", "\u20d7"),
    "¨": "\u0308",
}


class Math(NamedTuple):
    """An element, from whichever parser read it."""

    tag: str
    attributes: dict[str, str]
    text: str
    children: Sequence["Math"]


def linear(math: Math) -> str:
    lines = (" ".join(line.split()) for line in _written(math).split("\n"))
    return "\n".join(filter(None, lines))


def _written(math: Math) -> str:
    if math.tag in _UNSEEN or "strike" in math.attributes.get("notation", ""):
        return ""
    if math.tag == "mspace":
        return " "
    if math.tag in _TOKENS or not math.children:
        return math.text.replace("\n", " ").translate(_INVISIBLE)
    parts = [_written(child) for child in math.children]
    if math.tag in _SCRIPTS:
        return _scripted(math, parts)
    if math.tag == "mmultiscripts":
        return _multiscripts(math, parts)
    return _structure(math, parts)


def _structure(math: Math, parts: list[str]) -> str:
    match math.tag, parts:
        case "mfrac", [above, below]:
            is_stacked = math.attributes.get("linethickness", "").rstrip("ptxem") == "0"
            return f"{above}; {below}" if is_stacked else f"{grouped(above)}/{grouped(below)}"
        case "msqrt", _:
            return root(_structure(math._replace(tag="mrow"), parts))
        case "mroot", [base, degree]:
            return root(base, degree)
        case "mfenced", _:
            inside = math.attributes.get("separators", ",").strip()[:1].join(parts)
            return math.attributes.get("open", "(") + inside + math.attributes.get("close", ")")
        case "mtable", _:
            return "; ".join(filter(str.strip, parts))
        case "mtr" | "mlabeledtr", _:
            return " ".join(parts)
        case _:
            return in_a_row(zip(parts, map(_is_fraction, math.children), strict=True))


def _is_fraction(math: Math) -> bool:
    is_wrapper = math.tag in ("mrow", "mstyle") and bool(math.children)
    return math.tag == "mfrac" or (is_wrapper and any(it.tag == "mfrac" for it in math.children))


def _scripted(math: Math, parts: list[str]) -> str:
    base, *scripts = parts
    if math.tag == "mover" and (accent := _ACCENTS.get("".join(scripts).strip())):
        return grouped(base) + accent
    if math.children[0].tag == "mfrac":
        base = f"({base})"
    return base + "".join(at_level(*pair) for pair in zip(scripts, _SCRIPTS[math.tag], strict=False))


def _multiscripts(math: Math, parts: list[str]) -> str:
    def pairs(scripts: list[str]) -> str:
        return "".join(
            at_level(it, Level.RAISED if at % 2 else Level.LOWERED) for at, it in enumerate(scripts)
        )

    divide = next((at for at, it in enumerate(math.children) if it.tag == "mprescripts"), len(parts))
    return pairs(parts[divide + 1 :]) + parts[0] + pairs(parts[1:divide])
