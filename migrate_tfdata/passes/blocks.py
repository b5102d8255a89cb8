"""Questions about the place of a statement, and about what is left of a block once the plumbing is gone."""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, contains
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import Graph

LOOPS = (ast.For, ast.While)


def loop_round(facts: Facts, node: ast.AST) -> ast.For | ast.While | None:
    """The innermost one that repeats it, in its own function. What a `for` iterates is evaluated once."""
    loops = (outer for outer in facts.ancestors(node) if isinstance(outer, LOOPS))
    return next((one for one in loops if isinstance(one, ast.While) or not contains(one.iter, node)), None)


def starts_its_statement(facts: Facts, node: ast.AST) -> bool:
    """Whether it could be evaluated in front of its statement, to the same effect."""
    if not facts.is_unconditional(node) or facts.effects_before(node):
        return False
    return not facts.reads_callback_state_before(node)


class Remaining:
    """The statements that stay, and those in whose place new code will stand."""

    def __init__(self, facts: Facts, graph: Graph) -> None:
        self._removal = graph.removal
        starts = [*graph.starts, *(start for run in graph.runs for start in run.starts)]
        new_code = [start.node for start in starts if not isinstance(start.node, ast.arg)]
        new_code += [function.node for function in graph.functions]
        new_code += [call for stream in graph.streams for call in stream.datasets]
        new_code += graph.removal.kept_calls
        self._replaced = {*map(facts.statement, new_code), *graph.removal.stop_requests}

    def of(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return [statement for statement in block if self._remains(statement)]

    def _remains(self, statement: ast.stmt) -> bool:
        is_removed = statement in self._removal.statements and statement not in self._replaced
        return not is_removed and not isinstance(statement, ast.Pass)

    def has_jump(self, block: list[ast.stmt], kind: type[ast.Break | ast.Continue]) -> bool:
        """Whether the block has such a statement that belongs to the loop round it."""
        for statement in self.of(block):
            asks_loop_to_stop = self._removal.stop_requests.get(statement)
            if isinstance(statement, kind) or (kind is ast.Break and asks_loop_to_stop):
                return True
            if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                continue
            inner = [statement.orelse] if isinstance(statement, LOOPS) else blocks_of(statement)
            if any(self.has_jump(one, kind) for one in inner):
                return True
        return False
