"""The `tsclab` command. Exit status: 0 done, 1 done but some fits failed, 2 bad input."""

import atexit
import gc
import signal
import sys
from functools import partial
from io import TextIOWrapper
from typing import cast

from tsclab.cli.commands import app
from tsclab.cli.reading import command_with
from tsclab.data.files.questions import Question
from tsclab.errors import InputError


def main() -> None:
    """Run the command line. Bad input gets a message, never a traceback."""
    # Imports make a million objects that live to the end. Searching them for garbage again and
    # again would be a third of the time of starting and stopping.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a cluster pre-empts a job
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app()
    except Question as question:
        print(f"Error: {question.spelled(partial(command_with, sys.argv[1:]))}", file=sys.stderr)
        sys.exit(2)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
