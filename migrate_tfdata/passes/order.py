"""Build the graph of a selection, and put it through the passes."""

from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import Handle, Initializer, leaves
from migrate_tfdata.flow.branches import add_branch_inputs, check_apart, graph_branches
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.consumers import add_keras_calls
from migrate_tfdata.flow.endings import Endings
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.records import records_in
from migrate_tfdata.flow.remains import Remains
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.feeds import check_feeds
from migrate_tfdata.passes.loops import raise_loops
from migrate_tfdata.passes.outline import outline
from migrate_tfdata.passes.plumbing import remove_plumbing
from migrate_tfdata.passes.queues import check_queues, check_translations
from migrate_tfdata.passes.specs import keep_specs
from migrate_tfdata.passes.steps import Model, add_steps, catch_stop_iteration, drop_needless_steps
from migrate_tfdata.passes.threads import keep_stop_requests
from migrate_tfdata.passes.variables import reuse_variables


def rewritten(selection: Selection, readers: Readers, model: Model | None = None) -> Builder:
    check_queues(selection)
    selection.graph_branches = graph_branches(selection)
    check_apart(selection)
    selection.records = records_in(selection)
    builder = Builder(selection, readers)
    runs = Runs(builder)
    builder.add_streams()
    runs.add([run for run in selection.facts.trace.runs if _leaves_the_graph(selection, run)])
    add_keras_calls(builder)
    add_branch_inputs(builder)
    if model:
        add_steps(builder, runs, model)
    builder.add_boundaries()
    Remains(builder).settle()
    runs.add_starts()

    check_translations(builder)
    outline(builder)
    keep_specs(builder)
    check_feeds(builder)
    reuse_variables(builder)
    keep_stop_requests(builder)
    remove_plumbing(builder)
    endings = Endings(selection.facts, readers)
    raise_loops(builder, endings)
    catch_stop_iteration(builder, endings)
    drop_needless_steps(builder.graph)
    return builder


def _leaves_the_graph(selection: Selection, run: Run) -> bool:
    if run.site.frame.module not in selection.modules:
        return False
    if selection.drops_all_plumbing or selection.is_lazy(run.fetches.value):
        return True
    starts = (one for one in leaves(run.fetches.value) if isinstance(one, (Handle, Initializer)))
    return any(selection.is_plumbing_atom(one.iterator) for one in starts) or any(
        map(selection.is_plumbing_atom, run.starts)
    )
