"""Measures how long the command line takes to start."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed.harness import LEADLINE, Row


async def commands(folder: Path, scratch: Path) -> list[Row]:
    """Time `leadline --help` and `leadline status` against importing Strawberry.

    Each figure is the median of 11 interleaved runs, with bytecode compiled. `status` runs on an empty store.
    """
    status = (*LEADLINE, "status", "--data-dir", str(scratch))
    lines = ((sys.executable, "-c", "import strawberry"), (*LEADLINE, "--help"), status)
    _, *rounds = ([_milliseconds(line) for line in lines] for _ in range(12))
    base, help_, status_time = map(statistics.median, zip(*rounds, strict=True))
    return [
        Row("`leadline --help`", help_, "`import strawberry`", base, "ms", "at most 1"),
        Row("`leadline status`", status_time, "`import strawberry`", base, "ms", "at most 3"),
    ]


def _milliseconds(command: tuple[str, ...]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - started)
