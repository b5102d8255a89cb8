"""Look at each kind of op that a graph seed can decide: dataset stages, queues and other random ops."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass, passes_of
from migrate_tfdata.analysis.trace import Frame, GraphSeed, Run, Seeding, Site, Start, Trace
from migrate_tfdata.analysis.values import (
    NONE,
    Argument,
    Const,
    Dataset,
    Dequeue,
    Effect,
    Queue,
    Value,
    atoms,
    in_order,
    join,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.pipelines import downstream
from migrate_tfdata.rules.behaviour.seeds import has_assigned_seed
from migrate_tfdata.rules.behaviour.splits import counts, stages
from migrate_tfdata.rules.behaviour.splits.loops import Stream, is_split
from migrate_tfdata.rules.behaviour.splits.op_counts import has_same_seed_on_shim
from migrate_tfdata.rules.behaviour.splits.uses import Use, uses_of
from migrate_tfdata.symbols import curated

_REASON = "the graph seed alone decides which elements are taken"
_REMEDY = "give this op a `seed` of its own"
_MASKS = ("boolean_mask", "dynamic_partition")
_CUTS = ("slice", "split")


def graph_seeded_splits(trace: Trace, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    """Such a flow stays on the shim. It needs a person unless that surely takes the same elements."""
    if not any(map(_is_set, trace.seeds)) and not has_assigned_seed(trace):
        return
    queues = [*_queues(trace), *_hand_built_queues(trace)]
    for site in (*_shuffling_stages(trace), *_draws(trace), *queues):
        module, seeding = site.frame.module, trace.seedings.get((site.frame, site.node))
        if module not in drafts or not module.dialect.builds_graphs:
            continue
        # A queue stays in the outer graph on the shim.
        is_in_dataset = bool(seeding and seeding.in_dataset) and site not in queues
        if not has_same_seed_on_shim(site, is_in_dataset):
            reason = f"{_REASON}, and TF2 may take others; {_REMEDY}"
            yield RefusalError(module, site.node, reason, Code.DATA_WOULD_DIFFER)
        elif drafts[module].regions or not drafts[module].needs_shim:
            refusal = RefusalError(module, site.node, f"{_REASON}, and eager code would take others")
            refusal.remedy = _REMEDY
            yield refusal


def _is_set(seed: GraphSeed) -> bool:
    call = seed.site.node
    return not (isinstance(call, ast.Call) and call.args and seed.site.frame.values.get(call.args[0]) == NONE)


def _has_graph_seed_alone(trace: Trace, seeding: Seeding) -> bool:
    is_seeded = any(map(_is_set, atoms(seeding.graph_seeds, GraphSeed))) or has_assigned_seed(trace)
    return is_seeded and seeding.op_seed is None


def _shuffles_by_graph_seed(trace: Trace, site: Site, arguments: dict[str, Argument]) -> bool:
    """For the readers and queues, which shuffle unless they are told not to."""
    seed = arguments.get("seed") or arguments.get("shuffle_seed") or Argument(NONE)
    is_seeded = any(_is_set(earlier) and earlier.site.time < site.time for earlier in trace.seeds)
    return (
        seed.value == NONE
        and arguments.get("shuffle", Argument(())).value != (Const(False),)
        and (is_seeded or has_assigned_seed(trace))
    )


def _shuffling_stages(trace: Trace) -> Iterator[Site]:
    for stage in trace.datasets:
        seeding = trace.seedings.get((stage.site.frame, stage.site.node))
        if stage.op.startswith("make_"):
            is_by_chance = _shuffles_by_graph_seed(trace, stage.site, stage.arguments)
        else:
            is_by_chance = seeding is not None and _has_graph_seed_alone(trace, seeding)
        if is_by_chance and stage.op == "RandomDataset":
            if stages.filters_for_good(downstream(trace, stage)):
                yield stage.site
        elif is_by_chance and _is_order_split(trace, stage):
            yield stage.site


def _is_order_split(trace: Trace, shuffled: Dataset) -> bool:
    following = downstream(trace, shuffled)
    if stages.cuts_the_order(following):
        return True
    for one in passes_of(trace):
        readers = [run for run in trace.runs if _reads_pass(run, one)]
        for last in (last for last in one.datasets if last is shuffled or last in following):
            if is_split(
                trace, Stream(one.site, readers, stages.is_one_epoch(last), counts.epoch_length(last))
            ):
                return True
    return False


def _reads_pass(run: Run, one: Pass) -> bool:
    if one.iterator not in run.reads:
        return False
    if one.session:
        return one.session in run.sessions
    return any(start.site == one.site for start in atoms(run.reads[one.iterator], Start))


def _draws(trace: Trace) -> Iterator[Site]:
    own_stages = {stage.site[:2] for stage in trace.datasets}
    for seeding in trace.seedings.values():
        if _has_graph_seed_alone(trace, seeding) and seeding.site[:2] not in own_stages:
            chooses = _chooses_in_stage if seeding.in_dataset else _chooses_before_pipeline
            if chooses(trace, seeding.site):
                yield seeding.site


def _chooses_in_stage(trace: Trace, draw: Site) -> bool:
    # A stage is made just before its function is traced.
    earlier = [stage for stage in trace.datasets if stage.is_random and stage.site.time < draw.time]
    if not earlier or not (earlier[-1].op == "filter" or stages.is_added_to_elements(draw)):
        return False
    return stages.filters_for_good([earlier[-1], *downstream(trace, earlier[-1])])


def _chooses_before_pipeline(trace: Trace, draw: Site) -> bool:
    """Rows are shuffled or masked as one tensor, and a part of them is read or fetched."""
    effect = draw.frame.allocations.get((draw.node, Effect))
    if not isinstance(effect, Effect):
        return False
    sources = [stage for stage in trace.datasets if not stage.inputs and effect in stage.sources]
    is_queued = any(effect in sources_of(_given(producer)) for producer in _producers(trace))
    fetching = [
        run
        for run in trace.runs
        if sources_of(run.fetches.value) == {effect} and not run.site.repeats_within(draw)
    ]
    is_shuffle = effect.name == "random.shuffle"
    if (sources or is_queued or (fetching and is_shuffle)) and _is_selected_by(effect, is_shuffle):
        return True
    return is_shuffle and (
        any(_is_order_split(trace, source) for source in sources)
        or any(Use.DIVIDED in uses_of(run.site.frame, run.site.node) for run in fetching)
    )


def _is_selected_by(effect: Effect, is_shuffle: bool) -> bool:
    for node, value in effect.site.frame.values.items():
        is_slice = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
        name = counts.called_name(node)
        selects = name in _MASKS or (is_shuffle and (is_slice or name in _CUTS))
        if selects and effect in sources_of(value):
            return True
    return False


def _given(op: Queue | Dequeue) -> Value:
    return join(*(argument.value for argument in op.arguments.values()))


def _producers(trace: Trace) -> list[Queue | Dequeue]:
    ops = (op for dequeue in trace.dequeues for op in _chain(dequeue))
    return [op for op in dict.fromkeys(ops) if op.name in curated.PRODUCERS]


def _chain(last: Dequeue) -> list[Queue | Dequeue]:
    """An op that takes from a queue, and those that fill it."""
    ops: list[Queue | Dequeue] = [last]
    for op in ops:
        owners = op.owners if isinstance(op, Dequeue) else ()
        earlier: list[Queue | Dequeue] = [*atoms(join(_given(op), owners), Queue)]
        earlier += in_order(sources_of(_given(op)), Dequeue)
        ops += [one for one in earlier if one not in ops]
    return ops


def _queues(trace: Trace) -> Iterator[Site]:
    for last in trace.dequeues:
        chain = _chain(last)
        shuffling = [
            op
            for op in chain
            if (op.name in curated.PRODUCERS or "shuffle" in op.name)
            and _shuffles_by_graph_seed(trace, op.site, op.arguments)
        ]
        readers = [run for run in trace.runs if last in sources_of(run.fetches.value)]
        is_one_epoch = any(op.arguments.get("num_epochs", Argument(())).value == (Const(1),) for op in chain)
        stream = Stream(last.site, readers, is_one_epoch, counts.queue_length(chain))
        if shuffling and is_split(trace, stream):
            yield shuffling[0].site


def _hand_built_queues(trace: Trace) -> Iterator[Site]:
    """The analysis does not model these, so only runs that fetch straight from one are seen."""
    readers: dict[tuple[Frame, ast.Call], list[Run]] = {}
    for run in trace.runs:
        frame, taking = counts.written_as(run.site.frame, run.fetches.node)
        if isinstance(taking, ast.Call) and isinstance(taking.func, ast.Attribute):
            frame, queue = counts.written_as(frame, taking.func.value)
            is_shuffled = counts.called_name(queue) == "RandomShuffleQueue"
            if isinstance(queue, ast.Call) and is_shuffled and taking.func.attr.startswith("dequeue"):
                readers.setdefault((frame, queue), []).append(run)
    for (frame, queue), runs in readers.items():
        site = runs[0].site._replace(frame=frame, node=queue, loops=())
        named = {word.arg: Argument(frame.values.get(word.value, ())) for word in queue.keywords if word.arg}
        stream = Stream(site, runs, is_one_epoch=True, epoch_length=None, has_only_data=True)
        if _shuffles_by_graph_seed(trace, site, named) and is_split(trace, stream):
            yield site
