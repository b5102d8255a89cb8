"""Check that each queue has one reader, and put the translations of its parts together."""

import ast
from collections import Counter
from collections.abc import Collection, Mapping

from migrate_tfdata.analysis.hazards.bad_records import survived_bad_records
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import contains, position
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.tensorflow.moving import MOVING, STREAM
from migrate_tfdata.analysis.trace import Frame, Site, Trace
from migrate_tfdata.analysis.values import (
    Const,
    Container,
    Dequeue,
    Effect,
    Instance,
    Queue,
    Tensor,
    atoms,
    in_order,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.context import quoted, refuse
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.edits.to_datasets.batches import batches
from migrate_tfdata.edits.to_datasets.by_products import check_by_products
from migrate_tfdata.edits.to_datasets.calls import Call
from migrate_tfdata.edits.to_datasets.choices import find_choices
from migrate_tfdata.edits.to_datasets.producers import produced
from migrate_tfdata.edits.to_datasets.readers import records
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import Fate, api_name, verdict
from migrate_tfdata.symbols.ops import PYTHON_CALLS, RANDOM

_VARYING = RANDOM | PYTHON_CALLS


def translate_queues(trace: Trace, drafts: Mapping[Module, Draft], streamed: Collection[object]) -> None:
    """`streamed` are the sources whose tensors something else turns into a dataset."""
    for draft in drafts.values():
        _translate_names(draft, trace)
    check_by_products(trace, drafts)
    for frame, node, reason, remedy in survived_bad_records(trace):
        if frame.module in drafts:
            raise RefusalError(frame.module, node, reason, remedy=remedy)
    _Queues(trace, drafts, streamed).translate()


def _translate_names(draft: Draft, trace: Trace) -> None:
    module = draft.module
    for _, read, dotted in imported_reads(draft.syntax.scopes):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if api is None or verdict(api.name).fate is not Fate.QUEUE:
            continue
        if read.call is None:
            raise RefusalError(module, read.node, f"`tf.{api.name}` is passed on, and called out of sight")
        if api.name in curated.MATCHERS:
            sites = (found.site for frame in trace.frames for found in frame.definitions.values())
            statement = draft.syntax.statement_of(read.call)
            own = (site for site in sites if site.frame.module is module and contains(statement, site.node))
            if any(map(trace.writes_files_after, own)):
                raise RefusalError(module, read.node, "files are written before this looks for them")
            pattern = read.call.args[0] if read.call.args else read.call.keywords[0].value
            names: list[Part] = [f"sorted({draft.tf}.io.gfile.glob(", pattern, "))"]
            if _is_used_as_tensor(draft, trace, read.call):
                names = [f"{draft.tf}.constant(", *names, ")"]
            draft.edits.append(draft.text.edit(read.call, *names))


def _is_used_as_tensor(draft: Draft, trace: Trace, call: ast.Call) -> bool:
    holder = draft.syntax.parents[call]
    if not isinstance(holder, ast.Assign):
        return False
    frames = [frame for frame in trace.frames if holder.targets[0] in frame.definitions]
    made = {frame.definitions[holder.targets[0]] for frame in frames}
    reads = (
        read for frame in trace.frames for read, found in frame.reaching.items() if made.intersection(found)
    )
    return sum(1 for _ in dict.fromkeys(reads)) > 1


class _Queues:
    def __init__(self, trace: Trace, drafts: Mapping[Module, Draft], streamed: Collection[object]) -> None:
        self.trace, self.drafts = trace, drafts
        self.dequeues = [one for one in trace.dequeues if one.site.frame.module in drafts]
        self.frames = [frame for frame in trace.frames if frame.module in drafts]
        self.consumers = Counter[object](source for one in self.dequeues for source in _inputs(one))
        self.consumers.update(source for source in streamed if isinstance(source, Dequeue))
        self.threads: dict[ast.AST, str] = {}
        """The comprehensions that only made one copy of a pipeline for each thread, and how many."""
        self.choices = find_choices(
            [self._call(one) for one in self.dequeues if one.name in curated.BATCHERS]
        )

    def translate(self) -> None:
        joined = {one: self._thread_inputs(one) for one in self.dequeues if one.name in curated.BATCHERS}
        self._check_single_use()
        queues = (found for frame in self.frames for found in frame.allocations.values())
        for queue in {found.site.node: found for found in queues if isinstance(found, Queue)}.values():
            if queue.name in curated.PRODUCERS:
                call = self._call(queue)
                call.replace(*produced(call, queue.name))
        for node in dict.fromkeys(one.site.node for one in self.dequeues):
            same_line = [one for one in self.dequeues if one.site.node is node]
            self._translate(same_line, joined.get(same_line[0], []))

    def _call(self, made: Queue | Dequeue) -> Call:
        return Call(self.drafts[made.site.frame.module], made.site, made.arguments)

    def _translate(self, same_line: list[Dequeue], inputs: list[ast.expr]) -> None:
        dequeue, call = same_line[0], self._call(same_line[0])
        is_moving = any(self.consumers[one] for one in same_line)
        unbatched = [one.site.frame for one in same_line if is_moving and not self.consumers[one]]
        if len(set(map(_reader_node, same_line))) > 1 or not all(map(_returns_to_one_caller, unbatched)):
            raise call.refusal("this would need other code for each of its callers")
        for frame in unbatched:
            self._read_returned_dataset(frame)
        target, choice = _key_and_value(call.draft, dequeue), self.choices.get(dequeue.site.node)
        if dequeue.name in curated.BATCHERS:
            dataset = batches(call, dequeue.name, inputs, choice)
        elif dequeue.name in curated.PRODUCERS:
            dataset = produced(call, dequeue.name)
        elif dequeue.name.startswith("read"):
            reader = atoms(dequeue.owners, Queue)[0]
            needs_keys = target is None or any(map(self._is_key_used, same_line))
            counts = [self.threads[node] for _, node in dequeue.site.loops if node in self.threads]
            dataset = records(call, self._call(reader), reader.name, needs_keys, next(iter(counts), None))
            if target and not needs_keys:
                call.draft.edits.append(call.draft.text.edit(target, target.elts[1]))
        else:
            dataset = self._dequeued(call, dequeue.name)
        iterator = MOVING if is_moving else "make_one_shot_iterator"
        before, after = ("list(", ")") if any(map(self._is_wanted_as_list, same_line)) else ("", "")
        after = f".{iterator}().get_next(){after}"
        if choice:
            choice.choose(call, dataset, before + "{}" + after)
        else:
            call.replace(before, *dataset, after)

    def _read_returned_dataset(self, frame: Frame) -> None:
        """The function returns a dataset for its callers that batch, so this one takes single elements."""
        assert frame.caller and frame.call
        draft, reading = self.drafts[frame.caller.module], ").make_one_shot_iterator().get_next()"
        draft.wrappers.append(draft.text.edit(frame.call, f"{STREAM}(", frame.call, reading))

    @staticmethod
    def _dequeued(call: Call, method: str) -> list[Part]:
        assert isinstance(call.site.node, ast.Call) and isinstance(call.site.node.func, ast.Attribute)
        queue, dropping = call.site.node.func.value, ", drop_remainder=True" * (method == "dequeue_many")
        return [queue] if method == "dequeue" else [queue, ".batch(", *call.count("n"), f"{dropping})"]

    def _is_key_used(self, read: Dequeue) -> bool:
        found = (
            atom
            for frame in self.frames
            for node in frame.reaching
            for atom in leaves(frame.values.get(node, ()))
        )
        return any(tensor.origin is read and tensor.part == 0 for tensor in atoms(found, Tensor))

    def _is_wanted_as_list(self, dequeue: Dequeue) -> bool:
        """These ops return a list, not a tuple. That shows if it is fetched whole, or added to."""
        result = only(dequeue.result, Container)
        if (
            result is None
            or result.kind == "dict"
            or len(result.items) == 1
            or dequeue.name.startswith("read")
        ):
            return False
        for frame in self.frames:
            for node in (node for node, value in frame.values.items() if result in value):
                if isinstance(frame.module.syntax.parents[node], ast.BinOp) or result.changed_at:
                    return True
        runs = (
            run for run in self.trace.runs if result in (*run.fetches.value, *_members(run.fetches.value))
        )
        return any(not _is_unpacked(run.site) or result not in run.fetches.value for run in runs)

    def _thread_inputs(self, batch: Dequeue) -> list[ast.expr]:
        call = self._call(batch)
        if not batch.name.endswith("_join"):
            return [call.node("tensors")]
        node = listed = call.node("tensors_list")
        definitions = batch.site.frame.reaching.get(node, ())
        if len(definitions) == 1 and definitions[0].site.frame is batch.site.frame:
            listed = getattr(call.draft.syntax.parents[definitions[0].site.node], "value", node)
        if isinstance(node, ast.List):
            return list(node.elts)
        loop = (
            listed.generators[0] if isinstance(listed, ast.ListComp) and len(listed.generators) == 1 else None
        )
        if not (loop and isinstance(listed, ast.ListComp) and _only_counts(loop, listed.elt)):
            raise call.refusal("its threads' tensors are collected at run time")
        assert isinstance(loop.iter, ast.Call)
        count = only(call.draft.values.get(loop.iter.args[0], ()), Const)
        self.threads[listed] = str(count.value) if count else f"{call.draft.tf}.data.experimental.AUTOTUNE"
        call.draft.edits.append(call.draft.text.edit(listed, listed.elt))
        call.draft.values[node] = call.draft.values[listed.elt]
        return [listed.elt if node is listed else node]

    def _check_single_use(self) -> None:
        """Two readers of one queue race for its elements, where two datasets would each yield them all."""
        for frame in self.frames:
            for node, value in frame.escapes.items():
                if atoms(leaves(value), Queue):
                    raise refuse(
                        frame,
                        node,
                        f"{quoted(node)} uses a queue or a reader in a way that has no eager form",
                    )
        used: dict[Queue | Dequeue, list[Site]] = {}
        for one in self.dequeues:
            frame, node = one.site[:2]
            queues = join(one.owners, one.arguments["queue"].value if "queue" in one.arguments else ())
            made: list[Queue | Dequeue] = [*atoms(queues, Queue), *_inputs(one)]
            is_shared = any(
                not _exclude_each_other(one.site, other) for source in made for other in used.get(source, ())
            )
            for source in made:
                used.setdefault(source, []).append(one.site)
            loops = {loop for _, loop in one.site.loops if loop not in self.threads}
            if len(atoms(queues, Queue)) < len(queues) or len({type(q) for q in one.owners}) > 1:
                raise refuse(frame, node, "the queue that this reads comes from code that cannot be followed")
            if is_shared or any(loops - {loop for _, loop in source.site.loops} for source in made):
                raise refuse(frame, node, "several ops race for the elements of one queue")
            given = [
                *one.arguments.values(),
                *(a for queue in atoms(queues, Queue) for a in queue.arguments.values()),
            ]
            sources = sources_of(join(*(argument.value for argument in given)))
            if any(
                not isinstance(source, (Dequeue, Effect)) and not _is_file_list(source.site)
                for source in sources
            ):
                raise refuse(frame, node, "its input depends on a placeholder, a variable or an iterator")
            if one.name not in curated.BATCHERS and any(op.name in _VARYING for op in atoms(sources, Effect)):
                raise refuse(frame, node, "its queue computes its items anew each time that it is filled")
        for run in self.trace.runs:
            if any(self.consumers[source] for source in sources_of(run.fetches.value)):
                raise refuse(*run.site[:2], "this run races with a queue runner for the same elements")


def _returns_to_one_caller(frame: Frame) -> bool:
    if not (frame.function and frame.is_direct and frame.caller):
        return False
    if not (sources_of(frame.returned) or atoms(frame.returned, Instance)):
        return False
    has_list = any(one.kind == "list" for one in atoms(frame.returned, Container))
    return not has_list and sum(other.call is frame.call for other in frame.function.frames) == 1


def _exclude_each_other(first: Site, second: Site) -> bool:
    """Whether two places are reached through different branches of one `if`."""
    frame = next((one for one in first.frame.callers() if one in second.frame.callers()), None)
    one, other = (frame.call_towards(site) if frame else None for site in (first, second))
    if not (frame and one and other):
        return False
    for outer in frame.module.syntax.ancestors(one):
        if isinstance(outer, ast.If) and outer.orelse and contains(outer, other):
            in_else = [position(node) >= position(outer.orelse[0]) for node in (one, other)]
            return in_else[0] != in_else[1]
    return False


def _is_file_list(site: Site) -> bool:
    return isinstance(site.node, ast.Call) and "match_filenames_once" in ast.unparse(site.node.func)


def _inputs(dequeue: Dequeue) -> list[Dequeue]:
    return in_order(sources_of(join(*(argument.value for argument in dequeue.arguments.values()))), Dequeue)


def _members(value: tuple[object, ...]) -> list[object]:
    return [atom for container in value if isinstance(container, Container) for atom in container.members()]


def _reader_node(dequeue: Dequeue) -> frozenset[ast.AST]:
    return frozenset(
        owner.site.node for owner in atoms(dequeue.owners, Queue) if dequeue.name.startswith("read")
    )


def _key_and_value(draft: Draft, read: Dequeue) -> ast.Tuple | None:
    """The target of `key, value = reader.read(queue)`."""
    holder = draft.syntax.parents[read.site.node]
    target = holder.targets[0] if isinstance(holder, ast.Assign) and len(holder.targets) == 1 else None
    return target if isinstance(target, ast.Tuple) and len(target.elts) == 2 else None


def _is_unpacked(site: Site) -> bool:
    holder = site.frame.module.syntax.parents[site.node]
    return isinstance(holder, ast.Assign) and isinstance(holder.targets[0], (ast.Tuple, ast.List))


def _only_counts(loop: ast.comprehension, item: ast.expr) -> bool:
    names = {node.id for node in ast.walk(item) if isinstance(node, ast.Name)}
    is_range = (
        isinstance(loop.iter, ast.Call)
        and ast.unparse(loop.iter.func).endswith("range")
        and len(loop.iter.args) == 1
    )
    return is_range and not loop.ifs and ast.unparse(loop.target) not in names
