"""A step is made in front of the outermost loop that changes neither what is fetched nor what is fed.

for epoch in range(3):                      train_step = model.step(updates=train_op)
    for _ in range(count):                  for epoch in range(3):
        sess.run(train_op)                      ...
"""

import ast
from itertools import chain

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.trace import Definition, Frame, Site, Variable
from migrate_tfdata.analysis.values import NONE, Container, Placeholder, atoms, leaves, sources_of
from migrate_tfdata.flow.facts import Facts, returns_of
from migrate_tfdata.flow.graph import ModelRun
from migrate_tfdata.passes.blocks import LOOPS, loop_round
from migrate_tfdata.passes.takes import reads_collections

_MAY_SKIP_THEIR_PARTS = (ast.If, ast.IfExp, ast.BoolOp, ast.For, ast.ExceptHandler)


def place_of_step(facts: Facts, run: ModelRun) -> ast.stmt | None:
    """None if the fetches or the keys of the feed may vary from one turn to the next."""
    nodes = _code_of_step(facts, run)
    if not nodes:
        return None
    definitions = [found.site for node in nodes for found in _definitions_read(facts, node)]
    place: ast.stmt | None = None
    is_surely_run = True
    for outer in facts.ancestors(run.node):
        if facts.is_elif(outer):
            is_surely_run = False
            continue
        if any(_happens_in(facts, site, outer) for site in definitions):
            break
        can_stand_here = is_surely_run or _can_be_made_unused(facts, run, nodes, outer)
        if place and not can_stand_here:
            break
        if can_stand_here and isinstance(outer, ast.stmt) and (not place or isinstance(outer, LOOPS)):
            place = outer
        if isinstance(outer, _MAY_SKIP_THEIR_PARTS) and outer is not facts.statement(run.node):
            is_surely_run = False
    is_made_each_turn = loop_round(facts, run.node) and not isinstance(place, LOOPS)
    return None if is_made_each_turn else place


def _code_of_step(facts: Facts, run: ModelRun) -> list[ast.AST]:
    """All that making the step evaluates. It is empty unless that only reads variables."""
    keys = run.feed.keys if isinstance(run.feed, ast.Dict) else []
    is_written_out = run.feed is None or (isinstance(run.feed, ast.Dict) and all(keys))
    nodes = [node for code in (run.session, run.fetches, *keys) if code for node in ast.walk(code)]
    computes = any(
        isinstance(node, (ast.Call, ast.comprehension)) or _may_vary(facts, node) for node in nodes
    )
    return nodes if run.is_plain and is_written_out and not computes else []


def _may_vary(facts: Facts, node: ast.AST) -> bool:
    """For a property, unless all it does is to return a variable."""
    for getter in facts.callees(node):
        match [one for one in getter.body if not isinstance(one, ast.Expr)]:
            case [ast.Return(value=ast.Attribute(value=ast.Name()) as read)] if not facts.callees(read):
                continue
        return True
    return False


def _definitions_read(facts: Facts, node: ast.AST) -> list[Definition]:
    in_getters = (found for getter in facts.callees(node) for found in getter.reaching.values())
    return [*facts.reaching(node), *chain.from_iterable(in_getters)]


def _happens_in(facts: Facts, definition: Site, block: ast.AST) -> bool:
    if isinstance(definition.node, ast.arg):
        return False
    calls = [frame.call for frame in definition.frame.callers() if frame.call]
    return any(facts.is_inside(node, block) for node in (definition.node, *calls))


def _can_be_made_unused(facts: Facts, run: ModelRun, nodes: list[ast.AST], place: ast.AST) -> bool:
    """Whether making the step is harmless even on the paths that never run it."""
    return all(_always_exists(facts, node, place) for node in nodes) and _is_surely_fed(facts, run)


def _always_exists(facts: Facts, node: ast.AST, place: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        containers = atoms(facts.value(node.value), Container)
        if not containers or any(container.optional for container in containers):
            return False
    if any(atom in NONE for atom in leaves(facts.value(node))):
        return False
    if not isinstance(node, (ast.Name, ast.Attribute)):
        return True
    if facts.callees(node):
        return False
    return all(
        any(_surely_happens(facts, found, place) for found in frame.reaching.get(node, ()) if found.variable)
        for frame in facts.frames_reaching(node)
    )


def _surely_happens(facts: Facts, definition: Definition, place: ast.AST) -> bool:
    """A variable that is set at all is set by its own function. An attribute also needs that to be called."""
    site, variable = definition.site, definition.variable
    assert variable
    nodes = [site.node]
    for frame in site.frame.callers():
        is_constructor = frame.function is not None and frame.function.name == "__init__"
        if frame is variable.owner or frame.call is None or (is_constructor and _is_built(frame, variable)):
            break
        nodes.append(frame.call)
    return isinstance(site.node, ast.arg) or all(_is_surely_reached(facts, node, place) for node in nodes)


def _is_built(constructor: Frame, variable: Variable) -> bool:
    """Whether this is the outermost constructor of the attribute's object."""
    caller = constructor.caller
    return constructor.receiver is variable.owner and not (caller and caller.receiver is variable.owner)


def _is_surely_reached(facts: Facts, node: ast.AST, place: ast.AST) -> bool:
    """Whether each path through its function comes by it, or each one that comes to `place`."""
    for outer in facts.ancestors(node):
        is_main_guard = isinstance(outer, ast.If) and "__name__" in ast.unparse(outer.test)
        if isinstance(outer, _MAY_SKIP_THEIR_PARTS) and not (is_main_guard or facts.is_inside(place, outer)):
            return False
    scope = facts.scope(node)
    return scope is facts.scope(place) or all(position(one) > position(node) for one in returns_of(scope))


def _is_surely_fed(facts: Facts, run: ModelRun) -> bool:
    """A step objects to a placeholder that it lacks when it is made, and a run only when it is reached."""
    for call in facts.runs[run.node]:
        needed = atoms(sources_of(call.fetches.value), Placeholder)
        if reads_collections(call):
            needed = (facts.trace.whole or facts.trace).placeholders
        fed = sources_of(tuple(leaves(call.feed.value, with_keys=True))) if call.feed else frozenset()
        if any(one not in fed and "input" not in one.arguments for one in needed):
            return False
    return True
