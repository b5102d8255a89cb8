"""Each step of a `Model` is called, and its calls agree with its definition."""

import ast
from collections.abc import Iterator

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.losses.rewrite import Side
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step


def wrong_model_steps(new: Side) -> Iterator[BrokenLink]:
    uncalled = dict(new.model_steps)
    for step in new.steps if uncalled else ():
        for call in step.calls:
            if definition := new.model_step(step, call.func):
                name = last_name(call.func)
                uncalled.pop((step.path, step.routine, name), None)
                if objection := _objection(step, call, definition):
                    yield BrokenLink(step.path, call.lineno, f"the step `{name}` {objection}")
    for (path, _, name), definitions in uncalled.items():
        yield BrokenLink(path, definitions[0].lineno, f"the step `{name}` would never be called")


def _objection(step: Step, call: ast.Call, definition: ast.Call) -> str | None:
    feeds = next((keyword.value for keyword in definition.keywords if keyword.arg == "feeds"), None)
    if isinstance(feeds, ast.List) and len(call.args) < len(feeds.elts):
        return "would not get a value for each of its feeds"
    if not definition.args and not (isinstance(step.node, ast.Expr) and step.node.value is call):
        return "would return nothing"
    match step.node, definition.args:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=value), [ast.List(elts=fetches)] if (
            value is call
        ):
            is_starred = any(isinstance(one, ast.Starred) for one in (*targets, *fetches))
            if len(targets) != len(fetches) and not is_starred:
                return "would return another number of values than are unpacked"
    return None
