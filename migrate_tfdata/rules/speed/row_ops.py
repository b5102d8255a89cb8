"""The ops that treat each row of a batch as they treat one record, and the edits that they need for it.

Functions such as `log` and sums of floats are left out, since their last bit depends on the tensor's size.
"""

import ast
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from migrate_tfdata.analysis.tensorflow.tensors import common_type, dtype_named
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    NUMBER,
    SOME_AXES,
    Const,
    Container,
    External,
    Form,
    Tensor,
    Value,
    atoms,
    exact_items,
    leaves,
    only,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Edit, Part, Span, operand
from migrate_tfdata.rules.speed.rows import Layout, NotRowwiseError, Rows, require
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name, canonical

# These keep zeros, so they also work on sparse and padded rows.
_CASTS = names("cast identity to_double to_float to_int32 to_int64")
# Only the first argument of these is an operand.
_CONVERSIONS = names("image.convert_image_dtype strings.to_hash_bucket_fast strings.to_number")
_ELEMENTWISE = names(
    """abs add clip_by_value div divide equal floor floordiv floormod greater greater_equal less less_equal
    logical_and logical_not logical_or maximum minimum multiply negative nn.relu not_equal sign square
    subtract truediv"""
)
_OPERATORS = (
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.USub),
    *(ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.BitAnd, ast.BitOr, ast.Invert),
)
_MATH_CONSTANTS = [External(f"{module}.{name}") for module in ("math", "numpy") for name in ("e", "pi")]


@dataclass
class Batching:
    """What is known of the batches, and what the code has shown so far."""

    has_static_size: bool = False
    """The batch size is part of the static shapes, and must stay so."""
    are_scalars: bool = False
    are_equally_long: bool = False

    parses: bool = False
    takes_one_record_too: bool = True
    is_certain: bool = True
    """The code at hand runs whichever way the branches go."""
    unsized: set[ast.Call] = field(default_factory=set)
    """Bytes can be decoded together only if all are equally long. For these calls nothing has shown that."""


def op_name(frame: Frame, call: ast.AST) -> str | None:
    function = only(frame.values.get(call.func, ()), External) if isinstance(call, ast.Call) else None
    api = function and api_name(function.dotted)
    return canonical(api.name) if api else None


