"""Make stages start afresh for each pass, as they did at each run of an initializer.

dataset.shuffle(8, seed=1)  ->  dataset.apply(fresh_shuffle(8, seed=1))
dataset.cache().repeat(2)   ->  dataset.apply(fresh_stages(lambda data: data.cache().repeat(2)))
Dataset.list_files(pattern)  ->  fresh(lambda: Dataset.list_files(pattern))
"""

import ast

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import DataIterator, Dataset, GraphState, atoms, leaves, sources_of
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.spans import Edit, Span
from migrate_tfdata.rules.names.reference import method_span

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
    """The `renewed` stages are written within the call of `last`."""
    text, node = draft.text, last.site.node
    first = _first_method_call(last, renewed)
    if first is None:
        return [text.edit(node, f"{draft.helper('fresh')}(lambda: ", node, ")")]
    method = method_span(draft, first)
    if first is node and last.op == "shuffle" and text[method].startswith("shuffle"):
        arguments = Span(text.span(first.func).end, method.end)
        return [text.edit(method, f"apply({draft.helper('fresh_shuffle')}", arguments, ")")]
    name = unused_name(["data", "elements"], {one.id for one in ast.walk(node) if isinstance(one, ast.Name)})
    opening = f".apply({draft.helper('fresh_stages')}(lambda {name}: {name}."
    # Other rules may rewrite the methods on either side of this dot.
    dot = text.text.rindex(".", 0, method.start)
    return [text.edit(Span(dot, dot + 1), opening), text.edit(node, node, "))")]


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
