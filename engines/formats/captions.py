"""Knows a caption by its words, and pairs captions with pictures where all that is known is their order."""

import re

from engines.formats.reading import EmbeddedPicture, looks_like_caption

CAPTION = re.compile(
    r"(fig(ure|ura)?s?|abb(ildung)?|bild|photo(graph)?|image|picture|diagram|illustration|exhibit|chart|graph"
    r"|scheme|schematic|screenshot|drawing|图|図|그림)\.? ?[A-Z]?[-.]?\d",
    re.IGNORECASE,
)
_LETTERED = re.compile(r"(Figure|FIGURE|Fig\.|FIG\.|Photo|Illustration|Diagram)( [A-Z]| [IVX]+)? ?([:.–—]|$)")
# "Figure 3 shows the pump" is a sentence of the body, and so is a line that starts "Fig. 3), which".
_REFERENCE = re.compile(r"[\d.-]*[A-Za-z]?(\([a-z]\))?([,;)]| (?!of\b)[a-z]{2})")
# What a program writes when the author has not: a file's name, a bare noun, or its own guess.
_NO_DESCRIPTION = re.compile(
    r"^\W*(image|img|picture|photo|graphic|figure|untitled|alt( text)?)?[\W\d_]*$"
    r"|\.(png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf)\b|^(https?|file|cid):"
    r"|automatically generated|AI-generated",
    re.IGNORECASE,
)
_LONGEST_DESCRIPTION = 1000


def starts_caption(text: str) -> bool:
    if label := CAPTION.match(text):
        return not _REFERENCE.match(text, label.end())
    return bool(_LETTERED.match(text))


def description(*alternatives: str | None) -> str | None:
    """The first of a picture's alternative texts that says something of it."""
    texts = (text[:_LONGEST_DESCRIPTION] for text in alternatives if text)
    return next((text for text in texts if not _NO_DESCRIPTION.search(text)), None)


class Captioner:
    """A caption belongs to the pictures just before it; if there are none, to those just after."""

    def __init__(self) -> None:
        self._waiting: list[EmbeddedPicture] = []
        self._sharing: list[EmbeddedPicture] = []
        self._spare: str | None = None

    def follow(self, text: str, pictures: list[EmbeddedPicture], is_styled: bool = False) -> None:
        """Takes the next paragraph. `is_styled` if the document itself marks it as a caption."""
        if pictures:
            for picture in pictures:
                picture.caption = self._spare
            self._waiting += [] if self._spare else pictures
            self._spare, self._sharing = None, []
        if not text:
            return
        if is_styled or looks_like_caption(text) or _is_plain(text):
            self._give(text, may_lead=not pictures and (is_styled or _is_plain(text)))
        else:
            self._waiting = [picture for picture in pictures if picture.caption is None]
            self._spare, self._sharing = None, []

    def forget(self) -> None:
        self._waiting, self._sharing, self._spare = [], [], None

    def _give(self, caption: str, may_lead: bool) -> None:
        # Pictures abreast share one caption, unless a row of captions follows them.
        self._sharing = self._waiting or self._sharing[1:]
        for picture in self._sharing:
            picture.caption = caption
        self._waiting, self._spare = [], caption if may_lead and not self._sharing else None


def _is_plain(text: str) -> bool:
    return len(text) <= _LONGEST_DESCRIPTION and starts_caption(text)
