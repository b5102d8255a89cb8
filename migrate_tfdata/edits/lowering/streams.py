"""Datasets that stand in for graph values: those built from placeholders, and those mapped to tensors."""

import ast

from migrate_tfdata.analysis.hazards.unfetched import op_that_may_go_unrun
from migrate_tfdata.analysis.passes import readers_of
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import (
    Container,
    DataIterator,
    Dataset,
    Form,
    Placeholder,
    Tensor,
    in_order,
)
from migrate_tfdata.edits.alignment import realign
from migrate_tfdata.edits.layout import indented
from migrate_tfdata.edits.lowering.condense import as_one_expression, assignment, condensed
from migrate_tfdata.edits.lowering.context import Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.feeds import converted
from migrate_tfdata.edits.lowering.kept_feeds import numbered, placeholder_name
from migrate_tfdata.edits.lowering.ports import Port, Ports
from migrate_tfdata.edits.lowering.slices import Slice
from migrate_tfdata.edits.spans import Edit, enclosed, items_of
from migrate_tfdata.rules.speed.vectorize import vectorized

_ELEMENT = "__element__"
_PARSED_AT_ONCE = 128


def function_code(lowering: Lowering, frame: Frame, name: str, parameters: list[str], body: list[str]) -> str:
    unit = lowering.draft(frame).indent_unit
    return "\n".join([f"def {name}({', '.join(parameters)}):", *(indented(line, unit) for line in body)])


def placeholders_of(datasets: tuple[Dataset, ...]) -> list[Placeholder]:
    return in_order({source for dataset in datasets for source in dataset.sources}, Placeholder)


def parameter_names(placeholders: list[Placeholder]) -> list[str]:
    return numbered([placeholder_name(placeholder) for placeholder in placeholders])


def builder_code(
    lowering: Lowering,
    ports: Ports,
    site: Site,
    name: str,
    dataset: ast.expr,
    datasets: tuple[Dataset, ...],
    takes_tensors: bool = False,
) -> str:
    """A function that builds the dataset anew from its placeholders' values, as an initializer did."""

    def no_element(*_: object) -> str:
        raise refuse(site.frame, dataset, "this dataset is made from another iterator's element")

    piece = Slice(lowering, ports, site, no_element, is_deferred=True)
    result = piece.expression(site.frame, dataset)
    lines = piece.lines()
    placeholders = placeholders_of(datasets)
    parameters = parameter_names(placeholders)
    if set(piece.names.placeholders) - set(placeholders):
        raise refuse(site.frame, dataset, "the statements that build this dataset use other placeholders too")
    if takes_tensors:
        parameters = [piece.names.placeholder(placeholder) for placeholder in placeholders]
    conversions = [
        f"{piece.names.placeholders[placeholder]} = {converted(piece, placeholder, parameter)}"
        for placeholder, parameter in zip(placeholders, parameters, strict=True)
        if placeholder in piece.names.placeholders and not takes_tensors
    ]
    last = assignment(lines[-1]) if lines else None
    if last and last[0] == result and "#" not in lines[-1]:
        lines, result = lines[:-1], last[1]
    read = {
        node.id
        for code in (*lines, result)
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Name)
    }
    if hidden := read.intersection(parameters).difference(piece.names.placeholders.values()):
        raise refuse(site.frame, dataset, f"`{min(hidden)}` names both a placeholder and another value")
    body = [*conversions, *lines, f"return {result}"]
    return piece.names.restored(function_code(lowering, site.frame, name, parameters, body))


