"""Make stages start afresh for each pass, as they did at each run of an initializer.

dataset.shuffle(8, seed=1)  ->  dataset.apply(fresh_shuffle(8, seed=1))
dataset.cache().repeat(2)   ->  dataset.apply(fresh_stages(lambda data: data.cache().repeat(2)))
Dataset.list_files(pattern)  ->  fresh(lambda: Dataset.list_files(pattern))
"""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.scopes import blocks_of, contains, end_position, position
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import DataIterator, Dataset, GraphState, atoms, leaves, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Edit, Span
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.reference import method_span
from migrate_tfdata.rules.speed.routes import receiver_of

_ONLY_METHODS = ("cache", "shuffle")


def may_show_its_order(trace: Trace, iterators: set[DataIterator]) -> bool:
    """False only if one iterator reads the data, and no run hands it out other than through the model."""
    fetched = [
        sources_of((tensor,))
        for run in trace.runs
        if not iterators.isdisjoint(run.reads)
        for tensor in leaves(run.fetches.value)
    ]
    is_modelled = (any(type(source) is GraphState for source in one) for one in fetched if one)
    return len(iterators) != 1 or not fetched or not all(is_modelled)


def in_fresh(draft: Draft, last: Dataset, renewed: list[Dataset]) -> list[Edit]:
    """The `renewed` stages are written within the call of `last`, or in statements that are chained to it."""
    text, node = draft.text, last.site.node
    earliest = min(renewed, key=lambda stage: end_position(stage.site.node))
    if not contains(node, earliest.site.node):
        return _gathered(draft, earliest, last)
    first = _first_method_call(last, renewed)
    if first is None:
        return [text.edit(node, f"{draft.helper('fresh')}(lambda: ", node, ")")]
    method = method_span(draft, first)
    if first is node and last.op == "shuffle" and text[method].startswith("shuffle"):
        arguments = Span(text.span(first.func).end, method.end)
        return [text.edit(method, f"apply({draft.helper('fresh_shuffle')}", arguments, ")")]
    return _from_dot(draft, first, node, [], [node])


def chained_statements(stage: Dataset, last: Dataset) -> list[ast.Assign]:
    """The neighbouring statements `x = x.method(...)` that lead from one stage to the other, if any do."""
    syntax = stage.site.frame.module.syntax
    if stage.site.frame is not last.site.frame:
        return []
    first, final = syntax.statement_of(stage.site.node), syntax.statement_of(last.site.node)
    block = next(block for block in blocks_of(syntax.parents[first]) if first in block)
    between = block[block.index(first) : block.index(final) + 1] if final in block else []
    statements = [one for one in between if isinstance(one, ast.Assign) and _extends_its_target(one)]
    if len(statements) < len(between) or len({ast.unparse(one.targets[0]) for one in statements}) != 1:
        return []
    is_in_chain = stage.site.node in _chain(statements[0].value) and last.site.node in _chain(
        statements[-1].value
    )
    return statements if is_in_chain else []


def _extends_its_target(statement: ast.Assign) -> bool:
    target, calls = statement.targets[0], _chain(statement.value)
    if len(statement.targets) > 1 or not isinstance(target, ast.Name) or not calls:
        return False
    mentions = [one for one in ast.walk(statement.value) if isinstance(one, ast.Name) and one.id == target.id]
    root = receiver_of(calls[0])
    return mentions == [root] and position(root) == position(statement.value)


def _chain(node: ast.expr) -> list[ast.Call]:
    """The calls of `x.first().second()`, in that order."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return [*_chain(node.func.value), node]
    return []


def _gathered(draft: Draft, stage: Dataset, last: Dataset) -> list[Edit]:
    """The earlier statements go, and their calls move in front of those of the last."""
    text = draft.text
    *earlier, final = statements = chained_statements(stage, last)
    moved = [
        Span(text.span(receiver_of(_chain(one.value)[0])).end, text.span(one.value).end) for one in earlier
    ]
    draft.restructuring.removed.update(earlier)
    for statement in earlier:
        draft.explain(statement, Code.SAME_ORDER, "this has to start afresh together with the later `repeat`")
    return _from_dot(draft, _chain(final.value)[0], last.site.node, moved, statements)


def _from_dot(
    draft: Draft, first: ast.Call, last: ast.AST, moved: list[Span], code: Sequence[ast.AST]
) -> list[Edit]:
    """Put the `moved` calls, and those from `first` to `last`, into `fresh_stages`."""
    text = draft.text
    taken = {one.id for root in code for one in ast.walk(root) if isinstance(one, ast.Name)}
    name = unused_name(["data", "elements"], taken)
    opening = f".apply({draft.helper('fresh_stages')}(lambda {name}: {name}"
    # Other rules may rewrite the methods on either side of this dot.
    dot = text.text.rindex(".", 0, method_span(draft, first).start)
    return [text.edit(Span(dot, dot + 1), opening, *moved, "."), text.edit(last, last, "))")]


def _first_method_call(last: Dataset, renewed: list[Dataset]) -> ast.Call | None:
    """The earliest call of the chain that has to start afresh. None if that is no method of a dataset."""
    call, frame = last.site.node, last.site.frame
    while isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        receiver = call.func.value
        if not any(contains(receiver, stage.site.node) for stage in renewed):
            is_dataset = atoms(frame.values.get(receiver, ()), Dataset) or call.func.attr in _ONLY_METHODS
            return call if is_dataset else None
        call = receiver
    return None
