"""The functions that graph code becomes: outlined ops, builders of datasets, and the functions of `map`."""

import ast

from migrate_tfdata.analysis.values import Container, Form, Tensor, Value, atoms
from migrate_tfdata.edits.alignment import realign
from migrate_tfdata.edits.spans import enclosed, items_of
from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.bodies import Body, omissions
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Call, Feed, Function, Op, Step, Take, Use, Wire
from migrate_tfdata.rules.speed.vectorize import vectorized

_LONGEST_LAMBDA = 56
_PARSED_AT_ONCE = 128


def write_outlined(printer: Printer, function: Function) -> None:
    body = Body(printer, function.use, lambda _: None, is_function=True)
    parameters = [body.name(wire) for wire in function.parameters]
    body.named = set(function.entries)
    results = (
        _with_entries(printer, function, *pair)
        for pair in zip(function.use.results, body.write().results(), strict=True)
    )
    lines = [*body.lines, f"return {', '.join(results)}"]
    specs = (
        [_spec_of(printer, function.node, node, wire) for wire, node in function.arguments.items()]
        if function.use.is_traced
        else None
    )
    is_entry = isinstance(printer.facts.parent(function.node), ast.Dict)
    spelled = define(
        printer, function, printer.function_name(function), parameters, lines, specs, after=not is_entry
    )
    if any(isinstance(step, Call) and step.function is function for step in printer.graph.specs):
        ops = [op for op in function.use.steps if isinstance(op, Op)]
        nodes = {wire: node for op in ops for node, wire in (*op.inputs.items(), *op.targets.items())}
        targets = ", ".join(
            ast.unparse(nodes[wire]) for wire in function.use.results if isinstance(wire, Wire)
        )
        printer.insert(function.node, f"{targets} = {spelled}.output_spec", after=True)
    for op in function.use.steps:
        printer.explain(op.node, Code.EAGER_LOOP, "these ops are now a function, which each run calls")


def _with_entries(printer: Printer, function: Function, result: ast.expr | Wire, code: str) -> str:
    keys = map(
        printer.draft(function.node).literal,
        function.entries.get(result, ()) if isinstance(result, Wire) else (),
    )
    entries = ", ".join(f"{key}: {code}[{key}]" for key in keys)
    return f"{{{entries}}}" if entries else code


def define(
    printer: Printer,
    function: Function,
    name: str,
    parameters: list[str],
    lines: list[str],
    specs: list[str] | None,
    after: bool = False,
    is_eager: bool = False,
) -> str:
    """Returns the spelling of the function where it is defined."""
    home, at = function.home, function.node
    spelled = (
        f"{home.holder}.{name}"
        if function.is_stored and home.holder
        else printer.declare(home.scope, home, name, function.is_stored)
    )
    local = (
        printer.names.variable(
            home.scope, (function, "local"), [name.lstrip("_"), name.replace("make_", "build_")]
        )
        if spelled != name
        else name
    )
    printer.insert(
        at,
        decorated(printer, at, printer.definition(at, local, parameters, lines), specs, is_eager),
        after=after,
        is_eager=specs is not None,
    )
    if spelled != local:
        printer.insert(at, f"{spelled} = {local}", after=after)
    return spelled


def decorated(
    printer: Printer, at: ast.AST, definition: str, specs: list[str] | None, is_eager: bool = False
) -> str:
    """With `is_eager`, graph code may call it."""
    draft = printer.draft(at)
    if specs is not None:
        return f"@{draft.helper('traced')}({', '.join(specs)})\n{definition}"
    # The shim puts an imported module's functions in graph scope, unless they say otherwise.
    is_wrapped = (
        draft.needs_shim
        and printer.facts.scope(at).parent is None
        and draft.module.modules.importers[draft.module]
    )
    return (
        f"@{draft.bridge('eager')}()\n{definition}"
        if is_wrapped or (is_eager and draft.keeps_graph)
        else definition
    )


