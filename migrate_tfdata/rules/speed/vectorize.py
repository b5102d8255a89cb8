"""Turn code that parses one record into code that parses many, where each row provably stays the same.

This file follows the Python code, and `row_ops` knows TensorFlow's ops. What neither lists is refused.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    Class,
    Const,
    Container,
    External,
    Function,
    atoms,
    built_in,
    only,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Edit
from migrate_tfdata.rules.speed.row_ops import Batching, RowOps, op_name
from migrate_tfdata.rules.speed.rows import NotRowwiseError, Rows, in_sequence, require

_PLAIN_DECORATORS = frozenset(["classmethod", "eager", "staticmethod"])
_COLLECTIONS = [(External(f"builtins.{name}"),) for name in ("dict", "list", "tuple")]


def vectorized(
    draft: Draft, frame: Frame, code: Iterable[tuple[ast.expr | None, ast.AST]], records: Collection[ast.AST]
) -> list[Edit] | None:
    """The edits for code that makes an element out of the `records` expressions.

    The code is statements, values with their targets, and last the element's parts.
    """
    proof = Proof(lambda _: draft, Batching())
    body = _Body(proof, frame, {}, records)
    try:
        for target, node in code:
            if not isinstance(node, ast.expr):
                assert isinstance(node, ast.stmt)
                body.run([node])
            elif target:
                body.assign(target, body.rows(node))
            else:
                require(body.rows(node).is_dense)
    except NotRowwiseError:
        return None
    is_proved = proof.batching.parses and not proof.batching.unsized and not proof.helper_calls
    return body.edits if is_proved else None


@dataclass
class Proof:
    """That functions, one after another, can take a batch."""

    draft_of: Callable[[Module], Draft]
    batching: Batching
    edits: dict[Function, list[Edit]] = field(default_factory=dict)
    """For each function that is given rows."""
    helper_calls: list[ast.Call] = field(default_factory=list)

    def through_def(self, frame: Frame, arguments: dict[str, Rows]) -> Rows:
        function = frame.function
        if function is None or function.is_cut_short or frame.scope.is_generator:
            raise NotRowwiseError
        require(function.decorators <= _PLAIN_DECORATORS and not frame.scope.declared_outer)
        body = _Body(self, frame, {name: arguments.get(name) for name in frame.arguments})
        body.unbound = set(frame.scope.bindings)
        body.run(frame.body)
        require(body.results and all(result.is_dense for result in body.results[1:]))
        self._note(function, body.edits)
        return body.results[0] if len(body.results) == 1 else body.results[0].any_part()

    def through_lambda(self, function: Function, arguments: dict[str, Rows]) -> Rows:
        assert isinstance(function.node, ast.Lambda)
        body = _Body(self, function.closure, dict(arguments))
        result = body.rows(function.node.body)
        self._note(function, body.edits)
        return result

    def _note(self, function: Function, edits: list[Edit]) -> None:
        require(self.edits.setdefault(function, edits) == edits)


class _Body(RowOps):
    def __init__(
        self, proof: Proof, frame: Frame, variables: dict[str, Rows | None], records: Collection[ast.AST] = ()
    ) -> None:
        super().__init__(proof.draft_of(frame.module), frame, proof.batching)
        self.proof, self.variables, self.records = proof, variables, records
        self.unbound: set[str] = set()
        self.results: list[Rows] = []

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        if isinstance(node, ast.Assign):
            rows = self._rows_or_plain(node.value)
            is_item = any(isinstance(target, ast.Subscript) for target in node.targets)
            require(not (rows and is_item and self._is_list(node.value)))
            for target in node.targets:
                self.assign(target, rows)
        elif isinstance(node, ast.AugAssign):
            self.assign(node.target, self.operator(node.op, [node.target, node.value]))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and self._prints(node.value):
            for argument in (*node.value.args, *(keyword.value for keyword in node.value.keywords)):
                self.plain(argument)
        elif isinstance(node, ast.Expr):
            self._rows_or_plain(node.value)
        elif isinstance(node, ast.Return) and node.value:
            self.results.append(self.rows(node.value))
        elif isinstance(node, ast.With):
            scopes = (item.context_expr for item in node.items if not item.optional_vars)
            require(sum(op_name(self.frame, scope) == "name_scope" for scope in scopes) == len(node.items))
            self.run(node.body)
        elif isinstance(node, ast.If):
            self.plain(node.test)
            self._perhaps([*node.body, *node.orelse])
        elif isinstance(node, ast.For):
            self._keys(node.iter)
            self.assign(node.target, None)
            self._perhaps([*node.body, *node.orelse])
        else:
            require(isinstance(node, ast.Pass))

    def _prints(self, call: ast.Call) -> bool:
        """Python's `print` runs once, when the function is traced."""
        return self.value(call.func) == (External("builtins.print"),)

    def _perhaps(self, statements: list[ast.stmt]) -> None:
        outer, self.batching.is_certain = self.batching.is_certain, False
        self.run(statements)
        self.batching.is_certain = outer

    def _keys(self, node: ast.expr) -> None:
        """A loop may go over plain values, or over the names of the features."""
        if not self.has_rows(node):
            self.plain(node)
        elif isinstance(node, ast.Call) and self.value(node.func) in _COLLECTIONS and len(node.args) == 1:
            self._keys(node.args[0])
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            require(node.func.attr == "keys")
            self._keys(node.func.value)
        else:
            mapping = only(self.value(node), Container)
            require(isinstance(node, ast.Name) and mapping and mapping.kind == "dict")

    def assign(self, target: ast.expr, rows: Rows | None) -> None:
        if rows and not self.batching.is_certain:
            # Afterwards it is this value or the earlier one, so only what holds for both is kept.
            require(rows.is_dense and not (isinstance(target, ast.Name) and self._is_structure(target)))
            rows = Rows()
        if isinstance(target, ast.Name):
            earlier = self.variables.get(target.id, rows)
            is_alike = earlier is rows or (earlier and rows and earlier.is_dense)
            require(is_alike or self.batching.is_certain)
            self.variables[target.id] = rows
        elif isinstance(target, (ast.Tuple, ast.List)):
            for index, part in enumerate(target.elts):
                self.assign(part, rows and rows.part(index))
        elif isinstance(target, ast.Subscript) and rows and self._is_structure(target.value):
            self._store(self.rows(target.value), self._key(target.slice), rows)
        else:
            require(isinstance(target, ast.Subscript) and not rows)
            self.plain(target)

    def _store(self, owner: Rows, key: Const | None, rows: Rows) -> None:
        owner.is_record = False
        if key and self.batching.is_certain and isinstance(key.value, str):
            owner.parts[key.value] = rows
        else:
            require(owner.is_dense and rows.is_dense)
            owner.parts.clear()

    def _key(self, node: ast.expr) -> Const | None:
        self.plain(node)
        return only(self.value(node), Const)

    def _is_structure(self, node: ast.expr) -> bool:
        definition = self.frame.definitions.get(node)
        value = definition.value if definition else self.value(node)
        require(len(atoms(value, Container)) in (0, len(value)))
        return bool(atoms(value, Container))

    def has_rows(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute) and node.attr == "dtype":
            return False
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id] is not None
        require(not (isinstance(node, ast.Name) and node.id in self.unbound))
        return bool(sources_of(self.value(node))) or any(map(self.has_rows, ast.iter_child_nodes(node)))

    def plain(self, node: ast.expr) -> None:
        require(not self.has_rows(node))
        for part in ast.walk(node):
            require(part not in self.frame.effects and not isinstance(part, (ast.NamedExpr, ast.Lambda)))
            below = (frame for callee in self.frame.callees.get(part, ()) for frame in callee.below())
            require(not any(frame.builds_ops for frame in below))
            is_op = isinstance(part, ast.Call) and built_in(self.value(part))
            require(not is_op or op_name(self.frame, part) == "constant")

    def _rows_or_plain(self, node: ast.expr) -> Rows | None:
        will_hold_rows = isinstance(node, ast.Dict) and not node.keys and built_in(self.value(node))
        if will_hold_rows or self.has_rows(node):
            return self.rows(node)
        self.plain(node)
        return None

    def rows(self, node: ast.expr) -> Rows:
        if node in self.records:
            return Rows(is_record=True)
        if isinstance(node, ast.Name):
            require(self.has_rows(node))
            return self.variables.get(node.id) or Rows(is_record=True)
        if isinstance(node, (ast.Tuple, ast.List)):
            return in_sequence(map(self._item, node.elts))
        if isinstance(node, ast.Dict):
            mapping = Rows()
            for key, item in zip(node.keys, node.values, strict=True):
                if key is None:
                    raise NotRowwiseError
                self._store(mapping, self._key(key), self._item(item))
            return mapping
        if isinstance(node, ast.Subscript) and self._is_structure(node.value):
            return self._part(node.value, node.slice)
        if isinstance(node, ast.Call):
            return self._call(node)
        return self.expression(node)

    def _item(self, node: ast.expr) -> Rows:
        require(not self._is_list(node))
        return self.rows(node)

    def _is_list(self, node: ast.expr) -> bool:
        """Inside a structure, tf.data stacks a list into one tensor, in front of the batch axis."""
        return any(atom.kind == "list" for atom in atoms(self.value(node), Container))

    def _part(self, structure: ast.expr, index: ast.expr) -> Rows:
        owner, key = self.rows(structure), self._key(index)
        return owner.part(key.value) if key else owner.any_part()

    def _call(self, call: ast.Call) -> Rows:
        callee, method = self.value(call.func), getattr(call.func, "attr", None)
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        require(not any(isinstance(argument, ast.Starred) for argument in call.args))
        require(all(keyword.arg for keyword in call.keywords))
        if frames := self.frame.callees.get(call):
            require(len(frames) == len(callee) == 1 and frames[0].is_direct)
            self.proof.helper_calls.append(call)
            return self._helper(frames[0], given)
        if isinstance(call.func, ast.Attribute) and method == "pop" and self._is_structure(call.func.value):
            require(len(given) == 1)
            return self._popped(call.func.value, given[0])
        if (cls := only(callee, Class)) and cls.fields:
            require(all(self._item(argument).is_dense for argument in given))
            return Rows()
        if callee in _COLLECTIONS and len(call.args) == len(given) == 1:
            return self._collected(given[0], is_dict=callee == _COLLECTIONS[0])
        return self.call(call)

    def _helper(self, frame: Frame, given: list[ast.expr]) -> Rows:
        passed = {node: rows for node in given if (rows := self._rows_or_plain(node))}
        arguments = {name: passed[node] for name, (_, node) in frame.arguments.items() if node in passed}
        require(len(arguments) == len(passed))
        return self.proof.through_def(frame, arguments)

    def _popped(self, structure: ast.expr, index: ast.expr) -> Rows:
        part, owner = self._part(structure, index), self.rows(structure)
        require(owner.is_dense)
        owner.parts.clear()
        return part

    def _collected(self, node: ast.expr, is_dict: bool) -> Rows:
        if is_dict and isinstance(node, ast.Call) and self.value(node.func) == (External("builtins.zip"),):
            require(len(node.args) == 2)
            self.plain(node.args[0])
            node = node.args[1]
            is_dict = False
        structure = only(self.value(node), Container)
        require(structure and (structure.kind == "dict") == is_dict)
        return self.rows(node).any_part()
