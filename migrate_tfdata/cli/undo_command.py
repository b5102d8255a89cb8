"""migrate-tfdata undo"""

from pathlib import Path

import click

from migrate_tfdata import terminal
from migrate_tfdata.files.undo import undo as undo_under
from migrate_tfdata.findings import Severity
from migrate_tfdata.report import console
from migrate_tfdata.wording import counted


@click.command()
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
def undo(path: Path) -> int:
    """Put back the originals of the files under PATH, by default the working directory.

    A file that was edited after it was migrated is named and left alone.
    """
    undone = undo_under(path.resolve())
    console.print_findings(undone.refused.values())
    if total := len({*undone.restored, *undone.refused}):
        kept, between = len(undone.refused), len(undone.restored & undone.refused.keys())
        partly = f" ({between} taken back as far as an edit)" if between else ""
        terminal.tell(f"{counted(total, 'file')}: {total - kept} restored, {kept} not restored{partly}")
    else:
        terminal.tell(f"nothing to undo in {path}")
    return max((found.code.severity.value for found in undone.refused.values()), default=Severity.NOTE.value)
