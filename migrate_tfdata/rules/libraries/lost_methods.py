"""Methods that arrays, threads, XML elements and test cases no longer have.

image.tostring(), values.ptp(axis=0)  ->  image.tobytes(), np.ptp(values, axis=0)
"""

import ast
import re
import sys

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.libraries.context import Context

_RENAMED = {"isAlive": "is_alive", "tostring": "tobytes"}
if sys.version_info >= (3, 12):
    _RENAMED |= {
        "assertAlmostEquals": "assertAlmostEqual",
        "assertEquals": "assertEqual",
        "assertNotEquals": "assertNotEqual",
        "assertRaisesRegexp": "assertRaisesRegex",
        "assertRegexpMatches": "assertRegex",
        "assert_": "assertTrue",
    }
_METHODS = frozenset([*_RENAMED, "getchildren", "itemset", "newbyteorder", "ptp"])
# A dtype still has `newbyteorder`.
_DTYPE = re.compile(r"(dtype(\(.*\))?|\bdt)$")


def applies_to(module: Module) -> bool:
    return any(not routine.mentions.isdisjoint(_METHODS) for routine in module.summary.routines)


def rewrite(context: Context) -> None:
    draft = context.draft
    own = {one.name for module in (draft.module, *draft.module.imported) for one in module.summary.routines}
    functions = {
        read.node for _, read, _ in imported_reads(draft.syntax.scopes) if read.call in context.library_calls
    }
    for method in draft.syntax.scopes.attributes:
        call = context.parent(method) if method.attr in _METHODS - own and method not in functions else None
        if isinstance(call, ast.Call) and call.func is method:
            _rewrite_call(context, call, method)


def _rewrite_call(context: Context, call: ast.Call, method: ast.Attribute) -> None:
    draft, name = context.draft, method.attr
    end = draft.text.span(method).end
    if name == "tostring" and not all(isinstance(given, ast.Constant) for given in call.args):
        return  # XML libraries have a `tostring` too, which is given an element.
    if name in _RENAMED:
        draft.edits.append(draft.text.edit(Span(end - len(name), end), _RENAMED[name]))
    elif name == "getchildren":
        if any(imported.startswith("lxml") for imported in draft.module.summary.imports):
            return  # Its elements still have the method.
        method_call = Span(end - len(name), draft.text.span(call).end)
        draft.edits.append(draft.text.edit(method_call, f"findall({draft.literal('*')})"))
    elif name == "newbyteorder" and _DTYPE.search(ast.unparse(method.value)):
        return
    else:
        function = (
            f"{draft.numpy}.ptp" if name == "ptp" else draft.member("compat_shims.data.numpy_removed", name)
        )
        rest = Span(draft.text.text.index("(", end) + 1, draft.text.span(call).end)
        comma = ", " if call.args or call.keywords else ""
        draft.edits.append(draft.text.edit(call, f"{function}(", method.value, comma, rest))
    draft.explain(method, Code.NUMPY_2, f"the method `{name}` is gone from current releases")
