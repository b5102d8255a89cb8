"""Each run took an element, and computed its tensors from that one.

Both checks read a module from top to bottom, so they see only the plain cases, in which a variable holds what
the last statement above gave it.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.plumbing_names import BATCHERS, QUEUE_METHODS
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import GIVE_PLAIN_VALUES, Variable
from migrate_tfdata.trees import walk

RUNS = ("eval", "evaluate", "run")
_FETCHING = GIVE_PLAIN_VALUES | {
    "as_numpy_iterator",
    "dtype",
    "get_shape",
    "iter",
    "map_structure",
    "shape",
    "to_numpy",
}


def _reads(side: Side, step: Step, code: list[ast.AST]) -> set[Variable | None]:
    nodes = (node for part in code for node in walk(part) if isinstance(node, (ast.Name, ast.Attribute)))
    read = (node for node in nodes if isinstance(node.ctx, ast.Load) and not side.is_of_library(step, node))
    return {side.variables.of(step, node) for node in read}


def runs_that_take(old: Side, plumbing: Plumbing) -> set[ast.Call]:
    """The calls of `run` and `eval` that plainly take an element."""
    holders: set[Variable | None] = set()
    runs = set()
    for step in old.steps:
        for call in (call for call in step.calls if last_name(call.func) in RUNS):
            fetches: list[ast.AST] = [call.func] if last_name(call.func) == "eval" else list(call.args[:1])
            # One dict may hold an iterator beside its tensors.
            fetches = [fetch for fetch in fetches if not _is_plumbing_op(fetch)]
            if not holders.isdisjoint(_reads(old, step, fetches)) and plumbing.includes(step, call):
                runs.add(call)
        takes = any(
            old.tensorflow_call(call) in BATCHERS
            or (last_name(call.func) in {"get_next", *QUEUE_METHODS} and plumbing.includes(step, call))
            for call in step.calls
        )
        is_derived = not holders.isdisjoint(_reads(old, step, step.header)) and step.words.isdisjoint(
            _FETCHING
        )
        targets = {old.variables.of(step, target) for target in step.targets}
        if takes or is_derived:
            holders |= targets
        else:
            holders -= targets
    return runs


def _is_plumbing_op(fetch: ast.AST) -> bool:
    named = fetch.func if isinstance(fetch, ast.Call) else fetch
    return last_name(named) in ("initializer", "make_initializer", "string_handle")


def stale_tensors(rewrite: Rewrite, plumbing: Plumbing) -> Iterator[BrokenLink]:
    """Finds a tensor that was computed from one element, and is read after the next one has been taken."""
    new = rewrite.new
    inputs: dict[Variable | None, set[Variable | None]] = {}
    takers = {step.path for step in rewrite.old.steps if "run" in step.words or "eval" in step.words}
    texts = new.version.texts
    eager = {path for path in takers if not (plumbing.is_on_shim[path] or "graph_iterator" in texts[path])}
    stale: set[Variable | None] = set()
    for step in new.steps if eager else ():
        targets = {new.variables.of(step, target) for target in step.targets if isinstance(target, ast.Name)}
        if not (inputs or stale or targets & plumbing.elements.holders):
            continue
        read = _reads(new, step, step.header)
        for name, *_ in filter(None, read & stale):
            yield BrokenLink(step.path, step.line, f"`{name}` would belong to an earlier element")
        stale -= read | targets
        if isinstance(step.node, ast.For) or not step.words.isdisjoint(("get_next", "next")):
            taken = targets & plumbing.elements.holders
            stale.update(variable for variable, sources in inputs.items() if sources & taken)
        sources = read.union(*(inputs.get(variable, ()) for variable in read)) - targets
        for variable in targets:
            inputs.pop(variable, None)
            is_tensor = variable in plumbing.elements.holders and step.words.isdisjoint(_FETCHING)
            if is_tensor and isinstance(step.node, ast.Assign) and step.path in eager:
                inputs[variable] = sources
        stale -= targets
