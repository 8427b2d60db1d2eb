"""Runs `leadline`, and sends it a signal just before its Nth write to a file or a database.

    python -m tests.support.dying SIGNAL N PATTERN ARGUMENTS...

A write counts only if its audit event or SQL statement matches PATTERN. On exit, the count is printed.
"""

import atexit
import logging
import os
import re
import runpy
import signal
import sys
from itertools import count

FILE_EVENTS = {"open", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "shutil.rmtree"}


def main(name, nth, pattern, *arguments):
    numbers, folder = count(1), os.getcwd()  # noqa: PTH109

    def before_write(write):
        if re.search(pattern, write) and next(numbers) == int(nth):
            os.kill(os.getpid(), signal.Signals[name])

    def on_file(event, values):
        if (
            event in FILE_EVENTS
            and folder in str(values)
            and not re.search(r"(queue|write)\.lock", str(values))
        ):
            before_write(f"{event} {values}")

    class OnStatement(logging.Handler):
        def emit(self, record):
            statement = record.args[0] if record.msg == "%s: %s" else record.msg
            if re.match(r"\s*(INSERT|UPDATE|DELETE|CREATE|ALTER|VACUUM|PRAGMA)", str(statement)):
                before_write(statement)

    statements = logging.getLogger("tortoise.db_client")
    statements.setLevel(logging.DEBUG)
    statements.addHandler(OnStatement())
    statements.propagate = False
    sys.addaudithook(on_file)
    atexit.register(lambda: print(f"writes: {next(numbers) - 1}"))  # noqa: T201
    sys.argv[1:] = arguments
    runpy.run_module("api", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
