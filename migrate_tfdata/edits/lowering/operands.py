"""The Python values in a slice. A graph took them when it was built, so a slice must see the same."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from migrate_tfdata.analysis.hazards.unseen_changes import is_rebound_out_of_sight
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import ANY_ATTRIBUTE, Frame, Loop, Site, Variable
from migrate_tfdata.analysis.values import (
    Container,
    Dataset,
    External,
    Function,
    Instance,
    Method,
    Opaque,
    Partial,
    Transformation,
    Value,
    atoms,
    join,
    leaves,
    only,
)
from migrate_tfdata.edits.lowering.context import Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.reach import spell_object, spell_variable
from migrate_tfdata.edits.spans import Edit, enclosed


@dataclass
class Move:
    """Code that was evaluated at `origin` is now evaluated at `target`."""

    lowering: Lowering
    origin: Site
    target: Site
    local_names: dict[Variable, str]
    """The variables of the loops that move along with the code."""
    is_deferred: bool = False
    """It goes into a function, so even the target's own statement is evaluated later than it was."""

    @property
    def is_in_place(self) -> bool:
        frame = self.origin.frame
        here = self.lowering.statement(frame, self.origin.node)
        is_same = frame is self.target.frame and here is self.lowering.statement(frame, self.target.node)
        return is_same and not self.is_deferred

    @property
    def finished_loops(self) -> set[Loop]:
        """The loops that built the code, and that have gone on to other values by the time it is run."""
        loops = set(self.origin.loops) - set(self.target.loops)
        return {loop for loop in loops if isinstance(loop[1], (ast.For, ast.While))}

    def happens_between(self, time: int, loops: tuple[object, ...] | None = None) -> bool:
        if time <= self.origin.time:
            return False
        comes_round = any(
            loop not in self.origin.loops and (loops is None or loop in loops) for loop in self.target.loops
        )
        return time < self.target.time or comes_round


def move_operand(move: Move, node: ast.AST) -> list[Edit]:
    """The edits that make an expression with no graph in it give its old value in its new place."""
    if move.is_in_place:
        return []
    edits = _respelled(move, node)
    if edits is not None:
        return edits
    frame = move.origin.frame
    is_in_pieces = (
        isinstance(node, (ast.keyword, ast.Starred, ast.Slice, ast.comprehension, ast.arguments))
        or (isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts))
        or any(_is_traced(frame, inner) for inner in ast.walk(node))
        or (node in frame.ops and not frame.callees.get(node))
        or (_traced_lambda_round(frame, node) and not isinstance(node, ast.Name))
    )
    if not sees_the_same(move, frame, node) and (is_in_pieces or not isinstance(node, ast.Call)):
        raise refuse(frame, node, f"{quoted(node)} reads something that changes before the graph is run")
    is_method = bool(atoms(frame.values.get(node, ()), Method))
    if is_method or (is_in_pieces and node not in frame.effects and not isinstance(node, ast.Attribute)):
        return [edit for child in ast.iter_child_nodes(node) for edit in move_operand(move, child)]
    return [move.lowering.draft(frame).text.edit(node, _snapshot(move, node))]


def _is_traced(frame: Frame, node: ast.AST) -> bool:
    """Whether this is a lambda that a dataset calls once, as it is built. Keeping it would keep no value."""
    if not isinstance(node, ast.Lambda):
        return False
    call = next(outer for outer in frame.module.syntax.ancestors(node) if not isinstance(outer, ast.keyword))
    made = [atom for atom in frame.values.get(call, ()) if isinstance(atom, (Dataset, Transformation))]
    return isinstance(call, ast.Call) and any(stage.op != "from_generator" for stage in made)


def _traced_lambda_round(frame: Frame, node: ast.AST) -> ast.AST | None:
    around = [outer for outer in frame.module.syntax.ancestors(node) if isinstance(outer, ast.Lambda)]
    return around[-1] if around and all(_is_traced(frame, outer) for outer in around) else None


