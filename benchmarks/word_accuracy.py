# mypy: allow-untyped-calls
"""Measures the word accuracy and CPU time of Leadline's OCR and of Tesseract, on patents with known text.

    python -m benchmarks.word_accuracy FOLDER [--processes 2] [--sample 6]

FOLDER holds patents as NAME.pdf, with the USPTO's NAME.xml beside each. The method is the same for both:

- Each page loses its text layer. Leadline reads that PDF; Tesseract reads it rendered at 300 dpi, with its
  own layout analysis, in English. Each has one thread. Leadline's time includes rendering and, once in each
  process, loading its models; Tesseract's is that of its process, without rendering.
- The truth is the running text of the XML's description and claims. Tables, formulas and sequence listings
  are left out, because the XML does not hold them as printed.
- A page's share of the truth is the stretch that the two readings, taken together, quote. Pages that quote
  none, such as drawings, count for neither accuracy nor time, and nor does the front page.
- A word is a run of letters and digits, in its case. Exponents are flattened, as Tesseract has none. A word
  broken over a line is joined if the truth has the joined word, even with a line number in between.
- Accuracy is the share of true words that a reading has in the right order (their longest common
  subsequence). Extra words cost nothing, so Tesseract is not charged for running heads and line numbers.
- Leadline's doubts are scored on each page alone. A word is misread if it stands where the truth has one to
  three other words. Without Tesseract, only Leadline is measured.
"""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from os import environ
from pathlib import Path

import pymupdf
from lxml import etree
from rapidfuzz.distance import Levenshtein

from domain.documents.content import DocumentText
from engines.layout import assemble
from engines.pdf import count_pages, read_pages

READERS = ("Leadline", "Tesseract")
_NOT_RUNNING_TEXT = ("tables", "maths", "chemistry")
_BLOCKS = ("p", "heading", "claim-text", "li", "br", *_NOT_RUNNING_TEXT)
_WORD = re.compile(r"[^\W_]+")
_BROKEN_WORD = re.compile(r"([^\W_]+)[-\xad](?: \d?[05])?\n+(?:\d?[05]\s+)?([^\W_]+)")
_NGRAM_WORDS = 8
_MIN_MATCHING_NGRAMS = 40
_MAX_GAP_WORDS = 120
_MAX_MISREAD_WORDS = 3


@dataclass(frozen=True)
class Score:
    """One page's number of true words, and each reader's correct words and CPU time, in `READERS` order."""

    words: int
    right: tuple[int, ...]
    seconds: tuple[float, ...]
    doubts: Counter[tuple[bool, bool]]
    """The number of Leadline's words, by whether each is right and whether it is in doubt."""


class Truth:
    """A patent's true words, taken from the USPTO's XML."""

    def __init__(self, path: Path) -> None:
        root = etree.parse(path, etree.XMLParser(resolve_entities=False, remove_pis=True)).getroot()
        for element in root.iter(*_BLOCKS):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        etree.strip_elements(root, *_NOT_RUNNING_TEXT, with_tail=False)
        text = " ".join("".join(part.itertext()) for part in root.iter("description", "claims"))
        self.words: list[str] = _WORD.findall(unicodedata.normalize("NFKC", text))
        self._vocabulary = set(self.words)
        ngrams = _ngrams(self.words)
        counts = Counter(ngrams)
        self._places = {ngram: n for n, ngram in enumerate(ngrams) if counts[ngram] == 1}

    def words_of(self, reading: str) -> list[str]:
        """Split OCR text into words, flattening exponents and joining words that a line break hyphenated."""
        flat = re.sub(r"[_^]\(([^()]*)\)", r"\1", unicodedata.normalize("NFKC", reading))
        return _WORD.findall(_BROKEN_WORD.sub(self._joined, flat))

    def _joined(self, broken: re.Match[str]) -> str:
        whole = broken[1] + broken[2]
        return whole if whole in self._vocabulary else broken[0]

    def part_matching(self, readings: Sequence[list[str]]) -> list[str]:
        """Return the run of true words that a page's readings cover, ignoring stray matches elsewhere."""
        quoted = {self._places.get(ngram) for words in readings for ngram in _ngrams(words)}
        groups: list[list[int]] = [[]]
        for place in sorted(place for place in quoted if place is not None):
            if groups[-1] and place - groups[-1][-1] > _MAX_GAP_WORDS:
                groups.append([])
            groups[-1].append(place)
        groups = [group for group in groups if len(group) >= _MIN_MATCHING_NGRAMS]
        return self.words[groups[0][0] : groups[-1][-1] + _NGRAM_WORDS] if groups else []


def _ngrams(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[n : n + _NGRAM_WORDS]) for n in range(len(words) - _NGRAM_WORDS + 1)]


