"""The statements that make the values of a use."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of
from migrate_tfdata.edits.spans import Edit, Span, enclosed
from migrate_tfdata.emit.finishing.leftovers import without
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Call, Copy, Feed, Op, Take, Use, Wire

_LONGEST_FOLDED = 48
_SHORTEST_WITH_PARAGRAPHS = 4


@dataclass
class Body:
    printer: Printer
    use: Use
    source: Callable[[Take | Feed], str | None]
    """The code for a take or a feed. None makes it a parameter, or the target of a loop."""
    is_function: bool = False
    as_expression: bool = False
    """Every value that is read once is written in the place where it is read."""
    named: set[Wire] = field(default_factory=set)
    """These get a variable all the same."""
    lines: list[str] = field(default_factory=list)
    received: dict[Take | Feed, str] = field(default_factory=dict)
    """What each parameter or target binds."""
    _names: dict[Wire, str] = field(default_factory=dict)
    _folded: dict[Wire, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.taken = self._names_in_use() if self.is_function else self.printer.names.taken(self.use.scope)
        self.steps = list(self.use.steps)

    def _names_in_use(self) -> set[str]:
        users: list[tuple[ast.AST, Op | Use]] = [
            (one.node, one) for one in self.use.steps if isinstance(one, Op)
        ]
        users += [(result, self.use) for result in self.use.results if isinstance(result, ast.expr)]
        draft, found = self.printer.draft(self.use.node), set[str]()
        for code, user in users:
            own = {
                part
                for node in (*user.inputs, *user.omitted, *(user.targets if isinstance(user, Op) else ()))
                for part in ast.walk(node)
            }
            found.update(part.id for part in ast.walk(code) if isinstance(part, ast.Name) and part not in own)
        calls = (
            self.printer.function(step.function, self.use.routes.get(step.function.home.scope))
            for step in self.use.steps
            if isinstance(step, Call)
        )
        return found | {call.partition(".")[0] for call in calls} | {draft.tf, *draft.imports}

    def name(self, wire: Wire, fallback: str = "element") -> str:
        if wire not in self._names:
            taken = self.taken | set(self._names.values())
            self._names[wire] = (
                "_" if wire.name == "_" else self.printer.names.wire(wire, self.use.scope, taken, fallback)
            )
        return self._names[wire]

    def write(self) -> "Body":
        while self.steps:
            step = self.steps.pop(0)
            if isinstance(step, (Take, Feed)):
                self._root(step, self.source(step))
            elif isinstance(step, Copy):
                self._root(step.take, self._read(step.element))
            elif isinstance(step, Call):
                function = self.printer.function(step.function, self.use.routes.get(step.function.home.scope))
                self._assign(step.outputs, f"{function}({', '.join(map(self._read, step.arguments))})")
            else:
                self._op(step)
        return self

    def results(self) -> list[str]:
        return [
            self._quote(one, self.use) if isinstance(one, ast.expr) else self._read(one)
            for one in self.use.results
        ]

    def _root(self, step: Take | Feed, code: str | None) -> None:
        wants_list = isinstance(step, Take) and step.is_list and len(step.outputs) == 1
        pattern = self._pattern_of(step, is_received=not code) if isinstance(step, Take) else None
        if pattern and (not wants_list or "," in pattern[1]):
            op, target = pattern
            self.steps.remove(op)
            self.received[step] = target
            self.lines += [self._commented(op, f"{target} = {code}")] if code else []
        elif code:
            self._assign(step.outputs, f"list({code})" if wants_list else code, self._noun(step))
        else:
            target = self.received[step] = ", ".join(
                self.name(wire, self._noun(step)) for wire in step.outputs
            )
            self.lines += [f"{target} = list({target})"] if wants_list else []

    def _noun(self, step: Take | Feed) -> str:
        reading = (self.use.readings.get(step) or step.reading) if isinstance(step, Take) else None
        return "batch" if reading and reading.stream.is_batched else "element"

    def _pattern_of(self, take: Take, is_received: bool) -> tuple[Op, str] | None:
        """The `x, y` of `x, y = iterator.get_next()`, if it can be bound at once."""
        element, *others = take.outputs
        index, op = next(
            ((index, one) for index, one in enumerate(self.steps) if element in one.inputs.values()),
            (0, None),
        )
        if others or self._reads_of(element) != 1 or not isinstance(op, Op) or not (sides := _sides(op)):
            return None
        target, value = sides
        earlier = (wire for step in self.steps[:index] for wire in (*step.inputs.values(), *step.outputs))
        if op.inputs.get(value) is not element or not set(op.outputs).isdisjoint(earlier):
            return None
        is_kept = not self._can_fold(op.outputs, index + 1) or (is_received and not _is_plumbing_word(target))
        is_wanted = isinstance(target, (ast.Tuple, ast.List)) or (is_kept and not element.name)
        return (op, self._quote(target, op)) if is_wanted else None

    def _op(self, op: Op) -> None:
        for wire in op.optional:
            if wire not in self._names and self._reads_of(wire):
                self.lines.append(f"{self.name(wire)} = None")
        if (
            self.is_function
            and self.lines
            and len(self.use.steps) > _SHORTEST_WITH_PARAGRAPHS
            and self._starts_a_paragraph(op)
        ):
            self.lines.append("")
        sides = _sides(op)
        is_named = sides and sides[0] in op.targets and len(op.outputs) == 1
        if sides and is_named and not (self._has_comments(op) and not op.is_wiring):
            self._assign(op.outputs, self._quote(sides[1], op))
        elif op.target:
            value = self._quote(op.node, op)
            self.lines.append(self._commented(op, f"{self._quote(op.target, op)} = {value}"))
        else:
            self.lines.append(self._commented(op, self._quote(op.node, op)))

    def _assign(self, outputs: list[Wire], code: str, fallback: str = "element") -> None:
        is_short = (len(code) <= _LONGEST_FOLDED and "\n" not in code) or self.as_expression
        is_returned = (
            self.is_function and not self.steps and len(self.use.results) == 1 and self._is_result(outputs[0])
        )
        is_alias = code.isidentifier() and not any(
            self._names.get(wire) == code for step in self.steps for wire in step.outputs
        )
        if [self._names.get(wire) for wire in outputs] == [code]:
            return
        if (
            is_alias
            and len(outputs) == 1
            and outputs[0] not in self._names
            and not any(outputs[0] in step.outputs for step in self.steps)
        ):
            self._names[outputs[0]] = code
        elif self._can_fold(outputs, 0) and (
            is_returned
            or ((is_short or (not outputs[0].name and "\n" not in code)) and self._reads_soon(outputs[0]))
        ):
            self._folded[outputs[0]] = code
        else:
            self.lines.append(f"{', '.join(self.name(wire, fallback) for wire in outputs)} = {code}")

    def _is_result(self, wire: Wire) -> bool:
        return any(result is wire or self.use.inputs.get(result) is wire for result in self.use.results)  # type: ignore[arg-type]

    def _reads_soon(self, wire: Wire) -> bool:
        """The author's names for steps in between are kept. Only the last value, and a nameless one, is folded."""
        is_last = not any(wire in step.inputs.values() for step in self.steps)
        only_calls = all(isinstance(step, Call) for step in self.steps if wire in step.inputs.values())
        is_safe = not any(
            set(step.outputs).intersection(self._names)
            for step in self.steps
            if wire not in step.inputs.values()
        )
        return is_safe and (self.as_expression or not wire.name or only_calls or is_last)

    def _can_fold(self, outputs: list[Wire], start: int) -> bool:
        return len(outputs) == 1 and outputs[0] not in self.named and self._reads_of(outputs[0], start) == 1

    def _reads_of(self, wire: Wire, start: int = 0) -> int:
        """How often the later steps read it. A read that may be repeated or skipped counts twice."""
        count = 0
        for user in (*self.steps[start:], self.use):
            for node, read in user.inputs.items():
                if read is wire:
                    is_repeated = (
                        isinstance(user, (Op, Use))
                        and isinstance(node, ast.AST)
                        and self._is_repeated(node, user)
                    )
                    count += 2 if is_repeated or (isinstance(user, Op) and wire in user.changed) else 1
            if not isinstance(user, Use) and wire in user.outputs:
                return count + (2 if isinstance(user, Op) and any(blocks_of(user.node)) else 0)
        return count + self.use.results.count(wire)

    def _is_repeated(self, node: ast.AST, user: Op | Use) -> bool:
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            return True
        tops = [user.node] if isinstance(user, Op) else user.results
        around = takewhile(
            lambda outer: outer not in tops, [node, *self.printer.facts.module(node).syntax.ancestors(node)]
        )
        kinds = (
            ast.Lambda,
            ast.comprehension,
            ast.ListComp,
            ast.DictComp,
            ast.GeneratorExp,
            ast.IfExp,
            ast.BoolOp,
        )
        return any(isinstance(one, kinds) for one in (*around, *tops) if one is not node) or (
            isinstance(user, Op) and isinstance(user.node, ast.stmt) and any(blocks_of(user.node))
        )

    def _read(self, wire: Wire) -> str:
        return self._folded.pop(wire) if wire in self._folded else self.name(wire)

    def _quote(self, code: ast.AST, user: Op | Use) -> str:
        if code in user.inputs:
            return self._read(user.inputs[code])
        facts, text = self.printer.facts, self.printer.draft(code).text
        edits = omissions(self.printer, code, user)
        for node, wire in user.inputs.items():
            if facts.is_inside(node, code):
                value = self._read(wire)
                is_item = isinstance(
                    facts.parent(node), (ast.Call, ast.keyword, ast.List, ast.Tuple, ast.Dict)
                )
                edits.append(text.edit(node, value if is_item else enclosed(value)))
        for node, wire in user.targets.items() if isinstance(user, Op) else ():
            if isinstance(node, FUNCTIONS):
                self._names[wire] = node.name
            elif facts.is_inside(node, code):
                edits.append(text.edit(node, self.name(wire)))
        return self.printer.code(code, edits)

    def _starts_a_paragraph(self, op: Op) -> bool:
        above = self.printer.draft(op.node).text.lines[: self.printer.facts.statement(op.node).lineno - 1]
        return (
            not op.is_wiring
            and not next((line for line in reversed(above) if not line.lstrip().startswith("#")), "").strip()
        )

    def _has_comments(self, op: Op) -> bool:
        return op.node not in self.printer.commented and "#" in self.printer.draft(op.node).with_comments(
            self.printer.facts.statement(op.node), ""
        )

    def _commented(self, op: Op, code: str) -> str:
        """A statement that also builds a dataset, or that only unpacks, leaves its comments where they are."""
        statement = self.printer.facts.statement(op.node)
        if (
            op.is_wiring
            or op.omitted.intersection(ast.walk(statement))
            and not isinstance(statement, ast.Assign)
            or statement in self.printer.commented
        ):
            return code
        self.printer.commented.add(statement)
        return self.printer.draft(op.node).with_comments(statement, code)


