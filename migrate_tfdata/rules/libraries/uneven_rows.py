"""NumPy 1 made an array of objects from rows of several lengths. NumPy 2 raises unless it is told to.

np.array([[1], [2, 3]]), np.array(batches)  ->  np.array([[1], [2, 3]], dtype=object), uneven_array(batches)
"""

import ast
import re

from migrate_tfdata.analysis.arrays.types import converted_type
from migrate_tfdata.analysis.values import (
    NUMBER,
    SOME_AXES,
    Array,
    Atom,
    Const,
    Container,
    Fetched,
    Opaque,
    Value,
    atoms,
    only,
)
from migrate_tfdata.rules.libraries.context import Context, argument, is_named_like_a_scalar
from migrate_tfdata.symbols.curated import names

_WHY = "NumPy 2 refuses rows of several lengths"
_MAKERS = names("array asanyarray asarray")
# These made an array of one argument first.
_ROW_POSITIONS = {
    **dict.fromkeys(
        names("array_split copy delete random.choice random.permutation shape size split take"), 0
    ),
    "save": 1,
}
_SAVING_SEVERAL = names("savez savez_compressed")
_NEEDS_EVEN_ROWS = names("argmax astype dot matmul max mean min reshape squeeze std transpose")
_TAKE_NUMBERS = ("numpy.testing.", "sklearn.metrics.")
_GIVE_ANY_LENGTH = names(
    "arange findall frombuffer fromfile fromstring imread nonzero tokenize tolist unique word_tokenize"
)
_GIVE_ANY_ROWS = names("ast.literal_eval json.load json.loads numpy.array_split pickle.load pickle.loads")
_SIZED_BY_ARGUMENT = names("full ones rand randint randn zeros")
_ARRAY_NAME = re.compile(r"s|(\w+_)?(state|obs|observation|image|img|frame)s?[_\d]?")
_DEEPEST_LIST = 3


def rewrite(context: Context) -> None:
    for call, name in context.numpy_calls(_MAKERS):
        if len(call.args) == 1 and not argument(call, "dtype"):
            _rewrite_maker(context, call, name, call.args[0])
    for call, name in context.numpy_calls(frozenset(_ROW_POSITIONS) | _SAVING_SEVERAL):
        position = _ROW_POSITIONS.get(name)
        saved = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
        for rows in saved if position is None else call.args[position : position + 1]:
            if _may_be_uneven(context, rows):
                context.wrap(rows, context.draft.helper("uneven_array"), _WHY)


def _rewrite_maker(context: Context, call: ast.Call, name: str, rows: ast.expr) -> None:
    draft = context.draft
    if _is_written_uneven([rows]):
        context.add_argument(call, "dtype=object", _WHY)
    elif _may_be_uneven(context, rows) and not _needs_even_rows(context, call):
        value = context.value(rows)
        # `np.array` would copy an array, where the helper does not.
        lists = [*atoms(value, Container), *(one for one in atoms(value, Opaque) if "json." in one.origin)]
        if (name == "asarray" or len(lists) == len(value)) and not call.keywords:
            context.rewrite(call.func, _WHY, draft.helper("uneven_array"))
        else:
            context.wrap(rows, draft.helper("uneven_array"), _WHY)


def _is_written_uneven(rows: list[ast.expr]) -> bool:
    """Whether written-out lists at one depth differ in length."""
    lists = [row.elts for row in rows if isinstance(row, (ast.List, ast.Tuple))]
    lists = [items for items in lists if not any(isinstance(item, ast.Starred) for item in items)]
    is_uneven = len(set(map(len, lists))) > 1 or any(isinstance(row, ast.Constant) for row in rows)
    return bool(lists) and (is_uneven or _is_written_uneven([item for items in lists for item in items]))


def _needs_even_rows(context: Context, call: ast.Call) -> bool:
    """Whether the program goes on in a way that an array of objects would have failed at."""
    return any(_fails_for_objects(context, read) for read in context.namesakes(call))


def _fails_for_objects(context: Context, array: ast.AST) -> bool:
    parent = context.parent(array)
    if isinstance(parent, ast.Attribute):
        return parent.attr in _NEEDS_EVEN_ROWS
    if isinstance(parent, ast.Dict):
        is_feed = not any(isinstance(key, ast.Constant) for key in parent.keys)
        return is_feed and array in parent.values
    if not isinstance(parent, ast.Call):
        return isinstance(parent, ast.Compare) and not isinstance(parent.ops[0], (ast.Is, ast.IsNot))
    dotted = context.library_calls.get(parent, "")
    is_numeric = dotted.startswith("numpy.") and dotted.rpartition(".")[2] in _NEEDS_EVEN_ROWS
    return (
        is_numeric or dotted.startswith(_TAKE_NUMBERS) or dotted.endswith(("from_tensor_slices", ".constant"))
    )


def _may_be_uneven(context: Context, rows: ast.expr) -> bool:
    lists = [one for one in atoms(context.value(rows), Container) if one.kind in ("list", "tuple")]
    has_scalars = is_named_like_a_scalar(rows)
    is_loaded = any(one.origin in _GIVE_ANY_ROWS for one in atoms(context.value(rows), Opaque))
    return is_loaded or any(_has_uneven_rows(one, has_scalars) for one in lists)


