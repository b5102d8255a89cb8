"""A run that stays in the graph is still given its fetches, its updates and its feeds."""

import ast
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from migrate_tfdata.check.losses.elements import RUNS
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step, word_of
from migrate_tfdata.trees import walk

_GRAPH_CALLS = ("Feeder", "graph_iterator", "inputs", "make_initializer", "step")
_FETCHING_KEYWORDS = ("fetches", "updates")


def operands(side: Side, step: Step, call: ast.Call) -> tuple[list[ast.expr], list[ast.expr]]:
    """What a call fetches, and all else that it is given. Both are empty unless it runs a graph."""
    if definition := side.model_step(step, call.func):
        fetches, feeds = _split(definition)
        return fetches, [*feeds, *call.args]
    if not (isinstance(call.func, ast.Attribute) and call.func.attr in ("eval", "run")):
        return [], []
    fetches, rest = _split(call)
    is_of_session = call.func.attr == "run" and fetches
    return (fetches, rest) if is_of_session else ([call.func.value], [*fetches, *rest])


def _split(call: ast.Call) -> tuple[list[ast.expr], list[ast.expr]]:
    fetches = [*call.args[:1], *(one.value for one in call.keywords if one.arg in _FETCHING_KEYWORDS)]
    others = (one.value for one in call.keywords if one.arg not in (*_FETCHING_KEYWORDS, "session"))
    return fetches, [*call.args[1:], *others]


def givings(side: Side, step: Step, code: list[ast.expr], ignored: Collection[str] = ()) -> list[str]:
    """A deed for each name and literal among the operands."""
    library = side.version.library_nodes(step.path)
    nodes = (node for operand in code for node in walk(operand) if node not in library)
    return [f"run with {word}" for word in map(word_of, nodes) if word and word not in ignored]


class GraphRuns:
    def __init__(self, rewrite: Rewrite, plumbing: Plumbing, added: list[Step]) -> None:
        self._old, self._new, self._plumbing, self._added = rewrite.old, rewrite.new, plumbing, added
        self._sessions = rewrite.sessions

    def duties(self, step: Step, run: ast.Call) -> Iterator[str]:
        fetches, rest = operands(self._old, step, run)
        items, starts = self._items(step, fetches), self._plumbing.starts
        staying = [item for item in items if self._stays_in_the_graph(step, item)]
        if staying:
            kept = [item for item in items if item in staying or not starts.may_be_in(step, item)]
            # The feed of a run that also starts a pass may have gone to the new dataset.
            feeds = self._items(step, rest) if kept == items else []
            yield from givings(self._old, step, [*kept, *feeds], ignored=self._sessions)

    def has_become_a_step(self, step: Step, call: ast.Call) -> bool:
        """That shows a run for what it is, also where its session comes from code that was not rewritten."""
        fetches = (
            self._items(step, operands(self._old, step, call)[0]) if last_name(call.func) in RUNS else []
        )
        return any(self._fetched.get((step.path, step.routine, ast.unparse(fetch))) for fetch in fetches)

    def starts_a_pass(self, step: Step, run: ast.Call) -> bool:
        """Whether it runs an iterator's initializer, and the new code does not."""
        items = self._items(step, run.args[:1])
        starts = (item for item in items if self._plumbing.starts.may_be_in(step, item))
        return not all(self._is_still_fetched(step, item) for item in starts)

    def _items(self, step: Step, code: list[ast.expr]) -> list[ast.expr]:
        """Displays are taken apart. Handles are left out, since the loop chooses the dataset now."""
        items, handles = [], self._plumbing.handles
        for node in code:
            if isinstance(node, ast.Dict):
                for key, value in zip(node.keys, node.values, strict=True):
                    if key and not handles.may_be_in(step, value):
                        # A call may be made earlier or be respelled, and is accounted for by itself.
                        has_call = any(isinstance(inner, ast.Call) for inner in walk(value))
                        items += [key] if has_call else [key, value]
            elif isinstance(node, (ast.List, ast.Tuple)):
                items += self._items(step, node.elts)
            elif not handles.may_be_in(step, node):
                items.append(node)
        return items

    def _stays_in_the_graph(self, step: Step, fetch: ast.expr) -> bool:
        """Code that computes a fetch eagerly has to name it, unless the name is gone."""
        is_part = last_name(fetch) in ("initializer", "op")
        owner = fetch.value if is_part and isinstance(fetch, ast.Attribute) else fetch
        variable = self._old.variables.of(step, owner)
        is_untouched = (
            variable and variable in self._new.bound and variable.name not in self._named_by_eager_code
        )
        return bool(is_untouched) or self._is_still_fetched(step, fetch)

    def _is_still_fetched(self, step: Step, fetch: ast.expr) -> bool:
        return (step.path, step.routine, ast.unparse(fetch)) in self._fetched

    @cached_property
    def _fetched(self) -> dict[tuple[Path, str, str], bool]:
        """What the new runs of each routine fetch, and whether a step does."""
        found: dict[tuple[Path, str, str], bool] = {}
        calls = [(step, call) for step in self._added for call in step.calls]
        for step, call in calls:
            for fetch in operands(self._new, step, call)[0]:
                for item in fetch.elts if isinstance(fetch, (ast.List, ast.Tuple)) else [fetch]:
                    key = (step.path, step.routine, ast.unparse(item))
                    found[key] = found.get(key) or bool(self._new.model_step(step, call.func))
        return found

    @cached_property
    def _named_by_eager_code(self) -> set[str]:
        def is_graph_call(step: Step, call: ast.Call) -> bool:
            return last_name(call.func) in _GRAPH_CALLS or bool(operands(self._new, step, call)[0])

        eager = (step for step in self._added if not any(is_graph_call(step, call) for call in step.calls))
        return {word for step in eager for word in step.words}
