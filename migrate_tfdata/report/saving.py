"""Write the reports that were asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from migrate_tfdata import terminal
from migrate_tfdata.files.atomic import create
from migrate_tfdata.files.errors import PathError, reason
from migrate_tfdata.report.formats import rendered
from migrate_tfdata.report.model import Report
from migrate_tfdata.report.overwriting import require_overwritable


@dataclass
class Saved:
    written: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def announce(self) -> None:
        for line in self.written:
            terminal.tell(line)
        if self.failures:
            raise PathError("; ".join(self.failures))


def save_reports(report: Report, paths: Iterable[Path]) -> Saved:
    """One that cannot be written does not stop the others."""
    saved = Saved()
    for path in dict.fromkeys(paths):
        suffix = path.suffix.lower()
        try:
            # The run may have put a file there since, as `--out` does.
            require_overwritable(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            real = path.resolve()
            create(real, rendered(report, suffix), like=real if real.exists() else None)
        except PathError as error:
            saved.failures.append(str(error))
        except OSError as error:
            saved.failures.append(f"cannot write the report {path}: {reason(error)}")
        else:
            is_elsewhere = suffix == ".patch" and report.base != Path.cwd()
            where = f", which applies in {terminal.shown(report.base)}" if is_elsewhere else ""
            saved.written.append(f"wrote {path}{where}")
    return saved