def omissions(printer: Printer, code: ast.AST, user: Op | Use) -> list[Edit]:
    """Plumbing inside quoted code becomes None, and a dict loses such entries."""
    draft, edits = printer.draft(code), []
    for node in (node for node in user.omitted if printer.facts.is_inside(node, code)):
        parent = printer.facts.parent(node)
        if isinstance(node, ast.stmt):
            edits.append(without(draft.text, draft.syntax.tree, node, keeps_comments=False))
        elif not isinstance(parent, ast.Dict):
            edits.append(draft.text.edit(node, "None"))
        elif node is next(value for value in parent.values if value in user.omitted):
            spans = [
                Span(draft.text.span(key or value).start, draft.text.with_parentheses(value).end)
                for key, value in zip(parent.keys, parent.values, strict=True)
            ]
            edits += draft.text.removing(
                spans,
                [span for span, value in zip(spans, parent.values, strict=True) if value in user.omitted],
            )
    return edits


def _sides(op: Op) -> tuple[ast.expr, ast.AST] | None:
    if op.target:
        return op.target, op.node
    return (
        (op.node.targets[0], op.node.value)
        if isinstance(op.node, ast.Assign) and len(op.node.targets) == 1
        else None
    )


def _is_plumbing_word(target: ast.expr) -> bool:
    return bool({"next", "op"}.intersection(word_of(target).split("_")))
