"""The analysis, indexed by the program's text. It joins what holds for each chain of calls."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from migrate_tfdata.analysis.interpreter.holders import entry_name
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import COMPREHENSIONS, FUNCTIONS, Scope, contains, end_position, position
from migrate_tfdata.analysis.trace import Definition, Frame, Run, Site, Trace
from migrate_tfdata.analysis.values import External, Value, join, only
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.symbols.fates import api_name
from migrate_tfdata.trees import children


class Facts:
    """Answers for a node of any module what a `Frame` answers for one call."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.frames: dict[Scope, list[Frame]] = {}
        self.values: dict[ast.AST, Value] = {}
        self.definitions: dict[ast.AST, list[Definition]] = {}
        self.assignments = trace.assignments
        self.effects: set[ast.AST] = set()
        self.ops: set[ast.AST] = set()
        self._needs_static_shapes: set[ast.AST] = set()
        self._scopes: dict[ast.AST, Scope] = {}
        self._opened: dict[Module, None] = {}
        for frame in trace.frames:
            self._add(frame)
        self.runs: dict[ast.AST, list[Run]] = {}
        for run in trace.runs:
            self.runs.setdefault(run.site.node, []).append(run)

    def _add(self, frame: Frame) -> None:
        self.frames.setdefault(frame.scope, []).append(frame)
        self._scopes.update(dict.fromkeys((*frame.values, *frame.definitions), frame.scope))
        self.effects |= frame.effects
        self.ops |= frame.ops
        self._needs_static_shapes |= frame.needs_static_shapes
        for node, value in frame.values.items():
            self.values[node] = join(self.values[node], value) if node in self.values else value
        for node, definition in frame.definitions.items():
            self.definitions.setdefault(node, []).append(definition)

    # Values.

    def value(self, node: ast.AST) -> Value:
        return self.values.get(node, ())

    def is_variable(self, node: ast.AST) -> bool:
        """For a name, an attribute, and an entry of a dict that only holds variables."""
        if isinstance(node, ast.Subscript):
            return entry_name(self.value(node.value), node) is not None
        return isinstance(node, (ast.Name, ast.Attribute))

    def is_stored_variable(self, node: ast.AST) -> bool:
        return isinstance(getattr(node, "ctx", None), ast.Store) and self.is_variable(node)

    def defined_value(self, node: ast.AST) -> Value:
        return join(*(definition.value for definition in self.definitions.get(node, ())))

    @cached_property
    def readers(self) -> dict[ast.AST, dict[ast.AST, None]]:
        """For each definition, the names and attributes that may read it."""
        readers: dict[ast.AST, dict[ast.AST, None]] = {}
        for frame in self.trace.frames:
            for read, definitions in frame.reaching.items():
                for definition in definitions:
                    readers.setdefault(definition.site.node, {})[read] = None
        return readers

    def readers_of(self, code: ast.AST) -> list[ast.AST]:
        """Those of all the definitions in some code."""
        return [read for part in self.definitions_in(code) for read in self.readers.get(part, ())]

    def reaching(self, read: ast.AST) -> list[Definition]:
        return [found for frame in self.frames_of(read) for found in frame.reaching.get(read, ())]

    def callees(self, call: ast.AST) -> list[Frame]:
        return [callee for frame in self.frames_of(call) for callee in frame.callees.get(call, ())]

    def definitions_in(self, node: ast.AST) -> Iterator[ast.AST]:
        return (part for part in ast.walk(node) if part in self.definitions)

    def has_effects(self, code: ast.AST) -> bool:
        return not self.effects.isdisjoint(ast.walk(code))

    def needs_static_shapes(self, code: ast.AST) -> bool:
        return bool(self._needs_static_shapes) and not self._needs_static_shapes.isdisjoint(ast.walk(code))

    # Places.

    def module(self, node: ast.AST) -> Module:
        if node in self._scopes:
            return self.module_of_scope(self._scopes[node])
        known = (*self._opened, *self.trace.modules, *(self.trace.whole or self.trace).modules)
        return next(one for one in known if node in one.syntax.parents or node is one.syntax.tree)

    def module_of_scope(self, scope: Scope) -> Module:
        module = self.frames[scope][0].module
        self._opened[module] = None
        return module

    def scope(self, node: ast.AST) -> Scope:
        """The function, class or module whose code this is."""
        if node in self._scopes:
            return self._scopes[node]
        syntax = self.module(node).syntax
        holders = (*FUNCTIONS, ast.ClassDef, ast.Module)
        return syntax.scopes.by_node[next(one for one in syntax.ancestors(node) if isinstance(one, holders))]

    def frames_of(self, node: ast.AST) -> list[Frame]:
        return self.frames[self._scopes[node]] if node in self._scopes else []

    def frames_reaching(self, node: ast.AST) -> list[Frame]:
        """The calls of its function in which it is evaluated."""
        return [frame for frame in self.frames_of(node) if node in frame.values]

    def parent(self, node: ast.AST) -> ast.AST:
        return self.module(node).syntax.parents[node]

    def ancestors(self, node: ast.AST) -> list[ast.AST]:
        """Innermost first, and only inside the node's own function."""
        found: list[ast.AST] = []
        for outer in self.module(node).syntax.ancestors(node):
            if isinstance(outer, (*FUNCTIONS, ast.ClassDef, ast.Module)):
                break
            found.append(outer)
        return found

    def statement(self, node: ast.AST) -> ast.stmt:
        return self.module(node).syntax.statement_of(node)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        parent = self.parent(statement)
        blocks = (value for _, value in ast.iter_fields(parent) if isinstance(value, list))
        return next(block for block in blocks if statement in block)

    def is_inside(self, node: ast.AST, outer: ast.AST) -> bool:
        return self.module(node) is self.module(outer) and contains(outer, node)

    def is_elif(self, statement: ast.AST) -> bool:
        parent = self.parent(statement)
        is_only_else = isinstance(parent, ast.If) and parent.orelse == [statement]
        return is_only_else and position(statement)[1] == position(parent)[1]

    def is_unconditional(self, node: ast.AST) -> bool:
        """Whether it is evaluated exactly once each time that its statement is reached."""
        if isinstance(node, ast.stmt):
            return True
        inner = node
        for outer in self.module(node).syntax.ancestors(node):
            is_repeated = isinstance(outer, COMPREHENSIONS) and not contains(outer.generators[0].iter, node)
            if is_repeated and outer not in self.thread_lists:
                return False
            if isinstance(outer, ast.IfExp) and inner is not outer.test:
                return False
            if isinstance(outer, ast.BoolOp) and inner is not outer.values[0]:
                return False
            if isinstance(outer, (ast.Lambda, ast.While, ast.ExceptHandler, *FUNCTIONS)):
                return False
            if isinstance(outer, ast.stmt):
                return not self.is_elif(outer)
            inner = outer
        return True

    @cached_property
    def thread_lists(self) -> dict[ast.AST, ast.AST]:
        """The comprehensions that only copy a queue's ops for each thread, each with its batching call."""
        found: dict[ast.AST, ast.AST] = {}
        for batch in self.trace.dequeues:
            if batch.name.endswith("_join") and "tensors_list" in batch.arguments:
                listed = self._written_value(batch.site.frame, batch.arguments["tensors_list"].node)
                if listed and self._only_repeats(listed):
                    found[listed] = batch.site.node
        return found

    def _written_value(self, frame: Frame, node: ast.expr | None) -> ast.expr | None:
        """The expression itself, or for a variable the one value that the same call assigned it."""
        definitions = frame.reaching.get(node, ()) if node else ()
        if len(definitions) != 1 or definitions[0].site.frame is not frame:
            return node
        holder = self.parent(definitions[0].site.node)
        return holder.value if isinstance(holder, ast.Assign) else None

    def _only_repeats(self, node: ast.expr) -> bool:
        """For `[... for _ in range(count)]`."""
        match node:
            case ast.ListComp(generators=[ast.comprehension(target, ast.Call(function, [_]), ifs=[])]):
                return word_of(function) in ("range", "xrange") and not self.readers_of(target)
        return False

    # Times.

    def effects_before(self, node: ast.AST) -> list[ast.Call]:
        """The calls with effects that its statement has finished by the time that it is evaluated."""
        statement = self.statement(node)
        code = statement.value if isinstance(statement, (ast.Assign, ast.AugAssign)) else statement
        calls = (part for part in header_nodes(code) if isinstance(part, ast.Call) and part in self.effects)
        return [call for call in calls if end_position(call) <= position(node)]

    def reads_callback_state_before(self, node: ast.AST) -> bool:
        """Whether its statement has by then read something that a generator or a `py_func` changes."""
        reads = (part for part in header_nodes(self.statement(node)) if word_of(part) in self._callback_state)
        return any(end_position(read) <= position(node) and read in self.values for read in reads)

    def is_read_by_callback(self, definition: ast.AST) -> bool:
        """Whether a generator or a `py_func` may read this variable, and so see when it is set."""
        return word_of(definition) in self._callback_reads

    @cached_property
    def _callback_frames(self) -> list[Frame]:
        callbacks = (callback for stage in self.trace.datasets for callback in stage.callbacks)
        return [frame for callback in callbacks for frame in callback.below()]

    @cached_property
    def _callback_reads(self) -> set[str]:
        """The names that such functions take from outside. Some have no value yet when they are traced."""
        scopes = {inner for frame in self._callback_frames for inner in frame.scope.walk()}
        reads = ((scope, read.root.id) for scope in scopes for read in scope.reads)
        return {name for scope, name in reads if scope.owner(name) not in scopes}

    @cached_property
    def _callback_state(self) -> set[str]:
        """The names and attributes in the changes that such functions make while the data is read."""
        changes = (node for frame in self._callback_frames for node in frame.effects)
        changed = (node.func if isinstance(node, ast.Call) else node for node in changes)
        names = (part for node in changed if isinstance(node, ast.expr) for part in ast.walk(node))
        return {word_of(part) for part in names if not only(self.value(part), External)} - {"", "self"}

    def site(self, frame: Frame, node: ast.AST) -> Site:
        """When the statement that holds a node was first reached."""
        start = frame.statements.get(self.statement(node)) or entry_site(frame)
        return start._replace(node=node)

    def end_time(self, frame: Frame, code: ast.AST) -> int:
        """When some code made its last definition."""
        times = [frame.definitions[part].site.time for part in ast.walk(code) if part in frame.definitions]
        return max(times, default=self.site(frame, code).time + 1)

    def is_made_in_finished_loop(self, made: Site, frame: Frame, node: ast.AST) -> bool:
        """Whether a loop made several, and `node` comes after it."""
        running = self.site(frame, node).loops
        around = self.ancestors(node) if node is not frame.scope.node else []
        for loop in made.loops:
            _, code = loop
            is_finished = loop not in running and code not in around
            if is_finished and not isinstance(code, FUNCTIONS) and code not in self.thread_lists:
                return True
        return False

    def refusal(self, node: ast.AST, reason: str, remedy: str) -> RefusalError:
        return RefusalError(self.module(node), node, reason, remedy=remedy)


