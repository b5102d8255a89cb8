"""Names that NumPy, SciPy and Python have dropped get their present spelling, or are reported.

np.float, np.lib.pad(...), scipy.misc.imread(...)  ->  float, np.pad(...), scipy_misc.imread(...)
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Read, bound_name, position
from migrate_tfdata.analysis.summary import imported_reads, loaded_name
from migrate_tfdata.edits.layout import comments
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.libraries.argspec import rewrite_getargspec
from migrate_tfdata.rules.libraries.context import Context, argument
from migrate_tfdata.symbols.fates import prefixes
from migrate_tfdata.symbols.libraries import LostName, lost_name

Import = ast.Import | ast.ImportFrom
_IS_OLD = re.compile(r"(\w+\.)?PY2|sys\.version_info(\[0\]|\.major)? (== 2|< \(?3(,|, [0-7])?\)?)")
_IS_NEW = re.compile(
    r"(\w+\.)?PY3|hasattr\(inspect, '(getfullargspec|signature)'\)"
    r"|sys\.version_info(\[0\]|\.major)? (> 2|[=>]= 3|>= \(3(,|, [0-7])\))"
)


def applies_to(module: Module) -> bool:
    summary = module.summary
    used = (*summary.imports, *summary.aliased, *(dotted for dotted, _ in module.outside_uses))
    starred = (_from_numpy_star(module, dotted) for dotted in summary.uses)
    return any(lost_name(dotted) for dotted in (*used, *starred) if dotted)


def _from_numpy_star(module: Module, dotted: str) -> str | None:
    if not dotted.startswith("*."):
        return None
    name, givers = dotted.split(".")[1], (module, *module.imported)
    is_numpys = any("numpy." in one.summary.stars for one in givers)
    if (
        not is_numpys
        or any(name in one.summary.exports for one in givers)
        or name in ("math", "sys", "warnings")
    ):
        return None
    return f"numpy{dotted[1:]}"


def rewrite(context: Context) -> None:
    draft = context.draft
    module, scopes = draft.module, draft.syntax.scopes
    missing: list[tuple[ast.AST, LostName]] = []
    for statement in dict.fromkeys(scopes.imports.values()):
        missing += _rewrite_import(context, statement)
    for scope, read, dotted in imported_reads(scopes):
        starred = _from_numpy_star(module, dotted)
        name = starred or module.modules.outside_name(module, dotted) or ""
        lost = lost_name(name)
        if lost and _is_alias_of_the_project(module, dotted):
            continue
        # A name that was imported by itself has been dealt with there.
        if lost and (starred or name.count(".") - len(read.attributes) < lost.name.count(".")):
            if lost.replacement:
                _rewrite_read(context, read, name, lost.replacement)
            elif not (name == "inspect.getargspec" and rewrite_getargspec(context, scope, read)):
                missing.append((read.node, lost))
    missing = [(node, lost) for node, lost in missing if not _is_for_older_releases(context, node)]
    first_uses = {
        lost: node for node, lost in sorted(missing, key=lambda use: position(use[0]), reverse=True)
    }
    for lost, node in reversed(first_uses.items()):
        context.report(node, f"`{lost.name}` is gone from current releases; {lost.advice}", Code.REMOVED_NAME)


def _is_alias_of_the_project(module: Module, dotted: str) -> bool:
    """As `config.limit`, where that module has `limit = np.infty` and is rewritten itself."""
    for prefix in sorted(prefixes(dotted), key=len):
        if outside := module.modules.outside_name(module, prefix):
            return outside != prefix and not dotted.startswith("*.") and lost_name(outside) is not None
    return False


def _is_for_older_releases(context: Context, node: ast.AST) -> bool:
    """Whether this is in a branch that a current release never takes."""
    path = [node, *context.draft.syntax.ancestors(node)]
    for inner, outer in pairwise(path):
        if isinstance(outer, ast.ExceptHandler) and outer.type:
            if ast.unparse(outer.type) in ("AttributeError", "ImportError"):
                return True
        elif isinstance(outer, (ast.If, ast.IfExp)) and inner is not outer.test:
            is_body = inner is outer.body or (isinstance(outer, ast.If) and inner in outer.body)
            if (_IS_OLD if is_body else _IS_NEW).fullmatch(ast.unparse(outer.test)):
                return True
    return False


def _rewrite_read(context: Context, read: Read, name: str, replacement: str) -> None:
    draft, call = context.draft, read.call
    if not isinstance(read.node, (ast.Name, ast.Attribute)) or not isinstance(read.node.ctx, ast.Load):
        return
    leaf = replacement.rpartition(".")[2]
    if leaf == "fromstring" and call and argument(call, "sep", 3):
        return  # With a separator it parses text, which it still does.
    draft.explain(read.node, Code.NUMPY_2, f"`{name}` is gone from current releases")
    if replacement.startswith("compat_shims.data.") and _write_out(context, read, leaf):
        return
    draft.edits.append(draft.text.edit(read.node, _spelled(context, read, name, replacement)))


def _write_out(context: Context, read: Read, name: str) -> bool:
    """Most uses of NumPy's removed functions have a plain form, which needs no helper."""
    draft, call, parent = context.draft, read.call, context.parent(read.node)
    is_simple = call and not call.keywords and not any(isinstance(one, ast.Starred) for one in call.args)
    given = call.args if call and is_simple and not comments(draft.text[call]) else []
    edits: dict[ast.AST, tuple[Part, ...]] = {}
    if call and name == "fromstring":
        edits = {read.node: (f"{draft.numpy}.frombuffer",), call: (call, ".copy()")}
    elif call and name == "in1d" and len(given) == 2:
        edits = {read.node: (f"{draft.numpy}.isin",), call: (call, ".ravel()")}
    elif call and name == "asscalar" and len(given) == 1:
        edits = {call: (*operand(given[0]), ".item()")}
    elif call and name in ("asfarray", "msort") and len(given) == 1:
        function, option = ("asarray", "dtype=float") if name == "asfarray" else ("sort", "axis=0")
        edits = {call: (f"{draft.numpy}.{function}(", given[0], f", {option})")}
    elif name == "NINF" and not isinstance(parent, (ast.Attribute, ast.BinOp)):
        edits = {read.node: (f"-{draft.numpy}.inf",)}
    elif name == "casts" and isinstance(parent, ast.Subscript):
        cast = context.parent(parent)
        if isinstance(cast, ast.Call) and cast.func is parent and len(cast.args) == 1:
            edits = {cast: (f"{draft.numpy}.asarray(", cast.args[0], ").astype(", parent.slice, ")")}
    draft.edits += [draft.text.edit(node, *parts) for node, parts in edits.items()]
    return bool(edits)


