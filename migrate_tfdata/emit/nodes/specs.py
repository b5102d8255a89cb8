"""Code that only looks at a tensor or an iterator gets a `TensorSpec` or a dataset in its place.

images, labels = iterator.get_next()      ->  images, labels = dataset.element_spec
print(images.get_shape())                 ->  print(images.shape)
"""

import ast

from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.plumbing import omissions
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import tensor_class_in
from migrate_tfdata.flow.graph import Call, Feed, Op, Reading, Step, Take, Use, Wire


def write_spec(printer: Printer, step: Step) -> None:
    """Keep the variables of a step, for the code that looks at them."""
    if isinstance(step, Op):
        _write_op(printer, step)
    elif isinstance(step, (Take, Call)) and step.spelled and step.outputs[0].name:
        _write_arrival(printer, step)
    message = "the code only looks at this, so the element's spec stands in for it"
    printer.explain(step.node, Code.EAGER_LOOP, message)


def _write_op(printer: Printer, op: Op) -> None:
    code = _with_specs(printer, op.node, op)
    if isinstance(printer.facts.parent(op.node), ast.Dict):
        printer.replace(op.node, code)
    else:
        printer.insert(op.node, f"{printer.code(op.target)} = {code}" if op.target else code, after=True)


def _write_arrival(printer: Printer, step: Take | Call) -> None:
    targets = ", ".join(node.arg if isinstance(node, ast.arg) else ast.unparse(node) for node in step.spelled)
    place = step.spelled[0] if isinstance(step.spelled[0], ast.arg) else step.node
    printer.insert(place, f"{targets} = {_output_spec(printer, step)}", after=True)


def _output_spec(printer: Printer, step: Take | Call) -> str:
    if isinstance(step, Take):
        return printer.element_spec(step)
    return f"{printer.function(step.function)}.output_spec"


def write_look(printer: Printer, use: Use) -> None:
    parent, code = printer.facts.parent(use.node), _with_specs(printer, use.node, use)
    if tested := tensor_class_in(printer.facts, parent):
        printer.replace(tested, f"{printer.draft(tested).tf}.TensorSpec")
        printer.replace(use.node, code)
    elif isinstance(parent, ast.Attribute) and parent.attr == "get_shape":
        printer.replace(printer.facts.parent(parent), f"{code}.shape")
    elif code != printer.code(use.node):
        printer.replace(use.node, code)
    else:
        return
    printer.explain(use.node, Code.EAGER_LOOP, "the element's spec answers this")


def write_question(printer: Printer, iterator: ast.expr, reading: Reading) -> None:
    parent = printer.facts.parent(iterator)
    code = printer.dataset_or_cursor(reading, printer.facts.scope(iterator))
    if isinstance(parent, ast.Attribute) and parent.attr.startswith("output_"):
        printer.replace(parent, f"{printer.draft(iterator).helper(parent.attr)}({code})")
    else:
        printer.replace(iterator, code)
    printer.explain(iterator, Code.EAGER_LOOP, "the dataset answers what the iterator was asked")


def spec_of(printer: Printer, at: ast.AST, read: ast.AST, wire: Wire) -> str:
    """The spec of a wire, which the author's code reads at `read`."""
    return _made_spec(printer, at, wire) or ast.unparse(read)


def _made_spec(printer: Printer, at: ast.AST, wire: Wire) -> str | None:
    """None if a variable of the author's holds the spec."""
    maker = next(step for step in printer.graph.specs if wire in step.outputs)
    if isinstance(maker, Feed):
        return feeds.spec(printer, at, maker)
    if isinstance(maker, (Take, Call)) and not wire.name:
        return _output_spec(printer, maker)
    return None


def _with_specs(printer: Printer, code: ast.AST, user: Op | Use) -> str:
    edits = omissions(printer, code, user)
    for node, wire in user.inputs.items():
        if spec := _made_spec(printer, code, wire):
            edits.append(printer.draft(code).text.edit(node, spec))
    return printer.code(code, edits)
