"""NumPy's functions, by what they do to a dtype and a rank."""

import ast

from migrate_tfdata.analysis.arrays import arithmetic
from migrate_tfdata.analysis.arrays.types import (
    ArrayType,
    converted_type,
    dtype_given,
    new_value,
    rank_of_shape,
    view,
    with_one_axis_less,
    with_one_more_axis,
)
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    SOME_AXES,
    WIDE,
    Argument,
    Arguments,
    Const,
    Fetched,
    Value,
    atoms,
    join,
    leaves,
    numpy_values,
)
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import dtype_spelled, is_float, is_integer, summed

OPERATORS: dict[str, ast.operator] = {
    **dict.fromkeys(names("add clip maximum minimum where"), ast.Add()),
    **dict.fromkeys(names("divide true_divide"), ast.Div()),
    **dict.fromkeys(names("floor_divide mod remainder"), ast.FloorDiv()),
    "bitwise_and": ast.BitAnd(),
    "bitwise_or": ast.BitOr(),
    "left_shift": ast.LShift(),
    "multiply": ast.Mult(),
    "power": ast.Pow(),
    "subtract": ast.Sub(),
}
# For the functions that take a dtype, its place among the arguments.
DTYPE_POSITIONS = {
    **dict.fromkeys(names("array asanyarray asarray ascontiguousarray empty ones zeros"), 1),
    **dict.fromkeys(names("empty_like ones_like zeros_like"), 1),
    **dict.fromkeys(names("frombuffer fromfile fromiter fromstring genfromtxt loadtxt memmap"), 1),
    **dict.fromkeys(names("full full_like"), 2),
    **dict.fromkeys(names("arange eye randint"), 3),
}
_SHAPED = names("empty full ones zeros")
_READERS = names("frombuffer fromfile fromiter fromstring")
_TABLE_READERS = names("genfromtxt loadtxt memmap")
_SIZE_POSITIONS = {"choice": 1, "normal": 2, "randint": 2, "random": 0, "random_sample": 0, "uniform": 2}
_VIEWS = names(
    "asanyarray asarray ascontiguousarray expand_dims flip ravel reshape squeeze swapaxes transpose view"
)
_KEEPING = _VIEWS | names(
    """abs absolute around array concatenate copy dot flatten hstack matmul pad repeat roll round sort square
    stack take tile vstack empty_like full_like ones_like zeros_like"""
)
_FLOATING = names("ceil cos exp floor log log10 log1p log2 sin sqrt tanh")
_EXTREMES = names("amax amin max min ptp")
_AVERAGES = names("average mean median norm std var")
_REDUCTIONS = _EXTREMES | _AVERAGES | names("all any argmax argmin prod sum")
_INDEX_RANKS = {"argsort": SOME_AXES, "argwhere": 2, "bincount": 1, "flatnonzero": 1}
_WRITING = names("at copyto fill_diagonal place put putmask shuffle")
_GIVE_SEVERAL = names("histogram unique unravel_index where")


def is_known(name: str) -> bool:
    """Arrays have many of these functions as methods."""
    return name in _KEEPING or name in _REDUCTIONS or name in ("argsort", "clip", "cumsum", "nonzero")


def operands_of(name: str, arguments: Arguments) -> list[Argument]:
    """The arguments that one of the `OPERATORS` brings to a common type."""
    given = (
        arguments.positional[1:3] if name == "where" else arguments.positional[: 3 if name == "clip" else 2]
    )
    return [argument for argument in given if argument.value != NONE]


def converted(machine: Machine, node: ast.AST, value: Value, dtype: Value) -> Value:
    """`astype`."""
    made = ArrayType(dtype_given(dtype), converted_type(value).rank)
    return (new_value(machine, node, made, value),)


def call(machine: Machine, node: ast.AST, dotted: str, arguments: Arguments) -> Value:
    name, first = dotted.rpartition(".")[2], arguments.first()
    written = [first] if name in _WRITING else []
    for atom in join(*written, arguments.keywords["out"].value if "out" in arguments.keywords else ()):
        machine.change(node, atom)
    given = tuple(leaves(join(*arguments.values())))
    operands = operands_of(name, arguments) if name in OPERATORS else []
    if len(operands) > 1 and numpy_values(join(*(operand.value for operand in operands))):
        results = arithmetic.result(machine, node, OPERATORS[name], operands)
        if name != "where":
            return results
        return (new_value(machine, node, converted_type(results)._replace(rank=SOME_AXES), given),)
    made = random_type(name, arguments) if ".random." in dotted else _result_type(name, arguments)
    if made and name in _VIEWS and len(numpy_values(first)) == len(first):
        return join(tuple(view(machine, node, whole, made) for whole in numpy_values(first)))
    if made and not (name in _VIEWS and atoms(first, Fetched)):
        return (new_value(machine, node, made, given, dotted),)
    if name in ("nonzero", "where") and len(arguments.values()) == 1:
        return (
            machine.container(node, "tuple", rest=(new_value(machine, node, ArrayType("int64", 1), given),)),
        )
    if name in ("percentile", "quantile") and (found := arithmetic.quantile(machine, node, arguments)):
        return found
    if name in ("count_nonzero", "ndim", "size") and len(arguments.values()) == 1:
        return NUMBER
    if name == "dtype":
        return machine.opaque(node, dotted, dtype_given(first))
    if name == "load":
        return (new_value(machine, node, ArrayType(is_guessed=True), origin=""),)
    # The result may be a view of any argument, or no array at all.
    views = tuple(Fetched(atom.run, WIDE, is_guessed=True) for atom in atoms(given, Fetched))
    return join(views[:1], views) or machine.opaque(node, "" if name in _GIVE_SEVERAL else dotted)


