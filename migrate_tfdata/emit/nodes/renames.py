"""A variable that held a queue or an initializer now holds a dataset, and gets a name that says so.

filename_queue = tf.train.string_input_producer(paths)   ->  filename_dataset = ...
"""

import ast

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.values import Atom, Initializer, Queue
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.names import is_visible_elsewhere, variable_reads
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.passes.operands import Operands

_OLD_WORDS = frozenset(["init", "initialize", "initializer", "iter", "iterator", "op", "queue"])


def rename_datasets(printer: Printer) -> None:
    definitions = {node for node in printer.facts.definitions if _holds_a_dataset(printer, node)}
    for old_name in sorted({word_of(node) for node in definitions}):
        if _OLD_WORDS.isdisjoint(old_name.split("_")):
            continue
        for scope in printer.selection.active:
            if old_name in scope.bindings and definitions.issuperset(scope.bindings[old_name]):
                _rename_variable(printer, scope, old_name)
        _rename_attribute(printer, old_name, definitions)


def _holds_a_dataset(printer: Printer, definition: ast.AST) -> bool:
    value = printer.facts.defined_value(definition)
    return bool(value) and all(_becomes_a_dataset(printer, atom) for atom in value)


def _becomes_a_dataset(printer: Printer, atom: Atom) -> bool:
    if isinstance(atom, Initializer):
        return bool(atom.datasets) and printer.selection.is_plumbing_atom(atom.iterator)
    return isinstance(atom, Queue) and atom.site.node in printer.graph.replacements


def _new_names(printer: Printer, old_name: str, definition: ast.AST) -> list[str]:
    stem = "_".join(word for word in old_name.split("_") if word not in _OLD_WORDS).rstrip("_")
    names = [f"{stem}_dataset", f"{stem}_data"] if stem else ["dataset", "source"]
    value = printer.facts.defined_value(definition)
    calls = [atom.site.node for atom in value if isinstance(atom, (Initializer, Queue)) and atom.site]
    is_built = any(printer.graph.replacements[call].builder for call in calls)
    return [f"make_{name}" for name in names] if is_built else names


def _rename_variable(printer: Printer, scope: Scope, old_name: str) -> None:
    module, bindings = printer.facts.module_of_scope(scope), scope.bindings[old_name]
    is_imported = any(isinstance(node, ast.alias) for node in bindings)
    if is_imported or scope.block is not scope or is_visible_elsewhere(module, scope, old_name):
        return
    if isinstance(bindings[0], ast.arg) and _is_given_by_keyword(printer, scope, old_name):
        return
    reads = variable_reads(scope, old_name)
    statement = printer.facts.statement(bindings[0])
    name = _name_of_given_dataset(printer, statement, bindings)
    if name and all(reader.owner(name) is scope.owner(name) for reader in reads.values()):
        printer.draft(statement).restructuring.removed.add(statement)
    else:
        name = printer.names.variable(scope, old_name, _new_names(printer, old_name, bindings[0]))
    for node in (*bindings, *reads):
        _write(printer, node, old_name, name)


def _is_given_by_keyword(printer: Printer, function: Scope, parameter: str) -> bool:
    calls = (frame.call for frame in printer.facts.frames[function] if isinstance(frame.call, ast.Call))
    return any(keyword.arg == parameter for call in calls for keyword in call.keywords)


def _name_of_given_dataset(printer: Printer, statement: ast.stmt, bindings: list[ast.AST]) -> str | None:
    """For `train_init = iterator.make_initializer(train)`, the name `train` can serve."""
    if not (isinstance(statement, ast.Assign) and statement.targets == bindings):
        return None
    pipeline = printer.graph.replacements.get(statement.value)
    if pipeline is None or pipeline.queue:
        return None
    if pipeline.builder:
        return printer.builder_name(statement.value, pipeline)
    dataset = pipeline.dataset
    if isinstance(dataset, ast.Name) and Operands(printer.selection).is_stable(dataset, None):
        return dataset.id
    return None


def _rename_attribute(printer: Printer, old_name: str, definitions: set[ast.AST]) -> None:
    """This needs each attribute of that name in the project to be one of the definitions, or to read one."""
    facts, modules = printer.facts, printer.selection.modules
    nodes = [node for module in modules for node in module.syntax.scopes.attributes if node.attr == old_name]
    stores = [node for node in nodes if node in definitions]
    reads = {read for store in stores for read in facts.readers.get(store, ())}
    if not stores or not reads.union(stores).issuperset(nodes):
        return
    other_modules = (module for module in facts.module(stores[0]).modules if module not in modules)
    if any(old_name in routine.mentions for module in other_modules for routine in module.summary.routines):
        return
    name = printer.names.attribute(old_name, _new_names(printer, old_name, stores[0]))
    for node in nodes:
        _write(printer, node, old_name, name)


def _write(printer: Printer, node: ast.AST, old_name: str, name: str) -> None:
    start, end = printer.draft(node).text.span(node)
    # A parameter ends with its annotation, and an attribute starts with its object.
    start = start if isinstance(node, ast.arg) else end - len(old_name)
    printer.replace(node, name, place=Span(start, start + len(old_name)))
    printer.explain(node, Code.EAGER_LOOP, "this holds a dataset now")