def entry_site(frame: Frame) -> Site:
    """When a call began."""
    return next(iter(frame.statements.values()))


def last_time(frame: Frame) -> int:
    """When a call, or one below it, reached its last statement."""
    return max((site.time for inner in frame.below() for site in inner.statements.values()), default=0)


def is_inline(found: Definition) -> bool:
    """Whether it binds a variable of a comprehension or a lambda."""
    scope = found.variable.scope if found.variable else None
    return scope is not None and scope.block is not scope


def items_of(node: ast.expr) -> list[ast.expr]:
    """Those of a tuple or a list that is written out. Any other expression is its own only item."""
    return node.elts if isinstance(node, (ast.Tuple, ast.List)) else [node]


def written_items(node: ast.expr) -> list[ast.expr] | None:
    """Those of a tuple or a list that is written out, and that has no `*items`."""
    if isinstance(node, (ast.Tuple, ast.List)) and not any(isinstance(one, ast.Starred) for one in node.elts):
        return node.elts
    return None


def header_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all that is in it, except the statements of its blocks."""
    pending = [node]
    while pending:
        yield (found := pending.pop())
        pending += (child for child in children(found) if not isinstance(child, (ast.stmt, ast.match_case)))


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all that is in them, except the bodies of functions and classes."""
    pending = list(nodes)
    while pending:
        yield (found := pending.pop())
        if not isinstance(found, (*FUNCTIONS, ast.ClassDef)):
            pending += ast.iter_child_nodes(found)


