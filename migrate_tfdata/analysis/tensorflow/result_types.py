"""The dtype and the rank of what an op gives, as far as its arguments show them."""

from migrate_tfdata.analysis.arrays.types import (
    broadcast_rank,
    converted_type,
    with_one_axis_less,
    with_one_more_axis,
)
from migrate_tfdata.analysis.tensorflow.tensors import common_type, dtype_named
from migrate_tfdata.analysis.values import (
    NONE,
    SOME_AXES,
    WIDE,
    Argument,
    Const,
    Container,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
    numpy_values,
    only,
)
from migrate_tfdata.symbols import ops

TensorType = tuple[str | None, int | None]
_AXES = ("axis", "dimension", "reduction_indices")
_KEEPING_AXES = ("keep_dims", "keepdims")
_NOT_OPERANDS = ("name", "dtype", "out_type", "output_type")


def constant_type(value: Value) -> TensorType:
    """What `convert_to_tensor` makes of a value. It gives numbers and lists 32 bits."""
    if atoms(leaves(value), Tensor):
        return common_type(value)
    found = converted_type(value)
    if found.is_guessed or found.promotions or found.dtype in (None, WIDE):
        return None, None if found.is_guessed else found.rank
    if not atoms(value, Container) and numpy_values(value):
        return found.dtype, found.rank
    numbers = [atom.value for atom in atoms(leaves(value), Const) if isinstance(atom.value, int)]
    if found.dtype == "int64":
        fits = all(abs(number) < 2**31 for number in numbers)
        return None if numpy_values(leaves(value)) else "int32" if fits else "int64", found.rank
    return "float32" if found.dtype == "float64" else found.dtype, found.rank


def length(value: Value) -> int | None:
    shape = only(value, Container)
    return len(shape.items) if shape and not shape.rest else None


def result_type(name: str, named: dict[str, Argument], inputs: list[Value]) -> TensorType:
    return _dtype(name, named, inputs), _rank(name, named, inputs)


def _dtype(name: str, named: dict[str, Argument], inputs: list[Value]) -> str | None:
    for parameter in ops.TYPE_PARAMETERS:
        if parameter in named:
            return dtype_named(named[parameter].value)
    if name == "range":
        return constant_type(join(*inputs))[0]
    if inputs and name in ops.CONVERSIONS:
        return constant_type(inputs[0])[0]
    if inputs and (name in ops.KEEPS_TYPE or name in ops.KEEPS_TYPE_AND_RANK):
        return common_type(tuple(leaves(inputs[0])))[0]
    return ops.RESULT_TYPES.get(name)


def _rank(name: str, named: dict[str, Argument], inputs: list[Value]) -> int | None:
    rank = constant_type(inputs[0])[1] if inputs else None
    if name in ops.SHAPE_GIVERS and "shape" in named:
        return length(named["shape"].value)
    if name in ops.KEEPS_TYPE_AND_RANK or name in ops.KEEPS_RANK or name.startswith("to_"):
        return rank or SOME_AXES if name.startswith("image.") else rank
    if ops.is_elementwise(name):
        operands = [argument.value for key, argument in named.items() if key not in _NOT_OPERANDS]
        return broadcast_rank([constant_type(operand)[1] for operand in operands or inputs])
    if name in ops.REDUCTIONS or name in ops.OTHER_REDUCTIONS:
        return _reduced_rank(name, rank, named, inputs)
    if name in ("expand_dims", "io.decode_raw", "one_hot"):
        return with_one_more_axis(rank)
    if name == "linalg.matmul" and len(inputs) > 1:
        return rank or constant_type(inputs[1])[1] or SOME_AXES
    if "softmax_cross_entropy_with_logits" in name and "logits" in named:
        return with_one_axis_less(constant_type(named["logits"].value)[1]) or SOME_AXES
    if name in ops.RANKS:
        return ops.RANKS[name]
    return SOME_AXES if name.startswith("image.") or name in ops.NEVER_SCALAR else None


def _reduced_rank(name: str, rank: int | None, named: dict[str, Argument], inputs: list[Value]) -> int | None:
    if any(named[option].value != (Const(False),) for option in named.keys() & _KEEPING_AXES):
        return rank
    axes = next((named[option].value for option in _AXES if option in named), NONE)
    if axes == NONE and not name.startswith("arg"):
        # Without a signature, the arguments cannot be told apart.
        return 0 if len(named) == len(inputs) or len(inputs) == 1 else None
    count = 1 if only(axes, Const) else length(axes)
    return rank - count if rank and count and rank >= count else None


def state_type(name: str, named: dict[str, Argument], inputs: list[Value]) -> TensorType:
    """For variables, layers and losses, by their TF1 names."""
    leaf = name.rpartition(".")[2]
    if leaf in ("Variable", "get_variable"):
        initial = named.get("initial_value") or named.get("initializer")
        dtype, rank = constant_type(initial.value if initial else inputs[0] if leaf == "Variable" else ())
        if "shape" in named:
            rank = length(named["shape"].value)
        return dtype_named(named["dtype"].value) if "dtype" in named else dtype, rank
    if leaf in ("assign", "assign_add", "assign_sub") and inputs:
        return common_type(inputs[0])
    if leaf.endswith("global_step"):
        return "int64", 0
    if leaf.endswith("_decay") or (name.startswith("losses.") and not leaf.startswith(("add_", "get_"))):
        return None, None if "reduction" in named else 0
    return None, (common_type(inputs[0])[1] or SOME_AXES) if leaf in ops.LAYERS else None
