"""A placeholder's value, converted as a session converted it."""

import ast

from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.values import NONE, Const, Tensor, only
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Fed, Feed

_PYTHON_TYPES = {bool: "bool", int: "int32", float: "float32", str: "string"}
_NEED_NO_CAST = ("float32", "float64", "string")


def write_key(printer: Printer, node: ast.AST, key: str) -> None:
    """In a feed that is built away from its run, a string takes the place of each placeholder."""
    printer.replace(node, printer.draft(node).literal(key))
    printer.explain(node, Code.PLACEHOLDER, "this feed has names for its keys now")


def given(printer: Printer, feed: Feed, fed: Fed, mapping: str = "") -> str:
    """The value as the run gives it. `mapping` is a variable that holds its feed."""
    if fed.node is None:
        return _argument(printer, feed, "input")
    if fed.key is None:
        return printer.code(fed.node)
    mapping, key = mapping or printer.code(fed.node), printer.draft(fed.node).literal(fed.key)
    if not _has_argument(feed, "input"):
        return f"{mapping}[{key}]"
    if NONE[0] in printer.facts.value(fed.node):
        mapping = f"({mapping} or {{}})"
    return f"{mapping}.get({key}, {_argument(printer, feed, 'input')})"


def converted(printer: Printer, at: ast.AST, feed: Feed, code: str, node: ast.AST | None = None) -> str:
    """A feed went through NumPy, which casts floats to integers where `tf.constant` would refuse."""
    draft, dtype = printer.draft(at), _dtype_name(feed)
    shape = _argument(printer, feed, "shape") if feed.checks_shape else "None"
    if shape != "None":
        return f"{draft.helper('fed')}({code}, {_dtype(printer, at, feed)}, {shape})"
    literal = only(printer.facts.value(node), Const) if node else None
    if dtype in _NEED_NO_CAST or (dtype and literal and _fits(literal.value, dtype)):
        return f"{draft.tf}.constant({code}, {draft.tf}.{dtype})"
    return f"{draft.helper('fed')}({code}, {_dtype(printer, at, feed)})"


def _fits(literal: object, dtype: str) -> bool:
    if isinstance(literal, bool):
        return dtype == "bool"
    return isinstance(literal, int) and dtype.startswith("int")


def spec(printer: Printer, at: ast.AST, feed: Feed) -> str:
    tf = printer.draft(at).tf
    if feed.placeholder is None:
        return f"{tf}.TensorSpec.from_tensor({ast.unparse(feed.node)})"
    return f"{tf}.TensorSpec({_argument(printer, feed, 'shape')}, {_dtype(printer, at, feed)})"


def _dtype(printer: Printer, at: ast.AST, feed: Feed) -> str:
    tf = printer.draft(at).tf
    if name := _dtype_name(feed):
        return f"{tf}.{name}"
    if _has_argument(feed, "dtype"):
        return _argument(printer, feed, "dtype")
    return f"{tf}.convert_to_tensor({_argument(printer, feed, 'input')}).dtype"


def _dtype_name(feed: Feed) -> str | None:
    assert feed.placeholder
    arguments = feed.placeholder.arguments
    if "dtype" in arguments:
        return dtype_named(arguments["dtype"].value)
    default = arguments["input"].value
    if tensor := only(default, Tensor):
        return tensor.dtype
    literal = only(default, Const)
    return _PYTHON_TYPES.get(type(literal.value)) if literal else None


def _has_argument(feed: Feed, parameter: str) -> bool:
    return feed.placeholder is not None and parameter in feed.placeholder.arguments


def _argument(printer: Printer, feed: Feed, parameter: str) -> str:
    argument = feed.placeholder.arguments.get(parameter) if feed.placeholder else None
    return printer.code(argument.node) if argument and argument.node and argument.value != NONE else "None"