def _spec_of(printer: Printer, at: ast.AST, node: ast.AST, wire: Wire) -> str:
    maker = next(step for step in printer.graph.specs if wire in step.outputs)
    if isinstance(maker, Feed):
        return feeds.spec(printer, at, maker)
    return printer.spec(maker) if isinstance(maker, Take) and not wire.name else ast.unparse(node)


def write_spec(printer: Printer, step: Step) -> None:
    """Outlined functions give their own."""
    if isinstance(step, (Take, Call)) and step.spelled and step.outputs[0].name:
        targets = ", ".join(
            node.arg if isinstance(node, ast.arg) else ast.unparse(node) for node in step.spelled
        )
        place = step.spelled[0] if isinstance(step.spelled[0], ast.arg) else step.node
        spec = (
            printer.spec(step)
            if isinstance(step, Take)
            else f"{printer.function(step.function, None)}.output_spec"
        )
        printer.insert(place, f"{targets} = {spec}", after=True)
    elif isinstance(step, Op) and isinstance(printer.facts.parent(step.node), ast.Dict):
        printer.replace(step.node, with_specs(printer, step.node, step))
    elif isinstance(step, Op):
        value = with_specs(printer, step.node, step)
        printer.insert(
            step.node, f"{printer.code(step.target)} = {value}" if step.target else value, after=True
        )
    printer.explain(
        step.node, Code.EAGER_LOOP, "the code only looks at this, so the element's spec stands in for it"
    )


def with_specs(printer: Printer, code: ast.AST, user: Op | Use) -> str:
    text, edits = printer.draft(code).text, omissions(printer, code, user)
    for node, wire in user.inputs.items():
        maker = next(step for step in printer.graph.specs if wire in step.outputs)
        if isinstance(maker, Feed) or not wire.name:
            edits.append(text.edit(node, _spec_of(printer, code, node, wire)))
    return printer.code(code, edits)


def function_of_roots(
    printer: Printer, use: Use, converts: bool
) -> tuple[list[str], list[str], list[str] | None]:
    """The parameters, the lines and any specs of a function that makes a use's values from its takes and feeds."""
    body = Body(printer, use, lambda _: None, is_function=True)
    body.steps = [step for step in body.steps if not isinstance(step, (Take, Feed))]
    roots: list[Take | Feed] = [*use.takes, *use.feeds]
    parameters, lines = [], []
    for root in roots:
        names = [body.name(wire) for wire in root.outputs]
        parameters.append(names[0] if len(names) == 1 else body.name(Wire("")))
        if len(names) > 1:
            lines.append(f"{', '.join(names)} = {parameters[-1]}")
        elif isinstance(root, Take) and root.is_list:
            lines.append(f"{names[0]} = list({names[0]})")
        elif isinstance(root, Feed) and root.placeholder and converts and not use.is_traced:
            lines.append(f"{names[0]} = {feeds.converted(printer, use.node, root, names[0])}")
    lines += [*body.write().lines, f"return {', '.join(body.results())}"]
    specs = (
        printer.spec(root) if isinstance(root, Take) else feeds.spec(printer, use.node, root)
        for root in roots
    )
    return parameters, lines, list(specs) if use.is_traced else None


