"""Supervisors, `run_n` and event writers. Without a model they do no more than a plain session does."""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.machine import DEFAULT_SESSION, Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.tensorflow import models, sessions
from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    Argument,
    Arguments,
    Const,
    Plumbing,
    Session,
    Tensor,
    Value,
    atoms,
    leaves,
    sources_of,
)
from migrate_tfdata.symbols.curated import names

# These settings of a supervisor matter only where it has a folder to write to, or other workers.
_IDLE_SETTINGS = names(
    "checkpoint_basename graph recovery_wait_secs save_model_secs save_summaries_secs stop_grace_secs"
)
_RUN_N_PARAMETERS = ("output_dict", "feed_dict", "restore_checkpoint_path", "n")


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str]
) -> Value:
    if machine.frame.module.runs_beside_a_model:
        return models.call(machine, node, name, arguments, parameters)
    if name == "summary.FileWriter":
        return sessions.plumbing(machine, node, "writer")
    if name == "contrib.learn.run_n":
        return _run_n(machine, node, arguments)
    named = arguments.named(("graph", "ready_op"))
    for setting in sorted(named.keys() - _IDLE_SETTINGS):
        if named[setting].value != NONE:
            machine.doubt(node, f"the supervisor is given `{setting}`, which has no eager counterpart")
    if arguments.spread or len(arguments.positional) > 2:
        machine.doubt(node, "the supervisor's arguments cannot be told apart")
    return sessions.plumbing(machine, node, "supervisor", named["graph"].value if "graph" in named else ())


def _run_n(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    named = arguments.named(_RUN_N_PARAMETERS)
    checkpoint = {key: named[key] for key in named.keys() & {"restore_checkpoint_path"}}
    session = sessions.open_session(machine, node, "Session", checkpoint)
    machine.trace.runner_starts.append(machine.site(node))
    fetches = named.get("output_dict", Argument(()))
    code = [part for one in named.values() for part in _parts(one)]
    is_written_out = not arguments.spread and all(one.node for one in named.values())
    has_plain_count = not any(
        sources_of(machine.frame.values.get(part, ())) for part in _parts(named.get("n"))
    )
    if not (is_written_out and has_plain_count and atoms(leaves(fetches.value), Tensor)):
        machine.doubt(node, "the arguments of this `run_n` cannot be told apart")
    elif machine.scope.owner("range"):
        machine.doubt(node, "a loop has to repeat this run, and `range` has another meaning here")
    elif not machine.frame.effects.isdisjoint(code):
        machine.doubt(
            node, "a call among the arguments of this `run_n` has effects, and must not be repeated"
        )
    with machine.looping(node):
        fetched = sessions.run(machine, node, (session,), fetches, named.get("feed_dict"))
    return (machine.container((node, "results"), "list", rest=fetched),)


def _parts(argument: Argument | None) -> list[ast.AST]:
    return list(ast.walk(argument.node)) if argument and argument.node else []


def run_count(run: Run) -> ast.expr | None:
    """How often `run_n` runs its fetches. None for any other run."""
    frame, call = run.site[:2]
    if (frame, call) not in run.site.loops or not isinstance(call, ast.Call):
        return None
    given = dict(zip(_RUN_N_PARAMETERS, call.args, strict=False))
    return next((one.value for one in call.keywords if one.arg == "n"), given.get("n", ast.Constant(1)))


def call_method(machine: Machine, node: ast.AST, owner: Plumbing, name: str, arguments: Arguments) -> Value:
    if owner.kind == "writer" and name in ("add_graph", "flush"):
        return sessions.plumbing(machine, node, "idle")
    if owner.kind == "threads" and name in ("join", "request_stop"):
        return (owner,)
    if owner.kind == "threads" and name == "should_stop":
        return NUMBER
    if owner.kind != "supervisor":
        return ()
    if name in ("managed_session", "prepare_or_wait_for_session"):
        return (_supervised_session(machine, node, owner, name, arguments),)
    if name == "start_queue_runners":
        machine.trace.runner_starts.append(machine.site(node))
        return sessions.plumbing(machine, node, "threads")
    if name in ("join", "request_stop", "stop"):
        if name == "request_stop" and arguments.values():
            machine.doubt(node, "it hands the supervisor an error to raise later")
        machine.state.set((owner, "stopped"), Binding((owner,)))
        return sessions.plumbing(machine, node, "idle")
    if name == "should_stop":
        managed = machine.state.value((owner, "managed"))
        has_ended = bool(managed) and managed != machine.state.value(DEFAULT_SESSION)
        if has_ended or machine.state.value((owner, "stopped")):
            machine.doubt(node, "it asks a supervisor that the program itself may have stopped")
        return NUMBER
    return ()


def _supervised_session(
    machine: Machine, node: ast.AST, supervisor: Plumbing, method: str, arguments: Arguments
) -> Session:
    """Both kinds fill the tables, reset the local variables and start the queues."""
    named = arguments.named(("master", "config"))
    if named.get("master", Argument(())).value == (Const(""),):
        del named["master"]
    if supervisor.of:
        named["graph"] = Argument(supervisor.of)
    if method == "prepare_or_wait_for_session":
        session = sessions.open_session(machine, node, "Session", named)
        machine.trace.runner_starts.append(machine.site(node))
        return session
    # Like a monitored session, it ends its block quietly at the end of the input.
    session = sessions.open_session(machine, node, "train.MonitoredSession", named)
    machine.state.set((supervisor, "managed"), Binding((session,)))
    return session
