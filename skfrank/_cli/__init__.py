"""The `skfrank` command. Nothing heavy is imported until the arguments have been understood."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module

from skfrank._base import spelled_as_flags
from skfrank._cli import console
from skfrank._cli.arguments import flags_of, make_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        console.error("there is not enough memory. Use fewer rows or columns, or fewer --jobs.")
    except (ValueError, OSError, ImportError) as error:
        console.error(console.describe(error))
    return 1


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = make_parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    console.prepare_output(arguments.format)
    with console.warnings_as_notes(), spelled_as_flags(flags_of(arguments)):
        command = _load(arguments.command, owns_process=argv is None)
        command(arguments)
    return 0


def _load(name: str, owns_process: bool) -> Callable[[Namespace], None]:
    """Each command is the function of its name, in the module of its name."""
    if owns_process:
        gc.disable()
    command: Callable[[Namespace], None] = getattr(import_module(f"{__name__}.{name}"), name)
    if owns_process:
        # Modules live to the end. Searching them for garbage, now and at exit, takes a second.
        gc.freeze()
        gc.enable()
    return command
