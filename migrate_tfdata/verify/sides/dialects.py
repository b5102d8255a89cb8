"""Decide which modules of the old side need the shims."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.modules import Dialect, Modules, Syntax, reachable
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.project import find_projects
from migrate_tfdata.files.source import is_notebook
from migrate_tfdata.verify.sides.programs import Program


@dataclass(frozen=True)
class Dialects:
    """`tf2` has only what the program imports. `tf1` has all, since an import's name can be computed."""

    tf1: list[Path]
    tf2: list[Path]


def find_dialects(program: Program) -> Dialects:
    (project,) = find_projects([program.file])
    modules = Modules(project.root, program.source)
    files = {*project.files, *(path for path in program.earlier if path.suffix == ".py")}
    for path in sorted(files):
        if program.earlier.get(path, b"") is not None and (path == program.file or not is_notebook(path)):
            # Running the program will report a file that does not parse, if it matters.
            with suppress(SourceError):
                modules.add(path, Syntax(program.source(path)).summary())
    decide_dialects(modules, None)

    entry = [module for module in modules if module.path == program.file]
    tf1 = [
        module.path
        for module in modules
        if module.dialect in (Dialect.TF1, Dialect.COMPAT) and not module.is_on_shim
    ]
    tf2 = [
        module.path
        for module in reachable(entry, lambda module: module.imported)
        if module.is_on_shim or (module.tensorflow_uses and module.dialect in (Dialect.TF2, Dialect.UPGRADED))
    ]
    return Dialects(tf1, tf2)
