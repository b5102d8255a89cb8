"""Bring a rewritten module's imports in line with the names that it now uses."""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scopes, bound_name, find_scopes, first_line, position
from migrate_tfdata.analysis.summary import imported_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.emit.finishing.leftovers import Leftovers, without
from migrate_tfdata.files.source import parse
from migrate_tfdata.symbols.fates import SHIM

_SCALAR_PRINTING = '.set_printoptions(legacy="1.25")  # NumPy 2 would print np.int64(1) for 1.'


def tidy_imports(draft: Draft, code: str) -> str:
    """Removing one thing can leave another unused, so this goes on until nothing changes."""
    lines = list(draft.forced_imports)
    if draft.prints_scalars:
        lines += ["", draft.numpy + _SCALAR_PRINTING.replace('"', draft.quote)]
    if lines:
        tree = parse(code)
        late = (node for node in tree.body if draft.prints_scalars and _imports(node, draft.numpy))
        end = max(_end_of_imports(tree), next((node.end_lineno or 0 for node in late), 0))
        code = _inserted(Text(code), end, "".join(f"{line}\n" for line in lines))
    while edits := list((leftovers := Leftovers(draft, code)).edits()):
        code = leftovers.text.render(edits)
    if early := read_before_import(leftovers.scopes) - read_before_import(draft.module.syntax.scopes):
        return add_imports(draft, _imported_earlier(leftovers.text, leftovers.scopes, early))
    return (
        _with_new_imports(draft, leftovers.text, leftovers.tree, leftovers.scopes) if draft.imports else code
    )


def read_before_import(scopes: Scopes) -> set[str]:
    """The names that the module's own code reads above the import that binds them."""
    firsts = {name: min(nodes, key=position) for name, nodes in scopes.module.bindings.items() if nodes}
    return {
        read.root.id
        for read in scopes.module.reads
        if isinstance(first := firsts.get(read.root.id), ast.alias) and position(read.root) < position(first)
    }


def _imported_earlier(text: Text, scopes: Scopes, names: set[str]) -> str:
    """A call of something that was imported by itself may now need `tf`, whose import comes later."""
    tree, edits = scopes.module.node, []
    assert isinstance(tree, ast.Module)
    for name in sorted(names):
        late = scopes.imports[min(scopes.module.bindings[name], key=position)]
        line = min(read.root.lineno for read in scopes.module.reads if read.root.id == name)
        user = next(statement for statement in tree.body if line <= (statement.end_lineno or 0))
        start = text.offset(first_line(user), 0)
        edits.append(text.edit(Span(start, start), f"{text[late]}\n"))
        edits += [without(text, tree, late)] if late in tree.body else []
    return text.render(dict.fromkeys(edits))


def _imports(statement: ast.stmt, name: str) -> bool:
    aliases = (node for node in ast.walk(statement) if isinstance(node, ast.alias))
    return not isinstance(statement, (*FUNCTIONS, ast.ClassDef)) and name in map(bound_name, aliases)


def add_imports(draft: Draft, code: str) -> str:
    if not draft.imports:
        return code
    tree = parse(code)
    return _with_new_imports(draft, Text(code), tree, find_scopes(tree))


def _end_of_imports(tree: ast.Module) -> int:
    """The last line of the imports at the top, or of the docstring."""
    end = 0
    for index, node in enumerate(tree.body):
        if isinstance(node, (ast.Import, ast.ImportFrom)) or (
            index == 0 and ast.get_docstring(tree) is not None
        ):
            end = node.end_lineno or end
        elif any(
            isinstance(inner, (ast.Call, ast.FunctionDef, ast.ClassDef)) for inner in ast.walk(node)
        ) and not ast.unparse(node).startswith(("os.", "sys.", "warnings.", "matplotlib.")):
            break
    if not end and tree.body:
        return first_line(tree.body[0]) - 1
    return end


def _inserted(text: Text, after_line: int, code: str) -> str:
    offset = text.line_span(1, after_line).end if after_line else 0
    head = text.text[:offset]
    return head + ("" if not head or head.endswith("\n") else "\n") + code + text.text[offset:]


def _with_new_imports(draft: Draft, text: Text, tree: ast.Module, scopes: Scopes) -> str:
    unbound = {
        read.root.id
        for scope in scopes.module.walk()
        for read in scope.reads
        if scope.owner(read.root.id) is None
    }
    wanted = {name: source for name, source in sorted(draft.imports.items()) if name in unbound}
    plain = [
        f"import {module}" + f" as {name}" * (name != module)
        for name, (module, member) in wanted.items()
        if not member
    ]
    members: dict[str, list[str]] = {}
    for name, (module, member) in wanted.items():
        if member:
            members.setdefault(module, []).append(member + f" as {name}" * (name != member))
    text = _added_to_imports(text, tree, members)
    end = _end_of_imports(tree)
    while end and not text.lines[end - 1].strip():
        end -= 1
    beside = [
        statement
        for alias, statement in scopes.imports.items()
        if statement in tree.body and statement.lineno <= end and _is_tensorflow(alias, statement)
    ]
    # Libraries go in front of TensorFlow, where sorted imports have them, and our own modules after it.
    first = min((statement.lineno - 1 for statement in beside), default=end)
    last = max((statement.end_lineno or end for statement in beside), default=end)
    helpers = [f"from {module} import {', '.join(names)}" for module, names in sorted(members.items())]
    keras = [code for code in plain if "keras" in code]
    for line, added in ((last, keras + helpers), (first, [code for code in plain if code not in keras])):
        if added:
            text = Text(_inserted(text, line, "".join(f"{code}\n" for code in added)))
    return text.text


def _added_to_imports(text: Text, tree: ast.Module, members: dict[str, list[str]]) -> Text:
    """Names join an import from their module that is there already, and leave `members`."""
    edits, end = [], _end_of_imports(tree)
    for statement in (one for one in tree.body if isinstance(one, ast.ImportFrom) and one.lineno <= end):
        is_ours = (statement.module or "").startswith("compat_shims")
        if is_ours and statement.module in members and statement.lineno == statement.end_lineno:
            names = sorted([*(text[alias] for alias in statement.names), *members.pop(statement.module)])
            edits.append(text.edit(statement, f"from {statement.module} import {', '.join(names)}"))
    return Text(text.render(edits))


def _is_tensorflow(alias: ast.AST, statement: ast.Import | ast.ImportFrom) -> bool:
    return isinstance(alias, ast.alias) and imported_name(alias, statement).startswith(("tensorflow", SHIM))