def _respelled(move: Move, node: ast.AST) -> list[Edit] | None:
    """None if the value may have changed, or cannot be reached."""
    frame = move.origin.frame
    if (
        node in frame.effects
        or _is_changed_in_place(move, frame, node)
        or not sees_the_same(move, frame, node)
    ):
        return None
    found = frame.reaching.get(node, ())
    is_moved = bool(found) and all(one.variable in move.local_names for one in found)
    is_inline = bool(found) and _has_inline_names(frame, node)
    is_parameter = all(isinstance(one.site.node, ast.arg) for one in found)
    if not (is_moved or is_inline or is_parameter) and any(
        move.finished_loops.intersection(one.site.loops) for one in found
    ):
        return None
    if isinstance(node, ast.Name):
        spelled = _name(move, node)
        return (
            None
            if spelled is None
            else [move.lowering.draft(frame).text.edit(node, spelled)] * (spelled != node.id)
        )
    if isinstance(node, ast.Attribute):
        owner = frame.values.get(node.value, ())
        if any(one.variable and one.variable.scope and _is_rebound(move, one.variable) for one in found):
            return None
        by_name = move.lowering.trace.attribute_stores
        stores = [*by_name.get(node.attr, ()), *by_name.get(ANY_ATTRIBUTE, ())]
        if any(set(owner) & set(changed) and move.happens_between(time) for changed, time in stores):
            return None
    edits: list[Edit] = []
    for child in ast.iter_child_nodes(node):
        if (inner := _respelled(move, child)) is None:
            return None
        edits += inner
    return edits


def _is_changed_in_place(move: Move, frame: Frame, node: ast.AST) -> bool:
    if not isinstance(node, (ast.Name, ast.Attribute)):
        return False
    objects = (atom for atom in frame.values.get(node, ()) if isinstance(atom, (Opaque, Container)))
    return any(atom.changed_at > move.origin.time or atom in move.lowering.lent_objects for atom in objects)


def sees_the_same(move: Move, frame: Frame, node: ast.AST) -> bool:
    """Whether the project's functions that a node calls still find the same things outside themselves."""
    for inner, read in _reads_elsewhere(frame, node, set()):
        variables = [found.variable for found in inner.reaching.get(read, ()) if found.variable]
        if not move.lowering.is_graph(inner.values.get(read, ())) and (
            _is_changed_in_place(move, inner, read)
            or any(_is_rebound(move, variable) for variable in variables)
        ):
            return False
    return True


def _reads_elsewhere(frame: Frame, node: ast.AST, seen: set[Function]) -> Iterator[tuple[Frame, ast.AST]]:
    """What a node reads through the functions that it calls, and through the lambdas that it names."""
    below = (inner for callee in frame.callees.get(node, ()) for inner in callee.below())
    reads = [(inner, read) for inner in below for read in inner.captured]
    is_named = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
    for function in _lambdas_in(frame.values.get(node, ()) if is_named else ()):
        if function not in seen:
            seen.add(function)
            own = {name for scope in function.scope.walk() for name in scope.bindings}
            parts = (part for part in ast.walk(function.node) if getattr(part, "id", "") not in own)
            reads += [(function.closure, part) for part in parts]
    for inner, read in reads:
        yield inner, read
        yield from _reads_elsewhere(inner, read, seen)


def _lambdas_in(value: Value) -> list[Function]:
    bound = (join(one.callee, *one.arguments.values()) for one in atoms(leaves(value), Partial))
    functions = atoms(leaves(join(value, *bound)), Function)
    return [function for function in functions if isinstance(function.node, ast.Lambda)]


def _is_rebound(move: Move, variable: Variable) -> bool:
    definitions = move.lowering.definitions[variable]
    kept = (found for found in definitions if not move.lowering.is_graph(found.value))
    return is_rebound_out_of_sight(variable, definitions) or any(
        move.happens_between(found.site.time, found.site.loops) for found in kept
    )


