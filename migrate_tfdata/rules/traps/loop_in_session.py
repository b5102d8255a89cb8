"""A dataset is iterated, or run, where a graph is being built."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Site, Trace
from migrate_tfdata.analysis.values import Dataset, atoms, leaves
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code


def loop_in_session(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    """For the modules that keep their graph. Anywhere else the session simply goes."""
    for site, _ in trace.eager_loops:
        is_in_a_graph = site.node in site.frame.ops and not trace.is_eager
        if site.frame.module in drafts and is_in_a_graph and not _is_only_for_eager_mode(site):
            message = (
                "a dataset cannot be iterated while a graph is being built; "
                "build it in `compat_shims.eager()`, and loop over `compat_shims.batches(dataset)`"
            )
            drafts[site.frame.module].report(site.node, Code.LOOP_IN_SESSION, message)
    for run in trace.runs:
        if run.site.frame.module in drafts and atoms(leaves(run.fetches.value), Dataset):
            message = "a session cannot run a dataset; loop over it, or take `next(iter(dataset))`"
            drafts[run.site.frame.module].report(run.site.node, Code.LOOP_IN_SESSION, message)


def _is_only_for_eager_mode(site: Site) -> bool:
    around = site.frame.module.syntax.ancestors(site.node)
    return any(isinstance(node, ast.If) and "executing_eagerly" in ast.unparse(node.test) for node in around)