def _spelled(context: Context, read: Read, name: str, replacement: str) -> str:
    draft = context.draft
    package, *path = replacement.split(".")
    if name.split(".")[: -len(read.attributes)] == [package] and package == name.partition(".")[0]:
        return ".".join([read.root.id, *path])
    if package == "builtins":
        return ".".join([draft.builtin(path[0]), *path[1:]])
    if replacement.startswith("compat_shims.data."):
        return ".".join([draft.member(f"compat_shims.data.{path[1]}", path[2]), *path[3:]])
    if package in ("compat_shims", "scipy"):
        return ".".join([draft.member(package, path[0]), *path[1:]])
    return ".".join([draft.numpy if package == "numpy" else draft.library(package, package), *path])


def _rewrite_import(context: Context, statement: Import) -> Iterator[tuple[ast.AST, LostName]]:
    """Yields the names that nothing stands in for."""
    draft = context.draft
    sources: dict[ast.alias, str] = {}
    for alias in statement.names:
        lost = lost_name(loaded_name(alias, statement))
        if lost and lost.replacement and not _has_alternative(context, alias, lost.replacement):
            sources[alias] = lost.replacement
            draft.explain(statement, Code.NUMPY_2, f"`{lost.name}` is gone from current releases")
        elif lost and not lost.replacement and not isinstance(context.parent(statement), ast.Try):
            yield alias, lost
    if not sources:
        return
    if isinstance(statement, ast.Import) and not any(alias.asname for alias in sources):
        # Other rules may edit the other names of this statement.
        draft.edits += [draft.text.edit(alias, bound_name(alias)) for alias in sources]
        return
    lines: dict[str, list[str]] = {}
    for alias in statement.names:
        opening, name = _import_of(alias, statement, sources.get(alias))
        lines.setdefault(opening, []).append(name)
    first, *others = [f"{opening} {', '.join(names)}" for opening, names in lines.items()]
    draft.edits.append(draft.text.edit(statement, first))
    if others:
        for line in others:
            draft.restructuring.insert(statement, line, after=True)


def _import_of(alias: ast.alias, statement: Import, source: str | None) -> tuple[str, str]:
    """The words up to `import`, and those after it, that bind the alias's name to `source`."""
    if source is None:
        opening = f"from {statement.module} import" if isinstance(statement, ast.ImportFrom) else "import"
        return opening, ast.unparse(alias)
    bound = bound_name(alias)
    if isinstance(statement, ast.Import) and not alias.asname:
        # `import scipy.misc` binds `scipy`, and each use of it is rewritten.
        return "import", bound
    home, _, name = source.rpartition(".")
    return f"from {home} import" if home else "import", name if name == bound else f"{name} as {bound}"


def _has_alternative(context: Context, alias: ast.alias, replacement: str) -> bool:
    """Code for several releases tries both the old import and the new one."""
    scopes = context.draft.syntax.scopes
    is_tried = isinstance(context.parent(scopes.imports[alias]), (ast.ExceptHandler, ast.If, ast.Try))
    namesakes = [
        one for one in scopes.imports if isinstance(one, ast.alias) and bound_name(one) == bound_name(alias)
    ]
    sources = {loaded_name(one, scopes.imports[one]) for one in namesakes}
    return is_tried and replacement in sources
