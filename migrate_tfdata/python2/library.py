"""The second step of a conversion: names, modules and methods, and lists where Python 2 gave them."""

import ast
import re
from collections import defaultdict
from pathlib import Path

from fissix.fixes.fix_imports import MAPPING
from fissix.pgen2 import token
from fissix.pygram import python_symbols as symbols

from migrate_tfdata.analysis.scopes import end_position, position
from migrate_tfdata.python2.fixers import Captures, Node, fixed
from migrate_tfdata.python2.names import RESPELL
from migrate_tfdata.python2.signs import Signs
from migrate_tfdata.python2.survey import Survey
from migrate_tfdata.python2.tree import Tree

# These work only on a line with a sign, where the name is known to be Python 2's.
_AT_SIGNS = {"apply", "basestring", "buffer", "execfile", "getcwdu", "has_key", "import", "intern", "long"}
_AT_SIGNS |= {"raw_input", "reduce", "reload", "sorted", "standarderror", "types", "unicode", "xreadlines"}
# These change an import and its uses together.
_IN_FILES_WITH_SIGNS = ("imports", "itertools", "itertools_imports", "renames", "urllib")
_LISTS = ("dict", "filter", "map", "xrange", "zip")
_FIXERS = (*sorted(_AT_SIGNS), *_IN_FILES_WITH_SIGNS, *_LISTS, "metaclass", "next", "nonzero")
# The builtin that a fixer's new code calls.
_NEEDS = {"basestring": "str", "execfile": "open", "filter": "filter", "long": "int"}
_NEEDS |= {
    "map": "map",
    "next": "next",
    "raw_input": "input",
    "unicode": "str",
    "xrange": "range",
    "zip": "zip",
}
_TAKE_ANY_ITERABLE = {"Counter", "OrderedDict", "dict", "enumerate", "extend", "join", "list"}
_TAKE_ANY_ITERABLE |= {"set", "sorted", "tqdm", "tuple", "update", "zip"}
# NumPy's functions of the same names need a list.
_REDUCING_BUILTINS = ("all", "any", "max", "min", "sum")
_HYPERPARAMETERS = re.compile(r"(?:h_?params?|hps?|\bop)$", re.IGNORECASE)
_NEXT_WITH_ARGUMENTS = re.compile(r"def[ \t]+next[ \t]*\(\s*\w+\s*,\s*[\w*]")


def with_python3_library(path: Path, tree: Tree, survey: Survey, *, ran_on_python2: bool) -> str:
    """In a file that did not run on Python 2, only the signs are changed."""
    permits = _Permits(Signs(path, tree, survey), ran_on_python2)
    text = fixed(tree.text, _FIXERS, permits, str(path))
    text = re.sub(
        r"(?m)^([ \t]*import (\w+)) as \2\b",
        lambda found: found[0] if found[0] in tree.text else found[1],
        text,
    )
    return _with_next_methods(text) if ran_on_python2 else text


def respelled(signs: Signs) -> str:
    lines = signs.tree.text.split("\n")
    for line, column, subject, change in reversed(signs.found):
        before, rest, old = lines[line - 1][: column - 1], lines[line - 1][column - 1 :], subject.strip("`")
        if change.fixer == RESPELL and rest.startswith(old):
            lines[line - 1] = before + change.replacement + rest.removeprefix(old)
    return "\n".join(lines)


