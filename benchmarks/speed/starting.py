"""How long a command takes to start."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed.measuring import LEADLINE, Row


async def commands(folder: Path, scratch: Path) -> list[Row]:
    """The median of 11 runs each, in turns, with bytecode compiled. `status` is of an empty store."""
    status = (*LEADLINE, "status", "--data-dir", str(scratch))
    lines = ((sys.executable, "-c", "import strawberry"), (*LEADLINE, "--help"), status)
    _, *rounds = ([_milliseconds(line) for line in lines] for _ in range(12))
    base, help_, told = map(statistics.median, zip(*rounds, strict=True))
    return [
        Row("`leadline --help`", help_, "`import strawberry`", base, "ms", "at most 1"),
        Row("`leadline status`", told, "`import strawberry`", base, "ms", "at most 3"),
    ]


def _milliseconds(command: tuple[str, ...]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - started)
