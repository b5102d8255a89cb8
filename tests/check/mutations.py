"""Damage a migrated module as a bug in the codemod might: drop one thing from it."""

import ast
import copy
from typing import NamedTuple

from checking import Checker
from migrating import migrate


class Mutant(NamedTuple):
    kind: str
    dropped: str
    text: str

    def is_authors(self, old_text, new_text):
        """Whether the author wrote what was dropped, and the codemod neither changed nor copied it."""
        if self.kind == "parameter":
            return self.dropped in old_text
        return 0 < _count(self.dropped, new_text) <= _count(self.dropped, old_text)


def _count(line, text):
    return [other.strip() for other in text.split("\n")].count(line)


def judged_mutants(program, working_directory):
    """Each mutant of the migrated program, whether it lost the author's code, and whether that is seen."""
    folder = program.copy_to(working_directory).parent
    old = _texts_in(folder)
    migrate(folder)
    new, checker = _texts_in(folder), Checker(old)
    assert checker.objections(new) == []
    for name, text in new.items():
        for mutant in mutants(text) if text != old[name] else ():
            yield (
                mutant,
                mutant.is_authors(old[name], text),
                bool(checker.objections({**new, name: mutant.text})),
            )


def _texts_in(folder):
    paths = (path for path in folder.rglob("*.py") if ".migrate-tfdata" not in path.parts)
    return {str(path.relative_to(folder)): ast.unparse(ast.parse(path.read_bytes())) for path in paths}


def mutants(text):
    """Comments do not survive `ast.unparse`, so compare these with texts that went through it too."""
    tree = ast.parse(text)
    for index, node in enumerate(ast.walk(tree)):
        for kind, field, part in _droppable(node):
            damaged = copy.deepcopy(tree)
            holder = list(ast.walk(damaged))[index]
            dropped = _drop(holder, field, part)
            yield Mutant(kind, ast.unparse(dropped[0]).partition("\n")[0], ast.unparse(damaged))


def _droppable(node):
    for field in ("body", "orelse", "finalbody"):
        block = getattr(node, field, None)
        if not isinstance(block, list):
            continue
        for index, statement in enumerate(block):
            if not isinstance(statement, ast.Pass):
                yield _kind_of(statement), field, slice(index, index + 1)
        if field != "body" and not all(isinstance(statement, ast.Pass) for statement in block):
            yield "branch", field, slice(None)
    if isinstance(node, ast.Try):
        yield from (("branch", "handlers", slice(index, index + 1)) for index in range(len(node.handlers)))
    if isinstance(node, ast.FunctionDef):
        yield from (("parameter", "args", slice(index, index + 1)) for index in range(len(node.args.args)))
    if isinstance(node, (ast.Import, ast.ImportFrom)) and len(node.names) > 1:
        yield from (("import", "names", slice(index, index + 1)) for index in range(len(node.names)))


def _kind_of(statement):
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return "import"
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute):
        return "attribute"
    return "branch" if isinstance(statement, ast.If) else "statement"


def _drop(holder, field, part):
    if field == "args":
        holder = holder.args
        first_default = len(holder.args) - len(holder.defaults)
        if part.start >= first_default:
            del holder.defaults[part.start - first_default]
    items = getattr(holder, field)
    dropped = items[part]
    del items[part]
    if getattr(holder, "body", None) == []:
        holder.body.append(ast.Pass())
    if isinstance(holder, ast.Try) and not (holder.handlers or holder.finalbody):
        holder.body, holder.orelse, holder.finalbody = holder.body + holder.orelse, [], [ast.Pass()]
    elif isinstance(holder, ast.Try) and not holder.handlers:
        holder.body, holder.orelse = holder.body + holder.orelse, []
    return dropped
