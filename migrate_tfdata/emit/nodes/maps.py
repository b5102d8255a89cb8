"""The ops between a stream and a queue, a model or another function become a call of `map`."""

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis.values import Container, Form, Tensor, Value, atoms
from migrate_tfdata.edits.alignment import realign
from migrate_tfdata.edits.spans import enclosed, grouped, items_of
from migrate_tfdata.emit.nodes.bodies import Body
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.flow.graph import Call, Op, Use, Wire
from migrate_tfdata.flow.queues import is_stacked
from migrate_tfdata.rules.speed.vectorize import vectorized

_LONGEST_LAMBDA = 56
_PARSED_AT_ONCE = 128


@dataclass
class _MapFunction:
    parameters: str
    lines: list[str]
    result: str


def mapped(printer: Printer, use: Use, dataset: str, unwraps: bool = False, is_queue: bool = False) -> str:
    """The dataset, mapped so that it yields the values of a use."""
    (take,) = use.takes
    dataset = enclosed(dataset)
    in_blocks = is_queue and _parse_in_blocks(printer, use)
    is_spread = _is_spread(take.element)
    function = _map_function(printer, use, bool(is_spread), unwraps, is_queue)
    if _is_identity(function, bool(is_spread)):
        return dataset
    if in_blocks:
        dataset += f".batch({_PARSED_AT_ONCE})"
        function.lines.insert(0, "# This takes many records at once, which is several times faster.")
    if is_spread is None:
        # Zipping keeps `map` from spreading what may be a tuple over the parameters.
        dataset = f"{printer.draft(use.node).tf}.data.Dataset.zip(({dataset},))"
    code = f"{dataset}.map({_as_expression(use, function) or _defined(printer, use, function)})"
    return f"{code}.unbatch()" if in_blocks else code


def _is_spread(element: Value) -> bool | None:
    """Whether `map` spreads an element over its function's parameters. None if that is not known."""
    if any(tensor.form is Form.UNKNOWN and tensor.rank is None for tensor in atoms(element, Tensor)):
        return None
    answers = {isinstance(atom, Container) and atom.kind != "dict" and atom.cls is None for atom in element}
    return answers.pop() if len(answers) == 1 else None


def _map_function(printer: Printer, use: Use, is_spread: bool, unwraps: bool, is_queue: bool) -> _MapFunction:
    body = Body(printer, use, is_function=True).write()
    results = [
        _as_member(printer, use, result, code, is_queue)
        for result, code in zip(use.results, body.results(), strict=True)
    ]
    if unwraps:
        results[-1] = f"{enclosed(results[-1])}[0]"
    result = ", ".join(results)
    parameters = _parameters(body, is_spread)
    only_calls = len(body.lines) == 1 and isinstance(use.steps[-1], Call)
    if only_calls and body.lines[0].startswith(f"{result} = "):
        return _MapFunction(parameters, [], body.lines[0].removeprefix(f"{result} = "))
    return _MapFunction(parameters, body.lines, result)


def _parameters(body: Body, is_spread: bool) -> str:
    """A target that parameters cannot stand for is unpacked by a new first line of the body."""
    target = body.received[body.use.takes[0]]
    parts = items_of(target)
    if parts:
        are_names = all(map(str.isidentifier, parts)) and len(set(parts)) == len(parts)
        if is_spread and are_names:
            return ", ".join(parts)
        element = body.name(Wire(""))
        body.lines.insert(0, f"{target} = {element}")
        target = element
    return f"*{target}" if is_spread else target


def _as_member(printer: Printer, use: Use, result: ast.expr | Wire, code: str, is_queue: bool) -> str:
    """A queue made one tensor of each list among its tensors, and a dataset nests only tuples."""
    if isinstance(result, Wire):
        return code
    containers = atoms(printer.facts.value(result), Container)
    if is_queue:
        is_item = isinstance(printer.facts.parent(result), (ast.List, ast.Tuple))
        if is_item and any(is_stacked(printer.facts, container) for container in containers):
            return f"{printer.draft(result).tf}.convert_to_tensor({code})"
        return code
    is_named_list = isinstance(result, ast.Name) and any(one.kind == "list" for one in containers)
    if is_named_list and len(use.results) > 1:
        return f"{printer.builtin('tuple', result)}({code})"
    return code


def _is_identity(function: _MapFunction, is_spread: bool) -> bool:
    """`lambda x: x` is not, where `x` is the one part of a tuple."""
    has_parts = all(map(str.isidentifier, parts := function.result.split(", "))) and len(parts) > 1
    element = f"*{function.result}" if is_spread and not has_parts else function.result
    return not function.lines and function.parameters == element


def _as_expression(use: Use, function: _MapFunction) -> str | None:
    """The name of the function that does all the work, or a short lambda."""
    if function.lines:
        return None
    callee = function.result.removesuffix(f"({function.parameters})")
    if callee != function.result and callee.isidentifier() and isinstance(use.steps[-1], Call):
        return callee
    if len(function.result) <= _LONGEST_LAMBDA and "\n" not in function.result:
        return f"lambda {function.parameters}: {grouped(function.result)}"
    return None


def _defined(printer: Printer, use: Use, function: _MapFunction) -> str:
    """Insert the function's definition, and return its name."""
    lines = [*function.lines, f"return {function.result}"]
    parses = any("parse_" in line or "decode_" in line for line in lines)
    names = ["parse", "decode", "transform"] if parses else ["transform", "prepare", "convert"]
    name = printer.names.variable(use.scope, use, names)
    definition = printer.definition(use.node, name, [function.parameters], lines)
    first = use.results[0]
    if isinstance(first, Wire):
        printer.insert(use.node, definition, after=True, is_eager=True)
    else:
        place = use.node if use.node in printer.graph.branch_inputs else first
        printer.insert(place, definition, is_eager=True)
    return name


def _parse_in_blocks(printer: Printer, use: Use) -> bool:
    """A queue's pipeline is written anew, so it gets the faster form where it can. Says whether it did."""
    ops = [step for step in use.steps if isinstance(step, Op) and _is_simple(step, use)]
    results = [result for result in use.results if isinstance(result, ast.expr)]
    if len(ops) + len(use.takes) < len(use.steps) or len(results) < len(use.results):
        return False
    draft, frame = printer.draft(use.node), printer.facts.frames[use.scope][0]
    code = [(op.target, op.node) for op in ops] + [(None, result) for result in results]
    edits = vectorized(draft, frame, code, [take.node for take in use.takes])
    if not edits:
        return False
    draft.edits += [edit for edit in edits if edit not in draft.edits]
    realign(draft)
    return True


def _is_simple(op: Op, use: Use) -> bool:
    is_simple_statement = isinstance(op.node, (ast.Assign, ast.Expr, ast.AugAssign))
    return op.target is not None or (is_simple_statement and op.scope is use.scope)
