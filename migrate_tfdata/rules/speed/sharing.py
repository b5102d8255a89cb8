"""A function that is changed to take a batch must have no other user that still gives it one record."""

import ast
from collections.abc import Callable, Iterator

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import alias_of
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset, Function
from migrate_tfdata.rules.speed.moves import Move, has_scalar_records
from migrate_tfdata.rules.speed.routes import call_of
from migrate_tfdata.symbols.fates import api_name

Users = Callable[[Module, str], list[Module] | None]
"""The modules that may use a module's function of this name. None if some of them were not analysed."""


def compatible(moves: list[Move], trace: Trace, users: Users) -> list[Move]:
    """Leaving out one move adds a user of its functions, so this goes on until all that are left agree."""
    while True:
        kept = [move for move in moves if _agrees(move, moves) and _has_all_uses(move, moves, trace, users)]
        if len(kept) == len(moves):
            return kept
        moves = kept


def _agrees(move: Move, moves: list[Move]) -> bool:
    own = {function.node: edits for function, edits in move.proof.edits.items()}
    others = (pair for other in moves for pair in other.proof.edits.items())
    return all(own.get(function.node, edits) == edits for function, edits in others)


def _has_all_uses(move: Move, moves: list[Move], trace: Trace, users: Users) -> bool:
    stages = [stage for other in moves for stage in other.route.maps]
    if move.proof.batching.takes_one_record_too:
        stages += _maps_of_single_records(trace)
    covered = {node for stage in stages for node in _nodes_of_function(stage)}
    covered.update(call.func for other in moves for call in other.proof.helper_calls)
    is_edited = any(move.proof.edits.values())
    for function in move.proof.edits:
        if isinstance(function.node, ast.Lambda):
            continue
        modules = users(function.closure.module, function.node.name)
        if modules is None or (_is_method(function) and _definitions(modules, function.node.name) > 1):
            return False
        if is_edited and not covered.issuperset(use for one in modules for use in _uses(one, function)):
            return False
    return True


def _maps_of_single_records(trace: Trace) -> list[Dataset]:
    """`parse_example` takes a scalar too, so these can stay where they are."""
    maps = [stage for stage in trace.datasets if stage.op == "map" and stage.inputs]
    doubtful = {
        stage.site.node
        for stage in maps
        if stage.site.frame.module.dialect.builds_graphs or not has_scalar_records(stage)
    }
    return [stage for stage in maps if stage.site.node not in doubtful]


def _nodes_of_function(stage: Dataset) -> list[ast.AST]:
    node = stage.arguments["map_func"].node if "map_func" in stage.arguments else call_of(stage)
    return [*node.args[:1]] if isinstance(node, ast.Call) else [node] if node else []


def _is_method(function: Function) -> bool:
    return isinstance(function.closure.scope.node, ast.ClassDef)


def _definitions(modules: list[Module], name: str) -> int:
    classes = (
        scope
        for one in modules
        for scope in one.syntax.scopes.module.walk()
        if isinstance(scope.node, ast.ClassDef)
    )
    return sum(len(scope.bindings.get(name, ())) for scope in classes)


def _uses(module: Module, function: Function) -> Iterator[ast.AST]:
    """By name, since the trace lacks the code that has nothing to do with a pipeline."""
    name, scopes = getattr(function.node, "name", ""), module.syntax.scopes
    if _is_method(function):
        yield from (node for node in scopes.attributes if node.attr == name)
    for scope in scopes.module.walk():
        for read in scope.reads:
            imported = alias_of(read.root.id, scope, scopes) or ""
            is_own = read.root.id == name and scope.owner(name) is function.closure.scope
            is_imported = imported and name in (imported.rpartition(".")[2], *read.attributes)
            if is_own or (is_imported and not api_name(imported)):
                yield read.node
