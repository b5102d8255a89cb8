"""The start of a pass that an initializer begins.

sess.run(iterator.initializer, {size: 8})       iterator = iter(make_dataset(8))
"""

import ast

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.tensorflow.sessions import initializers_in
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Atom, Container, Initializer, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, entry_site, items_of, quoted
from migrate_tfdata.flow.graph import Arrival, Pipeline, Start
from migrate_tfdata.flow.reading import Pass
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.selection import Origin
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding

_BY_NAME = "run each initializer by its own name"


def start_at_initializer(runs: Runs, one: Pass, root: Holding) -> tuple[Frame, Start]:
    """The start, and the call in which it stands."""
    builder, facts = runs.builder, runs.facts
    frame, node = one.site[:2]
    if not builder.routes.between(frame, root.frame, node):
        return root.frame, _start_on_arrival(runs, one, root)
    if not facts.is_unconditional(node) or facts.effects_before(node):
        raise facts.refusal(node, "this initializer is run inside an expression", "run it by itself")
    call = next(run for run in facts.runs[node] if run.site == one.site)
    start = Start(node, builder.streams.reading(frame, root, node))
    start.dataset = _dataset_in(facts, call, one.origin, root)
    if not (start.dataset or root.stream.has_dataset):
        reason = "the dataset that this starts cannot be followed"
        raise facts.refusal(node, reason, "build it in this project's own code")
    feeds = {pipeline.feeds for pipeline in _pipelines_started(builder, frame, start, root)}
    if len(feeds) > 1:
        reason = "this starts one of several datasets, which need different placeholders"
        raise facts.refusal(node, reason, _BY_NAME)
    start.builder = next(iter(feeds), None)
    if start.builder is not None:
        fed = {placeholder.site.node: value for placeholder, value in runs.fed_by(call).items()}
        for feed in start.builder:
            runs.give(call, feed, fed.get(feed.node))
    return frame, start


def _dataset_in(facts: Facts, call: trace.Run, origin: Origin, root: Holding) -> ast.expr | None:
    """The fetch that has become a dataset. None where the iterator's own initializer is run."""
    fetches = call.fetches.node
    assert fetches
    for part in items_of(fetches):
        value = call.site.frame.values[part]
        initializers = initializers_in(value)
        starts_it = any(found.iterator is origin for found in initializers)
        starts_only_it = all(isinstance(one, Initializer) and one.iterator in root.origins for one in value)
        if not starts_it or (len(value) > 1 and not starts_only_it):
            continue
        if all(isinstance(atom, Initializer) and atom.datasets for atom in value):
            if not root.stream.mapped_by:
                return part
        elif not any(found.datasets for found in initializers) and all(map(_is_fixed, value)):
            return None
    reason = f"which iterator {quoted(fetches)} starts, or with which dataset, is known only at run time"
    raise facts.refusal(fetches, reason, _BY_NAME)


def _is_fixed(atom: Atom) -> bool:
    """Whether a list or a group of initializers holds the same ones however the program went."""
    if not isinstance(atom, Container):
        return True
    if atom.rest or atom.changed_at:
        return False
    return all(len(item) == 1 and _is_fixed(item[0]) for item in atom.items.values())


def _pipelines_started(builder: Builder, frame: Frame, start: Start, root: Holding) -> list[Pipeline]:
    if start.dataset:
        initializers = atoms(frame.values[start.dataset], Initializer)
        return [builder.graph.replacements[one.site.node] for one in initializers if one.site]
    streams = [builder.made(origin).stream for origin in root.origins]
    return [pipeline for stream in streams for pipeline in stream.datasets.values()]


def _start_on_arrival(runs: Runs, one: Pass, root: Holding) -> Start:
    """The function that gets the dataset starts it, if nothing else can come between."""
    stream, entry = root.stream, entry_site(root.frame)
    is_given_dataset = stream.arrival is Arrival.GIVEN and stream.has_dataset and not stream.is_built
    is_called_once_after = one.site.time < entry.time and not entry.repeats_within(one.site)
    others = (other.site for other in runs.passes_over(root) if other is not one)
    is_started_later = any(site.time > entry.time and not site.loops for site in others)
    if not (is_given_dataset and is_called_once_after) or is_started_later:
        reason = "one function starts the iterator, and another that is out of its reach reads it"
        raise runs.facts.refusal(one.site.node, reason, PASS_DATASETS)
    return Start(stream.node, runs.builder.streams.reading(root.frame, root, stream.node), is_after=True)
