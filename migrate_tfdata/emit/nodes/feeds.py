"""A placeholder's value, converted as a session converted it."""

import ast

from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.values import NONE, Const, Tensor, only
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.flow.graph import Fed, Feed

_PYTHON_TYPES = {bool: "bool", int: "int32", float: "float32", str: "string"}
_TAKE_ANY_NUMBER = ("float32", "float64", "string")


def given(printer: Printer, feed: Feed, fed: Fed, mapping: str = "") -> str:
    """The value as the run gives it. `mapping` is a variable that holds its feed."""
    if fed.node is None:
        return _argument(printer, feed, "input")
    if fed.key is None:
        return printer.code(fed.node)
    mapping, key = mapping or printer.code(fed.node), printer.draft(fed.node).literal(fed.key)
    has_default = feed.placeholder and "input" in feed.placeholder.arguments
    return (
        f"({mapping} or {{}}).get({key}, {_argument(printer, feed, 'input')})".replace(
            f"({mapping} or {{}})", mapping, NONE[0] not in printer.facts.value(fed.node)
        )
        if has_default
        else f"{mapping}[{key}]"
    )


def converted(printer: Printer, at: ast.AST, feed: Feed, code: str, node: ast.AST | None = None) -> str:
    """A feed went through NumPy, which casts floats to integers where `tf.constant` would refuse."""
    draft, name = printer.draft(at), _dtype_name(feed)
    literal = only(printer.facts.value(node), Const) if node else None
    kind = type(literal.value) if literal else None
    fits = name and ((kind is int and name.startswith("int")) or (kind is bool and name == "bool"))
    shape = _argument(printer, feed, "shape") if feed.checks_shape else "None"
    if (name in _TAKE_ANY_NUMBER or fits) and shape == "None":
        return f"{draft.tf}.constant({code}, {draft.tf}.{name})"
    return (
        f"{draft.helper('fed')}({code}, {_dtype(printer, at, feed)}{'' if shape == 'None' else f', {shape}'})"
    )


def spec(printer: Printer, at: ast.AST, feed: Feed) -> str:
    if feed.placeholder is None:
        return f"{printer.draft(at).tf}.TensorSpec.from_tensor({ast.unparse(feed.node)})"
    return (
        f"{printer.draft(at).tf}.TensorSpec({_argument(printer, feed, 'shape')}, {_dtype(printer, at, feed)})"
    )


def _dtype(printer: Printer, at: ast.AST, feed: Feed) -> str:
    tf = printer.draft(at).tf
    if name := _dtype_name(feed):
        return f"{tf}.{name}"
    has_dtype = feed.placeholder and "dtype" in feed.placeholder.arguments
    return (
        _argument(printer, feed, "dtype")
        if has_dtype
        else f"{tf}.convert_to_tensor({_argument(printer, feed, 'input')}).dtype"
    )


def _dtype_name(feed: Feed) -> str | None:
    assert feed.placeholder
    arguments = feed.placeholder.arguments
    if "dtype" in arguments:
        return dtype_named(arguments["dtype"].value)
    tensor, literal = only(arguments["input"].value, Tensor), only(arguments["input"].value, Const)
    return tensor.dtype if tensor else _PYTHON_TYPES.get(type(literal.value)) if literal else None


def _argument(printer: Printer, feed: Feed, parameter: str) -> str:
    argument = feed.placeholder.arguments.get(parameter) if feed.placeholder else None
    return printer.code(argument.node) if argument and argument.node and argument.value != NONE else "None"
