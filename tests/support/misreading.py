"""Makes a typeset PDF stand for a scan with some words in doubt, so that no test waits for OCR."""

import re
from dataclasses import replace
from unittest.mock import patch

import pymupdf

from actors.documents.assembly import assemble_pages
from domain.documents.citations.doubts import DoubtedWord
from domain.documents.content import Doubt
from engines import layout
from tests.support.faults import InterceptingPool


def doubts_in(text, readings):
    """Return a doubt for each occurrence in the text of a key of `readings`, with its other readings."""
    found = re.finditer("|".join(map(re.escape, readings)), text) if readings else ()
    return [DoubtedWord(*each.span(), each[0], tuple(readings[each[0]])) for each in found]


def doubting(pool, readings):
    """Return a CPU pool that puts these words in doubt, as `doubts_in` does, in each PDF that it reads."""

    def assemble(pages, real=layout.assemble):
        read = real(pages)
        doubts = (Doubt(each.start, each.end, each.other_readings) for each in doubts_in(read.text, readings))
        return replace(read, doubts=tuple(doubts))

    async def in_this_process(_, *arguments):
        with patch.object(layout, "assemble", assemble):
            return assemble_pages(*arguments)

    return InterceptingPool(pool, assemble_pages, in_this_process)


def typeset(text):
    """Return a PDF of one page with this text."""
    with pymupdf.open() as document:
        document.new_page().insert_textbox((72, 100, 520, 760), text, fontsize=11)
        return document.tobytes()
