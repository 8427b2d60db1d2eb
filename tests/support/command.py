"""Runs the real `leadline` command in subprocesses."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


class Command:
    """A runner of `leadline` commands on one store. Keyword arguments become `LEADLINE_*` settings.

    The embedding model is absent and is never downloaded, unless a test restores `HF_HOME` in `environment`.
    """

    def __init__(self, folder, **settings):
        settings = {"data_dir": folder / "data", "download_models": False, "slots": 2} | settings
        self.data_dir, self.prefix = settings["data_dir"], []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        self.environment |= {"HF_HOME": str(folder / "no-models")}
        self.environment |= {f"LEADLINE_{name.upper()}": str(value) for name, value in settings.items()}

    def __call__(self, *arguments, status=0, stdin="", **options):
        """Run a command to its end, assert its exit status and that it had no traceback, and return it."""
        result = subprocess.run(
            self._command_line(arguments),
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    def ask(self, query, **variables):
        """Run a GraphQL operation with `leadline query`, and return its data."""
        return json.loads(self("query", query, "--variables", json.dumps(variables)).stdout)["data"]

    def started(self, *arguments):
        """Return a context manager that starts a command in the background, and kills it on exit."""
        return self._running(self._command_line(arguments))

    def signalled(self, signal, nth, pattern, *arguments):
        """Start a command that receives `signal` just before its `nth` write that matches `pattern`."""
        dying = [sys.executable, "-m", "tests.support.dying", signal.name, str(nth), pattern]
        return self._running([*dying, *map(str, arguments)], PYTHONPATH=str(Path(__file__).parents[2]))

    @contextmanager
    def _running(self, line, **environment):
        with subprocess.Popen(
            line, env=self.environment | environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def _command_line(self, arguments):
        return [*self.prefix, sys.executable, "-m", "api", *map(str, arguments)]


def read_until(process, pattern):
    """Read a process's output until a line matches the pattern, and return the match."""
    return next(match for line in process.stdout if (match := re.search(pattern, line)))
