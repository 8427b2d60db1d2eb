"""Compiles the console into the package, where npm is at hand. Without it, the rest works as ever."""

import hashlib
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = ("console/*.*", "console/src/**/*.*", "schema.graphql", "docs/front-end.md")


class ConsoleHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        stamp, digest = root / "api/static/console/sources.sha256", _digest(root)
        if stamp.is_file() and stamp.read_text() == digest:
            return
        if (npm := shutil.which("npm")) is None:
            self.app.display_warning("npm was not found, so Leadline is installed without its console.")
            return
        console = root / "console"
        installed, lock = console / "node_modules/.package-lock.json", console / "package-lock.json"
        try:
            if not installed.is_file() or installed.stat().st_mtime < lock.stat().st_mtime:
                subprocess.run([npm, "ci", "--include=dev", "--ignore-scripts"], cwd=console, check=True)
            subprocess.run([npm, "run", "build"], cwd=console, check=True)
            stamp.write_text(digest)
        except subprocess.CalledProcessError as error:
            self.app.display_warning(f"Leadline is installed without its console: {error}")


def _digest(root: Path) -> str:
    paths = sorted(path for pattern in SOURCES for path in root.glob(pattern) if path.is_file())
    own = (path for path in paths if path.parent.name != "gql")
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in own)).hexdigest()
