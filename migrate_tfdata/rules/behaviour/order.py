"""Keep the order of the elements: seeded shuffles and caches.

TF1 built a pipeline anew for each iterator and each initializer run. In TF2 a shuffle's random state and
a cache belong to the dataset, and so outlive a pass.
"""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass, eager_passes, keras_passes
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Site, Trace
from migrate_tfdata.analysis.values import Dataset, IteratorKind
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Edit, Part, Span
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.fresh import chained_statements, in_fresh, may_show_its_order
from migrate_tfdata.rules.behaviour.helper_limits import check_fused_shuffle, is_length_asked
from migrate_tfdata.rules.behaviour.late_files import Listing
from migrate_tfdata.rules.behaviour.pipelines import constant, is_idle, refusal
from migrate_tfdata.rules.behaviour.seeds import keep_assigned_seeds
from migrate_tfdata.rules.behaviour.splits.steps import graph_seeded_splits
from migrate_tfdata.rules.names.reference import method_span

_LARGEST_SHUFFLE_BUFFER = 2**30


class Fusion(NamedTuple):
    shuffle: Dataset
    repeat: Dataset


def keep_order(
    trace: Trace, drafts: Mapping[Module, Draft], passes: list[Pass], rebuilt: set[Dataset]
) -> Iterator[RefusalError]:
    """Adds to `rebuilt` the stages that each pass has to build anew."""
    order = _Order(trace, drafts, passes, rebuilt)
    for stage in trace.datasets:
        if stage.site.frame.module.dialect.builds_graphs and stage.site.frame.module in drafts:
            try:
                order.check(stage)
            except RefusalError as refused:
                yield refused
    yield from order.commit()
    yield from keep_assigned_seeds(trace, drafts)
    yield from graph_seeded_splits(trace, drafts)


