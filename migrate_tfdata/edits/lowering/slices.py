"""The backward slice of an expression: the graph-building statements that it depends on, as eager code."""

import ast
from collections.abc import Callable

from migrate_tfdata.analysis.scopes import FUNCTIONS, contains
from migrate_tfdata.analysis.trace import Definition, Frame, Site, Variable
from migrate_tfdata.analysis.values import (
    Container,
    DataIterator,
    Function,
    Handle,
    Initializer,
    Placeholder,
    Plumbing,
    Session,
    Tensor,
    Value,
    atoms,
    only,
    sources_of,
)
from migrate_tfdata.edits.lowering.context import Lowering, iterators_in, pulled_tensors, quoted, refuse
from migrate_tfdata.edits.lowering.nesting import Nesting, Step
from migrate_tfdata.edits.lowering.operands import Move, move_operand, sees_the_same
from migrate_tfdata.edits.lowering.ports import Port, Ports, Via, returns_of
from migrate_tfdata.edits.lowering.slice_names import SliceNames
from migrate_tfdata.edits.spans import Edit, enclosed

_FOREVER = 1 << 62
ElementCode = Callable[[DataIterator, Port | None], str]
"""Writes the next element of an iterator, as the given port has mapped it."""


class Slice:
    def __init__(
        self,
        lowering: Lowering,
        ports: Ports,
        target: Site,
        element: ElementCode,
        cursor: Callable[[DataIterator], str] | None = None,
        is_deferred: bool = False,
    ) -> None:
        self.lowering, self.ports, self.site = lowering, ports, target
        self._element, self._cursor, self._is_deferred = element, cursor, is_deferred
        is_lazy = target.is_deferred or any(frame.scope.is_generator for frame in target.frame.callers())
        self._target = target._replace(time=_FOREVER) if is_deferred or is_lazy else target
        self.steps: dict[tuple[Frame, ast.AST], Step] = {}
        self.names, self._nesting = SliceNames(lowering, target), Nesting(lowering, target)
        self.pulls = 0
        self._loop_names: dict[Variable, str] = {}

    def expression(self, frame: Frame, node: ast.expr, origin: Site | None = None) -> str:
        origin = origin or self.site._replace(node=node)
        return self.lowering.code(frame, node, self._edits(origin._replace(frame=frame, node=node), node))

    def _edits(self, origin: Site, node: ast.AST) -> list[Edit]:
        lowering, frame = self.lowering, origin.frame
        text = lowering.draft(frame).text
        definition = frame.definitions.get(node)
        if isinstance(getattr(node, "ctx", None), ast.Store) and definition and definition.variable:
            self._need(frame, node, origin)
            is_inline = (
                definition.variable.scope and definition.variable.scope.block is not definition.variable.scope
            )
            return [] if is_inline else [text.edit(node, self.names.variable(definition.variable))]
        is_store = isinstance(node, (ast.Tuple, ast.List, ast.Starred)) and isinstance(node.ctx, ast.Store)
        if not is_store and not isinstance(node, ast.stmt) and not lowering.holds_graph(frame, node):
            self._bring_loop_values(origin, node)
            return move_operand(self._move(origin), node)
        if (code := self._replacement(origin, node)) is not None:
            return [text.edit(node, code)]
        if node in frame.effects and frame.callees.get(node) and isinstance(node, ast.Call):
            raise refuse(
                frame, node, f"{quoted(node)} does more than build ops, so it cannot run at each step"
            )
        if not sees_the_same(self._move(origin), frame, node):
            raise refuse(frame, node, f"{quoted(node)} reads something that changes before the graph is run")
        before = self.pulls
        edits = [edit for child in ast.iter_child_nodes(node) for edit in self._edits(origin, child)]
        if (
            self.pulls > before
            and isinstance(node, (ast.ListComp, ast.DictComp, ast.GeneratorExp))
            and not self._move(origin).is_in_place
        ):
            raise refuse(frame, node, "`get_next` is called in a comprehension")
        return edits

    def _bring_loop_values(self, origin: Site, operand: ast.AST) -> None:
        """A loop that is repeated here must also repeat the plain assignments of each turn."""
        frame = origin.frame
        loop = self._nesting.copied_loop(frame, self.lowering.statement(frame, operand))
        for name in (node for node in (ast.walk(operand) if loop else ()) if isinstance(node, ast.Name)):
            definitions = frame.reaching.get(name, ())
            statements = [self._statement_of(found) for found in definitions]
            is_fresh = all(
                found.variable and found.site.frame is frame and found.site.time < origin.time
                for found in definitions
            )
            if is_fresh and all(
                loop
                and contains(loop, one)
                and isinstance(one, ast.Assign)
                and frame.effects.isdisjoint(ast.walk(one))
                for one in statements
            ):
                for found, statement in zip(definitions, statements, strict=True):
                    assert found.variable
                    self._loop_names[found.variable] = self.names.variable(found.variable)
                    self.lowering.copied.add((frame, statement))
                    self._add(found, statement)
                    self._nesting.copy_round(frame, statement, always=True)

    def _move(self, origin: Site) -> Move:
        ancestors = origin.frame.module.syntax.ancestors(origin.node)
        in_loop = any(
            isinstance(node, ast.For) and not self._nesting.encloses_target(origin.frame, node)
            for node in (origin.node, *ancestors)
        )
        return Move(
            self.lowering, origin, self._target, self._loop_names if in_loop else {}, self._is_deferred
        )

    def _replacement(self, origin: Site, node: ast.AST) -> str | None:
        """The new text of a node that is not simply made of its children."""
        frame = origin.frame
        value = frame.values.get(node, ())
        tensor = only(value, Tensor)
        if tensor and isinstance(tensor.origin, Placeholder) and not self._passes_through_helper(frame, node):
            return self.names.placeholder(tensor.origin)
        if (
            isinstance(node, ast.Call)
            and isinstance(node.func, ast.Attribute)
            and node.func.attr == "get_next"
        ) and (iterators := atoms(frame.values.get(node.func.value, ()), DataIterator)):
            return self._pull(self._one_iterator(origin, node.func.value, iterators), None)
        if iterators := atoms(value, DataIterator):
            return self._iterator_code(origin, node, self._one_iterator(origin, node, iterators))
        if value and all(isinstance(atom, (Handle, Initializer, Plumbing, Session)) for atom in value):
            return "None"
        if callees := self.lowering.active_callees(frame, node):
            return self._returned(origin, node, callees)
        if node in frame.reaching and self.lowering.is_graph_node(frame, node):
            return self._variable(origin, node)
        return None

    def _passes_through_helper(self, frame: Frame, node: ast.AST) -> bool:
        return node in frame.effects and not self.lowering.active_callees(frame, node)

    def _iterator_code(self, origin: Site, node: ast.AST, iterator: DataIterator) -> str:
        is_member = isinstance(origin.frame.module.syntax.parents[node], (ast.Tuple, ast.List, ast.Dict))
        if self._cursor is None or is_member:
            return "None"
        self.pulls += 1
        return self._cursor(iterator)

    def _one_iterator(self, origin: Site, node: ast.AST, iterators: list[DataIterator]) -> DataIterator:
        if len(iterators) > 1:
            raise refuse(
                origin.frame, node, f"{quoted(node)} is one of several iterators, chosen at run time"
            )
        for found in origin.frame.reaching.get(node, ()):
            if found.site.time > origin.time:
                raise refuse(
                    origin.frame, node, f"{quoted(node)} is an iterator from an earlier turn of the loop"
                )
        return iterators[0]

    def _pull(self, iterator: DataIterator, mapping: Port | None) -> str:
        self.pulls += 1
        return self._element(iterator, mapping)

    def _port_element(self, port: Port, value: Value) -> str:
        code = self._pull(port.iterator, port.mapping)
        is_list = port.mapping is port and any(atom.kind == "list" for atom in atoms(value, Container))
        return f"list({code})" if is_list else code

    def _returned(self, origin: Site, node: ast.AST, callees: list[Frame]) -> str:
        frame, value = origin.frame, origin.frame.values[node]
        ports = [self.ports.own.get((frame, iterator)) for iterator in iterators_in(value)]
        if carrying := [port for port in ports if port and port.via is Via.RETURNED and port.node is node]:
            if len(carrying) > 1:
                raise refuse(
                    frame, node, f"{quoted(node)} returns the tensors of several iterators as one value"
                )
            return self._port_element(carrying[0], value)
        returns = returns_of(callees[0])
        if len(callees) > 1 or len(returns) > 1 or not returns[0].value or not callees[0].is_direct:
            raise refuse(frame, node, f"{quoted(node)} returns one of several tensors")
        inside = Site(callees[0], returns[0].value, origin.time, origin.loops)
        return enclosed(self.expression(callees[0], returns[0].value, inside))

    def _variable(self, origin: Site, node: ast.AST) -> str | None:
        frame = origin.frame
        bindings = [found for found in frame.reaching[node] if found.variable]
        variable = bindings[0].variable if bindings else None
        if variable is None or any(found.variable != variable for found in bindings):
            raise refuse(frame, node, f"{quoted(node)} is one of several tensors, chosen at run time")
        if variable.scope and variable.scope.block is not variable.scope:
            if not contains(self.lowering.statement(frame, origin.node), variable.scope.node) or not contains(
                origin.node, variable.scope.node
            ):
                raise refuse(frame, node, f"{quoted(node)} is one of several tensors, chosen at run time")
            return None
        if len(bindings) == 1 and (aliased := self._aliased(bindings[0])):
            home, source = aliased
            if len(frame.reaching[node]) == len(home.reaching[source]):
                return self._variable(
                    Site(home, source, bindings[0].site.time, bindings[0].site.loops), source
                )
        self._need(frame, node, origin)
        return self.names.variable(variable)

    def _aliased(self, definition: Definition) -> tuple[Frame, ast.AST] | None:
        """The variable that an import or a parameter is only another name for."""
        frame, node = definition.site[:2]
        if isinstance(node, ast.alias):
            return frame, node
        if (
            isinstance(node, ast.arg)
            and not self._carrier(frame, node.arg)
            and frame.is_direct
            and frame.caller
        ):
            argument = frame.arguments[node.arg].node
            if argument in frame.caller.reaching and not isinstance(
                getattr(only(definition.value, Tensor), "origin", None), Placeholder
            ):
                assert argument
                return frame.caller, argument
        return None

    def _carrier(self, frame: Frame, parameter: str) -> Port | None:
        ports = (
            self.ports.own.get((frame, iterator))
            for iterator in iterators_in(frame.arguments[parameter].value)
        )
        return next((port for port in ports if port and parameter in port.slots), None)

    def _need(self, frame: Frame, node: ast.AST, user: Site) -> None:
        definitions = [
            self._at_its_call(found)
            for found in frame.reaching.get(node, ())
            if self.lowering.is_graph(found.value) or not self.lowering.is_graph_variable(found.variable)
        ]
        bindings = [found for found in definitions if found.variable]
        bound_at = min((found.site.time for found in bindings), default=0)
        for found in definitions:
            if found.site.time < bound_at:
                continue  # The container had this change already when the variable got it.
            home, statement = found.site.frame, self._statement_of(found)
            loop = self._nesting.copied_loop(home, statement)
            if (home, statement) == (frame, self.lowering.statement(frame, user.node)) and not found.variable:
                continue
            if found.site.time >= user.time and not (loop and contains(loop, user.node)):
                if not found.variable and contains(self.lowering.statement(home, found.site.node), user.node):
                    continue
                raise refuse(frame, node, f"{quoted(node)} may come from an earlier turn of the loop")
            if found.variable and not self.lowering.is_graph(found.value):
                self._keep_plain(found, statement)
            else:
                self._add(found, statement)
            self._nesting.copy_round(home, statement, always=len(bindings) > 1 or not found.variable)

    def _at_its_call(self, found: Definition) -> Definition:
        """A helper that changes a container is run again as a whole."""
        site = found.site
        while not found.variable and site.frame not in self.lowering.active:
            if not (site.frame.caller and site.frame.call):
                return found
            site = site._replace(frame=site.frame.caller, node=site.frame.call)
        return Definition(site, found.variable, found.value)

    def _keep_plain(self, found: Definition, statement: ast.AST) -> None:
        """A variable that only sometimes holds a graph value: its other values are operands."""
        frame = found.site.frame
        if not (
            isinstance(statement, ast.Assign) and statement.targets == [found.site.node] and found.variable
        ):
            raise refuse(frame, found.site.node, f"{quoted(found.site.node)} is a tensor on some paths only")
        if (frame, statement) not in self.steps:
            step = self.steps[frame, statement] = Step(found.site, statement)
            name = self.names.variable(found.variable)
            step.code = f"{name} = {self.expression(frame, statement.value, found.site)}"

    def _statement_of(self, definition: Definition) -> ast.AST:
        frame, node = definition.site[:2]
        if isinstance(node, ast.arg):
            port = self._carrier(frame, node.arg)
            return port.node if port else node
        return self.lowering.statement(frame, node)

    def _add(self, definition: Definition, statement: ast.AST) -> None:
        frame = definition.site.frame
        if frame not in self.lowering.active or (frame, statement) in self.steps:
            return  # A helper's own statements run again when it is called again.
        step = self.steps[frame, statement] = Step(
            definition.site, statement, sources=sources_of(definition.value)
        )
        if loop := self._nesting.copied_loop(frame, statement):
            self._name_loop_variables(frame, loop)
        before = self._unclaimed_pulls()
        step.code = self._step_code(definition, statement)
        step.pulls = self._unclaimed_pulls() - before
        if step.pulls and loop:
            raise refuse(frame, statement, "`get_next` is called in a loop whose tensors are run later")

    def _unclaimed_pulls(self) -> int:
        return self.pulls - sum(step.pulls for step in self.steps.values())

    def _step_code(self, definition: Definition, statement: ast.AST) -> str:
        site, lowering = definition.site, self.lowering
        frame = site.frame
        if isinstance(statement, ast.arg):
            return self._parameter_code(definition, statement)
        if isinstance(statement, FUNCTIONS):
            return self._function_code(definition, statement)
        if isinstance(statement, ast.For) and not self._nesting.encloses_target(frame, statement):
            self._nesting.copied.add((frame, statement))
            return ""
        if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)):
            raise refuse(
                frame, site.node, f"{quoted(site.node)} is one of several tensors, chosen at run time"
            )
        if isinstance(statement, ast.Assign) and (code := self._unpacked_code(site, statement)):
            return code
        code = lowering.code(frame, statement, self._edits(site._replace(node=statement), statement))
        takes_comments = self._takes_comments(frame, statement)
        return lowering.draft(frame).with_comments(statement, code) if takes_comments else code

    def _takes_comments(self, frame: Frame, statement: ast.stmt) -> bool:
        """Only the first copy does. A statement that builds its dataset too leaves them with that."""
        hoisted = self.lowering.edits[frame].hoisted
        if any(isinstance(node, ast.Call) and node in hoisted for node in ast.walk(statement)):
            return False
        first = self.lowering.commented.setdefault((statement, self.site.frame.scope), self.site.node)
        return first is self.site.node

    def _unpacked_code(self, site: Site, statement: ast.Assign) -> str | None:
        """`a, b, n = f()`, where the call now returns a dataset in the place of the tensors."""
        frame = site.frame
        callees = self.lowering.active_callees(frame, statement.value)
        if not callees or not self.ports.is_unpacked(callees[0]):
            return None
        targets = statement.targets[0].elts  # type: ignore[attr-defined]
        returned = returns_of(callees[0])[0].value.elts  # type: ignore[union-attr]
        index = next(index for index, target in enumerate(targets) if contains(target, site.node))
        found = iterators_in(callees[0].values[returned[index]])
        port = self.ports.own.get((frame, found[0])) if found else None
        del self.steps[frame, statement]
        is_carried = port is not None and port.via is Via.RETURNED and port.node is statement.value
        chosen = (
            [
                i
                for i, slot in enumerate(returned)
                if port and pulled_tensors(callees[0].values[slot], port.iterator)
            ]
            if is_carried
            else [index]
        )
        key = (frame, targets[chosen[0]])
        if key not in self.steps:
            step = self.steps[key] = Step(
                site, statement, sources=sources_of(callees[0].values[returned[index]])
            )
            left = ", ".join(
                self.lowering.code(frame, targets[i], self._edits(site, targets[i])) for i in chosen
            )
            if port and is_carried:
                right, step.pulls = (
                    self._port_element(port, callees[0].values[returned[index]] if len(chosen) == 1 else ()),
                    1,
                )
            else:
                right = self.expression(callees[0], returned[index], site)
            step.code = f"{left} = {right}"
        return "pass"

    def _parameter_code(self, definition: Definition, parameter: ast.arg) -> str:
        frame = definition.site.frame
        assert definition.variable
        name = definition.variable.name
        if port := self._carrier(frame, name):
            left = ", ".join(self.names.variable(Variable(frame, frame.scope, slot)) for slot in port.slots)
            return f"{left} = {self._port_element(port, definition.value if len(port.slots) == 1 else ())}"
        argument = frame.arguments[name].node
        if not (argument and frame.is_direct and frame.caller):
            raise refuse(frame, parameter, f"`{name}` comes from a caller that cannot be rewritten")
        target = self.names.variable(definition.variable)
        return f"{target} = {self.expression(frame.caller, argument, definition.site)}"

    def _function_code(self, definition: Definition, node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
        """A function that reads a tensor from outside itself moves along with that tensor."""
        frame, function = definition.site.frame, only(definition.value, Function)
        if (
            function is None
            or frame not in self.site.frame.closures()
            or isinstance(frame.scope.node, ast.ClassDef)
        ):
            raise refuse(
                frame, node, f"`{node.name}` reads a tensor from outside itself, and is run elsewhere"
            )
        inner = function.frames[0]
        reads = [read for read in inner.captured if self.lowering.is_graph_node(inner, read)]
        late = Site(inner, node, self.site.time, definition.site.loops)
        text = self.lowering.draft(frame).text
        edits = [
            text.edit(read, self._replacement(late._replace(node=read), read) or text[read]) for read in reads
        ]
        self.names.given[definition.variable] = node.name
        return self.lowering.draft(frame).with_comments(node, self.lowering.code(frame, node, edits))

    def _name_loop_variables(self, frame: Frame, loop: ast.For) -> None:
        for inner in (node for node in ast.walk(loop) if isinstance(node, ast.For)):
            for found in filter(None, map(frame.definitions.get, ast.walk(inner.target))):
                assert found.variable
                self._loop_names[found.variable] = self.names.variable(found.variable)

    def lines(self) -> list[str]:
        return self._nesting.lines(self.steps.values(), self._header)

    def _header(self, frame: Frame, node: ast.AST) -> str:
        inside = [
            step.site
            for (home, _), step in self.steps.items()
            if home is frame and contains(node, step.statement)
        ]
        origin = min(inside, key=lambda site: site.time)._replace(node=node)
        origin = origin._replace(time=origin.time - 1)
        if isinstance(node, ast.If):
            return f"if {self.expression(frame, node.test, origin)}:"
        if isinstance(node, ast.With):
            managers = (
                self.expression(frame, one, origin) for one in self._nesting.control_inputs(frame, node)
            )
            return f"with {', '.join(managers)}:"
        assert isinstance(node, ast.For)
        if node.orelse or any(isinstance(inner, (ast.Break, ast.Continue)) for inner in ast.walk(node)):
            raise refuse(frame, node, "this loop builds tensors, and cannot be repeated where they are run")
        self._name_loop_variables(frame, node)
        target = self.lowering.code(frame, node.target, self._edits(origin, node.target))
        return f"for {target} in {self.expression(frame, node.iter, origin)}:"
