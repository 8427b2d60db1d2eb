"""The recognition of captions by their words, and their pairing with pictures by document order."""

import re

from engines.formats.reading import EmbeddedPicture, looks_like_caption

CAPTION_LABEL = re.compile(
    r"(fig(ure|ura)?s?|abb(ildung)?|bild|photo(graph)?|image|picture|diagram|illustration|exhibit|chart|graph"
    r"|scheme|schematic|screenshot|drawing|图|図|그림)\.? ?[A-Z]?[-.]?\d",
    re.IGNORECASE,
)
_UNNUMBERED_LABEL = re.compile(
    r"(Figure|FIGURE|Fig\.|FIG\.|Photo|Illustration|Diagram)( [A-Z]| [IVX]+)? ?([:.–—]|$)"
)
# "Figure 3 shows the pump" is a sentence of the body, and so is a line that starts "Fig. 3), which".
_MENTION_IN_PROSE = re.compile(r"[\d.-]*[A-Za-z]?(\([a-z]\))?([,;)]| (?!of\b)[a-z]{2})")
# What a program writes when the author has not: a file's name, a bare noun, or its own guess.
_GENERATED_ALT_TEXT = re.compile(
    r"^\W*(image|img|picture|photo|graphic|figure|untitled|alt( text)?)?[\W\d_]*$"
    r"|\.(png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf)\b|^(https?|file|cid):"
    r"|automatically generated|AI-generated",
    re.IGNORECASE,
)
_MAX_ALT_TEXT_CHARS = 1000
_MAX_CLEAR_CAPTION_CHARS = 1000


def starts_caption(text: str) -> bool:
    """Tell whether text starts like a caption ("Figure 3: The pump"), not like prose ("Figure 3 shows")."""
    if label := CAPTION_LABEL.match(text):
        return not _MENTION_IN_PROSE.match(text, label.end())
    return bool(_UNNUMBERED_LABEL.match(text))


def choose_alt_text(*alternatives: str | None) -> str | None:
    """Return the first of a picture's alternative texts that is not a file name or other filler."""
    texts = (text[:_MAX_ALT_TEXT_CHARS] for text in alternatives if text)
    return next((text for text in texts if not _GENERATED_ALT_TEXT.search(text)), None)


class CaptionMatcher:
    """A matcher that is given a document's paragraphs in order, and sets the captions of its pictures.

    A caption goes to the pictures just before it or, if there are none, to those just after it.
    """

    def __init__(self) -> None:
        self._uncaptioned: list[EmbeddedPicture] = []
        self._last_captioned: list[EmbeddedPicture] = []
        self._caption_above: str | None = None

    def add_paragraph(self, text: str, pictures: list[EmbeddedPicture], is_styled: bool = False) -> None:
        """Take the next paragraph and its pictures, and set the `caption` of any picture that can be paired.

        `is_styled` is true if the document itself marks the paragraph as a caption.
        """
        if pictures:
            for picture in pictures:
                picture.caption = self._caption_above
            self._uncaptioned += [] if self._caption_above else pictures
            self._caption_above, self._last_captioned = None, []
        if not text:
            return
        if is_styled or looks_like_caption(text) or _is_clear_caption(text):
            self._assign_caption(text, may_be_above=not pictures and (is_styled or _is_clear_caption(text)))
        else:
            self._uncaptioned = [picture for picture in pictures if picture.caption is None]
            self._caption_above, self._last_captioned = None, []

    def reset(self) -> None:
        """Forget the pending pictures and caption, so that they pair with nothing later."""
        self._uncaptioned, self._last_captioned, self._caption_above = [], [], None

    def _assign_caption(self, caption: str, may_be_above: bool) -> None:
        # Pictures side by side share one caption, unless a row of captions follows them.
        self._last_captioned = self._uncaptioned or self._last_captioned[1:]
        for picture in self._last_captioned:
            picture.caption = caption
        self._uncaptioned, self._caption_above = (
            [],
            caption if may_be_above and not self._last_captioned else None,
        )


def _is_clear_caption(text: str) -> bool:
    return len(text) <= _MAX_CLEAR_CAPTION_CHARS and starts_caption(text)
