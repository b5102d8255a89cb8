"""What a rule may ask about one module, and the edits that it may make."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from migrate_tfdata.analysis.array_facts import ArrayFacts
from migrate_tfdata.analysis.integers import written_integer
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.values import WIDE, Const, Fetched, NumPyValue, Value, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.findings import Code
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import is_float

# The analysis loses the rank of much that a model computes, but such names are for single numbers.
_SCALAR_NAME = re.compile(
    r"loss|cost|acc(?!um)|err|step|epoch|iter|count|total|rate|(?<![a-z])lr|norm(?!al)|perplex|ppl|entropy"
    r"|precision|recall|(?<![a-z])(auc|prec|f1|mse|mae|rmse|psnr|iou|kl)(?![a-z])|mean|avg|^l$",
    re.IGNORECASE,
)
_ARRAY_ATTRIBUTES = names("T astype clip flatten ravel reshape shape size squeeze transpose")


class Context:
    def __init__(self, draft: Draft, facts: ArrayFacts) -> None:
        self.draft, self.facts = draft, facts
        self.values = facts.values.get(draft.module, {})
        self.refusals: list[RefusalError] = []

    def value(self, node: ast.AST) -> Value:
        """Empty for code that was not followed."""
        return self.values.get(node, ())

    def parent(self, node: ast.AST) -> ast.AST:
        return self.draft.syntax.parents[node]

    @cached_property
    def library_calls(self) -> dict[ast.Call, str]:
        """The dotted name of each function of another project that is called."""
        module = self.draft.module
        reads = imported_reads(self.draft.syntax.scopes)
        found = (
            (read.call, module.modules.outside_name(module, name)) for _, read, name in reads if read.call
        )
        return {call: dotted for call, dotted in found if call and dotted}

    def numpy_calls(self, names: frozenset[str]) -> Iterator[tuple[ast.Call, str]]:
        for call, dotted in self.library_calls.items():
            name = dotted.removeprefix("numpy.")
            if name != dotted and name in names and not any(isinstance(a, ast.Starred) for a in call.args):
                yield call, name

    def namesakes(self, node: ast.AST) -> list[ast.AST]:
        """The node, and the reads of the variable that it is or that it is assigned to, with its value."""
        parent = self.parent(node)
        name = parent.targets[0] if isinstance(parent, ast.Assign) else node
        reads = self._reads.get(name.id, []) if isinstance(name, ast.Name) else []
        return [node, *(read for read in reads if self.value(read) == self.value(node))]

    @cached_property
    def _reads(self) -> dict[str, list[ast.Name]]:
        reads: dict[str, list[ast.Name]] = {}
        for node in self.values:
            if isinstance(node, ast.Name):
                reads.setdefault(node.id, []).append(node)
        return reads

    def is_used_as_array(self, node: ast.AST) -> bool:
        return any(treats_as_array(self.parent(read), read) for read in self.namesakes(node))

    def integer(self, node: ast.expr) -> int | None:
        """The value of a constant such as `-1`, `SIZE` or `2 ** 8`."""
        return written_integer(node, self._constant)

    def _constant(self, node: ast.expr) -> object:
        constant = only(self.value(node), Const)
        return constant and constant.value

    def allows(self, node: ast.AST, why: str) -> bool:
        return self.draft.fixes(node, Code.NUMPY_2, why)

    def rewrite(self, node: ast.AST, why: str, *parts: Part) -> None:
        """Write `parts` in the place of a node. They may include it, with whatever else becomes of it."""
        if self.allows(node, why):
            self.draft.wrappers.append(self.draft.text.edit(node, *parts))

    def wrap(self, node: ast.expr, function: str, why: str) -> None:
        # A generator that is the only argument has the call's parentheses in its span.
        inner = ("(", function, node, ")") if self._shares_parentheses(node) else (function, "(", node, ")")
        self.rewrite(node, why, *inner)

    def append(self, node: ast.expr, suffix: str, why: str) -> None:
        self.rewrite(node, why, *operand(node), suffix)

    def add_argument(self, call: ast.Call, code: str, why: str) -> None:
        """After the last one, which must be there."""
        text = self.draft.text
        last = max([*call.args, *call.keywords], key=text.span)
        place = text.span(last) if self._shares_parentheses(last) else text.arguments(call)[last]
        parts = ("(", place, f", {code})") if self._shares_parentheses(last) else (place, f", {code}")
        if self.allows(call, why):
            self.draft.wrappers.append(text.edit(place, *parts))

    def report(self, node: ast.AST, message: str, code: Code = Code.DATA_WOULD_DIFFER) -> None:
        self.refusals.append(RefusalError(self.draft.module, node, message, code))

    def _shares_parentheses(self, node: ast.AST) -> bool:
        parent = self.parent(node)
        is_argument = isinstance(node, ast.GeneratorExp) and isinstance(parent, ast.Call)
        return is_argument and self.draft.text.span(node).end == self.draft.text.span(parent).end


def treats_as_array(parent: ast.AST, node: ast.AST) -> bool:
    if isinstance(parent, ast.Attribute):
        return parent.attr in _ARRAY_ATTRIBUTES
    if isinstance(parent, ast.Call):
        return ast.unparse(parent.func) in ("enumerate", "len", "list", "zip")
    if isinstance(parent, (ast.For, ast.comprehension)):
        return node is parent.iter
    return isinstance(parent, ast.Subscript) and node is parent.value


def may_be_float(value: NumPyValue) -> bool:
    """Of the values of unknown type, only a model's or a pipeline's count."""
    return is_float(value.dtype) or value.dtype == WIDE or (isinstance(value, Fetched) and not value.dtype)


def is_named_like_a_scalar(node: ast.expr) -> bool:
    return bool(_SCALAR_NAME.search(ast.unparse(node)))


def argument(call: ast.Call, keyword: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((one.value for one in call.keywords if one.arg == keyword), None)
