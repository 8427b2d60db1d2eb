"""The formats of list numbers, such as 4, d and iv, as Word and browsers write them."""

from string import ascii_lowercase

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_MAX_NON_DECIMAL_NUMBER = 3999


def format_list_number(number: int, style: str) -> str:
    """Return a list item's number in the given style, such as "iv" for 4 in "lowerRoman".

    `style` may be the name of one of Word's number formats; "lowerAlpha" or "upperAlpha", for letters as a
    browser counts them; or a zero-padded sample such as "0001". An unknown style gives plain digits.
    """
    if style == "none":
        return ""
    if style.isdigit() or style == "decimalZero":
        return str(number).zfill(len(style) if style.isdigit() else 2)
    if not 0 < number <= _MAX_NON_DECIMAL_NUMBER:
        return str(number)
    if style == "ordinal":
        return _ordinal(number)
    if style == "chicago":
        return _repeated_symbol(number, "*†‡§")
    written = _alphabetic(number, style[5:])
    return written.upper() if style.startswith("upper") else written


def _alphabetic(number: int, style: str) -> str:
    match style:
        case "Roman":
            return _roman(number)
        case "Letter":  # Word counts z, aa, bb.
            return _repeated_symbol(number, ascii_lowercase)
        case "Alpha":  # Browsers count z, aa, ab.
            rest, last = divmod(number - 1, 26)
            return (_alphabetic(rest, style) if rest else "") + ascii_lowercase[last]
        case _:
            return str(number)


def _repeated_symbol(number: int, symbols: str) -> str:
    rounds, place = divmod(number - 1, len(symbols))
    return symbols[place] * (rounds + 1)


def _roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        written += letters * times
    return written


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
