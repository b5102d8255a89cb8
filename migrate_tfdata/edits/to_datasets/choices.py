"""`if shuffle: x = shuffle_batch(...) else: x = batch(...)` chooses a dataset, and then reads that once."""

import ast
from dataclasses import dataclass

from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.layout import shifted
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.edits.to_datasets.calls import Call


@dataclass
class Choice:
    draft: Draft
    node: ast.If
    endings: dict[ast.AST, list[ast.stmt]]
    """For each branch's batching call, its statement and the `return` that may follow it."""
    taken: set[str]
    dataset: str = ""
    examples: str = ""

    def shared_examples(self, call: Call, parts: list[Part]) -> list[Part]:
        """The same tensors in each branch are mapped once, in front of the `if`."""
        given = [
            [ast.dump(node) for node in (*one.args[:1], *one.keywords) if _describes_examples(node)]
            for one in self.endings
            if isinstance(one, ast.Call) and not ast.unparse(one.func).endswith("_join")
        ]
        read = {node.id for part in parts if isinstance(part, ast.AST) for node in _names(part)}
        elsewhere = (node for node in _names(self.node) if not any(node in _names(c) for c in self.endings))
        is_same = len(given) == len(self.endings) and all(one == given[0] for one in given)
        bindings = [node for name in read for node in call.site.frame.scope.bindings.get(name, [None])]
        if all(isinstance(node, ast.arg) for node in bindings):
            return parts  # The caller does the mapping.
        if not is_same or read.intersection(node.id for node in elsewhere) or _has_positional_options(call):
            return parts
        if not self.examples:
            self.examples = self._new_name("examples")
            self.draft.restructuring.before.setdefault(self.node, []).append(
                f"{self.examples} = {self._code(parts, call.site.node)}"
            )
        return [self.examples]

    def choose(self, call: Call, dataset: list[Part], reading: str) -> None:
        """`reading` is the code that takes an element, with `{}` for the dataset."""
        draft, (statement, *rest) = self.draft, self.endings[call.site.node]
        if not self.dataset:
            self.dataset = self._new_name("batches")
            head = f"{draft.text[statement.targets[0]]} =" if isinstance(statement, ast.Assign) else "return"
            lines = [f"{head} {reading.format(self.dataset)}", *(draft.text[one] for one in rest)]
            draft.restructuring.after[self.node] = lines
        call.replace(*dataset)
        draft.edits.append(draft.text.edit(statement, f"{self.dataset} = ", call.site.node))
        draft.restructuring.removed.update(rest)

    def _new_name(self, wanted: str) -> str:
        self.taken.add(name := unused_name([wanted], self.taken))
        return name

    def _code(self, parts: list[Part], at: ast.AST) -> str:
        text, edits = self.draft.text, self.draft.edits
        code = "".join(part if isinstance(part, str) else text.render(edits, part) for part in parts)
        return shifted(code, remove=self.draft.indent_of(at))


def find_choices(batching: list[Call]) -> dict[ast.AST, Choice]:
    """By batching call. Every branch of the `if` has to end in one, and do the same with its result."""
    nodes, found = {call.site.node for call in batching}, dict[ast.AST, Choice]()
    for call in batching:
        parents = call.draft.syntax.parents
        outer = parents[call.draft.syntax.statement_of(call.site.node)]
        while isinstance(outer, ast.If) and getattr(parents[outer], "orelse", None) == [outer]:
            outer = parents[outer]
        if not isinstance(outer, ast.If) or call.site.node in found:
            continue
        endings = [_ending(block, nodes) for block in _branches(outer)]
        if all(endings) and len({_after_the_call(ending) for ending in endings}) == 1:
            taken = call.site.frame.scope.names() | call.draft.new_names
            choice = Choice(call.draft, outer, {_call_in(ending[0]): ending for ending in endings}, taken)
            found.update(dict.fromkeys(choice.endings, choice))
    return found


def _branches(node: ast.If) -> list[list[ast.stmt]]:
    is_chain = len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If)
    return [node.body, *(_branches(node.orelse[0]) if is_chain else [node.orelse])]  # type: ignore[arg-type]


def _ending(block: list[ast.stmt], calls: set[ast.AST]) -> list[ast.stmt]:
    if block and _call_in(block[-1]) in calls:
        return block[-1:]
    is_returned = len(block) > 1 and isinstance(block[-1], ast.Return) and _call_in(block[-2]) in calls
    return block[-2:] if is_returned else []


def _call_in(statement: ast.stmt) -> ast.AST:
    is_plain = isinstance(statement, ast.Return) or len(getattr(statement, "targets", ())) == 1
    return getattr(statement, "value", statement) if is_plain else statement


def _after_the_call(ending: list[ast.stmt]) -> tuple[str, ...]:
    return tuple(map(ast.unparse, [*getattr(ending[0], "targets", []), *ending[1:]]))


def _describes_examples(node: ast.AST) -> bool:
    return not isinstance(node, ast.keyword) or node.arg in ("tensors", "enqueue_many", "keep_input")


def _has_positional_options(call: Call) -> bool:
    named = {keyword.arg for keyword in getattr(call.site.node, "keywords", ())}
    return not named.issuperset(call.arguments.keys() & {"enqueue_many", "keep_input"})


def _names(node: ast.AST) -> list[ast.Name]:
    return [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
