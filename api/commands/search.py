"""`leadline search`."""

import re

from rich.text import Text
from tortoise.expressions import Q

from actors import corpora
from actors.search import Hit, shortfall
from actors.search import search as find
from api.commands import DONE, Store
from api.commands.output import cite_line, notice, say
from storage.models import Chunk, Image

_EXCERPT = 320


async def search(store: Store, text: str, corpus_name: str, first: int) -> int:
    corpus = await corpora.named(corpus_name)
    await store.services.model.check_setting()
    hits = await find(store.services, corpus, text, first)
    if reason := await shortfall(store.services, corpus):
        notice(reason)
    if not hits:
        say(f"Nothing was found in the corpus {corpus.name!r}.")
    for rank, hit in enumerate(hits, 1):
        await print_hit(rank, hit, text)
    return DONE


async def print_hit(rank: int, hit: Hit, query: str) -> None:
    subject, document = hit.found.subject, hit.found.document
    what = "passage" if isinstance(subject, Chunk) else "figure's description, not a quotation"
    words = [word for word in re.findall(r"\w+", query.lower()) if len(word) > 3 or word.isdigit()]
    excerpt = Text(_excerpt(" ".join(hit.found.text.split()), words))
    excerpt.highlight_words(words, "bold yellow", case_sensitive=False)
    cite = f"{rank}. {cite_line(document, subject.place)}"
    say(Text.assemble((cite, "bold"), (f"  {document.kind} {what}, score {hit.match.score:.2f}", "dim")))
    say(excerpt)
    if isinstance(subject, Image):
        others = (
            Image.filter(diagram_id=subject.diagram_id)
            .exclude(Q(id=subject.id) | Q(state="REPROCESSING") | Q(document__state="REPROCESSING"))
            .order_by("seq")
        )
        if cites := [
            cite_line(each.document, each.place) for each in await others.select_related("document")
        ]:
            say(f"Also at: {'; '.join(cites)}", "dim")
    say()


def _excerpt(text: str, words: list[str]) -> str:
    """The stretch that holds the most of the words, from the start of a sentence to the end of a word."""
    starts = [0, *(gap.end() for gap in re.finditer(r"[.;:?!] ", text))]
    start = max(starts, key=lambda at: sum(word in text[at : at + _EXCERPT].lower() for word in words))
    rest = text[start:]
    shown = rest if len(rest) <= _EXCERPT else rest[:_EXCERPT].rsplit(" ", 1)[0] + " …"
    return "… " * bool(start) + shown
