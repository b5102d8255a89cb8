"""Decide what becomes of one program: its flows first, and then the files that only build the model."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from migrate_tfdata.analysis.machine import TooComplexError
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.survey.sites import may_need_changes
from migrate_tfdata.driver.attempts import Proposal, highest_outcomes, unfollowed
from migrate_tfdata.driver.subject import Subject
from migrate_tfdata.driver.translation import (
    NotTranslatedError,
    hand_built_queues,
    has_queues,
    translatable,
    with_translation,
)
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.workers import in_background

_UNCHECKED = (
    ({"set_random_seed"}, {"shard", "skip", "take"}),
    ({"int16", "int8", "uint16", "uint8"}, {"eval", "run"}),
)


def propose(
    program: list[Module], targets: Collection[Module], demoted: dict[Module, Cause]
) -> dict[Module, Proposal]:
    """The `demoted` modules go on the shim as they are."""
    subject = Subject(program, targets, demoted)
    changing = [one for one in program if subject.libraries.may_change(one) or may_need_changes(one)]
    # Most of a large program only needs its import changed, which can go on while its flows are followed.
    simple = [one for one in changing if one in subject.surely_shimmed and not subject.focus.starts_in(one)]
    jobs = program[0].modules.options.jobs
    with in_background(partial(_on_shim, subject), simple, jobs, is_busy=True) as results:
        try:
            proposals = _followed(subject)
        except (TooComplexError, RecursionError):
            proposals = _all_shimmed(subject)
        ready = dict(zip(simple, results or (), strict=False))
    for module in proposals:
        module.forget_syntax()
    subject.forget_trace()
    for module in [module for module in changing if module not in proposals]:
        cause, proposal = subject.surely_shimmed.get(module), ready.get(module)
        proposals[module] = replace(proposal, cause=cause) if proposal else unfollowed(subject, module, cause)
        module.forget_syntax()
    return proposals


def _on_shim(subject: Subject, module: Module) -> Proposal | None:
    """For another process. A cause cannot be sent back, and neither can what is wrong with a comment."""
    if "migrate-tfdata:" in module.syntax.source.text:
        return None
    proposal = unfollowed(subject, module, subject.surely_shimmed[module])
    module.forget_syntax()
    return replace(proposal, cause=None)


def _all_shimmed(subject: Subject) -> dict[Module, Proposal]:
    """The shim runs what cannot be followed. Only seeds and narrow integers then go unchecked."""
    reason = "the program is too large or too deeply nested to follow"
    proposals = {}
    for module in filter(may_need_changes, subject.program):
        cause = Cause(module, 1, 1, reason, "split it up") if module.dialect.builds_graphs else None
        proposals[module] = unfollowed(subject, module, cause)
        mentioned = {name for routine in module.summary.routines for name in routine.mentions}
        if cause and any(mentioned & first and mentioned & second for first, second in _UNCHECKED):
            message = f"{reason}, so its seeds and narrow integers were not checked; compare with `verify`"
            proposals[module].findings.append(Finding(module.path, 1, 1, Code.DATA_WOULD_DIFFER, message))
        module.forget_syntax()
    return proposals


def _followed(subject: Subject) -> dict[Module, Proposal]:
    """A translation to datasets is kept only if its flows then go native or are bridged."""
    estimators = {one: cause for one, cause in subject.causes.unbridgeable.items() if one.uses_estimator}
    failed = hand_built_queues(subject.program) | estimators | subject.demoted
    while members := translatable(subject, failed):
        try:
            return with_translation(subject, members)
        except NotTranslatedError as error:
            failed[error.cause.module if error.cause.module in members else members[0]] = error.cause
        finally:
            for module in members:
                module.restore()
    reached = subject.spread(failed)
    subject.causes.others.update(
        failed | {module: reached[module] for module in reached if has_queues(module)}
    )
    return highest_outcomes(subject)
