"""The calls that are not followed. Following each one in each context would take exponential time."""

import ast
from itertools import takewhile

from migrate_tfdata.analysis.interpreter import library
from migrate_tfdata.analysis.machine import MOST_STEPS, Machine
from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.tensorflow.tensors import derived, uncertain
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    Arguments,
    Class,
    Const,
    Dataset,
    Deferred,
    Dequeue,
    External,
    Form,
    Function,
    Instance,
    Opaque,
    ProjectModule,
    Tensor,
    Value,
    atoms,
    built_in,
    join,
    leaves,
    sources_of,
)

PLAIN = (Class, Const, Deferred, External, Instance, Opaque, ProjectModule)
_MOST_FRAMES_ON_THE_SHIM = 4
_MOST_FRAMES_OF_A_FLOW = 24
_MOST_FRAMES_OF_A_BUILDER = 200
_DEEPEST_DETOUR = 2


def call_model(machine: Machine, node: ast.AST, module: Module, arguments: Arguments) -> Value:
    """Whatever it gives belongs to the graph, so no pipeline that uses it is taken out of the graph."""
    machine.note_op(node)
    machine.trace.model_links[machine.frame.module, module] = None
    given = leaves(join(*arguments.values()))
    machine.escape(node, tuple(atom for atom in given if not isinstance(atom, Tensor)))
    state = machine.graph_state(node, may_read_inputs=True)
    return (uncertain(derived([*arguments.values(), state], Form.UNKNOWN)),)


def is_plain_call(machine: Machine, module: Module | None, arguments: Arguments) -> bool:
    """Plain values go into another module, which cannot make anything of TensorFlow's out of them."""
    caller, focus = machine.frame.module, machine.focus
    # Such a call may change what a slice reads, so it is followed wherever the caller may go native.
    if module is None or module not in focus.plain or module is caller or caller not in focus.shimmed:
        return False
    given = list(leaves(join(*arguments.values())))
    holds_more = any(instance.holds_more for instance in atoms(given, Instance))
    is_plain = not holds_more and all(isinstance(atom, PLAIN) for atom in given)
    return is_plain and not machine.focus.starts_in(module)


def shortcut(machine: Machine, node: ast.AST, function: Function, arguments: Arguments) -> Value:
    """Empty if the call has to be followed."""
    module, focus = function.closure.module, machine.focus
    if machine.in_dataset:
        return ()
    if is_plain_call(machine, module, arguments):
        return library.call_unknown(machine, node, arguments)
    if machine.skips(module):
        return call_model(machine, node, module, arguments)
    given = built_in(join(*arguments.values()))
    takes_data = bool(atoms(given, Dataset) or atoms(sources_of(tuple(given)), Dequeue))
    if takes_data or not (module in focus.shimmed or machine.frame.module in focus.shimmed):
        return ()
    if function.routine in focus.models or _is_long_detour(machine, function):
        return call_model(machine, node, module, arguments)
    leads_to_data = focus.has_all_callers and (
        function.routine in focus.followed or function.routine in focus.builders
    )
    most = _most_frames_of_a_flow(machine, function) if leads_to_data else _MOST_FRAMES_ON_THE_SHIM
    if len(function.frames) >= most and module in focus.shimmed and not _is_known(machine, node, function):
        function.is_cut_short = True
        if not function.frames[0].ops:
            return library.call_unknown(machine, node, arguments)
        result = call_model(machine, node, module, arguments)
        return machine.opaque(node) if not given and _gives_plain_values(function) else result
    return ()


def _most_frames_of_a_flow(machine: Machine, function: Function) -> int:
    """Cutting a pipeline's builder short keeps its flow on the shim, so it gets any time to spare."""
    is_builder = bool(function.frames) and function.frames[0].handles_data
    has_time = machine.time < MOST_STEPS // 2
    return _MOST_FRAMES_OF_A_BUILDER if is_builder and has_time else _MOST_FRAMES_OF_A_FLOW


def _gives_plain_values(function: Function) -> bool:
    """As one that counts the GPUs does, though it uses TensorFlow to find out."""
    returned = (atom for frame in function.frames for atom in leaves(frame.returned))
    return all(isinstance(atom, (Const, Opaque)) for atom in returned)


def _is_known(machine: Machine, node: ast.AST, function: Function) -> bool:
    return any(frame.function is function for frame in machine.frame.callees.get(node, ()))


def _is_long_detour(machine: Machine, function: Function) -> bool:
    def is_off_the_way(one: Function | None) -> bool:
        return (
            one is not None
            and one.routine not in machine.focus.followed
            and one.routine not in machine.focus.builders
        )

    if machine.focus.has_all_callers and function.routine not in machine.focus.with_ops:
        return False
    chain = takewhile(lambda frame: is_off_the_way(frame.function), machine.frame.callers())
    return (
        is_off_the_way(function) and sum(1 for _ in chain) >= _DEEPEST_DETOUR * machine.focus.has_all_callers
    )


def is_settled(machine: Machine, frame: Frame, arguments: Arguments) -> bool:
    """A loop has come round to a call that has nothing to do with data, and that has been followed."""
    if not frame.returned or frame.handles_data or machine.tracings:
        return False
    if frame.module in machine.focus.shimmed or frame.module.dialect is Dialect.TF2:
        return True
    seen = leaves(join(frame.returned, *arguments.values()))
    return not frame.ops and not frame.handles_plumbing and all(isinstance(atom, PLAIN) for atom in seen)
