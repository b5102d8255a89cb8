"""One call that is being translated, and its arguments."""

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import (
    Argument,
    Atom,
    Const,
    Container,
    Opaque,
    Tensor,
    Value,
    atoms,
    only,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import shifted
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Part, Span, operand, parses
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.rules.libraries.lists_to_tensors import has_wide_list

UNKNOWN_VALUE = object()
_LONGEST_REPEATED_CODE = 40
_GIVE_NO_TUPLE = ("glob.", "number", "numpy.", "os.listdir", "tensorflow.", "text")


@dataclass
class Call:
    """A call of a queue op, with its arguments by the names of their parameters."""

    draft: Draft
    site: Site
    arguments: dict[str, Argument]

    def node(self, parameter: str) -> ast.expr:
        given = self.arguments.get(parameter)
        if given is None or given.node is None:
            raise self.refusal(f"its `{parameter}` cannot be told apart from its other arguments")
        return given.node

    def literal(self, parameter: str, default: object = None) -> object:
        """What the source itself says. A value that only this caller passes would not hold for the next."""
        if parameter not in self.arguments:
            return default
        node = self.node(parameter)
        return node.value if isinstance(node, ast.Constant) else UNKNOWN_VALUE

    def is_always(self, parameter: str, value: object) -> bool:
        constant = only(self.draft.values.get(self.node(parameter), ()), Const)
        return constant is not None and constant.value == value

    def operand(self, parameter: str) -> tuple[Part, ...]:
        return operand(self.node(parameter))

    def count(self, parameter: str) -> list[Part]:
        """A queue took sizes as int32 tensors, and a dataset takes only int64 ones."""
        node, tf = self.node(parameter), self.draft.tf
        if atoms(self.draft.values.get(node, ()), Tensor):
            return [f"{tf}.cast(", node, f", {tf}.int64)"]
        return [node]

    def can_be_repeated(self, node: ast.expr) -> bool:
        """Whether an expression is short, and calls nothing."""
        has_call = any(isinstance(part, ast.Call) for part in ast.walk(node))
        return not has_call and len(self.draft.text[node]) < _LONGEST_REPEATED_CODE

    def variable(self, parameter: str, name: str) -> str:
        """An argument that the translation needs twice, or inside a function."""
        node = self.node(parameter)
        return self.draft.text[node] if self.can_be_repeated(node) else self.named(self.code(node), name)

    def code(self, part: ast.AST | Span) -> str:
        """With its edits, and no indentation."""
        draft = self.draft
        return shifted(draft.text.render(draft.edits, part), remove=draft.indent_of(self.site.node))

    def named(self, code: str, name: str) -> str:
        """Give some code a variable, in front of the call."""
        node, draft = self.site.node, self.draft
        if any(outer in draft.syntax.scopes.by_node for outer in self._expressions_round()):
            raise self.refusal("its input is computed inside a comprehension")
        name = unused_name([name], self.site.frame.scope.names() | draft.new_names)
        draft.new_names.add(name)
        line = f"{name} = {code if parses(code) else f'({code})'}"
        draft.restructuring.insert(draft.syntax.statement_of(node), line, node, is_eager=True)
        return name

    def _expressions_round(self) -> list[ast.AST]:
        return [node for node in self.draft.syntax.ancestors(self.site.node) if isinstance(node, ast.expr)]

    def refusal(self, reason: str) -> RefusalError:
        return RefusalError(self.draft.module, self.site.node, reason, remedy="read the data with tf.data")


def as_tensor(draft: Draft, value: Value, code: Part) -> list[Part]:
    """A queue made one tensor of each argument, where a dataset would see a structure in a tuple."""
    parts = [f"{draft.helper('narrow_lists')}(", code, ")"] if has_wide_list(value) else [code]
    if any(map(_may_be_a_structure, value)):
        return [f"{draft.tf}.convert_to_tensor(", *parts, ")"]
    return parts


def _may_be_a_structure(atom: Atom) -> bool:
    if isinstance(atom, Container):
        return atom.kind != "list"
    return isinstance(atom, Opaque) and not atom.origin.startswith(_GIVE_NO_TUPLE)


def separated(items: list[list[Part]]) -> list[Part]:
    """The items, with commas between them."""
    return [part for item in items for part in (", ", *item)][1:]


def tuple_of(items: list[list[Part]]) -> list[Part]:
    return ["(", *separated(items), ",)" if len(items) == 1 else ")"]