class _Order:
    def __init__(
        self, trace: Trace, drafts: Mapping[Module, Draft], passes: list[Pass], rebuilt: set[Dataset]
    ) -> None:
        self.trace, self.drafts, self.rebuilt = trace, drafts, rebuilt
        self.passes, self.eager_passes, self.keras_passes = passes, eager_passes(trace), keras_passes(trace)
        self.consumers: dict[Dataset, list[Dataset]] = {stage: [] for stage in trace.datasets}
        for stage in trace.datasets:
            for before in stage.inputs:
                self.consumers.setdefault(before, []).append(stage)
        self.fusions: dict[ast.AST, Fusion] = {}
        self.unfused: set[ast.AST] = set()
        self.read_fused: set[ast.AST] = set()
        """One line may be reached by several calls, and the ones whose data is read decide."""
        self.wrapped: dict[ast.AST, list[Dataset]] = {}
        """For the last call that goes inside `fresh`: its stage, and then those that start afresh."""

    def downstream(self, stage: Dataset) -> list[Dataset]:
        stages = [stage]
        for found in stages:
            stages += [after for after in self.consumers[found] if after not in stages]
        return stages[1:]

    def check(self, stage: Dataset) -> None:
        seeding = self.trace.seedings.get((stage.site.frame, stage.site.node))
        has_op_seed = bool(seeding and seeding.op_seed) or constant(stage, "shuffle_seed") is not None
        has_graph_seed = bool(seeding and seeding.graph_seeds)
        shuffles = stage.op in ("shuffle", "list_files") and seeding is not None
        size = constant(stage, "buffer_size")
        if shuffles and isinstance(size, int) and size > _LARGEST_SHUFFLE_BUFFER:
            raise refusal(
                stage,
                "TF2 refuses a shuffle buffer of more than 2**30 elements; use a smaller one",
                needs_person=True,
            )
        if has_op_seed or has_graph_seed:
            self._check_fusion(stage, has_op_seed)
        if not self.drafts[stage.site.frame.module].converts(stage.site.node):
            return
        if stage.op.endswith("_with_legacy_function"):
            raise refusal(stage, f"TF2 datasets have no `{stage.op}`")
        if stage.draws_with_op_seed and self._is_used_twice_at_once(stage):
            raise refusal(stage, "two branches of the pipeline draw from this stage's seeded op")
        if stage.op == "list_files" and not stage.is_nested and not self.trace.is_eager:
            self._keep_listing(stage, is_seeded=has_op_seed or has_graph_seed)
        if shuffles and has_op_seed and self._fuse(stage):
            return
        is_fixed = constant(stage, "reshuffle_each_iteration") not in (None, True)
        replays = has_op_seed or is_fixed or (has_graph_seed and self._needs_one_order(stage))
        replays &= shuffles or stage.op.startswith("make_")
        if (replays or self._freezes_something(stage)) and self._is_restarted(stage):
            self._renew(stage, needs_one_trace=has_graph_seed and not has_op_seed)

    def _needs_one_order(self, stage: Dataset) -> bool:
        """A graph seed promises no particular order, but the program may rely on its passes agreeing."""
        if self._is_used_twice_at_once(stage) or self._other_starts(stage):
            return True
        return may_show_its_order(self.trace, {one.iterator for one in self._passes_through(stage)})

    def _keep_listing(self, stage: Dataset, is_seeded: bool) -> None:
        """TF2 looks for the files when the dataset is built, and TF1 did so when a pass began."""
        listing = Listing(self.trace, stage)
        if listing.serves_several_passes():
            # A seeded shuffle is built anew for each pass, and would then look again.
            if listing.may_change(before_first_pass=not is_seeded):
                raise refusal(
                    stage, "TF1 listed these files once, at the first pass, and files are written later"
                )
        elif listing.may_change(before_first_pass=False):
            self._rebuild(stage)
        elif listing.has_several_passes() and self._is_restarted(stage):
            # Another process may add files between two passes.
            self._renew(stage, needs_one_trace=False)

    def _check_fusion(self, stage: Dataset, has_op_seed: bool) -> None:
        """The shim and the rewritten code share one stand-in for the fused op, and so its limits."""
        is_fused = stage.op == "shuffle_and_repeat" or bool(self._fused_repeats(stage))
        if not is_fused or stage.op not in ("list_files", "shuffle", "shuffle_and_repeat"):
            return
        is_converted = self.drafts[stage.site.frame.module].converts(stage.site.node)
        if has_op_seed or not is_converted:
            check_fused_shuffle(self.trace, stage, is_converted)

    @staticmethod
    def _freezes_something(stage: Dataset) -> bool:
        return (
            stage.op == "cache"
            and not constant(stage, "filename")
            and any(
                before.is_random or before.calls_python or before.op == "unknown"
                for before in stage.upstream()
            )
        )

    def _passes_through(self, stage: Dataset) -> list[Pass]:
        """A stage that no pass is seen to read may be behind a dataset that came from unknown code."""
        stages = {one: [inner for last in one.datasets for inner in last.upstream()] for one in self.passes}
        known = [one for one in self.passes if stage in stages[one]]
        return known or [one for one in self.passes if any(inner.op == "unknown" for inner in stages[one])]

    def _is_restarted(self, stage: Dataset) -> bool:
        same_line = (after for after in self.downstream(stage) if contains(after.site.node, stage.site.node))
        if stage.is_nested or any(
            one.sources or one in self.rebuilt
            for one in (stage, *same_line)
            if one.site.frame is stage.site.frame
        ):
            return False  # It is built anew for each pass anyway.
        starts = [one.site for one in self._passes_through(stage)] + self._other_starts(stage)
        is_shared = self._is_used_twice_at_once(stage) and bool(starts)
        return is_shared or len(starts) > 1 or any(site.repeats_within(stage.site) for site in starts)

    def _other_starts(self, stage: Dataset) -> list[Site]:
        return _reading(stage, self.eager_passes + self.keras_passes)

    def _is_used_twice_at_once(self, stage: Dataset) -> bool:
        reached = [stage, *self.downstream(stage)]
        return any(sum(map(after.joined.count, reached)) > 1 for after in reached)

    def _renew(self, stage: Dataset, needs_one_trace: bool) -> None:
        """`fresh` must go round any later `repeat`, or each of its epochs would replay the first."""
        repeats = [after for after in self.downstream(stage) if after.op in ("repeat", "shuffle_and_repeat")]
        last = max([stage, *repeats], key=lambda found: found.site.time)
        if all(
            found.site.frame is last.site.frame and contains(last.site.node, found.site.node)
            for found in (stage, *repeats)
        ):
            if not (repeats and self._is_used_twice_at_once(stage)):
                self.wrapped.setdefault(last.site.node, [last]).append(stage)
                return
        elif self._can_be_gathered(stage, repeats, last):
            self.wrapped.setdefault(last.site.node, [last]).append(stage)
            return
        elif not needs_one_trace and not self._is_used_twice_at_once(stage):
            self._rebuild(stage)
            return
        raise refusal(stage, "this stage started afresh for each use in TF1, and is repeated and shared here")

    def _can_be_gathered(self, stage: Dataset, repeats: list[Dataset], last: Dataset) -> bool:
        """Whether the stages up to `last` can move into its statement. A later shuffle may need that too."""
        statements = chained_statements(stage, last)
        is_inside = (any(contains(one, repeat.site.node) for one in statements) for repeat in repeats)
        has_shuffle = any("shuffle" in after.op for after in self.downstream(stage))
        return all(is_inside) and not has_shuffle and not self._is_used_twice_at_once(stage)

    def _rebuild(self, stage: Dataset) -> None:
        if self._other_starts(stage) or self.drafts[stage.site.frame.module].regions:
            raise refusal(
                stage, "this pipeline must start afresh for each pass, and is built in several steps"
            )
        self.rebuilt.update([stage, *self.downstream(stage)])

    def _fuse(self, shuffle: Dataset) -> bool:
        """TensorFlow 1.15 fused a shuffle and the repeat right after it, which gave another order."""
        fused = self._fused_repeats(shuffle)
        kinds = {one.iterator.kind for repeat in fused for one in self._passes_through(repeat)}
        if not fused or kinds == {IteratorKind.FROM_STRUCTURE}:
            # The helper is right for a count of 1 too, but not for such an iterator.
            if fused:
                self.unfused.add(shuffle.site.node)
            return False
        repeat = fused[0]
        is_plain = (
            self.consumers[shuffle] == [repeat]
            and repeat.inputs == (shuffle,)
            and shuffle.site.frame is repeat.site.frame
        )
        is_plain &= IteratorKind.FROM_STRUCTURE not in kinds and constant(
            shuffle, "reshuffle_each_iteration"
        ) in (None, True)
        is_plain &= not any(shuffle in one.datasets for one in self.passes)
        if not is_plain:
            raise refusal(shuffle, _FUSED + ", and here the two cannot be replaced together")
        if any(after.op == "repeat" for after in self.downstream(repeat)):
            raise refusal(shuffle, _FUSED + ", and here a second `repeat` follows")
        self.fusions[shuffle.site.node] = Fusion(shuffle, repeat)
        if kinds or self._other_starts(shuffle):
            self.read_fused.add(shuffle.site.node)
        return True

    def _fused_repeats(self, shuffle: Dataset) -> list[Dataset]:
        if constant(shuffle, "reshuffle_each_iteration") is False:
            return []
        return [repeat for repeat in self._direct_repeats(shuffle) if not is_idle(repeat)]

    def _direct_repeats(self, stage: Dataset) -> list[Dataset]:
        """TensorFlow dropped stages that do nothing before it fused."""
        found = []
        for after in self.consumers[stage]:
            if after.op == "repeat":
                found.append(after)
            if after.op != "shard" and is_idle(after):
                found += self._direct_repeats(after)
        return found

    def commit(self) -> Iterator[RefusalError]:
        for node, fusion in self.fusions.items():
            if node in self.unfused:
                if node in self.read_fused:
                    yield refusal(fusion.shuffle, _FUSED + ", and here only for some of this line's callers")
                continue
            draft = self.drafts[fusion.shuffle.site.frame.module]
            try:
                draft.edits += _fused(draft, fusion)
                draft.explain(fusion.shuffle.site.node, Code.SAME_ORDER, _FUSED)
            except RefusalError as refused:
                yield refused
        for stage, *renewed in self.wrapped.values():
            if is_length_asked(self.trace, stage):
                yield refusal(stage, "this must start afresh for each pass, which would hide its length")
            draft = self.drafts[stage.site.frame.module]
            draft.edits += in_fresh(draft, stage, renewed)
            draft.explain(stage.site.node, Code.SAME_ORDER, "this started afresh for each pass in TF1")