def mapped_code(
    lowering: Lowering, ports: Ports, site: Site, source: Port, dataset: str, slots: list[ast.expr]
) -> str:
    """`dataset`, mapped so that it yields the values of these expressions."""
    frame, draft = site.frame, lowering.draft(site.frame)

    def element(iterator: DataIterator, mapping: Port | None) -> str:
        if iterator is not source.iterator or mapping is not source.mapping:
            raise refuse(frame, site.node, "the tensors that cross this call come from more than one element")
        return _ELEMENT

    def sliced() -> tuple[Slice, list[str], str]:
        piece = Slice(lowering, ports, site, element)
        results = [piece.expression(frame, slot) for slot in slots]
        return piece, *condensed(piece.lines(), ", ".join(results))

    piece, lines, result = sliced()
    runs = [] if source.iterator.is_moving else readers_of(lowering.trace, source.iterator)
    if risky := op_that_may_go_unrun(frame, slots, source.iterator, runs):
        reason = f"{quoted(risky[1])} may fail, and a `map` would compute it for runs that never asked for it"
        raise refuse(*risky, reason, "move that op to the code that runs it")
    suffix = ""
    if source.iterator.is_moving and (edits := _parse_in_blocks(piece, slots)):
        draft.edits += [edit for edit in edits if edit not in draft.edits]
        realign(draft)
        piece, lines, result = sliced()
        dataset, suffix = f"{enclosed(dataset)}.batch({_PARSED_AT_ONCE})", ".unbatch()"
    if "\n".join([*lines, result]).count(_ELEMENT) != 1 or piece.names.placeholders:
        raise refuse(frame, site.node, "the tensors that cross this call are not made from one element alone")
    first = assignment(lines[0]) if lines else None
    target = first[0] if first and first[1] == _ELEMENT else None
    is_same = len(lines) == 1 and target and (items_of(target) or target) == (items_of(result) or result)
    is_spread = _is_plain_tuple(source)
    is_repacked = is_spread and result == f"tuple({target if len(lines) == 1 else _ELEMENT})"
    if result == _ELEMENT or is_same or is_repacked:
        return dataset

    parts = items_of(target) if target else None
    if target and (
        (is_spread and parts and all(map(str.isidentifier, parts)) and len(set(parts)) == len(parts))
        or (not is_spread and target.isidentifier())
    ):
        parameters, lines = parts or [target], lines[1:]
    elif target and is_spread and target.isidentifier():
        parameters, lines = [f"*{target}"], lines[1:]
    else:
        name = piece.names.spare(["element"])
        parameters = [f"*{name}" if is_spread else name]
        lines, result = [line.replace(_ELEMENT, name) for line in lines], result.replace(_ELEMENT, name)
    if is_spread is None:
        # Zipping keeps `map` from spreading what may be a tuple over the parameters.
        dataset = f"{draft.tf}.data.Dataset.zip(({dataset},))"
    lines = ["# This takes many records at once, which is several times faster."] * bool(suffix) + lines
    short = as_one_expression(lines, result) if len(lines) < 2 and "#" not in "".join(lines) else None
    if short and len(short) < 60 and "\n" not in short:
        body = enclosed(short) if items_of(short) else short
        return f"{enclosed(dataset)}.map(lambda {', '.join(parameters)}: {body}){suffix}"
    parses = any(word in "".join([*lines, result]) for word in ("parse_", "decode_"))
    name = lowering.name(
        frame.scope,
        draft,
        (site.node, slots[0]),
        ["parse", "decode"] * parses + ["transform", "prepare", "convert"],
    )
    function = function_code(lowering, frame, name, parameters, [*lines, f"return {result}"])
    lowering.insert(frame, site.node, [piece.names.restored(function)])
    return f"{enclosed(dataset)}.map({name}){suffix}"


def _parse_in_blocks(piece: Slice, slots: list[ast.expr]) -> list[Edit] | None:
    """A queue's pipeline is written anew, so it gets the form that is several times faster."""
    frame, steps = piece.site.frame, piece.steps.values()
    if any(step.site.frame is not frame or step.nest for step in steps):
        return None
    statements = [step.statement for step in steps if not isinstance(step.statement, ast.arg)]
    return vectorized(piece.lowering.draft(frame), frame, [*statements, *slots])


def _is_plain_tuple(port: Port) -> bool | None:
    """Whether `map` spreads the port's element over its function's parameters. None if that is not known."""
    if port.mapping and len(port.mapping.yields) > 1:
        return True
    element = port.mapping.yields[0] if port.mapping else port.iterator.element
    if any(isinstance(atom, Tensor) and atom.form is Form.UNKNOWN for atom in element):
        return None
    kinds = {isinstance(atom, Container) and atom.kind != "dict" and atom.cls is None for atom in element}
    return kinds.pop() if len(kinds) == 1 else None