def body_of(scope: Scope) -> list[ast.stmt]:
    assert isinstance(scope.node, (*FUNCTIONS, ast.ClassDef, ast.Module))
    return scope.node.body


def returns_of(scope: Scope) -> list[ast.Return]:
    return sorted((node for node in own_nodes(body_of(scope)) if isinstance(node, ast.Return)), key=position)


def name_of(scope: Scope) -> str:
    return scope.node.name if isinstance(scope.node, (*FUNCTIONS, ast.ClassDef)) else ""


def word_of(node: ast.AST | None) -> str:
    """The last word of a name, an attribute, a parameter or a key."""
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.arg(arg=word):
            return word
        case ast.Subscript(slice=ast.Constant(value=str(key))) if key.isidentifier():
            return key
    return ""


def quoted(node: ast.AST) -> str:
    code = ast.unparse(node).partition("\n")[0]
    return f"`{code}`" if len(code) <= 40 else f"`{code[:37]}...`"


def tensor_class_in(facts: Facts, call: ast.AST) -> ast.Attribute | None:
    """The `tf.Tensor` of `isinstance(value, tf.Tensor)`. A spec answers that for `tf.TensorSpec`."""
    match call:
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.Attribute(attr="Tensor") as tested]):
            named = only(facts.value(tested), External)
            return tested if named and api_name(named.dotted) else None
    return None
