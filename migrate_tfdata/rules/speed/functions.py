"""The function that a `map` calls."""

import ast

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    BoundMethod,
    Class,
    Const,
    Container,
    Dataset,
    External,
    Function,
    Partial,
    Table,
    Tensor,
    only,
)
from migrate_tfdata.rules.speed.row_ops import op_name
from migrate_tfdata.symbols import ops
from migrate_tfdata.symbols.curated import names

_OTHER_LIGHT_OPS = names(
    """FixedLenFeature FixedLenSequenceFeature VarLenFeature parse_example parse_single_example
    parse_single_sequence_example""",
    "io.",
) | names("image.convert_image_dtype image.per_image_standardization name_scope strings.split")
_HEAVY_OR_RANDOM = ("image.", "nn.conv", "random.", "signal.")
_IMAGE_DECODERS = names("decode_bmp decode_gif decode_image decode_jpeg decode_png", "io.")
_PLAIN_BUILTINS = names("dict enumerate float int len list range sorted str tuple zip", "builtins.")


def mapped_function(stage: Dataset) -> tuple[Function | None, int]:
    """The function that a map calls, and how many of its parameters come before the element."""
    value, taken = stage.arguments["map_func"].value if "map_func" in stage.arguments else (), 0
    if partial := only(value, Partial):
        value, taken = partial.callee, len(partial.arguments.positional)
    if method := only(value, BoundMethod):
        return method.function, taken + 1
    return only(value, Function), taken


def maps_only(stage: Dataset, function: Function) -> bool:
    node: ast.AST | None = stage.arguments["map_func"].node
    if isinstance(node, ast.Call) and only(stage.arguments["map_func"].value, Partial):
        node = next(iter(node.args), None)
    return _names_only(stage.site.frame, node, function)


def _names_only(frame: Frame, node: ast.AST | None, function: Function) -> bool:
    """A variable could be given another function by a caller that the trace does not have."""
    if isinstance(function.node, ast.Lambda):
        return node is function.node
    if isinstance(node, ast.Name):
        owner = frame.scope.owner(node.id)
        bindings = owner.bindings[node.id] if owner else []
        return len(bindings) == 1 and isinstance(bindings[0], (ast.FunctionDef, ast.alias))
    return isinstance(node, ast.Attribute) and node.attr == function.node.name


def is_light_and_stateless(stage: Dataset) -> bool:
    """Whether the function surely builds only small ops, which give the same in any order of calls."""
    function, _ = mapped_function(stage)
    if function is None or not maps_only(stage, function):
        return False
    if isinstance(function.node, ast.Lambda):
        return _has_only_light_calls(function.closure, [function.node])
    return _are_light(stage.site.frame.callees.get(stage.site.node, []))


def _are_light(callees: list[Frame]) -> bool:
    return bool(callees) and all(
        callee.function
        and not callee.function.decorators - {"classmethod", "staticmethod"}
        and _has_only_light_calls(callee, [*callee.body])
        for callee in callees
    )


def _has_only_light_calls(frame: Frame, code: list[ast.AST]) -> bool:
    calls = (node for part in code for node in ast.walk(part) if isinstance(node, ast.Call))
    return all(_is_light_call(frame, call) for call in calls)


def _is_light_call(frame: Frame, call: ast.Call) -> bool:
    """A call in a branch that the analysis did not take has no value, and so is not light."""
    if name := op_name(frame, call):
        return _is_light_op(name)
    called = frame.values.get(call.func, ())
    if cls := only(called, Class):
        return bool(cls.fields)
    if callees := frame.callees.get(call):
        is_named = all(one.function and _names_only(frame, call.func, one.function) for one in callees)
        return is_named and len(callees) == len(called) and _are_light(callees)
    if external := only(called, External):
        return external.dotted in _PLAIN_BUILTINS
    owner = frame.values.get(call.func.value, ()) if isinstance(call.func, ast.Attribute) else ()
    return bool(owner) and all(isinstance(atom, (Const, Container, Table, Tensor)) for atom in owner)


def _is_light_op(name: str) -> bool:
    if name in _OTHER_LIGHT_OPS:
        return True
    if name.startswith(_HEAVY_OR_RANDOM) or name in _IMAGE_DECODERS | ops.RANDOM | ops.ACTS_ON_THE_WORLD:
        return False
    return ops.gives_one_dense_tensor(name) or name in ops.SEVERAL_DENSE or name in ops.SPARSE
