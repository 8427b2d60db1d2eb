"""Runs each comparison side by side, and prints the table that docs/performance.md holds.

    python -m benchmarks.speed FOLDER [COMPARISON ...]

FOLDER holds scanned patents and born-digital PDFs. Each comparison is a function in this package, whose
docstring gives its method. It needs Linux, Tesseract, the embedding model and an otherwise idle machine.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks.speed import fairness, growth, reading, serving, startup

COMPARISONS = {
    each.__name__: each
    for each in (
        reading.scans,
        reading.typeset,
        serving.busy,
        fairness.neighbours,
        growth.search,
        serving.lineage,
        serving.subscribers,
        growth.memory,
        startup.commands,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="COMPARISON", help=f"of: {', '.join(COMPARISONS)}")
    options = parser.parse_args()
    if unknown := set(options.names) - COMPARISONS.keys():
        parser.error(f"there is no comparison named {', '.join(unknown)}")
    print("| Work | Leadline | Beside | Ratio | Target |\n|---|--:|---|--:|---|")
    for name in options.names or COMPARISONS:
        with tempfile.TemporaryDirectory() as scratch:
            for row in asyncio.run(COMPARISONS[name](options.folder, Path(scratch))):
                print(row, flush=True)


if __name__ == "__main__":
    main()
