"""The functions that graph code becomes: outlined ops, and the builders of datasets."""

import ast
from typing import NamedTuple

from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.bodies import Body
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.nodes.specs import spec_of
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Call, Feed, Function, Op, Take, Use, Wire


class FunctionCode(NamedTuple):
    parameters: list[str]
    lines: list[str]
    specs: list[str] | None
    """Set for a function that is traced where it is defined."""


def write_outlined(printer: Printer, function: Function) -> None:
    code = _outlined_code(printer, function)
    is_entry = isinstance(printer.facts.parent(function.node), ast.Dict)
    spelled = define(printer, function, printer.function_name(function), code, after=not is_entry)
    is_looked_at = any(isinstance(step, Call) and step.function is function for step in printer.graph.specs)
    if is_looked_at:
        printer.insert(function.node, f"{_result_variables(function)} = {spelled}.output_spec", after=True)
    for step in function.use.steps:
        printer.explain(step.node, Code.EAGER_LOOP, "these ops are now a function, which each run calls")


def _outlined_code(printer: Printer, function: Function) -> FunctionCode:
    body = Body(printer, function.use, is_function=True, named=set(function.entries))
    parameters = [body.name(wire) for wire in function.parameters]
    results = []
    for result, code in zip(function.use.results, body.write().results(), strict=True):
        if isinstance(result, Wire) and function.entries.get(result):
            keys = map(printer.draft(function.node).literal, function.entries[result])
            code = "{" + ", ".join(f"{key}: {code}[{key}]" for key in keys) + "}"
        results.append(code)
    specs = None
    if function.use.is_traced:
        specs = [spec_of(printer, function.node, read, wire) for wire, read in function.arguments.items()]
    return FunctionCode(parameters, [*body.lines, f"return {', '.join(results)}"], specs)


def _result_variables(function: Function) -> str:
    """The function's results, as the author spelled them."""
    ops = [step for step in function.use.steps if isinstance(step, Op)]
    nodes = {wire: node for op in ops for node, wire in (*op.inputs.items(), *op.targets.items())}
    return ", ".join(ast.unparse(nodes[wire]) for wire in function.use.results if isinstance(wire, Wire))


def function_of_roots(printer: Printer, use: Use, converts_feeds: bool) -> FunctionCode:
    """A function that makes a use's values, and has a parameter for each of its takes and feeds."""
    body = Body(printer, use, is_function=True)
    roots: list[Take | Feed] = [*use.takes, *use.feeds]
    body.steps = [step for step in body.steps if step not in roots]
    parameters = []
    for root in roots:
        names = [body.name(wire) for wire in root.outputs]
        parameter = names[0] if len(names) == 1 else body.name(Wire(""))
        parameters.append(parameter)
        if len(names) > 1:
            body.lines.append(f"{', '.join(names)} = {parameter}")
        elif isinstance(root, Take) and root.is_list:
            body.lines.append(f"{parameter} = {printer.builtin('list', use.node)}({parameter})")
        elif isinstance(root, Feed) and root.placeholder and converts_feeds and not use.is_traced:
            body.lines.append(f"{parameter} = {feeds.converted(printer, use.node, root, parameter)}")
    lines = [*body.write().lines, f"return {', '.join(body.results())}"]
    specs = None
    if use.is_traced:
        specs = [printer.element_spec(take) for take in use.takes]
        specs += [feeds.spec(printer, use.node, feed) for feed in use.feeds]
    return FunctionCode(parameters, lines, specs)


def define(
    printer: Printer,
    function: Function,
    name: str,
    code: FunctionCode,
    *,
    after: bool = False,
    is_eager: bool = False,
) -> str:
    """Insert a function beside its node, and return its spelling there."""
    home, at = function.home, function.node
    if function.is_stored and home.holder:
        spelled = f"{home.holder}.{name}"
        own_names = [name.lstrip("_"), name.replace("make_", "build_")]
        name = printer.names.variable(home.scope, (function, "local"), own_names)
    else:
        spelled = printer.declare(home.scope, home, name, function.is_stored)
    printer.insert(
        at, decorated(printer, at, name, code, is_eager), after=after, is_eager=code.specs is not None
    )
    if spelled != name:
        printer.insert(at, f"{spelled} = {name}", after=after)
    return spelled


def decorated(printer: Printer, at: ast.AST, name: str, code: FunctionCode, is_eager: bool = False) -> str:
    """A function's whole definition. With `is_eager`, graph code may call it."""
    draft = printer.draft(at)
    definition = printer.definition(at, name, code.parameters, code.lines)
    if code.specs is not None:
        return f"@{draft.helper('traced')}({', '.join(code.specs)})\n{definition}"
    is_wrapped = draft.shim_wraps_functions and printer.facts.scope(at).parent is None
    if is_wrapped or (is_eager and draft.keeps_graph):
        return f"@{draft.bridge('eager')}()\n{definition}"
    return definition
