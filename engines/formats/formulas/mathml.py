"""The conversion of MathML to text, in the notation used for Word's equations."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.text.exponents import ScriptLevel, format_script
from engines.formats.formulas.notation import format_root, join_terms, parenthesize

_TOKEN_TAGS = ("mi", "mn", "mo", "mtext", "ms")
_HIDDEN_TAGS = ("annotation", "annotation-xml", "mphantom", "none")
# Function application, times, separator and plus: they carry meaning for programs, and print nothing.
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_SCRIPT_LEVELS = {
    **dict.fromkeys(("msup", "mover"), (ScriptLevel.RAISED,)),
    **dict.fromkeys(("msub", "munder"), (ScriptLevel.LOWERED,)),
    **dict.fromkeys(("msubsup", "munderover"), (ScriptLevel.LOWERED, ScriptLevel.RAISED)),
}
_ACCENTS = {
    **dict.fromkeys("_¯‾―", "\u0305"),
    **dict.fromkeys("^ˆ⋀", "\u0302"),
    **dict.fromkeys("~˜∼", "\u0303"),
    **dict.fromkeys(".˙", "\u0307"),
    **dict.fromkeys("→⇀", "\u20d7"),
    "¨": "\u0308",
}


class MathElement(NamedTuple):
    """A MathML element, independent of the parser that read it."""

    tag: str
    attributes: dict[str, str]
    text: str
    children: Sequence["MathElement"]


def linearize(math: MathElement) -> str:
    """Return a formula as linear text, such as (a+b)/2."""
    lines = (" ".join(line.split()) for line in _format_element(math).split("\n"))
    return "\n".join(filter(None, lines))


def _format_element(math: MathElement) -> str:
    if math.tag in _HIDDEN_TAGS or "strike" in math.attributes.get("notation", ""):
        return ""
    if math.tag == "mspace":
        return " "
    if math.tag in _TOKEN_TAGS or not math.children:
        return math.text.replace("\n", " ").translate(_INVISIBLE_OPERATORS)
    parts = [_format_element(child) for child in math.children]
    if math.tag in _SCRIPT_LEVELS:
        return _format_scripts(math, parts)
    if math.tag == "mmultiscripts":
        return _format_multiscripts(math, parts)
    return _format_layout(math, parts)


def _format_layout(math: MathElement, parts: list[str]) -> str:
    match math.tag, parts:
        case "mfrac", [above, below]:
            is_stacked = math.attributes.get("linethickness", "").rstrip("ptxem") == "0"
            return f"{above}; {below}" if is_stacked else f"{parenthesize(above)}/{parenthesize(below)}"
        case "msqrt", _:
            return format_root(_format_layout(math._replace(tag="mrow"), parts))
        case "mroot", [base, degree]:
            return format_root(base, degree)
        case "mfenced", _:
            inside = math.attributes.get("separators", ",").strip()[:1].join(parts)
            return math.attributes.get("open", "(") + inside + math.attributes.get("close", ")")
        case "mtable", _:
            return "; ".join(filter(str.strip, parts))
        case "mtr" | "mlabeledtr", _:
            return " ".join(parts)
        case _:
            return join_terms(zip(parts, map(_is_fraction, math.children), strict=True))


def _is_fraction(math: MathElement) -> bool:
    is_wrapper = math.tag in ("mrow", "mstyle") and bool(math.children)
    return math.tag == "mfrac" or (is_wrapper and any(it.tag == "mfrac" for it in math.children))


def _format_scripts(math: MathElement, parts: list[str]) -> str:
    base, *scripts = parts
    if math.tag == "mover" and (accent := _ACCENTS.get("".join(scripts).strip())):
        return parenthesize(base) + accent
    if math.children[0].tag == "mfrac":
        base = f"({base})"
    return base + "".join(
        format_script(*pair) for pair in zip(scripts, _SCRIPT_LEVELS[math.tag], strict=False)
    )


def _format_multiscripts(math: MathElement, parts: list[str]) -> str:
    def format_pairs(scripts: list[str]) -> str:
        return "".join(
            format_script(it, ScriptLevel.RAISED if index % 2 else ScriptLevel.LOWERED)
            for index, it in enumerate(scripts)
        )

    prescripts_index = next(
        (index for index, it in enumerate(math.children) if it.tag == "mprescripts"), len(parts)
    )
    return format_pairs(parts[prescripts_index + 1 :]) + parts[0] + format_pairs(parts[1:prescripts_index])