def _has_uneven_rows(rows: Container, has_scalars: bool, depth: int = 0) -> bool:
    members = rows.members()
    if depth > _DEEPEST_LIST or rows.kind not in ("list", "tuple"):
        return False
    if not rows.rest and (
        _differ(list(rows.items.values())) or _is_named_unevenly(rows.site and rows.site.node)
    ):
        return True
    is_several = bool(rows.rest) or len(rows.items) > 1
    if is_several and any(_varies(row, rows, has_scalars) for row in members):
        return True
    return any(_has_uneven_rows(row, has_scalars, depth + 1) for row in atoms(members, Container))


def _differ(fields: list[Value]) -> bool:
    """Whether the fields of a record, such as an image and its label, may have different shapes."""
    ranks = {converted_type(field).rank for field in fields}
    lengths = {len(one.items) for field in fields for one in atoms(field, Container) if not one.rest}
    return len(lengths) > 1 or (0 in ranks and any(ranks)) or len(ranks - {None, SOME_AXES}) > 1


def _is_named_unevenly(record: ast.AST | None) -> bool:
    """As in `[state, action, reward]`, where nothing is known of the values."""
    fields = record.elts if isinstance(record, (ast.List, ast.Tuple)) else []
    names = [field.id for field in fields if isinstance(field, ast.Name)]
    return len({bool(_ARRAY_NAME.fullmatch(name)) for name in names}) > 1


def _varies(row: Atom, rows: Container, has_scalars: bool) -> bool:
    """Whether the rows that are made at one place may differ in length."""
    if isinstance(row, Fetched):
        return bool(row.rank) or (row.rank is None and not has_scalars)
    if isinstance(row, Container):
        node = row.site.node if row.site else None
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "zip":
            return len(row.items) > 1 and not all(converted_type(one).rank == 0 for one in row.items.values())
        return bool(row.rest) and not _has_one_length(row) and not _is_row_of_a_grid(row, rows)
    return isinstance(row, Opaque) and _gives_any_length(row, rows)


def _is_row_of_a_grid(row: Container, rows: Container) -> bool:
    """As in `[[i * j for j in range(width)] for i in range(height)]`, where no row has a width of its own."""
    match rows.site and rows.site.node:
        case (
            ast.ListComp(
                elt=ast.ListComp(generators=[ast.comprehension(iter=source, ifs=[])]) as inner
            ) as outer
        ):
            bound = {name for loop in outer.generators for name in _names_in(loop.target)}
            calls = {ast.unparse(node.func) for node in ast.walk(source) if isinstance(node, ast.Call)}
            is_range = isinstance(source, ast.Call) and calls <= {"len", "range", "xrange"}
            is_own = bool(row.site and row.site.node is inner) and not rows.changed_at
            return is_own and is_range and bound.isdisjoint(_names_in(source))
    return False


def _names_in(expression: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}


def _has_one_length(row: Container) -> bool:
    """Whether a list is padded, or made with a length that does not change."""
    if not row.site:
        return False
    node, values = row.site.node, row.site.frame.values
    if isinstance(node, ast.Subscript):
        return any(
            _has_one_length(whole) for whole in atoms(values[node.value], Container) if whole is not row
        )
    if isinstance(node, ast.BinOp) and _is_repetition(node):
        return _is_setting(node.right, values)
    if isinstance(node, ast.ListComp) and len(node.generators) == 1 and not node.generators[0].ifs:
        source = node.generators[0].iter
        is_range = isinstance(source, ast.Call) and ast.unparse(source.func).endswith("range")
        if isinstance(source, ast.Call) and is_range and all(_is_setting(one, values) for one in source.args):
            return True
    steps = ast.walk(row.site.frame.scope.node)
    padding = (step for step in steps if any(map(_is_repetition, ast.iter_child_nodes(step))))
    return any(row in values.get(_extended(step), ()) for step in padding)


def _is_repetition(node: ast.AST) -> bool:
    """`[0] * count`."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List)


def _extended(node: ast.AST) -> ast.AST:
    """The list that has grown, for `ids + padding`, `ids += padding` and `ids.extend(padding)`."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value
    return node.target if isinstance(node, ast.AugAssign) else node


def _is_setting(size: ast.expr, values: dict[ast.AST, Value]) -> bool:
    return isinstance(size, ast.Attribute) or only(values.get(size, ()), Const) is not None


def _gives_any_length(row: Opaque, rows: Container) -> bool:
    node = row.node
    if isinstance(row, Array) and row.rank == 0:
        return False
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Slice) and not all(
            isinstance(bound, ast.Constant) for bound in (node.slice.lower, node.slice.upper) if bound
        )
    if not isinstance(node, ast.Call):
        return False
    name = ast.unparse(node.func).rpartition(".")[2]
    if name in _MAKERS and node.args and rows.site:
        given = rows.site.frame.values.get(node.args[0], ())
        return any(
            _varies(one, rows, False) for one in given if one is not row and not isinstance(one, Array)
        )
    if name in _SIZED_BY_ARGUMENT and rows.site:
        sizes = (rows.site.frame.values.get(size, ()) for size in node.args[:1])
        return any(len(size) > 1 or (size and size[0] in NUMBER) for size in sizes)
    return name in _GIVE_ANY_LENGTH
