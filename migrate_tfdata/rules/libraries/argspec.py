"""Python 3.11 dropped `getargspec`. Its successor has more fields, and another name for one of them.

inspect.getargspec(f).keywords         ->  inspect.getfullargspec(f).varkw
a, b, c, d = inspect.getargspec(f)     ->  a, b, c, d = inspect.getfullargspec(f)[:4]
"""

import ast

from migrate_tfdata.analysis.scopes import Read, Scope
from migrate_tfdata.edits.spans import Edit, Span
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.libraries.context import Context

_FIELDS = ("args", "varargs", "keywords", "defaults")


def rewrite_getargspec(context: Context, scope: Scope, read: Read) -> bool:
    """Says whether it could, which needs every use of the result to be in sight."""
    draft, call = context.draft, read.call
    if call is None or not isinstance(read.node, ast.Attribute):
        return False
    edits = [_renamed(context, read.node, "getfullargspec")]
    for use in _uses(context, scope, call):
        match parent := context.parent(use):
            case ast.Attribute(attr="keywords"):
                edits.append(_renamed(context, parent, "varkw"))
            case ast.Attribute(attr=field) if field in _FIELDS:
                pass
            case ast.Subscript(slice=ast.Constant(value=int())):
                pass
            case ast.Assign(targets=[ast.Tuple() | ast.List()]):
                edits.append(draft.text.edit(use, use, f"[:{len(_FIELDS)}]"))
            case _:
                return False
    draft.edits += [edit for edit in edits if edit not in draft.edits]
    draft.explain(read.node, Code.NUMPY_2, "`inspect.getargspec` is gone from current releases")
    return True


def _uses(context: Context, scope: Scope, call: ast.Call) -> list[ast.expr]:
    """The reads of the local variable that holds nothing but such results, or else the call itself."""
    match context.parent(call):
        case ast.Assign(targets=[ast.Name(id=name)]) if isinstance(scope.node, ast.FunctionDef):
            statements = [context.parent(target) for target in scope.bindings.get(name, ())]
            if scope.owner(name) is scope and all(_assigns_a_spec(one, call) for one in statements):
                reads = (read for inner in scope.walk() if inner.owner(name) is scope for read in inner.reads)
                return [read.root for read in reads if read.root.id == name]
    return [call]


def _assigns_a_spec(statement: ast.AST, call: ast.Call) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(func=function)):
            return ast.unparse(function) == ast.unparse(call.func)
    return False


def _renamed(context: Context, attribute: ast.Attribute, name: str) -> Edit:
    end = context.draft.text.span(attribute).end
    return context.draft.text.edit(Span(end - len(attribute.attr), end), name)