class _Permits:
    def __init__(self, signs: Signs, ran_on_python2: bool) -> None:
        self.signs, self.tree, self.ran_on_python2 = signs, signs.tree, ran_on_python2
        self.guarded_lines = {node.lineno for node in signs.guarded if isinstance(node, ast.stmt | ast.expr)}
        self.sign_lines: defaultdict[str | None, set[int]] = defaultdict(set)
        for sign in signs.found:
            self.sign_lines[sign.change.fixer].add(sign.line)

    def __call__(self, fixer: str, node: Node, captures: Captures) -> bool:
        lines = {leaf.lineno for leaf in node.leaves() if leaf.lineno}
        line = min(lines, default=0)
        has_sign = not lines.isdisjoint(self.sign_lines[fixer])
        if fixer == "import" and "__main__" in self.tree.text:
            # With a dot in its imports, the file could no longer be run as a script.
            return False
        if fixer in _NEEDS and self._is_bound(_NEEDS[fixer], line):
            return False
        if fixer in _AT_SIGNS:
            return has_sign and node.type != token.STRING
        if fixer == "imports":
            return self._may_rename_module(captures, has_sign)
        if line in self.guarded_lines and not has_sign:
            return False
        if fixer in _IN_FILES_WITH_SIGNS:
            return bool(self.sign_lines[fixer.removesuffix("_imports")])
        if not (has_sign or self.ran_on_python2):
            return False
        if fixer in _LISTS:
            return self._may_change_list(fixer, node, captures, line, has_sign)
        if fixer == "next":
            return "base" in captures and (has_sign or self._next_is_plain)
        return fixer != "nonzero" or "__bool__" not in self.tree.text

    def _is_bound(self, name: str, line: int) -> bool:
        """Whether the file's own variable would hide the builtin that the new code needs."""
        return any(
            name in scope.bindings and position(node)[0] <= line <= end_position(node)[0]
            for node, scope in self.tree.scopes.by_node.items()
            if not isinstance(node, ast.ClassDef)
        )

    def _may_rename_module(self, captures: Captures, has_sign: bool) -> bool:
        """The fixer renames the uses of a module only once it has renamed the import."""
        if "module_name" not in captures:
            return True
        new_name = MAPPING[captures["module_name"].value].partition(".")[0]
        bindings = (
            one for scope in self.tree.scopes.module.walk() for one in scope.bindings.get(new_name, ())
        )
        is_taken = "name_import" in captures and not all(isinstance(one, ast.alias) for one in bindings)
        return has_sign and not is_taken

    def _may_change_list(self, fixer: str, node: Node, captures: Captures, line: int, has_sign: bool) -> bool:
        name = captures["method"][0].value if fixer == "dict" else node.children[0].value
        if name == "xrange" or name.startswith(("iter", "view")):
            return has_sign and not (
                fixer == "dict" and self._is_bound("iter", line) and not _is_only_iterated(node, "")
            )
        if self._is_bound("list", line):
            return False
        receiver = "".join(map(str, captures.get("head", ()))).strip()
        if name == "values" and _HYPERPARAMETERS.search(receiver):
            return False
        return not _is_only_iterated(node, receiver)

    @property
    def _next_is_plain(self) -> bool:
        survey = self.signs.survey
        return not any(
            _NEXT_WITH_ARGUMENTS.search(survey.text(path)) for path in survey.run_with([self.signs.path])
        )


def _is_only_iterated(node: Node, receiver: str) -> bool:
    """A loop that mentions its dict may change it, and then needs a copy."""
    parent = node.parent
    if node.children[-1].children[0].type != token.LPAR:
        return False
    if parent.type == symbols.for_stmt:
        table = re.escape(receiver)
        changes = rf"del {table}\[|{table}(?:\[.*\] *=[^=]|\.(?:clear|pop|setdefault|update))"
        return not (receiver and re.search(changes, str(parent.children[5])))
    if parent.type == symbols.comp_for or (
        node.prev_sibling and str(node.prev_sibling).split()[-1:] == ["in"]
    ):
        return True
    if parent.type == symbols.expr_stmt:
        return bool(parent.children[0].type == symbols.testlist_star_expr)
    brackets = parent.parent if parent.type == symbols.arglist else parent
    if brackets.type != symbols.trailer or brackets.children[0].type != token.LPAR:
        return False
    function = str(brackets.prev_sibling).split()[-1]
    is_sized = function == "len" and (bool(receiver) or node.children[0].value == "range")
    return is_sized or function.removeprefix(".") in _TAKE_ANY_ITERABLE or function in _REDUCING_BUILTINS


def _with_next_methods(text: str) -> str:
    """`next` stays beside `__next__`, since files that are not converted may call it."""
    if "def next" not in text:
        return text
    lines = text.split("\n")
    additions = []
    for node, scope in Tree(text).scopes.by_node.items():
        if isinstance(node, ast.ClassDef) and "__next__" not in scope.bindings:
            for method in scope.bindings.get("next", ()):
                if isinstance(method, ast.FunctionDef) and not method.decorator_list:
                    additions.append((end_position(method)[0], lines[method.lineno - 1][: method.col_offset]))
    for end, indent in sorted(additions, reverse=True):
        lines[end:end] = ["", f"{indent}__next__ = next"]
    return "\n".join(lines)
