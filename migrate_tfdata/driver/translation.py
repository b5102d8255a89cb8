"""Translate a program's queues, Keras inputs and `input_fn`s to datasets, wherever that helps it."""

from dataclasses import replace

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.survey.focus import focus_on_data
from migrate_tfdata.analysis.survey.obstacles import Kind, obstacles_in
from migrate_tfdata.analysis.survey.sites import flow_sites
from migrate_tfdata.driver.attempts import Proposal, highest_outcomes
from migrate_tfdata.driver.stages import dataset_stages, queue_stages
from migrate_tfdata.driver.subject import Subject
from migrate_tfdata.edits.lines import line_map
from migrate_tfdata.edits.lowering.lower import GENERAL_REMEDIES
from migrate_tfdata.edits.refusal import REWRITE_THE_LINE, RefusalError
from migrate_tfdata.edits.to_datasets.consumers import has_data_consumers
from migrate_tfdata.edits.to_datasets.steps import translate
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.result import Stages
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import Fate, keras_path, verdict


def translatable(subject: Subject, failed: dict[Module, Cause]) -> list[Module]:
    """The modules that share a graph with something to translate, unless that graph has to stay."""
    program, cause = subject.program, Cause(subject.program[0], 1, 1, "", "")
    has_consumers = any(module.summary.has_input_fn or _uses_keras(module) for module in program)
    seeds = [module for module in program if has_queues(module) or (has_consumers and flow_sites(module))]
    if not set(seeds) - failed.keys():
        return []
    if not any(map(has_queues, seeds)) and not has_data_consumers(subject.trace):
        return []
    unwritable = {module: cause for module in program if module not in subject.targets}
    wanted = subject.spread(dict.fromkeys(seeds, cause)).keys() - subject.spread(unwritable | failed).keys()
    return [module for module in subject.trace.modules if module in wanted]


def hand_built_queues(program: list[Module]) -> dict[Module, Cause]:
    found = {}
    for module in program:
        for api, use in module.tensorflow_uses if module.dialect.builds_graphs else ():
            is_queue = verdict(api.name).fate is Fate.QUEUE or api.name.endswith(
                (*curated.HAND_BUILT_QUEUES, "DataProvider")
            )
            if is_queue and api.name not in curated.TRANSLATED_QUEUES:
                line, column = min(use.positions)
                reason = f"`tf.{api.name}` belongs to a queue that is built by hand"
                found[module] = Cause(module, line, column + 1, reason, "read the data with tf.data")
    return found


def has_queues(module: Module) -> bool:
    return any(obstacle.kind is Kind.QUEUE for obstacle in obstacles_in(module))


def _uses_keras(module: Module) -> bool:
    return any(keras_path(dotted) for dotted, _ in module.outside_uses)


class NotTranslatedError(Exception):
    def __init__(self, cause: Cause) -> None:
        self.cause = _in_original(cause)


def _in_original(cause: Cause) -> Cause:
    lines = line_map(cause.module.syntax.source.text, cause.module.original.source.text)
    return cause._replace(line=lines[cause.line], column=1)


def with_translation(subject: Subject, members: list[Module]) -> dict[Module, Proposal]:
    program, trace = subject.program, subject.trace
    sites = {module: flow_sites(module) for module in members}
    before = dataset_stages(trace, {}) | queue_stages(trace)
    try:
        notes, edits = translate(trace, members, lambda: focus_on_data(program, subject.focus.shimmed))
    except RefusalError as refusal:
        line = getattr(refusal.node, "lineno", 1)
        is_own = refusal.remedy not in (REWRITE_THE_LINE, *GENERAL_REMEDIES)
        remedy = refusal.remedy if is_own else "read the data with tf.data, and pass the dataset around"
        raise NotTranslatedError(Cause(refusal.module, line, 1, refusal.reason, remedy)) from refusal
    if all(module.original is module.syntax for module in members):
        return highest_outcomes(subject)
    proposals = highest_outcomes(Subject(program, subject.targets, subject.demoted))
    members = [module for module in members if module in proposals]
    translated = [module for module in members if module.original is not module.syntax]
    for module in members if translated else ():
        proposal = proposals[module]
        unbridged = set(flow_sites(module)) - proposal.bridged
        if proposal.cause and (unbridged or (_uses_keras(module) and module in translated)):
            raise NotTranslatedError(next(iter(proposal.refused.values()), proposal.cause))
    is_bridged = any(proposals[module].bridged for module in members)
    # Producers and the iterators that took their place come in the same order.
    after = iter([one.after for module in members for _, one in sorted(proposals[module].stages.items())])
    for module in translated:
        proposal, lines = proposals[module], line_map(module.syntax.source.text, module.original.source.text)
        proposal.findings = [replace(found, line=lines[found.line]) for found in proposal.findings]
        proposal.findings += [note for note in notes if note.path == module.path]
        proposal.edits = [replace(edit, line=lines[edit.line]) for edit in proposal.edits]
        proposal.edits += [edit for edit in edits if edit.path == module.path]
        proposal.bridged = set(sites[module] if is_bridged else ())
        own = {site: before.get((module, site), Stages()).before for site in sites[module]}
        proposal.stages = {site: Stages(stages, next(after, stages)) for site, stages in own.items()}
    for proposal in proposals.values():
        if proposal.cause and proposal.cause.module in translated:
            proposal.cause = _in_original(proposal.cause)
    return proposals
