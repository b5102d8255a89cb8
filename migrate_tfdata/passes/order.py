"""Build the graph of a selection, and put it through the passes."""

from functools import partial

from migrate_tfdata.flow.assemble import build_graph
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.feeds import check_feeds
from migrate_tfdata.passes.loops import raise_loops
from migrate_tfdata.passes.outline import outline
from migrate_tfdata.passes.plumbing import remove_plumbing
from migrate_tfdata.passes.queues import check_queues, check_translations, select_queue_feeds
from migrate_tfdata.passes.specs import keep_specs
from migrate_tfdata.passes.steps import add_steps, drop_needless_steps
from migrate_tfdata.passes.stop_iteration import catch_stop_iteration
from migrate_tfdata.passes.takes import Model
from migrate_tfdata.passes.threads import keep_stop_requests
from migrate_tfdata.passes.variables import reuse_variables


def rewritten(selection: Selection, readers: Readers, model: Model | None = None) -> Builder:
    check_queues(selection)
    select_queue_feeds(selection)
    builder = build_graph(selection, readers, partial(add_steps, model=model) if model else None)
    check_translations(builder)
    outline(builder)
    keep_specs(builder)
    check_feeds(builder)
    reuse_variables(builder)
    keep_stop_requests(builder)
    remove_plumbing(builder)
    raise_loops(builder)
    if model:
        catch_stop_iteration(builder, model)
    drop_needless_steps(builder.graph)
    return builder
