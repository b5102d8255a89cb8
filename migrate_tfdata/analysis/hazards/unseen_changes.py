"""Python values that may change at a moment which the analysis cannot see. A graph kept the old ones."""

import ast
import sys
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.hazard import Hazard
from migrate_tfdata.analysis.trace import Definition, Frame, Trace, Variable
from migrate_tfdata.analysis.values import (
    Atom,
    Container,
    DataIterator,
    External,
    Opaque,
    atoms,
    leaves,
    sources_of,
)

# The analysis knows which of their functions change an argument.
_KNOWN_LIBRARIES = sys.stdlib_module_names | {"compat_shims", "keras", "matplotlib", "numpy", "tensorflow"}


def is_rebound_out_of_sight(variable: Variable, definitions: list[Definition]) -> bool:
    """Whether a callback or a generator assigns to it, through `global` or `nonlocal`."""
    bindings = variable.scope.bindings.get(variable.name, []) if variable.scope else []
    owner = variable.owner
    if not isinstance(owner, Frame) or len(bindings) < 2:
        return False
    others = [found.site.frame for found in definitions if found.site.frame is not owner]
    declaring = [scope for scope in owner.scope.walk() if variable.name in scope.declared_outer]
    assigning = [scope for scope in declaring if any(node in bindings for node in ast.walk(scope.node))]
    is_unfollowed = any(all(frame.scope is not scope for frame in others) for scope in assigning)
    return is_unfollowed or any(map(_runs_at_any_time, others))


def flows_swapped_from_afar(trace: Trace) -> Iterator[Hazard]:
    """One function replaces the iterator, or its tensors, that other code put into a variable."""
    first_givers: dict[Variable, Frame] = {}
    for frame in trace.frames:
        for found in frame.definitions.values():
            is_flow = sources_of(found.value) or atoms(leaves(found.value), DataIterator)
            if found.variable and found.variable.scope and is_flow:
                giver = first_givers.setdefault(found.variable, frame)
                if giver.scope is not frame.scope and isinstance(found.site.node, ast.Name):
                    reason = f"`{found.variable.name}` gets its graph values from more than one function"
                    yield Hazard(frame, found.site.node, reason, "return the new values to the caller")


def _runs_at_any_time(frame: Frame) -> bool:
    functions = (outer for outer in frame.callers() if outer.function)
    return any(
        one.scope.is_generator
        or (one.caller and not one.is_direct)
        or (one.function and one.function.escapes and not _is_main(one))
        or (one.caller is None and not _is_main(one))
        for one in functions
    )


def _is_main(frame: Frame) -> bool:
    return isinstance(frame.scope.node, ast.FunctionDef) and frame.scope.node.name == "main"


def lent_to_libraries(trace: Trace) -> set[Atom]:
    """The arrays, lists and dicts that are given to a library whose ways are not known."""
    lent: set[Atom] = set()
    for frame in trace.frames:
        for call in (node for node in frame.values if isinstance(node, ast.Call)):
            functions = atoms(frame.values.get(call.func, ()), External)
            if any(function.dotted.partition(".")[0] not in _KNOWN_LIBRARIES for function in functions):
                arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
                lent.update(
                    filter(_can_change, (atom for one in arguments for atom in frame.values.get(one, ())))
                )
    return lent


def _can_change(atom: Atom) -> bool:
    is_array = isinstance(atom, Opaque) and atom.origin.startswith("numpy")
    return is_array or (isinstance(atom, Container) and atom.kind in ("dict", "list"))
