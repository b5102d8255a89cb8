"""A dataset is iterated, or run, where a graph is being built.

for batch in dataset:               ->  for batch in batches(dataset):
    sess.run(step, {x: batch})      ->      sess.run(step, {x: batch.numpy()})
"""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Frame, Site, Trace
from migrate_tfdata.analysis.values import Container, Dataset, Form, Tensor, atoms, leaves, only, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.findings import Code

_EAGER_ATTRIBUTES = ("dtype", "numpy", "shape")
_LOOKING = ("len", "print", "type")


class LoopInGraph(NamedTuple):
    """A loop that can be fixed, provided that its dataset can be built eagerly."""

    site: Site
    dataset: ast.expr
    uses: list[ast.expr]
    """Where the graph or other code is given a part of an element, which has to be a NumPy value."""


def loops_in_graphs(trace: Trace) -> list[LoopInGraph]:
    """One text serves all calls, so a loop has to be fixable however it is reached."""
    in_graph = {stage for one in trace.iterators for last in one.datasets for stage in last.upstream()}
    loops, unfixable = [], set()
    for site, last in _iterations(trace):
        needs_graph = any(one in in_graph or one.sources or one.op == "unknown" for one in last.upstream())
        if not needs_graph and (loop := _as_loop(trace, site)):
            loops.append(loop)
        else:
            unfixable.add(site.node)
    return [loop for loop in loops if loop.site.node not in unfixable]


def loop_in_session(trace: Trace, drafts: Mapping[Module, Draft], eager: list[LoopInGraph]) -> None:
    """For the modules that keep their graph. The datasets of the `eager` loops are built eagerly."""
    fixes = {loop.site.node: loop for loop in eager}
    for site in {site.node: site for site, _ in _iterations(trace) if site.frame.module in drafts}.values():
        if site.node in fixes:
            _fix(drafts[site.frame.module], fixes[site.node])
        else:
            message = (
                "a dataset cannot be iterated while a graph is being built; "
                "build it in `compat_shims.eager()`, and loop over `compat_shims.batches(dataset)`"
            )
            drafts[site.frame.module].report(site.node, Code.LOOP_IN_SESSION, message)
    for run in trace.runs:
        if run.site.frame.module in drafts and atoms(leaves(run.fetches.value), Dataset):
            message = "a session cannot run a dataset; loop over it, or take `next(iter(dataset))`"
            drafts[run.site.frame.module].report(run.site.node, Code.LOOP_IN_SESSION, message)


def _iterations(trace: Trace) -> Iterator[tuple[Site, Dataset]]:
    for site, last in trace.eager_loops:
        if site.node in site.frame.ops and not trace.is_eager and not _is_only_for_eager_mode(site):
            yield site, last


def _is_only_for_eager_mode(site: Site) -> bool:
    around = site.frame.module.syntax.ancestors(site.node)
    return any(isinstance(node, ast.If) and "executing_eagerly" in ast.unparse(node.test) for node in around)


def _as_loop(trace: Trace, site: Site) -> LoopInGraph | None:
    frame, loop = site.frame, site.frame.module.syntax.parents[site.node]
    if not isinstance(loop, ast.For):
        return None
    dataset, target = _dataset_and_target(loop)
    given, reads = frame.values.get(dataset, ()), _reads_of(trace, frame, target)
    is_stored = any(
        isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)) for node in ast.walk(target)
    )
    is_shared = any(home is not frame or len(frame.reaching[read]) > 1 for home, read in reads)
    if is_stored or is_shared or len(atoms(given, Dataset)) < len(given):
        return None
    parts = [_part_read(frame, read) for _, read in reads]
    uses = [part for part in parts if not _is_eager_use(frame, part)]
    feeds = [run.feed.node for run in trace.runs if run.feed and run.feed.node and run.site.frame is frame]
    is_only_fed = all(any(contains(feed, part) for feed in feeds) for part in uses)
    if not is_only_fed and _may_need_tensors(trace, frame, loop, parts):
        return None
    return LoopInGraph(site, dataset, uses)


def _dataset_and_target(loop: ast.For) -> tuple[ast.expr, ast.expr]:
    match loop.iter, loop.target:
        case ast.Call(func=ast.Name(id="enumerate"), args=[dataset, *_]), ast.Tuple(elts=[_, element]):
            return dataset, element
    return loop.iter, loop.target


def _reads_of(trace: Trace, frame: Frame, target: ast.expr) -> list[tuple[Frame, ast.expr]]:
    definitions = {frame.definitions[node] for node in ast.walk(target) if node in frame.definitions}
    return [
        (home, read)
        for home in trace.frames
        for read, reaching in home.reaching.items()
        if isinstance(read, ast.expr) and not definitions.isdisjoint(reaching)
    ]


def _part_read(frame: Frame, read: ast.expr) -> ast.expr:
    """The whole of `batch["image"]`, for the read of `batch`."""
    parent = frame.module.syntax.parents[read]
    if isinstance(parent, ast.Subscript) and only(frame.values.get(read, ()), Container):
        return _part_read(frame, parent)
    return read


def _is_eager_use(frame: Frame, part: ast.expr) -> bool:
    """Whether this works on an eager tensor in graph scope too."""
    match frame.module.syntax.parents[part]:
        case ast.Attribute(attr=attribute):
            return attribute in _EAGER_ATTRIBUTES
        case ast.Call(func=ast.Name(id=function)):
            return function in _LOOKING
    return False


def _may_need_tensors(trace: Trace, frame: Frame, loop: ast.For, parts: list[ast.expr]) -> bool:
    """Whether something that is made of an element may be fetched, or be asked for its value."""
    runs = (run for run in trace.runs if (frame, loop) in run.site.loops)
    if not all(sources_of((fetched,)) for run in runs for fetched in leaves(run.fetches.value)):
        return True
    callees = (callee for node in ast.walk(loop) for callee in frame.callees.get(node, ()))
    code = [loop, *(inner.scope.node for callee in callees for inner in callee.below())]
    asked = (node for root in code for node in ast.walk(root) if isinstance(node, ast.Attribute))
    return any(node.attr in ("eval", "numpy") and node.value not in parts for node in asked)


def _fix(draft: Draft, loop: LoopInGraph) -> None:
    text = draft.text
    # The dataset's own code may move into an `eager()` block, so the call goes on either side of it.
    start, end = text.span(loop.dataset)
    before, after = Span(start - 1, start), Span(end, end + 1)
    draft.edits.append(text.edit(before, text[before], f"{draft.bridge('batches')}("))
    draft.edits.append(text.edit(after, ")", text[after]))
    draft.explain(loop.site.node, Code.LOOP_IN_SESSION, "`batches` reads a dataset in graph scope too")
    for part in loop.uses:
        tensor = only(loop.site.frame.values.get(part, ()), Tensor)
        if tensor and tensor.form is Form.DENSE:
            draft.edits.append(text.edit(part, part, ".numpy()"))
        else:
            draft.edits.append(text.edit(part, f"{draft.helper('to_numpy')}(", part, ")"))
        draft.explain(part, Code.LOOP_IN_SESSION, "a graph takes NumPy values, and no eager tensors")
