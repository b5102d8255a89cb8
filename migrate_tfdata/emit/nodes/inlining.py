"""Which datasets need no variable, since the very next statement is the only one that names them.

dataset = numbers.batch(2)       ->  return numbers.batch(2)
return dataset
"""

import ast
from collections import defaultdict

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.flow.graph import Graph, Reading, Stream, Take

_LONGEST_INLINED = 44


class Inlining:
    def __init__(self, printer: Printer) -> None:
        self.printer, self.facts, self.graph = printer, printer.facts, printer.graph
        self._mentions = _mentions(self.graph)
        self._looked_at = _looked_at(self.graph)

    def allows(self, stream: Stream, node: ast.AST, code: str) -> bool:
        """Whether `code`, which stands for `node`, can be written where the stream's dataset is used."""
        mentions = self._mentions[stream]
        needs_variable = stream.is_stored or len(stream.datasets) > 1 or stream in self._looked_at
        if needs_variable or len(mentions) != 1 or isinstance(mentions[0], ast.arg):
            return False
        if "\n" in code or self.printer.is_in_graph_scope(node):
            return False
        made, used = self.facts.statement(node), self.facts.statement(mentions[0])
        reads_well = isinstance(used, ast.Return) or made is used or len(code) <= _LONGEST_INLINED
        return reads_well and self._is_next(made, used)

    def _is_next(self, made: ast.stmt, used: ast.stmt) -> bool:
        """Whether no code will stand between the two, neither the author's nor a new function."""
        block = self.facts.block(made)
        if isinstance(made, ast.If) or isinstance(used, (ast.For, ast.While, ast.With)) or used not in block:
            return False
        between = block[block.index(made) + 1 : block.index(used)]
        if any(contains(one, function.node) for one in (made, *between) for function in self.graph.functions):
            return False
        removed = self.graph.removal.statements
        return all(one in removed and self.facts.effects.isdisjoint(ast.walk(one)) for one in between)


def _mentions(graph: Graph) -> defaultdict[Stream, list[ast.AST]]:
    """The places at which the new code iterates, sends or maps each dataset."""
    mentions: defaultdict[Stream, list[ast.AST]] = defaultdict(list)
    moved: dict[int, ast.AST] = {id(start): loop.node for loop in graph.loops for start in loop.starts}
    moved |= {id(start): run.node for run in graph.runs for start in run.peeks.values()}
    for start in (*graph.starts, *(start for run in graph.runs for start in run.starts)):
        if not start.dataset:
            mentions[start.reading.stream].append(moved.get(id(start), start.node))
    for handover in (handover for boundary in graph.boundaries for handover in boundary.handovers):
        if not handover.is_running:
            for sender, reading in handover.senders.items():
                mentions[reading.stream].append(sender)
    for pack in graph.packs.values():
        for reading in pack.use.readings.values():
            mentions[reading.stream].append(pack.use.node)
    return mentions


def _looked_at(graph: Graph) -> set[Stream]:
    """The streams whose datasets the new code asks for their specs."""
    takes = [step for step in graph.specs if isinstance(step, Take)]
    takes += [take for use in graph.uses() if use.is_traced for take in use.takes]
    readings = [*(take.reading for take in takes), *graph.questions.values(), *graph.model_inputs.values()]
    return {reading.stream for reading in readings if isinstance(reading, Reading)}