def words_in_order(truth: Sequence[str], reading: Sequence[str]) -> int:
    """Return the length of the longest common subsequence of two word lists, by a bit-parallel method."""
    places: dict[str, int] = {}
    for n, word in enumerate(truth):
        places[word] = places.get(word, 0) | 1 << n
    everything = unmatched = (1 << len(truth)) - 1
    for word in reading:
        matches = unmatched & places.get(word, 0)
        unmatched = ((unmatched + matches) | (unmatched - matches)) & everything
    return len(truth) - unmatched.bit_count()


def count_doubts(truth: Truth, expected: list[str], text: DocumentText) -> Counter[tuple[bool, bool]]:
    """Count a page's words by whether each is right and whether it is in doubt."""
    words = [
        (word, any(doubt.start < printed.end() and printed.start() < doubt.end for doubt in text.doubts))
        for printed in re.finditer(r"\S+", text.text)
        for word in truth.words_of(printed[0])
    ]
    counts: Counter[tuple[bool, bool]] = Counter()
    for change, start, end, first, last in Levenshtein.opcodes(expected, [word for word, _ in words]):
        if change == "equal" or (change == "replace" and end - start <= _MAX_MISREAD_WORDS):
            counts.update((change == "equal", is_doubted) for _, is_doubted in words[first:last])
    return counts


def save_without_text_layer(source: Path, number: int, target: Path) -> None:
    with pymupdf.open(source) as document:
        document.select([number - 1])
        page = document[0]
        page.add_redact_annot(page.mediabox, fill=())
        page.apply_redactions(images=0, graphics=0)
        document.save(target, garbage=1)


def read_with_leadline(path: Path) -> tuple[DocumentText, float]:
    """Return the text that Leadline reads from a one-page PDF, and the CPU seconds that it took."""
    start = time.process_time()
    text = assemble(read_pages(path, 1, 1))
    return text, time.process_time() - start


def read_with_tesseract(path: Path) -> tuple[str, float]:
    """Return the text that Tesseract reads from a one-page PDF, and the CPU seconds that it took."""
    picture = path.with_suffix(".png")
    with pymupdf.open(path) as document:
        document[0].get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).save(picture)
    start = _child_cpu_seconds()
    command = ["tesseract", str(picture), "stdout", "--dpi", "300", "-l", "eng"]
    done = subprocess.run(command, capture_output=True, check=True, env={**environ, "OMP_THREAD_LIMIT": "1"})
    return done.stdout.decode(), _child_cpu_seconds() - start


def _child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@cache
def _truth_of(patent: Path) -> Truth:
    return Truth(patent.with_suffix(".xml"))


def score_page(patent: Path, number: int) -> Score:
    """Read one page of a patent with both readers, and score them against the true text."""
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder) / "page.pdf"
        save_without_text_layer(patent, number, bare)
        text, spent = read_with_leadline(bare)
        results = [(text.text, spent), *([read_with_tesseract(bare)] if shutil.which("tesseract") else [])]
    truth = _truth_of(patent)
    readings = [truth.words_of(text) for text, _ in results]
    seconds = tuple(spent for _, spent in results)
    expected = truth.part_matching(readings)
    right = tuple(words_in_order(expected, words) for words in readings)
    return Score(len(expected), right, seconds, count_doubts(truth, expected, text))


def _pages_to_read(patent: Path, sample: int | None) -> list[int]:
    """Return the page numbers after the front page: all of them, or `sample` spread evenly."""
    pages = list(range(2, count_pages(patent) + 1))
    if sample is None or sample >= len(pages):
        return pages
    return [pages[(2 * n + 1) * len(pages) // (2 * sample)] for n in range(sample)]


def _report(name: str, scores: list[Score]) -> None:
    words = sum(score.words for score in scores)
    sys.stdout.write(f"{name}: {len(scores)} pages, {words:,} words\n")
    for n, reader in enumerate(READERS[: len(scores[0].right)] if scores else ()):
        accuracy = sum(score.right[n] for score in scores) / words
        seconds = sum(score.seconds[n] for score in scores) / len(scores)
        sys.stdout.write(f"  {reader:<10} {accuracy:7.2%}  {seconds:5.1f} CPU-s a page\n")
    doubts = sum((score.doubts for score in scores), Counter())
    for label, is_right in (("Misread", False), ("Right", True)):
        total = doubts[is_right, True] + doubts[is_right, False]
        sys.stdout.write(f"  {label} words with a doubt: {doubts[is_right, True]:,} of {total:,}\n")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--sample", type=int, help="read only so many pages of each patent, evenly spread")
    options = parser.parse_args()
    patents = [path for path in sorted(options.folder.glob("*.pdf")) if path.with_suffix(".xml").exists()]
    if not patents:
        parser.error(f"{options.folder} has no patent as both NAME.pdf and NAME.xml")
    everything: list[Score] = []
    with ProcessPoolExecutor(options.processes) as pool:
        for patent in patents:
            pages = _pages_to_read(patent, options.sample)
            scores = [score for score in pool.map(score_page, [patent] * len(pages), pages) if score.words]
            _report(patent.stem, scores)
            everything += scores
    _report("All", everything)


if __name__ == "__main__":
    main()
