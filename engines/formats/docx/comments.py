"""Word's comments, and the visible words that each one is about."""

from collections.abc import Callable, Iterator

from domain.documents.notices import Annotation
from domain.text.normalisation import normalise
from engines.formats.docx.elements import Element, attribute, children, local_name
from engines.formats.reading import Passage, Run, join_runs

RANGE_TAGS = ("commentRangeStart", "commentRangeEnd")

_MAX_ABOUT_CHARS = 500


class CommentRanges:
    """A record of the words that have been read, and of where each comment's range lies in them."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._marks: dict[tuple[str, str | None], int] = {}

    def add(self, run: Run) -> None:
        if self._marks and run.text:
            self._runs.append(run)

    def mark(self, element: Element) -> None:
        """Note the start or the end of a range."""
        self._marks[local_name(element), attribute(element, "id")] = len(self._runs)

    def annotations(
        self, root: Element | None, read_blocks: Callable[[Element], list[Passage]]
    ) -> Iterator[Annotation]:
        """Yield the comments in the comments part, whose paragraphs `read_blocks` reads."""
        for comment in children(root, "comment"):
            if text := normalise("\n".join(passage.text for passage in read_blocks(comment))):
                author = normalise(attribute(comment, "author") or "")
                yield Annotation(text, author or None, about=self._words_in(attribute(comment, "id")))

    def _words_in(self, comment_id: str | None) -> str | None:
        start, end = (self._marks.get((tag, comment_id)) for tag in RANGE_TAGS)
        if start is None or end is None:
            return None
        runs, length = [], 0
        while start < end and length <= _MAX_ABOUT_CHARS:
            runs.append(self._runs[start]._replace(text=self._runs[start].text[: 2 * _MAX_ABOUT_CHARS]))
            start, length = start + 1, length + len(runs[-1].text)
        words = " ".join(normalise(join_runs(runs)).split())
        if start < end or len(words) > _MAX_ABOUT_CHARS:
            return f"{words[:_MAX_ABOUT_CHARS].rsplit(' ', 1)[0]} …"
        return words or None