def _argument(arguments: Arguments, keyword: str, position: int | None) -> Value:
    if keyword in arguments.keywords:
        return arguments.keywords[keyword].value
    is_given = position is not None and position < len(arguments.positional)
    return arguments.positional[position or 0].value if is_given else arguments.spread


def random_type(name: str, arguments: Arguments) -> ArrayType | None:
    """Without a size, most of these give a Python number."""
    if name in ("rand", "randn") and arguments.positional:
        return ArrayType("float64", SOME_AXES if arguments.spread else len(arguments.positional))
    if name == "permutation":
        return ArrayType(WIDE, SOME_AXES)
    size = _argument(arguments, "size", _SIZE_POSITIONS[name]) if name in _SIZE_POSITIONS else ()
    if size in ((), NONE):
        return None
    dtype = _argument(arguments, "dtype", DTYPE_POSITIONS.get(name))
    usual = "int64" if name == "randint" else WIDE if name == "choice" else "float64"
    return ArrayType(dtype_given(dtype) if dtype else usual, rank_of_shape(size))


def _result_type(name: str, arguments: Arguments) -> ArrayType | None:
    """None unless the function is known to give one NumPy value."""
    first = arguments.first()
    source = converted_type(first)
    if name in _SHAPED:
        filling = converted_type(_argument(arguments, "fill_value", 1)).dtype if name == "full" else "float64"
        made = ArrayType(filling, rank_of_shape(first))
    elif name in _READERS or name in _TABLE_READERS:
        made = ArrayType("float64", 1 if name in _READERS else None)
    elif name in ("arange", "eye", "linspace"):
        made = ArrayType(WIDE if name == "arange" else "float64", 2 if name == "eye" else 1)
    elif name in _INDEX_RANKS:
        made = ArrayType("int64", _INDEX_RANKS[name])
    elif name in _REDUCTIONS:
        made = _reduced(name, source, arguments)
    elif name in _FLOATING:
        is_kept = is_float(source.dtype) or source.dtype in (None, WIDE)
        made = source._replace(dtype=source.dtype or WIDE if is_kept else "float64")
        is_of_python_number = source.rank == 0 and not numpy_values(first)
        made = made._replace(dtype="float64") if is_of_python_number else made
    elif name in _KEEPING or name in ("clip", "cumsum"):
        made = source._replace(rank=_rank_after(name, source.rank, arguments))
        if name in ("cumsum", "dot", "matmul", "view"):
            made = made._replace(dtype=WIDE)
    elif len(name) > 1 and (dtype := dtype_spelled(name)) and name not in ("bool", "float", "int", "long"):
        return ArrayType(dtype, source.rank)
    else:
        return None
    dtype_argument = _argument(arguments, "dtype", DTYPE_POSITIONS.get(name))
    return made if dtype_argument in ((), NONE) else ArrayType(dtype_given(dtype_argument), made.rank)


def _reduced(name: str, source: ArrayType, arguments: Arguments) -> ArrayType:
    axis = _argument(arguments, "axis", 2 if name == "norm" else 1)
    rank = 0 if axis in ((), NONE) else with_one_axis_less(source.rank)
    if (Const(True),) == _argument(arguments, "keepdims", None):
        rank = source.rank or SOME_AXES
    elif rank and converted_type(axis).rank != 0:
        rank = None
    if name in ("all", "any", "argmax", "argmin"):
        return ArrayType("int64" if name.startswith("arg") else "bool", rank)
    dtype = source.dtype
    if name not in _EXTREMES and not is_float(dtype):
        dtype = "int64" if dtype == "bool" else dtype
        is_exact = is_integer(dtype)
        dtype = WIDE if not is_exact else "float64" if name in _AVERAGES else summed(dtype or "")
    # Only an array has such methods, but a list of scalars may be given to the function.
    return source._replace(
        dtype=dtype, rank=rank, promotions=source.promotions if source.rank else frozenset()
    )


def _rank_after(name: str, rank: int | None, arguments: Arguments) -> int | None:
    if name in ("flatten", "ravel"):
        return 1
    if name == "reshape":
        return rank_of_shape(_argument(arguments, "newshape", 1))
    if name == "expand_dims":
        return with_one_more_axis(rank)
    if name in ("concatenate", "hstack", "repeat", "tile", "vstack"):
        return (with_one_axis_less(rank) if name == "concatenate" else None) or SOME_AXES
    if name in ("dot", "matmul"):
        ranks = [converted_type(value).rank or 0 for value in arguments.values()[:2]]
        return SOME_AXES if max(ranks) > 1 else 0 if ranks == [1, 1] else None
    if name.endswith("_like"):
        return rank or SOME_AXES
    return None if name in ("squeeze", "take") else rank
