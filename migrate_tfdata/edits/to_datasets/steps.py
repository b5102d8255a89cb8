"""Translate the modules of one graph, and leave them with their new text."""

from collections.abc import Callable, Sequence

from migrate_tfdata.analysis.focus import Focus
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.moving import lower_streams
from migrate_tfdata.edits.rewrite import explained_edits, switched_off, translated_text
from migrate_tfdata.edits.to_datasets.consumers import Consumers
from migrate_tfdata.edits.to_datasets.queues import translate_queues
from migrate_tfdata.edits.to_datasets.record_objects import return_records_as_dicts
from migrate_tfdata.findings import Finding
from migrate_tfdata.rules.behaviour.steps import collect_values


def translate(
    trace: Trace, members: Sequence[Module], focus: Callable[[], Focus]
) -> tuple[list[Finding], list[Finding]]:
    """Raises a refusal, at a line of whatever text its module has by then. Returns notes and edits."""
    drafts = {module: Draft(module) for module in members}
    collect_values(trace, drafts)
    return_records_as_dicts(trace, drafts)
    consumers = Consumers(trace, drafts)
    consumers.translate()
    translate_queues(trace, drafts, consumers.streamed)
    notes = [note for draft in drafts.values() for note in draft.notes]
    edits = [edit for draft in drafts.values() for edit in explained_edits(draft)]
    for draft in drafts.values():
        for refusal in switched_off(draft):
            raise refusal
    _apply(drafts)
    if all(module.original is module.syntax for module in members):
        return notes, edits

    drafts = {module: Draft(module) for module in members}
    lower_streams(interpret(members[0].modules, members, focus(), only_streams=True), drafts)
    _apply(drafts)
    return notes, edits


def _apply(drafts: dict[Module, Draft]) -> None:
    texts = {module: translated_text(draft) for module, draft in drafts.items()}
    for module, text in texts.items():
        module.translate_to(text)
