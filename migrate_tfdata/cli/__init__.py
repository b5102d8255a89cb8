"""The migrate-tfdata command. Modules that only some runs need are imported there, to start quickly."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from migrate_tfdata import terminal
from migrate_tfdata.cli.rewrite_command import rewrite
from migrate_tfdata.files.errors import PathError, reason
from migrate_tfdata.findings import Severity
from migrate_tfdata.settings.selectors import SettingsError

__all__ = ["main", "rewrite"]

_INTERRUPTED = 130
# The module of each subcommand, which holds a click command of the same name.
_SUBCOMMANDS = {
    "explain": "migrate_tfdata.cli.explain_command",
    "inspect": "migrate_tfdata.inspect.command",
    "undo": "migrate_tfdata.cli.undo_command",
    "verify": "migrate_tfdata.cli.verify_command",
}


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    is_whole_process = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    command, name = rewrite, "migrate-tfdata"
    if arguments and arguments[0] in _SUBCOMMANDS:
        word = arguments.pop(0)
        command, name = getattr(import_module(_SUBCOMMANDS[word]), word), f"{name} {word}"
    elif is_whole_process:
        # Searching a large run's garbage takes a fifth as long as the run, and the exit frees it anyway.
        gc.disable()
        atexit.register(gc.freeze)
    status = Severity.FAILED.value
    try:
        status = command.main(arguments, name, standalone_mode=False, help_option_names=["-h", "--help"])
    except click.UsageError as error:
        error.show()
    except (click.ClickException, PathError, SettingsError) as error:
        terminal.tell(f"Error: {error}")
    except OSError as error:
        terminal.tell(
            f"Error: {error.filename}: {reason(error)}" if error.filename else f"Error: {reason(error)}"
        )
    except click.Abort:
        terminal.tell("Interrupted. No file is half written.")
        status = _INTERRUPTED
    sys.exit(status)
