"""Remove the statements that only built a graph, and refuse any other use of a graph value."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, contains, end_position
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    BoundMethod,
    Class,
    Function,
    Instance,
    Method,
    Plumbing,
    Session,
    Static,
    Tensor,
    atoms,
    leaves,
    only,
)
from migrate_tfdata.edits.lowering.context import Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.cursors import Cursors
from migrate_tfdata.edits.lowering.specs import lower_static_read
from migrate_tfdata.edits.spans import Span


class Eraser:
    def __init__(self, lowering: Lowering, cursors: Cursors) -> None:
        self.lowering, self.cursors = lowering, cursors
        self._done: set[Frame] = set()
        self._vanishing: dict[Function, bool] = {}

    def erase(self, frame: Frame) -> None:
        if frame not in self._done:
            self._done.add(frame)
            self._block(frame, frame.body)

    def _block(self, frame: Frame, body: list[ast.stmt]) -> bool:
        """Says whether nothing is left of the statements."""
        edits = self.lowering.edits[frame]
        for statement in body:
            self._statement(frame, statement)
        inserted = (edits.before, edits.after, edits.harmless)
        return all(node in edits.removed and not any(node in lines for lines in inserted) for node in body)

    def _statement(self, frame: Frame, node: ast.stmt) -> None:
        edits = self.lowering.edits[frame]
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            function = only(frame.definitions[node].value, Function)
            if function and self.lowering.is_graph_atom(function):
                edits.removed.add(node)
        elif isinstance(node, ast.ImportFrom):
            self._import(frame, node)
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            self._compound(frame, node)
        elif node not in edits.settled and (node in edits.removed or self._only_builds(frame, node)):
            if _uses_static_value(frame, node):
                reason = (
                    f"{quoted(node)} uses the shape or the type of a tensor that exists only in the graph"
                )
                raise refuse(frame, node, reason, "take that from the value that the run returns")
            edits.removed.add(node)
            self._keep_effects(frame, node)
        else:
            self._settle(frame, node, [node])

    def _only_builds(self, frame: Frame, node: ast.stmt) -> bool:
        lowering = self.lowering
        if isinstance(node, ast.Expr):
            changed = frame.definitions.get(node.value)
            callees = lowering.active_callees(frame, node.value)
            is_gone = bool(callees) and all(
                callee.function and self.vanishes(callee.function) for callee in callees
            )
            only_applies_ops = (
                not callees
                and lowering.holds_graph(frame, node.value)
                and frame.effects.isdisjoint(ast.walk(node))
                and bool(frame.callees.get(node.value))
            )
            return (
                is_gone
                or only_applies_ops
                or lowering.is_graph_node(frame, node.value)
                or bool(changed and lowering.is_graph(changed.value))
            )
        if not isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Delete)):
            return False
        if (frame, node) in lowering.copied:
            return self._is_only_read_by_graph(frame, node)
        targets = node.targets if isinstance(node, (ast.Assign, ast.Delete)) else [node.target]
        found = [frame.definitions.get(part) for target in targets for part in _bound_parts(target)]
        return all(
            one and (lowering.is_graph(one.value) or lowering.is_graph_variable(one.variable))
            for one in found
        )

    def _is_only_read_by_graph(self, frame: Frame, node: ast.stmt) -> bool:
        own = {frame.definitions[part] for part in ast.walk(node) if part in frame.definitions}
        readers = {
            (other, self.lowering.statement(other, read))
            for other in self.lowering.trace.frames
            for read, found in other.reaching.items()
            if own.intersection(found)
        }
        return all(
            other is frame and one is not node and self._only_builds(frame, one) for other, one in readers
        )

    def _keep_effects(self, frame: Frame, erased: ast.AST) -> None:
        """Calls inside erased code that did more than build a graph get statements of their own."""
        lowering, edits = self.lowering, self.lowering.edits[frame]
        for call in sorted(
            (node for node in ast.walk(erased) if isinstance(node, ast.Call)), key=end_position, reverse=True
        ):
            callees = lowering.active_callees(frame, call)
            if call in edits.hoisted or (frame, call) in lowering.runs:
                continue
            if callees and all(callee.function and self.vanishes(callee.function) for callee in callees):
                continue
            is_plain_effect = call in frame.effects and not lowering.holds_graph(frame, call)
            if callees or is_plain_effect:
                if not lowering.is_unconditional(frame, call):
                    raise refuse(frame, call, f"{quoted(call)} has effects, and stands inside graph code")
                lowering.insert(frame, call, [lowering.code(frame, call)])
                edits.hoisted.update(ast.walk(call))
            elif call in frame.effects and frame.callees.get(call):
                raise refuse(frame, call, f"{quoted(call)} does more than build ops")

    def _settle(self, frame: Frame, statement: ast.stmt, parts: list[ast.AST]) -> None:
        """The statement stays, so no graph value may be left in it."""
        lowering, edits = self.lowering, self.lowering.edits[frame]
        for node in (inner for part in parts for inner in ast.walk(part)):
            if node in edits.settled and not isinstance(node, ast.stmt):
                self._keep_own_calls(frame, node)
            elif any(
                outer in edits.settled and not isinstance(outer, ast.stmt)
                for outer in frame.module.syntax.ancestors(node)
            ):
                continue
            elif node in frame.static_reads:
                lower_static_read(lowering, self.cursors, frame, node)
            elif isinstance(node, ast.Call) and _asks_to_stop(frame, node):
                self._never_stop(frame, node)
        if statement not in edits.settled:
            for node in (found for part in parts for found in lowering.graph_nodes(frame, part)):
                raise refuse(
                    frame,
                    node,
                    f"{quoted(node)} is a graph value, and is used here in a way that has no eager form",
                )

    def _keep_own_calls(self, frame: Frame, node: ast.AST) -> None:
        """A run or an argument is written anew, without the calls that only gave it graph values."""
        for inner in ast.walk(node):
            if not self.lowering.active_callees(frame, inner) or not self.lowering.is_graph_node(
                frame, inner
            ):
                self.lowering.edits[frame].hoisted.add(inner)
        self._keep_effects(frame, node)

    def _never_stop(self, frame: Frame, call: ast.Call) -> None:
        """With no hooks and no threads, nothing asks a session or a coordinator to stop."""
        lowering, parents = self.lowering, frame.module.syntax.parents
        text, parent = lowering.draft(frame).text, parents[call]
        if not (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)):
            lowering.replace(frame, call, "False")
        elif isinstance(both := parents[parent], ast.BoolOp) and isinstance(both.op, ast.And):
            others = [
                text.with_parentheses(value, text.span(both).start - 1)
                for value in both.values
                if value is not parent
            ]
            lowering.replace(frame, both, *[part for other in others for part in (" and ", other)][1:])
            lowering.edits[frame].settled -= {both}
            lowering.edits[frame].settled.add(parent)
        else:
            lowering.replace(frame, parent, "True")

    def _compound(self, frame: Frame, node: ast.stmt) -> None:
        lowering, edits = self.lowering, self.lowering.edits[frame]
        blocks = list(blocks_of(node))
        header = [
            child
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, (ast.stmt, ast.ExceptHandler, ast.match_case))
        ]
        is_empty = all([self._block(frame, block) for block in blocks])  # noqa: C419  (each block must be visited)
        if isinstance(node, ast.With):
            header = self._with(frame, node)
        if (
            isinstance(node, ast.If)
            and isinstance(node.test, ast.Call)
            and _asks_to_stop(frame, node.test)
            and not node.orelse
        ):
            is_empty = True
        has_effects = any(
            inner in frame.effects - edits.hoisted for part in header for inner in ast.walk(part)
        )
        if (
            is_empty
            and not has_effects
            and not isinstance(node, ast.While)
            and not _binds_something_used(lowering, frame, node)
        ):
            edits.removed.add(node)
        elif (
            is_empty
            and isinstance(node, ast.While)
            and any(lowering.holds_graph(frame, part) for part in header)
        ):
            raise refuse(frame, node, "this loop depends on a graph value")
        else:
            self._settle(frame, node, header)

    def _with(self, frame: Frame, node: ast.With) -> list[ast.AST]:
        """Drop the sessions and graphs among the items, and return the other items."""
        edits, text = self.lowering.edits[frame], self.lowering.draft(frame).text
        values = {item: frame.values[item.context_expr] for item in node.items}
        dropped = [
            item for item in node.items if all(isinstance(atom, (Session, Plumbing)) for atom in values[item])
        ]
        for item in dropped:
            self._keep_effects(frame, item.context_expr)
            if any("Monitored" in session.kind for session in atoms(values[item], Session)):
                edits.ends_quietly.add(node)
        if len(dropped) == len(node.items):
            edits.unwrapped.add(node)
        else:
            spans = {
                item: Span(
                    text.span(item.context_expr).start, text.span(item.optional_vars or item.context_expr).end
                )
                for item in node.items
            }
            edits.spans += text.removing(list(spans.values()), [spans[item] for item in dropped])
        return [item for item in node.items if item not in dropped]

    def _import(self, frame: Frame, node: ast.ImportFrom) -> None:
        lowering, text = self.lowering, self.lowering.draft(frame).text
        added = list(lowering.added_imports.get(node, ()))

        def is_gone(alias: ast.alias) -> bool:
            value = frame.definitions[alias].value if alias in frame.definitions else ()
            return lowering.is_graph(value) or any(
                self.vanishes(function) for function in atoms(value, Function)
            )

        kept = [text[alias] for alias in node.names if not is_gone(alias)] + added
        if not kept:
            lowering.edits[frame].removed.add(node)
        elif added or len(kept) < len(node.names):
            names = Span(text.span(node.names[0]).start, text.span(node.names[-1]).end)
            lowering.edits[frame].spans.append(text.edit(names, ", ".join(kept)))

    def vanishes(self, function: Function) -> bool:
        """Whether a function did nothing but graph work, so that it can go, along with its calls."""
        if function not in self._vanishing:
            self._vanishing[function] = False
            self._vanishing[function] = self._is_left_empty(function) and self._all_uses_are_known(function)
            if self._vanishing[function] and isinstance(function.node, ast.stmt):
                self.lowering.draft(function.closure).restructuring.removed.add(function.node)
        return self._vanishing[function]

    def _is_left_empty(self, function: Function) -> bool:
        node = function.node
        if (
            isinstance(node, ast.Lambda)
            or not function.frames
            or function.frames[0] not in self.lowering.active
        ):
            return False
        body = node.body[ast.get_docstring(node) is not None :]
        for frame in function.frames:
            self.erase(frame)
        edits = [self.lowering.edits[frame] for frame in function.frames]
        return bool(body) and all(
            set(body) <= one.removed and not (one.before or one.after or one.harmless) for one in edits
        )

    def _all_uses_are_known(self, function: Function) -> bool:
        lowering, name = self.lowering, getattr(function.node, "name", "")
        for frame in function.frames:
            if (
                not (frame.is_direct and frame.caller and frame.call)
                or function.escapes
                or name.startswith("__")
            ):
                return False
            is_statement = isinstance(frame.caller.module.syntax.parents[frame.call], ast.Expr)
            if not is_statement and not lowering.is_graph_node(frame.caller, frame.call):
                return False
        cls = function.closure.receiver if isinstance(function.closure.scope.node, ast.ClassDef) else None
        if not isinstance(cls, Class) or lowering.is_graph(function.frames[0].returned):
            return True
        for frame in lowering.trace.frames:
            escaped = atoms(
                leaves(tuple(atom for value in frame.escapes.values() for atom in value)), Instance
            )
            named = (
                value
                for node, value in frame.values.items()
                if isinstance(node, ast.Attribute) and node.attr == name
            )
            others = [
                atom
                for value in named
                for atom in value
                if not (isinstance(atom, BoundMethod) and atom.function is function)
            ]
            if any(cls in instance.cls.lineage() for instance in escaped) or not all(
                map(lowering.is_graph_atom, others)
            ):
                return False
        return not atoms(cls.bases, Class)


def _uses_static_value(frame: Frame, node: ast.stmt) -> bool:
    """A tensor's shape is a plain Python value. Only ops may take it along to the runs."""
    value = frame.values.get(node.value, ()) if isinstance(node, (ast.Expr, ast.AugAssign)) else ()
    is_static = any(atom.sources for atom in atoms(value, Static))
    target = frame.definitions.get(node.target) if isinstance(node, ast.AugAssign) else None
    is_counted = target is not None and not atoms(target.value, Tensor) and bool(target.site.loops)
    return is_static and (isinstance(node, ast.Expr) or is_counted)


def _bound_parts(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, (ast.Tuple, ast.List)):
        for part in target.elts:
            yield from _bound_parts(part)
    else:
        yield target.value if isinstance(target, ast.Starred) else target


def _asks_to_stop(frame: Frame, call: ast.Call) -> bool:
    return any(
        method.name == "should_stop" and isinstance(method.receiver, (Session, Plumbing))
        for method in atoms(frame.values.get(call.func, ()), Method)
    )


def _binds_something_used(lowering: Lowering, frame: Frame, node: ast.stmt) -> bool:
    """Whether code after an emptied `for` or `with` reads a plain variable that its header binds."""
    inside = {
        found
        for part, found in frame.definitions.items()
        if contains(node, part) and not lowering.is_graph(found.value)
    }
    return any(
        inside.intersection(found)
        for read, found in frame.reaching.items()
        if not contains(node, read) and not lowering.is_graph_node(frame, read)
    )