def _name(move: Move, node: ast.Name) -> str | None:
    lowering, frame, target = move.lowering, move.origin.frame, move.target.frame
    definitions = frame.reaching.get(node, ()) or tuple(filter(None, [frame.definitions.get(node)]))
    variable = next((found.variable for found in definitions if found.variable), None)
    value = frame.values.get(node, ())
    if variable in move.local_names:
        return move.local_names[variable]
    if variable and variable.scope and variable.scope.block is not variable.scope:
        return node.id if contains(lowering.statement(frame, node), variable.scope.node) else None
    if variable is None:
        is_same = frame.module is target.module or str(
            getattr(only(value, External), "dotted", "")
        ).startswith("builtins.")
        return node.id if is_same and target.scope.owner(node.id) is None else None
    if _is_rebound(move, variable):
        return None
    home = variable.owner
    assert isinstance(home, Frame)
    if home in target.closures() and target.scope.owner(node.id) is variable.scope:
        return node.id
    if instance := only(value, Instance):
        return spell_object(target, instance, move.target.node)
    if (outside := only(value, External)) and frame.module is not target.module:
        there = lowering.draft(target)
        if there.outside_name(node.id) == outside.dotted:
            return node.id
        is_tf = node.id == lowering.draft(frame).tf
        return node.id if (there.tf if is_tf else there.library(outside.dotted, node.id)) == node.id else None
    argument = home.arguments.get(node.id)
    if (
        argument
        and argument.node
        and home.is_direct
        and home.caller
        and len(lowering.definitions[variable]) == 1
        and not isinstance(home.receiver, Instance)
    ):
        outer = replace(
            move, origin=move.origin._replace(frame=home.caller, node=argument.node), local_names={}
        )
        edits = (
            []
            if outer.is_in_place and argument.node not in home.caller.effects
            else _respelled(outer, argument.node)
        )
        return None if edits is None else enclosed(lowering.code(home.caller, argument.node, edits))
    return (
        None
        if home in target.closures()
        else spell_variable(lowering, target, home, node.id, move.target.node)
    )


def _has_inline_names(frame: Frame, node: ast.AST) -> bool:
    variables = (found.variable for part in ast.walk(node) for found in frame.reaching.get(part, ()))
    return any(one and one.scope and one.scope.block is not one.scope for one in variables)


def _snapshot(move: Move, node: ast.AST) -> str:
    """Keep the value in a variable of its own, where the graph took it."""
    lowering, frame, target = move.lowering, move.origin.frame, move.target.frame
    draft = lowering.draft(frame)
    statement = lowering.statement(frame, node)
    is_free = isinstance(node, (ast.Name, ast.Attribute)) and not _has_inline_names(frame, node)
    place = (is_free and _traced_lambda_round(frame, node)) or node
    if (
        move.local_names
        or move.finished_loops
        or not lowering.is_unconditional(frame, place)
        or not isinstance(node, ast.expr)
    ):
        raise refuse(frame, node, f"{quoted(node)} may have another value by the time that the graph is run")
    code = lowering.code(frame, node)
    if any(_is_changed_in_place(move, frame, part) for part in ast.walk(node)):
        code = f"{draft.library('copy', 'copy')}.deepcopy({code})"
    word = getattr(node, "id", "") or getattr(node, "attr", "")
    result = statement.targets[0] if isinstance(statement, ast.Assign) else None
    stem = getattr(result, "id", "") or getattr(result, "attr", "") or "fixed"
    candidates = [f"initial_{word.lstrip('_')}" if word else f"{stem}_operand"]
    if frame in target.closures() or not frame.function:
        name = stored = lowering.name(frame.scope, draft, node, candidates)
        spelled = spell_variable(lowering, target, frame, name, move.target.node)
    elif isinstance(frame.receiver, Instance):
        name = lowering.attribute_name(frame, node, [word, *candidates] if word else candidates)
        stored = f"{spell_object(frame, frame.receiver, node)}.{name}"
        owner = spell_object(target, frame.receiver, move.target.node)
        spelled = owner and f"{owner}.{name}"
    else:
        spelled = None
    if not spelled:
        raise refuse(frame, node, f"{quoted(node)} is out of reach where the graph is run")
    lowering.insert_harmless(frame, node, f"{stored} = {code}")
    lowering.edits[frame].hoisted.update(ast.walk(node))
    return spelled
