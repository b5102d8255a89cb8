"""The order in which the graph of a selection is built."""

from collections.abc import Callable

from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import Handle, Initializer, leaves
from migrate_tfdata.flow.branches import add_branch_inputs, check_apart, graph_branches
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.consumers import add_keras_calls
from migrate_tfdata.flow.filled_queues import add_fillings
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.records import records_in
from migrate_tfdata.flow.remains import Remains
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.flow.starts.passes import Starts


def build_graph(
    selection: Selection, readers: Readers, add_model_runs: Callable[[Builder, Runs], None] | None = None
) -> Builder:
    """Raises a `RefusalError` for code that the graph cannot express."""
    selection.graph_branches = graph_branches(selection)
    check_apart(selection)
    selection.records = records_in(selection)
    builder = Builder(selection, readers)
    runs = Runs(builder)
    builder.add_streams()
    add_fillings(builder)
    runs.add([run for run in selection.facts.trace.runs if _leaves_the_graph(selection, run)])
    add_keras_calls(builder)
    add_branch_inputs(builder)
    if add_model_runs:
        add_model_runs(builder, runs)
    builder.add_boundaries()
    Remains(builder).settle()
    Starts(runs).add()
    return builder


def _leaves_the_graph(selection: Selection, run: Run) -> bool:
    if run.site.frame.module not in selection.modules:
        return False
    if selection.drops_all_plumbing or selection.is_lazy(run.fetches.value):
        return True
    fetched = [one.iterator for one in leaves(run.fetches.value) if isinstance(one, (Handle, Initializer))]
    return any(map(selection.is_plumbing_atom, [*fetched, *run.starts]))
