"""The real `leadline` command, in processes of its own."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


class Command:
    def __init__(self, folder, **settings):
        """Unless a test gives `HF_HOME` back, the embedding model is absent and stays so."""
        settings = {"data_dir": folder / "data", "download_models": False, "slots": 2} | settings
        self.data_dir, self.prefix = settings["data_dir"], []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        self.environment |= {"HF_HOME": str(folder / "no-models")}
        self.environment |= {f"LEADLINE_{name.upper()}": str(value) for name, value in settings.items()}

    def __call__(self, *arguments, status=0, stdin="", **options):
        result = subprocess.run(
            self._line(arguments),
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
        return json.loads(self("query", query, "--variables", json.dumps(variables)).stdout)["data"]

    def started(self, *arguments):
        return self._running(self._line(arguments))

    def signalled(self, signal, nth, pattern, *arguments):
        """Start it, to get the signal before the nth of its writes that match the pattern."""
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

    def _line(self, arguments):
        return [*self.prefix, sys.executable, "-m", "api", *map(str, arguments)]


def read_until(process, pattern):
    return next(match for line in process.stdout if (match := re.search(pattern, line)))
