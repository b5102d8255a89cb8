"""The command is in `cli/verify_command.py`."""

from migrate_tfdata.cli.verify_command import verify

__all__ = ["verify"]
