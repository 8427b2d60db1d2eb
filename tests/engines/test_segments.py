import tracemalloc
from uuid import uuid4

from actors.documents.assembly import DocumentFacts, assemble_pages
from domain.documents.citations import CiteMap
from domain.documents.content import ContentType
from domain.packed import Packed
from engines.layout import assemble
from engines.segments import segment
from tests.support.readings import FULL, column, reading


def pages(count):
    """Yield page readings, of which the second is blank."""
    for number in range(1, count + 1):
        yield reading(number, column(*(f"{number}x{n} {FULL}. It shuts." for n in range(30) if number != 2)))


def measure_memory(make):
    """Return the bytes of memory that the result of `make` holds, and the result."""
    tracemalloc.start()
    try:
        kept = make()
        return tracemalloc.get_traced_memory()[0], kept
    finally:
        tracemalloc.stop()


def test_packed_values_come_back_whole_and_more_than_once():
    packed = Packed(range(5), batch=2)
    packed.extend([5])
    assert (list(packed), list(packed), len(packed)) == (list(range(6)), list(range(6)), 6)
    assert (3 in packed, 7 in packed, bool(Packed())) == (True, False, False)


def test_packed_pages_give_the_same_text():
    read = assemble(list(pages(3)))
    cut = segment(assemble(Packed(pages(3), batch=2)), CiteMap.of(read, ContentType.PDF))
    assert cut.text == read.text
    assert [block.span[:2] for block in cut.blocks] == [(block.start, block.end) for block in read.blocks]


def test_a_worker_holds_a_documents_text_and_no_more_than_twice_that_for_all_its_rows():
    sent = assemble_pages(Packed(pages(20)), DocumentFacts(uuid4(), ContentType.PDF, page_count=20))
    held, [cut] = measure_memory(lambda: list(sent))
    assert held < 3 * len(cut.text)
