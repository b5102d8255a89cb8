"""Follow the elements of a `map` to the stages that batch them, through stages that never look at them."""

import ast
from dataclasses import dataclass
from functools import cached_property

from migrate_tfdata.analysis.scopes import end_position, position
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import NONE, Dataset, Opaque, atoms, only
from migrate_tfdata.symbols.curated import names

# What these yield depends only on how many elements there are, whatever their seed.
_BLIND = names("prefetch repeat shard shuffle shuffle_and_repeat skip take")
_BLIND_HELPERS = names("fresh_shuffle shuffle_and_repeat shuffle_then_repeat", "compat_shims.data.")
_BATCHES = names("batch padded_batch")


@dataclass
class Route:
    """All of it is written in one function."""

    maps: list[Dataset]
    between: list[Dataset]
    batches: list[Dataset]

    @property
    def frame(self) -> Frame:
        return self.maps[0].site.frame


def call_of(stage: Dataset) -> ast.Call:
    assert isinstance(stage.site.node, ast.Call)
    return stage.site.node


def receiver_of(call: ast.Call) -> ast.expr:
    assert isinstance(call.func, ast.Attribute)
    return call.func.value


def is_blind(stage: Dataset) -> bool:
    given = getattr(stage.site.node, "args", [])
    applied = only(stage.site.frame.values.get(given[0], ()), Opaque) if given else None
    return stage.op in _BLIND or (
        stage.op == "unknown" and bool(applied and applied.origin in _BLIND_HELPERS)
    )


def feeders(stage: Dataset) -> list[Dataset]:
    """The blind stages directly before this one, and the stages that they take their elements from."""
    found = list(stage.inputs)
    for one in found:
        found += [earlier for earlier in one.inputs if earlier not in found and is_blind(one)]
    return found


class Routes:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @cached_property
    def _mentions(self) -> dict[Dataset, list[tuple[Frame, ast.AST]]]:
        found: dict[Dataset, list[tuple[Frame, ast.AST]]] = {}
        for frame in self._trace.frames:
            for node, value in frame.values.items():
                for stage in atoms(value, Dataset):
                    found.setdefault(stage, []).append((frame, node))
        return found

    def starting_at(self, first: Dataset) -> Route | None:
        """None unless every element gets to a batch, and every batch has only such elements."""
        route = Route([first], [], [first] if first.op == "map_and_batch" else [])
        if not isinstance(getattr(first.site.node, "func", None), ast.Attribute):
            return None
        while not route.batches:
            stages = self._reached_from(route.maps[-1])
            ends = [stage for stage in stages if not is_blind(stage)]
            route.between += [stage for stage in stages if stage not in ends]
            if ends and all(stage.op in _BATCHES for stage in ends):
                route.batches = ends
            elif len(ends) == 1 and ends[0].op == "map" and ends[0] not in route.maps:
                route.maps += ends
            else:
                return None
        return route if _keeps_its_meaning(route) and not self._would_be_fused(route) else None

    def _reached_from(self, start: Dataset) -> list[Dataset]:
        frame, carriers, reached = start.site.frame, [start], list[Dataset]()
        parents, made = frame.module.syntax.parents, dict(frame.made(Dataset))
        for stage in carriers:
            for home, node in self._mentions.get(stage, ()):
                parent = parents.get(node)
                if home is not frame or not isinstance(node, (ast.Name, ast.Call)):
                    return []
                if isinstance(parent, ast.Assign) and isinstance(node, ast.Call):
                    if not _is_private(frame, parent):
                        return []
                    continue
                call = parents.get(parent) if isinstance(parent, ast.Attribute) else None
                user = made.get(call) if isinstance(call, ast.Call) and call.func is parent else None
                if user is None:
                    return []
                if user not in reached:
                    reached.append(user)
                    if is_blind(user):
                        carriers.append(user)
        given = (atom for stage in reached for atom in frame.values[receiver_of(call_of(stage))])
        return reached if all(atom in carriers for atom in given) else []

    def _would_be_fused(self, route: Route) -> bool:
        """tf.data fuses a `shuffle` with a `repeat` that comes directly after it, which changes its order."""
        stages = [*feeders(route.maps[0]), *route.between]
        shuffles = [stage for stage in stages if stage.op == "shuffle"]
        seeded = [
            stage
            for stage in shuffles
            if self._trace.seeds or ("seed" in stage.arguments and stage.arguments["seed"].value != NONE)
        ]
        repeats = [stage for stage in route.between if stage.op == "repeat"]
        return any(
            shuffle in moved.upstream() and moved in repeat.upstream()
            for shuffle in seeded
            for moved in route.maps
            for repeat in repeats
        )


def _is_private(frame: Frame, assignment: ast.Assign) -> bool:
    """Whether only its own function can read the variable, so that the trace has all its uses."""
    target = assignment.targets[0]
    if len(assignment.targets) > 1 or not isinstance(target, ast.Name):
        return False
    if frame.scope.owner(target.id) is not frame.scope or isinstance(frame.scope.node, ast.ClassDef):
        return False
    inner = (scope for child in frame.scope.children for scope in child.walk())
    is_shared = any(
        read.root.id == target.id and scope.owner(target.id) is frame.scope
        for scope in inner
        for read in scope.reads
    )
    # Once it is bound again, a reader that was not followed can only see the later value.
    is_replaced = any(
        position(statement) > position(assignment) and statement.targets[0] in frame.scope.bindings[target.id]
        for statement in getattr(frame.module.syntax.parents[assignment], "body", ())
        if isinstance(statement, ast.Assign)
    )
    return is_replaced or not is_shared


def _keeps_its_meaning(route: Route) -> bool:
    """A function is traced where it is mapped, so what it reads must not change on the way to the batch."""
    frame, calls = route.frame, [call_of(stage) for stage in route.maps]
    start, end = end_position(calls[0]), max(end_position(stage.site.node) for stage in route.batches)
    if any(end_position(stage.site.node) < start for stage in (*route.between, *route.batches)):
        return False
    if any(stage.site.loops != route.maps[0].site.loops for stage in (*route.maps, *route.batches)):
        return False
    reads = [node for call in calls for _, node in frame.captured_by_callees(call)]
    reads += [node for call in calls for given in (*call.args, *call.keywords) for node in ast.walk(given)]
    read = {node.id for node in reads if isinstance(node, ast.Name)}

    def is_on_the_way(node: ast.AST) -> bool:
        return start < position(node) < end

    for node, definition in frame.definitions.items():
        is_own = any(node in ast.walk(call) for call in calls) if is_on_the_way(node) else True
        if not is_own and (definition.variable is None or definition.variable.name in read):
            return False
    stores = (node for node in frame.effects if node in frame.callees or not isinstance(node, ast.Call))
    return not any(map(is_on_the_way, stores))
