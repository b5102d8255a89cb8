"""The statements that make the values of a use, one step after another.

A wire becomes a variable, unless it is folded: a short value that is read once is written where it is read.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.values import Dataset, atoms
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes.candidates import element_noun, names_an_op
from migrate_tfdata.emit.nodes.plumbing import omissions
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.nodes.read_counts import read_count
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Call, Copy, Feed, Op, Take, Use, Wire

_LONGEST_FOLDED = 48
_MOST_STEPS_WITHOUT_PARAGRAPHS = 4
# Code needs no parentheses of its own in these.
_LISTS_ITEMS = (ast.Call, ast.keyword, ast.List, ast.Tuple, ast.Dict)


@dataclass
class Body:
    printer: Printer
    use: Use
    source: Callable[[Take | Feed], str | None] = lambda root: None
    """The code for a take or a feed. None makes it a parameter, or the target of a loop."""
    is_function: bool = False
    as_expression: bool = False
    """Every value that is read once is folded, however long it is."""
    named: set[Wire] = field(default_factory=set)
    """These are never folded."""
    lines: list[str] = field(default_factory=list)
    received: dict[Take | Feed, str] = field(default_factory=dict)
    """What each parameter or target binds."""
    _names: dict[Wire, str] = field(default_factory=dict)
    _folded: dict[Wire, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.facts = self.printer.facts
        self.taken = self._names_in_use() if self.is_function else self.printer.names.taken(self.use.scope)
        self.steps = list(self.use.steps)
        """Those that are still to be written."""

    def write(self) -> Body:
        while self.steps:
            step = self.steps.pop(0)
            if isinstance(step, (Take, Feed)):
                self._write_root(step, self.source(step))
            elif isinstance(step, Copy):
                self._write_root(step.take, self._read(step.element))
            elif isinstance(step, Call):
                arguments = map(self._read, step.arguments)
                self._assign(step.outputs, f"{self._callee(step)}({', '.join(arguments)})")
            else:
                self._write_op(step)
        return self

    def results(self) -> list[str]:
        return [
            self._quote(result, self.use) if isinstance(result, ast.expr) else self._read(result)
            for result in self.use.results
        ]

    # Names.

    def name(self, wire: Wire, noun: str = "element") -> str:
        if wire.name == "_":
            return self._names.setdefault(wire, "_")
        if wire not in self._names:
            taken = self.taken | set(self._names.values())
            self._names[wire] = self.printer.names.wire(wire, self.use.scope, taken, noun)
        return self._names[wire]

    def _names_in_use(self) -> set[str]:
        """A function of our own only has to avoid the names that its code reads from outside."""
        draft, use = self.printer.draft(self.use.node), self.use
        names = set[str]()
        for step in use.steps:
            if isinstance(step, Op):
                names |= _names_in(step.node, [*step.inputs, *step.omitted, *step.targets])
            elif isinstance(step, Call):
                names.add(self._callee(step).partition(".")[0])
        for result in use.results:
            if isinstance(result, ast.expr):
                names |= _names_in(result, [*use.inputs, *use.omitted])
        return names | {draft.tf, *draft.imports}

    def _callee(self, call: Call) -> str:
        return self.printer.function(call.function, self.use.routes.get(call.function.home.scope))

    # Takes and feeds.

    def _write_root(self, root: Take | Feed, code: str | None) -> None:
        wants_list = isinstance(root, Take) and root.is_list and len(root.outputs) == 1
        if isinstance(root, Take) and (found := self._target_of(root, is_received=not code)):
            op, target = found
            if not wants_list or "," in target:
                self.steps.remove(op)
                self.received[root] = target
                if code:
                    self.lines.append(self._with_comments(op, f"{target} = {code}"))
                return
        if code:
            self._assign(root.outputs, self._as_list(code) if wants_list else code, self._noun(root))
            return
        target = self.received[root] = ", ".join(self.name(wire, self._noun(root)) for wire in root.outputs)
        if wants_list:
            self.lines.append(f"{target} = {self._as_list(target)}")

    def _as_list(self, code: str) -> str:
        return f"{self.printer.builtin('list', self.use.node)}({code})"

    def _noun(self, root: Take | Feed) -> str:
        reading = self.use.readings.get(root, root.reading) if isinstance(root, Take) else None
        return element_noun(reading.stream) if reading else "element"

    def _target_of(self, take: Take, is_received: bool) -> tuple[Op, str] | None:
        """The op `x, y = iterator.get_next()` and its `x, y`, if the take can bind those at once."""
        element, *others = take.outputs
        if others or self._read_count(element) != 1:
            return None
        op = next((step for step in self.steps if element in step.inputs.values()), None)
        if not isinstance(op, Op) or not (sides := _sides(op)):
            return None
        target, value = sides
        index = self.steps.index(op)
        used_earlier = {
            wire for step in self.steps[:index] for wire in (*step.inputs.values(), *step.outputs)
        }
        if op.inputs.get(value) is not element or not used_earlier.isdisjoint(op.outputs):
            return None
        suits_parameter = is_received and not names_an_op(word_of(target))
        keeps_name = suits_parameter or not self._can_fold(op.outputs, index + 1)
        if isinstance(target, (ast.Tuple, ast.List)) or (keeps_name and not element.name):
            return op, self._quote(target, op)
        return None

    # Ops.

    def _write_op(self, op: Op) -> None:
        for wire in op.optional:
            if wire not in self._names and self._read_count(wire):
                self.lines.append(f"{self.name(wire)} = None")
        has_paragraphs = self.is_function and len(self.use.steps) > _MOST_STEPS_WITHOUT_PARAGRAPHS
        if has_paragraphs and self.lines and self._starts_a_paragraph(op):
            self.lines.append("")
        sides = _sides(op)
        if sides and sides[0] in op.targets and len(op.outputs) == 1 and not self._has_comments(op):
            noun = "dataset" if atoms(self.facts.value(sides[1]), Dataset) else "element"
            self._assign(op.outputs, self._quote(sides[1], op), noun)
            return
        code = self._quote(op.node, op)
        if op.target:
            code = f"{self._quote(op.target, op)} = {code}"
        self.lines.append(self._with_comments(op, code))

    def _quote(self, code: ast.AST, user: Op | Use) -> str:
        """The author's code, with each wire as this body spells it."""
        if code in user.inputs:
            return self._read(user.inputs[code])
        text = self.printer.draft(code).text
        edits = omissions(self.printer, code, user)
        for node, wire in user.inputs.items():
            if self.facts.is_inside(node, code):
                value = self._read(wire)
                is_item = isinstance(self.facts.parent(node), _LISTS_ITEMS)
                edits.append(text.edit(node, value if is_item else enclosed(value)))
        targets = user.targets if isinstance(user, Op) else {}
        for node, wire in targets.items():
            if isinstance(node, FUNCTIONS):
                self._names[wire] = node.name
            elif self.facts.is_inside(node, code):
                edits.append(text.edit(node, self.name(wire)))
        return self.printer.code(code, edits)

    def _read(self, wire: Wire) -> str:
        return self._folded.pop(wire) if wire in self._folded else self.name(wire)

    # Folding.

    def _assign(self, outputs: list[Wire], code: str, noun: str = "element") -> None:
        if [self._names.get(wire) for wire in outputs] == [code]:
            return
        if len(outputs) == 1 and self._can_share_name(outputs[0], code):
            self._names[outputs[0]] = code
        elif self._can_fold(outputs) and self._reads_well_folded(outputs[0], code):
            self._folded[outputs[0]] = code
        else:
            self.lines.append(f"{', '.join(self.name(wire, noun) for wire in outputs)} = {code}")

    def _can_share_name(self, wire: Wire, code: str) -> bool:
        """After `b = a`, the name `a` serves for both, unless either is assigned again."""
        if not code.isidentifier() or wire in self._names:
            return False
        assigned = (output for step in self.steps for output in step.outputs)
        return not any(output is wire or self._names.get(output) == code for output in assigned)

    def _can_fold(self, outputs: list[Wire], start: int = 0) -> bool:
        return len(outputs) == 1 and outputs[0] not in self.named and self._read_count(outputs[0], start) == 1

    def _reads_well_folded(self, wire: Wire, code: str) -> bool:
        """The author's names for the steps in between are kept."""
        if self.is_function and not self.steps and self._is_only_result(wire):
            return True
        readers = [step for step in self.steps if wire in step.inputs.values()]
        # The code may read a variable that one of these assigns anew.
        others = (step for step in self.steps if step not in readers)
        if any(output in self._names for step in others for output in step.outputs):
            return False
        if self.as_expression:
            return True
        if "\n" in code:
            return False
        is_only_passed_on = all(isinstance(step, Call) for step in readers)
        return not wire.name or (len(code) <= _LONGEST_FOLDED and is_only_passed_on)

    def _is_only_result(self, wire: Wire) -> bool:
        results = self.use.results
        return [self.use.inputs.get(one) if isinstance(one, ast.expr) else one for one in results] == [wire]

    def _read_count(self, wire: Wire, start: int = 0) -> int:
        return read_count(self.facts, wire, self.steps[start:], self.use)

    # Comments and blank lines.

    def _starts_a_paragraph(self, op: Op) -> bool:
        statement = self.facts.statement(op.node)
        return not op.is_wiring and self.printer.draft(op.node).follows_blank_line(statement)

    def _has_comments(self, op: Op) -> bool:
        if op.is_wiring or op.node in self.printer.commented:
            return False
        return "#" in self.printer.draft(op.node).with_comments(self.facts.statement(op.node), "")

    def _with_comments(self, op: Op, code: str) -> str:
        """A statement that only unpacks, or of which a part stays behind, leaves its comments there."""
        statement = self.facts.statement(op.node)
        is_split = not isinstance(statement, ast.Assign) and not op.omitted.isdisjoint(ast.walk(statement))
        if op.is_wiring or is_split or statement in self.printer.commented:
            return code
        self.printer.commented.add(statement)
        return self.printer.draft(op.node).with_comments(statement, code)


def _names_in(code: ast.AST, skipped: list[ast.AST]) -> set[str]:
    nodes = set(ast.walk(code)).difference(*map(ast.walk, skipped))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _sides(op: Op) -> tuple[ast.expr, ast.AST] | None:
    """The target and the value of an op that is a plain assignment."""
    if op.target:
        return op.target, op.node
    if isinstance(op.node, ast.Assign) and len(op.node.targets) == 1:
        return op.node.targets[0], op.node.value
    return None
