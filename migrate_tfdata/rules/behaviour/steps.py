"""Give code TF2's names, and keep what it did."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.passes import Pass
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset, join
from migrate_tfdata.edits.alignment import realign
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.order import keep_order
from migrate_tfdata.rules.behaviour.pipelines import keep_pipeline_behaviour
from migrate_tfdata.rules.behaviour.tensors import rewrite_tensor_behaviour
from migrate_tfdata.rules.names.keras import rewrite_keras
from migrate_tfdata.rules.names.rename import rewrite_names
from migrate_tfdata.rules.speed.steps import keep_speed


def keep_behaviour(
    trace: Trace, drafts: Mapping[Module, Draft], passes: list[Pass], rebuilt: set[Dataset]
) -> Iterator[RefusalError]:
    collect_values(trace, drafts)
    for draft in drafts.values():
        yield from rewrite_names(draft, trace)
        if draft.module.dialect in (Dialect.TF1, Dialect.COMPAT):
            yield from rewrite_keras(draft)
        if draft.module.dialect.builds_graphs:
            yield from rewrite_tensor_behaviour(draft)
    for site in trace.scalar_prints:
        if site.frame.module in drafts:
            _print_scalars_as_before(drafts[site.frame.module], site.node)
    yield from keep_order(trace, drafts, passes, rebuilt)
    yield from keep_pipeline_behaviour(trace, drafts, passes)
    keep_speed(trace, drafts)
    for draft in drafts.values():
        realign(draft)


def collect_values(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    for frame in (frame for frame in trace.frames if frame.module in drafts):
        values = drafts[frame.module].values
        for node, value in frame.values.items():
            values[node] = join(values[node], value) if node in values else value


def _print_scalars_as_before(draft: Draft, node: ast.AST) -> None:
    is_settled = draft.module.is_on_shim or draft.module.is_bridged  # It has run on TF2 as it is.
    if not (draft.prints_scalars or is_settled or "set_printoptions(legacy" in draft.text.text):
        draft.prints_scalars = True
        message = (
            "NumPy 2 would print these scalars as `np.int64(1)`, so the module now asks for the old style"
        )
        draft.report(node, Code.SCALAR_PRINTING, message)
