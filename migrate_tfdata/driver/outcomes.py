"""Tell the user what became of each flow of a module, and why."""

from collections.abc import Iterator
from dataclasses import replace

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.survey.sites import bridged_sites, estimator_inputs, flow_sites, looped_sites
from migrate_tfdata.driver.problems import Problems
from migrate_tfdata.driver.propose import Proposal
from migrate_tfdata.findings import Code, Finding, Location
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.result import Flow, Outcome, Result, Stages


def add_rewritten(
    result: Result, module: Module, proposal: Proposal, is_changed: bool, problems: Problems
) -> None:
    if is_changed:
        result.edits += proposal.edits
    outcomes = _outcomes(module, proposal, problems)
    for site, outcome in outcomes.items():
        result.flows.append(replace(_flow(module, site, outcome), stages=proposal.stages.get(site, Stages())))
    cause = proposal.cause
    if cause is None:
        return
    result.findings += _flow_notes(module, proposal, outcomes, cause)
    if not is_changed:
        return
    is_model_only = not (proposal.is_run_in_steps or outcomes or problems.findings[module])
    if is_model_only and cause.module is module:
        site = (cause.line, cause.column - 1)
        result.findings.append(_note(module, site, "this file runs on compat_shims", cause))
    if Outcome.BRIDGED in outcomes.values():
        result.findings += _saver_notes(module)


def _outcomes(module: Module, proposal: Proposal, problems: Problems) -> dict[Position, Outcome]:
    """This covers the flows that an earlier run has bridged or looped."""
    decisions, outcomes = proposal.decisions, {}
    for site in bridged_sites(module):
        outcomes[site] = Outcome.LOOPED if site in decisions else Outcome.BRIDGED
    for site in looped_sites(module):
        outcomes[site] = Outcome.LOOPED
    fed_by_hand = [site for site, decision in decisions.items() if decision.is_fed_by_hand]
    for site in (*flow_sites(module), *estimator_inputs(module), *fed_by_hand):
        if proposal.cause is None:
            outcomes[site] = Outcome.NATIVE
        else:
            outcomes[site] = decisions[site].outcome if site in decisions else Outcome.SHIMMED
    for line, column in outcomes:
        if problems.affects_flow(module, line):
            outcomes[line, column] = Outcome.MANUAL
    return outcomes


def _flow_notes(
    module: Module, proposal: Proposal, outcomes: dict[Position, Outcome], module_cause: Cause
) -> Iterator[Finding]:
    """Why each flow has no higher outcome."""
    for site, outcome in outcomes.items():
        cause = proposal.decisions[site].cause if site in proposal.decisions else None
        if outcome is Outcome.SHIMMED:
            yield _note(module, site, "this flow runs on compat_shims", cause or module_cause)
        elif outcome is Outcome.BRIDGED and cause:
            yield _note(module, site, "this flow is bridged", cause)


def _note(module: Module, site: Position, outcome: str, cause: Cause) -> Finding:
    is_elsewhere = (cause.module, cause.line) != (module, site[0])
    where = f" ({_where(module, cause.module, cause.line)})" if is_elsewhere else ""
    origin = Location(cause.module.path, cause.line, cause.column) if is_elsewhere else None
    message = f"{outcome}, since {cause.reason}{where}; another run lifts it once you {cause.remedy}"
    return Finding(module.path, site[0], site[1] + 1, Code.SHIMMED, message, cause=origin)


def _saver_notes(module: Module) -> Iterator[Finding]:
    for api, use in module.tensorflow_uses:
        if api.name == "train.Saver":
            line, column = min(use.positions)
            message = (
                "checkpoints restore as before, but another process cannot run the `.meta` file's pipeline"
            )
            yield Finding(module.path, line, column + 1, Code.META_GRAPH, message)


def add_unwritten(
    result: Result, module: Module, own: list[Finding], cause: Finding, needs_changes: bool
) -> None:
    """For a module that stays as it was. `own` has its own findings, and `cause` may be another module's."""
    home = module.modules.by_path[cause.path]
    because = f"because of {_where(module, home, cause.line)} ({cause.message.partition(';')[0]})"
    origin = Location(cause.path, cause.line, cause.column)
    sites = [*flow_sites(module), *estimator_inputs(module)]
    result.flows += [_flow(module, site, Outcome.MANUAL) for site in sites]
    for line, column in sites:
        if not any(finding.line == line for finding in own):
            message = f"this flow stays as it was, {because}"
            result.findings.append(
                Finding(module.path, line, column + 1, Code.FLOW_KEPT, message, cause=origin)
            )
    if needs_changes and not own and not sites:
        message = f"this file stays as it was, {because}"
        result.findings.append(Finding(module.path, 1, 1, Code.FILE_KEPT, message, cause=origin))


def _flow(module: Module, site: Position, outcome: Outcome) -> Flow:
    return Flow(module.path, site[0], site[1] + 1, outcome)


def _where(module: Module, other: Module, line: int) -> str:
    return f"line {line}" if other is module else f"{other.path.relative_to(module.modules.root)}:{line}"
