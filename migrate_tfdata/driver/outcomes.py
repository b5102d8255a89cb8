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
    outcomes = {
        site: Outcome.LOOPED if site in proposal.decisions else Outcome.BRIDGED
        for site in bridged_sites(module)
    }
    outcomes |= dict.fromkeys(looped_sites(module), Outcome.LOOPED)
    fed_by_hand = (site for site, decision in proposal.decisions.items() if decision.is_fed_by_hand)
    for site in (*flow_sites(module), *estimator_inputs(module), *fed_by_hand):
        on_graph = proposal.decisions[site].outcome if site in proposal.decisions else Outcome.SHIMMED
        outcomes[site] = on_graph if proposal.cause else Outcome.NATIVE
    outcomes |= {site: Outcome.MANUAL for site in outcomes if problems.affects_flow(module, site[0])}
    for site, outcome in outcomes.items():
        result.flows.append(replace(_flow(module, site, outcome), stages=proposal.stages.get(site, Stages())))
    if proposal.cause is None:
        return
    for site, outcome in outcomes.items():
        decision = proposal.decisions.get(site)
        cause = decision.cause if decision else None
        if outcome is Outcome.SHIMMED:
            result.findings.append(
                _note(module, site, "this flow runs on compat_shims", cause or proposal.cause)
            )
        elif outcome is Outcome.BRIDGED and cause:
            result.findings.append(_note(module, site, "this flow is bridged", cause))
    is_model_only = is_changed and not outcomes and not problems.findings[module] and proposal.is_all_graph
    if is_model_only and (cause := proposal.cause).module is module:
        result.findings.append(
            _note(module, (cause.line, cause.column - 1), "this file runs on compat_shims", cause)
        )
    result.findings += _saver_notes(module) if Outcome.BRIDGED in outcomes.values() and is_changed else ()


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


def _flow(module: Module, site: tuple[int, int], outcome: Outcome) -> Flow:
    return Flow(module.path, site[0], site[1] + 1, outcome)


def _where(module: Module, other: Module, line: int) -> str:
    return f"line {line}" if other is module else f"{other.path.relative_to(module.modules.root)}:{line}"