class RowOps(ABC):
    def __init__(self, draft: Draft, frame: Frame, batching: Batching) -> None:
        self.draft, self.frame, self.batching = draft, frame, batching
        self.edits: list[Edit] = []

    @abstractmethod
    def rows(self, node: ast.expr) -> Rows: ...

    @abstractmethod
    def has_rows(self, node: ast.AST) -> bool: ...

    @abstractmethod
    def plain(self, node: ast.expr) -> None:
        """Require an expression that is the same for all records, and that does nothing else."""

    def value(self, node: ast.AST) -> Value:
        return self.frame.values.get(node, ())

    def expression(self, node: ast.expr) -> Rows:
        if isinstance(node, ast.BinOp):
            require(atoms(self.value(node), Tensor))
            return self.operator(node.op, [node.left, node.right])
        if isinstance(node, ast.UnaryOp):
            return self.operator(node.op, [node.operand])
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            return self.operator(node.ops[0], [node.left, *node.comparators])
        if isinstance(node, ast.Subscript):
            return self._indexed(node)
        if isinstance(node, ast.Attribute) and node.attr == "values":
            require(self._tensor(node.value).layout is Layout.SPARSE)
            self._edit(node, f"{self.draft.tf}.sparse.to_dense(", node.value, ")")
            return Rows(Layout.PADDED)
        raise NotRowwiseError

    def operator(self, operator: ast.AST, operands: list[ast.expr]) -> Rows:
        require(isinstance(operator, _OPERATORS))
        return self._elementwise(operands)

    def call(self, call: ast.Call) -> Rows:
        name = op_name(self.frame, call)
        keywords = {keyword.arg or "": keyword.value for keyword in call.keywords if keyword.arg != "name"}
        given = [*call.args, *keywords.values()]
        if name is None and isinstance(call.func, ast.Attribute) and call.func.attr == "set_shape":
            return self._shaped(call.func.value, given, is_reshaped=False)
        if name in _ELEMENTWISE:
            return self._elementwise(given)
        if name == "io.parse_single_example":
            arguments = dict(zip(("serialized", "features"), call.args, strict=False)) | keywords
            require(len(given) == 2 and arguments.keys() == {"serialized", "features"})
            return self._parsed(call.func, arguments["serialized"], arguments["features"])
        require(call.args)
        first, *others = given
        for other in others:
            self.plain(other)
        if name in _CASTS:
            return replace(self._tensor(first), is_record=False)
        if name in _CONVERSIONS or (name == "one_hot" and len(call.args) < 5 and "axis" not in keywords):
            return Rows(decodings=self._dense(first).decodings)
        if name in ("io.decode_csv", "io.decode_raw"):
            return self._decoded(call, first, is_raw=name == "io.decode_raw")
        if name in ("reshape", "ensure_shape"):
            return self._shaped(first, others, is_reshaped=name == "reshape")
        if name in ("concat", "expand_dims", "squeeze", "stack"):
            return self._along_axis(name, first, others)
        if name == "sparse.to_dense" and not others:
            require(self._tensor(first).layout is Layout.SPARSE)
            return Rows(Layout.PADDED)
        if name == "transpose" and len(others) == 1 and keywords.keys() <= {"perm"}:
            return self._transposed(first, others[0])
        if name == "slice" and len(call.args) == len(given) == 3:
            self._dense(first)
            self._prepend(others[0], "0")
            self._prepend(others[1], "-1")
            return Rows()
        raise NotRowwiseError

    def _edit(self, place: Span | ast.AST, *parts: Part) -> None:
        self.batching.takes_one_record_too = False
        self.edits.append(self.draft.text.edit(place, *parts))

    def _tensor(self, node: ast.expr) -> Rows:
        require(self.value(node) and len(atoms(self.value(node), Tensor)) == len(self.value(node)))
        return self.rows(node)

    def _dense(self, node: ast.expr) -> Rows:
        rows = self._tensor(node)
        require(rows.is_dense)
        return rows

    def _rank(self, node: ast.expr) -> int | None:
        return common_type(self.value(node))[1]

    def _elementwise(self, operands: list[ast.expr]) -> Rows:
        """Broadcasting lines up the last axes, so it changes wherever the batch axes would not meet."""
        batched = [node for node in operands if self.has_rows(node)]
        found, ranks = [self._dense(node) for node in batched], {self._rank(node) for node in batched}
        require(len(found) == 1 or (len(ranks) == 1 and ranks.isdisjoint([None, SOME_AXES])))
        others = [node for node in operands if node not in batched]
        for node in others:
            self.plain(node)
            items = exact_items(self.value(node)) if ranks.isdisjoint([None, 0]) else None
            require(all(map(_is_scalar, items or [self.value(node)])))
        keeps_size = len(found) == 1 and all(_is_scalar(self.value(node)) for node in others)
        return Rows(decodings=found[0].decodings if keeps_size else frozenset())

    def _parsed(self, function: ast.expr, record: ast.expr, spec: ast.expr) -> Rows:
        self.plain(spec)
        features = only(self.value(spec), Container)
        if features is None or not isinstance(function, ast.Attribute):
            raise NotRowwiseError
        require(self._dense(record).is_record and self.batching.is_certain and features.members())
        require(not features.rest or _layout(features.members()) is Layout.DENSE)
        self.batching.parses = True
        self.edits.append(self.draft.text.edit(function, f"{self.draft.tf}.io.parse_example"))
        return Rows(
            parts={getattr(key, "value", key): Rows(_layout(one)) for key, one in features.items.items()}
        )

    def _decoded(self, call: ast.Call, text: ast.expr, is_raw: bool) -> Rows:
        is_record = self._dense(text).is_record
        require(self._rank(text) == 0 or (is_record and self.batching.are_scalars))
        self.batching.parses |= is_record and self.batching.is_certain
        if not is_raw or (is_record and self.batching.are_equally_long):
            return Rows()
        self.batching.unsized.add(call)
        return Rows(decodings=frozenset([call]))

    def _shaped(self, tensor: ast.expr, others: list[ast.expr], is_reshaped: bool) -> Rows:
        require(len(others) == 1)
        rows, shape = self._dense(tensor), others[0]
        self.plain(shape)
        sizes = exact_items(self.value(shape))
        if sizes is None or any(atoms(size, Tensor) or atoms(size, Container) for size in sizes):
            raise NotRowwiseError
        is_open = any(one.value in (None, -1, 0) for size in sizes for one in atoms(size, Const))
        if not is_open and self.batching.is_certain:
            self.batching.unsized -= rows.decodings
        if not is_reshaped:
            self._prepend(shape, "None")
        elif is_open:
            # With a second open size, this one would no longer be known before the pipeline runs.
            raise NotRowwiseError
        elif self.batching.has_static_size or not all(map(_is_scalar, sizes)):
            # The operand is written a second time, so it must be one that costs nothing.
            require(isinstance(tensor, ast.Name) or self._is_lookup(tensor))
            self._prepend(shape, f"{self.draft.tf}.shape({self.draft.text[tensor]})[0]")
        else:
            self._prepend(shape, "-1")
        return Rows(decodings=rows.decodings)

    def _is_lookup(self, node: ast.expr) -> bool:
        is_item = isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name)
        return is_item and bool(only(self.value(getattr(node, "value", node)), Container))

    def _prepend(self, sizes: ast.expr, size: str) -> None:
        if not isinstance(sizes, (ast.List, ast.Tuple)):
            require(exact_items(self.value(sizes)) is not None)
            self._edit(sizes, f"[{size}, *", *operand(sizes), "]")
        elif not sizes.elts:
            self._edit(sizes, f"[{size}]")
        elif isinstance(sizes, ast.Tuple) and len(sizes.elts) == 1:
            self._edit(sizes, f"({size}, ", sizes.elts[0], ")")
        else:
            first = self.draft.text.with_parentheses(sizes.elts[0], self.draft.text.span(sizes).start)
            self._edit(first, f"{size}, ", first)

    def _along_axis(self, name: str, first: ast.expr, others: list[ast.expr]) -> Rows:
        if name in ("concat", "stack"):
            require(only(self.value(first), Container) and self.rows(first).is_dense)
        else:
            self._dense(first)
        if name == "stack" and not others:
            self._edit(first, first, ", axis=1")
        else:
            require(len(others) == 1)
            if (axis := _integer(others[0])) >= 0:
                self._edit(others[0], str(axis + 1))
        return Rows()

    def _transposed(self, tensor: ast.expr, order: ast.expr) -> Rows:
        rows, axes = self._dense(tensor), [_integer(axis) for axis in getattr(order, "elts", ())]
        require(axes and min(axes) == 0)
        self._edit(order, str([0, *(axis + 1 for axis in axes)]))
        return Rows(decodings=rows.decodings)

    def _indexed(self, node: ast.Subscript) -> Rows:
        self._dense(node.value)
        self.plain(node.slice)
        require(_is_scalar(tuple(leaves(self.value(node.slice)))))
        require(all(atom.kind != "list" for atom in atoms(self.value(node.slice), Container)))
        is_several = isinstance(node.slice, ast.Tuple)
        require(is_several or isinstance(node.slice, ast.Slice) or _is_scalar(self.value(node.slice)))
        first = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice
        require(not isinstance(first, ast.Tuple))
        if self.value(first) != (Const(...),):
            self._edit(first, ":, ", first)
        return Rows()


def _is_scalar(value: Value) -> bool:
    return bool(value) and all(
        isinstance(atom, Const) or atom in (*NUMBER, *_MATH_CONSTANTS) or dtype_named((atom,))
        for atom in value
    )


def _integer(node: ast.expr) -> int:
    try:
        return int(ast.unparse(node))
    except ValueError:
        raise NotRowwiseError from None


def _layout(features: Value) -> Layout:
    """A `FixedLenSequenceFeature` is refused, since a batch of them is padded with its default value."""
    sparse = [one for one in atoms(features, Tensor) if one.is_feature and one.form is Form.SPARSE]
    fixed = [one for one in atoms(features, Tensor) if one.is_feature and one.rank != SOME_AXES]
    require(len(features) in (len(sparse), len(fixed)))
    return Layout.SPARSE if sparse else Layout.DENSE
