"""A step is made in front of the outermost loop that changes neither what is fetched nor what is fed.

for epoch in range(3):                      train_step = model.step(updates=train_op)
    for _ in range(count):                  for epoch in range(3):
        sess.run(train_op)                      ...
"""

import ast

from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import NONE, Container, atoms, leaves
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import ModelRun
from migrate_tfdata.passes.blocks import LOOPS, loop_round

_MAY_SKIP_THEIR_PARTS = (ast.If, ast.IfExp, ast.BoolOp, ast.For, ast.ExceptHandler)


def place_of_step(facts: Facts, run: ModelRun) -> ast.stmt | None:
    """None if the fetches or the keys of the feed may vary from one turn to the next."""
    nodes = _code_of_step(run)
    if not nodes:
        return None
    definitions = [found.site for node in nodes for found in facts.reaching(node)]
    place: ast.stmt | None = None
    is_surely_run = True
    for outer in facts.ancestors(run.node):
        if facts.is_elif(outer):
            is_surely_run = False
            continue
        if any(_happens_in(facts, site, outer) for site in definitions):
            break
        can_stand_here = is_surely_run or all(_always_exists(facts, node, outer) for node in nodes)
        if place and not can_stand_here:
            break
        if can_stand_here and isinstance(outer, ast.stmt) and (not place or isinstance(outer, LOOPS)):
            place = outer
        if isinstance(outer, _MAY_SKIP_THEIR_PARTS) and outer is not facts.statement(run.node):
            is_surely_run = False
    is_made_each_turn = loop_round(facts, run.node) and not isinstance(place, LOOPS)
    return None if is_made_each_turn else place


def _code_of_step(run: ModelRun) -> list[ast.AST]:
    """All that making the step evaluates. It is empty unless that only reads variables."""
    keys = run.feed.keys if isinstance(run.feed, ast.Dict) else []
    is_written_out = run.feed is None or (isinstance(run.feed, ast.Dict) and all(keys))
    nodes = [node for code in (run.session, run.fetches, *keys) if code for node in ast.walk(code)]
    computes = any(isinstance(node, (ast.Call, ast.comprehension)) for node in nodes)
    return nodes if run.is_plain and is_written_out and not computes else []


def _happens_in(facts: Facts, definition: Site, block: ast.AST) -> bool:
    if isinstance(definition.node, ast.arg):
        return False
    calls = [frame.call for frame in definition.frame.callers() if frame.call]
    return any(facts.is_inside(node, block) for node in (definition.node, *calls))


def _always_exists(facts: Facts, node: ast.AST, place: ast.AST) -> bool:
    """Whether this part of the fetches has a value even on the paths that never run it."""
    if isinstance(node, ast.Subscript):
        containers = atoms(facts.value(node.value), Container)
        if not containers or any(container.optional for container in containers):
            return False
    if any(atom in NONE for atom in leaves(facts.value(node))):
        return False
    definitions = {found.site.node for found in facts.reaching(node) if found.variable}
    if len(definitions) != 1:
        return True
    branches = [outer for outer in facts.ancestors(definitions.pop()) if isinstance(outer, ast.If)]
    return all(facts.is_inside(place, one) or "__name__" in ast.unparse(one.test) for one in branches)
