import os

import pytest

from actors.runtime.pool.processes import CpuPool, Crashed

MACOS = """
import resource

def refuse(*arguments):
    raise ValueError("current limit exceeds maximum limit")

resource.setrlimit = refuse
"""
# The loop never lets go of the GIL, as a parser written in C may not.
GROW = "held = b'x' * (300 << 20); sum(range(1 << 60))"


async def test_where_setrlimit_is_refused_the_pool_works_and_still_limits_memory(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(MACOS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    pool = CpuPool(slots=1, seconds=60, megabytes=256)
    try:
        assert await pool.run(abs, -1) == 1
        with pytest.raises(Crashed, match="256 MB"):
            await pool.run(exec, GROW)
        assert await pool.run(abs, -2) == 2
    finally:
        pool.close()
