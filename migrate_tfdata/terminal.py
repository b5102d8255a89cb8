"""Write to the terminal: data to standard output, and everything else to standard error."""

import os
import sys
from pathlib import Path

import click

from migrate_tfdata.wording import harmless


def shown(path: Path) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # On another Windows drive.
        return str(path)


def tell(message: str) -> None:
    click.echo(harmless(message), err=True)


def emit(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.ClickException(f"cannot write to standard output: {error.strerror or error}") from error
