"""A variable that held a queue or an initializer now holds a dataset, and gets a name that says so."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.analysis.values import Atom, Initializer, Queue
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.passes.operands import Operands

_OLD_WORDS = frozenset(["init", "initialize", "initializer", "iter", "iterator", "op", "queue"])


def rename_datasets(printer: Printer) -> None:
    facts, scopes = printer.facts, printer.selection.active
    is_wanted = {
        node: bool(value) and all(_becomes_a_dataset(printer, atom) for atom in value)
        for node in facts.definitions
        if (value := facts.defined_value(node))
    }
    words = {
        word_of(node)
        for node, wanted in is_wanted.items()
        if wanted and not _OLD_WORDS.isdisjoint(word_of(node).split("_"))
    }
    for word in sorted(words):
        for scope in (
            scope for scope in scopes if all(map(is_wanted.get, scope.bindings.get(word, [scope.node])))
        ):
            _rename_variable(printer, scope, word)
        _rename_attribute(printer, word, is_wanted)


def _becomes_a_dataset(printer: Printer, atom: Atom) -> bool:
    if isinstance(atom, Initializer):
        return bool(atom.datasets) and printer.selection.is_plumbing_atom(atom.iterator)
    return isinstance(atom, Queue) and atom.site.node in printer.graph.replacements


def _new_names(printer: Printer, word: str, definition: ast.AST) -> list[str]:
    stem = "_".join(part for part in word.split("_") if part not in _OLD_WORDS).rstrip("_")
    made = (
        atom.site.node
        for atom in printer.facts.defined_value(definition)
        if isinstance(atom, (Initializer, Queue)) and atom.site
    )
    names = [
        f"{stem}_dataset" if stem.strip("_") else "dataset",
        f"{stem}_data" if stem.strip("_") else "source",
    ]
    return (
        [f"make_{name}" for name in names]
        if any(printer.graph.replacements[node].builder for node in made)
        else names
    )


def _rename_variable(printer: Printer, scope: Scope, word: str) -> None:
    module, bindings = printer.facts.module_of_scope(scope), scope.bindings[word]
    calls = (frame.call for frame in printer.facts.frames[scope] if isinstance(frame.call, ast.Call))
    is_keyword = isinstance(bindings[0], ast.arg) and any(
        one.arg == word for call in calls for one in call.keywords
    )
    is_public = scope.parent is None and module.modules.importers[module]
    if (
        is_keyword
        or is_public
        or not isinstance(scope.node, (*FUNCTIONS, ast.Module))
        or any(word in one.declared_outer for one in scope.walk())
    ):
        return
    reads = [
        (inner, read.root)
        for inner in scope.walk()
        if inner.owner(word) is scope
        for read in inner.reads
        if read.root.id == word
    ]
    name = _own_name(printer, scope, bindings, [inner for inner, _ in reads]) or printer.names.variable(
        scope, word, _new_names(printer, word, bindings[0])
    )
    for node in (*bindings, *(root for _, root in reads)):
        _write(printer, node, word, name)


def _own_name(printer: Printer, scope: Scope, bindings: list[ast.AST], readers: list[Scope]) -> str | None:
    """For `train_init = iterator.make_initializer(train)`, the name `train` can serve, and the statement goes."""
    statement = printer.facts.statement(bindings[0])
    pipeline = (
        printer.graph.replacements.get(statement.value)
        if isinstance(statement, ast.Assign) and statement.targets == bindings
        else None
    )
    if pipeline is None or pipeline.queue:
        return None
    assert isinstance(statement, ast.Assign)
    if pipeline.builder:
        name = printer.builder_name(statement.value, pipeline)
    elif isinstance(dataset := pipeline.dataset, ast.Name) and Operands(printer.selection).is_stable(
        dataset, None
    ):
        name = dataset.id
    else:
        return None
    if any(reader.owner(name) is not scope.owner(name) for reader in readers):
        return None
    printer.draft(statement).restructuring.removed.add(statement)
    return name


def _rename_attribute(printer: Printer, word: str, is_wanted: dict[ast.AST, bool]) -> None:
    """Only if each attribute of that name in the project is one of these."""
    facts, nodes = printer.facts, list(_attributes(printer, word))
    stores = [node for node in nodes if is_wanted.get(node)]
    known = {*stores, *(read for node in stores for read in facts.readers.get(node, ()))}
    others = (
        (one for one in facts.module(stores[0]).modules if one not in printer.selection.modules)
        if stores
        else ()
    )
    if (
        stores
        and known.issuperset(nodes)
        and not any(word in routine.mentions for one in others for routine in one.summary.routines)
    ):
        name = printer.names.attribute(word, _new_names(printer, word, stores[0]))
        for node in nodes:
            _write(printer, node, word, name)


def _attributes(printer: Printer, word: str) -> Iterator[ast.Attribute]:
    for module in printer.selection.modules:
        yield from (node for node in module.syntax.scopes.attributes if node.attr == word)


def _write(printer: Printer, node: ast.AST, word: str, name: str) -> None:
    start, end = printer.draft(node).text.span(node)
    printer.replace(
        node,
        name,
        place=Span(start, start + len(word)) if isinstance(node, ast.arg) else Span(end - len(word), end),
    )
    printer.explain(node, Code.EAGER_LOOP, "this holds a dataset now")
