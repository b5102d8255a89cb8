"""Which runs of a model take an element of a looped flow, and whether that can be proved."""

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis.trace import Run, Site
from migrate_tfdata.analysis.values import (
    NONE,
    Container,
    Dequeue,
    GraphState,
    Handle,
    Initializer,
    Plumbing,
    Pull,
    Source,
    Tensor,
    atoms,
    certain_sources,
    is_take,
    leaves,
    sources_of,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.endings import may_take
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.selection import Origin, origin_of


@dataclass
class Model:
    """What becomes looped in one program."""

    runs: list[Run]
    origins: set[Origin]
    has_feeders: bool
    """Its steps find their own batches. Without feeders, each run must be proved to take what it is given."""
    has_other_inputs: bool
    """Some pipeline stays in the graph."""
    has_late_takes: bool = False
    """Which element some take gets is settled only while the graph runs."""

    @property
    def needs_proof(self) -> bool:
        return bool(self.origins) and not self.has_feeders


def unproved(facts: Facts, node: ast.AST) -> RefusalError:
    """No user sees this refusal, since feeders need no proof."""
    return facts.refusal(node, "which runs take an element cannot be proved", "")


class Takes:
    def __init__(self, facts: Facts, model: Model) -> None:
        self.facts, self.model = facts, model
        pulls = (pull for frame in facts.trace.frames for _, pull in frame.made(Pull))
        self._pulls = [pull for pull in pulls if pull.iterator in model.origins]

    def of(self, run: Run) -> list[Source]:
        """Those that the run's fetches are seen to depend on, in the order in which they were made."""
        sources = (one for one in sources_of(run.fetches.value) if origin_of(one) in self.model.origins)
        return sorted(sources, key=lambda source: source.site.time)

    def are_proved(self, run: Run) -> bool:
        """Whether the run takes exactly those elements, each time."""
        takes, certain = self.of(run), certain_sources(run.fetches.value)
        if _may_fetch_more(run) and not certain.issuperset(self._all_in_process(run)):
            return False
        if not takes:
            return True
        if any(self._may_be_several(take, run) for take in takes):
            return False
        return certain.issuperset(takes) and not run.starts and not _may_override_a_take(run)

    def may_meet_an_end(self, run: Run) -> bool:
        """A summary or a collection can hide a take only where the graph still has one."""
        has_takes = bool(self.model.origins) or self.model.has_feeders or self.model.has_other_inputs
        if has_takes or run not in self.model.runs:
            return may_take(run)
        return any(map(origin_of, sources_of(run.fetches.value)))

    def may_end_elsewhere(self, run: Run) -> bool:
        """Whether the run may meet the end of data other than the batches that its step is given."""
        for source in filter(is_take, sources_of(run.fetches.value)):
            origin = origin_of(source)
            if origin not in self.model.origins and (origin or self.model.has_other_inputs):
                return True
        if self.model.needs_proof:
            return False
        # A feeder's `batches` know nothing of a take inside a branch of the graph, or through a handle.
        is_any_late = any(pull.iterator.handle or _is_called_back(pull.site) for pull in self._pulls)
        return is_any_late or self.model.has_late_takes

    def _may_be_several(self, take: Source, run: Run) -> bool:
        """One line may have made a take for each tower of the model."""
        return take.site.is_deferred or self.facts.is_made_in_finished_loop(take.site, *run.site[:2])

    def _all_in_process(self, run: Run) -> list[Source]:
        takes: list[Source] = [*self._pulls, *atoms(self.model.origins, Dequeue)]
        members = run.site.frame.module.in_one_process
        return [take for take in takes if take.site.frame.module in members]


def reads_collections(run: Run) -> bool:
    """Whether it fetches something like the merged summaries, which may depend on any input."""
    return any(state.may_read_inputs for state in atoms(sources_of(run.fetches.value), GraphState))


def _may_fetch_more(run: Run) -> bool:
    fetched = leaves(run.fetches.value)
    are_all_known = all(isinstance(one, (Tensor, Initializer, Plumbing, Handle)) for one in fetched)
    return not are_all_known or reads_collections(run)


def _may_override_a_take(run: Run) -> bool:
    """A feed for a tensor that comes from an element may keep the run from taking that element."""
    if not run.feed:
        return False
    is_known = all(one in NONE or (isinstance(one, Container) and not one.keys) for one in run.feed.value)
    keys = atoms(leaves(run.feed.value, with_keys=True), Tensor)
    return not is_known or any(is_take(source) for key in keys for source in key.sources)


def _is_called_back(site: Site) -> bool:
    return site.is_deferred or any(frame.caller and not frame.is_direct for frame in site.frame.callers())