def _reading(stage: Dataset, passes: list[tuple[Site, Dataset]]) -> list[Site]:
    return [site for site, last in passes if stage in last.upstream()]


_FUSED = "TensorFlow 1.15 fused this seeded shuffle with the next `repeat`, which gave another order than TF2"


def _fused(draft: Draft, fusion: Fusion) -> list[Edit]:
    """The repeat moves to the shuffle's place, so the two must be in one chain or on neighbouring lines."""
    shuffle, repeat = fusion.shuffle.site.node, fusion.repeat.site.node
    given = {name: argument.node for stage in fusion for name, argument in stage.arguments.items()}
    if not (_is_method_call(shuffle) and _is_method_call(repeat) and all(given.values())):
        raise refusal(fusion.shuffle, _FUSED)
    assert isinstance(shuffle, ast.Call)
    assert isinstance(repeat, ast.Call)
    assert isinstance(repeat.func, ast.Attribute)
    text = draft.text
    options: list[Part] = [
        part for name in ("seed", "count") if (node := given.get(name)) for part in (f", {name}=", node)
    ]
    helper = f"apply({draft.helper('shuffle_then_repeat')}("
    if fusion.shuffle.op == "list_files":
        pattern = given["file_pattern"]
        assert pattern
        count = (f"{draft.tf}.size({draft.tf}.io.matching_files(", pattern, "))")
        edits = [
            text.edit(
                method_span(draft, shuffle),
                "list_files(",
                pattern,
                f", shuffle=False).{helper}",
                *count,
                *options,
                "))",
            )
        ]
    else:
        edits = [text.edit(method_span(draft, shuffle), helper, given["buffer_size"] or "", *options, "))")]
    first, second = map(draft.syntax.statement_of, (shuffle, repeat))
    if repeat.func.value is not shuffle and not _follows(draft, first, second):
        raise refusal(fusion.shuffle, _FUSED + ", and here the two are not next to each other")
    is_whole = isinstance(second, ast.Assign) and second.value is repeat
    if (
        is_whole
        and isinstance(second, ast.Assign)
        and ast.unparse(second.targets[0]) == ast.unparse(repeat.func.value)
    ):
        draft.restructuring.removed.add(second)
    owner = text.with_parentheses(repeat.func.value, text.span(repeat).start - 1)
    return [*edits, text.edit(Span(owner.end, text.span(repeat).end))]


def _is_method_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)


def _follows(draft: Draft, first: ast.stmt, second: ast.stmt) -> bool:
    parent = draft.syntax.parents[first]
    blocks = (getattr(parent, name, []) for name in ("body", "orelse"))
    return any(first in block and block[block.index(first) + 1 :][:1] == [second] for block in blocks)