def mapped(printer: Printer, use: Use, dataset: str, unwraps: bool = False, is_queue: bool = False) -> str:
    """The dataset, mapped so that it yields the values of a use."""
    draft, (take,) = printer.draft(use.node), use.takes
    dataset, suffix = enclosed(dataset), ""
    if is_queue and _parse_in_blocks(printer, use):
        dataset, suffix = f"{dataset}.batch({_PARSED_AT_ONCE})", ".unbatch()"
    body = Body(printer, use, lambda _: None, is_function=True).write()
    results = [
        _as_member(printer, result, code, is_queue, len(use.results) == 1)
        for result, code in zip(use.results, body.results(), strict=True)
    ]
    if unwraps:
        results[-1] = f"{enclosed(results[-1])}[0]"
    parameters, lines, is_spread = body.received[take], body.lines, _is_plain_tuple(take.element)
    parts = items_of(parameters)
    if parts and not (is_spread and all(map(str.isidentifier, parts)) and len(set(parts)) == len(parts)):
        name = body.name(Wire(""))
        parameters, lines, parts = name, [f"{parameters} = {name}", *lines], None
    parameters = ", ".join(parts) if parts else f"*{parameters}" if is_spread else parameters
    if is_spread is None:
        # Zipping keeps `map` from spreading what may be a tuple over the parameters.
        dataset = f"{draft.tf}.data.Dataset.zip(({dataset},))"
    result = ", ".join(results)
    if len(lines) == 1 and lines[0].startswith(f"{result} = ") and isinstance(use.steps[-1], Call):
        lines, result = [], lines[0].removeprefix(f"{result} = ")
    called = result.removesuffix(f"({parameters})")
    if (
        not (lines or suffix)
        and called != result
        and called.isidentifier()
        and isinstance(use.steps[-1], Call)
    ):
        return f"{dataset}.map({called})"
    if not (lines or suffix) and len(result) <= _LONGEST_LAMBDA and "\n" not in result:
        return f"{dataset}.map(lambda {parameters}: {grouped(result)})"
    lines = [*lines, f"return {result}"]
    parses = any(word in line for word in ("parse_", "decode_") for line in lines)
    name = printer.names.variable(
        use.scope, use, ["parse", "decode", "transform"] if parses else ["transform", "prepare", "convert"]
    )
    if suffix:
        lines.insert(0, "# This takes many records at once, which is several times faster.")
    printer.insert(
        use.results[0]
        if isinstance(use.results[0], ast.expr) and use.node not in printer.graph.branch_inputs
        else use.node,
        printer.definition(use.node, name, [parameters], lines),
        after=not isinstance(use.results[0], ast.expr),
        is_eager=True,
    )
    return f"{dataset}.map({name}){suffix}"


def _as_member(printer: Printer, result: ast.expr | Wire, code: str, is_queue: bool, is_alone: bool) -> str:
    """A queue made one tensor of each list among its tensors, where a dataset would see a structure."""
    is_member = isinstance(result, ast.expr) and isinstance(
        printer.facts.parent(result), (ast.List, ast.Tuple)
    )
    if (
        isinstance(result, ast.expr)
        and is_queue
        and is_member
        and atoms(printer.facts.value(result), Container)
    ):
        return f"{printer.draft(result).tf}.convert_to_tensor({code})"
    if (
        isinstance(result, ast.Name)
        and not is_queue
        and not is_alone
        and any(one.kind == "list" for one in atoms(printer.facts.value(result), Container))
    ):
        return f"tuple({code})"
    return code


def _parse_in_blocks(printer: Printer, use: Use) -> bool:
    """A queue's pipeline is written anew, so it gets the form that is several times faster."""
    ops = [step for step in use.steps if isinstance(step, Op)]
    is_plain = all(
        op.scope is use.scope and isinstance(op.node, (ast.Assign, ast.Expr, ast.AugAssign)) or op.target
        for op in ops
    )
    if (
        len(ops) + 1 < len(use.steps)
        or not is_plain
        or not all(isinstance(result, ast.expr) for result in use.results)
    ):
        return False
    draft, frame = printer.draft(use.node), printer.facts.frames[use.scope][0]
    code = [(op.target, op.node) for op in ops] + [
        (None, one) for one in use.results if isinstance(one, ast.expr)
    ]
    edits = vectorized(draft, frame, code, [take.node for take in use.takes])
    draft.edits += [edit for edit in edits or () if edit not in draft.edits]
    if edits:
        realign(draft)
    return bool(edits)


def _is_plain_tuple(element: Value) -> bool | None:
    """Whether `map` spreads an element over its function's parameters. None if that is not known."""
    if any(isinstance(atom, Tensor) and atom.form is Form.UNKNOWN and atom.rank is None for atom in element):
        return None
    kinds = {isinstance(atom, Container) and atom.kind != "dict" and atom.cls is None for atom in element}
    return kinds.pop() if len(kinds) == 1 else None


def grouped(code: str) -> str:
    """A bare tuple in parentheses, and anything else as it is."""
    return code if len(items_of(f"[{code}]") or ()) == 1 and not code.endswith(",") else f"({code})"
