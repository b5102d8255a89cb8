"""The slots of the three kinds of boundary, and the ways that lead across each."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, parameters
from migrate_tfdata.analysis.summary import is_input_fn
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Value, join
from migrate_tfdata.flow.facts import Facts, items_of, name_of, own_nodes, quoted, returns_of, written_items
from migrate_tfdata.flow.graph import Arrival, Boundary, Crossing
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.flow.slices import Result, Slice
from migrate_tfdata.flow.steps import Steps

_KNOWN_CALLERS = "call it directly, or let it take and return datasets"


@dataclass(eq=False)
class Passage:
    """One way across a boundary, for one chain of calls."""

    near: Frame
    sender: ast.AST
    far: Frame | None
    """None where an Estimator calls the function."""
    receiver: ast.AST | None
    inside: Frame
    """The call that is entered or left."""
    results: Sequence[Result | None]
    """What the near side puts into each slot."""
    slices: dict[Crossing, Slice] = field(default_factory=dict)

    def value(self, slot: int) -> Value:
        result = self.results[slot]
        if isinstance(result, ast.expr):
            return self.near.values.get(result, ())
        return join(*(found.value for found in result or ()))


def through_parameters(selection: Selection, scope: Scope) -> tuple[Boundary, list[Passage]]:
    facts, function = selection.facts, scope.node
    assert isinstance(function, FUNCTIONS)
    slots = parameters(function.args)
    boundary = Boundary(Arrival.GIVEN, scope, {}, {function: list(slots)})
    passages = []
    for frame in facts.frames[scope]:
        given = [frame.arguments[slot.arg] for slot in slots]
        nodes = [argument.node for argument in given]
        gone = [index for index, argument in enumerate(given) if selection.is_gone(argument.value)]
        boundary.dropped.update(gone)
        is_plain = _is_called_plainly(frame)
        if not all(is_plain and nodes[index] for index in gone):
            reason = f"`{function.name}` gets graph values from a call that cannot be rewritten"
            raise facts.refusal(function, reason, _KNOWN_CALLERS)
        if is_plain and frame.caller and frame.call:
            boundary.senders[frame.call] = list(nodes)
            passages.append(Passage(frame.caller, frame.call, frame, function, frame, nodes))
    if boundary.dropped and len(passages) < len(facts.frames[scope]):
        reason = f"`{function.name}` takes graph values, and is also called by code that cannot be rewritten"
        raise facts.refusal(function, reason, _KNOWN_CALLERS)
    return boundary, passages


def _is_called_plainly(frame: Frame) -> bool:
    may_have_unseen_callers = frame.function and frame.function.escapes
    return frame.is_direct and isinstance(frame.call, ast.Call) and not may_have_unseen_callers


def through_result(selection: Selection, scope: Scope) -> tuple[Boundary, list[Passage]]:
    """A result has one slot, or one for each item if all calls unpack it and all returns write it out."""
    facts, frames = selection.facts, selection.facts.frames[scope]
    boundary = Boundary(Arrival.RETURNED, scope, {}, {})
    if not any(selection.is_gone(frame.returned) for frame in frames):
        return boundary, []
    if not all(map(_returns_in_sight, frames)):
        reason = f"`{name_of(scope)}` returns graph values to code that is not in sight"
        raise facts.refusal(scope.node, reason, "return the dataset from it")
    returned = {statement: statement.value for statement in returns_of(scope) if statement.value}
    targets = {frame.call: _unpacked_into(facts, frame.call) for frame in frames if frame.call}
    is_unpacked = _have_one_length(list(targets.values()), list(returned.values()))
    for call, unpacked in targets.items():
        boundary.receivers[call] = list(unpacked) if is_unpacked else [call]
    passages = []
    for statement, value in returned.items():
        results = items_of(value) if is_unpacked else [value]
        boundary.senders[statement] = list(results)
        boundary.dropped.update(slot for slot, node in enumerate(results) if selection.is_gone_node(node))
        passages += [Passage(frame, statement, frame.caller, frame.call, frame, results) for frame in frames]
    if any(_carries_data(selection, passage) for passage in passages):
        for call in boundary.receivers:
            if not facts.is_unconditional(call):
                reason = f"{quoted(call)} makes tensors inside an expression that may run any number of times"
                raise facts.refusal(call, reason, "give that call a statement of its own")
    return boundary, passages


def _returns_in_sight(frame: Frame) -> bool:
    if frame.caller is None:
        return is_input_fn(frame.scope.node)
    return frame.is_direct and not frame.scope.is_generator


def _unpacked_into(facts: Facts, call: ast.AST) -> list[ast.expr]:
    """The targets of `a, b = call()`. There are none for any other use of the call."""
    match facts.parent(call):
        case ast.Assign(targets=[target]):
            return written_items(target) or []
    return []


def _have_one_length(targets: list[list[ast.expr]], returned: list[ast.expr]) -> bool:
    if not (targets and all(targets) and all(isinstance(one, (ast.Tuple, ast.List)) for one in returned)):
        return False
    return len({len(items) for items in (*targets, *map(items_of, returned))}) == 1


def _carries_data(selection: Selection, passage: Passage) -> bool:
    return any(selection.leaving(passage.value(slot)) for slot in range(len(passage.results)))


def out_of_branches(steps: Steps, branching: ast.If) -> tuple[Boundary, list[Passage]]:
    """There is a slot for each lazy variable that the branches set, and that later code reads."""
    facts, scope = steps.facts, steps.facts.scope(branching)
    leaving = [node for node in own_nodes([branching]) if _leaves(steps.selection, node, branching)]
    leaving.sort(key=lambda node: facts.definitions[node][0].site.time)
    slots = {steps.wire(facts.definitions[node][0]): node for node in leaving}
    boundary = Boundary(Arrival.MERGED, scope, {}, {branching: list(slots.values())}, set(range(len(slots))))
    by_sender: dict[ast.stmt, list[ast.AST]] = {}
    for node in leaving:
        unit, _ = steps.units.of(node)
        last_of_branch = facts.block(facts.statement(unit))[-1]
        by_sender.setdefault(last_of_branch, []).append(node)
    passages = []
    for sender, nodes in by_sender.items():
        boundary.senders[sender] = [None] * len(slots)
        around = [outer for outer in facts.ancestors(sender) if facts.is_inside(outer, branching)]
        runs_once = all(isinstance(outer, (ast.If, ast.With)) for outer in around)
        for frame in facts.frames[scope]:
            own = [frame.definitions[node] for node in nodes if node in frame.definitions]
            results = [[found for found in own if steps.wire(found) is wire] for wire in slots]
            if not (runs_once and all(results)):
                reason = "the branches of this `if` do not each make the same tensors from data of their own"
                remedy = "choose a dataset in the branches, and read it after them"
                raise facts.refusal(branching, reason, remedy)
            passages.append(Passage(frame, sender, frame, branching, frame, results))
    return boundary, passages


def _leaves(selection: Selection, node: ast.AST, branching: ast.If) -> bool:
    facts = selection.facts
    if not (selection.is_lazy(facts.defined_value(node)) and facts.definitions[node][0].variable):
        return False
    return any(not facts.is_inside(read, branching) for read in facts.readers.get(node, ()))
